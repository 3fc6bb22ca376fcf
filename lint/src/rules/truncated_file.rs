//! ## What it does
//! Reports logic in the list layout that has fewer than its 12 items (9 in rocBLAS's), and a YAML file in a folder of
//! logic that is empty or holds no logic.
//!
//! ## Why
//! A copy that was cut short at the end of a line is still YAML. Upstream's builder fails on it with an
//! index error that does not name the file.
//!
//! ## Bad
//! ```yaml
//! - {MinimumRequiredVersion: 5.0.0}
//! - aquavanjaram
//! - gfx942
//! - [Device 74a1]
//! - {OperationType: GEMM, DataType: 0}
//! - - {SolutionIndex: 0, DepthU: 16}
//! ```
//!
//! ## Good
//! ```yaml
//! - {MinimumRequiredVersion: 5.0.0}
//! - aquavanjaram
//! - gfx942
//! - [Device 74a1]
//! - {OperationType: GEMM, DataType: 0}
//! - - {SolutionIndex: 0, DepthU: 16}
//! - [2, 3, 0, 1]
//! - - [[128, 128, 1, 64], [0, 0.0]]
//! - null
//! - null
//! - DeviceEfficiency
//! - GridBased
//! ```

use gemmsmith_schema::yaml::Span;
use gemmsmith_schema::{Family, File, Logic};

use crate::facts::placement::Placement;
use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new("truncated-file", "Logic is cut short or empty");

/// Whether the file is too short.
pub(crate) fn check_logic(logic: &Logic<'_>, report: &mut Report<'_>) -> bool {
    let root = logic.parts.map();
    let least = match logic.family() {
        Family::TensileLite => 12,
        Family::Tensile => 9,
    };
    let Some(count) = root
        .items()
        .map(Iterator::count)
        .filter(|&count| count < least)
    else {
        return false;
    };
    let last = root.items().and_then(Iterator::last).unwrap_or(root);
    let diagnosis = Diagnosis::error(
        Rule::TruncatedFile,
        "the logic is truncated, or lacks items",
    )
    .detail(format!(
        "it has {count} of the {least} items of the list layout, and this is the last"
    ))
    .so("upstream's builder fails on it");
    report.add(head(last), diagnosis);
    true
}

pub(crate) fn check_other(file: &File<'_>, placement: &Placement, report: &mut Report<'_>) {
    if placement.library_type.is_none() {
        return;
    }
    let root = file.roots().next();
    let headline = if root.is_some() {
        "this file lies among logic, but holds none"
    } else {
        "this file lies among logic, but is empty"
    };
    // The name of a library type alone does not prove that a build reads the folder.
    let severity =
        Severity::error_if(placement.target_folder.is_some() && !placement.is_named_freely);
    let diagnosis = Diagnosis::new(Rule::TruncatedFile, severity, headline)
        .so("upstream's builder reads every YAML file here as logic");
    report.add(root.map_or(Span::default(), head), diagnosis);
}
