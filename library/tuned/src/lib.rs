//! The tables that hold tuning results: both libraries' override files, PyTorch TunableOp's CSV, and
//! what the bench programs print.
//!
//! A [`Reader`] takes a line at a time, so that a table may stand among other output. It names every
//! value by hipblaslt-bench's flag for it and keeps its bytes, but leaves its meaning to the caller.

mod cells;
mod columns;
mod data_type;
mod solution;
mod tunable_op;

use std::ops::Range;

pub use cells::{Cell, whole_number};
pub use columns::{HIPBLASLT_COLUMNS, rocblas_columns};
pub use data_type::{UnknownType, exact_type, parse_type, type_name};
pub use solution::{Library, Solution};
pub use tunable_op::torch_type;

use columns::Header;

/// How hipBLASLt's override file starts.
pub const GIT_VERSION: &str = "Git Version: ";

/// What a line says.
#[derive(Debug)]
pub enum Line<'t> {
    /// Nothing of a table.
    Other,
    /// The revision of hipBLASLt that an override file is for. It may be empty.
    GitVersion(Cell<'t>),
    /// A fact that PyTorch compares with its own before it uses the file.
    Validator {
        /// Such as `GCN_ARCH_NAME`.
        name: Cell<'t>,
        /// What it must be.
        value: Cell<'t>,
    },
    /// The names of the columns that follow.
    Header,
    /// A problem.
    Row(Row<'t>),
    /// It looks like a row, and cannot be read for this reason.
    Malformed(String),
}

/// The kind of table that a row belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// An override file of this library, or its bench program's results, which have the same columns.
    Of(Library),
    /// PyTorch's.
    TunableOp,
}

/// One problem, with its winner if it has one.
#[derive(Debug)]
pub struct Row<'t> {
    /// Its kind of table.
    pub table: Table,
    /// Whether the line before it is a header.
    pub follows_header: bool,
    /// Its values, each under the name of a flag without dashes, or else of its column.
    pub values: Vec<(&'static str, Cell<'t>)>,
    /// The solution that it names, and where.
    pub solution: Option<(Solution, Range<usize>)>,
    /// The time of one call.
    pub microseconds: Option<f64>,
}

impl<'t> Row<'t> {
    /// The value under `name`.
    pub fn get(&self, name: &str) -> Option<&Cell<'t>> {
        let found = self.values.iter().find(|(each, _)| *each == name);
        found.map(|(_, cell)| cell)
    }
}

/// Remembers the last header.
#[derive(Default)]
pub struct Reader {
    header: Option<Header>,
    follows_header: bool,
}

impl Reader {
    /// Reads the next line, without its end. Spans count from `offset`, the place of its first byte.
    pub fn line<'t>(&mut self, text: &'t str, offset: usize) -> Line<'t> {
        let follows_header = std::mem::take(&mut self.follows_header);
        if let Some(revision) = text.strip_prefix(GIT_VERSION.trim_end()) {
            let start = offset + text.len() - revision.len();
            return Line::GitVersion(Cell::trimmed(revision, start));
        }
        let Some(cells) = cells::split(text, offset) else {
            return Line::Other;
        };
        let whole = self.cells(cells, follows_header);
        // A launcher's prefix may have commas of its own.
        if matches!(whole, Line::Other | Line::Malformed(_))
            && let Some(start) = cells::start_behind_prefix(text)
            && let Some(cells) = cells::split(&text[start..], offset + start)
        {
            return match self.cells(cells, follows_header) {
                Line::Other => whole,
                line => line,
            };
        }
        whole
    }

    fn cells<'t>(&mut self, cells: Vec<Cell<'t>>, follows_header: bool) -> Line<'t> {
        if let Some(line) = tunable_op::line(&cells) {
            return line;
        }
        if let Some(header) = Header::of(&cells) {
            self.header = Some(header);
            self.follows_header = true;
            return Line::Header;
        }
        match columns::row(self.header.as_ref(), cells) {
            Ok(Some(row)) => Line::Row(Row {
                follows_header,
                ..row
            }),
            Ok(None) => Line::Other,
            Err(cause) => Line::Malformed(cause),
        }
    }
}
