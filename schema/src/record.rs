//! Typed access to a map's keys.

use std::marker::PhantomData;

use crate::yaml::{Entry, Error, Node};
use crate::{Field, Format, Readable, Scope};

/// A kind of map, such as a solution. The implementations are generated.
pub trait Keys: 'static {
    /// One node handle for each key.
    type Slots: AsRef<[u32]> + AsMut<[u32]> + Clone;
    /// No key present.
    const EMPTY: Self::Slots;

    /// The table of the keys.
    fn scope() -> &'static Scope;
}

/// A key of `K` whose value is read as `T`.
pub struct Key<K, T> {
    index: usize,
    types: PhantomData<fn() -> (K, T)>,
}

impl<K, T> Clone for Key<K, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, T> Copy for Key<K, T> {}

impl<K: Keys, T: Readable> Key<K, T> {
    pub(crate) const fn new(index: usize) -> Self {
        Self {
            index,
            types: PhantomData,
        }
    }

    /// The key's place in its scope's fields.
    pub const fn index(self) -> usize {
        self.index
    }

    /// What the model says about the key.
    pub fn field(self) -> &'static Field {
        &K::scope().fields[self.index]
    }

    /// Whether the builder of `format` takes the key as a parameter.
    pub fn is_known_to(self, format: Format) -> bool {
        format.knows(self.field().formats)
    }

    /// Reads `node` as this key's value.
    #[inline]
    pub fn read(self, node: Node<'_>) -> Result<T::Value<'_>, Error> {
        T::read(node)
            .map_err(|wrong| wrong.error(format!("`{}` must be {}", self.field().name, T::WANTED)))
    }
}

/// A map with its known keys looked up. Of a repeated key the last counts, as upstream has it.
#[derive(Clone)]
pub struct Record<'d, K: Keys> {
    node: Node<'d>,
    /// For each key 0, or its value's handle; or its position from 1 in `shared`, if that has any.
    slots: K::Slots,
    shared: &'d [Entry],
    unknown: Vec<(Node<'d>, Node<'d>)>,
}

impl<'d, K: Keys> Record<'d, K> {
    /// Looks up the keys of the map `node`.
    pub fn read(node: Node<'d>) -> Result<Self, Error> {
        if node.entries().is_none() {
            return Err(node.error(format!("{} must be a mapping", K::scope().name)));
        }
        let (scope, mut record) = (K::scope(), Self::empty(node));
        if record.shared.is_empty() {
            node.for_each_entry(&mut |name, key, value| {
                record.take(scope.find(name), key, value);
            });
        }
        for (position, &entry) in record.shared.iter().enumerate() {
            let name = node.entry(entry).0.text();
            record.take_shared(name.and_then(|name| scope.find(name)), position);
        }
        Ok(record)
    }

    /// A record of the map `node` with no key looked up, for a caller that walks the map anyway.
    pub(crate) fn empty(node: Node<'d>) -> Self {
        Self {
            node,
            slots: K::EMPTY,
            shared: node.shared_entries(),
            unknown: Vec::new(),
        }
    }

    /// Notes the value of the field at `index`.
    #[inline]
    pub(crate) fn set(&mut self, index: usize, value: Node<'d>) {
        debug_assert!(self.shared.is_empty());
        self.slots.as_mut()[index] = value.handle();
    }

    /// Notes an entry of a map that shares no nodes. Tells whether `field` had a value.
    #[inline]
    pub(crate) fn take(&mut self, field: Option<usize>, key: Node<'d>, value: Node<'d>) -> bool {
        self.note(field, value.handle(), || (key, value))
    }

    /// As [`Self::take`], for the entry at `position` of a map that does.
    #[inline]
    pub(crate) fn take_shared(&mut self, field: Option<usize>, position: usize) -> bool {
        let (map, shared) = (self.node, self.shared);
        self.note(field, position as u32 + 1, || map.entry(shared[position]))
    }

    #[inline(always)]
    fn note(
        &mut self,
        field: Option<usize>,
        handle: u32,
        entry: impl FnOnce() -> (Node<'d>, Node<'d>),
    ) -> bool {
        let Some(index) = field else {
            self.unknown.push(entry());
            return false;
        };
        std::mem::replace(&mut self.slots.as_mut()[index], handle) != 0
    }

    /// Becomes the record of `map`, which shares nodes and has the same keys, less the unknown ones.
    #[inline]
    pub(crate) fn move_to(&mut self, map: Node<'d>) {
        (self.node, self.shared) = (map, map.shared_entries());
        self.unknown.clear();
    }

    /// Notes an entry that the model does not know.
    pub(crate) fn add_unknown(&mut self, key: Node<'d>, value: Node<'d>) {
        self.unknown.push((key, value));
    }

    /// Forgets the unknown entries that `Other` knows.
    pub(crate) fn leave_to<Other: Keys>(&mut self) {
        self.unknown.retain(|(key, _)| {
            key.text()
                .and_then(|key| Other::scope().find(key))
                .is_none()
        });
    }

    /// Forgets the value of the field at `index`.
    pub fn clear(&mut self, index: usize) {
        self.slots.as_mut()[index] = 0;
    }

    /// The map itself.
    pub fn map(&self) -> Node<'d> {
        self.node
    }

    /// Whether the field at `index` has a value, null included.
    #[inline(always)]
    pub fn has_at(&self, index: usize) -> bool {
        self.slots.as_ref()[index] != 0
    }

    /// The value of the field at `index` as written, null included.
    #[inline(always)]
    pub fn node_at(&self, index: usize) -> Option<Node<'d>> {
        let handle = self.slots.as_ref()[index];
        Some(match self.shared.get(handle.checked_sub(1)? as usize) {
            Some(&entry) => self.node.entry(entry).1,
            None => self.node.sibling(handle),
        })
    }

    /// A key's value as written, null included.
    #[inline]
    pub fn node<T>(&self, key: Key<K, T>) -> Option<Node<'d>> {
        self.node_at(key.index)
    }

    /// A key's value, converted if that loses nothing. Null counts as absent.
    #[inline]
    pub fn get<T: Readable>(&self, key: Key<K, T>) -> Result<Option<T::Value<'d>>, Error> {
        self.node(key)
            .filter(|node| !node.is_null())
            .map(|node| key.read(node))
            .transpose()
    }

    /// The value of a key that must be present.
    pub fn require<T: Readable>(&self, key: Key<K, T>) -> Result<T::Value<'d>, Error> {
        self.get(key)?.ok_or_else(|| {
            self.node
                .error(format!("`{}` is missing", key.field().name))
        })
    }

    /// The map under a key, as a record.
    pub fn nested<N: Keys, T>(&self, key: Key<K, T>) -> Result<Option<Record<'d, N>>, Error> {
        self.node(key)
            .filter(|node| !node.is_null())
            .map(Record::read)
            .transpose()
    }

    /// The keys that the model does not know, with their values.
    pub fn unknown(&self) -> &[(Node<'d>, Node<'d>)] {
        &self.unknown
    }
}
