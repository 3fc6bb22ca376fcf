//! A logic file about to be written: a header, and solutions and rows taken from files that were read.

use std::collections::{HashMap, HashSet};

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Field, Keys, Literal};

use super::emit;
use super::meaning::{Meaning, Unchecked};
use super::piece::{Entry, Piece, entries, set};
use super::rows::Row;
use super::source::{LogicLayout, Source};

pub(super) const SUPPORT: &str = "InternalSupportParams";

pub(super) struct Rewrite<'d> {
    /// The file whose header is kept.
    pub base: &'d Source<'d>,
    pub layout: LogicLayout,
    pub defaults: Vec<Entry<'d>>,
    pub solutions: Vec<Taken<'d>>,
    pub rows: Vec<Row<'d>>,
    /// Whether each `SolutionIndex` becomes the solution's position.
    pub renumbers: bool,
    /// Whether it is written anew for a builder that knows no `DefaultSolution`.
    pub spells_out: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Taken<'d> {
    pub from: &'d Source<'d>,
    pub node: Node<'d>,
}

/// How the solutions of the result are laid out.
pub(super) struct Style<'d> {
    /// Each default as it is written.
    defaults: HashMap<&'d str, &'d str>,
    /// What the builder takes for the defaults' keys, where a solution leaves them to it.
    built_in: Vec<Entry<'d>>,
    /// Whether the base's own solutions can stay as they are.
    keeps_own: bool,
    sorts_keys: bool,
    copies_problem_type: bool,
}

/// The value that a solution has for a key which nothing states.
pub(super) fn built_in(field: &Field) -> Option<Literal> {
    field.defaults.values().last().copied()
}

pub(super) fn built_in_for(name: &str) -> Option<Literal> {
    built_in(&Solution::scope().fields[Solution::scope().find(name)?])
}

impl<'d> Source<'d> {
    pub fn default_entries(&self) -> Vec<Entry<'d>> {
        let defaults = self.view.defaults.as_ref();
        defaults.map_or_else(Vec::new, |defaults| entries(defaults.map()))
    }

    pub fn taken(&'d self) -> impl Iterator<Item = Taken<'d>> {
        self.solutions
            .iter()
            .map(|&node| Taken { from: self, node })
    }
}

impl<'d> Taken<'d> {
    /// Its values, with the defaults of its own file written out.
    pub fn entries(&self) -> Vec<Entry<'d>> {
        let mut solution = entries(self.node);
        fill_in(&mut solution, self.from.default_entries());
        let support = self.support();
        let stated = solution.iter_mut().find(|entry| entry.name == SUPPORT);
        if let Some(stated) = stated
            && stated
                .value
                .node()
                .is_some_and(|own| entries(own).len() < support.len())
        {
            stated.value = Piece::Map(support);
        }
        solution
    }

    /// Its support parameters. Unlike any other map, they merge with the defaults key by key.
    pub fn support(&self) -> Vec<Entry<'d>> {
        let defaults = self.from.view.defaults.as_ref();
        let inherited = defaults.and_then(|all| all.node(Solution::InternalSupportParams));
        let mut support = self.node.get(SUPPORT).map(entries).unwrap_or_default();
        fill_in(&mut support, inherited.map(entries).unwrap_or_default());
        support
    }
}

impl<'d> Rewrite<'d> {
    pub fn unchanged(base: &'d Source<'d>) -> Result<Self, Error> {
        Ok(Self {
            base,
            layout: base.layout,
            defaults: base.default_entries(),
            solutions: base.taken().collect(),
            rows: base.rows().collect::<Result<_, _>>()?,
            renumbers: false,
            spells_out: false,
        })
    }

    pub fn write(&self) -> Result<Unchecked, Error> {
        Ok(Unchecked {
            meaning: Meaning::of(self)?,
            text: emit::logic(self),
        })
    }

    pub fn keeps_layout(&self) -> bool {
        self.layout == self.base.layout && !self.spells_out
    }

    /// The layout whose order of keys and copies of the problem type the solutions follow.
    fn habit(&self) -> LogicLayout {
        if self.spells_out || self.base.is_tensile() {
            return LogicLayout::List;
        }
        self.layout
    }

    /// Whether the layout and the defaults are those of the base.
    pub fn keeps_defaults(&self) -> bool {
        self.keeps_layout() && self.defaults.len() == self.base.default_entries().len()
    }

