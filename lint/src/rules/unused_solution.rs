//! ## What it does
//! Reports a solution that no row of the table, and no decision tree, points to.
//! `FreeSize` and `Prediction` logic has no table,
//! and uses all.
//!
//! ## Why
//! Its kernel is compiled and shipped, and never chosen. Often the row that should point to it points to
//! its neighbour.
//!
//! ## Bad
//! ```yaml,logic
//! Solutions: [{DepthU: 32}, {DepthU: 64}]
//! ExactLogic: [[[128, 128, 1, 64], [0, 0.0]]]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! Solutions: [{DepthU: 32}]
//! ExactLogic: [[[128, 128, 1, 64], [0, 0.0]]]
//! ```

use gemmsmith_library::logic::{Table, TableKind};

use crate::facts::int;
use crate::facts::solution::Summary;
use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("unused-solution", "No row uses a solution");

pub(crate) fn check(table: &Table<'_>, solutions: &[Summary<'_>], report: &mut Report<'_>) {
    let has_rows = table.list.is_some_and(|list| list.items().is_some());
    if table.regions.is_none() && !(has_rows && table.kind.is_some_and(TableKind::has_sizes)) {
        return;
    }
    // That is reported already, and classic Tensile then goes through all of the solutions.
    if table.is_tensile && table.regions.is_none() && table.nodes().next().is_none() {
        return;
    }
    let mut is_used = vec![false; solutions.len()];
    table
        .rows()
        .filter_map(|row| row.position(solutions.len()).ok())
        .for_each(|position| is_used[position] = true);
    for position in table.tree_solutions().filter_map(int) {
        if let Some(is_used) = is_used.get_mut(position as usize) {
            *is_used = true;
        }
    }
    for (position, solution) in solutions
        .iter()
        .enumerate()
        .filter(|&(position, _)| !is_used[position])
    {
        let diagnosis = Diagnosis::warning(Rule::UnusedSolution, "no table row uses this solution")
            .detail(format!("it is at position {position}"));
        report.add(head(solution.map), diagnosis);
    }
}
