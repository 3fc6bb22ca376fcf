//! ## What it does
//! Reports a `SolutionNameMin` or a `SolutionUID` that two solutions of a file share.
//!
//! ## Why
//! The merge tool and lists of known bugs tell solutions apart by these. A merge keeps one of the two, and
//! points the other's rows at it.
//!
//! ## Bad
//! ```yaml,logic
//! Solutions:
//! - {SolutionNameMin: MT64x64x32, DepthU: 32}
//! - {SolutionNameMin: MT64x64x32, DepthU: 64}
//! ```
//!
//! ## Good
//! ```yaml,logic
//! Solutions:
//! - {SolutionNameMin: MT64x64x32, DepthU: 32}
//! - {SolutionNameMin: MT64x64x64, DepthU: 64}
//! ExactLogic:
//! - [[128, 128, 1, 32], [0, 0.0]]
//! - [[128, 128, 1, 64], [1, 0.0]]
//! ```

use foldhash::HashMap;
use gemmsmith_library::logic::digest;
use gemmsmith_schema::keys::Solution;

use crate::facts::solution::Summary;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("repeated-name", "A solution's name or id is repeated");

pub(crate) fn check(solutions: &[Summary<'_>], report: &mut Report<'_>) {
    let mut first_of = HashMap::default();
    first_of.reserve(solutions.len());
    for (position, solution) in solutions.iter().enumerate() {
        let labels = [
            (Solution::SolutionNameMin.field().name, solution.name),
            (Solution::SolutionUID.field().name, solution.unique_id),
        ];
        for (which, (key, node)) in labels.into_iter().enumerate() {
            let Some(node) = node else { continue };
            let first = *first_of
                .entry((which, digest::node(node)))
                .or_insert(position);
            if first != position {
                let diagnosis =
                    Diagnosis::warning(Rule::RepeatedName, format!("a `{key}` is repeated"))
                        .detail(format!("the solution at position {first} has it too"));
                report.add(node.span(), diagnosis);
            }
        }
    }
}
