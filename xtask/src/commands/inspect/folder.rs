//! `inspect` of a folder, such as an installed library: the sum of its files, a few held at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use gemmsmith_library::catalog::{Catalog, Kind, Summary, Tally};
use gemmsmith_library::commit::check_not_withdrawn;
use gemmsmith_library::installed::{CodeObjectReader, Installation, name};
use gemmsmith_library::{Error, is_library, read_source};
use gemmsmith_lint_driver::files::{Files, WorkTree};
use gemmsmith_text::count;
use indicatif::DecimalBytes;
use serde::Serialize;
use serde_json::Value;

use super::support::{Record, Tables};
use super::unused::{self, Unused};
use super::{Args, Format, no_solution, print, solutions, text};
use crate::commands::folder::{is_readable, read_among_others};
use crate::{Outcome, jobs};

const OTHER: &str = "other file";

#[derive(Serialize)]
struct FolderSummary<'s> {
    #[serde(flatten)]
    sum: Summary,
    /// By the architecture in the files' names.
    architectures: Vec<Share>,
    files: Vec<FileSummary>,
    support: Vec<Record<'s>>,
}

#[derive(Serialize)]
struct FileSummary {
    path: String,
    kind: &'static str,
    architecture: Option<String>,
    bytes: u64,
    solutions: usize,
    /// A code object's kernels, or the keys of a Mapping or other data.
    entries: Option<usize>,
}

#[derive(Default, Serialize)]
struct Share {
    /// `None` for the files that all share.
    name: Option<String>,
    files: usize,
    bytes: u64,
    solutions: usize,
    kernels: usize,
}

/// What one file adds.
struct Part {
    file: FileSummary,
    summary: Option<Summary>,
    found: Vec<Value>,
    unused: Vec<Unused>,
}

/// The folder's files, less those that are named for another architecture than the flags are.
fn list(args: &Args) -> anyhow::Result<Vec<PathBuf>> {
    let listing = WorkTree.below(&args.file, |_| true);
    if let Some((path, cause)) = listing.failures.first() {
        bail!("cannot list {}: {cause}", path.display());
    }
    let mut paths = listing.files;
    let Some(wanted) = args
        .gpu
        .architecture()
        .map(gemmsmith_target::name::architecture)
    else {
        return Ok(paths);
    };
    let present = architectures(&masters(&paths));
    ensure!(
        !present.is_empty(),
        "--arch and --gpu choose among the masters of an installed library, and {} has none",
        args.file.display()
    );
    paths.retain(|path| architecture(path).is_none_or(|own| own == wanted));
    ensure!(
        !masters(&paths).is_empty(),
        "{} has no library for {wanted}, only for {present}",
        args.file.display()
    );
    Ok(paths)
}

fn architecture(path: &Path) -> Option<&str> {
    let stem = name::code_object_stem(path).unwrap_or(name::stem(path));
    name::architecture_of_mapping(stem).or(name::architecture(stem))
}

fn architectures(masters: &[PathBuf]) -> String {
    let names = BTreeSet::from_iter(
        masters
            .iter()
            .map(|path| architecture(path).unwrap_or("any")),
    );
    Vec::from_iter(names).join(", ")
}

/// The files that a runtime starts from.
fn masters(paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_master = |path: &&PathBuf| {
        is_library(path)
            && name::is_master(name::stem(path))
            && Installation::around(path).preferred(path) == **path
    };
    paths.iter().filter(is_master).cloned().collect()
}

