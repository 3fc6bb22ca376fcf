//! Searching size tables as upstream's runtime does.

use std::ops::Range;
use std::path::Path;

use gemmsmith_schema::wire::{MatchingRow, Number, Property};

use super::Query;
use crate::Error;

const MAX_KEY: usize = 4;
/// Above this M or N, the grid's distance measures in a straight line.
const GRID_EXTENT: f64 = 32768.0;

fn speed(row: &MatchingRow) -> f64 {
    row.speed.map_or(0.0, Number::to_f64)
}

/// The order that the loader puts a table in.
pub(super) fn sort(table: &mut [MatchingRow]) {
    table.sort_by(|a, b| a.key.cmp(&b.key).then(speed(b).total_cmp(&speed(a))));
}

pub(super) struct TableSearch<'t, Usable> {
    path: &'t Path,
    table: &'t [MatchingRow],
    key: [i64; MAX_KEY],
    key_length: usize,
    /// Whether the solution with an index accepts the problem.
    usable: Usable,
}

impl<'t, Usable: Fn(i32) -> Result<bool, Error>> TableSearch<'t, Usable> {
    pub fn new(
        path: &'t Path,
        properties: &[Property],
        table: &'t [MatchingRow],
        query: &Query,
        usable: Usable,
    ) -> Result<Self, Error> {
        let unusable = || Error::about(path, "a size table is not keyed by three or four sizes");
        let mut key = [0; MAX_KEY];
        for (slot, property) in key.iter_mut().zip(properties) {
            let size = match property {
                Property::FreeSizeA { .. } => query.m,
                Property::FreeSizeB { .. } => query.n,
                Property::BatchSize { .. } => query.batch,
                Property::BoundSize { .. } => query.k,
                Property::OperationIdentifier => return Err(unusable()),
            };
            *slot = size.try_into().unwrap_or(i64::MAX);
        }
        let key_length = properties.len();
        (3..=MAX_KEY)
            .contains(&key_length)
            .then_some(Self {
                path,
                table,
                key,
                key_length,
                usable,
            })
            .ok_or_else(unusable)
    }

    /// The indices of up to `wanted` solutions.
    pub fn run(self, distance: &str, wanted: usize) -> Result<Vec<i32>, Error> {
        let nearest = |measure: fn(f64, f64) -> f64| self.nearest(measure).map(Vec::from_iter);
        match distance {
            "Equality" => self.exact().map(Vec::from_iter),
            "Euclidean" => nearest(|a, b| (a - b) * (a - b)),
            "Manhattan" => nearest(|a, b| (a - b).abs()),
            "Ratio" => nearest(|a, b| (a / b).ln().abs()),
            "GridBased" => self.grid(wanted),
            other => Err(Error::about(
                self.path,
                format!("tables with the distance {other:?} cannot be searched"),
            )),
        }
    }

    fn key(&self) -> &[i64] {
        &self.key[..self.key_length]
    }

    fn exact(&self) -> Result<Option<i32>, Error> {
        let first = self
            .table
            .partition_point(|row| row.key.as_slice() < self.key());
        match self.table.get(first).filter(|row| row.key == self.key()) {
            Some(row) => Ok((self.usable)(row.index)?.then_some(row.index)),
            None => Ok(None),
        }
    }

    /// The usable row with the least sum of `measure`; the fastest of equals. Like upstream, this
    /// looks upwards from the key and then downwards, which settles the remaining ties.
    fn nearest(&self, measure: fn(f64, f64) -> f64) -> Result<Option<i32>, Error> {
        let (below, above) = self.table.split_at(
            self.table
                .partition_point(|row| row.key.as_slice() < self.key()),
        );
        let (mut best, mut least, mut fastest) = (None, f64::MAX, 0.0);
        for row in above.iter().chain(below.iter().rev()) {
            let distance: f64 = self
                .key()
                .iter()
                .zip(&row.key)
                .map(|(&a, &b)| measure(a as f64, b as f64))
                .sum();
            if (distance < least || (distance == least && speed(row) > fastest))
                && (self.usable)(row.index)?
            {
                (best, least, fastest) = (Some(row.index), distance, speed(row));
            }
        }
        Ok(best)
    }

