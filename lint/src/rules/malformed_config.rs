//! ## What it does
//! Reports a group of a config that has an empty list of candidates, `InternalSupportParams` without
//! `CustomKernels`, or `BenchmarkFinalParameters` that do not begin with `ProblemSizes`.
//!
//! ## Why
//! Tuning stops on each, sometimes only after the groups before it have run for hours.
//!
//! ## Bad
//! ```yaml
//! BenchmarkProblems:
//! - - {OperationType: GEMM, DataType: h}
//!   - ForkParameters: [DepthU: []]
//! ```
//!
//! ## Good
//! ```yaml
//! BenchmarkProblems:
//! - - {OperationType: GEMM, DataType: h}
//!   - ForkParameters: [DepthU: [32, 64]]
//! ```

use gemmsmith_schema::keys::{BenchmarkGroup, FinalParameters};

use crate::facts::config::{Group, parameters};
use crate::facts::items;
use crate::report::{Report, head, name};
use crate::{Diagnosis, Rule};

pub(crate) fn check(group: &Group<'_>, report: &mut Report<'_>) {
    let mut add = |span, headline: &str| {
        report.add(
            span,
            Diagnosis::error(Rule::MalformedConfig, headline).so(super::unknown_key::STOPS),
        )
    };
    for (key, value) in group.lists().into_iter().flat_map(parameters) {
        let is_empty = value
            .items()
            .is_some_and(|mut candidates| candidates.next().is_none());
        if let Some(key) = key.text().filter(|&key| is_empty && key != "Groups") {
            add(value.span(), &format!("`{}` has no candidates", name(key)));
        }
    }
    let record = &group.record;
    if let Some(support) = record
        .node(BenchmarkGroup::InternalSupportParams)
        .filter(|support| {
            support
                .entries()
                .is_some_and(|mut entries| entries.next().is_some())
        })
        && items(record.node(BenchmarkGroup::CustomKernels))
            .next()
            .is_none()
    {
        add(
            head(support),
            "`InternalSupportParams` is only allowed with `CustomKernels`",
        );
    }
    if let Some(first) = items(record.node(BenchmarkGroup::BenchmarkFinalParameters)).next()
        && first.entries().is_some()
        && first
            .get(FinalParameters::ProblemSizes.field().name)
            .is_none()
    {
        add(
            head(first),
            "`BenchmarkFinalParameters` must begin with `ProblemSizes`",
        );
    }
}
