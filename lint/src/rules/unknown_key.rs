//! ## What it does
//! Reports a key of a tuning config that is unknown or stands in the wrong section, and says where it
//! belongs. It is an error among the parameters, and a warning in sections where upstream ignores
//! unknown keys. Global parameters that upstream has removed since October 2024 are warnings too.
//!
//! ## Why
//! Tuning stops at an unknown parameter. In `ProblemType` and `LibraryLogic` it drops the key in
//! silence, and tunes something other than what was asked for.
//!
//! ## Bad
//! ```yaml
//! GlobalParameters:
//!   DepthU: 32
//! ```
//!
//! ## Good
//! ```yaml
//! GlobalParameters:
//!   NumWarmups: 32
//! ```

use gemmsmith_schema::keys::{
    BenchmarkGroup, Config, FinalParameters, GlobalParameters, InternalSupportParams, LibraryLogic,
    ProblemType, Solution,
};
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{FileKind, Format, Keys, Scope};

use crate::facts::scopes;
use crate::report::{Report, name};
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About =
    About::new("unknown-key", "A config has an unknown or misplaced key");

pub(crate) const STOPS: &str = "tuning stops on it";
pub(crate) const IGNORED: &str = "upstream ignores it in silence";

/// What comes of a key or a value that only the oldest builder takes.
pub(super) fn retirement() -> String {
    let (then, now) = (Format::OLDEST.period, Format::NEWEST.period);
    format!("upstream took it in {then}, and stops on it in {now}")
}

/// Global parameters of the oldest builder that the newest lacks.
const RETIRED_GLOBALS: &str = "AMDGPUArchPath AssemblerPath BenchmarkDataPath BenchmarkProblemsPath ClientArgs \
    ClientBuildPath CodeFromFiles CurrentISA CustomKernelDirectory DeviceLDS EmbedLibrary EnableAsserts EnableDebugA \
    EnableDebugB EnableDebugC EnableHalf ExitAfterKernelGen ExpandRanges ExpectedValueC ForceCExpectedValue \
    GenerateManifestAndExit IndexChars LibraryClientPath LibraryLogicPath LibraryPrintDebug MaxFileName MaxLDS MergeFiles \
    MinKForGSU NewClient NumMergedFiles PackageLibrary Platform PrintIndexAssignments PrintTiming Profiler ROCmSMIPath \
    SaveTemps ScriptPath ShortNames SortProblems SourcePath SplitGSU SupportedISA UnrollLoopEfficiencyEnable \
    ValidateLibrary WavefrontWidth WorkingPath";

pub(crate) fn is_retired(scope: &Scope, key: &str) -> bool {
    match scope.name {
        scopes::CANDIDATES | scopes::GROUP_MEMBER => {
            Solution::scope().find(key).is_some_and(|index| {
                Solution::scope().fields[index]
                    .defaults
                    .get(Format::OLDEST)
                    .is_some()
            })
        }
        name => {
            name == GlobalParameters::scope().name
                && RETIRED_GLOBALS.split(' ').any(|each| each == key)
        }
    }
}

/// Whether upstream stops at an unknown key here.
pub(crate) fn is_refused(scope: &Scope, kind: FileKind) -> bool {
    let checked = [GlobalParameters::scope(), InternalSupportParams::scope()];
    kind == FileKind::Config
        && (scopes::holds_parameters(scope) || checked.iter().any(|each| each.name == scope.name))
}

pub(crate) fn check(key: Node<'_>, scope: &Scope, kind: FileKind, report: &mut Report<'_>) {
    let Some(text) = key.text().filter(|_| kind == FileKind::Config) else {
        return;
    };
    let sections = [
        (GlobalParameters::scope(), "under `GlobalParameters`"),
        (ProblemType::scope(), "in the problem type"),
        (LibraryLogic::scope(), "under `LibraryLogic`"),
        (
            InternalSupportParams::scope(),
            "under `InternalSupportParams`",
        ),
        (FinalParameters::scope(), "under `BenchmarkFinalParameters`"),
        (BenchmarkGroup::scope(), "in a group of `BenchmarkProblems`"),
        (Config::scope(), "at the top level"),
    ];
    let field = Solution::scope()
        .find(text)
        .map(|index| &Solution::scope().fields[index]);
    let is_parameter = field.is_some_and(|field| !field.derived);
    let home = sections
        .iter()
        .find(|(section, _)| section.find(text).is_some())
        .map(|&(_, home)| home);
    let home = home.or(is_parameter.then_some("under `ForkParameters`"));
    // The top level is where authors keep anchors and notes.
    if scope.name == Config::scope().name && home.is_none() {
        return;
    }
    let (text, is_refused) = (name(text), is_refused(scope, kind));
    let consequence = if is_refused { STOPS } else { IGNORED };
    let diagnosis = if is_retired(scope, &text) {
        Diagnosis::warning(
            Rule::UnknownKey,
            format!("`{text}` is no longer a parameter"),
        )
        .so(retirement())
    } else if let Some(home) = home {
        Diagnosis::new(
            Rule::UnknownKey,
            Severity::error_if(is_refused),
            format!("`{text}` is in the wrong section"),
        )
        .detail(format!("it belongs {home}"))
        .so(consequence)
    } else {
        Diagnosis::new(
            Rule::UnknownKey,
            Severity::error_if(is_refused),
            format!("`{text}` is not a known key"),
        )
        .so(consequence)
    };
    report.add(key.span(), diagnosis);
}
