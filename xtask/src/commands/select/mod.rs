//! `select`: which solution upstream's runtime picks for a problem.

mod explain;
mod report;
pub mod source;

use std::io::{self, BufWriter};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use gemmsmith_library::select::Metric;
use gemmsmith_schema::Format;
use gemmsmith_target::Family;
use gemmsmith_xtask_problems::{
    self as problems, Defaults, Entry, Library, ModelArgs, Problem, ProblemFlags, RunFlags,
};

use self::report::{Report, Stored};
use self::source::Source;
use crate::Outcome;
use crate::jobs::Jobs;
use crate::machine::MachineArgs;
use crate::settings::SettingsArgs;

/// Tells which solution hipBLASLt or rocBLAS picks for a problem, without a GPU
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    machine: MachineArgs,
    /// Ask rocBLAS's experimental tables first, as TENSILE_EXPERIMENTAL_SELECTION does
    #[arg(long, value_name = "KIND")]
    experimental: Option<Experiment>,
    /// A log or profile of hipBLASLt or rocBLAS, a table of tuning results, or a model's config.json; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "ProblemFlags")]
    problems: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    /// How many solutions to give for each problem
    #[arg(long, value_name = "N", default_value = "1")]
    top: NonZeroUsize,
    /// The workspace that the caller offers, where a command line in --problems names none
    /// [default: 32 MiB; 128 MiB for a line of hipblaslt-bench, and for rocBLAS on CDNA 3 and 4]
    #[arg(long, value_name = "BYTES")]
    workspace: Option<u64>,
    /// Show the way down the tree, and what rejected each better candidate
    #[arg(long)]
    explain: bool,
    /// How to print the answers
    #[arg(long, default_value = "text")]
    format: report::Format,
    #[arg(long, value_name = "R", help = format!("The runtime that logic is for: {} [default: by the logic's keys and version]", gemmsmith_schema::FormatSet::ALL))]
    runtime: Option<Format>,
    /// The folder of the custom kernels that logic names
    #[arg(long, value_name = "DIR")]
    custom_kernels: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten, next_help_heading = "The problem")]
    flags: ProblemFlags,
    #[command(flatten)]
    run_flags: RunFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Experiment {
    /// Grids of sizes
    Grid,
    /// Decision trees
    Trees,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.run_flags.note();
    let gpu = args.machine.gpu.resolve()?;
    let target = &gpu.target;
    let settings = args.settings.load()?;
    let runtime = args.runtime.or(settings.runtime);
    let library = args.machine.library(Some(target), || match runtime {
        Some(runtime) if runtime.family == Family::Tensile => Some(Library::Rocblas),
        Some(_) => Some(Library::Hipblaslt),
        None => problems::first_library(args.problems.as_deref()?),
    })?;
    let kernels = args
        .custom_kernels
        .as_deref()
        .or(settings.custom_kernels.as_deref());
    let open = || Source::open(&library, target, runtime, kernels, &settings);
    let Some(source) = args.jobs.pool()?.install(open)? else {
        return Ok(Outcome::Failed);
    };
    let device = gpu.device();
    let selector = &source.selector;
    ensure!(
        args.experimental.is_none() || selector.runtime().family == Family::Tensile,
        "--experimental is for rocBLAS's libraries"
    );
    let usual_workspace = selector.usual_workspace(&device);
    let mut report = Report::new(BufWriter::new(io::stdout().lock()), &args, &source);
    let mut ask = |entry: Option<&Entry<'_>>, problem: &Problem| {
        let mut query = match (problem.query(selector.runtime()), entry) {
            (Err(cause), Some(entry)) => {
                entry.leave_out(cause);
                return Ok(());
            }
            (query, _) => query?,
        };
        let workspace = entry.map_or(args.workspace, |entry| entry.call.workspace(args.workspace));
        query.workspace = workspace.unwrap_or(usual_workspace);
        query.metric = match args.experimental {
            Some(Experiment::Grid) => Metric::Grid,
            Some(Experiment::Trees) => Metric::Trees,
            None => query.metric,
        };
        let answer = match args.explain {
            true => selector.explain(&device, &query, args.top.get()),
            false => selector.heuristic(&device, &query, args.top.get()),
        };
        let stored = match report.stored_index(entry) {
            Some(index) => Some(Stored::new(
                index,
                selector.by_index(&device, &query, index)?,
            )),
            None => None,
        };
        report
            .add(entry, &query, &answer?, stored)
            .context("cannot print the answer")
    };
    match &args.problems {
        Some(path) => {
            _ = problems::read(path, &args.model, |entry| {
                ask(Some(&entry), &entry.call.problem)
            })?
        }
        None => ask(None, &Problem::resolve(&args.flags, Defaults::UPSTREAM)?)?,
    }
    report.finish()?;
    // Freeing a large library piece by piece would take a tenth of the run.
    std::mem::forget(source);
    Ok(Outcome::Passed)
}
