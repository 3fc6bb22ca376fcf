//! `merge`: brings new tuning results into existing logic.

mod three_way;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use gemmsmith_library::edit::{self, MergeReport, Preference, Purpose, Tree};
use gemmsmith_library::{Error, Format};
use gemmsmith_text::count;

use super::logic_output::{self, Content, Made, Output, join, read};
use crate::Outcome;
use crate::jobs::Jobs;
use crate::settings::RuntimeArgs;

/// Merges new tuning results into existing logic, or two versions of a file with their ancestor
#[derive(clap::Args)]
pub struct Args {
    /// The existing logic: a file, or a folder
    base: PathBuf,
    /// The new results: a file, or a folder; each goes to the file with its header and problem type
    new: PathBuf,
    /// Take every new row, even one that is not faster; with --ancestor, let NEW win each conflict
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    three_way: three_way::Args,
    #[command(flatten)]
    output: logic_output::Args,
    #[command(flatten)]
    runtime: RuntimeArgs,
    #[command(flatten)]
    jobs: Jobs,
}

/// For each file of the result, by its name, the files of new results that go into it.
type Plan = BTreeMap<PathBuf, Vec<PathBuf>>;

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if let Some(ancestor) = &args.three_way.ancestor {
        return three_way::run(ancestor, &args);
    }
    let runtime = args.runtime.load()?;
    let output = Output::begin(&args.output, &args.base)?;
    let existing = output.protected_names(&args.base)?;
    let incoming = output.protected_names(&args.new)?;
    let mut faults = Vec::new();
    let plan = if args.base.is_dir() {
        pair(&args, &existing, &incoming, &mut faults)?
    } else {
        ensure!(!args.new.is_dir(), "a folder cannot be merged into a file");
        Plan::from([(PathBuf::new(), vec![args.new.clone()])])
    };
    if !faults.is_empty() {
        return Ok(logic_output::refuse(&faults));
    }
    let plan = Vec::from_iter(plan);
    output.write(&args.jobs, &plan, |output, (name, sources)| {
        merge_into(name, sources, output, &args, runtime)
    })
}

fn pair(
    args: &Args,
    existing: &[PathBuf],
    incoming: &[PathBuf],
    faults: &mut Vec<Error>,
) -> anyhow::Result<Plan> {
    let mut plan: Plan = existing
        .iter()
        .map(|name| (name.clone(), Vec::new()))
        .collect();
    let (mut tree, mut unreadable) = (Tree::default(), Vec::new());
    for_each_purpose(
        &args.jobs,
        &args.base,
        &without_results(args, existing, incoming),
        |name, purpose| match purpose {
            Ok(Some(purpose)) => tree.add(name.to_owned(), purpose),
            Ok(None) => {}
            Err(fault) => unreadable.push((name.to_owned(), fault)),
        },
    )?;
    for_each_purpose(&args.jobs, &args.new, incoming, |name, purpose| {
        let path = join(&args.new, name);
        let name = if args.new.is_dir() {
            name
        } else {
            Path::new(args.new.file_name().unwrap_or_default())
        };
        let namesakes = unreadable.extract_if(.., |(existing, _)| existing.ends_with(name));
        faults.extend(namesakes.map(|(_, fault)| fault));
        let place = purpose.and_then(|purpose| {
            let purpose =
                purpose.ok_or_else(|| Error::about(&path, "this is not library logic"))?;
            tree.place(name, purpose)
                .map_err(|cause| Error::about(&path, cause))
        });
        match place {
            Ok(place) => plan.entry(place).or_default().push(path),
            Err(fault) => faults.push(fault),
        }
    })?;
    // Results that found no partner may belong in a file that could not be read.
    for (_, fault) in unreadable {
        if plan.len() > existing.len() {
            faults.push(fault);
        } else {
            eprintln!("warning: {fault}");
        }
    }
    Ok(plan)
}

/// Results that lie inside the tree would be their own partners. That is meant only where a whole
/// tree is merged with itself, to tidy it.
fn without_results(args: &Args, existing: &[PathBuf], incoming: &[PathBuf]) -> Vec<PathBuf> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut names = existing.to_vec();
    if let Ok(inside) = real(&args.new).strip_prefix(real(&args.base))
        && !inside.as_os_str().is_empty()
    {
        let results: HashSet<_> = incoming.iter().map(|name| join(inside, name)).collect();
        names.retain(|name| !results.contains(name));
    }
    names
}

fn for_each_purpose(
    jobs: &Jobs,
    folder: &Path,
    names: &[PathBuf],
    mut take: impl FnMut(&Path, Result<Option<Purpose>, Error>),
) -> anyhow::Result<()> {
    let purpose = |name: &PathBuf| {
        let path = join(folder, name);
        (
            name.clone(),
            read(&path).and_then(|bytes| Purpose::read(&path, &bytes)),
        )
    };
    jobs.in_order(names, purpose, |(name, purpose)| {
        take(&name, purpose);
        Ok(())
    })
}

fn merge_into<'n>(
    name: &'n Path,
    sources: &[PathBuf],
    output: &Output<'_>,
    args: &Args,
    runtime: Option<Format>,
) -> Result<Made<'n>, Error> {
    let preference = if args.force {
        Preference::New
    } else {
        Preference::Faster
    };
    let (path, mut notes) = (join(&args.base, name), Vec::new());
    let mut merged = if sources.is_empty() {
        None
    } else {
        output.read(name)?
    };
    for source in sources {
        let bytes = read(source)?;
        let new = (source.as_path(), bytes.as_slice());
        // Merging a file with itself checks it and tidies it.
        let base = merged.as_deref().map_or(new, |base| (&path, base));
        let (mut result, report) = edit::merge(base, new, preference, runtime)?;
        if merged.is_none() && runtime.is_some() {
            result = edit::fit(source, &result, runtime)?;
        }
        let outcome = match merged.replace(result) {
            Some(_) => describe(report),
            None => describe_new_file(report),
        };
        notes.push(format!(
            "{}: {outcome} (from {})",
            path.display(),
            source.display()
        ));
        if report.sizes_without_speed > 0 {
            notes.push(format!(
                "warning: {}: left out {} with another solution and no speed; --force takes such rows",
                source.display(),
                count(report.sizes_without_speed, "row"),
            ));
        }
    }
    Ok(Made {
        name,
        content: merged.map_or(Content::Unchanged, Content::Logic),
        notes,
    })
}

fn describe(report: MergeReport) -> String {
    let mut sizes = format!(
        "{} added, {} replaced",
        count(report.sizes_added, "size"),
        report.sizes_replaced
    );
    let others = [
        (report.speeds_updated, "given a new speed"),
        (report.sizes_kept, "kept as no slower"),
        (report.sizes_without_speed, "kept for want of a new speed"),
        (report.sizes_unchanged, "unchanged"),
        (report.repeated_rows, "repeated in the new results"),
    ];
    for (number, what) in others.into_iter().filter(|&(number, _)| number > 0) {
        sizes += &format!(", {number} {what}");
    }
    let added = count(report.solutions_added, "solution");
    format!(
        "{sizes}; {added} added, {} removed",
        report.solutions_removed
    )
}

fn describe_new_file(report: MergeReport) -> String {
    match report.solutions_removed {
        0 => "a new file".to_owned(),
        removed => format!(
            "a new file, less {}",
            count(removed, "unused or repeated solution")
        ),
    }
}
