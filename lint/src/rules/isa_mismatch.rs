//! ## What it does
//! Reports a solution whose `ISA` is not that of the file's architecture. It is an error if it is no
//! chip's at all. The unsafe fix writes the header's.
//!
//! ## Why
//! The solution was copied from another target. The build overwrites the value, but upstream's check of
//! matrix instructions believes it, and so tests the wrong chip.
//!
//! ## Bad
//! ```yaml,solution
//! ISA: [9, 0, 10]
//! ```
//!
//! ## Good
//! ```yaml,solution
//! ISA: [9, 4, 2]
//! ```

use gemmsmith_schema::keys::Solution;
use gemmsmith_target::Target;
use gemmsmith_target::name::isa;

use crate::facts::numbers::Numbers;
use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new("isa-mismatch", "A solution's ISA is not the file's");

pub(crate) fn check(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    let (Some(stored), Some(name)) = (
        solution.numbers(Solution::ISA).and_then(Numbers::exactly),
        solution.header.architecture_name(),
    ) else {
        return;
    };
    // Source kernels have no ISA.
    let Some(wanted) = isa(name).filter(|&wanted| stored != wanted && stored != [0; 3]) else {
        return;
    };
    let is_one_flow_list = solution
        .own
        .node(Solution::ISA)
        .filter(|_| !solution.is_overridden(Solution::ISA))
        .is_some_and(|list| list.source().starts_with('[') && !list.source().contains('\n'));
    let is_no_chip = solution.header.architecture().is_some()
        && !Target::all_amd().any(|chip| chip.isa() == Some(stored));
    let diagnosis = Diagnosis::new(
        Rule::IsaMismatch,
        Severity::error_if(is_no_chip),
        "a solution's `ISA` is not that of the file's architecture",
    )
    .detail(format!("found {stored:?}, but {name} is {wanted:?}"))
    .so(if is_no_chip {
        "upstream's check of logic knows no such chip, and stops the build"
    } else {
        "the build overwrites it"
    })
    .unsafe_fix(is_one_flow_list.then(|| format!("{wanted:?}")));
    solution.blame(Solution::ISA, diagnosis, report);
}
