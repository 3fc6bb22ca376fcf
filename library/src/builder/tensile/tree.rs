//! The selection tree over a set of units. Every sort is stable, as upstream's are.

use gemmsmith_schema::wire::{Map, Node, Predicate, Property, Row};

use super::super::table::Table;
use super::super::tree::{Leaves, group};
use super::unit::{Selection, Unit};
use super::{predicates, regions};
use crate::Error;
use crate::installed::name::LIBRARY;
use crate::logic::TableKind;

/// The stem of the lazy file that holds `unit`. Several problem types may share one.
pub(super) fn stem(unit: &Unit) -> String {
    let problem = &unit.problem;
    let [a, c] = [problem.data.operands()[0], problem.dest].map(|each| each.letters());
    let mut stem = format!("{LIBRARY}_Type_{a}{c}");
    stem.extend(problem.high_precision.then_some("_HPA"));
    for request in unit.requests.iter().rev() {
        match request {
            Predicate::TruePred => {}
            Predicate::Fp16AltImplRound => stem.push_str("_Fp16AltRnz"),
            Predicate::Fp16AltImpl => stem.push_str("_Fp16Alt"),
            metric => stem.extend(["_", metric.tag()]),
        }
    }
    format!("{stem}_{}{}", unit.operation, unit.device.suffix())
}

/// The whole tree, from the device down.
pub(super) fn master(units: &[&Unit], leaves: Leaves) -> Result<Node, Error> {
    let mut devices = group(units, |unit| unit.device.predicate());
    devices.sort_by_key(|(_, units)| units[0].device.order());
    let by_operation = |units: &[&Unit]| {
        let operations = group(units, |unit| unit.operation.clone()).into_iter();
        let map = operations.map(|(name, units)| Ok((name, by_request(&units, 0, leaves)?)));
        Ok(Node::ProblemMap {
            property: Property::OperationIdentifier,
            map: Map(map.collect::<Result<_, _>>()?),
        })
    };
    Ok(Node::Hardware {
        rows: rows(devices, by_operation)?,
    })
}

fn rows(
    groups: Vec<(Predicate, Vec<&Unit>)>,
    below: impl Fn(&[&Unit]) -> Result<Node, Error>,
) -> Result<Vec<Row>, Error> {
    let row = |(predicate, units): (Predicate, Vec<&Unit>)| {
        let library = below(&units)?;
        Ok(Row { predicate, library })
    };
    groups.into_iter().map(row).collect()
}

/// By name, and what always holds last.
fn order(predicate: &Predicate) -> impl Ord + use<> {
    (*predicate == Predicate::TruePred, predicate.tag())
}

fn by_request(units: &[&Unit], level: usize, leaves: Leaves) -> Result<Node, Error> {
    if level == units[0].requests.len() {
        return by_type(units, leaves);
    }
    let mut groups = group(units, |unit| unit.requests[level].clone());
    groups.sort_by_key(|(request, _)| order(request));
    Ok(Node::Problem {
        rows: rows(groups, |units| by_request(units, level + 1, leaves))?,
    })
}

fn by_type(units: &[&Unit], leaves: Leaves) -> Result<Node, Error> {
    let mut groups = group(units, |unit| Predicate::And {
        value: predicates::of_type(&unit.problem),
    });
    groups.sort_by_key(|(_, units)| {
        let problem = &units[0].problem;
        let flags = (
            problem.high_precision,
            problem.math_op,
            problem.stochastic_rounding,
        );
        (problem.data.operands(), problem.dest, flags)
    });
    let leaf = |units: &[&Unit]| match leaves {
        Leaves::Tables => tables(units),
        Leaves::Placeholders => Ok(Node::Placeholder {
            value: stem(units[0]),
        }),
    };
    Ok(Node::Problem {
        rows: rows(groups, leaf)?,
    })
}

/// The tables and trees of one problem type; the whole tree of a lazy file.
pub(super) fn tables(units: &[&Unit]) -> Result<Node, Error> {
    let (mut all, mut tables): (Vec<Row>, Vec<_>) = Default::default();
    for unit in units {
        match &unit.selection {
            Selection::Table(table) => tables.push((unit.path.as_path(), table, &unit.indices[..])),
            Selection::Regions(own) => {
                let is_taken = |row: &Row| all.iter().any(|other| other.predicate == row.predicate);
                if own.iter().any(is_taken) {
                    let cause = "another file has decision trees for one of its regions, and trees cannot be merged";
                    return Err(Error::about(&unit.path, cause));
                }
                all.extend(own.iter().map(|row| regions::numbered(row, &unit.indices)));
            }
        }
    }
    let (exact, nearest): (Vec<_>, Vec<_>) = tables
        .into_iter()
        .partition(|(_, table, _)| table.kind == TableKind::Equality);
    for (predicate, parts) in [
        (Predicate::EqualityMatching, exact),
        (Predicate::TruePred, nearest),
    ] {
        if !parts.is_empty() {
            let library = Table::merged(&parts)?;
            all.push(Row { predicate, library });
        }
    }
    if units.len() > 1 {
        all.sort_by_key(|row| order(&row.predicate));
    }
    Ok(Node::Problem { rows: all })
}
