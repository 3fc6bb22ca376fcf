//! ## What it does
//! Reports a table row whose solution number is not a position in the list of solutions. Rows count
//! positions from 0; they do not name a `SolutionIndex`. So do decision trees.
//!
//! ## Why
//! Upstream's builder crashes on a number past the end. It counts a negative one from the end, and so
//! picks a solution that nobody chose.
//!
//! ## Bad
//! ```yaml,logic
//! Solutions: [{SolutionIndex: 0}]
//! ExactLogic: [[[128, 128, 1, 64], [1, 0.0]]]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! Solutions: [{SolutionIndex: 0}]
//! ExactLogic: [[[128, 128, 1, 64], [0, 0.0]]]
//! ```

use gemmsmith_library::logic::Table;
use gemmsmith_schema::yaml::Scalar;

use crate::facts::int;
use crate::report::{Report, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("dangling-row", "A row points outside the solutions");

pub(crate) fn check(table: &Table<'_>, solutions: usize, report: &mut Report<'_>) {
    for winner in table
        .rows()
        .map(|row| row.solution)
        .chain(table.tree_solutions())
    {
        let is_huge = || (winner.scalar() == Some(Scalar::HugeInt)).then_some(i64::MAX);
        let position = int(winner).or_else(is_huge);
        let Some(position) = position.filter(|position| !(0..solutions as i64).contains(position))
        else {
            continue;
        };
        let consequence = if (-(solutions as i64)..0).contains(&position) {
            "upstream's builder counts it from the end"
        } else {
            "upstream's builder crashes on it"
        };
        let diagnosis = Diagnosis::error(
            Rule::DanglingRow,
            "a table row points outside the solutions",
        )
        .detail(format!(
            "it names position {}, counted from 0, but the file has {solutions}",
            quote(winner)
        ))
        .so(consequence);
        report.add(winner.span(), diagnosis);
    }
}
