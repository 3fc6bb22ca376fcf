//! `lint`: checks, and repairs, YAML and kernel metadata, and checks built libraries.

mod args;

use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use gemmsmith_lint::Rule;
use gemmsmith_lint_driver::{Options, Progress, Run, Summary};
use gemmsmith_text::count;

use crate::{Outcome, jobs};
pub use args::Args;

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if let Some(rule) = args.explain {
        return explain(rule);
    }
    let options = args.options()?;
    let run = Run::prepare(&options, &args.settings.load()?)?;
    let output = args.output(AutoStream::choice(&io::stdout()) != ColorChoice::Never)?;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let bar = jobs::progress("Checking", run.files());
    let show = |progress| match progress {
        Progress::FileChecked => bar.inc(1),
        Progress::WriteFailed(error) => bar.suspend(|| eprintln!("error: {error:#}")),
        Progress::Finished => bar.finish_and_clear(),
    };
    let summary = run.check(&args.jobs.pool()?, output, &mut out, &show)?;
    conclude(&summary, &options)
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
    eprintln!("{}", totals.summary(options.unsafe_fixes));
    if let Some(sentence) = &summary.written_baseline {
        eprintln!("{sentence}");
    }
    anyhow::ensure!(
        totals.write_failures == 0,
        "{} could not be repaired",
        count(totals.write_failures, "file")
    );
    let has_stale_entries = options.strict_known_bugs && !summary.stale_known_bugs.is_empty();
    Ok(Outcome::passed_if(totals.errors == 0 && !has_stale_entries))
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
