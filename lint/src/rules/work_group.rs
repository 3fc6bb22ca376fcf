//! ## What it does
//! Checks a `WorkGroup`: three positive numbers, the last a power of two up to 256 or 96, and their
//! product a multiple of 32 up to 1,024.
//!
//! ## Why
//! No GPU launches any other, and upstream's checks of logic and of configs stop on it.
//!
//! ## Bad
//! ```yaml,solution
//! WorkGroup: [64, 32, 1]
//! ```
//!
//! ## Good
//! ```yaml,solution
//! WorkGroup: [64, 4, 1]
//! ```

use gemmsmith_schema::keys::Solution;

use crate::facts::config::Group;
use crate::facts::numbers::Numbers;
use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("work-group", "A work group is impossible");

const DEPTHS: [i64; 10] = [1, 2, 4, 8, 16, 32, 64, 96, 128, 256];

pub(crate) fn check_solution(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    if let Some(diagnosis) = solution.numbers(Solution::WorkGroup).and_then(diagnose) {
        solution.blame(Solution::WorkGroup, diagnosis, report);
    }
}

pub(crate) fn check_group(group: &Group<'_>, report: &mut Report<'_>) {
    for candidate in group.candidates(Solution::WorkGroup) {
        if let Some(diagnosis) = Numbers::read(candidate).and_then(diagnose) {
            report.add(candidate.span(), diagnosis);
        }
    }
}

fn diagnose(numbers: Numbers) -> Option<Diagnosis> {
    let numbers = &numbers[..];
    let threads = numbers
        .iter()
        .fold(1_i64, |product, &number| product.saturating_mul(number));
    let fault = match *numbers {
        [(1..), (1..), depth] if !DEPTHS.contains(&depth) => {
            format!("{numbers:?} splits K {depth} ways, but that takes one of {DEPTHS:?}")
        }
        [(1..), (1..), _] if threads > 1024 || threads % 32 != 0 => {
            format!("{numbers:?} is {threads} threads, but it takes a multiple of 32 up to 1024")
        }
        [(1..), (1..), _] => return None,
        _ => "it must be three positive numbers".to_owned(),
    };
    Some(
        Diagnosis::error(Rule::WorkGroup, "`WorkGroup` is not a possible work group").detail(fault),
    )
}
