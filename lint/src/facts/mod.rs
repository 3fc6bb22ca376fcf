//! What several rules need to know: of chips, of upstream's folders, and of a file's parts.

pub(crate) mod assembly;
pub(crate) mod config;
pub(crate) mod data_types;
pub(crate) mod defaults;
pub(crate) mod header;
pub(crate) mod kernels;
pub(crate) mod numbers;
pub(crate) mod placement;
pub(crate) mod problem;
pub(crate) mod solution;
pub(crate) mod tensile;

use gemmsmith_schema::Readable;
pub(crate) use gemmsmith_schema::scopes;
use gemmsmith_schema::yaml::Node;

/// A scalar as an int, if nothing is lost.
#[inline(always)]
pub(crate) fn int(node: Node<'_>) -> Option<i64> {
    i64::read(node).ok()
}

/// A list of exactly `N` ints.
pub(crate) fn ints<const N: usize>(node: Node<'_>) -> Option<[i64; N]> {
    numbers::Numbers::read(node)?.exactly()
}

/// A list's items; none for anything else.
pub(crate) fn items(node: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> + Clone {
    Node::items_of(node)
}
