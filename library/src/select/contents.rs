//! What a library holds, whatever the problem.

use gemmsmith_schema::wire::{Node, Predicate, Solution};

use super::loaded::{Branch, Loaded};
use super::tables::{Table, position_in_size};
use super::{NO_SOLUTION, Selector};
use crate::Error;
use crate::copy::is_detour;

/// A solution that a table leads to.
pub(crate) struct Member<'m> {
    /// The predicates on the way to its table that ask about the device.
    pub hardware: &'m [&'m Predicate],
    pub solution: &'m Solution,
    /// The M, N, K and batch of its rows. A row of ranges gives both ends, and 0 where one is open.
    pub sizes: &'m [[u64; 4]],
}

struct Walk<'w> {
    selector: &'w Selector,
    is_wanted: &'w dyn Fn(&str) -> bool,
    visit: &'w mut dyn FnMut(Member<'_>),
    faults: Vec<Error>,
}

impl Selector {
    /// Visits each solution of the usual tables, with one lazy child held at a time. It goes on past the
    /// files that cannot be read, and gives their faults. `is_wanted` is asked about a child's stem.
    pub(crate) fn for_each_member(
        &self,
        is_wanted: &dyn Fn(&str) -> bool,
        mut visit: impl FnMut(Member<'_>),
    ) -> Vec<Error> {
        let mut walk = Walk {
            selector: self,
            is_wanted,
            visit: &mut visit,
            faults: Vec::new(),
        };
        walk.branch(&self.master, &self.master.root, &[]);
        walk.faults
    }

    /// The predicates by which the master tells GPUs apart.
    pub(crate) fn hardware_rows(&self) -> impl Iterator<Item = &Predicate> {
        let rows = match &self.master.root {
            Branch::Rows(rows) => &rows[..],
            _ => &[],
        };
        let predicates = rows.iter().map(|(predicate, _)| predicate);
        predicates.filter(|each| matches!(each, Predicate::AMDGPU { .. }))
    }
}

impl Walk<'_> {
    fn branch(&mut self, file: &Loaded, branch: &Branch, hardware: &[&Predicate]) {
        match branch {
            Branch::Rows(rows) => {
                for (predicate, below) in rows.iter().filter(|(each, _)| is_usual(each)) {
                    let own = matches!(predicate, Predicate::AMDGPU { .. }).then_some(predicate);
                    self.branch(file, below, &[hardware, own.as_slice()].concat());
                }
            }
            Branch::Operations(operations) => {
                for (_, below) in operations {
                    self.branch(file, below, hardware);
                }
            }
            &Branch::Child(position) if !(self.is_wanted)(&file.stems[position]) => {}
            &Branch::Child(position) => match self.selector.load_child(position) {
                Ok(child) => self.branch(&child, &child.root, hardware),
                Err(fault) => self.faults.push(fault),
            },
            &Branch::Table(position) => {
                let table = &file.tables[position];
                let mut sizes = vec![Vec::new(); table.indices().len()];
                for row in &table.rows {
                    let rank = table.indices().partition_point(|&index| index < row.index);
                    sizes[rank].extend(sizes_of(table, &row.key));
                }
                for (&index, sizes) in table.indices().iter().zip(&sizes) {
                    self.member(file, index, hardware, sizes);
                }
            }
            Branch::Plain(node) => {
                for index in indices(node)
                    .into_iter()
                    .filter(|&index| index != NO_SOLUTION)
                {
                    self.member(file, index, hardware, &[]);
                }
            }
        }
    }

    fn member(&mut self, file: &Loaded, index: i32, hardware: &[&Predicate], sizes: &[[u64; 4]]) {
        match file.solution(index) {
            Ok(solution) => (self.visit)(Member {
                hardware,
                solution,
                sizes,
            }),
            Err(fault) => self.faults.push(fault),
        }
    }
}

/// The others are only asked for pinned sizes, or where a flag or the environment says so.
fn is_usual(row: &Predicate) -> bool {
    !is_detour(row)
        && !matches!(
            row,
            Predicate::CUEfficiency | Predicate::ExperimentalGrid | Predicate::ExperimentalDTree
        )
}

pub(super) fn sizes_of(table: &Table, key: &[i64]) -> impl Iterator<Item = [u64; 4]> {
    let ends = (key.len() / table.properties.len().max(1)).max(1);
    (0..ends).map(move |end| {
        let mut size = [0, 0, 0, 1];
        for (column, &value) in table
            .properties
            .iter()
            .zip(key.iter().skip(end).step_by(ends))
        {
            let Some(position) = position_in_size(column) else {
                continue;
            };
            size[position] = value.max(0).unsigned_abs();
        }
        size
    })
}

/// Those of a node that is neither a branch nor a table of sizes.
pub(crate) fn indices(node: &Node) -> Vec<i32> {
    match node {
        Node::Single { index } => vec![*index],
        Node::FreeSize { table } => table.iter().map(|row| row.index).collect(),
        Node::Prediction { table } | Node::MLPClassification { table } => table.clone(),
        Node::DecisionTree {
            trees, null_value, ..
        } => {
            let answers = trees.iter().flatten().flat_map(|tree| indices(&tree.value));
            answers
                .chain(null_value.iter().flat_map(|node| indices(node)))
                .collect()
        }
        _ => Vec::new(),
    }
}
