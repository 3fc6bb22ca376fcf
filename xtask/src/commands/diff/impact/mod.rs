//! `--impact`: which sizes get another kernel.

mod libraries;
mod logic;
mod problems;
pub mod report;
pub mod wording;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use gemmsmith_library::Format;
use gemmsmith_library::builder::Build;
use gemmsmith_library::diff::impact::{self, Question};
use gemmsmith_library::select::{Device, Selector};
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_target::name;
use gemmsmith_xtask_problems::{ModelArgs, Workload};

use self::report::{Group, Impact, Library};
use super::report::FileReport;
use super::side::Side;
use crate::machine::GpuArgs;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Impact")]
pub struct Args {
    /// Also tell which sizes get another kernel, tuned or not, on each GPU that the change reaches
    #[arg(long)]
    impact: bool,
    /// As --impact, and tell which of these problems get another kernel: a log, tuning results or a model's
    /// config.json; - is standard input. Given again, the calls add up
    #[arg(long, value_name = "FILE")]
    problems: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    gpu: GpuArgs,
    /// The workspace that the caller offers [default: as for select]
    #[arg(long, value_name = "BYTES")]
    workspace: Option<u64>,
}

/// What was compared, and what differs.
pub struct Change<'c> {
    pub sides: &'c [Side; 2],
    /// The folders of custom kernels, if they are not within the sides.
    pub kernels: Option<&'c [Side; 2]>,
    pub overlays: &'c [Overlay; 2],
    pub runtime: Option<Format>,
    pub files: &'c [FileReport],
    /// Logic that differs only in its path.
    pub moved: &'c [FileReport],
}

/// The old and the new library of one architecture.
struct Libraries {
    /// The architecture, or the master's path.
    name: String,
    architecture: String,
    selectors: [Selector; 2],
    /// Of a side that is logic.
    builds: [Option<Arc<Build>>; 2],
    /// The stems of the lazy files that differ; `None` if any may.
    suspects: Option<BTreeSet<String>>,
}

/// What comes of looking for one architecture's libraries.
enum Found {
    Both(Box<Libraries>),
    /// Why there is nothing to compare.
    Note(String),
}

impl Args {
    pub fn is_wanted(&self) -> anyhow::Result<bool> {
        let is_wanted = self.impact || !self.problems.is_empty();
        anyhow::ensure!(
            is_wanted || !(self.gpu.is_given() || self.workspace.is_some()),
            "a GPU and a workspace only count with --impact or --problems"
        );
        Ok(is_wanted)
    }

    pub fn workload(&self) -> anyhow::Result<Option<Workload>> {
        let read = || Workload::read(&self.problems, &self.model);
        (!self.problems.is_empty()).then(read).transpose()
    }

    fn takes(&self, target: &str) -> bool {
        (self.gpu.architecture())
            .is_none_or(|named| name::processor(named) == name::processor(target))
    }

    /// A library that cannot be built or asked is added to `failures`, and the others are still told of.
    pub fn of(
        &self,
        change: &Change<'_>,
        workload: Option<&Workload>,
        failures: &mut Vec<String>,
    ) -> Impact {
        let mut impact = Impact::default();
        let mut take = |found: anyhow::Result<Found>| {
            let mut add = |found| {
                match found {
                    Found::Both(both) => {
                        impact.libraries.extend(self.ask(*both, change, workload)?)
                    }
                    Found::Note(note) => impact.notes.push(note),
                }
                anyhow::Ok(())
            };
            if let Err(error) = found.and_then(&mut add) {
                failures.push(format!("{error:#}"));
            }
        };
        logic::for_each(change, self, &mut take);
        libraries::for_each(change, self, &mut take);
        impact
    }

    /// `None` if no table of theirs is concerned.
    fn ask(
        &self,
        mut both: Libraries,
        change: &Change<'_>,
        workload: Option<&Workload>,
    ) -> anyhow::Result<Option<Library>> {
        let architecture = name::processor(&both.architecture);
        let device = |units| self.gpu.over(Device::new(architecture, units));
        let question = Question {
            architecture,
            is_suspect: &|stem| both.suspects.as_ref().is_none_or(|all| all.contains(stem)),
            device: self.gpu.units().map(device),
            workspace: self.workspace,
        };
        let impacts = impact::between(both.selectors.each_mut(), &question)?;
        let cases = impacts.iter().flat_map(|impact| &impact.cases);
        let chips = BTreeSet::from_iter(cases.map(|case| &case.chip));
        if chips.is_empty() {
            return Ok(None);
        }
        let places = report::Places::of(&both.builds, change.sides);
        let moving = impacts.iter().filter(|impact| !impact.moves.is_empty());
        let groups = moving.map(|impact| Group::of(impact, &places)).collect();
        let runtime = both.selectors[1].runtime().to_string();
        let ask =
            |workload| problems::of(workload, both.selectors, &chips, self.workspace, &places);
        Ok(Some(Library {
            problems: workload.map(ask).transpose()?,
            logic_files: both
                .builds
                .iter()
                .flatten()
                .map(|it| it.logic_files())
                .max(),
            name: both.name,
            runtime,
            groups,
        }))
    }
}
