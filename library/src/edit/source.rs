//! A logic file that parts are taken from.

use std::path::Path;
use std::str::FromStr;

use gemmsmith_schema::keys::{LogicDict, Solution};
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{Format, Keys, Logic};

use super::meaning::digest;
use super::rows::{Row, class};
use crate::Error;
use crate::logic::{self, Table, View};

/// The two ways to lay logic out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicLayout {
    /// A list, with every key in every solution.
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
    /// The [`class`] of each solution of classic logic.
    pub classes: Vec<u32>,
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
            classes: logic
                .solutions()
                .filter(|_| view.table.is_tensile)
                .map(class)
                .collect(),
        };
        source.rows().try_for_each(|row| row.map(drop))?;
        Ok(source)
    }

    pub fn root(&self) -> Node<'d> {
        self.logic.parts.map()
    }

    pub fn solution_list(&self) -> Result<Node<'d>, yaml::Error> {
        self.logic.parts.require(LogicDict::Solutions)
    }

    /// Where its rows are written, or a null in their place. Classic dicts may have them twice.
    pub fn row_lists(&self) -> Vec<Node<'d>> {
        let plain = self.logic.parts.node(LogicDict::ExactLogic);
        match self.table.list {
            None => Vec::from_iter(plain.filter(|_| !self.table.is_explicit)),
            Some(list) => {
                let is_copy =
                    |plain: &Node<'_>| self.table.is_explicit && digest(*plain) == digest(list);
                [list].into_iter().chain(plain.filter(is_copy)).collect()
            }
        }
    }

    /// The `SolutionNameMin` of the solution at `position`.
    pub fn name(&self, position: usize) -> Option<&'d str> {
        let name = self.solutions[position].get(Solution::SolutionNameMin.field().name);
        name.and_then(Node::text)
    }

    /// That solution as a message names it.
    pub fn describe(&self, position: usize) -> String {
        match self.name(position) {
            Some(name) => format!("solution {position} ({name})"),
            None => format!("solution {position}"),
        }
    }

    /// The key of the dict layout that an item of the list stands for.
    pub fn item_name(&self, position: usize) -> String {
        let item = self
            .root()
            .items()
            .and_then(|mut items| items.nth(position));
        let holds = |part: Node<'_>| {
            item.is_some_and(|item| item.span().range().contains(&part.span().start()))
        };
        let mut fields = LogicDict::scope().fields.iter().enumerate();
        let field = fields.find(|(index, _)| self.logic.parts.node_at(*index).is_some_and(holds));
        field.map_or(format!("item {}", position + 1), |(_, field)| {
            field.name.to_owned()
        })
    }

    pub fn is_tensile(&self) -> bool {
        self.table.is_tensile
    }

    /// Whether a builder that knows no `DefaultSolution` reads it.
    pub fn is_spelt_out(&self) -> bool {
        self.is_tensile()
            || (self.view.defaults.is_none()
                && (self.layout == LogicLayout::List || self.table.is_explicit))
    }

    pub fn refuse_other_family(&self, runtime: Option<Format>) -> Result<(), yaml::Error> {
        let cause = runtime.and_then(|runtime| self.view.header.other_family(runtime));
        cause.map_or(Ok(()), |cause| Err(self.root().error(cause)))
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'d>, yaml::Error>> {
        self.table.nodes().map(|node| Row::read(node, self))
    }

    /// Whether a solution's `ProblemType` only repeats the file's.
    pub fn is_copy_of_problem_type(&self, copy: Node<'_>) -> bool {
        digest(copy) == self.problem_digest
    }
}
