//! `select`: which solution upstream's runtime picks for a problem.

mod explain;
mod overrides;
pub mod problem;
mod report;
pub mod runtime;
pub mod source;

use std::io::{self, BufWriter};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Context;
use gemmsmith_xtask_problems::{
    self as problems, Defaults, Entry, ModelArgs, Problem, ProblemFlags, RunFlags,
};

use self::report::{Report, Stored};
use self::runtime::RuntimeArgs;
use crate::Outcome;
use crate::machine::MachineArgs;

/// Tells which solution hipBLASLt or rocBLAS picks for a problem, without a GPU
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    machine: MachineArgs,
    /// A log or profile of hipBLASLt or rocBLAS, a table of tuning results, or a model's config.json; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "ProblemFlags")]
    problems: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    /// How many solutions to give for each problem
    #[arg(long, value_name = "N", default_value = "1")]
    top: NonZeroUsize,
    /// Show the way down the tree, and what rejected each better candidate
    #[arg(long)]
    explain: bool,
    /// How to print the answers
    #[arg(long, default_value = "text")]
    format: report::Format,
    #[command(flatten)]
    runtime: RuntimeArgs,
    #[command(flatten, next_help_heading = "The problem")]
    flags: ProblemFlags,
    #[command(flatten)]
    run_flags: RunFlags,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.run_flags.note();
    let gpu = args.machine.gpu.resolve()?;
    let called = || problems::first_library(args.problems.as_deref()?);
    let library = args.runtime.library(&args.machine, &gpu, called)?;
    let Some(runtime) = args.runtime.open(&library, &gpu)? else {
        return Ok(Outcome::Failed);
    };
    let mut report = Report::new(BufWriter::new(io::stdout().lock()), &args, &runtime);
    let mut ask = |entry: Option<&Entry<'_>>, problem: &Problem| {
        let query = match (runtime.query(problem, entry.map(|entry| entry.call)), entry) {
            (Err(cause), Some(entry)) => {
                entry.leave_out(cause);
                return Ok(());
            }
            (query, _) => query?,
        };
        let answer = runtime.answer(&query, args.top.get(), args.explain);
        let stored = match report.stored_index(entry) {
            Some(index) => Some(Stored::new(
                index,
                (runtime.source.selector).by_index(&runtime.device, &query, index)?,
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
    std::mem::forget(runtime);
    Ok(Outcome::Passed)
}
