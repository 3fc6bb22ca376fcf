//! `pin`: a copy of an installed library that picks the tuned winners.

mod csv;
mod judge;
mod override_file;
mod report;
mod tables;
mod winners;

use std::path::PathBuf;

use anyhow::ensure;
use gemmsmith_library::commit;
use gemmsmith_library::copy::{Axis, Neighbours, Pins, Replica};
use gemmsmith_xtask_problems::Library;

use self::judge::{Judge, Taken};
use self::tables::TableArgs;
use self::winners::Winners;
use super::copy_output;
use crate::Outcome;
use crate::jobs::Jobs;
use crate::machine::MachineArgs;

/// Writes tuned winners into a copy of hipBLASLt's or rocBLAS's library, which then picks them
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("output").required(true).multiple(true))]
#[command(mut_arg("library", |it| it.help(copy_output::LIBRARY_HELP)))]
pub struct Args {
    #[command(flatten)]
    machine: MachineArgs,
    /// An override file, TunableOp's CSV, a bench program's results, or lines with --solution_index; - is standard input
    #[arg(long, value_name = "FILE", required = true)]
    tuned: Vec<PathBuf>,
    /// The folder for the copy: a new one, or an earlier copy, which is replaced
    #[arg(long, value_name = "DIR", group = "output")]
    out: Option<PathBuf>,
    /// Let each winner also serve the sizes whose N is up to FACTOR times smaller or greater, and list those that move
    #[arg(long, alias = "neighbors", value_name = "FACTOR", num_args = 0..=1, default_missing_value = "2", value_parser = parse_factor, requires = "out")]
    neighbours: Option<f64>,
    /// The size in which neighbours differ. PyTorch's linear layers have their tokens in n
    #[arg(
        long,
        value_name = "SIZE",
        default_value = "n",
        requires = "neighbours"
    )]
    along: Along,
    /// The library that the indices were tuned on. Each is carried over by its solution's parameters
    #[arg(long, value_name = "OLD_LIBRARY")]
    from: Option<PathBuf>,
    #[command(flatten)]
    tables: TableArgs,
    /// The workspace that the caller offers, where a command line names none
    /// [default: 32 MiB; 128 MiB for a line of hipblaslt-bench, and for rocBLAS on CDNA 3 and 4]
    #[arg(long, value_name = "BYTES")]
    workspace: Option<u64>,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Along {
    M,
    N,
    K,
}

fn parse_factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.parse().ok().filter(|factor: &f64| *factor >= 1.0);
    factor.ok_or("expected a number from 1, such as 2 or 1.5")
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.jobs.pool()?.install(|| pin(&args))
}

fn pin(args: &Args) -> anyhow::Result<Outcome> {
    let gpu = args.machine.gpu.resolve()?;
    let (target, device) = (gpu.target.as_str(), &gpu.device());
    let winners = Winners::read(&args.tuned)?;
    ensure!(
        !winners.problems.is_empty(),
        "no line of --tuned names a solution's index"
    );
    let mut replica = Replica::of(&args.machine.library(Some(target), || winners.library())?)?;
    let selector = replica.selector(target)?;
    let old = match &args.from {
        Some(path) => Some(Replica::of(&MachineArgs::resolve(path, Some(target))?)?),
        None => None,
    };
    let inputs = Vec::from_iter(args.tuned.iter().map(PathBuf::as_path));
    args.tables.check_targets(&inputs)?;
    for target in args.tables.paths().chain(args.out.as_deref()) {
        (old.iter().chain([&replica])).try_for_each(|read| read.check_outside(target))?;
    }
    (args.out.iter()).try_for_each(|out| replica.check_target(out))?;
    let old = old.map(|old| old.selector(target)).transpose()?;
    let library = Library::of(selector.runtime());
    ensure!(
        old.as_ref()
            .is_none_or(|old| Library::of(old.runtime()) == library),
        "--from must name a library of {library} too"
    );

    let mut judge = Judge {
        selector: &selector,
        old: old.as_ref(),
        target,
        device,
        workspace: args.workspace,
        pins: Pins::new(&selector, device),
        taken: Vec::new(),
        foreign: Vec::new(),
        left_out: winners.facts.iter().map(|facts| facts.unused).sum(),
        outranked: 0,
    };
    for candidates in &winners.problems {
        judge.choose(candidates)?;
    }
    ensure!(
        judge.foreign.len() < winners.problems.len(),
        "{} is a library of {library}, and no winner is; name the other library",
        replica.folder().display()
    );
    let neighbours = args.neighbours.map(|factor| Neighbours {
        factor,
        axis: match args.along {
            Along::M => Axis::M,
            Along::N => Axis::N,
            Along::K => Axis::K,
        },
    });
    let mut outcomes = judge.pins.write(&mut replica, target, neighbours)?;
    for (taken, outcome) in std::mem::take(&mut judge.taken).into_iter().zip(&outcomes) {
        match outcome.holds {
            true => judge.taken.push(taken),
            false => judge.leave_out(taken.candidate, "is hidden by another winner for this size"),
        }
    }
    outcomes.retain(|outcome| outcome.holds);
    let tables = args.tables.tables(&judge, &winners.facts)?;
    if args.out.is_none() {
        let is_in_a_table = |taken: &Taken<'_>| tables.holds(taken.candidate);
        let all = std::mem::take(&mut judge.taken).into_iter().zip(outcomes);
        let (kept, lost): (Vec<_>, Vec<_>) = all.partition(|(taken, _)| is_in_a_table(taken));
        (judge.taken, outcomes) = kept.into_iter().unzip();
        judge.left_out += lost.len() as u64;
    }
    if judge.taken.is_empty() {
        report::summary(&judge, &winners, &outcomes, neighbours);
        eprintln!("Nothing was written: no winner is left.");
        return Ok(Outcome::Failed);
    }

    let finish = || {
        tables.tell();
        report::results(&judge, &outcomes, neighbours)?;
        report::summary(&judge, &winners, &outcomes, neighbours);
        Ok(())
    };
    let written = match &args.out {
        Some(out) => copy_output::write(&replica, target, out, &tables.files, &inputs, finish)?,
        None => {
            commit::write_files(&tables.files, &inputs)?;
            finish().map(|()| Outcome::Passed)?
        }
    };
    Ok(Outcome::passed_if(
        written == Outcome::Passed && judge.left_out == 0 && tables.are_whole,
    ))
}
