//! One file of a library, arranged for searching.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gemmsmith_schema::wire::{Library, Node, Predicate, Property, Row, Solution, Wire};

use super::tables::Table;
use crate::Error;

pub(super) struct Loaded {
    pub path: PathBuf,
    pub solutions: Vec<Solution>,
    pub root: Branch,
    pub tables: Vec<Table>,
    /// The lazy files that it names, each once.
    pub stems: Vec<String>,
    /// Each solution's index with its position, sorted.
    positions: Vec<(i32, usize)>,
}

/// A node of the tree.
pub(super) enum Branch {
    Rows(Vec<(Predicate, Branch)>),
    Operations(Vec<(String, Branch)>),
    /// A position in [`Loaded::stems`].
    Child(usize),
    /// A position in [`Loaded::tables`].
    Table(usize),
    /// A node that is searched as the file has it, or not at all.
    Plain(Node),
}

/// What is taken out of a tree while it is arranged.
#[derive(Default)]
struct Leaves {
    tables: Vec<Table>,
    stems: Vec<String>,
    position_of_stem: HashMap<String, usize>,
}

impl Leaves {
    fn arrange(&mut self, node: Node) -> Branch {
        match node {
            Node::Hardware { rows } | Node::Problem { rows } => {
                let arrange = |row: Row| (row.predicate, self.arrange(row.library));
                Branch::Rows(rows.into_iter().map(arrange).collect())
            }
            Node::ProblemMap {
                property: Property::OperationIdentifier,
                map,
            } => {
                let arrange = |(operation, node)| (operation, self.arrange(node));
                Branch::Operations(map.0.into_iter().map(arrange).collect())
            }
            Node::Placeholder { value } => {
                let slot = self.position_of_stem.entry(value);
                Branch::Child(*slot.or_insert_with_key(|stem| {
                    self.stems.push(stem.clone());
                    self.stems.len() - 1
                }))
            }
            Node::Matching {
                properties,
                table,
                distance,
            } => {
                self.tables.push(Table::new(properties, table, distance));
                Branch::Table(self.tables.len() - 1)
            }
            other => Branch::Plain(other),
        }
    }
}

impl Loaded {
    /// `msgpack` is that of the file at `path`, unpacked.
    pub fn decode(path: &Path, msgpack: &[u8]) -> Result<Self, Error> {
        let library = Library::from_bytes(msgpack).map_err(|error| Error::about(path, error))?;
        let mut leaves = Leaves::default();
        let root = leaves.arrange(library.library);
        let indices = library.solutions.iter().map(|solution| solution.index);
        let mut positions: Vec<_> = indices.zip(0..).collect();
        positions.sort_unstable();
        Ok(Self {
            path: path.to_owned(),
            solutions: library.solutions,
            root,
            tables: leaves.tables,
            stems: leaves.stems,
            positions,
        })
    }

    pub fn empty() -> Self {
        Self {
            path: PathBuf::new(),
            solutions: Vec::new(),
            root: Branch::Rows(Vec::new()),
            tables: Vec::new(),
            stems: Vec::new(),
            positions: Vec::new(),
        }
    }

    pub fn solution(&self, index: i32) -> Result<&Solution, Error> {
        Ok(&self.solutions[self.position(index)?])
    }

    pub fn position(&self, index: i32) -> Result<usize, Error> {
        // Indices nearly always run without a gap.
        let lowest = self.positions.first().map_or(0, |&(lowest, _)| lowest);
        if let Some(&(guess, position)) = self.positions.get(index.abs_diff(lowest) as usize)
            && guess == index
        {
            return Ok(position);
        }
        let found = self
            .positions
            .binary_search_by_key(&index, |&(index, _)| index);
        let found = found.map_err(|_| {
            Error::about(
                &self.path,
                format!("a table names the solution {index}, which is not in the file"),
            )
        })?;
        Ok(self.positions[found].1)
    }
}
