//! A logic file that parts are taken from.

use std::path::Path;
use std::str::FromStr;

use gemmsmith_schema::keys::{LogicDict, Solution};
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{Logic, Record};

use super::meaning::digest;
use super::rows::Row;
use crate::Error;
use crate::catalog::{Catalog, TableParts, read_logic};

/// The two ways to lay logic out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicLayout {
    /// A list of twelve items, with every key in every solution.
    List,
    /// A mapping, with the values that solutions share in `DefaultSolution`.
    Dict,
}

impl FromStr for LogicLayout {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "list" => Ok(Self::List),
            "dict" => Ok(Self::Dict),
            _ => Err(format!(
                "`{name}` is no layout of logic; the choices are `list` and `dict`"
            )),
        }
    }
}

pub(super) struct Source<'d> {
    pub logic: &'d Logic<'d>,
    pub layout: LogicLayout,
    pub table: TableParts<'d>,
    pub problem_type: Node<'d>,
    problem_digest: u64,
    pub defaults: Option<Record<'d, Solution>>,
    pub solutions: Vec<Node<'d>>,
}

/// Hands the logic in `bytes` to `work`. `None` for YAML of another kind.
pub(super) fn with_source<T>(
    path: &Path,
    bytes: &[u8],
    work: impl FnOnce(&Source<'_>) -> Result<T, yaml::Error>,
) -> Result<Option<T>, Error> {
    read_logic(path, bytes, |logic| work(&Source::read(logic)?))
}

/// As [`with_source`], for a file that must be logic.
pub(super) fn with_logic<T>(
    path: &Path,
    bytes: &[u8],
    work: impl FnOnce(&Source<'_>) -> Result<T, yaml::Error>,
) -> Result<T, Error> {
    with_source(path, bytes, work)?.ok_or_else(|| not_logic(path))
}

pub(super) fn not_logic(path: &Path) -> Error {
    Error::about(path, "this is not library logic")
}

impl<'d> Source<'d> {
    fn read(logic: &'d Logic<'d>) -> Result<Self, yaml::Error> {
        let (parts, table) = (&logic.parts, TableParts::of(logic)?);
        let list = parts.require(LogicDict::Solutions)?;
        if list.items().is_none() {
            return Err(list.error("`Solutions` must be a list"));
        }
        parts.require(LogicDict::ArchitectureName)?;
        let problem_type = parts.require(LogicDict::ProblemType)?;
        let source = Self {
            logic,
            layout: if logic.is_list() {
                LogicLayout::List
            } else {
                LogicLayout::Dict
            },
            table,
            problem_type,
            problem_digest: digest(problem_type),
            defaults: parts.nested(LogicDict::DefaultSolution)?,
            solutions: logic.solutions().collect(),
        };
        if let Some(&other) = source
            .solutions
            .iter()
            .find(|each| each.entries().is_none())
        {
            return Err(other.error("a solution must be a mapping"));
        }
        source.rows().try_for_each(|row| row.map(drop))?;
        Ok(source)
    }

    pub fn root(&self) -> Node<'d> {
        self.logic.parts.map()
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'d>, yaml::Error>> {
        self.table.rows.iter().map(|&node| Row::read(node, self))
    }

    /// Whether the table lies under `Library`.
    pub fn has_explicit_table(&self) -> bool {
        let kind = self.logic.parts.node(LogicDict::LibraryType);
        kind.and_then(Node::text) == Some("Matching")
    }

    /// Whether a solution's `ProblemType` only repeats the file's.
    pub fn is_copy_of_problem_type(&self, copy: Node<'_>) -> bool {
        digest(copy) == self.problem_digest
    }

    /// Equal for solutions that behave alike.
    pub fn fingerprints(&self) -> Result<Vec<u64>, yaml::Error> {
        let catalog = Catalog::of_logic(self.logic)?;
        let fingerprint = |position| catalog.parameters(position).fingerprint();
        Ok((0..self.solutions.len()).map(fingerprint).collect())
    }
}
