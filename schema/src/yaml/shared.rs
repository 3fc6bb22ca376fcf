//! Maps that share the nodes of the entries which repeat the item before them.

use std::ops::Range;

use super::Node;

/// An entry of such a map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// The slot of its key, where it was scanned. The value follows.
    pub key: u32,
    /// Its offset in this map's text.
    pub start: u32,
}

/// What a document holds of all such maps, each map's in a row.
#[derive(Debug, Default)]
pub(super) struct Tables {
    pub entries: Vec<Entry>,
    /// The positions in their map of the entries that were scanned there, and not taken over.
    pub scanned: Vec<u32>,
    pub maps: Vec<Table>,
}

/// One map's part of the [`Tables`].
#[derive(Debug)]
pub(super) struct Table {
    pub entries: Range<usize>,
    pub scanned: Range<usize>,
    pub has_same_keys: bool,
}

/// A map with its entries.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'d> {
    pub node: Node<'d>,
    pub entries: &'d [Entry],
    /// The positions of those that were not taken over.
    pub scanned: &'d [u32],
    /// The keys are those of the item before it, in the same order.
    pub has_same_keys: bool,
}
