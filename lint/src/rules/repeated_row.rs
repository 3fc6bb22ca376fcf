//! ## What it does
//! Reports a size that a table has twice. Leading dimensions do not set two sizes apart.
//! rocBLAS's tables repeat sizes freely, so there it reports a size, with its leading dimensions, that
//! is listed with different solutions, once.
//!
//! ## Why
//! The runtime uses one of the rows, and the merge tool keeps the last. A retuned row may be the one that
//! is not used.
//!
//! ## Bad
//! ```yaml,logic
//! ExactLogic:
//! - [[128, 128, 1, 64], [0, 90.0]]
//! - [[128, 128, 1, 64], [0, 95.0]]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! ExactLogic:
//! - [[128, 128, 1, 64], [0, 95.0]]
//! ```

use foldhash::{HashMap, HashSet};
use gemmsmith_library::logic::{Table, digest};

use crate::facts::{int, items};
use crate::report::{Report, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("repeated-row", "A table has a size twice");

pub(crate) fn check(table: &Table<'_>, report: &mut Report<'_>) {
    let (mut seen, length) = (HashSet::default(), table.key_length());
    seen.reserve(table.nodes().count());
    for row in table.rows() {
        let mut numbers = items(Some(row.size)).map(int);
        let mut key = [0; 8];
        let is_whole = key[..length].iter_mut().all(|slot| {
            numbers
                .next()
                .flatten()
                .map(|number| *slot = number)
                .is_some()
        });
        if is_whole && !seen.insert(key) {
            let diagnosis = Diagnosis::warning(Rule::RepeatedRow, "a table has a size twice")
                .detail(format!("an earlier row has `{}`", quote(row.size)))
                .so("only one of the rows is used");
            report.add(row.size.span(), diagnosis);
        }
    }
}

pub(crate) fn check_tensile(table: &Table<'_>, solutions: usize, report: &mut Report<'_>) {
    // The first winner of each size, until the size is reported.
    let mut winners = HashMap::default();
    for row in table.rows() {
        let Ok(position) = row.position(solutions) else {
            continue;
        };
        let winner = winners
            .entry(digest::node(row.size))
            .or_insert(Some(position));
        if let Some(first) = winner.take_if(|first| *first != position) {
            let diagnosis = Diagnosis::warning(
                Rule::RepeatedRow,
                "a table gives one size different solutions",
            )
            .detail(format!(
                "`{}` has position {first} in an earlier row, and {position} here",
                quote(row.size)
            ))
            .so("the slower row only serves problems that the faster one's solution refuses");
            report.add(row.size.span(), diagnosis);
        }
    }
}
