//! ## What it does
//! Reports a row of rocBLAS's logic whose speed is `.inf` or `.nan`.
//!
//! ## Why
//! Tuning writes that when it measures no time at all, so the row's solution won no real contest.
//! Tensile's merge tool keeps the faster of two rows, and will never replace this one.
//!
//! ## Bad
//! ```yaml,tensile
//! Library: {indexOrder: [2, 3, 0, 1], distance: Euclidean, table: [[[8, 8, 1, 8], [0, .inf]]]}
//! ```
//!
//! ## Good
//! ```yaml,tensile
//! Library: {indexOrder: [2, 3, 0, 1], distance: Euclidean, table: [[[8, 8, 1, 8], [0, 0.4]]]}
//! ```

use gemmsmith_library::logic::Table;
use gemmsmith_schema::yaml::Scalar;

use crate::report::{Report, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("infinite-speed", "A row's speed was not measured");

pub(crate) fn check(table: &Table<'_>, report: &mut Report<'_>) {
    for speed in table.rows().filter_map(|row| row.speed) {
        if matches!(speed.scalar(), Some(Scalar::Float(value)) if !value.is_finite()) {
            let diagnosis = Diagnosis::warning(Rule::InfiniteSpeed, "a row's speed is not finite")
                .detail(format!("found `{}`", quote(speed)))
                .so("its solution was not really measured, and Tensile's merge tool never replaces it");
            report.add(speed.span(), diagnosis);
        }
    }
}
