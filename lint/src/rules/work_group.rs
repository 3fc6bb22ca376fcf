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

use gemmsmith_schema::Readable;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Span;

use crate::facts::config::Group;
use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::{Diagnosis, Rule};

const DEPTHS: [i64; 10] = [1, 2, 4, 8, 16, 32, 64, 96, 128, 256];

pub(crate) fn check_solution(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    if let Some(numbers) = solution.stated(Solution::WorkGroup) {
        check(&numbers, solution.span(Solution::WorkGroup), report);
    }
}

pub(crate) fn check_group(group: &Group<'_>, report: &mut Report<'_>) {
    for candidate in group.candidates(Solution::WorkGroup) {
        if let Ok(numbers) = Vec::<i64>::read(candidate) {
            check(&numbers, candidate.span(), report);
        }
    }
}

fn check(numbers: &[i64], span: Span, report: &mut Report<'_>) {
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
        [(1..), (1..), _] => return,
        _ => "it must be three positive numbers".to_owned(),
    };
    report.add(
        span,
        Diagnosis::error(Rule::WorkGroup, "`WorkGroup` is not a possible work group").detail(fault),
    );
}