/// The master that a page of the folder is drawn from.
pub fn only_master(args: &Args) -> anyhow::Result<PathBuf> {
    let (masters, folder) = (masters(&list(args)?), args.file.display());
    match &masters[..] {
        [only] => Ok(only.clone()),
        [] => bail!(
            "--html takes a file or an installed library, not a folder without a master such as {folder}"
        ),
        [first, ..] if args.gpu.architecture().is_some() => {
            bail!(
                "{folder} has several masters for that GPU; name one, such as {}",
                first.display()
            )
        }
        _ => bail!(
            "a page is of one chip, and {folder} has {}; choose with --arch or --gpu",
            architectures(&masters)
        ),
    }
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<Outcome> {
    ensure!(
        !args.all,
        "--all takes a file, not a folder; name a master or another of its files"
    );
    let paths = list(args)?;
    let mut tally = Tally::default();
    let mut unused = Vec::new();
    let mut files = Vec::new();
    let mut found = Vec::new();
    let mut is_whole = true;
    let bar = jobs::progress("Reading", paths.len());
    let take = |part: Result<Part, Error>| {
        bar.inc(1);
        match part {
            Ok(part) => {
                part.summary.iter().for_each(|each| tally.add_summary(each));
                files.push(part.file);
                found.extend(part.found);
                unused.extend(part.unused);
            }
            Err(error) => {
                bar.suspend(|| eprintln!("error: {error}"));
                is_whole = false;
            }
        }
        Ok(())
    };
    let work = |path: &PathBuf| read(args, path);
    args.jobs.in_order(&paths, work, take)?;
    drop(bar);
    if let Some(wanted) = &args.solution {
        if found.is_empty() {
            return Err(no_solution(&args.file, wanted).into());
        }
        print(&found, args.format, out)?;
        return Ok(Outcome::passed_if(is_whole));
    }
    if files.iter().all(|file| file.kind == OTHER) {
        return Err(Error::about(
            &args.file,
            "there is neither logic nor a library to read here",
        )
        .into());
    }
    if args.unused {
        unused::write(&unused, args.format, out)?;
        return Ok(Outcome::passed_if(is_whole));
    }
    let tables = Tables::of(&masters(&paths), &args.file, args)?;
    let summary = FolderSummary {
        sum: tally.summary(Kind::Folder),
        architectures: shares(&files),
        files,
        support: tables.records(),
    };
    if matches!(args.format, Some(Format::Json | Format::Yaml)) {
        print(&serde_json::to_value(summary)?, args.format, out)?;
    } else {
        write(&summary, out)?;
        tables.write(out)?;
    }
    Ok(Outcome::passed_if(is_whole))
}

fn read(args: &Args, path: &Path) -> Result<Part, Error> {
    check_not_withdrawn(path)?;
    let below = path.strip_prefix(&args.file).unwrap_or(path);
    let mut part = Part {
        file: FileSummary {
            path: below.to_string_lossy().into_owned(),
            kind: OTHER,
            architecture: architecture(path).map(str::to_owned),
            bytes: path.metadata().map_or(0, |metadata| metadata.len()),
            solutions: 0,
            entries: None,
        },
        summary: None,
        found: Vec::new(),
        unused: Vec::new(),
    };
    let has_no_solution = (args.solution.is_some() || args.unused) && name::is_code_object(path);
    if has_no_solution || !is_readable(path) {
        return Ok(part);
    }
    // This reads only its symbols. If it fails, the file may be something else of the same name.
    if name::is_code_object(path)
        && let Ok(code) = CodeObjectReader::default().read(&Installation::around(path), path)
    {
        let entries = code.kernels().len();
        part.file.kind = Kind::CodeObject { entries }.name();
        part.file.entries = Some(entries);
        return Ok(part);
    }
    let bytes = read_source(path).map_err(|error| Error::about(path, error))?;
    read_among_others(path, &bytes, &mut |catalog| {
        catalog.map_or(Ok(()), |catalog| part.fill(catalog, args))
    })?;
    Ok(part)
}

impl Part {
    fn fill(&mut self, catalog: &Catalog<'_>, args: &Args) -> Result<(), Error> {
        let summary = catalog.summary()?;
        self.file.kind = summary.kind;
        self.file.solutions = summary.solutions;
        self.file.entries = summary.entries;
        self.summary = Some(summary);
        if let Some(wanted) = &args.solution {
            self.found = solutions(catalog, wanted);
        }
        if args.unused {
            self.unused = Unused::all(catalog, Some(&self.file.path));
        }
        for solution in &mut self.found {
            solution["file"] = self.file.path.as_str().into();
        }
        Ok(())
    }
}

fn shares(files: &[FileSummary]) -> Vec<Share> {
    let code_object = Kind::CodeObject { entries: 0 }.name();
    let mut shares: BTreeMap<_, Share> = BTreeMap::new();
    for file in files {
        let last_if_shared = (file.architecture.is_none(), &file.architecture);
        let share = shares.entry(last_if_shared).or_default();
        share.name.clone_from(&file.architecture);
        share.files += 1;
        share.bytes += file.bytes;
        share.solutions += file.solutions;
        if file.kind == code_object {
            share.kernels += file.entries.unwrap_or_default();
        }
    }
    shares.into_values().collect()
}

fn write(summary: &FolderSummary<'_>, out: &mut impl Write) -> io::Result<()> {
    let mut kinds: BTreeMap<_, Share> = BTreeMap::new();
    for file in &summary.files {
        let share = kinds.entry(file.kind).or_default();
        share.files += 1;
        share.bytes += file.bytes;
    }
    let size = |share: &Share| {
        format!(
            "{}, {}",
            count(share.files, "file"),
            DecimalBytes(share.bytes)
        )
    };
    let kinds = kinds
        .iter()
        .map(|(kind, share)| format!("{kind}: {}", size(share)));
    let architectures = summary.architectures.iter().map(|share| {
        format!(
            "{}: {}, {}, {}",
            share.name.as_deref().unwrap_or("shared"),
            size(share),
            count(share.solutions, "solution"),
            count(share.kernels, "kernel")
        )
    });
    let mut sections = text::sections(&summary.sum, text::SHOWN_TILES);
    for (heading, lines) in &mut sections {
        if *heading == text::PROBLEM_TYPE && lines.len() > 1 && !summary.support.is_empty() {
            let number = lines.len();
            *lines = vec![format!(
                "{number}, summed up below; a master's summary and --format json list them"
            )];
        }
    }
    sections.insert(2, ("Files", kinds.collect()));
    if summary
        .architectures
        .iter()
        .any(|share| share.name.is_some())
    {
        sections.insert(3, ("Architectures", architectures.collect()));
    }
    text::write(&sections, out)
}
