//! ## What it does
//! Reports logic that lacks a required part; names a library type, a metric, a data type or a CU count that
//! does not exist; has no table or no usable index order where its type needs them; or goes on with a second
//! document. Logic without solutions or rows gets a warning, as does the number of a data type that may
//! be newer than this program. An Equality table without rows is an error for rocBLAS, `rocm-6.4` and `rocm-7.1`,
//! which crash on it.
//!
//! In rocBLAS's logic it also reports a problem type that Tensile refuses, indices that contradict the
//! transposes, a solution without `KernelLanguage` or `ProblemType`, and a decision tree that leads nowhere.
//!
//! ## Why
//! Upstream's builder stops on a missing part. It passes an unknown library type on to the runtime,
//! which then cannot load the library.
//!
//! ## Bad
//! ```yaml,logic
//! LibraryType: Gridbased
//! ```
//!
//! ## Good
//! ```yaml,logic
//! LibraryType: GridBased
//! ```

pub(crate) mod tensile;

use gemmsmith_library::logic::{Header, Table, TableKind, View};
use gemmsmith_schema::keys::{LogicDict, ProblemType};
use gemmsmith_schema::yaml::{Error, Node, Span};
use gemmsmith_schema::{Family, FormatSet, Keys, Logic, Record};

use super::misspelt_key::advice;
use crate::facts::data_types;
use crate::facts::defaults::MAX_VALUE_BYTES;
use crate::facts::numbers::Numbers;
use crate::report::{Report, head, name};
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new(
    "malformed-logic",
    "Logic lacks a part, or names an unknown library type",
);

const METRICS: [&str; 6] = [
    "DeviceEfficiency",
    "CUEfficiency",
    "Experimental",
    "ExperimentalDTree",
    "ExperimentalMLP",
    "ExperimentalStreamK",
];
const UNLOADABLE: &str = "the library cannot be built or loaded";
const STOPS: &str = "upstream's builder fails on it";

fn error(headline: impl Into<String>) -> Diagnosis {
    Diagnosis::error(Rule::MalformedLogic, headline)
}

pub(crate) fn report_unreadable_header(cause: Error, report: &mut Report<'_>) {
    report.add(cause.span, error(cause.message).so(STOPS));
}

pub(crate) fn report_extra_document(root: Node<'_>, report: &mut Report<'_>) {
    report.add(
        head(root),
        error("logic goes on with a second YAML document")
            .so("upstream reads one document from each file"),
    );
}

pub(crate) fn report_oversized_default(value: Node<'_>, report: &mut Report<'_>) {
    let diagnosis = error("a value of `DefaultSolution` is too large")
        .detail(format!("the limit is {MAX_VALUE_BYTES} bytes"))
        .so("the solutions are checked without it");
    report.add(head(value), diagnosis);
}

pub(crate) fn check(
    View {
        logic,
        header,
        table,
        ..
    }: &View<'_>,
    report: &mut Report<'_>,
) {
    let parts = &logic.parts;
    report_missing(parts, report);
    if let Some(problem) = parts
        .node(LogicDict::ProblemType)
        .filter(|problem| problem.entries().is_some())
    {
        let key = ProblemType::DataType.field().name;
        if problem.get(key).is_none() {
            report.add(
                head(problem),
                error(format!("`{key}` is missing from `ProblemType`")).so(STOPS),
            );
        }
        data_types::check(problem, Rule::MalformedLogic, STOPS, report);
    }
    check_choices(logic, header, &METRICS, report);
    match &header.library_type {
        Some((_, span)) if let Some(kind) = table.kind.filter(|kind| kind.has_sizes()) => {
            check_table(kind, *span, table, report)
        }
        Some((kind, span)) if kind == TableKind::EXPLICIT => {
            let diagnosis =
                error("the library type `Matching` needs a `Library` with a `distance`");
            report.add(*span, diagnosis.so(STOPS));
        }
        Some((kind, span)) if parts.node(LogicDict::Library).is_none_or(Node::is_null) => {
            if let Some(diagnosis) = unknown_library_type(Rule::MalformedLogic, kind) {
                report.add(*span, diagnosis.so(UNLOADABLE));
            }
        }
        _ => {}
    }
}

