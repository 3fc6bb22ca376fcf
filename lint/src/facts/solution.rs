//! A solution as rules see it: its values, and where to blame each.

use std::path::Path;

use gemmsmith_library::is_own_kernel;
use gemmsmith_library::logic::{Digests, Identity, KernelConfig, Parameters, View};
use gemmsmith_schema::keys::{CustomKernel, InternalSupportParams, Solution};
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{Key, Readable, Record};

use super::int;
use super::kernels::Kernel;
use super::numbers::Numbers;
use crate::report::{Report, head};
use crate::walk::Walked;
use crate::{Diagnosis, Header, Kernels};

/// Where a solution's kernel comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Upstream's generator.
    Generated,
    /// An assembly file.
    Custom,
    /// gemmsmith's HIP sources.
    Own,
}

pub(crate) struct SolutionView<'a, 'd> {
    pub own: &'a Record<'d, Solution>,
    pub layers: Parameters<'a, 'd>,
    digests: Option<&'a Digests>,
    pub header: &'a Header,
    pub origin: Origin,
    /// The name of its custom kernel.
    pub kernel_name: Option<&'d str>,
    pub kernel: Option<&'d Kernel>,
}

/// What is kept of a solution for the rules that compare it with the others of its file.
pub(crate) struct Summary<'d> {
    pub map: Node<'d>,
    pub origin: Origin,
    pub index: Option<(Node<'d>, i64)>,
    pub name: Option<Node<'d>>,
    pub unique_id: Option<Node<'d>>,
    pub kernel_name: Option<&'d str>,
    /// Equal for solutions that differ in nothing but index and names.
    pub identity: u64,
    /// Its `MacroTile0` and `MacroTile1`, if it states them.
    pub tile: Option<[i64; 2]>,
    pub kernel: Option<KernelUse>,
}

/// A generated kernel that a solution names. One is kept for each solution of a run.
#[derive(Clone, Copy)]
pub(crate) struct KernelUse {
    pub span: Span,
    /// The digest of `KernelNameMin`.
    pub name: u64,
    /// The digest of the parameters that a kernel's name is derived from.
    pub code: u64,
    pub arguments_version: i32,
    pub has_automatic_xcc: bool,
}

