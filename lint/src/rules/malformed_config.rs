//! ## What it does
//! Reports a config whose problem has no `DataType` or a data type that does not exist, whose library type
//! does not exist, or that goes on with a second document; and a group that has an empty list of
//! candidates, `InternalSupportParams` without `CustomKernels`, or `BenchmarkFinalParameters` that do not
//! begin with `ProblemSizes` or repeat a later item.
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

use std::collections::HashSet;

use gemmsmith_schema::keys::{BenchmarkGroup, Config, FinalParameters, LibraryLogic, ProblemType};
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Keys, Record};

use super::malformed_logic::unknown_library_type;
use super::unknown_key::STOPS;
use crate::facts::config::{Group, parameters, problem_types};
use crate::facts::{data_types, items};
use crate::report::{Report, head, name};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "malformed-config",
    "A problem or a group of a config is malformed",
);

fn error(headline: &str) -> Diagnosis {
    Diagnosis::error(Rule::MalformedConfig, headline)
}

pub(crate) fn report_extra_document(root: Node<'_>, report: &mut Report<'_>) {
    report.add(
        head(root),
        error("a config goes on with a second YAML document").so(STOPS),
    );
}

pub(crate) fn check(config: &Record<'_, Config>, report: &mut Report<'_>) {
    for problem in problem_types(config) {
        if problem.get(ProblemType::DataType.field().name).is_none() {
            report.add(
                head(problem),
                error("a problem has no `DataType`").so(STOPS),
            );
        }
        data_types::check(problem, Rule::MalformedConfig, STOPS, report);
    }
    let section = config.node(Config::LibraryLogic);
    if let Some(node) =
        section.and_then(|section| section.get(LibraryLogic::LibraryType.field().name))
        && let Ok(kind) = LibraryLogic::LibraryType.read(node)
        && let Some(diagnosis) = unknown_library_type(Rule::MalformedConfig, kind)
    {
        report.add(
            node.span(),
            diagnosis.so("the logic that tuning writes cannot be loaded"),
        );
    }
}

pub(crate) fn check_group(group: &Group<'_>, report: &mut Report<'_>) {
    let mut add = |span, headline: &str| report.add(span, error(headline).so(STOPS));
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
    let mut seen = HashSet::new();
    for (key, value) in parameters(record.node(BenchmarkGroup::BenchmarkFinalParameters)).skip(1) {
        let known = key
            .text()
            .filter(|&key| FinalParameters::scope().find(key).is_some());
        if let Some(text) = known.filter(|_| items(Some(value)).next().is_some())
            && text != FinalParameters::ProblemSizes.field().name
            && !seen.insert(text)
        {
            add(key.span(), &format!("`{text}` is given twice"));
        }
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
