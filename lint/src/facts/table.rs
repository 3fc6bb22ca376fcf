//! The size table of logic.

use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Logic, SizeTable, TableRow};

use super::items;
use crate::Header;

/// The numbers that may follow a size.
pub(crate) const LEADING_DIMENSIONS: usize = 4;

pub(crate) struct Table<'d> {
    list: Option<Node<'d>>,
    /// Whether each size is a pair of bounds for each dimension.
    pub is_range: bool,
    /// Whether rows are the only way to a solution.
    pub decides: bool,
    /// The dimensions of a problem.
    pub dimensions: usize,
}

impl<'d> Table<'d> {
    pub fn read(logic: &Logic<'d>, header: &Header) -> Self {
        let is_range = header.library_type() == Some("Range");
        let table = logic.table();
        let list = table.rows.filter(|list| list.items().is_some());
        let order = items(table.order).count();
        Self {
            list,
            is_range,
            decides: list.is_some()
                && header
                    .library_type()
                    .is_some_and(|kind| SizeTable::SEARCHES.contains(&kind)),
            dimensions: if order == 3 { 3 } else { 4 },
        }
    }

    /// Every row as written.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'d>> + use<'d> {
        items(self.list)
    }

    /// The rows that have the shape of one.
    pub fn rows(&self) -> impl Iterator<Item = TableRow<'d>> + use<'d> {
        self.nodes().filter_map(|row| TableRow::read(row).ok())
    }

    /// How many of a size's numbers the runtime looks it up by.
    pub fn key_length(&self) -> usize {
        if self.is_range {
            2 * self.dimensions
        } else {
            self.dimensions
        }
    }
}
