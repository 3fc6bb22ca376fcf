//! `diff`: what changed between two versions of logic or of libraries.

mod report;
mod side;
mod wording;

use std::collections::{BTreeSet, HashMap};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use gemmsmith_library::catalog::{Catalog, Kind};
use gemmsmith_library::diff::Diff;
use gemmsmith_library::{Error, is_library};

use crate::Outcome;
use crate::jobs::{self, Jobs};
use crate::settings::RuntimeArgs;
use report::{FileReport, Report, Status};
use side::Side;

/// Compares logic or libraries by meaning: files, folders or git revisions
#[derive(clap::Args)]
pub struct Args {
    /// A file, a folder, a revision, or REVISION:PATH
    old: PathBuf,
    /// The same for the other side
    new: PathBuf,
    /// How the differences are printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The most lines of each kind for one file in text and Markdown; 0 for all
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Exit with 1 if behaviour changed
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    runtime: RuntimeArgs,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a pull request
    Markdown,
}

/// A file's name on each side that has it.
type Pair<'n> = [Option<&'n PathBuf>; 2];

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let runtime = args.runtime.load()?;
    let sides = Side::open_both(&args.old, &args.new)?;
    let pairs = pair_files(&sides);
    let mut report = Report::default();
    let bar = jobs::progress("Comparing", pairs.len());
    args.jobs.in_order(
        &pairs,
        |pair| compare(&sides, *pair, runtime),
        |result| {
            bar.inc(1);
            match result {
                Ok(file) => report.add(file),
                Err(error) => {
                    bar.suspend(|| eprintln!("error: {error}"));
                    report.add_failure(&error);
                }
            }
            Ok(())
        },
    )?;
    drop(bar);
    let is_whole = report.errors.is_empty();
    if !is_whole && !sides.iter().any(Side::is_folder) {
        return Ok(Outcome::Failed);
    }
    let mut out = BufWriter::new(std::io::stdout().lock());
    let limit = if args.limit == 0 {
        usize::MAX
    } else {
        args.limit
    };
    match args.format {
        Format::Json => {
            serde_json::to_writer_pretty(&mut out, &report).map_err(std::io::Error::from)?;
            writeln!(out)?;
        }
        Format::Text => wording::write(&report, wording::Style::Text, limit, &mut out)?,
        Format::Markdown => wording::write(&report, wording::Style::Markdown, limit, &mut out)?,
    }
    out.flush()?;
    Ok(Outcome::passed_if(
        is_whole && !(args.exit_code && report.behaviour_changed),
    ))
}

/// Files pair up by path. Of the rest, so do two that alone have one file name: it was moved.
fn pair_files([old, new]: &[Side; 2]) -> Vec<Pair<'_>> {
    let paths: BTreeSet<_> = old.names().chain(new.names()).collect();
    let pairs = paths
        .into_iter()
        .map(|path| [old.find(path), new.find(path)]);
    let (mut paired, lone): (Vec<Pair<'_>>, Vec<_>) =
        pairs.partition(|[old, new]| old.is_some() && new.is_some());
    let mut by_file_name: HashMap<_, Vec<Pair<'_>>> = HashMap::new();
    for pair in lone {
        by_file_name
            .entry(pair[0].or(pair[1]).and_then(|path| path.file_name()))
            .or_default()
            .push(pair);
    }
    for group in by_file_name.into_values() {
        match group[..] {
            [[Some(old), None], [None, Some(new)]] | [[None, Some(new)], [Some(old), None]] => {
                paired.push([Some(old), Some(new)])
            }
            _ => paired.extend(group),
        }
    }
    paired.sort_by_key(|[old, new]| new.or(*old));
    paired
}

/// `None` if neither side holds logic or a library there, or both hold the same bytes.
fn compare(
    sides: &[Side; 2],
    pair: Pair<'_>,
    runtime: Option<gemmsmith_library::Format>,
) -> Result<Option<FileReport>, Error> {
    let read = |side: usize| pair[side].map(|name| sides[side].read(name)).transpose();
    if pair[0]
        .zip(pair[1])
        .is_some_and(|(old, new)| sides[0].is_same_object(old, &sides[1], new))
    {
        return Ok(None);
    }
    let contents = [read(0)?, read(1)?];
    // One master against another is compared with its children, which may differ when it does not.
    if contents[0] == contents[1] && sides[0].is_folder() {
        return Ok(None);
    }
    let with_catalog =
        |side: usize, work: &mut Work<'_>| match pair[side].zip(contents[side].as_ref()) {
            Some((name, bytes)) => sides[side].with_catalog(name, bytes, &mut |mut catalog| {
                catalog
                    .iter_mut()
                    .for_each(|catalog| catalog.assume(runtime));
                work(catalog)
            }),
            None => work(None),
        };
    let shown = |side: usize| pair[side].map(|name| sides[side].shown(name));
    let path = shown(1).or(shown(0)).unwrap_or_default();
    let is_named_alike =
        is_library(Path::new(&shown(0).unwrap_or_default())) == is_library(Path::new(&path));
    let is_copy = is_named_alike && contents[0] == contents[1];
    let mut report = with_catalog(0, &mut |mut old| {
        if is_copy && old.as_ref().is_some_and(|old| !old.has_children()) {
            return Ok(None);
        }
        with_catalog(1, &mut |new| report(&path, old.as_deref_mut(), new))
    })?;
    if let Some(report) = &mut report
        && report.status == Status::Changed
        && pair[0] != pair[1]
    {
        report.moved_from = shown(0);
    }
    Ok(report)
}

type Work<'w> = dyn FnMut(Option<&mut Catalog<'_>>) -> Result<Option<FileReport>, Error> + 'w;

fn report(
    path: &str,
    old: Option<&mut Catalog<'_>>,
    new: Option<&mut Catalog<'_>>,
) -> Result<Option<FileReport>, Error> {
    let kind = old.as_ref().map(|old| old.kind);
    let kind = kind.or(new.as_ref().map(|new| new.kind));
    let is_code_object = matches!(kind, Some(Kind::CodeObject { .. }));
    let (status, changes, summary) = match (old, new) {
        (None, None) => return Ok(None),
        (None, Some(new)) => (Status::Added, None, Some(new.summary()?)),
        (Some(old), None) => (Status::Removed, None, Some(old.summary()?)),
        (Some(old), Some(new)) if old.kind.name() != new.kind.name() => {
            let cause = match (old.kind, new.kind) {
                (Kind::Logic, Kind::Library) | (Kind::Library, Kind::Logic) => {
                    "logic cannot be compared with a library; build it first".to_owned()
                }
                (old, new) => format!(
                    "files of two kinds cannot be compared: {} and {}",
                    old.name(),
                    new.name()
                ),
            };
            return Err(Error::about(Path::new(path), cause));
        }
        (Some(old), Some(new)) => (Status::Changed, Some(Diff::between(old, new)?), None),
    };
    Ok(Some(FileReport {
        path: path.to_owned(),
        moved_from: None,
        status,
        changes,
        summary,
        is_code_object,
    }))
}
