//! A logic file about to be written, made of parts of the files that were read.

use std::collections::HashSet;
use std::str::FromStr;

use gemmsmith_schema::keys::{LogicDict, Solution};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Literal, Logic, TableRow};

use crate::catalog::{TableParts, to_json};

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

#[derive(Clone)]
pub(super) enum Piece<'d> {
    Read(Node<'d>),
    /// YAML for one line.
    Text(String),
    List(Vec<Piece<'d>>),
    Map(Vec<Entry<'d>>),
    /// A piece with the node whose comments go with it.
    Commented(Box<Piece<'d>>, Node<'d>),
}

#[derive(Clone)]
pub(super) struct Entry<'d> {
    pub name: &'d str,
    /// The key as it was read, for its spelling and its comments.
    pub key: Option<Node<'d>>,
    pub value: Piece<'d>,
}

impl<'d> Entry<'d> {
    pub fn new(name: &'d str, value: Piece<'d>) -> Self {
        Self {
            name,
            key: None,
            value,
        }
    }

    pub fn node(&self) -> Option<Node<'d>> {
        if let Piece::Read(node) = self.value {
            Some(node)
        } else {
            None
        }
    }
}

impl Piece<'_> {
    pub fn literal(literal: Literal) -> Self {
        Self::Text(match literal {
            Literal::Null => "null".to_owned(),
            Literal::Bool(value) => value.to_string(),
            Literal::Int(value) => value.to_string(),
            Literal::Float(value) => format!("{value:?}"),
            Literal::Str(text) => format!("'{text}'"),
            Literal::List(items) => {
                return Self::List(items.iter().map(|&item| Self::literal(item)).collect());
            }
            Literal::EmptyMap => return Self::Map(Vec::new()),
        })
    }
}

/// A map's entries; of a repeated key, the one that counts.
pub(super) fn entries(map: Node<'_>) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    map.for_each_entry(&mut |name, key, value| {
        entries.push(Entry {
            name,
            key: Some(key),
            value: Piece::Read(value),
        })
    });
    let mut seen = HashSet::with_capacity(entries.len());
    entries.reverse();
    entries.retain(|entry| seen.insert(entry.name));
    entries.reverse();
    entries
}

/// Adds those of `defaults` that `solution` does not state.
pub(super) fn fill_in<'d>(solution: &mut Vec<Entry<'d>>, defaults: &[Entry<'d>]) {
    if !defaults.is_empty() {
        let stated: HashSet<_> = solution.iter().map(|entry| entry.name).collect();
        solution.extend(
            defaults
                .iter()
                .filter(|default| !stated.contains(default.name))
                .map(|default| Entry {
                    key: None,
                    ..default.clone()
                }),
        );
    }
}

