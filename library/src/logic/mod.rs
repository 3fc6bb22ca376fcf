//! What logic means. The build, lint, the edits and the catalog all read it through a [`View`].
//!
//! A view takes damaged logic too: what cannot be read is absent, and is listed as a fault. Lint goes
//! on and reports; everything else stops at the first fault.

pub mod digest;
pub(crate) mod features;
mod header;
mod identity;
mod indices;
pub(crate) mod json;
pub(crate) mod kernel_config;
mod layers;
pub(crate) mod problem;
mod purpose;
mod stated_problem;
mod table;
mod tensile_problem;
mod winners;

use std::path::Path;

use gemmsmith_schema::keys::{LogicDict, Solution, TensileSolution};
use gemmsmith_schema::yaml::{self, Error};
use gemmsmith_schema::{File, Format, Keys, Logic, Record, Scope};

pub use header::Header;
pub use identity::{Digests, Identity};
pub use indices::Indices;
pub use kernel_config::KernelConfig;
pub use layers::{Layers, Parameters};
pub use purpose::Purpose;
pub use stated_problem::StatedProblem;
pub use table::{Table, TableKind};
pub use tensile_problem::TensileProblem;
pub use winners::{Dispute, Winners};

use crate::installed::CodeObject;
use crate::is_library;

/// The parts of a logic file.
pub struct View<'d> {
    /// The parts as they are written.
    pub logic: Logic<'d>,
    /// What it is for.
    pub header: Header,
    /// Its size table.
    pub table: Table<'d>,
    /// The values of `DefaultSolution`.
    pub defaults: Option<Record<'d, Solution>>,
}

impl<'d> View<'d> {
    /// Reads what can be read.
    pub fn new(logic: Logic<'d>) -> Self {
        let table = Table::of(&logic);
        Self {
            header: Header::read(&logic, &table),
            defaults: logic
                .parts
                .nested(LogicDict::DefaultSolution)
                .ok()
                .flatten()
                .filter(|_| logic.tensile.is_none()),
            table,
            logic,
        }
    }

    /// Why no reader can take this file, whatever the format.
    pub fn faults(&self) -> Vec<Error> {
        let parts = &self.logic.parts;
        let solutions = parts.require(LogicDict::Solutions).and_then(|list| {
            let items = list.items();
            items.ok_or_else(|| list.error("`Solutions` must be a list"))
        });
        let checks = [
            self.table.check(&self.logic),
            solutions.map(drop),
            parts.require(LogicDict::ArchitectureName).map(drop),
            match self.logic.tensile {
                Some(_) => self.tensile_problem().map(drop),
                None => self.problem(self.header.format).map(drop),
            },
            parts
                .nested::<Solution, _>(LogicDict::DefaultSolution)
                .map(drop),
        ];
        let others = self
            .logic
            .solutions()
            .filter(|each| each.entries().is_none());
        let others = others.map(|other| other.error("a solution must be a mapping"));
        checks
            .into_iter()
            .filter_map(Result::err)
            .chain(others)
            .collect()
    }

    /// Fails with the first of its faults.
    pub fn check(&self) -> Result<(), Error> {
        self.faults().into_iter().next().map_or(Ok(()), Err)
    }

    /// Its problem type, as the builder of `format` reads it.
    pub fn problem(&self, format: Format) -> Result<StatedProblem<'d>, Error> {
        StatedProblem::read(self.logic.parts.require(LogicDict::ProblemType)?, format)
    }

    /// The keys that its solutions may have.
    pub fn solution_keys(&self) -> &'static Scope {
        match self.logic.tensile {
            Some(_) => TensileSolution::scope(),
            None => Solution::scope(),
        }
    }

    /// Its problem type, if it is classic Tensile's logic.
    pub fn tensile_problem(&self) -> Result<TensileProblem, Error> {
        TensileProblem::read(self.logic.parts.require(LogicDict::ProblemType)?)
    }

    /// One of its solutions over its defaults and those of `runtime`, without a custom kernel's values.
    pub fn layers<'r>(
        &'r self,
        own: &'r Record<'d, Solution>,
        runtime: Format,
    ) -> Parameters<'r, 'd> {
        Layers {
            defaults: self.defaults.as_ref(),
            ..Layers::alone(own, runtime)
        }
    }
}

/// Hands the logic in `bytes` to `work`, unless it has a fault. `None` for YAML of another kind.
pub(crate) fn read<T>(
    path: &Path,
    bytes: &[u8],
    work: impl FnOnce(&View<'_>) -> Result<T, Error>,
) -> Result<Option<T>, crate::Error> {
    read_as_written(path, bytes, |view| {
        view.check()?;
        work(view)
    })
}

/// As [`read`], for logic with faults too.
pub(crate) fn read_as_written<T>(
    path: &Path,
    bytes: &[u8],
    work: impl FnOnce(&View<'_>) -> Result<T, Error>,
) -> Result<Option<T>, crate::Error> {
    if let Some(what) = CodeObject::describe(bytes) {
        let cause = format!(
            "this is {what}, which holds machine code; logic is YAML, and a library is a .dat"
        );
        return Err(crate::Error::about(path, cause));
    }
    if is_library(path) {
        return Err(crate::Error::about(
            path,
            "this is a built library, not logic",
        ));
    }
    let read = || {
        let file = File::yaml(yaml::decode(bytes)?)?;
        let Some(root) = file.roots().next().filter(|_| file.kind.is_logic()) else {
            return Ok(None);
        };
        file.require_one_whole_document()?;
        work(&View::new(Logic::read(root)?)).map(Some)
    };
    read().map_err(|error| crate::Error::within(path, bytes, error))
}
