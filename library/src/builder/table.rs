//! A logic file's size table.

use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::wire::{MatchingRow, Number, Predicate, Property};
use gemmsmith_schema::yaml::{Error, Node, Scalar};
use gemmsmith_schema::{Format, Logic, SizeTable, TableRow};

/// Each has a lower and an upper bound in a row of ranges.
const RANGE_PROPERTIES: [Property; 4] = [
    Property::FreeSizeA { index: 0 },
    Property::FreeSizeB { index: 0 },
    Property::BatchSize { index: 0 },
    Property::BoundSize { index: 0 },
];

pub(super) enum Table {
    /// Each row's `index` is still a position among the file's solutions.
    Matching {
        distance: &'static str,
        properties: Vec<Property>,
        rows: Vec<MatchingRow>,
    },
    FreeSize,
    Prediction,
}

impl Table {
    pub fn read(logic: &Logic<'_>, solutions: usize, runtime: Format) -> Result<Self, Error> {
        let (parts, table) = (&logic.parts, logic.table());
        let here = parts.node(LogicDict::LibraryType).unwrap_or(parts.map());
        let kind = parts.require(LogicDict::LibraryType)?;
        let search = table.search.and_then(Node::text).unwrap_or(kind);
        let needs = match search {
            "Prediction" => Predicate::PredictionMatching,
            "Range" => Predicate::RangeMatching,
            _ => Predicate::TruePred,
        };
        if !runtime.knows(needs.formats()) {
            return Err(here.error(format!(
                "the {runtime} runtime has no tables of the type `{search}`"
            )));
        }
        match kind {
            "Prediction" if solutions == 0 => {
                Err(here.error("a table of the type `Prediction` needs solutions"))
            }
            "Prediction" => Ok(Self::Prediction),
            "FreeSize" => Ok(Self::FreeSize),
            _ if search == "Matching" => {
                Err(here.error("the library type `Matching` needs a `Library` with a `distance`"))
            }
            _ => {
                let order = table.order.map(|order| LogicDict::IndexOrder.read(order));
                Self::matching(here, search, order.transpose()?, table.rows, solutions)
            }
        }
    }

    fn matching(
        here: Node<'_>,
        distance: &str,
        order: Option<Vec<i64>>,
        rows: Option<Node<'_>>,
        solutions: usize,
    ) -> Result<Self, Error> {
        let unknown = || here.error(format!("tables of the type `{distance}` cannot be written"));
        let distance = SizeTable::SEARCHES
            .into_iter()
            .find(|&known| known == distance)
            .ok_or_else(unknown)?;
        let order = order.ok_or_else(|| {
            here.error(format!(
                "a table of the type `{distance}` needs an index order"
            ))
        })?;
        let property = |(column, index): (usize, i64)| match index {
            0..8 if distance == "Range" => {
                Some((column, RANGE_PROPERTIES[index as usize / 2].clone()))
            }
            2 => Some((column, Property::FreeSizeA { index: 0 })),
            3 => Some((column, Property::FreeSizeB { index: 0 })),
            1 => Some((column, Property::BoundSize { index: 0 })),
            0 if matches!(distance, "Equality" | "GridBased") => {
                Some((column, Property::BatchSize { index: 0 }))
            }
            _ => None,
        };
        let (columns, properties): (Vec<_>, Vec<_>) =
            order.into_iter().enumerate().filter_map(property).unzip();
        if distance == "Range" && columns.len() != 8 {
            return Err(
                here.error("a table of ranges needs the index order `[0, 1, 2, 3, 4, 5, 6, 7]`")
            );
        }
        if distance != "Range" && !(3..=4).contains(&columns.len()) {
            return Err(
                here.error("this table's index order must name M, N and K, as `[2, 3, 0, 1]` does")
            );
        }
        let row = |node: Node<'_>| {
            let row = TableRow::read(node)?;
            let numbers = row.numbers()?;
            let key = columns
                .iter()
                .map(|&column| numbers.get(column).copied())
                .collect::<Option<_>>();
            Ok(MatchingRow {
                key: key.ok_or_else(|| {
                    row.size
                        .error("this size has fewer numbers than the index order")
                })?,
                index: row.position(solutions)? as i32,
                speed: (distance != "GridBased").then(|| speed(&row)).transpose()?,
            })
        };
        let rows = rows
            .and_then(Node::items)
            .into_iter()
            .flatten()
            .map(row)
            .collect::<Result<_, Error>>()?;
        Ok(Self::Matching {
            distance,
            properties,
            rows,
        })
    }

    /// Marks the table's row in the tree.
    pub fn marker(&self, runtime: Format) -> Predicate {
        match self {
            Self::Matching {
                distance: "Equality",
                ..
            } => Predicate::EqualityMatching,
            Self::Matching {
                distance: "Range", ..
            } => Predicate::RangeMatching,
            Self::Matching { .. } if runtime.knows(Predicate::GridBasedMatching.formats()) => {
                Predicate::GridBasedMatching
            }
            Self::Matching { .. } => Predicate::TruePred,
            Self::Prediction => Predicate::PredictionMatching,
            Self::FreeSize => Predicate::FreeSizeMatching,
        }
    }
}

fn speed(row: &TableRow<'_>) -> Result<Number, Error> {
    let speed = row.speed.and_then(|speed| match speed.scalar()? {
        Scalar::Float(float) => Some(Number::Float(float)),
        other => other
            .to_int()
            .map(Number::Int)
            .or_else(|| other.to_float().map(Number::Float)),
    });
    speed.ok_or_else(|| {
        row.solution
            .error("a number, the speed, must follow a row's solution")
    })
}
