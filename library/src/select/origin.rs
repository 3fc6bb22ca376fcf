//! Where an answer comes from, and how far that is from the problem.

use gemmsmith_schema::wire::Property;

use super::Query;
use super::tables::position_in_size;
use crate::logic::TableKind;

/// What gave a problem its first solution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A row for this very size.
    Tuned(TunedSize),
    /// A row for another size.
    Neighbour(TunedSize),
    /// A row of bounds, a decision tree, or a node with one solution. None names a size.
    Rule,
    /// The runtime's model of the GPU, whose choice is only estimated here.
    Model,
    /// rocBLAS's kernels for any GPU, which are compiled from source.
    Fallback,
    /// hipBLASLt's scan of all solutions.
    Scan,
    /// A row of an override file.
    Override,
}

/// The size that a row of a table was tuned for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TunedSize {
    /// The kind of its table.
    pub table: TableKind,
    /// Rows of D.
    pub m: u64,
    /// Columns of D.
    pub n: u64,
    /// The summed dimension.
    pub k: u64,
    /// Products in the batch; `None` if the table does not ask.
    pub batch: Option<u64>,
    /// The greatest factor between one of these and the problem's, from 1. A grid's row for one
    /// product is compared with the batch folded into the longer side, as the runtime does.
    pub distance: f64,
}

impl Origin {
    /// That of the row with this `key`, in a table with these `columns`.
    pub(super) fn of_row(
        table: Option<TableKind>,
        columns: &[Property],
        key: &[i64],
        query: &Query,
    ) -> Self {
        let Some(table) = table.filter(|&table| table != TableKind::Range) else {
            return Self::Rule;
        };
        let mut row = [None; 4];
        for (column, &size) in columns.iter().zip(key) {
            let Some(position) = position_in_size(column) else {
                continue;
            };
            row[position].get_or_insert(size.max(0).unsigned_abs());
        }
        let [Some(m), Some(n), Some(k), batch] = row else {
            return Self::Rule;
        };
        let tuned = [m, n, k, batch.unwrap_or(query.batch)];
        let mut asked = [query.m, query.n, query.k, query.batch];
        let is_exact = asked == tuned;
        if table == TableKind::GridBased && batch == Some(1) {
            let longer = usize::from(query.m <= query.n);
            asked[longer] = asked[longer].saturating_mul(query.batch);
            asked[3] = 1;
        }
        let factor = |(a, b): (u64, u64)| a.max(b).max(1) as f64 / a.min(b).max(1) as f64;
        let distance = asked.into_iter().zip(tuned).map(factor).fold(1.0, f64::max);
        let size = TunedSize {
            table,
            m,
            n,
            k,
            batch,
            distance,
        };
        match is_exact {
            true => Self::Tuned(size),
            false => Self::Neighbour(size),
        }
    }

    /// The size that the solution was tuned for, where a table says so.
    pub fn size(self) -> Option<TunedSize> {
        match self {
            Self::Tuned(size) | Self::Neighbour(size) => Some(size),
            _ => None,
        }
    }

    /// One word for it, as JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tuned(_) => "tuned",
            Self::Neighbour(_) => "neighbour",
            Self::Rule => "rule",
            Self::Model => "model",
            Self::Fallback => "fallback",
            Self::Scan => "scan",
            Self::Override => "override",
        }
    }
}
