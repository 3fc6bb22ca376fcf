//! The walk down the tree.

use std::collections::{BTreeSet, HashSet};

use gemmsmith_schema::wire::{DataType, Feature, MatchingRow, Node, Predicate, Solution, Tree};
use gemmsmith_target::Family;

use super::holds::Setting;
use super::loaded::{Branch, Loaded};
use super::probe::{Asked, Decision};
use super::tables::{Note, Table, TableSearch, measure};
use super::{ByIndex, Device, Factor, Origin, Query, Selector, trees};
use crate::Error;
use crate::copy::is_detour;
use crate::logic::TableKind;

/// In Tensile's libraries, the index of a node that offers nothing.
pub(crate) const NO_SOLUTION: i32 = -1;

/// What is wanted of a search.
#[derive(Clone, Copy, Debug)]
pub struct Request<'r> {
    /// How many solutions.
    pub count: usize,
    /// Whether the steps are told.
    pub explains: bool,
    /// The indices that an override file has for the problem. The first that exists comes first, if it
    /// serves the problem.
    pub overrides: &'r [i32],
}

/// What the runtime offers for a problem.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Answer<'s> {
    /// The solutions, best first.
    pub solutions: Vec<&'s Solution>,
    /// Where the first of them comes from.
    pub origin: Option<Origin>,
    /// How many of the first are certain. The runtime ranks the others with a model of the GPU that
    /// is not reproduced here, so their order is an estimate.
    pub certain: usize,
    /// How many of the last come from no table, but from the scan of all solutions. They are not
    /// tuned for the problem, and the runtime's order among them varies.
    pub scanned: usize,
    /// The way to them, if it was asked for, each step with its depth.
    pub steps: Vec<(usize, Step<'s>)>,
    /// Those of a trace.
    pub(crate) decisions: Vec<Decision<'s>>,
}

