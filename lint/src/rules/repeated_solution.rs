//! ## What it does
//! Reports a solution that equals an earlier one of its file. Defaults are filled in first. The index,
//! the names, what the build takes from the header, and the stagger's details where `StaggerU` is 0 do
//! not count.
//!
//! ## Why
//! Each copy makes the library larger and slower to load, and splits the rows that a retuning should
//! move together.
//!
//! ## Bad
//! ```yaml,logic
//! Solutions:
//! - {DepthU: 32, StaggerU: 0, StaggerUStride: 0}
//! - {DepthU: 32, StaggerU: 0, StaggerUStride: 256, GlobalSplitU: 1}
//! ```
//!
//! ## Good
//! ```yaml,logic
//! Solutions:
//! - {DepthU: 32, StaggerU: 0}
//! ```

use foldhash::HashMap;

use crate::facts::solution::Summary;
use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About =
    About::new("repeated-solution", "A solution repeats an earlier one");

pub(crate) fn check(solutions: &[Summary<'_>], report: &mut Report<'_>) {
    let mut first_of = HashMap::default();
    first_of.reserve(solutions.len());
    for (position, solution) in solutions.iter().enumerate() {
        let first = *first_of.entry(solution.identity).or_insert(position);
        if first != position {
            let diagnosis =
                Diagnosis::warning(Rule::RepeatedSolution, "a solution repeats an earlier one")
                    .detail(format!("position {position} equals position {first}"));
            report.add(head(solution.map), diagnosis);
        }
    }
}
