//! The values that a file's `DefaultSolution` gives to its solutions.

use gemmsmith_schema::keys::{LogicDict, Solution};
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Keys, Logic, Record};

/// Each solution reads an inherited value anew, so a larger one would make the time quadratic.
pub(crate) const MAX_VALUE_BYTES: usize = 8 << 10;

pub(crate) struct Defaults<'d> {
    pub inherited: Record<'d, Solution>,
    /// The values that pass the limit, and are not inherited.
    pub oversized: Vec<Node<'d>>,
}

impl<'d> Defaults<'d> {
    pub fn read(logic: &Logic<'d>) -> Option<Self> {
        let stated: Record<'d, Solution> =
            logic.parts.nested(LogicDict::DefaultSolution).ok()??;
        let mut defaults = Self {
            inherited: Record::empty(stated.map()),
            oversized: Vec::new(),
        };
        for index in 0..Solution::scope().fields.len() {
            match stated.node_at(index) {
                Some(value) if bytes(value) > MAX_VALUE_BYTES => defaults.oversized.push(value),
                Some(value) => defaults.inherited.set(index, value),
                None => {}
            }
        }
        Some(defaults)
    }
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