/// Something that a search met. `failed` is the predicate that did not hold.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Step<'s> {
    /// A branch.
    Row {
        predicate: &'s Predicate,
        failed: Option<&'s Predicate>,
    },
    /// The choice by transposes.
    Operation { name: &'static str, found: bool },
    /// A lazy file.
    File { stem: &'s str },
    /// A table.
    Table { kind: &'s str, rows: usize },
    /// A solution, with the key of the row that named it. A rejected one appears once.
    Candidate {
        key: &'s [i64],
        solution: &'s Solution,
        failed: Option<&'s Predicate>,
    },
    /// A row of the override file.
    Override { index: i32, found: ByIndex<'s> },
    /// No decision tree said yes to a solution that takes the problem.
    NoTree,
    /// The result has no elements, so rocBLAS asks for no kernel.
    Empty,
    /// hipBLASLt does not take this compute type with these matrices, and asks no library.
    WrongTypes,
    /// Alpha is 0, so rocBLAS asks for a K of 0.
    NoProduct,
    /// Nothing multiplies in XFloat32, so the search starts again for Float.
    Retry,
    /// The tables gave too few, so all solutions are tried.
    Scan,
}

/// What a walk takes from the tables that it reaches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// What they choose.
    Choose,
    /// All that accept the problem, as hipBLASLt does when the tables chose too few. Its order
    /// depends on what it has loaded before; this one is that of the tree.
    Scan,
}

pub(super) struct Search<'s, 'q> {
    pub selector: &'s Selector,
    pub device: &'q Device<'q>,
    pub query: &'q Query,
    pub count: usize,
    pub explains: bool,
    pub overrides: &'q [i32],
    pub scans: bool,
    /// Whether the decisions are kept, and rows for single sizes are passed over.
    pub traces: bool,
    pub pass: Pass,
    /// Whether the walk is below a first row that asks nothing of the device.
    pub is_for_any_gpu: bool,
    pub answer: Answer<'s>,
}

impl<'s> Search<'s, '_> {
    pub fn run(mut self) -> Result<Answer<'s>, Error> {
        let master = &self.selector.master;
        let family = self.selector.runtime.family;
        if family == Family::Tensile && [self.query.m, self.query.n, self.query.batch].contains(&0)
        {
            self.note(0, Step::Empty);
            return Ok(self.answer);
        }
        if family == Family::Tensile && self.query.alpha == Factor::Zero && self.query.k > 0 {
            self.note(0, Step::NoProduct);
            let query = &Query {
                k: 0,
                ..self.query.clone()
            };
            return Search { query, ..self }.run();
        }
        if self.scans && family == Family::TensileLite && !self.has_types_for_its_sums() {
            self.note(0, Step::WrongTypes);
            return Ok(self.answer);
        }
        self.try_overrides()?;
        let before = self.wanted();
        if before > 0 {
            self.descend(master, &master.root, 0)?;
        }
        if before > 0 && self.wanted() == before && self.query.math_op == DataType::XFloat32 {
            self.note(0, Step::Retry);
            let query = &Query {
                math_op: DataType::Float,
                ..self.query.clone()
            };
            // Only the tables answer for Float: hipBLASLt's scan adds none of its solutions.
            return Search {
                query,
                scans: false,
                ..self
            }
            .run();
        }
        self.drop_repeat_of_override();
        if self.scans && family == Family::TensileLite && self.wanted() > 0 {
            self.note(0, Step::Scan);
            self.pass = Pass::Scan;
            self.descend(master, &master.root, 0)?;
        }
        Ok(self.answer)
    }

    fn has_types_for_its_sums(&self) -> bool {
        use DataType::{Float, Int8, Int32, XFloat32};
        let (query, is_hipblaslt) = (self.query, self.selector.runtime.host.is_some());
        match (query.math_op, query.compute_type) {
            (XFloat32, _) => query.types == [Float; 4],
            // hipSPARSELt has further results.
            (_, Int32) if is_hipblaslt => {
                matches!(
                    query.types,
                    [Int8, Int8, Int32, Int32] | [Int8, Int8, Int8, Int8]
                )
            }
            _ => true,
        }
    }

    fn try_overrides(&mut self) -> Result<(), Error> {
        // A search that starts again may have one already.
        let is_open = self.answer.origin.is_none();
        for &index in self.overrides.iter().filter(|_| is_open) {
            let found = self.selector.by_index(self.device, self.query, index)?;
            self.note(0, Step::Override { index, found });
            match found {
                ByIndex::Serves(solution) => self.offer(solution, Origin::Override),
                ByIndex::Refuses(..) => {}
                ByIndex::Missing => continue,
            }
            break;
        }
        Ok(())
    }

    /// The tables know nothing of the override, and may have given its solution too.
    fn drop_repeat_of_override(&mut self) {
        let answer = &mut self.answer;
        if let (Some(Origin::Override), [first, rest @ ..]) = (answer.origin, &answer.solutions[..])
            && let Some(position) = rest.iter().position(|each| each.index == first.index)
        {
            answer.solutions.remove(position + 1);
            answer.certain -= usize::from(position + 1 < answer.certain);
        }
    }

    /// The way of a scan is not told.
    fn note(&mut self, depth: usize, step: Step<'s>) {
        if self.explains && self.pass == Pass::Choose {
            self.answer.steps.push((depth, step));
        }
    }

    fn decide(&mut self, decision: Decision<'s>) {
        if self.traces {
            self.answer.decisions.push(decision);
        }
    }

    fn decide_by(&mut self, asked: Asked<'s>) {
        self.decide(Decision::Asked(asked, self.query.math_op));
    }

    fn wanted(&self) -> usize {
        self.count - self.answer.solutions.len()
    }

    fn offer(&mut self, solution: &'s Solution, origin: Origin) {
        let is_fallback = self.selector.runtime.family == Family::Tensile
            && origin != Origin::Override
            && self.is_for_any_gpu
            && solution.size_mapping.source_kernel;
        let origin = if is_fallback {
            Origin::Fallback
        } else {
            origin
        };
        let answer = &mut self.answer;
        answer.origin.get_or_insert(origin);
        answer.certain += usize::from(answer.certain == answer.solutions.len());
        answer.solutions.push(solution);
    }

    fn descend(&mut self, file: &'s Loaded, branch: &'s Branch, depth: usize) -> Result<(), Error> {
        match branch {
            Branch::Rows(rows) => {
                for (predicate, below) in rows {
                    if self.wanted() == 0 {
                        break;
                    }
                    if self.traces && is_detour(predicate) {
                        continue;
                    }
                    let failed = self.query.fails(predicate, self.setting());
                    let deciding = failed.unwrap_or(predicate);
                    if self.traces && self.query.asks_about_sizes(deciding, self.setting()) {
                        self.decide_by(Asked::Branch(predicate));
                    }
                    self.note(depth, Step::Row { predicate, failed });
                    if depth == 0 {
                        self.is_for_any_gpu = matches!(predicate, Predicate::TruePred);
                    }
                    if failed.is_none_or(|failed| self.scans_despite(predicate, failed)) {
                        self.descend(file, below, depth + 1)?;
                    }
                }
                Ok(())
            }
            Branch::Operations(operations) => {
                let name = self.query.operation();
                let below = operations.iter().find(|(each, _)| each == name);
                let found = below.is_some();
                self.note(depth, Step::Operation { name, found });
                below.map_or(Ok(()), |(_, below)| self.descend(file, below, depth))
            }
            // A child that has children does not load, so `file` is the master.
            &Branch::Child(position) => {
                let stem = &file.stems[position];
                self.note(depth, Step::File { stem });
                let child = self.selector.child(position)?;
                self.descend(child, &child.root, depth)
            }
            &Branch::Table(position) if self.pass == Pass::Scan => {
                self.scan(file, file.tables[position].indices().iter().copied())
            }
            &Branch::Table(position) => {
                let table = &file.tables[position];
                self.note_table(depth, &table.distance, table.rows.len());
                self.search_table(file, table, depth + 1)
            }
            Branch::Plain(node) if self.pass == Pass::Choose => self.search_node(file, node, depth),
            &Branch::Plain(Node::Single { index }) => self.scan(file, [index]),
            Branch::Plain(Node::FreeSize { table }) => {
                self.scan(file, table.iter().map(|row| row.index))
            }
            // A table that ranks has offered all that it can.
            Branch::Plain(_) => Ok(()),
        }
    }

    /// A scan asks a row only about the device and Stream-K. One for other types is passed over too,
    /// since all its solutions would refuse.
    fn scans_despite(&self, row: &Predicate, failed: &Predicate) -> bool {
        self.pass == Pass::Scan
            && !matches!(row, Predicate::AMDGPU { .. })
            && !matches!(
                failed,
                Predicate::ExperimentalStreamK | Predicate::TypesEqual { .. }
            )
    }

    fn scan(
        &mut self,
        file: &'s Loaded,
        indices: impl IntoIterator<Item = i32>,
    ) -> Result<(), Error> {
        let offered: HashSet<_> = self
            .answer
            .solutions
            .iter()
            .map(|each| each.index)
            .collect();
        for index in indices.into_iter().filter(|index| !offered.contains(index)) {
            let solution = file.solution(index)?;
            if self.wanted() == 0 {
                continue;
            }
            self.decide_by(Asked::Solution(solution));
            if self.refusal(solution).is_none() {
                self.note_candidate(1, &[], solution, None);
                self.answer.solutions.push(solution);
                self.answer.origin.get_or_insert(Origin::Scan);
                self.answer.scanned += 1;
            }
        }
        Ok(())
    }

    fn note_table(&mut self, depth: usize, kind: &'s str, rows: usize) {
        self.note(depth, Step::Table { kind, rows });
    }

    fn search_node(&mut self, file: &'s Loaded, node: &'s Node, depth: usize) -> Result<(), Error> {
        let refuse = |cause: &str| Err(Error::about(&file.path, cause));
        match node {
            Node::Single { index: NO_SOLUTION }
                if self.selector.runtime.family == Family::Tensile => {}
            Node::Single { index } => {
                let solution = file.solution(*index)?;
                let is_new = self
                    .answer
                    .solutions
                    .iter()
                    .all(|each| each.index != *index);
                if self.wanted() > 0 && is_new && self.accepts(solution, depth) {
                    self.offer(solution, Origin::Rule);
                }
            }
            Node::DecisionTree {
                features: Some(features),
                trees: Some(trees),
                null_value: Some(fallback),
            } => {
                self.note_table(depth, node.tag(), trees.len());
                self.decide(Decision::Opaque);
                self.ask_trees(file, features, trees, fallback, depth + 1)?;
            }
            Node::FreeSize { table } => self.note_table(depth, node.tag(), table.len()),
            Node::Prediction { table } | Node::MLPClassification { table } => {
                self.note_table(depth, node.tag(), table.len());
                self.decide(Decision::Opaque);
                self.estimate(file, table, depth + 1)?;
            }
            Node::ProblemMap { .. } => return refuse("a problem map is not keyed by operation"),
            _ => {
                return refuse(&format!(
                    "tables of the type {} cannot be searched",
                    node.tag()
                ));
            }
        }
        Ok(())
    }

    fn search_table(
        &mut self,
        file: &'s Loaded,
        table: &'s Table,
        depth: usize,
    ) -> Result<(), Error> {
        let kind = TableKind::named(&table.distance);
        match kind.filter(|_| self.traces) {
            Some(TableKind::Equality) => return Ok(()),
            Some(kind) if measure(kind).is_some() => {
                // Nothing behind this is traced, and such a table is slow to search.
                self.decide(Decision::Nearest);
                self.count = 0;
                return Ok(());
            }
            Some(_) if !table.has_usual_columns() => self.decide(Decision::Opaque),
            _ => {}
        }
        // Thousands of rows share a few solutions.
        let mut rejected = Vec::new();
        let usable = |row: &MatchingRow| {
            let position = file.position(row.index)?;
            if rejected.get(position) == Some(&true) {
                return Ok(false);
            }
            let accepted = self.refusal(&file.solutions[position]).is_none();
            if !accepted {
                rejected.resize(file.solutions.len(), false);
                rejected[position] = true;
            }
            Ok(accepted)
        };
        let mut search = TableSearch::new(&file.path, table, self.query, usable)?;
        search.tried = self.explains.then(Vec::new);
        search.notes = (self.traces && table.has_usual_columns()).then(Vec::new);
        let found = search.run(&table.distance, self.wanted(), self.selector.runtime)?;
        let (tried, notes) = (search.tried, search.notes);
        if let Some(tried) = tried {
            self.note_rows(file, &tried, &found, depth)?;
        }
        if let Some(notes) = notes {
            self.decide_as_table(file, notes)?;
        }
        for row in found {
            let origin = Origin::of_row(kind, &table.properties, &row.key, self.query);
            self.offer(file.solution(row.index)?, origin);
        }
        Ok(())
    }

    fn decide_as_table(&mut self, file: &'s Loaded, notes: Vec<Note<'s>>) -> Result<(), Error> {
        let mut asked = BTreeSet::new();
        for note in notes {
            match note {
                Note::Met(condition) => self.decide(Decision::Met(condition)),
                Note::Tried(row) if !asked.insert(row.index) => {}
                Note::Tried(row) => self.decide_by(Asked::Solution(file.solution(row.index)?)),
                Note::Cell(rows) => {
                    let rows = rows.iter().map(|row| Ok((row, file.solution(row.index)?)));
                    let rows = rows.collect::<Result<_, Error>>()?;
                    self.decide(Decision::Cell(rows, self.query.math_op));
                }
            }
        }
        Ok(())
    }

    /// Tells of the rows that were chosen, and of the first row of each solution that refused.
    fn note_rows(
        &mut self,
        file: &'s Loaded,
        tried: &[&'s MatchingRow],
        found: &[&'s MatchingRow],
        depth: usize,
    ) -> Result<(), Error> {
        let chosen: HashSet<_> = found.iter().copied().map(std::ptr::from_ref).collect();
        let mut told = HashSet::new();
        for &row in tried {
            let solution = file.solution(row.index)?;
            let failed = self.refusal(solution);
            if (failed.is_some() || chosen.contains(&std::ptr::from_ref(row)))
                && told.insert(row.index)
            {
                self.note_candidate(depth, &row.key, solution, failed);
            }
        }
        Ok(())
    }

    fn ask_trees(
        &mut self,
        file: &'s Loaded,
        features: &[Feature],
        trees: &'s [Tree],
        fallback: &'s Node,
        depth: usize,
    ) -> Result<(), Error> {
        let values: Vec<_> = features
            .iter()
            .map(|each| self.query.feature(each))
            .collect();
        let before = self.wanted();
        for tree in trees {
            if self.wanted() == 0 {
                return Ok(());
            }
            if trees::says_yes(tree, &values).map_err(|cause| Error::about(&file.path, cause))? {
                self.search_node(file, &tree.value, depth)?;
            }
        }
        if self.wanted() == before {
            self.note(depth, Step::NoTree);
        }
        self.search_node(file, fallback, depth)
    }

    fn estimate(&mut self, file: &'s Loaded, table: &[i32], depth: usize) -> Result<(), Error> {
        let mut ranked = table
            .iter()
            .map(|&index| file.solution(index))
            .collect::<Result<Vec<_>, _>>()?;
        ranked.sort_by_cached_key(|solution| self.query.cost(&solution.size_mapping, self.device));
        for solution in ranked {
            if self.wanted() > 0 && self.accepts(solution, depth) {
                self.answer.origin.get_or_insert(Origin::Model);
                self.answer.solutions.push(solution);
            }
        }
        Ok(())
    }

    /// The first of its own predicates that keeps `solution` from taking the problem.
    pub fn refusal(&self, solution: &'s Solution) -> Option<&'s Predicate> {
        let own = [&solution.hardware_predicate, &solution.problem_predicate];
        let mut predicates = own.into_iter().chain(&solution.task_predicate);
        let setting = Setting {
            launch: Some(&solution.size_mapping),
            ..self.setting()
        };
        predicates.find_map(|each| self.query.fails(each, setting))
    }

    fn setting(&self) -> Setting<'_> {
        Setting {
            device: self.device,
            family: self.selector.runtime.family,
            launch: None,
        }
    }

    fn accepts(&mut self, solution: &'s Solution, depth: usize) -> bool {
        self.decide_by(Asked::Solution(solution));
        let failed = self.refusal(solution);
        self.note_candidate(depth, &[], solution, failed);
        failed.is_none()
    }

    fn note_candidate(
        &mut self,
        depth: usize,
        key: &'s [i64],
        solution: &'s Solution,
        failed: Option<&'s Predicate>,
    ) {
        if self.explains {
            self.answer.steps.push((
                depth,
                Step::Candidate {
                    key,
                    solution,
                    failed,
                },
            ));
        }
    }
}
