//! ## What it does
//! Reports logic that lacks a required part, names a library type that does not exist, has no table
//! where its type needs one, has a data type that does not exist, or goes on with a second document.
//! Logic without solutions or rows gets a warning.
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

use gemmsmith_schema::keys::{LogicDict, ProblemType};
use gemmsmith_schema::yaml::{Error, Node, Scalar};
use gemmsmith_schema::{Keys, Logic};

use super::misspelt_key::nearest;
use crate::facts::defaults::MAX_VALUE_BYTES;
use crate::facts::header::LIBRARY_TYPES;
use crate::facts::items;
use crate::report::{Report, head, name, quote};
use crate::{Diagnosis, Header, Rule};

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

pub(crate) fn check(logic: &Logic<'_>, header: &Header, report: &mut Report<'_>) {
    let (parts, top) = (&logic.parts, head(logic.parts.map()));
    for (index, field) in LogicDict::scope().fields.iter().enumerate() {
        if field.required && parts.node_at(index).is_none() {
            report.add(top, error(format!("`{}` is missing", field.name)).so(STOPS));
        }
    }
    if let Some(problem) = parts
        .node(LogicDict::ProblemType)
        .filter(|problem| problem.entries().is_some())
    {
        check_data_type(problem, header, report);
    }
    if let Some(solutions) = parts
        .node(LogicDict::Solutions)
        .filter(|list| list.items().is_some_and(|mut items| items.next().is_none()))
    {
        report.add(
            solutions.span(),
            Diagnosis::warning(Rule::MalformedLogic, "the logic has no solutions"),
        );
    }
    let Some((kind, span)) = &header.library_type else {
        return;
    };
    if !LIBRARY_TYPES.contains(&kind.as_str())
        && parts.node(LogicDict::Library).is_none_or(Node::is_null)
    {
        let advice = nearest(kind, LIBRARY_TYPES).map_or(
            format!("the types are {}", LIBRARY_TYPES.join(", ")),
            |meant| format!("did you mean `{meant}`?"),
        );
        report.add(
            *span,
            error(format!("there is no library type `{}`", name(kind)))
                .detail(advice)
                .so("the library cannot be built or loaded"),
        );
    }
    let has_own_table = parts
        .node(LogicDict::Library)
        .is_some_and(|library| !library.is_null());
    if matches!(
        kind.as_str(),
        "Equality" | "GridBased" | "Euclidean" | "Range"
    ) && !has_own_table
    {
        let table = parts.node(LogicDict::ExactLogic);
        if table.is_none_or(Node::is_null) {
            report.add(
                table.map_or(*span, Node::span),
                error(format!("logic of the type `{kind}` has no size table"))
                    .so("no solution can be chosen"),
            );
        } else if let Some(table) =
            table.filter(|table| table.items().is_some() && items(Some(*table)).next().is_none())
        {
            report.add(
                table.span(),
                Diagnosis::warning(Rule::MalformedLogic, "the size table is empty"),
            );
        }
    }
}

fn check_data_type(problem: Node<'_>, header: &Header, report: &mut Report<'_>) {
    let key = ProblemType::DataType.field().name;
    let is_known = header
        .problem
        .as_ref()
        .is_some_and(|problem| problem.core.data.is_some());
    match problem.get(key) {
        None => report.add(
            head(problem),
            error(format!("`{key}` is missing from `ProblemType`")).so(STOPS),
        ),
        // Numbers a little past the last known one may be types that are newer than this program.
        Some(node) if !is_known && matches!(node.scalar(), Some(Scalar::Int(..0 | 64..))) => {
            report.add(
                node.span(),
                error(format!("`{key}` is no data type"))
                    .detail(format!("found `{}`", quote(node)))
                    .so(STOPS),
            );
        }
        Some(_) => {}
    }
}
