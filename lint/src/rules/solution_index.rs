//! ## What it does
//! Reports a `SolutionIndex` that is repeated, or is not the solution's position in the list. The unsafe
//! fix writes the position; it changes the indices in the built library.
//!
//! ## Why
//! The builder resolves rows by position and renumbers in silence, while the merge tool goes by the index
//! in one of its passes. When the two differ, a merge can point rows at the wrong solution.
//!
//! ## Bad
//! ```yaml,logic
//! Solutions: [{SolutionIndex: 1}]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! Solutions: [{SolutionIndex: 0}]
//! ```

use foldhash::HashSet;

use crate::facts::solution::Summary;
use crate::report::{Report, rewrite};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "solution-index",
    "A SolutionIndex is repeated or out of place",
);

pub(crate) fn check(solutions: &[Summary<'_>], report: &mut Report<'_>) {
    let mut seen = HashSet::default();
    for (position, solution) in solutions.iter().enumerate() {
        let Some((node, index)) = solution.index else {
            continue;
        };
        let is_repeat = !seen.insert(index);
        let is_misplaced = index != position as i64;
        if is_repeat || is_misplaced {
            let headline = if is_repeat {
                "a `SolutionIndex` is repeated"
            } else {
                "a `SolutionIndex` is not the solution's position"
            };
            let diagnosis = Diagnosis::warning(Rule::SolutionIndex, headline)
                .detail(format!("found {index} at position {position}"))
                .so("table rows go by the position")
                .unsafe_fix(rewrite(node, position).filter(|_| is_misplaced));
            report.add(node.span(), diagnosis);
        }
    }
}
