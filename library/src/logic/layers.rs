//! Looking a solution's values up through its layers.

use gemmsmith_schema::keys::{InternalSupportParams, Solution};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Format, Key, Keys, Readable, Record};

/// A record under its custom kernel's, and over its file's defaults and the builder's.
pub struct Layers<'r, 'd, K: Keys> {
    /// The `custom.config` of the kernel that the solution names.
    pub custom: Option<&'r Record<'d, K>>,
    /// The solution's own values.
    pub own: Option<&'r Record<'d, K>>,
    /// Those of `DefaultSolution`.
    pub defaults: Option<&'r Record<'d, K>>,
    /// Takes the blame for values that are absent, or stand in the custom kernel's file.
    pub solution: Node<'d>,
    /// The builder whose defaults lie below all.
    pub runtime: Format,
}

/// The layers of a solution.
pub type Parameters<'r, 'd> = Layers<'r, 'd, Solution>;

impl<'r, 'd, K: Keys> Layers<'r, 'd, K> {
    /// A record over the builder's defaults alone.
    pub fn alone(own: &'r Record<'d, K>, runtime: Format) -> Self {
        Self {
            custom: None,
            own: Some(own),
            defaults: None,
            solution: own.map(),
            runtime,
        }
    }

    /// The layers, topmost first.
    #[inline]
    pub fn records(&self) -> impl DoubleEndedIterator<Item = &'r Record<'d, K>> + use<'r, 'd, K> {
        [self.custom, self.own, self.defaults].into_iter().flatten()
    }

    /// The topmost value of the field at `index`, null included.
    #[inline(always)]
    pub fn written(&self, index: usize) -> Option<Node<'d>> {
        let having = |layer: Option<&'r Record<'d, K>>| layer.filter(|layer| layer.has_at(index));
        having(self.custom)
            .or_else(|| having(self.own))
            .or(self.defaults)?
            .node_at(index)
    }

    /// As [`Self::written`], but null stands for the builder's default.
    #[inline]
    pub fn node_at(&self, index: usize) -> Option<Node<'d>> {
        self.written(index).filter(|node| !node.is_null())
    }

    /// Whether the custom kernel's value of the field at `index` counts.
    #[inline]
    pub fn is_overridden(&self, index: usize) -> bool {
        self.custom
            .is_some_and(|custom| custom.node_at(index).is_some())
    }

    #[inline]
    pub(crate) fn get<T: Readable>(&self, key: Key<K, T>) -> Result<Option<T::Value<'d>>, Error> {
        let common = self.written(key.index());
        let common = common.filter(|node| node.common_int().is_some());
        match common.and_then(|node| T::read(node).ok()) {
            Some(value) => Ok(Some(value)),
            None => self.get_uncommon(key),
        }
    }

    fn get_uncommon<T: Readable>(&self, key: Key<K, T>) -> Result<Option<T::Value<'d>>, Error> {
        match self.node_at(key.index()) {
            Some(node) => key
                .read(node)
                .map(Some)
                .map_err(|error| self.error_at(key.index(), error.message)),
            None => Ok(key
                .field()
                .defaults
                .latest(self.runtime)
                .copied()
                .and_then(T::from_literal)),
        }
    }

    pub(crate) fn require<T: Readable>(&self, key: Key<K, T>) -> Result<T::Value<'d>, Error> {
        self.get(key)?.ok_or_else(|| {
            self.solution
                .error(format!("this solution has no `{}`", key.field().name))
        })
    }

    /// An int that the library holds as `N`.
    pub(crate) fn number<N: TryFrom<i64>>(&self, key: Key<K, i64>) -> Result<N, Error> {
        self.fit(key, self.require(key)?)
    }

    /// A list of ints that the library holds as `N`.
    pub(crate) fn numbers<N: TryFrom<i64>>(&self, key: Key<K, Vec<i64>>) -> Result<Vec<N>, Error> {
        self.require(key)?
            .into_iter()
            .map(|value| self.fit(key, value))
            .collect()
    }

    /// `value`, which comes from `key`, as the library holds it. No real value needs more than 32
    /// bits, and that bound keeps products from overflowing.
    pub(crate) fn fit<N: TryFrom<i64>, T: Readable>(
        &self,
        key: Key<K, T>,
        value: i64,
    ) -> Result<N, Error> {
        let fitted = i32::try_from(value)
            .ok()
            .and_then(|_| N::try_from(value).ok());
        fitted.ok_or_else(|| self.error(key, &format!("gives {value}, which is out of range")))
    }

    pub(crate) fn error<T: Readable>(&self, key: Key<K, T>, complaint: &str) -> Error {
        self.error_at(key.index(), format!("`{}` {complaint}", key.field().name))
    }

    pub(crate) fn error_at(&self, index: usize, message: String) -> Error {
        if self.is_overridden(index) {
            return self.error_in_kernel(&message);
        }
        self.node_at(index).unwrap_or(self.solution).error(message)
    }

    pub(crate) fn error_in_kernel(&self, message: &str) -> Error {
        self.solution
            .error(format!("in this solution's custom kernel, {message}"))
    }
}

impl<'d> Parameters<'_, 'd> {
    /// The `CustomKernel` block. Upstream's generator also stamps one on its own kernels, which does
    /// not count.
    pub(crate) fn launch_block(&self) -> Option<Node<'d>> {
        let block = self.node_at(Solution::CustomKernel.index())?;
        let flag = block
            .get("generated")
            .and_then(|flag| bool::read(flag).ok());
        let says_anything = block.get("args").or(block.get("name")).is_some();
        (flag != Some(true) && says_anything).then_some(block)
    }

    /// The name of the custom kernel; `None` for a generated one.
    pub fn kernel_name(&self) -> Option<&'d str> {
        let text = |node: Node<'d>| {
            node.text()
                .filter(|text| !text.is_empty() && !node.is_null())
        };
        let in_block = self
            .launch_block()
            .and_then(|block| text(block.get("name")?));
        in_block.or_else(|| text(self.node_at(Solution::CustomKernelName.index())?))
    }

    /// The topmost value of a key that the model does not have.
    pub(crate) fn unlisted(&self, name: &str) -> Option<Node<'d>> {
        let mut entries = self.records().flat_map(|record| record.unknown());
        let found = entries.find(|(key, _)| key.text() == Some(name));
        found
            .map(|&(_, value)| value)
            .filter(|value| !value.is_null())
    }

    /// Reads `InternalSupportParams`, whose layers merge key by key.
    pub(crate) fn with_support<T>(
        &self,
        read: impl FnOnce(&Layers<'_, 'd, InternalSupportParams>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let nested = |layer: Option<&Record<'d, Solution>>| {
            layer.map_or(Ok(None), |layer| {
                layer.nested(Solution::InternalSupportParams)
            })
        };
        let (custom, own, defaults) = (
            nested(self.custom)?,
            nested(self.own)?,
            nested(self.defaults)?,
        );
        read(&Layers {
            custom: custom.as_ref(),
            own: own.as_ref(),
            defaults: defaults.as_ref(),
            solution: self.solution,
            runtime: self.runtime,
        })
    }
}
