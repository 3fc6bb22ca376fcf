//! `explain`: what each distinct problem of a workload gets, and how well that fits.

pub mod findings;
pub mod json;
mod page;
mod summary;
pub mod table;
pub mod text;
mod tuning;

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_library::commit::{self, Output};
use gemmsmith_text::{count, printable};
use gemmsmith_xtask_problems::{ModelArgs, Workload};

use self::findings::Finding;
use super::select::runtime::{Runtime, RuntimeArgs};
use crate::Outcome;
use crate::machine::{Gpu, MachineArgs};

/// Tells what each distinct problem of a workload gets and how well it fits, worst first, without a GPU
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    machine: MachineArgs,
    /// A second library, such as that of a newer release: show the problems that get another kernel there
    #[arg(value_name = "NEW_LIBRARY")]
    new: Option<PathBuf>,
    /// A log or profile of hipBLASLt or rocBLAS, a table of tuning results, or a model's config.json; - is standard
    /// input. Given again, the calls add up
    #[arg(long, value_name = "FILE", required = true)]
    problems: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    /// How to print the rows
    #[arg(long, default_value = "text")]
    format: Format,
    /// Write the rows as a page with maps, and do not print them
    #[arg(long, value_name = "PAGE", conflicts_with = "format")]
    html: Option<PathBuf>,
    /// Write the problems worth tuning as command lines of the library's bench program, worst first
    #[arg(long, value_name = "FILE")]
    to_tune: Option<PathBuf>,
    /// Only the worst N rows, and the worst N lines for --to-tune. The summary counts all
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    #[command(flatten)]
    runtime: RuntimeArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

/// All that the printers share.
struct Report<'a> {
    /// What was asked, as headings and values.
    subject: Vec<(&'static str, String)>,
    /// Worst first. Of two libraries, those that move come first.
    findings: Vec<Finding<'a>>,
    compares: bool,
    limit: usize,
    summary: Vec<String>,
}

impl<'a> Report<'a> {
    /// The findings that get a row in a table.
    fn shown(&self) -> &[Finding<'a>] {
        let is_shown = |finding: &Finding<'_>| !self.compares || finding.moves();
        &self.findings[..self.findings.partition_point(is_shown).min(self.limit)]
    }
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let gpu = args.machine.gpu.resolve()?;
    let inputs = args.problems.iter().chain(&args.runtime.override_file);
    let inputs = Vec::from_iter(inputs.map(PathBuf::as_path));
    commit::check_names(args.html.iter().chain(&args.to_tune).map(PathBuf::as_path))?;
    if let Some(target) = &args.html {
        crate::page::check_target(target, &inputs)?;
    }
    if let Some(target) = &args.to_tune {
        commit::check_target(target, tuning::KIND, &inputs)?;
    }
    let workload = Workload::read(&args.problems, &args.model)?;
    let called = || workload.busiest_library();
    let mut libraries = vec![args.runtime.library(&args.machine, &gpu, called)?];
    if let Some(new) = &args.new {
        libraries.push(MachineArgs::resolve(new, Some(&gpu.target))?);
    }
    let mut runtimes = Vec::new();
    for library in &libraries {
        match args.runtime.open(library, &gpu)? {
            Some(runtime) => runtimes.push(runtime),
            None => return Ok(Outcome::Failed),
        }
    }
    let (runtime, older) = runtimes.split_last().expect("there is a library");
    let findings = findings::of(&workload, runtime, older.first())?;
    let report = Report {
        subject: subject(args, &gpu, &libraries, &runtimes),
        summary: summary::lines(&findings, runtime),
        findings,
        compares: args.new.is_some(),
        limit: args.limit.map_or(usize::MAX, usize::from),
    };

    // The files come first, so that a reader such as `head` cannot cut them off.
    let (mut outputs, mut written) = (Vec::new(), Vec::new());
    if let Some(path) = &args.to_tune {
        let lines = tuning::lines(&report, runtime);
        written.push(format!(
            "{} to {}",
            count(lines.len(), "line"),
            path.display()
        ));
        outputs.push(Output {
            path,
            kind: tuning::KIND,
            text: lines.concat(),
        });
    }
    if let Some(path) = &args.html {
        written.push(path.display().to_string());
        outputs.push(page::of(&report, runtime)?.into_output(path));
    }
    commit::write_files(&outputs, &inputs)?;
    if args.html.is_none() {
        print(&report, args.format).context("cannot print the rows")?;
    }
    if args.format != Format::Markdown {
        report.summary.iter().for_each(|line| eprintln!("{line}"));
    }
    written.iter().for_each(|what| eprintln!("Wrote {what}"));
    // Freeing a large library piece by piece would take a tenth of the run.
    drop(report);
    std::mem::forget((runtimes, workload));
    Ok(Outcome::Passed)
}

fn print(report: &Report<'_>, format: Format) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Text => text::plain(report, &mut out)?,
        Format::Markdown => text::markdown(report, &mut out)?,
        Format::Json => json::write(report, &mut out)?,
    }
    out.flush()
}

fn subject(
    args: &Args,
    gpu: &Gpu,
    libraries: &[PathBuf],
    runtimes: &[Runtime<'_>],
) -> Vec<(&'static str, String)> {
    let name = |path: &Path| printable(&path.to_string_lossy());
    let units = count(gpu.compute_units, "compute unit");
    let mut subject = vec![("GPU", format!("{}, {units}", printable(&gpu.target)))];
    let headings = match libraries {
        [_] => &["Library"][..],
        _ => &["Old library", "New library"],
    };
    for ((&heading, path), runtime) in headings.iter().zip(libraries).zip(runtimes) {
        let (library, format) = (runtime.library(), runtime.source.selector.runtime());
        let value = format!("{} ({library}, format {format})", name(path));
        subject.push((heading, value));
    }
    subject.extend(args.problems.iter().map(|path| ("Problems", name(path))));
    let overrides = args.runtime.override_file.iter();
    subject.extend(overrides.map(|path| ("Override file", name(path))));
    subject.push(("By", format!("gemmsmith {}", env!("CARGO_PKG_VERSION"))));
    subject
}