fn report_missing<K: Keys>(record: &Record<'_, K>, report: &mut Report<'_>) {
    for (index, field) in K::scope().fields.iter().enumerate() {
        if field.required && record.node_at(index).is_none() {
            report.add(
                head(record.map()),
                error(format!("`{}` is missing", field.name)).so(STOPS),
            );
        }
    }
}

/// What holds for both families.
fn check_choices(logic: &Logic<'_>, header: &Header, metrics: &[&str], report: &mut Report<'_>) {
    let parts = &logic.parts;
    if let Some(solutions) = parts
        .node(LogicDict::Solutions)
        .filter(|list| list.items().is_some_and(|mut items| items.next().is_none()))
    {
        report.add(
            solutions.span(),
            Diagnosis::warning(Rule::MalformedLogic, "the logic has no solutions"),
        );
    }
    if let (Some(node), Ok(Some(metric))) = (
        parts.node(LogicDict::PerfMetric),
        parts.get(LogicDict::PerfMetric),
    ) && !metric.is_empty()
        && !metrics.contains(&metric)
    {
        let diagnosis = error(format!("there is no metric `{}`", name(metric)));
        report.add(
            node.span(),
            diagnosis.detail(advice(metric, metrics)).so(UNLOADABLE),
        );
    }
    if let Some((count, span)) = header
        .cu_count
        .filter(|(count, _)| !(1..=i32::MAX.into()).contains(count))
    {
        let diagnosis = error("no chip has this `CUCount`").detail(format!("found {count}"));
        report.add(span, diagnosis.so("the runtime never picks this logic"));
    }
}

/// The error, under `rule`, for a library type that upstream does not know.
pub(super) fn unknown_library_type(rule: Rule, kind: &str) -> Option<Diagnosis> {
    let types: Vec<_> = TableKind::all()
        .map(TableKind::name)
        .chain([TableKind::EXPLICIT])
        .collect();
    (!types.contains(&kind)).then(|| {
        Diagnosis::error(rule, format!("there is no library type `{}`", name(kind)))
            .detail(advice(kind, &types))
    })
}

fn empty_table(kind: TableKind, table: &Table<'_>, report: &Report<'_>) -> Diagnosis {
    let crashing = kind.crashes_if_empty();
    let runtime = report.runtime().or(table.is_tensile.then(tensile::runtime));
    let diagnosis = Diagnosis::warning(Rule::MalformedLogic, "the size table is empty");
    let unless = "unless another file gives it rows";
    match runtime {
        Some(runtime) if runtime.knows(crashing) => Diagnosis {
            severity: Severity::error_if(runtime.host.is_some()),
            ..diagnosis.so(format!("the runtime {runtime} crashes on it, {unless}"))
        },
        None if !crashing.is_empty() => {
            let loaders = crashing
                .iter()
                .filter(|each| each.family != Family::Tensile);
            let names = FormatSet::from_iter(loaders).listed("and", |each| each.to_string());
            diagnosis.so(format!("the runtimes {names} crash on it, {unless}"))
        }
        _ => diagnosis,
    }
}

fn check_table(kind: TableKind, span: Span, table: &Table<'_>, report: &mut Report<'_>) {
    let Some(rows) = table.list else {
        let diagnosis = error(format!("logic of the type `{kind}` has no size table"));
        return report.add(span, diagnosis.so("no solution can be chosen"));
    };
    if rows.items().is_some_and(|mut rows| rows.next().is_none()) {
        report.add(rows.span(), empty_table(kind, table, report));
    }
    let usual = kind.usual_order();
    // The builder reads 2 as M, 3 as N and 1 as K, and can do without the batch.
    let needed = if table.is_range() { usual } else { &[1, 2, 3] };
    let is_usable = |order| {
        Numbers::read(order).is_none_or(|order| {
            let is_named = |index| order.contains(index);
            // Classic Tensile makes a key of whichever it finds.
            needed.iter().all(is_named) || (table.is_tensile && needed.iter().any(is_named))
        })
    };
    if !table.order.is_some_and(is_usable) {
        let diagnosis = error("the index order does not name every dimension of the table")
            .detail(format!("the usual one is `{usual:?}`"));
        report.add(
            table.order.map_or(span, Node::span),
            diagnosis.so(UNLOADABLE),
        );
    }
}
