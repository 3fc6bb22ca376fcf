//! `inspect` of a folder, such as an installed library: the sum of its files, a few held at a time.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use gemmsmith_library::catalog::{Catalog, Kind, Summary, Tally};
use gemmsmith_library::commit::check_not_withdrawn;
use gemmsmith_library::installed::{CodeObjectReader, Installation, name};
use gemmsmith_library::{Error, read_source};
use gemmsmith_lint_driver::files::{Files, WorkTree};
use gemmsmith_text::count;
use indicatif::DecimalBytes;
use serde::Serialize;
use serde_json::Value;

use super::{Args, Format, no_solution, print, solutions, text};
use crate::commands::folder::{is_readable, read_among_others};
use crate::{Outcome, jobs};

const OTHER: &str = "other file";

#[derive(Serialize)]
struct FolderSummary {
    #[serde(flatten)]
    sum: Summary,
    /// By the architecture in the files' names.
    architectures: Vec<Share>,
    files: Vec<FileSummary>,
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
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<Outcome> {
    ensure!(
        !args.all && args.page.html.is_none(),
        "--all and --html take a file, not a folder; name a master or another of its files"
    );
    let listing = WorkTree.below(&args.file, |_| true);
    if let Some((path, cause)) = listing.failures.first() {
        bail!("cannot list {}: {cause}", path.display());
    }
    let mut tally = Tally::default();
    let mut files = Vec::new();
    let mut found = Vec::new();
    let mut is_whole = true;
    let bar = jobs::progress("Reading", listing.files.len());
    let take = |part: Result<Part, Error>| {
        bar.inc(1);
        match part {
            Ok(part) => {
                part.summary.iter().for_each(|each| tally.add_summary(each));
                files.push(part.file);
                found.extend(part.found);
            }
            Err(error) => {
                bar.suspend(|| eprintln!("error: {error}"));
                is_whole = false;
            }
        }
        Ok(())
    };
    let work = |path: &PathBuf| read(args, path);
    args.jobs.in_order(&listing.files, work, take)?;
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
    let summary = FolderSummary {
        sum: tally.summary(Kind::Folder),
        architectures: shares(&files),
        files,
    };
    if matches!(args.format, Some(Format::Json | Format::Yaml)) {
        print(&serde_json::to_value(summary)?, args.format, out)?;
    } else {
        write(&summary, out)?;
    }
    Ok(Outcome::passed_if(is_whole))
}

fn read(args: &Args, path: &Path) -> Result<Part, Error> {
    check_not_withdrawn(path)?;
    let stem = name::code_object_stem(path).unwrap_or(name::stem(path));
    let architecture = name::architecture_of_mapping(stem).or(name::architecture(stem));
    let below = path.strip_prefix(&args.file).unwrap_or(path);
    let mut part = Part {
        file: FileSummary {
            path: below.to_string_lossy().into_owned(),
            kind: OTHER,
            architecture: architecture.map(str::to_owned),
            bytes: path.metadata().map_or(0, |metadata| metadata.len()),
            solutions: 0,
            entries: None,
        },
        summary: None,
        found: Vec::new(),
    };
    let has_no_solution = args.solution.is_some() && name::is_code_object(path);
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

fn write(summary: &FolderSummary, out: &mut impl Write) -> io::Result<()> {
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
    let mut sections = text::sections(&summary.sum);
    sections.insert(1, ("Files", kinds.collect()));
    if summary
        .architectures
        .iter()
        .any(|share| share.name.is_some())
    {
        sections.insert(2, ("Architectures", architectures.collect()));
    }
    text::write(&sections, out)
}
