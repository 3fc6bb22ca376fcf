//! ## What it does
//! Warns of a row whose solution is never used, because another row has the same key and another solution.
//! [Files of tuned solutions](lint.md#files-of-tuned-solutions) lists each runtime's key and which row wins.
//!
//! ## Why
//! hipBLASLt's key has no bias, activation or leading dimension, so problems that were tuned apart share one winner.
//!
//! ## Bad
//! ```csv
//! N,N,512,64,1,512,1,0,512,512,512,f32_r,f32_r,f32_r,7
//! N,N,512,64,1,512,1,0,512,512,512,f32_r,f32_r,f32_r,9
//! ```
//!
//! ## Good
//! ```csv
//! N,N,512,64,1,512,1,0,512,512,512,f32_r,f32_r,f32_r,7
//! N,N,512,64,1,512,1,1,512,512,512,f32_r,f32_r,f32_r,9
//! ```

use std::collections::BTreeSet;

use gemmsmith_library::overrides::Overrides;

use crate::report::Report;
use crate::rule::About;
use crate::tuned::span;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "override-repeat",
    "Two rows of tuned solutions are for one problem",
);

/// `passed_over` has the lines whose solutions the runtime does not find.
pub(crate) fn check(overrides: &Overrides, passed_over: &BTreeSet<usize>, report: &mut Report<'_>) {
    for rows in overrides.repeats() {
        let mut rows = (rows.into_iter()).filter(|row| !passed_over.contains(&row.line));
        let Some(winner) = rows.next() else {
            continue;
        };
        for row in rows.filter(|row| row.solution != winner.solution) {
            let headline = "another row has the same key";
            let diagnosis = Diagnosis::warning(Rule::OverrideRepeat, headline)
                .detail(format!("line {}", winner.line))
                .so("this row's solution is never used");
            report.add(span(&row.span), diagnosis);
        }
    }
}
