//! The flags of `lint`.

use std::path::PathBuf;

use gemmsmith_library::builder::Runtime;
use gemmsmith_lint::Rule;

use super::format::Format;
use crate::jobs::Jobs;
use crate::settings::SettingsArgs;

/// Checks library logic, tuning configs, kernel metadata, other YAML and built libraries
#[derive(clap::Args, Default)]
pub struct Args {
    /// Files and folders [default: every YAML, .s and .dat file of this repository]
    pub(super) paths: Vec<PathBuf>,
    /// Repair what can be repaired without loss; the exit status is that of what is left
    #[arg(long)]
    pub(super) fix: bool,
    /// With --fix or --diff, also make the repairs that could change what a build does
    #[arg(long)]
    pub(super) unsafe_fixes: bool,
    /// Print the repairs as a patch, and change no file
    #[arg(long, conflicts_with_all = ["format", "statistics"])]
    pub(super) diff: bool,
    /// Check the staged content of staged files, not the work tree
    #[arg(long, conflicts_with_all = ["fix", "paths"])]
    pub(super) staged: bool,
    /// Check the files that are new or changed since the branch left REV [default: HEAD]
    #[arg(long, value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD", conflicts_with = "staged")]
    pub(super) changed: Option<String>,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub(super) select: Vec<Rule>,
    /// Leave out these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub(super) ignore: Vec<Rule>,
    /// Also run the rules on layout that TensileLogic's flag of this name does
    #[arg(long)]
    pub(super) check_all: bool,
    /// Of logic, check only that for these targets, as in 'gfx942;gfx950'
    #[arg(long, value_name = "ARCH")]
    pub(super) architecture: Vec<String>,
    /// Print what a rule finds and why, or list the rules
    #[arg(long, value_name = "RULE", num_args = 0..=1)]
    pub(super) explain: Option<Option<Rule>>,
    /// How findings are printed
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,
    /// Print how many findings each rule has, instead of the findings
    #[arg(long)]
    pub(super) statistics: bool,
    /// Leave out the findings that this file accepts
    #[arg(long, value_name = "FILE")]
    pub(super) baseline: Option<PathBuf>,
    /// Report the findings that the settings' baseline accepts, too
    #[arg(long, conflicts_with = "baseline")]
    pub(super) no_baseline: bool,
    /// Accept all present findings, in FILE or else the baseline in use
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with_all = ["fix", "diff", "no_baseline"])]
    pub(super) write_baseline: Option<Option<PathBuf>>,
    /// Excuse the solutions in upstream's known_bugs.yaml from the checks that it covers
    #[arg(long, value_name = "FILE")]
    pub(super) known_bugs: Option<PathBuf>,
    /// Fail if a known bug is no longer found
    #[arg(long)]
    pub(super) strict_known_bugs: bool,
    /// Add or retype parameters by this JSON or YAML file
    #[arg(long, value_name = "FILE")]
    pub(super) overlay: Option<PathBuf>,
    /// The custom kernels that logic may name; they are checked too
    #[arg(long, value_name = "DIR")]
    pub(super) custom_kernels: Option<PathBuf>,
    /// The loader that built libraries are held to, 2024-10 or 2026 [default: the one whose keys they have]
    #[arg(long, value_name = "R")]
    pub(super) runtime: Option<Runtime>,
    #[command(flatten)]
    pub(super) settings: SettingsArgs,
    #[command(flatten)]
    pub(super) jobs: Jobs,
}
