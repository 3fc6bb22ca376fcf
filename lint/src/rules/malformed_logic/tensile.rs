//! The rule for classic Tensile's logic.

use gemmsmith_library::logic::{Indices, TableKind, View};
use gemmsmith_schema::keys::{
    DecisionNode, DecisionRegion, DecisionTree, LogicDict, TensileLogicDict, TensileProblemType,
    TensileSolution, TensileTable, Version,
};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{DECISION_TREE, Family, Format, FormatSet, Keys, Record};

use super::{STOPS, UNLOADABLE, advice, check_choices, check_table, error, report_missing};
use crate::Severity;
use crate::facts::{int, items};
use crate::report::{Report, head, name};

const METRICS: [&str; 4] = [
    "DeviceEfficiency",
    "CUEfficiency",
    "ExperimentalGrid",
    "ExperimentalDTree",
];

/// The one runtime that such logic can be for.
pub(crate) fn runtime() -> Format {
    const { FormatSet::of_family(Family::Tensile).oldest().unwrap() }
}

/// Tensile has convolutions too, which no rocBLAS ships.
pub(crate) fn is_convolution(problem: Node<'_>) -> bool {
    let operation = problem.get(TensileProblemType::OperationType.field().name);
    (operation.and_then(Node::text)).is_some_and(|name| name.starts_with("Convolution"))
}

pub(crate) fn check(view: &View<'_>, report: &mut Report<'_>) {
    let (logic, header) = (&view.logic, &view.header);
    let root = logic.parts.map();
    require::<TensileLogicDict>(root, report);
    if let Some(version) = root.items().and_then(|mut items| items.next()) {
        require::<Version>(version, report);
    }
    if let Some(problem) = logic.parts.node(LogicDict::ProblemType) {
        check_problem(view, problem, report);
    }
    check_choices(logic, header, &METRICS, report);
    if let Some((value, span)) = header.is_apu.filter(|(value, _)| !matches!(value, 0 | 1)) {
        let diagnosis = error("`IsAPU` is neither 0 nor 1").detail(format!("found {value}"));
        report.add(span, diagnosis.so("the runtime never picks this logic"));
    }
    check_library(view, report);
}

pub(crate) fn check_solution(solution: &Record<'_, TensileSolution>, report: &mut Report<'_>) {
    for index in [
        TensileSolution::KernelLanguage.index(),
        TensileSolution::ProblemType.index(),
    ] {
        if solution.node_at(index).is_none() {
            let key = TensileSolution::scope().fields[index].name;
            report.add(
                head(solution.map()),
                error(format!("`{key}` is missing from a solution")).so(STOPS),
            );
        }
    }
}

/// Reports the required keys that `map` lacks. Anything but a map is another rule's.
fn require<K: Keys>(map: Node<'_>, report: &mut Report<'_>) -> Option<()> {
    report_missing(&Record::<K>::read(map).ok()?, report);
    Some(())
}

fn check_problem(view: &View<'_>, problem: Node<'_>, report: &mut Report<'_>) {
    if is_convolution(problem) {
        return;
    }
    match view
        .tensile_problem()
        .and_then(|own| Ok((own, Indices::as_written(problem)?)))
    {
        Ok((own, written)) if own.indices.operation() != written.operation() => {
            let place = problem.get(TensileProblemType::IndexAssignmentsA.field().name);
            let diagnosis = error("the indices of `ProblemType` contradict its transposes")
                .detail(format!(
                    "they give `{}`, not `{}`",
                    written.name(),
                    own.indices.name()
                ))
                .so("the library offers the solutions to problems that they refuse");
            report.add(head(place.unwrap_or(problem)), diagnosis);
        }
        Ok(_) => {}
        Err(cause) => report_unless_blamed(cause, problem, report),
    }
}

/// A wrong type is another rule's.
fn report_unless_blamed(cause: Error, problem: Node<'_>, report: &mut Report<'_>) {
    let mut errors = report
        .findings
        .iter()
        .filter(|each| each.diagnosis.severity == Severity::Error);
    if !errors.any(|each| each.span == cause.span) {
        let span = if cause.span == problem.span() {
            head(problem)
        } else {
            cause.span
        };
        report.add(span, error(cause.message).so(STOPS));
    }
}

fn check_library(
    View {
        logic,
        header,
        table,
        ..
    }: &View<'_>,
    report: &mut Report<'_>,
) {
    let Some((stated, span)) = &header.library_type else {
        return;
    };
    if !logic.is_list() {
        let library = logic.parts.node(LogicDict::Library);
        let (wanted, fits) = match table.regions {
            Some(regions) => ("list", regions.items().is_some()),
            None if table.is_explicit => (
                "mapping",
                library.is_none_or(|map| require::<TensileTable>(map, report).is_some()),
            ),
            None if stated == DECISION_TREE => return,
            None => {
                let diagnosis = error(format!("there is no library type `{}`", name(stated)));
                let choices = [TableKind::EXPLICIT, DECISION_TREE];
                return report.add(*span, diagnosis.detail(advice(stated, &choices)).so(STOPS));
            }
        };
        if !fits {
            report.add(
                *span,
                error(format!("this library type needs a {wanted} as `Library`")).so(STOPS),
            );
        }
        items(table.regions).for_each(|region| check_region(region, report));
        if table.regions.is_some() || stated == TableKind::EXPLICIT {
            return;
        }
    }
    let distances = TableKind::all().filter(|&kind| kind.has_sizes() && kind != TableKind::Range);
    match table
        .kind
        .filter(|kind| distances.clone().any(|each| each == *kind))
    {
        // A null in place of either is a wrong type.
        Some(_) if table.list.is_none() || table.order.is_none() => {}
        Some(kind) => check_table(kind, *span, table, report),
        None => {
            let choices: Vec<_> = distances.map(TableKind::name).collect();
            let diagnosis = error(format!("there is no distance `{}`", name(stated)));
            report.add(
                *span,
                diagnosis.detail(advice(stated, &choices)).so(UNLOADABLE),
            );
        }
    }
}

fn check_region(region: Node<'_>, report: &mut Report<'_>) {
    require::<DecisionRegion>(region, report);
    let features = items(region.get(DecisionRegion::features.field().name)).count() as i64;
    for tree in items(region.get(DecisionRegion::trees.field().name)) {
        require::<DecisionTree>(tree, report);
        let nodes = items(tree.get(DecisionTree::tree.field().name));
        let count = nodes.clone().count() as i64;
        for (position, node) in (0..).zip(nodes) {
            require::<DecisionNode>(node, report);
            // -1 and -2 are the answers, and only steps forward are sure to reach one.
            let leads_on =
                |next: i64| (-2..0).contains(&next) || (position + 1..count).contains(&next);
            for key in [
                DecisionNode::featureIdx,
                DecisionNode::nextIdxLTE,
                DecisionNode::nextIdxGT,
            ] {
                let is_feature = key.index() == DecisionNode::featureIdx.index();
                let fits = |number| {
                    if is_feature {
                        (0..features).contains(&number)
                    } else {
                        leads_on(number)
                    }
                };
                if let Some(value) = node
                    .get(key.field().name)
                    .filter(|&value| !int(value).is_none_or(fits))
                {
                    let diagnosis = error(format!(
                        "`{}` of a decision tree points nowhere",
                        key.field().name
                    ));
                    report.add(
                        value.span(),
                        diagnosis.so("the runtime reads out of bounds, or goes in circles"),
                    );
                }
            }
        }
    }
}
