//! ## What it does
//! Checks the `ProblemSizes` of a config. An `Exact` size has a number for each dimension, none negative,
//! and perhaps four leading dimensions; there are four dimensions if the problem is `Batched`, else three.
//! A dimension of a `Range` has one to four numbers that come to an end, or names an earlier dimension.
//!
//! ## Why
//! Tuning stops on such a size once the groups before it have run, or counts the sizes of a range for ever.
//!
//! ## Bad
//! ```yaml
//! BenchmarkProblems:
//! - - {OperationType: GEMM, DataType: h, Batched: true}
//!   - BenchmarkFinalParameters: [ProblemSizes: [Exact: [256, 256, 64]]]
//! ```
//!
//! ## Good
//! ```yaml
//! BenchmarkProblems:
//! - - {OperationType: GEMM, DataType: h, Batched: true}
//!   - BenchmarkFinalParameters: [ProblemSizes: [Exact: [256, 256, 1, 64]]]
//! ```

use gemmsmith_library::logic::Table;
use gemmsmith_schema::keys::{BenchmarkGroup, FinalParameters};
use gemmsmith_schema::yaml::Node;

use super::misspelt_key::{advice, nearest};
use crate::facts::config::{Group, parameters};
use crate::facts::numbers::Numbers;
use crate::facts::{int, items};
use crate::report::{Report, head, name};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("problem-size", "A size in a config is malformed");

const KINDS: [&str; 3] = ["Exact", "Range", "MinStride"];
const EXACT_KEYS: [&str; 7] = [
    "sizes",
    "count",
    "stridesA",
    "stridesB",
    "stridesC",
    "stridesD",
    "stridesGate",
];

pub(crate) fn check(group: &Group<'_>, report: &mut Report<'_>) {
    let Some(dimensions) = group.dimensions else {
        return;
    };
    let first = items(group.record.node(BenchmarkGroup::BenchmarkFinalParameters)).next();
    let sizes = first.and_then(|first| first.get(FinalParameters::ProblemSizes.field().name));
    for (key, value) in parameters(sizes) {
        let fault = match key.text().unwrap_or_default() {
            "Exact" if value.entries().is_some() => exact_by_keys(value, dimensions),
            "Exact" => exact(value, dimensions),
            "Range" => range(value),
            "MinStride" => (items(Some(value)).count() != dimensions)
                .then(|| format!("`MinStride` takes {dimensions} numbers")),
            other => Some(format!(
                "there is no `{}`: {}",
                name(other),
                advice(other, &KINDS)
            )),
        };
        if let Some(fault) = fault {
            let diagnosis = Diagnosis::error(Rule::ProblemSize, "a problem size is malformed");
            report.add(
                head(key),
                diagnosis.detail(fault).so(super::unknown_key::STOPS),
            );
        }
    }
}

fn exact(size: Node<'_>, dimensions: usize) -> Option<String> {
    let Some(numbers) = Numbers::read(size) else {
        return Some("`Exact` takes a list of ints, or a mapping".to_owned());
    };
    let with_strides = dimensions + Table::LEADING_DIMENSIONS;
    if numbers.len() != dimensions && numbers.len() != with_strides {
        return Some(format!(
            "it has {} numbers, but takes {dimensions}, or {with_strides} with leading dimensions",
            numbers.count()
        ));
    }
    let negative = numbers[..dimensions].iter().find(|&&number| number < 0)?;
    Some(format!("it holds {negative}"))
}

fn exact_by_keys(size: Node<'_>, dimensions: usize) -> Option<String> {
    // Upstream adds keys here, so only a slip is reported.
    for key in size.entries()?.filter_map(|(key, _)| key.text()) {
        if let Some(meant) = nearest(key, EXACT_KEYS).filter(|_| !EXACT_KEYS.contains(&key)) {
            return Some(format!(
                "`Exact` has no key `{}`: did you mean `{meant}`?",
                name(key)
            ));
        }
    }
    (items(size.get("sizes")).count() < dimensions)
        .then(|| format!("`sizes` takes {dimensions} numbers"))
}

fn range(range: Node<'_>) -> Option<String> {
    if items(Some(range)).next().is_none() {
        return Some("`Range` takes a list of dimensions".to_owned());
    }
    let mut lists = 0;
    for dimension in items(Some(range)) {
        if let Some(earlier) = int(dimension) {
            if earlier >= lists {
                return Some(format!(
                    "no dimension {earlier} stands before the one that names it"
                ));
            }
            continue;
        }
        let [first, step, growth, last] = match Numbers::read(dimension).as_deref() {
            Some(&[only]) => [only, 1, 0, only],
            Some(&[first, last]) => [first, first, 0, last],
            Some(&[first, step, last]) => [first, step, 0, last],
            Some(&[first, step, growth, last]) => [first, step, growth, last],
            _ => return Some("a dimension of `Range` takes one to four ints".to_owned()),
        };
        if step <= 0 && growth <= 0 && first <= last {
            return Some(format!("steps of {step} from {first} never pass {last}"));
        }
        lists += 1;
    }
    None
}
