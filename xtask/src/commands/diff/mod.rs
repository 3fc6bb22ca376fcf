//! `diff`: what changed between two versions of logic or of libraries.

mod edits;
mod files;
mod impact;
mod kernels;
mod layout;
mod names;
mod pairs;
mod report;
mod side;
mod wording;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_library::catalog::Defaults;
use gemmsmith_library::diff::Diff;
use gemmsmith_lint::is_assembly;
use gemmsmith_lint_driver::paths;

use self::edits::Edits;
use self::files::Comparison;
use self::pairs::Pair;
use self::report::{Content, FileReport, Report, Status};
use self::side::Side;
use crate::Outcome;
use crate::jobs::{self, Jobs};
use crate::settings::SettingsArgs;

/// Compares logic or libraries by meaning: files, folders or git revisions
#[derive(clap::Args)]
pub struct Args {
    /// A file, a folder, a revision, REVISION:PATH, or a range of revisions such as main...HEAD
    old: PathBuf,
    /// The same for the other side. After a range, the path to compare [default: the working directory]
    new: Option<PathBuf>,
    /// How the differences are printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The most lines of each kind for one file in text and Markdown; 0 for all, with no edit told once for many
    /// files and no bound on the length of Markdown
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Exit with 1 if behaviour changed
    #[arg(long)]
    exit_code: bool,
    /// The runtime whose builder reads the logic [default: that of the settings, if any]
    #[arg(long, value_name = "R")]
    runtime: Option<gemmsmith_library::Format>,
    /// The folder of the custom kernels that logic names, if it is not among the compared [default: that of the
    /// settings]
    #[arg(long, value_name = "DIR")]
    custom_kernels: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    impact: impact::Args,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let settings = args.settings.load()?;
    let runtime = args.runtime.or(settings.runtime);
    let wants_impact = args.impact.is_wanted()?;
    let workload = args.impact.workload()?;
    let sides = Side::open_both(&args.old, args.new.as_deref())?;
    // The settings' folder has no bearing on libraries, so only a flag's must be there.
    let folder = (args.custom_kernels.as_ref())
        .or(settings.custom_kernels.as_ref().filter(|it| it.exists()));
    let kernels = folder
        .map(|it| Side::beside_both(&sides, it))
        .transpose()?
        .flatten();
    let overlay = |side: &Side| {
        (args
            .settings
            .overlay_at(&settings, side.revision(), side.root()))
        .with_context(|| {
            format!(
                "the settings for {}",
                side.full_name(Path::new("")).display()
            )
        })
    };
    let overlays = [overlay(&sides[0])?, overlay(&sides[1])?];
    let defaults = Defaults::of_both(overlays.each_ref().map(|it| it.defaults().collect()));

    let (pool, mut report) = (args.jobs.pool()?, Report::default());
    let comparison = Comparison {
        sides: &sides,
        runtime,
        defaults: &defaults,
    };
    let pairs = pool.install(|| pairs::of(&sides));
    for file in compare(&comparison, &pairs, &args.jobs, &mut report)? {
        report.add(file);
    }
    if !report.errors.is_empty() && !sides.iter().any(Side::is_folder) {
        return Ok(Outcome::Failed);
    }
    pool.install(|| kernels::find_users(&mut report.files, &sides[1]))?;
    if let Some(both) = kernels
        .as_ref()
        .filter(|both| both[0].revision() != both[1].revision())
    {
        let mut pairs = pairs::of(both);
        pairs.retain(|pair| pair.names.iter().flatten().all(|name| is_assembly(name)));
        let comparison = Comparison {
            sides: both,
            ..comparison
        };
        let mut files = compare(&comparison, &pairs, &args.jobs, &mut report)?;
        pool.install(|| kernels::find_users(&mut files, &sides[1]))?;
        for mut file in files.into_iter().filter(|file| !file.users.is_empty()) {
            file.path = paths::shorten(both[1].root().join(&file.path))
                .display()
                .to_string();
            report.add(file);
        }
    }
    let changes = Diff::of_values(&defaults[0].values(), &defaults[1].values());
    report.add(FileReport::new(
        "(overlay)",
        Content::Overlay,
        Status::Changed,
        Some(changes),
    ));

    if wants_impact {
        let change = impact::Change {
            sides: &sides,
            kernels: kernels.as_ref(),
            overlays: &overlays,
            runtime,
            files: &report.files,
            moved: &report.moved,
        };
        let mut failures = Vec::new();
        let impact = pool.install(|| args.impact.of(&change, workload.as_ref(), &mut failures));
        if impact.libraries.iter().any(|it| !it.groups.is_empty()) {
            report.behaviour_changed = true;
            report.files.append(&mut report.moved);
        }
        report.impact = Some(impact);
        report.unknown_impacts = failures.len();
        for failure in failures {
            eprintln!("error: {failure}");
            report.add_failure(failure);
        }
    }
    print(&report, args)?;
    Ok(Outcome::passed_if(
        report.errors.is_empty() && !(args.exit_code && report.behaviour_changed),
    ))
}

/// Those that cannot be compared are added to `report`.
fn compare(
    comparison: &Comparison<'_>,
    pairs: &[Pair<'_>],
    jobs: &Jobs,
    report: &mut Report,
) -> anyhow::Result<Vec<FileReport>> {
    let (bar, mut files) = (jobs::progress("Comparing", pairs.len()), Vec::new());
    jobs.in_order(
        pairs,
        |pair| comparison.of(*pair),
        |result| {
            bar.inc(1);
            match result {
                Ok(file) => files.extend(file),
                Err(error) => {
                    bar.suspend(|| eprintln!("error: {error}"));
                    report.add_failure(error.to_string());
                }
            }
            Ok(())
        },
    )?;
    Ok(files)
}

fn print(report: &Report, args: &Args) -> std::io::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    let (limit, edits) = match args.limit {
        _ if args.format == Format::Json => (0, Edits::default()),
        0 => (usize::MAX, Edits::default()),
        limit => (limit, Edits::of(&report.files)),
    };
    let document = |limit| wording::document(report, &edits, limit);
    match args.format {
        Format::Json => {
            serde_json::to_writer_pretty(&mut out, report)?;
            writeln!(out)?;
        }
        Format::Text => out.write_all(document(limit).text().as_bytes())?,
        Format::Markdown => out.write_all(layout::markdown(limit, document).as_bytes())?,
    }
    out.flush()
}