    /// That of the base's first solution where the layout stays, and otherwise upstream's.
    pub fn style(&self) -> Style<'d> {
        let first = self.base.solutions.first();
        let model = first.filter(|_| self.keeps_layout());
        let model = model.map(|&solution| entries(solution));
        let rank = |entry: &Entry<'d>| rank(entry.name, self.habit());
        let is_copy = |entry: &Entry<'_>| entry.name == Solution::ProblemType.field().name;
        let written = |default: &Entry<'d>| Some((default.name, default.value.node()?.source()));
        let built_in = |default: &Entry<'d>| {
            let literal = built_in_for(default.name)?;
            Some(Entry::new(default.name, Piece::literal(literal)))
        };
        Style {
            defaults: self.defaults.iter().filter_map(written).collect(),
            built_in: self.defaults.iter().filter_map(built_in).collect(),
            keeps_own: self.keeps_defaults(),
            sorts_keys: model.as_ref().is_none_or(|all| all.is_sorted_by_key(rank)),
            copies_problem_type: model
                .as_ref()
                .map_or(self.habit() == LogicLayout::List, |all| {
                    (self.layout == LogicLayout::List || self.base.is_spelt_out())
                        && all.iter().any(is_copy)
                }),
        }
    }

    /// The solution at `position`, stated so that it means the same under the result's defaults.
    pub fn solution(&self, position: usize, style: &Style<'d>) -> Piece<'d> {
        let taken = &self.solutions[position];
        let is_restated = !(style.keeps_own && std::ptr::eq(taken.from, self.base));
        let mut solution = if is_restated {
            taken.entries()
        } else {
            entries(taken.node)
        };
        if is_restated {
            fill_in(&mut solution, style.built_in.clone());
            solution.retain(|entry| {
                let default = style.defaults.get(entry.name);
                !default.is_some_and(|text| entry.value.is_written_as(text)) || entry.has_comment()
            });
            // Classic Tensile wants one in every solution, and takes any that equals the file's.
            if !self.base.is_tensile() {
                self.fit_problem_type(&mut solution, taken.from, style);
            }
        }
        let stated = solution.len();
        if self.renumbers {
            let (name, number) = (Solution::SolutionIndex.field().name, position.to_string());
            let is_right =
                |each: &Entry<'_>| each.name == name && each.value.is_written_as(&number);
            if !solution.iter().any(is_right) {
                set(&mut solution, name, Piece::Text(number));
            }
        }
        if style.sorts_keys && (is_restated || solution.len() > stated) {
            solution.sort_by_cached_key(|entry| rank(entry.name, self.habit()));
        }
        Piece::Map(solution)
    }

    /// A copy of the file's problem type follows the style; one that differs from it stays.
    fn fit_problem_type(
        &self,
        solution: &mut Vec<Entry<'d>>,
        from: &Source<'_>,
        style: &Style<'_>,
    ) {
        let name = Solution::ProblemType.field().name;
        let stated = solution.iter().find(|entry| entry.name == name);
        let stated = stated.and_then(|entry| entry.value.node());
        if stated.is_some_and(|stated| !from.is_copy_of_problem_type(stated)) {
            return;
        }
        if style.copies_problem_type {
            set(solution, name, Piece::Read(self.base.problem_type));
        } else {
            solution.retain(|entry| entry.name != name);
        }
    }
}

/// Adds those of `defaults` that `solution` does not state.
fn fill_in<'d>(solution: &mut Vec<Entry<'d>>, defaults: Vec<Entry<'d>>) {
    if defaults.is_empty() {
        return;
    }
    let stated: HashSet<_> = solution.iter().map(|entry| entry.name).collect();
    let absent = defaults
        .into_iter()
        .filter(|each| !stated.contains(each.name));
    solution.extend(absent.map(|default| Entry::new(default.name, default.value)));
}

/// A key's place in the order of upstream's writer for `layout`.
fn rank(name: &str, layout: LogicLayout) -> (usize, &str) {
    if layout == LogicLayout::List {
        return (0, name);
    }
    let first = [
        Solution::SolutionIndex.field(),
        Solution::SolutionUID.field(),
        Solution::KernelNameMin.field(),
        Solution::SolutionNameMin.field(),
    ];
    let position = first.iter().position(|field| field.name == name);
    (position.unwrap_or(first.len()), name)
}
