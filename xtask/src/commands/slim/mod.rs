//! `slim`: a working subset of an installed library.

mod report;

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use gemmsmith_library::copy::{Ask, Kept, Replica};
use gemmsmith_library::select::{Device, Selector};
use gemmsmith_schema::Format;
use gemmsmith_schema::wire::DataType;
use gemmsmith_target::name;
use gemmsmith_text::count;
use gemmsmith_xtask_problems::{
    Distinct, Entry, Library, ModelArgs, Workload, parse_type, spelt_for, type_name,
};

use self::report::Report;
use super::copy_output;
use crate::Outcome;
use crate::jobs::Jobs;
use crate::machine::MachineArgs;

/// Logs do not tell what their program offered. These are the defaults of the libraries and of their
/// bench programs.
const USUAL_WORKSPACES: [u64; 2] = [128 << 20, 32 << 20];

/// Writes a working subset of hipBLASLt's or rocBLAS's library: some chips, some types, or one workload's solutions
#[derive(clap::Args)]
#[command(mut_arg("library", |it| it.help(copy_output::LIBRARY_HELP)))]
pub struct Args {
    #[command(flatten)]
    machine: MachineArgs,
    /// The folder for the subset: a new one, or an earlier copy, which is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Keep only these chips, such as gfx90a,gfx1100
    #[arg(long, value_name = "A,..")]
    architecture: Vec<String>,
    /// Keep the other chips' entries in a shared Mapping, for packages of one chip each that are installed into one folder
    #[arg(long, conflicts_with_all = ["types", "problems"])]
    whole_mapping: bool,
    /// Keep only the problems whose A and B are of these types, such as f16,bf16
    #[arg(long, value_name = "TYPE,..", value_delimiter = ',', value_parser = parse_input_type)]
    types: Vec<DataType>,
    /// Keep only the solutions that these problems get or name: a log, tuning results, or a model's config.json
    #[arg(long, value_name = "FILE", conflicts_with = "types")]
    problems: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    /// The workspaces that the workload offers, where a command line names none [default: both 32 MiB and 128 MiB]
    #[arg(
        long,
        value_name = "BYTES,..",
        value_delimiter = ',',
        requires = "problems"
    )]
    workspace: Vec<u64>,
    #[command(flatten)]
    jobs: Jobs,
}

fn parse_input_type(text: &str) -> anyhow::Result<DataType> {
    parse_type(Some(text))?.context("expected a type, such as bf16")
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.jobs.pool()?.install(|| slim(&args))
}

fn slim(args: &Args) -> anyhow::Result<Outcome> {
    let gpu = &args.machine.gpu;
    let mut targets = name::parse_lists(&args.architecture).map_err(|cause| anyhow!(cause))?;
    targets.extend(gpu.architecture().map(str::to_owned));
    let has_workload = !args.problems.is_empty();
    ensure!(
        has_workload
            || !(args.architecture.is_empty() && targets.is_empty() && args.types.is_empty()),
        "say what to keep: --architecture, --types or --problems"
    );
    let workload = Workload::read(&args.problems, &args.model)?;
    let mut replica = Replica::of(&args.machine.library(None, || workload.busiest_library())?)?;
    replica.check_target(&args.out)?;
    let present = replica.targets();
    let mut units = gpu.units();
    if has_workload && (units.is_none() || (targets.is_empty() && present.len() != 1)) {
        let own = gpu.resolve()?;
        ensure!(
            targets.iter().all(|target| *target == own.target),
            "give --cus: this machine's GPU is a {}",
            own.target
        );
        (targets, units) = (vec![own.target], Some(own.compute_units));
    }
    targets.sort();
    targets.dedup();

    let whole = replica.sizes();
    if targets.is_empty() {
        targets.clone_from(&present);
    } else {
        replica.keep_chips(&targets)?;
    }
    if args.whole_mapping {
        replica.restore_mappings();
    }
    let first = targets
        .first()
        .context("one master serves all chips; name yours with --architecture")?;
    let runtime = replica.selector(first)?.runtime();
    let mut report = Report::new(runtime, whole, replica.sizes());
    if !args.types.is_empty() {
        let types = held_types(&args.types, &replica, runtime)?;
        report.types(&args.types, replica.keep_types(&types)?);
        let left = replica.targets();
        if !left.is_empty() {
            for target in targets.extract_if(.., |target| !left.contains(target)) {
                eprintln!("warning: {target} has none of these types, and is left out");
            }
        }
    }
    if let Some(units) = units.filter(|_| has_workload) {
        let kept = keep_workload(args, &mut replica, &targets, units, &workload)?;
        for (target, (problems, kept)) in targets.iter().zip(&kept) {
            report.workload(target, units, *problems, kept);
        }
    }
    let dropped = Vec::from_iter(present.into_iter().filter(|it| !targets.contains(it)));
    report.chips(&targets, &dropped);
    let print = || Ok(report.print(replica.sizes())?);
    let inputs = Vec::from_iter(args.problems.iter().map(PathBuf::as_path));
    copy_output::write(&replica, &targets[0], &args.out, &[], &inputs, print)
}

