//! A logic file's size table, as a library holds it.

use std::path::Path;

use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::wire::{self, FreeSizeRow, MatchingRow, Number, Property};
use gemmsmith_schema::yaml::{Error, Node, Scalar};
use gemmsmith_schema::{Family, Format, TableRow};

use crate::logic::{TableKind, View};

/// M, N, the batch and K. Each has a lower and an upper bound in a row of ranges.
pub(crate) const SIZE_PROPERTIES: [Property; 4] = [
    Property::FreeSizeA { index: 0 },
    Property::FreeSizeB { index: 0 },
    Property::BatchSize { index: 0 },
    Property::BoundSize { index: 0 },
];

pub(super) struct Table {
    pub kind: TableKind,
    /// What each number of a key is.
    pub properties: Vec<Property>,
    /// Each row's `index` is still a position among the file's solutions.
    pub rows: Vec<MatchingRow>,
}

impl Table {
    /// A row that cannot be read is left out, and added to `faults`.
    pub fn read(view: &View<'_>, runtime: Format, faults: &mut Vec<Error>) -> Result<Self, Error> {
        let parts = &view.logic.parts;
        let here = parts.node(LogicDict::LibraryType).unwrap_or(parts.map());
        let solutions = view.logic.solutions().count();
        let kind = kind(view, runtime, solutions).map_err(|complaint| here.error(complaint))?;
        let mut table = Self {
            kind,
            properties: Vec::new(),
            rows: Vec::new(),
        };
        if kind.lists_all() {
            return Ok(table);
        }
        let Some(order) = view.table.order else {
            return Err(here.error(format!("a table of the type `{kind}` needs an index order")));
        };
        let order = LogicDict::IndexOrder.read(order)?.into_iter().enumerate();
        // Tensile's grids have no batch.
        let is_classic = runtime.family == Family::Tensile;
        let order =
            order.filter(|&(_, index)| !(is_classic && kind == TableKind::GridBased && index == 0));
        let keyed = order.filter_map(|(column, index)| Some((column, property(kind, index)?)));
        let columns: Vec<_>;
        (columns, table.properties) = keyed.unzip();
        let usual = kind.usual_order();
        if kind == TableKind::Range && columns.len() != usual.len() {
            return Err(here.error(format!(
                "a table of ranges needs the index order `{usual:?}`"
            )));
        }
        // An unbatched contraction numbers its indices otherwise, and Tensile keys it by what is left.
        let fewest = if is_classic { 1 } else { 3 };
        if kind != TableKind::Range && !(fewest..=4).contains(&columns.len()) {
            return Err(here.error(format!(
                "this table's index order must name M, N and K, as `{usual:?}` does"
            )));
        }
        for node in view.table.nodes() {
            match row(node, kind, &columns, solutions) {
                Ok(row) => table.rows.push(row),
                Err(fault) => faults.push(fault),
            }
        }
        Ok(table)
    }

    /// One table of several files', each with its path and the indices of its solutions.
    pub fn merged(parts: &[(&Path, &Self, &[i32])]) -> Result<wire::Node, crate::Error> {
        let (
            first,
            Self {
                kind, properties, ..
            },
            _,
        ) = parts[0];
        let is_other = |table: &Self| {
            table.kind != *kind || (kind.has_sizes() && table.properties != *properties)
        };
        if let Some((path, ..)) = parts.iter().find(|(_, table, _)| is_other(table)) {
            let other = first.display();
            let cause = format!(
                "its table must merge with that of {other}, but has another type or index order"
            );
            return Err(crate::Error::about(path, cause));
        }
        let indices = parts
            .iter()
            .flat_map(|(.., indices)| indices.iter().copied());
        match kind {
            TableKind::Prediction => {
                return Ok(wire::Node::Prediction {
                    table: indices.collect(),
                });
            }
            TableKind::FreeSize => {
                return Ok(wire::Node::FreeSize {
                    table: indices.map(|index| FreeSizeRow { index }).collect(),
                });
            }
            _ => {}
        }
        let mut table = Vec::new();
        for (_, own, indices) in parts {
            table.extend(own.rows.iter().map(|row| MatchingRow {
                index: indices[row.index as usize],
                ..row.clone()
            }));
        }
        table.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(wire::Node::Matching {
            properties: properties.clone(),
            table,
            distance: kind.name().to_owned(),
        })
    }
}

fn kind(view: &View<'_>, runtime: Format, solutions: usize) -> Result<TableKind, String> {
    let (table, name) = (&view.table, view.table.kind_name());
    let is_writable = |kind: &TableKind| {
        kind.has_sizes()
            || (kind.lists_all() && !table.is_explicit && runtime.family != Family::Tensile)
    };
    match table.kind.filter(is_writable) {
        Some(kind) if !runtime.knows(kind.formats()) => Err(format!(
            "the {runtime} runtime has no tables of the type `{kind}`"
        )),
        Some(kind @ TableKind::Prediction) if solutions == 0 => {
            Err(format!("a table of the type `{kind}` needs solutions"))
        }
        Some(kind) => Ok(kind),
        None if name == TableKind::EXPLICIT => Err(format!(
            "the library type `{name}` needs a `Library` with a `distance`"
        )),
        None => Err(format!("tables of the type `{name}` cannot be written")),
    }
}

/// What a number of the index order stands for; `None` if it is no part of the key.
fn property(kind: TableKind, index: i64) -> Option<Property> {
    match (kind, index) {
        (TableKind::Range, 0..8) => Some(SIZE_PROPERTIES[index as usize / 2].clone()),
        (_, 2) => Some(Property::FreeSizeA { index: 0 }),
        (_, 3) => Some(Property::FreeSizeB { index: 0 }),
        (_, 1) => Some(Property::BoundSize { index: 0 }),
        (TableKind::Equality | TableKind::GridBased, 0) => Some(Property::BatchSize { index: 0 }),
        _ => None,
    }
}

fn row(
    node: Node<'_>,
    kind: TableKind,
    columns: &[usize],
    solutions: usize,
) -> Result<MatchingRow, Error> {
    let row = TableRow::read(node)?;
    let numbers = row.numbers()?;
    let key: Option<_> = columns
        .iter()
        .map(|&column| numbers.get(column).copied())
        .collect();
    Ok(MatchingRow {
        key: key.ok_or_else(|| {
            row.size
                .error("this size has fewer numbers than the index order")
        })?,
        index: row.position(solutions)? as i32,
        speed: kind.keeps_speeds().then(|| speed(&row)).transpose()?,
    })
}

/// A number of the type that it is written in.
pub(super) fn number(node: Node<'_>) -> Option<Number> {
    match node.scalar()? {
        Scalar::Float(float) => Some(Number::Float(float)),
        other => other
            .to_int()
            .map(Number::Int)
            .or_else(|| other.to_float().map(Number::Float)),
    }
}

fn speed(row: &TableRow<'_>) -> Result<Number, Error> {
    row.speed.and_then(number).ok_or_else(|| {
        row.solution
            .error("a number, the speed, must follow a row's solution")
    })
}
