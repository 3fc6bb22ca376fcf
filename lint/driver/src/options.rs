//! What is asked of one run. An option overrides the setting of its name.

use std::path::PathBuf;

use gemmsmith_library::Format;
use gemmsmith_lint::{RowQuery, Rule};

/// What is asked of one run.
#[derive(Default)]
pub struct Options {
    /// Files and folders; none stands for those of the settings, or else the repository.
    pub paths: Vec<PathBuf>,
    /// Which of the files there are checked.
    pub selection: Selection,
    /// Whether the files that have other settings above them are left out.
    pub leave_subprojects: bool,
    /// Lists of targets. The logic of others is left out.
    pub architectures: Vec<String>,
    /// What becomes of the repairs.
    pub repairs: Repairs,
    /// Whether the repairs that could change what a build does count too.
    pub unsafe_fixes: bool,
    /// The only rules to run, whatever the settings say.
    pub select: Vec<Rule>,
    /// Rules to leave out, besides those that the settings do.
    pub ignore: Vec<Rule>,
    /// Whether the rules that are off by default run.
    pub check_all: bool,
    /// Whether a warning fails the run.
    pub deny_warnings: bool,
    /// The file of accepted findings.
    pub baseline: Option<PathBuf>,
    /// What is done with that file.
    pub baseline_use: BaselineUse,
    /// Upstream's `known_bugs.yaml`.
    pub known_bugs: Option<PathBuf>,
    /// Whether a known bug that is no longer found fails the run.
    pub strict_known_bugs: bool,
    /// The folder of the custom kernels that logic may name.
    pub custom_kernels: Option<PathBuf>,
    /// The loader that files are held to.
    pub runtime: Option<Format>,
    /// The libraries that files of tuned solutions are held to, besides those among the paths.
    pub libraries: Vec<PathBuf>,
    /// The units of the GPU that such files are for.
    pub compute_units: Option<u32>,
    /// Says what their rows mean.
    pub row_query: Option<RowQuery>,
}

/// Which files are checked.
#[derive(Default, PartialEq, Eq)]
pub enum Selection {
    /// All, as the work tree has them.
    #[default]
    All,
    /// Those that the next commit would change, as the index has them.
    Staged,
    /// Those that are new or changed since the branch left this revision.
    ChangedSince(String),
}

/// What becomes of the repairs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Repairs {
    /// They are only counted.
    #[default]
    Leave,
    /// They are worked out as a patch.
    Show,
    /// They are written to the files.
    Write,
}

/// What a run does with the baseline.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BaselineUse {
    /// Leaves out the findings that it accepts.
    #[default]
    Read,
    /// Reports those too.
    Ignore,
    /// As `Read`, and drops from it what is no longer found.
    Prune,
    /// Makes it accept all present findings.
    Write,
}
