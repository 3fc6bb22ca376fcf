//! The limit on what solutions inherit from `DefaultSolution`.

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Keys, Record};

/// Each solution reads an inherited value anew, so a larger one would make the time quadratic.
pub(crate) const MAX_VALUE_BYTES: usize = 8 << 10;

/// Takes the values that pass the limit out of `defaults`.
pub(crate) fn take_oversized<'d>(defaults: &mut Record<'d, Solution>) -> Vec<Node<'d>> {
    let mut oversized = Vec::new();
    for index in 0..Solution::scope().fields.len() {
        if let Some(value) = defaults
            .node_at(index)
            .filter(|&value| bytes(value) > MAX_VALUE_BYTES)
        {
            oversized.push(value);
            defaults.clear(index);
        }
    }
    oversized
}

/// The size of a value with its aliases followed, and without comments or indentation.
fn bytes(value: Node<'_>) -> usize {
    let items = value.items().into_iter().flatten().map(bytes);
    let entries = value.entries().into_iter().flatten();
    1 + value.text().map_or(0, str::len)
        + items.sum::<usize>()
        + entries
            .map(|(key, value)| bytes(key) + bytes(value))
            .sum::<usize>()
}