    fn grid(mut self, wanted: usize) -> Result<Vec<i32>, Error> {
        if self.key_length == MAX_KEY {
            let folded = usize::from(self.key[0] <= self.key[1]);
            self.key[folded] = self.key[folded].saturating_mul(self.key[2]);
            self.key[2] = 1;
        }
        let mut found = Vec::new();
        // Several answers come from a triangle of cells: most along N at the first M, then fewer.
        let mut cells_along_n = (1..)
            .find(|side: &usize| side * (side + 1) / 2 >= wanted.min(self.table.len().pow(2)))
            .unwrap_or(1);
        let (mut cell, mut end_of_m, mut steps) = (0..0, 0, 0);
        while cell.end != self.table.len() && found.len() < wanted {
            let mut start = cell.end;
            steps += 1;
            if steps > cells_along_n && cells_along_n != 1 {
                (steps, cells_along_n, start) = (1, cells_along_n - 1, end_of_m);
            }
            if start == self.table.len() {
                cell = start..start;
                break;
            }
            let same_m = self.run_at_or_above(start..self.table.len(), 0);
            end_of_m = same_m.end;
            cell = self.run_at_or_above(same_m, 1);
            found.extend(
                self.best_in(cell.clone())?
                    .filter(|index| !found.contains(index)),
            );
        }
        for row in self.table[..cell.start].iter().rev() {
            if found.len() >= wanted {
                break;
            }
            if !found.contains(&row.index) && (self.usable)(row.index)? {
                found.push(row.index);
            }
        }
        Ok(found)
    }

    /// The rows of `range` that share the least value at or above the key's in `column`, or else
    /// the greatest.
    fn run_at_or_above(&self, range: Range<usize>, column: usize) -> Range<usize> {
        let rows = &self.table[range.clone()];
        let value = |row: &MatchingRow| row.key.get(column).copied().unwrap_or(0);
        let target = self.key[column].min(rows.last().map_or(0, value));
        let first = rows
            .partition_point(|row| value(row) < target)
            .min(rows.len() - 1);
        let length = rows[first..]
            .partition_point(|row| value(row) <= value(&rows[first]))
            .max(1);
        range.start + first..range.start + first + length
    }

    fn best_in(&self, cell: Range<usize>) -> Result<Option<i32>, Error> {
        let (mut best, mut least) = (None, f64::MAX);
        for row in &self.table[cell] {
            let distance = grid_distance(self.key(), &row.key);
            if distance < least && (self.usable)(row.index)? {
                (best, least) = (Some(row.index), distance);
            }
        }
        Ok(best)
    }
}

/// The part for M and N is the same throughout a cell, but it decides how the rest is rounded.
fn grid_distance(query: &[i64], row: &[i64]) -> f64 {
    let sizes = |key: &[i64]| match *key {
        [m, n, k] => [m, n, 1, k].map(|size| size as f64),
        [m, n, batch, k] => [m, n, batch, k].map(|size| size as f64),
        _ => [f64::NAN; 4],
    };
    let ([m, n, batch, k], [row_m, row_n, row_batch, row_k]) = (sizes(query), sizes(row));
    let tiles = |size: f64, step: f64| {
        if size <= GRID_EXTENT {
            (size / step).ceil()
        } else {
            1.0
        }
    };
    let (tiles_m, tiles_n) = (tiles(m, row_m), tiles(n, row_n));
    let in_plane = if m <= GRID_EXTENT && n <= GRID_EXTENT {
        100.0 * tiles_m * tiles_n / (m * n / (tiles_m * row_m * tiles_n * row_n)).powi(2)
    } else {
        10000.0 * tiles_m * tiles_n * ((m - row_m).powi(2) + (n - row_n).powi(2)).sqrt()
    };
    in_plane.round()
        + (row_k - k).abs() / (row_k + 8.0 * k)
        + (row_batch - batch).abs() / (row_batch + 8.0 * batch)
}
