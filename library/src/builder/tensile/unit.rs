//! Reading one logic file.

use std::path::{Path, PathBuf};

use gemmsmith_schema::keys::{LogicDict, TensileSolution as S};
use gemmsmith_schema::wire::{Predicate, Row};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Format, Record};

use super::super::table::Table;
use super::super::unit::metric;
use super::derive::Solution;
use super::device::Device;
use super::naming::Variation;
use super::record::Compiled;
use super::regions;
use super::values::Values;
use crate::logic::{Indices, TensileProblem, View};

/// All that a build needs of one logic file.
pub(in crate::builder) struct Unit {
    pub path: PathBuf,
    pub(super) device: Device,
    /// As the file lists its indices, which may be at odds with its transposes.
    pub(super) operation: String,
    /// What a caller must ask for: the metric, and the two ways to multiply halves.
    pub(super) requests: [Predicate; 3],
    pub(super) problem: TensileProblem,
    pub(super) solutions: Vec<Compiled>,
    pub(super) variation: Variation,
    pub(super) selection: Selection,
    pub conversions: u64,
    /// The index of each solution, once the build is linked.
    pub indices: Vec<i32>,
}

/// How a size leads to a solution.
pub(super) enum Selection {
    Table(Table),
    Regions(Vec<Row>),
}

impl Unit {
    /// Goes on after a fault in a row or a solution, which is added to `faults`.
    pub(super) fn read(
        path: &Path,
        view: &View<'_>,
        runtime: Format,
        faults: &mut Vec<Error>,
    ) -> Result<Self, Error> {
        view.check()?;
        let (header, solutions) = (&view.header, view.logic.solutions().count());
        let stated_problem = view.logic.parts.require(LogicDict::ProblemType)?;
        let asked = |is_asked: bool, request| {
            if is_asked {
                request
            } else {
                Predicate::TruePred
            }
        };
        let mut unit = Self {
            path: path.to_owned(),
            device: Device::read(view)?,
            operation: Indices::as_written(stated_problem)?.operation(),
            requests: [
                metric(header, runtime)?,
                asked(header.fp16_alt, Predicate::Fp16AltImpl),
                asked(header.fp16_alt_round, Predicate::Fp16AltImplRound),
            ],
            problem: view.tensile_problem()?,
            solutions: Vec::with_capacity(solutions),
            variation: Variation::default(),
            selection: match view.table.regions {
                Some(list) => Selection::Regions(regions::read(list, solutions, runtime)?),
                None => Selection::Table(Table::read(view, runtime, faults)?),
            },
            conversions: 0,
            indices: Vec::new(),
        };
        let mut last_copy = None;
        for node in view.logic.solutions() {
            faults.extend(unit.add(node, &mut last_copy).err());
        }
        Ok(unit)
    }

    /// `last_copy` is the text of a problem type that was found equal to the file's.
    fn add<'d>(&mut self, node: Node<'d>, last_copy: &mut Option<&'d str>) -> Result<(), Error> {
        let own: Record<S> = Record::read(node)?;
        let copy = own.require(S::ProblemType)?;
        if *last_copy != Some(copy.source()) && copy.text() != Some(TensileProblem::DERIVE) {
            let stated = TensileProblem::read(copy)?;
            if let Some(field) = self.problem.differences(&stated).next() {
                let place = copy.get(field.name).unwrap_or(copy);
                return Err(place.error(format!(
                    "this solution's `{}` is not its file's",
                    field.name
                )));
            }
            *last_copy = Some(copy.source());
        }
        own.require(S::KernelLanguage)?;
        let values = Values::read(&own, &mut self.conversions)?;
        let solution = Solution::new(&own, &self.problem, self.device.like, values)?;
        if solution.is_assembly() && self.device.is_fallback() {
            let place = own.node(S::KernelLanguage).unwrap_or(node);
            return Err(
                place.error("logic for every architecture cannot have a kernel in assembly")
            );
        }
        let compiled = Compiled::new(solution, &own, self.device.isa(), &mut self.variation)?;
        self.solutions.push(compiled);
        Ok(())
    }

    pub(in crate::builder) fn table(&self) -> Option<&Table> {
        match &self.selection {
            Selection::Table(table) => Some(table),
            Selection::Regions(_) => None,
        }
    }

    /// Where the solution at `position` starts in the file, in bytes.
    pub fn offset(&self, position: usize) -> u32 {
        self.solutions[position].offset
    }
}