pub(super) fn name(node: Option<Node<'_>>) -> Option<Node<'_>> {
    node.filter(|node| !node.is_null() && node.text().is_some_and(|text| !text.is_empty()))
}

impl<'a, 'd> SolutionView<'a, 'd> {
    pub fn new(
        walked: Walked<'a, 'd>,
        view: &'a View<'d>,
        header: &'a Header,
        kernels: &'d Kernels,
    ) -> Self {
        let layers = view.layers(walked.record, header.format);
        let mut solution = Self {
            kernel_name: layers.kernel_name(),
            layers,
            digests: Some(walked.digests),
            ..Self::bare(walked.record, header)
        };
        match solution.kernel_name {
            Some(name) if is_own_kernel(name) => solution.origin = Origin::Own,
            Some(name) => (solution.origin, solution.kernel) = (Origin::Custom, kernels.find(name)),
            None => {}
        }
        let config = solution.kernel.and_then(|kernel| kernel.config.as_ref());
        solution.layers.custom = config.map(KernelConfig::record);
        solution
    }

    /// A kernel's `custom.config`, as the solution that it describes.
    pub fn of_kernel(path: &Path, config: &'a Record<'d, Solution>, header: &'a Header) -> Self {
        let is_own = path
            .file_stem()
            .and_then(|stem| stem.to_str())
            .is_some_and(is_own_kernel);
        Self {
            origin: if is_own { Origin::Own } else { Origin::Custom },
            ..Self::bare(config, header)
        }
    }

    fn bare(own: &'a Record<'d, Solution>, header: &'a Header) -> Self {
        Self {
            own,
            layers: Parameters::alone(own, header.format),
            digests: None,
            header,
            origin: Origin::Generated,
            kernel_name: None,
            kernel: None,
        }
    }

    /// Whether the custom kernel's value counts instead of the solution's.
    pub fn is_overridden<T: Readable>(&self, key: Key<Solution, T>) -> bool {
        self.layers.is_overridden(key.index())
    }

    /// Whether the custom kernel, the solution or the file's `DefaultSolution` has a field.
    pub fn has(&self, field: usize) -> bool {
        self.layers.written(field).is_some()
    }

    /// The value that the custom kernel or the file states.
    pub fn stated<T: Readable>(&self, key: Key<Solution, T>) -> Option<T::Value<'d>> {
        T::read(self.layers.written(key.index())?).ok()
    }

    /// The list that the custom kernel or the file states.
    pub fn numbers(&self, key: Key<Solution, Vec<i64>>) -> Option<Numbers> {
        Numbers::read(self.layers.written(key.index())?)
    }

    /// The value that is stated, or the built-in default.
    pub fn value<T: Readable>(&self, key: Key<Solution, T>) -> Option<T::Value<'d>> {
        match self.layers.written(key.index()) {
            Some(node) => T::read(node).ok(),
            None => T::from_literal(*key.field().defaults.nearest(self.header.format)?),
        }
    }

    /// Where to point for a key: always inside the solution, so that a baseline can name it.
    pub fn span<T: Readable>(&self, key: Key<Solution, T>) -> Span {
        match self.own.node(key) {
            _ if self.is_overridden(key) => self.kernel_name_span(),
            node => head(node.unwrap_or(self.own.map())),
        }
    }

    /// Reports the value of a key, and says so if that is not written in the solution.
    pub fn blame<T: Readable>(
        &self,
        key: Key<Solution, T>,
        mut diagnosis: Diagnosis,
        report: &mut Report<'_>,
    ) {
        if self.is_overridden(key) {
            diagnosis = diagnosis.note("the value is that of the kernel's `custom.config`");
            diagnosis.kernel = self.kernel_name.map(str::to_owned);
        } else if self.own.node(key).is_none() && self.has(key.index()) {
            diagnosis = diagnosis.note("the value is that of `DefaultSolution`");
        }
        report.add(self.span(key), diagnosis);
    }

    pub fn kernel_name_span(&self) -> Span {
        let in_launch = self
            .own
            .node(Solution::CustomKernel)
            .and_then(|launch| launch.get(CustomKernel::name.field().name));
        head(
            in_launch
                .or(self.own.node(Solution::CustomKernelName))
                .unwrap_or(self.own.map()),
        )
    }

    pub fn digest<T: Readable>(&self, key: Key<Solution, T>) -> Option<u64> {
        Some(self.digests?.get(key.index()))
    }

    /// The `KernArgsVersion` that the file states.
    pub fn arguments_version(&self) -> Option<(Node<'d>, i64)> {
        let key = Solution::InternalSupportParams;
        let node = self
            .layers
            .written(key.index())
            .filter(|_| !self.is_overridden(key))?
            .get(InternalSupportParams::KernArgsVersion.field().name)?;
        Some((node, int(node)?))
    }

    pub fn summary(&self) -> Summary<'d> {
        let Identity {
            solution: identity,
            code,
        } = self.digests.map(Digests::identity).unwrap_or_default();
        let kernel_name = name(self.own.node(Solution::KernelNameMin));
        let default_version = || {
            i64::from_literal(
                *InternalSupportParams::KernArgsVersion
                    .field()
                    .defaults
                    .nearest(self.header.format)?,
            )
        };
        let kernel = kernel_name
            .filter(|_| self.origin == Origin::Generated)
            .map(|name| KernelUse {
                span: name.span(),
                name: self.digest(Solution::KernelNameMin).unwrap_or_default(),
                code,
                arguments_version: self
                    .arguments_version()
                    .map(|(_, version)| version)
                    .or_else(default_version)
                    .unwrap_or_default() as i32,
                has_automatic_xcc: self.value(Solution::WorkGroupMappingXCC) == Some(-1),
            });
        Summary {
            map: self.own.map(),
            origin: self.origin,
            index: self
                .own
                .node(Solution::SolutionIndex)
                .and_then(|node| Some((node, int(node)?))),
            name: name(self.own.node(Solution::SolutionNameMin)),
            unique_id: name(self.own.node(Solution::SolutionUID)),
            kernel_name: self.kernel_name.or(kernel_name.and_then(Node::text)),
            identity,
            tile: (self.stated(Solution::MacroTile0))
                .zip(self.stated(Solution::MacroTile1))
                .map(Into::into),
            kernel,
        }
    }
}

impl Summary<'_> {
    /// The name that outlives a retuning.
    pub fn label(&self) -> &str {
        self.name
            .and_then(Node::text)
            .or(self.kernel_name)
            .unwrap_or_default()
    }
}