/// Puts a solution's keys in the order of upstream's writer for `layout`.
pub(super) fn sort(solution: &mut [Entry<'_>], layout: LogicLayout) {
    let first = [
        Solution::SolutionIndex.field(),
        Solution::SolutionUID.field(),
        Solution::KernelNameMin.field(),
        Solution::SolutionNameMin.field(),
    ];
    let first = if layout == LogicLayout::Dict {
        &first[..]
    } else {
        &[]
    };
    solution.sort_by_cached_key(|entry| {
        (
            first
                .iter()
                .position(|field| field.name == entry.name)
                .unwrap_or(first.len()),
            entry.name,
        )
    });
}

pub(super) struct Draft<'l, 'd> {
    /// The file whose header is kept.
    pub base: &'l Logic<'d>,
    pub layout: LogicLayout,
    pub table: TableParts<'d>,
    pub defaults: Vec<Entry<'d>>,
    pub solutions: Vec<Vec<Entry<'d>>>,
    pub rows: Vec<Piece<'d>>,
}

impl<'l, 'd> Draft<'l, 'd> {
    /// The file as it is.
    pub fn of(base: &'l Logic<'d>) -> Result<Self, Error> {
        let table = TableParts::of(base)?;
        Ok(Self {
            base,
            layout: if base.is_list() {
                LogicLayout::List
            } else {
                LogicLayout::Dict
            },
            defaults: base
                .parts
                .node(LogicDict::DefaultSolution)
                .map(entries)
                .unwrap_or_default(),
            solutions: base.solutions().map(entries).collect(),
            rows: table.rows.iter().copied().map(Piece::Read).collect(),
            table,
        })
    }

    /// A solution of the list layout repeats the file's problem type; one of the dict layout only
    /// keeps a copy that differs.
    pub fn fit_problem_type(&self, solution: &mut Vec<Entry<'d>>) {
        let (name, header) = (
            Solution::ProblemType.field().name,
            self.base.parts.node(LogicDict::ProblemType),
        );
        let (copy, Some(header)) = (solution.iter().position(|entry| entry.name == name), header)
        else {
            return;
        };
        match (self.layout, copy) {
            (LogicLayout::List, None) => solution.push(Entry::new(name, Piece::Read(header))),
            (LogicLayout::Dict, Some(at))
                if solution[at]
                    .node()
                    .is_some_and(|copy| to_json(copy) == to_json(header)) =>
            {
                solution.remove(at);
            }
            _ => {}
        }
    }

    /// A row that was read, leading to `position`.
    pub fn renumbered_row(node: Node<'d>, position: usize) -> Result<Piece<'d>, Error> {
        let row = TableRow::read(node)?;
        let winner = [Piece::Text(position.to_string())]
            .into_iter()
            .chain(row.speed.map(Piece::Read))
            .collect();
        Ok(Piece::Commented(
            Box::new(Piece::List(vec![
                Piece::Read(row.size),
                Piece::List(winner),
            ])),
            node,
        ))
    }

    /// The whole document.
    pub fn into_piece(self) -> Piece<'d> {
        let parts = &self.base.parts;
        let or_null =
            |node: Option<Node<'d>>| node.map_or(Piece::Text("null".to_owned()), Piece::Read);
        let part = |index: usize| or_null(parts.node_at(index));
        let named = |index: usize, value| {
            Entry::new(
                <LogicDict as gemmsmith_schema::Keys>::scope().fields[index].name,
                value,
            )
        };
        let kept = |index: usize| named(index, part(index));
        let solutions = Piece::List(self.solutions.into_iter().map(Piece::Map).collect());
        let rows = if self.rows.is_empty() && self.table.lists_all() {
            or_null(None)
        } else {
            Piece::List(self.rows)
        };
        let mut tail = vec![
            named(LogicDict::Solutions.index(), solutions),
            named(LogicDict::IndexOrder.index(), or_null(self.table.order)),
            named(LogicDict::ExactLogic.index(), rows),
            kept(LogicDict::RangeLogic.index()),
            kept(LogicDict::TileSelectionIndices.index()),
            kept(LogicDict::PerfMetric.index()),
            named(
                LogicDict::LibraryType.index(),
                Piece::Text(super::emit::spell(self.table.kind)),
            ),
        ];
        let defaults = (!self.defaults.is_empty()).then(|| {
            named(
                LogicDict::DefaultSolution.index(),
                Piece::Map(self.defaults),
            )
        });
        let [version, schedule, architecture, count, devices, problem] = [
            LogicDict::MinimumRequiredVersion.index(),
            LogicDict::ScheduleName.index(),
            LogicDict::ArchitectureName.index(),
            LogicDict::CUCount.index(),
            LogicDict::DeviceNames.index(),
            LogicDict::ProblemType.index(),
        ]
        .map(kept);
        let has_count = count.node().is_some_and(|count| !count.is_null());
        if self.layout == LogicLayout::List {
            let architecture = match has_count {
                true => Piece::Map(vec![Entry::new("Architecture", architecture.value), count]),
                false => architecture.value,
            };
            let head = [
                Piece::Map(vec![version]),
                schedule.value,
                architecture,
                devices.value,
                problem.value,
            ];
            return Piece::List(
                head.into_iter()
                    .chain(tail.into_iter().chain(defaults).map(|entry| entry.value))
                    .collect(),
            );
        }
        // Upstream's reader of this layout knows only these searches by name.
        if !self.table.lists_all() && !["Equality", "GridBased", "Range"].contains(&self.table.kind)
        {
            let mut take = |at: usize, name, left: &str| {
                Entry::new(
                    name,
                    std::mem::replace(&mut tail[at].value, Piece::Text(left.to_owned())),
                )
            };
            let explicit = vec![
                take(1, "indexOrder", "null"),
                take(2, "table", "null"),
                take(6, "distance", "Matching"),
            ];
            tail.push(named(LogicDict::Library.index(), Piece::Map(explicit)));
        }
        // An absent metric means the usual one, which null does not.
        tail.retain(|entry| {
            entry.name != LogicDict::PerfMetric.field().name
                || entry.node().is_some_and(|metric| !metric.is_null())
        });
        let others = parts.unknown().iter().map(|&(key, value)| Entry {
            name: key.text().unwrap_or_default(),
            key: Some(key),
            value: Piece::Read(value),
        });
        let mut all: Vec<_> = [version, schedule, architecture, count, devices, problem]
            .into_iter()
            .chain(defaults)
            .chain(tail)
            .chain(others)
            .collect();
        keep_order_and_comments(&mut all, parts.map());
        Piece::Map(all)
    }
}

/// A dict that stays a dict keeps the order of its keys, so that its patch stays small.
fn keep_order_and_comments<'d>(parts: &mut Vec<Entry<'d>>, root: Node<'d>) {
    let read = entries(root);
    if read.is_empty() {
        return;
    }
    let position = |name: &str| read.iter().position(|entry| entry.name == name);
    parts.retain(|part| {
        position(part.name).is_some() || !matches!(&part.value, Piece::Text(text) if text == "null")
    });
    parts.sort_by_cached_key(|part| position(part.name).unwrap_or(usize::MAX));
    for part in parts {
        part.key = position(part.name)
            .filter(|&at| at > 0)
            .and_then(|at| read[at].key);
    }
}
