//! Looking a solution's values up through its layers.

use gemmsmith_schema::keys::{InternalSupportParams, Solution};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Format, Key, Keys, Readable, Record};

/// A record under its custom kernel's, and over its file's defaults and the builder's.
pub(super) struct Layers<'r, 'd, K: Keys> {
    pub custom: Option<&'r Record<'d, K>>,
    pub own: Option<&'r Record<'d, K>>,
    pub defaults: Option<&'r Record<'d, K>>,
    /// Takes the blame for values that are absent, or stand in the custom kernel's file.
    pub solution: Node<'d>,
    pub runtime: Format,
}

pub(super) type Parameters<'r, 'd> = Layers<'r, 'd, Solution>;

impl<'r, 'd, K: Keys> Layers<'r, 'd, K> {
    pub fn records(&self) -> impl Iterator<Item = &'r Record<'d, K>> {
        [self.custom, self.own, self.defaults].into_iter().flatten()
    }

    /// The topmost value of the field at `index`, as written.
    pub fn node_at(&self, index: usize) -> Option<Node<'d>> {
        self.records()
            .find_map(|record| record.node_at(index))
            .filter(|node| !node.is_null())
    }

    pub fn get<T: Readable>(&self, key: Key<K, T>) -> Result<Option<T::Value<'d>>, Error> {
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

    pub fn require<T: Readable>(&self, key: Key<K, T>) -> Result<T::Value<'d>, Error> {
        self.get(key)?.ok_or_else(|| {
            self.solution
                .error(format!("this solution has no `{}`", key.field().name))
        })
    }

    /// An int that the library holds as `N`.
    pub fn number<N: TryFrom<i64>>(&self, key: Key<K, i64>) -> Result<N, Error> {
        self.fit(key, self.require(key)?)
    }

    /// A list of ints that the library holds as `N`.
    pub fn numbers<N: TryFrom<i64>>(&self, key: Key<K, Vec<i64>>) -> Result<Vec<N>, Error> {
        self.require(key)?
            .into_iter()
            .map(|value| self.fit(key, value))
            .collect()
    }

    /// `value`, which comes from `key`, as the library holds it. No real value needs more than 32
    /// bits, and that bound keeps products from overflowing.
    pub fn fit<N: TryFrom<i64>, T: Readable>(
        &self,
        key: Key<K, T>,
        value: i64,
    ) -> Result<N, Error> {
        let fitted = i32::try_from(value)
            .ok()
            .and_then(|_| N::try_from(value).ok());
        fitted.ok_or_else(|| self.error(key, &format!("gives {value}, which is out of range")))
    }

    pub fn error<T: Readable>(&self, key: Key<K, T>, complaint: &str) -> Error {
        self.error_at(key.index(), format!("`{}` {complaint}", key.field().name))
    }

    pub fn error_at(&self, index: usize, message: String) -> Error {
        if self
            .custom
            .is_some_and(|custom| custom.node_at(index).is_some())
        {
            return self
                .solution
                .error(format!("in this solution's custom kernel, {message}"));
        }
        self.node_at(index).unwrap_or(self.solution).error(message)
    }
}

impl<'d> Parameters<'_, 'd> {
    /// The topmost value of a key that the model does not have.
    pub fn unlisted(&self, name: &str) -> Option<Node<'d>> {
        let mut entries = self.records().flat_map(|record| record.unknown());
        let found = entries.find(|(key, _)| key.text() == Some(name));
        found
            .map(|&(_, value)| value)
            .filter(|value| !value.is_null())
    }

    /// Reads `InternalSupportParams`, whose layers merge key by key.
    pub fn with_support<T>(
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
