//! The flags of `lint`.

use std::path::PathBuf;

use anyhow::Context;
use gemmsmith_lint::Rule;
use gemmsmith_lint_driver::{BaselineUse, Options, Output, Repairs, Selection};

use crate::jobs::Jobs;
use crate::machine::MachineArgs;
use crate::settings::SettingsArgs;

/// Checks library logic, tuning configs, kernel metadata, other YAML, built libraries, override files and TunableOp's CSV
#[derive(clap::Args, Default)]
pub struct Args {
    /// Files and folders [default: every YAML, .s and .dat file of this repository]
    paths: Vec<PathBuf>,
    /// Repair what can be repaired without loss; the exit status is that of what is left
    #[arg(long)]
    fix: bool,
    /// With --fix or --diff, also make the repairs that could change what a build does
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the repairs as a patch, and change no file
    #[arg(long, conflicts_with_all = ["format", "statistics"])]
    diff: bool,
    /// Check the staged content of staged files, not the work tree
    #[arg(long, conflicts_with_all = ["fix", "paths"])]
    staged: bool,
    /// Check the files that are new or changed since the branch left REV [default: HEAD]
    #[arg(long, value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD", conflicts_with = "staged")]
    changed: Option<String>,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<Rule>,
    /// Leave out these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<Rule>,
    /// Also run the rules on layout that TensileLogic's flag of this name does
    #[arg(long)]
    check_all: bool,
    /// Of logic, check only that for these targets, as in 'gfx942;gfx950'. A single one is the GPU of override files
    #[arg(long, visible_alias = "arch", value_name = "ARCH")]
    architecture: Vec<String>,
    /// The units of that GPU [default: those that the rows name]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cus: Option<u32>,
    /// Look the solutions of override files and TunableOp's CSV up in this library, without checking the library
    /// itself. `hipblaslt` and `rocblas` are the installed ones
    #[arg(long, value_name = "LIBRARY")]
    library: Vec<PathBuf>,
    /// Print what a rule finds and why, or list the rules
    #[arg(long, value_name = "RULE", num_args = 0..=1)]
    pub(super) explain: Option<Option<Rule>>,
    /// How findings are printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The most annotations that `--format github` writes; each kind of fault gets one before any gets two
    #[arg(long, value_name = "N", default_value_t = 50)]
    max_annotations: usize,
    /// Fail on warnings too
    #[arg(long, visible_alias = "fail-on-warnings")]
    deny_warnings: bool,
    /// Print how many findings each rule has, instead of the findings
    #[arg(long)]
    statistics: bool,
    /// Leave out the findings that this file accepts
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Report the findings that the settings' baseline accepts, too
    #[arg(long, conflicts_with = "baseline")]
    no_baseline: bool,
    /// Accept all present findings, in FILE or else the baseline in use
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with_all = ["fix", "diff", "no_baseline"])]
    write_baseline: Option<Option<PathBuf>>,
    /// Drop from the baseline what is no longer found, and follow moved files; accept nothing new
    #[arg(long, conflicts_with_all = ["fix", "diff", "no_baseline", "write_baseline", "staged"])]
    prune_baseline: bool,
    /// Excuse the solutions in upstream's known_bugs.yaml from the checks that it covers
    #[arg(long, value_name = "FILE")]
    known_bugs: Option<PathBuf>,
    /// Fail if a known bug is no longer found
    #[arg(long)]
    strict_known_bugs: bool,
    /// The custom kernels that logic may name; they are checked too
    #[arg(long, value_name = "DIR")]
    custom_kernels: Option<PathBuf>,
    #[arg(long, value_name = "R", help = format!("The loader that logic and built libraries are held to: {} [default: none for logic; for a library, the one whose keys it has]", gemmsmith_schema::FormatSet::ALL))]
    runtime: Option<gemmsmith_schema::Format>,
    #[command(flatten)]
    pub(super) settings: SettingsArgs,
    #[command(flatten)]
    pub(super) jobs: Jobs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Source excerpts, with repeats grouped
    #[default]
    Text,
    /// A line for each finding
    Concise,
    /// One array with an object for each finding
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, with a suite for each file
    Junit,
}

impl Args {
    pub(super) fn options(&self) -> anyhow::Result<Options> {
        let library = |path: &PathBuf| {
            let path = MachineArgs::resolve(path, None)?;
            path.metadata()
                .with_context(|| format!("cannot open {}", path.display()))?;
            anyhow::Ok(path)
        };
        let written_baseline = self.write_baseline.clone().flatten();
        Ok(Options {
            paths: self.paths.clone(),
            selection: match &self.changed {
                Some(revision) => Selection::ChangedSince(revision.clone()),
                None if self.staged => Selection::Staged,
                None => Selection::All,
            },
            leave_subprojects: false,
            architectures: self.architecture.clone(),
            repairs: if self.diff {
                Repairs::Show
            } else if self.fix {
                Repairs::Write
            } else {
                Repairs::Leave
            },
            unsafe_fixes: self.unsafe_fixes,
            select: self.select.clone(),
            ignore: self.ignore.clone(),
            check_all: self.check_all,
            deny_warnings: self.deny_warnings,
            baseline: written_baseline.or_else(|| self.baseline.clone()),
            baseline_use: if self.write_baseline.is_some() {
                BaselineUse::Write
            } else if self.prune_baseline {
                BaselineUse::Prune
            } else if self.no_baseline {
                BaselineUse::Ignore
            } else {
                BaselineUse::Read
            },
            known_bugs: self.known_bugs.clone(),
            strict_known_bugs: self.strict_known_bugs,
            custom_kernels: self.custom_kernels.clone(),
            runtime: self.runtime,
            libraries: self.library.iter().map(library).collect::<Result<_, _>>()?,
            compute_units: self.cus,
            row_query: Some(gemmsmith_xtask_problems::query_of_row),
        })
    }

    pub(super) fn output(&self, is_coloured: bool) -> anyhow::Result<Output> {
        if self.diff {
            return Ok(Output::Patch);
        }
        if self.statistics {
            return match self.format {
                Format::Text | Format::Concise => Ok(Output::Statistics),
                Format::Json => Ok(Output::JsonStatistics),
                _ => anyhow::bail!("`--statistics` is printed as text or as JSON"),
            };
        }
        Ok(match self.format {
            Format::Text => Output::Text { is_coloured },
            Format::Concise => Output::Concise,
            Format::Json => Output::Json,
            Format::Sarif => Output::Sarif,
            Format::Github => Output::Github {
                limit: self.max_annotations,
            },
            Format::Junit => Output::Junit,
        })
    }
}
