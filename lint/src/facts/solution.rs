//! A solution's values as the build would find them.

use std::path::Path;
use std::sync::LazyLock;

use gemmsmith_library::is_own_kernel;
use gemmsmith_schema::keys::{CustomKernel, InternalSupportParams, Solution};
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{Key, Keys, Literal, Readable, Record, Role};

use super::int;
use super::kernels::{Kernel, Setting};
use super::numbers::Numbers;
use crate::report::{Report, head};
use crate::walk::{Walked, digest};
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
    defaults: Option<&'a Record<'d, Solution>>,
    walked: Option<Walked<'a, 'd>>,
    pub header: &'a Header,
    pub origin: Origin,
    /// The name of its custom kernel.
    pub kernel_name: Option<&'d str>,
    pub kernel: Option<&'a Kernel>,
}

/// What is kept of a solution for the rules that compare it with the others of its file.
pub(crate) struct Summary<'d> {
    pub map: Node<'d>,
    pub origin: Origin,
    pub index: Option<(Node<'d>, i64)>,
    pub name: Option<Node<'d>>,
    pub unique_id: Option<Node<'d>>,
    kernel_name: Option<&'d str>,
    /// Equal for solutions that differ in nothing but index and names.
    pub identity: u64,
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

/// What each field weighs in a solution's identity and in its kernel's code: a random odd number,
/// or 0 to leave it out.
static WEIGHTS: LazyLock<Vec<[u64; 2]>> = LazyLock::new(|| {
    let weigh = |(index, field): (usize, &gemmsmith_schema::Field)| {
        let weight = if matches!(field.role, Role::Label | Role::Header) {
            0
        } else {
            digest::text(field.name) | 1
        };
        let shapes_code =
            (!field.derived || index == Solution::MIWaveTile.index()) && field.role != Role::Launch;
        [weight, if shapes_code { weight } else { 0 }]
    };
    Solution::scope()
        .fields
        .iter()
        .enumerate()
        .map(weigh)
        .collect()
});

fn name(node: Option<Node<'_>>) -> Option<Node<'_>> {
    node.filter(|node| !node.is_null() && node.text().is_some_and(|text| !text.is_empty()))
}

impl<'a, 'd> SolutionView<'a, 'd> {
    pub fn new(
        walked: Walked<'a, 'd>,
        defaults: Option<&'a Record<'d, Solution>>,
        header: &'a Header,
        kernels: &'a Kernels,
    ) -> Self {
        let mut view = Self {
            defaults,
            walked: Some(walked),
            ..Self::bare(walked.record, header)
        };
        let launch = view.node(Solution::CustomKernel);
        // Later builders describe generated kernels in the same way.
        let is_generated = launch.and_then(|launch| int(launch.get("generated")?)) == Some(1);
        let named = name(launch.and_then(|launch| launch.get(CustomKernel::name.field().name)))
            .or(name(view.node(Solution::CustomKernelName)));
        view.kernel_name = named.filter(|_| !is_generated).and_then(Node::text);
        match view.kernel_name {
            Some(name) if is_own_kernel(name) => view.origin = Origin::Own,
            Some(name) => (view.origin, view.kernel) = (Origin::Custom, kernels.find(name)),
            None => {}
        }
        view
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
            defaults: None,
            walked: None,
            header,
            origin: Origin::Generated,
            kernel_name: None,
            kernel: None,
        }
    }

    fn setting(&self, field: usize) -> Option<&'a Setting> {
        self.kernel?.setting(field)
    }

    /// Whether the custom kernel's value counts instead of the solution's.
    pub fn is_overridden<T: Readable>(&self, key: Key<Solution, T>) -> bool {
        self.setting(key.index()).is_some()
    }

    /// Whether the custom kernel, the solution or the file's `DefaultSolution` has a field.
    pub fn has(&self, field: usize) -> bool {
        let is_in = |record: &Record<'_, Solution>| record.node_at(field).is_some();
        is_in(self.own) || self.defaults.is_some_and(is_in) || self.setting(field).is_some()
    }

    /// A key's value in the solution or the file's `DefaultSolution`, unless it is overridden.
    pub fn node<T: Readable>(&self, key: Key<Solution, T>) -> Option<Node<'d>> {
        self.own
            .node(key)
            .or_else(|| self.defaults?.node(key))
            .filter(|_| !self.is_overridden(key))
    }

    /// The value that the custom kernel or the file states.
    pub fn stated<T: Readable>(&self, key: Key<Solution, T>) -> Option<T::Value<'d>> {
        match self.setting(key.index()) {
            Some(setting) => T::from_literal(Literal::Int(setting.number?)),
            None => T::read(self.node(key)?).ok(),
        }
    }

    /// The list that the custom kernel or the file states.
    pub fn numbers(&self, key: Key<Solution, Vec<i64>>) -> Option<Numbers> {
        match self.setting(key.index()) {
            Some(setting) => setting.numbers,
            None => Numbers::read(self.node(key)?),
        }
    }

    /// The value that is stated, or the built-in default.
    pub fn value<T: Readable>(&self, key: Key<Solution, T>) -> Option<T::Value<'d>> {
        if self.has(key.index()) {
            self.stated(key)
        } else {
            T::from_literal(*key.field().defaults.nearest(self.header.format)?)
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
        Some(self.walked?.digests[key.index()])
    }

    /// The `KernArgsVersion` that the file states.
    pub fn arguments_version(&self) -> Option<(Node<'d>, i64)> {
        let node = self
            .node(Solution::InternalSupportParams)?
            .get(InternalSupportParams::KernArgsVersion.field().name)?;
        Some((node, int(node)?))
    }

    pub fn summary(&self) -> Summary<'d> {
        let (digests, unknown) = self
            .walked
            .map_or((&[][..], 0), |walked| (walked.digests, walked.unknown));
        let (mut identity, mut code) = (unknown, 0_u64);
        for (digest, [in_identity, in_code]) in digests.iter().zip(WEIGHTS.iter()) {
            identity = identity.wrapping_add(digest.wrapping_mul(*in_identity));
            code = code.wrapping_add(digest.wrapping_mul(*in_code));
        }
        if self.value(Solution::StaggerU) == Some(0) && !digests.is_empty() {
            for unused in [
                Solution::StaggerUMapping,
                Solution::StaggerUStride,
                Solution::_staggerStrideShift,
            ] {
                identity = identity
                    .wrapping_sub(digests[unused.index()].wrapping_mul(WEIGHTS[unused.index()][0]));
            }
        }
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
