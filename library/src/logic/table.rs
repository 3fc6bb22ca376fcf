//! The size table.

use std::fmt;

use gemmsmith_schema::check::Mismatch;
use gemmsmith_schema::keys::{DecisionRegion, DecisionTree, ExplicitTable, LogicDict};
use gemmsmith_schema::wire::{self, Predicate};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{DECISION_TREE, Format, FormatSet, Logic, Record, SizeTable, TableRow};

/// How a table leads from a size to a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableKind {
    /// The row of this very size.
    Equality,
    /// The next row up, one dimension after another.
    GridBased,
    /// The row whose bounds hold the size.
    Range,
    /// The nearest row by the sum of squares.
    Euclidean,
    /// The nearest row by the sum of differences.
    Manhattan,
    /// The nearest row by the ratios of the sizes.
    Ratio,
    /// The nearest row by Jensen-Shannon divergence.
    Jsd,
    /// Any row.
    Random,
    /// None: its solutions are only reached by index.
    FreeSize,
    /// A model of each solution's run time.
    Prediction,
    /// A neural network.
    MlpClassification,
}

impl TableKind {
    /// Every kind, with its name in logic and libraries.
    const NAMES: [(Self, &str); 11] = [
        (Self::Equality, "Equality"),
        (Self::GridBased, "GridBased"),
        (Self::Range, "Range"),
        (Self::Euclidean, "Euclidean"),
        (Self::Manhattan, "Manhattan"),
        (Self::Ratio, "Ratio"),
        (Self::Jsd, "JSD"),
        (Self::Random, "Random"),
        (Self::FreeSize, "FreeSize"),
        (Self::Prediction, "Prediction"),
        (Self::MlpClassification, "MLPClassification"),
    ];

    /// The library type of logic that leaves the kind to the `distance` of its `Library`.
    pub const EXPLICIT: &str = "Matching";

    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::NAMES.into_iter().map(|(kind, _)| kind)
    }

    /// The kind of this name.
    #[inline]
    pub fn named(name: &str) -> Option<Self> {
        let found = Self::NAMES.into_iter().find(|(_, own)| *own == name);
        found.map(|(kind, _)| kind)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// Whether rows of sizes are the only way to a solution.
    pub fn has_sizes(self) -> bool {
        !self.lists_all() && self != Self::MlpClassification
    }

    /// Whether every solution is a candidate, with no rows to name them.
    pub fn lists_all(self) -> bool {
        matches!(self, Self::FreeSize | Self::Prediction)
    }

    /// Whether it has an answer for any size.
    pub fn answers_any_size(self) -> bool {
        !matches!(self, Self::Equality | Self::Range | Self::FreeSize)
    }

    /// The formats whose runtime crashes when it searches such a table without rows.
    pub fn crashes_if_empty(self) -> FormatSet {
        FormatSet::of(|format| self == Self::Equality && !format.survives_empty_tables)
    }

    /// Whether the build keeps its rows' speeds.
    pub fn keeps_speeds(self) -> bool {
        self != Self::GridBased
    }

    /// The index order that upstream writes.
    pub fn usual_order(self) -> &'static [i64] {
        if self == Self::Range {
            &[0, 1, 2, 3, 4, 5, 6, 7]
        } else {
            &[2, 3, 0, 1]
        }
    }

    /// The formats that have such tables.
    pub fn formats(self) -> FormatSet {
        match self {
            Self::Prediction | Self::MlpClassification => {
                wire::Node::Prediction { table: Vec::new() }.formats()
            }
            _ => FormatSet::of(|format| format.knows(self.marker(format).formats())),
        }
    }

    /// The predicate of the tree's row that leads to such a table.
    pub fn marker(self, format: Format) -> Predicate {
        let or_else = |own: Predicate, older| {
            if format.knows(own.formats()) {
                own
            } else {
                older
            }
        };
        match self {
            Self::Equality => Predicate::EqualityMatching,
            Self::Range => Predicate::RangeMatching,
            Self::FreeSize => Predicate::FreeSizeMatching,
            Self::Prediction | Self::MlpClassification => {
                or_else(Predicate::PredictionMatching, Predicate::FreeSizeMatching)
            }
            _ => or_else(Predicate::GridBasedMatching, Predicate::TruePred),
        }
    }
}