/// `wanted` as the library spells them, each of which it must have.
fn held_types(
    wanted: &[DataType],
    replica: &Replica,
    runtime: Format,
) -> anyhow::Result<Vec<DataType>> {
    let held = replica.input_types()?;
    let types = Vec::from_iter(wanted.iter().map(|&each| spelt_for(runtime, each)));
    for &each in &types {
        ensure!(
            held.contains(&each),
            "the library has no inputs of the type {} for these chips, only {}",
            type_name(each),
            Vec::from_iter(held.iter().map(|&each| type_name(each))).join(", ")
        );
    }
    Ok(types)
}

/// Gives for each target how many problems it was asked, and what is left for them.
fn keep_workload(
    args: &Args,
    replica: &mut Replica,
    targets: &[String],
    units: u32,
    workload: &Workload,
) -> anyhow::Result<Vec<(usize, Kept)>> {
    let selector = replica.selector(&targets[0])?;
    check_callers(workload, Library::of(selector.runtime()), replica)?;
    let mut asked = Vec::new();
    let mut asks = Vec::new();
    for distinct in &workload.problems {
        match ask(args, distinct, &selector) {
            Ok(ask) => {
                asks.push(ask);
                asked.push(distinct);
            }
            Err(cause) => entry(distinct).leave_out(cause),
        }
    }
    let gpus = Vec::from_iter(targets.iter().map(|target| {
        let device = args
            .machine
            .gpu
            .over(Device::new(name::processor(target), units));
        (target.as_str(), device)
    }));
    let all_kept = replica.keep_workload(&gpus, &asks)?;
    for (target, kept) in targets.iter().zip(&all_kept) {
        ensure!(
            kept.solutions > 0,
            "the library has no solution for any of these problems on {target}"
        );
        for &position in &kept.unanswered {
            entry(asked[position]).leave_out(format_args!(
                "the library has no solution for this problem on {target}"
            ));
        }
    }
    let answered = |kept: Kept| (asks.len() - kept.unanswered.len(), kept);
    Ok(all_kept.into_iter().map(answered).collect())
}

/// The other library's calls are kept, since rocBLAS can pass its own on and PyTorch can use either.
fn check_callers(workload: &Workload, library: Library, replica: &Replica) -> anyhow::Result<()> {
    let is_foreign = |it: &&Distinct| (it.call.problem.library).is_some_and(|own| own != library);
    let foreign = Vec::from_iter(workload.problems.iter().filter(is_foreign));
    ensure!(
        foreign.len() < workload.problems.len(),
        "{} is a library of {library}, and no call went to it; name the other library",
        replica.folder().display()
    );
    if let Some(first) = foreign.first() {
        eprintln!(
            "warning: {}:{}: not calls of {library}, but kept as if they were: {}, of which this is the first",
            first.path.display(),
            first.line,
            count(foreign.len(), "problem")
        );
    }
    Ok(())
}

fn entry(distinct: &Distinct) -> Entry<'_> {
    Entry {
        path: &distinct.path,
        line: distinct.line,
        call: &distinct.call,
    }
}

fn ask(args: &Args, distinct: &Distinct, selector: &Selector) -> anyhow::Result<Ask> {
    let query = distinct.call.problem.query(selector.runtime())?;
    let offered = match &args.workspace[..] {
        [] => &USUAL_WORKSPACES,
        given => given,
    };
    let own = |&bytes: &u64| distinct.call.workspace(Some(bytes)).unwrap_or(bytes);
    let mut workspaces = Vec::from_iter(offered.iter().map(own));
    workspaces.sort_by_key(|&bytes| Reverse(bytes));
    workspaces.dedup();
    let with_workspace = |workspace| {
        let mut query = query.clone();
        query.workspace = workspace;
        query
    };
    let library = Library::of(selector.runtime());
    let named = distinct.named.iter().map(|named| named.solution);
    let named = named.filter(|solution| solution.library == library);
    Ok(Ask {
        queries: workspaces.into_iter().map(with_workspace).collect(),
        named: named.filter_map(|solution| solution.index()).collect(),
    })
}
