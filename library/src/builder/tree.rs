//! The selection tree over a set of units. Every sort is stable, as upstream's are.

use gemmsmith_schema::wire::{Map, Node, Predicate, Property, Row};

use super::naming::file_stem;
use super::predicates;
use super::table::Table;
use super::unit::Unit;
use crate::Error;

use crate::logic::problem::Problem;

/// Groups units by a key, in the order in which the keys first appear.
pub(super) fn group<'u, U, K: PartialEq>(
    units: &[&'u U],
    key: impl Fn(&'u U) -> K,
) -> Vec<(K, Vec<&'u U>)> {
    let mut groups: Vec<(K, Vec<&U>)> = Vec::new();
    for &unit in units {
        let key = key(unit);
        match groups.iter_mut().find(|(existing, _)| *existing == key) {
            Some((_, members)) => members.push(unit),
            None => groups.push((key, vec![unit])),
        }
    }
    groups
}

pub(super) fn stem(unit: &Unit) -> String {
    let metric = (unit.metric != Predicate::TruePred).then(|| unit.metric.tag());
    file_stem(&unit.written_problem, metric, &unit.hardware)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaves {
    Tables,
    Placeholders,
}

/// The whole tree, from the device down.
pub(super) fn master(units: &[&Unit], leaves: Leaves) -> Result<Node, Error> {
    let mut devices = group(units, |unit| unit.hardware.predicate());
    devices.sort_by_key(|(_, units)| units[0].hardware.order());
    let row = |(predicate, units): (Predicate, Vec<&Unit>)| {
        let operations = group(&units, |unit| unit.written_problem.operation());
        let map = operations
            .into_iter()
            .map(|(operation, units)| Ok((operation, by_metric(&units, leaves)?)));
        let library = Node::ProblemMap {
            property: Property::OperationIdentifier,
            map: Map(map.collect::<Result<_, _>>()?),
        };
        Ok(Row { predicate, library })
    };
    Ok(Node::Hardware {
        rows: devices.into_iter().map(row).collect::<Result<_, _>>()?,
    })
}

/// The order in which tables are asked.
const MARKERS: [Predicate; 6] = [
    Predicate::EqualityMatching,
    Predicate::RangeMatching,
    Predicate::PredictionMatching,
    Predicate::GridBasedMatching,
    Predicate::FreeSizeMatching,
    Predicate::TruePred,
];

/// Rows by a predicate without a value. Metrics come first, by name.
fn by_marker(
    units: &[&Unit],
    marker: impl Fn(&Unit) -> Predicate,
    below: impl Fn(&[&Unit]) -> Result<Node, Error>,
) -> Result<Node, Error> {
    let mut groups = group(units, marker);
    groups
        .sort_by_key(|(marker, _)| (MARKERS.iter().position(|each| each == marker), marker.tag()));
    let rows = groups.into_iter().map(|(predicate, units)| {
        Ok(Row {
            predicate,
            library: below(&units)?,
        })
    });
    Ok(Node::Problem {
        rows: rows.collect::<Result<_, _>>()?,
    })
}

fn by_metric(units: &[&Unit], leaves: Leaves) -> Result<Node, Error> {
    by_marker(
        units,
        |unit| unit.metric.clone(),
        |units| by_type(units, leaves),
    )
}

fn by_type(units: &[&Unit], leaves: Leaves) -> Result<Node, Error> {
    let mut types = group(units, |unit| predicates::of_type(&unit.written_problem));
    match leaves {
        // A plainer problem type has a shorter stem, and must be tried before one that covers it.
        Leaves::Placeholders => types.sort_by_cached_key(|(_, units)| stem(units[0]).len()),
        Leaves::Tables => {
            types.sort_by_cached_key(|(_, units)| type_order(&units[0].written_problem))
        }
    }
    let row = |(value, units): (Vec<Predicate>, Vec<&Unit>)| {
        let library = if leaves == Leaves::Tables {
            tables(&units)?
        } else {
            placeholder(&units)?
        };
        Ok(Row {
            predicate: Predicate::And { value },
            library,
        })
    };
    Ok(Node::Problem {
        rows: types.into_iter().map(row).collect::<Result<_, _>>()?,
    })
}

fn placeholder(units: &[&Unit]) -> Result<Node, Error> {
    let value = stem(units[0]);
    // Where upstream drops the second file in silence, its bytes are kept to.
    let rival = units
        .iter()
        .find(|unit| !unit.problem.runtime.drops_shadowed_files && stem(unit) != value);
    match rival {
        None => Ok(Node::Placeholder { value }),
        Some(rival) => Err(Error::about(
            &rival.path,
            format!(
                "it serves the same devices and problems as {}, but under another file name, so only one of them could be reached",
                units[0].path.display()
            ),
        )),
    }
}

/// The values of the type predicates, in their order.
fn type_order(problem: &Problem) -> impl Ord + use<> {
    (
        (
            problem.input_types(),
            problem.dest,
            problem.data,
            problem.high_precision,
        ),
        (
            problem.activation.name(),
            problem.activation_compute,
            problem.activation_no_guard,
            problem.gradient,
        ),
        (
            problem.use_bias,
            problem.use_e,
            problem.strided_batched,
            problem.grouped,
        ),
        (
            problem.scale_ab.clone(),
            problem.scale_cd,
            problem.scale_alpha_vec,
        ),
        (problem.sparse, problem.math_op, problem.user_arguments),
    )
}

/// The tables of one problem type; the whole tree of a lazy file.
pub(super) fn tables(units: &[&Unit]) -> Result<Node, Error> {
    by_marker(
        units,
        |unit| unit.table.kind.marker(unit.problem.runtime),
        merged_table,
    )
}

fn merged_table(units: &[&Unit]) -> Result<Node, Error> {
    let parts = units
        .iter()
        .map(|unit| (&*unit.path, &unit.table, &*unit.indices));
    Table::merged(&parts.collect::<Vec<_>>())
}
