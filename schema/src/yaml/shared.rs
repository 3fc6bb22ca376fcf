//! Maps that share the nodes of the entries which repeat the item before them.

use super::Node;

/// An entry of such a map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// The slot of its key, where it was scanned. The value follows.
    pub key: u32,
    /// Its offset in this map's text.
    pub start: u32,
}

/// A map with its entries.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'d> {
    pub node: Node<'d>,
    pub entries: &'d [Entry],
    /// The keys are those of the item before it, in the same order.
    pub has_same_keys: bool,
}

impl Shared<'_> {
    /// Whether `entry` was scanned in this map, and not taken over.
    #[inline(always)]
    pub fn is_own(self, entry: Entry) -> bool {
        entry.key >= self.node.handle()
    }
}
