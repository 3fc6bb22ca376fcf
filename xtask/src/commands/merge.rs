//! `merge`: brings new tuning results into existing logic.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use gemmsmith_library::edit::{self, MergeReport, Preference};
use gemmsmith_library::{Error, read_source};

use super::logic_output::{self, Output, join};
use crate::Outcome;
use crate::jobs::Jobs;
use crate::wording::count;

/// Merges new tuning results into existing logic
#[derive(clap::Args)]
pub struct Args {
    /// The existing logic: a file, or a folder
    base: PathBuf,
    /// The new results: a file, or a folder whose files are named as those they go into
    new: PathBuf,
    /// Take every new row, even one that is not faster
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: logic_output::Args,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let [existing, incoming] =
        [&args.base, &args.new].map(|path| logic_output::names_in(path).map(BTreeSet::from_iter));
    let (existing, incoming) = (existing?, incoming?);
    ensure!(
        args.base.is_dir() == args.new.is_dir(),
        "merge a file into a file, or a folder into a folder"
    );
    let mut output = Output::new(&args.output, &args.base)?;
    let preference = if args.force {
        Preference::New
    } else {
        Preference::Faster
    };
    let merge = |name: &PathBuf| {
        let (base, new) = (join(&args.base, name), join(&args.new, name));
        let read = |path: &Path| read_source(path).map_err(|error| Error::about(path, error));
        let (bytes, line) = match (existing.contains(name), incoming.contains(name)) {
            (true, true) => edit::merge((&base, &read(&base)?), (&new, &read(&new)?), preference)
                .map(|(bytes, report)| (bytes, Some(describe(report))))?,
            (true, false) => (read(&base)?, None),
            // Merging a file with itself checks it and tidies it.
            _ => read(&new)
                .and_then(|bytes| edit::merge((&new, &bytes), (&new, &bytes), preference))
                .map(|(bytes, _)| (bytes, Some("a new file".to_owned())))?,
        };
        Ok((
            (name.clone(), bytes),
            line.map(|line| format!("{}: {line}", base.display())),
        ))
    };
    let names: Vec<_> = existing.union(&incoming).cloned().collect();
    args.jobs
        .in_order(&names, merge, |result: Result<_, Error>| {
            output.add(result.map(|(file, line)| {
                line.inspect(|line| eprintln!("{line}"));
                file
            }))
        })?;
    output.finish(|changed| format!("Wrote {}.", count(changed, "file")))
}

fn describe(report: MergeReport) -> String {
    format!(
        "{} added, {} replaced, {} kept as no slower; {} added, {} removed",
        count(report.sizes_added, "size"),
        report.sizes_replaced,
        report.sizes_kept,
        count(report.solutions_added, "solution"),
        report.solutions_removed,
    )
}
