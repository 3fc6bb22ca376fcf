//! `lint`: checks, and repairs, YAML and kernel metadata, and checks built libraries.

mod args;

use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use gemmsmith_lint::Rule;
use gemmsmith_lint_driver::{BaselineUse, Options, Output, Progress, Run, Summary};
use gemmsmith_text::{count, grouped};

use crate::Outcome;
use crate::jobs::{self, Jobs};
pub use args::Args;

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if let Some(rule) = args.explain {
        return explain(rule);
    }
    let options = args.options()?;
    let settings = args.settings.load_for(&options.selection)?;
    let run = Run::prepare(&options, &settings)?;
    let output = args.output(AutoStream::choice(&io::stdout()) != ColorChoice::Never)?;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let summary = check(run, &args.jobs, output, &mut out)?;
    let outcome = conclude(&summary, &options);
    if options.baseline_use == BaselineUse::Write && settings.baseline().is_none() {
        eprintln!(
            "It counts once `--baseline` names it, or `baseline` under `[lint]` in the settings."
        );
    }
    outcome
}

/// Checks under a bar of progress.
pub fn check(
    run: Run,
    jobs: &Jobs,
    output: Output,
    out: &mut dyn Write,
) -> anyhow::Result<Summary> {
    let bar = jobs::progress("Checking", run.files());
    let show = |progress| match progress {
        Progress::FileChecked => bar.inc(1),
        Progress::WriteFailed(error) => bar.suspend(|| eprintln!("error: {error:#}")),
        Progress::Finished => bar.finish_and_clear(),
    };
    run.check(&jobs.pool()?, output, out, &show)
}

fn conclude(summary: &Summary, options: &Options) -> anyhow::Result<Outcome> {
    let totals = &summary.totals;
    let level = if options.strict_known_bugs {
        "error"
    } else {
        "warning"
    };
    for entry in &summary.stale_known_bugs {
        eprintln!("{level}: {entry}");
    }
    for remark in &summary.remarks {
        eprintln!("warning: {remark}");
    }
    eprintln!("{}", totals.summary(options.unsafe_fixes));
    for sentence in &summary.written_baselines {
        eprintln!("{sentence}");
    }
    if options.baseline_use == BaselineUse::Write {
        advise_repairs(summary);
    }
    anyhow::ensure!(
        totals.write_failures == 0,
        "{} could not be repaired",
        count(totals.write_failures, "file")
    );
    let has_stale_entries = options.strict_known_bugs && !summary.stale_known_bugs.is_empty();
    Ok(Outcome::passed_if(
        totals.errors + totals.denied_warnings == 0 && !has_stale_entries,
    ))
}

/// Says how a baseline that was just written can shrink.
pub fn advise_repairs(summary: &Summary) {
    if summary.totals.accepted_fixable > 0 {
        eprintln!(
            "`gemmsmith lint --fix --no-baseline` repairs {} of those, and `--prune-baseline` then drops them.",
            grouped(summary.totals.accepted_fixable as u64)
        );
    }
}

fn explain(rule: Option<Rule>) -> anyhow::Result<Outcome> {
    let mut out = io::stdout().lock();
    match rule {
        Some(rule) => write!(out, "{}", rule.explanation(1))?,
        None => Rule::ALL
            .iter()
            .try_for_each(|rule| writeln!(out, "{:24}{}", rule.name(), rule.summary()))?,
    }
    Ok(Outcome::Passed)
}
