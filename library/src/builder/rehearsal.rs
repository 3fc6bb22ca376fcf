//! Finding what a build would refuse, without building.
//!
//! This runs the build's own code, so the two cannot disagree. Wrong types are left to the caller.

use std::path::Path;

use gemmsmith_schema::{Format, yaml};

use super::hardware::quoted_architecture;
use super::solution::Compiled;
use super::unit::Unit;
use super::{HipccVersion, tree};
use crate::Error;
use crate::logic::kernel_config::require_arguments_version;
use crate::logic::{Parameters, View};

/// No more of one build's files are named.
const MAX_CLASHES: usize = 20;

/// What a build makes of a logic file, less its solutions and rows.
pub struct Rehearsal(Unit);

impl Rehearsal {
    /// Gives the faults of the file's header, problem type and table, and a rehearsal if its
    /// solutions can still be tried.
    pub fn new(path: &Path, view: &View<'_>, runtime: Format) -> (Option<Self>, Vec<yaml::Error>) {
        let mut faults = view.faults();
        let mut unit = Unit::outline(path, view, runtime, &mut faults);
        if let Some(unit) = &mut unit {
            unit.table.rows = Vec::new();
        }
        (unit.map(Self), faults)
    }

    /// Why a build passes over the file, if it does.
    pub fn left_out(view: &View<'_>) -> Option<yaml::Error> {
        quoted_architecture(&view.header)
    }

    /// As [`Build::with_foreign_floats`](super::Build::with_foreign_floats): the file's architecture,
    /// if it is among those.
    pub fn with_foreign_floats(&self) -> Option<&str> {
        (self.0.has_foreign_floats).then_some(&self.0.hardware.architecture)
    }

    /// The first fault of one of the file's solutions.
    pub fn solution(&self, parameters: &Parameters<'_, '_>) -> Result<(), yaml::Error> {
        let parameters = Parameters {
            runtime: self.0.problem.runtime,
            ..*parameters
        };
        if let Some(Err(fault)) = parameters.custom.map(require_arguments_version) {
            return Err(parameters.error_in_kernel(&fault.message));
        }
        Compiled::new(&parameters, &self.0.context(HipccVersion::default())).map(drop)
    }

    /// The files that cannot be in one lazy library with the others, which come in the build's order.
    pub fn clashes(files: &[&Self]) -> Vec<Error> {
        let mut units: Vec<_> = files.iter().map(|file| &file.0).collect();
        let mut clashes = Vec::new();
        while clashes.len() < MAX_CLASHES
            && let Err(clash) = link(&units)
        {
            units.retain(|unit| unit.path != clash.path);
            clashes.push(clash);
        }
        clashes
    }
}

fn link(units: &[&Unit]) -> Result<(), Error> {
    for (_, members) in tree::group(units, |unit| &unit.hardware.target) {
        tree::master(&members, tree::Leaves::Placeholders)?;
        for (_, child) in tree::group(&members, tree::stem) {
            tree::tables(&child)?;
        }
    }
    Ok(())
}
