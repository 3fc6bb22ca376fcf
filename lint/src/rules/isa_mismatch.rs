//! ## What it does
//! Reports a solution whose `ISA` is not that of the file's architecture. The unsafe fix writes the
//! header's.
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

use crate::facts::architecture::isa;
use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::{Diagnosis, Rule};

pub(crate) fn check(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    let (Some(stored), Some(name)) = (
        solution.ints::<3>(Solution::ISA),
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
        .is_some_and(|list| list.source().starts_with('[') && !list.source().contains('\n'));
    let diagnosis = Diagnosis::warning(
        Rule::IsaMismatch,
        "a solution's `ISA` is not that of the file's architecture",
    )
    .detail(format!("found {stored:?}, but {name} is {wanted:?}"))
    .so("the build overwrites it")
    .unsafe_fix(is_one_flow_list.then(|| format!("{wanted:?}")));
    report.add(solution.span(Solution::ISA), diagnosis);
}