impl fmt::Display for TableKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The table of a logic file, wherever the file keeps it. A null part is absent.
#[derive(Clone, Copy)]
pub struct Table<'d> {
    /// Its kind, if that is known.
    pub kind: Option<TableKind>,
    /// Where its kind is named.
    pub name: Option<Node<'d>>,
    /// The meaning of each number of a size.
    pub order: Option<Node<'d>>,
    /// The list of rows.
    pub list: Option<Node<'d>>,
    /// Whether it lies under `Library`.
    pub is_explicit: bool,
    /// Whether it is classic Tensile's.
    pub is_tensile: bool,
    /// The list of regions, where classic logic has decision trees in place of rows.
    pub regions: Option<Node<'d>>,
}

impl<'d> Table<'d> {
    /// The numbers that may follow a size, and are no part of its key.
    pub const LEADING_DIMENSIONS: usize = 4;

    pub(super) fn of(logic: &Logic<'d>) -> Self {
        let SizeTable {
            search,
            order,
            rows,
        } = logic.table();
        let stated = logic
            .parts
            .node(LogicDict::LibraryType)
            .and_then(Node::text);
        let is_classic = logic.tensile.is_some();
        let has_trees = is_classic && stated == Some(DECISION_TREE);
        Self {
            kind: match search {
                None if is_classic && logic.is_list() => Some(TableKind::Euclidean),
                _ => search.and_then(Node::text).and_then(TableKind::named),
            },
            regions: logic.parts.node(LogicDict::Library).filter(|_| has_trees),
            is_tensile: is_classic,
            name: search,
            order,
            list: rows.filter(|_| !has_trees),
            is_explicit: stated == Some(TableKind::EXPLICIT),
        }
    }

    pub(super) fn check(&self, logic: &Logic<'d>) -> Result<(), Error> {
        if self.kind.is_none() {
            logic.parts.require(LogicDict::LibraryType)?;
        }
        if logic.tensile.is_some() && !logic.is_list() && !self.is_explicit {
            let library = logic.parts.require(LogicDict::Library)?;
            let regions = self.regions.and_then(Node::items).map(drop);
            return regions.ok_or_else(|| {
                library.error("`Library` must be a table of the type `Matching`, or a list for `DecisionTree`")
            });
        }
        let explicit: Option<Record<ExplicitTable>> = logic.parts.nested(LogicDict::Library)?;
        if let Some(explicit) = explicit.filter(|_| self.is_explicit) {
            explicit.require(ExplicitTable::distance)?;
        }
        match self.list {
            Some(list) if list.items().is_none() => {
                Err(list.error("the size table must be a list"))
            }
            _ => Ok(()),
        }
    }

    /// The name of its kind, known or not.
    pub fn kind_name(&self) -> &'d str {
        let stated = self.name.and_then(Node::text);
        stated
            .or(self.kind.map(TableKind::name))
            .unwrap_or_default()
    }

    /// Whether each size is a pair of bounds for each dimension.
    pub fn is_range(&self) -> bool {
        self.kind == Some(TableKind::Range)
    }

    /// Whether every solution is a candidate, with no rows to name them.
    pub fn lists_all(&self) -> bool {
        self.kind.is_some_and(TableKind::lists_all)
    }

    /// Every row as written.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'d>> + Clone + use<'d> {
        Node::items_of(self.list)
    }

    /// The rows that have the shape of one.
    pub fn rows(&self) -> impl Iterator<Item = TableRow<'d>> + use<'d> {
        self.nodes().filter_map(|row| TableRow::read(row).ok())
    }

    /// Each place where its decision trees name a solution by its position.
    pub fn tree_solutions(&self) -> impl Iterator<Item = Node<'d>> + use<'d> {
        Node::items_of(self.regions).flat_map(move |region| {
            let trees = Node::items_of(region.get(DecisionRegion::trees.field().name));
            let of_trees = trees.filter_map(|tree| tree.get(DecisionTree::solution.field().name));
            of_trees.chain(region.get(DecisionRegion::fallback.field().name))
        })
    }

    /// How many of a size's numbers the runtime looks it up by.
    pub fn key_length(&self) -> usize {
        let order = Node::items_of(self.order);
        let dimensions = if order.take(4).count() == 3 { 3 } else { 4 };
        if self.is_range() {
            2 * dimensions
        } else {
            dimensions
        }
    }

    /// Whether the builder drops this value unread. It does so with the speeds of a grid, where
    /// upstream's tuner writes an `.inf` that its builder takes for a string.
    pub fn discards(&self, mismatch: &Mismatch<'_>) -> bool {
        mismatch.place.name == "speed" && self.kind.is_some_and(|kind| !kind.keeps_speeds())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_is_found_by_its_name() {
        assert!(TableKind::all().all(|kind| TableKind::named(kind.name()) == Some(kind)));
    }
}
