//! A logic file that parts are taken from.

use std::path::Path;
use std::str::FromStr;

use gemmsmith_schema::Logic;
use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::yaml::{self, Node};

use super::meaning::digest;
use super::rows::Row;
use crate::Error;
use crate::logic::{self, Table, View};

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
    pub view: &'d View<'d>,
    pub logic: &'d Logic<'d>,
    pub layout: LogicLayout,
    pub table: Table<'d>,
    pub problem_type: Node<'d>,
    problem_digest: u64,
    pub solutions: Vec<Node<'d>>,
}

/// Hands the logic in `bytes` to `work`. `None` for YAML of another kind.
pub(super) fn with_source<T>(
    path: &Path,
    bytes: &[u8],
    work: impl FnOnce(&Source<'_>) -> Result<T, yaml::Error>,
) -> Result<Option<T>, Error> {
    logic::read(path, bytes, |view| work(&Source::read(view)?))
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
    fn read(view: &'d View<'d>) -> Result<Self, yaml::Error> {
        let logic = &view.logic;
        let problem_type = logic.parts.require(LogicDict::ProblemType)?;
        let source = Self {
            view,
            logic,
            layout: if logic.is_list() {
                LogicLayout::List
            } else {
                LogicLayout::Dict
            },
            table: view.table,
            problem_type,
            problem_digest: digest(problem_type),
            solutions: logic.solutions().collect(),
        };
        source.rows().try_for_each(|row| row.map(drop))?;
        Ok(source)
    }

    pub fn root(&self) -> Node<'d> {
        self.logic.parts.map()
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'d>, yaml::Error>> {
        self.table.nodes().map(|node| Row::read(node, self))
    }

    /// Whether a solution's `ProblemType` only repeats the file's.
    pub fn is_copy_of_problem_type(&self, copy: Node<'_>) -> bool {
        digest(copy) == self.problem_digest
    }
}
