//! Searching size tables as upstream's runtime does.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use gemmsmith_schema::Format;
use gemmsmith_schema::wire::{MatchingRow, Number, Property};

use super::conditions::{Condition, EXTENT, last_holding};
use super::{Query, loader_sort};
use crate::Error;
use crate::builder::SIZE_PROPERTIES;
use crate::logic::TableKind;

/// A row of ranges has two bounds for each size.
const MAX_KEY: usize = 8;
const BATCH: usize = 2;
/// A bound that any size meets.
const OPEN: i64 = -1;
/// Above this M or N, the grid's distance measures in a straight line.
const GRID_EXTENT: f64 = 32768.0;

type Found<'t> = Result<Option<&'t MatchingRow>, Error>;

pub(super) fn speed(row: &MatchingRow) -> f64 {
    row.speed.map_or(0.0, Number::to_f64)
}

/// How far apart two values of one size are. A row's distance is the sum over its sizes.
pub(crate) type Measure = fn(f64, f64) -> f64;

/// That of a table which takes its nearest row.
pub(crate) fn measure(kind: TableKind) -> Option<Measure> {
    match kind {
        TableKind::Euclidean => Some(squared),
        TableKind::Manhattan => Some(straight),
        TableKind::Ratio => Some(ratio),
        _ => None,
    }
}

fn squared(a: f64, b: f64) -> f64 {
    (a - b) * (a - b)
}

fn straight(a: f64, b: f64) -> f64 {
    (a - b).abs()
}

fn ratio(a: f64, b: f64) -> f64 {
    (a / b).ln().abs()
}

/// What a search for a single product went by.
pub(super) enum Note<'t> {
    Met(Condition),
    Tried(&'t MatchingRow),
    Cell(&'t [MatchingRow]),
}

/// The position among M, N and K of each usual column.
const AXES: [Option<usize>; 4] = [Some(0), Some(1), None, Some(2)];

/// How far a search for the nearest row looks.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Whole,
    /// Until the first size alone is as far off as the best row.
    UntilFarther,
}

/// The first four numbers of a key.
type FlatKey = [i64; 4];

/// A size table, in the order that the loader puts it in.
pub(super) struct Table {
    pub properties: Vec<Property>,
    pub rows: Vec<MatchingRow>,
    /// The rows' keys side by side, since a search through the rows waits for memory at each step.
    keys: Vec<FlatKey>,
    pub distance: String,
    indices: OnceLock<Vec<i32>>,
}

impl Table {
    pub fn new(properties: Vec<Property>, mut rows: Vec<MatchingRow>, distance: String) -> Self {
        loader_sort::sort(&mut rows, |a, b| {
            a.key.cmp(&b.key).then(speed(b).total_cmp(&speed(a)))
        });
        let keys = rows.iter().map(|row| flat(&row.key)).collect();
        Self {
            properties,
            rows,
            keys,
            distance,
            indices: OnceLock::new(),
        }
    }

    /// Whether it is keyed by M, N, batch and K, or by two bounds of each.
    pub fn has_usual_columns(&self) -> bool {
        let bounds = 1 + usize::from(self.distance == TableKind::Range.name());
        let usual = SIZE_PROPERTIES.iter();
        (self.properties.iter()).eq(usual.flat_map(|each| std::iter::repeat_n(each, bounds)))
    }

    /// Those of its solutions, each once.
    pub fn indices(&self) -> &[i32] {
        self.indices.get_or_init(|| {
            let indices: BTreeSet<_> = self.rows.iter().map(|row| row.index).collect();
            indices.into_iter().collect()
        })
    }
}

fn flat(key: &[i64]) -> FlatKey {
    std::array::from_fn(|column| key.get(column).copied().unwrap_or(0))
}

pub(super) struct TableSearch<'t, Usable> {
    path: &'t Path,
    table: &'t [MatchingRow],
    keys: &'t [FlatKey],
    key: [i64; MAX_KEY],
    key_length: usize,
    /// Whether the solution of a row accepts the problem.
    usable: Usable,
    /// The rows that were asked about, if someone wants to know.
    pub tried: Option<Vec<&'t MatchingRow>>,
    /// For a trace, of a table with the usual columns.
    pub notes: Option<Vec<Note<'t>>>,
}

impl<'t, Usable: FnMut(&'t MatchingRow) -> Result<bool, Error>> TableSearch<'t, Usable> {
    pub fn new(
        path: &'t Path,
        table: &'t Table,
        query: &Query,
        usable: Usable,
    ) -> Result<Self, Error> {
        let unusable = || Error::about(path, "a size table is not keyed by three to eight sizes");
        let mut key = [0; MAX_KEY];
        for (slot, property) in key.iter_mut().zip(&table.properties) {
            let size = match property {
                Property::FreeSizeA { .. } => query.m,
                Property::FreeSizeB { .. } => query.n,
                Property::BatchSize { .. } => query.batch,
                Property::BoundSize { .. } => query.k,
                Property::OperationIdentifier => return Err(unusable()),
            };
            *slot = size.try_into().unwrap_or(i64::MAX);
        }
        let key_length = table.properties.len();
        if !(3..=MAX_KEY).contains(&key_length) {
            return Err(unusable());
        }
        Ok(Self {
            path,
            table: &table.rows,
            keys: &table.keys,
            key,
            key_length,
            usable,
            tried: None,
            notes: None,
        })
    }

    /// The rows of up to `wanted` solutions.
    pub fn run(
        &mut self,
        distance: &str,
        wanted: usize,
        runtime: Format,
    ) -> Result<Vec<&'t MatchingRow>, Error> {
        let row = match TableKind::named(distance) {
            Some(TableKind::GridBased) => return self.grid(wanted, runtime),
            Some(kind)
                if self.table.is_empty()
                    && runtime.host.is_some()
                    && runtime.knows(kind.crashes_if_empty()) =>
            {
                let cause =
                    format!("the runtime crashes here, at an empty table of the type {kind}");
                return Err(Error::about(self.path, cause));
            }
            Some(TableKind::Equality) => self.exact()?,
            Some(TableKind::Range) => self.in_range()?,
            Some(TableKind::Euclidean) => self.nearest(squared, Reach::UntilFarther)?,
            Some(TableKind::Manhattan) => self.nearest(straight, Reach::UntilFarther)?,
            Some(TableKind::Ratio) => self.nearest(ratio, Reach::Whole)?,
            _ => {
                return Err(Error::about(
                    self.path,
                    format!("tables with the distance {distance:?} cannot be searched"),
                ));
            }
        };
        Ok(Vec::from_iter(row))
    }

    fn key(&self) -> &[i64] {
        &self.key[..self.key_length]
    }

    fn note(&mut self, note: Note<'t>) {
        if let Some(notes) = &mut self.notes {
            notes.push(note);
        }
    }

    fn note_bound(&mut self, column: usize, bound: fn(usize, u64) -> Condition, value: i64) {
        if let Some(axis) = AXES[column] {
            self.note(Note::Met(bound(axis, value.max(0).unsigned_abs())));
        }
    }

    fn is_usable(&mut self, row: &'t MatchingRow) -> Result<bool, Error> {
        if let Some(tried) = &mut self.tried {
            tried.push(row);
        }
        self.note(Note::Tried(row));
        (self.usable)(row)
    }

    fn first_usable(&mut self, rows: impl IntoIterator<Item = &'t MatchingRow>) -> Found<'t> {
        for row in rows {
            if self.is_usable(row)? {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    fn split_at_key(&self) -> (&'t [MatchingRow], &'t [MatchingRow]) {
        let key = flat(self.key());
        self.table
            .split_at(self.keys.partition_point(|each| *each < key))
    }

    fn exact(&mut self) -> Found<'t> {
        let row = self
            .split_at_key()
            .1
            .first()
            .filter(|row| row.key == self.key());
        self.first_usable(row)
    }

    /// Only the first row that holds the size is tried.
    fn in_range(&mut self) -> Found<'t> {
        for row in self.table {
            let bounds = row.key.iter().copied().take(self.key_length).enumerate();
            let bounds = bounds.filter(|&(_, bound)| bound != OPEN);
            let broken = bounds.clone().find(|&(column, bound)| match column % 2 {
                0 => self.key[column] < bound,
                _ => self.key[column] > bound,
            });
            match broken {
                Some((column, least)) if column % 2 == 0 => {
                    self.note_bound(column / 2, Condition::AtMost, least - 1);
                }
                Some((column, most)) => self.note_bound(column / 2, Condition::AtLeast, most + 1),
                None => {
                    for (column, bound) in bounds {
                        let kind = [Condition::AtLeast, Condition::AtMost][column % 2];
                        self.note_bound(column / 2, kind, bound);
                    }
                    return self.first_usable([row]);
                }
            }
        }
        Ok(None)
    }

    /// The usable row with the least sum of `measure`; the fastest of equals. Like upstream, this
    /// looks upwards from the key and then downwards, and may stop short of a faster equal.
    fn nearest(&mut self, measure: impl Fn(f64, f64) -> f64, reach: Reach) -> Found<'t> {
        let (below, above) = self.split_at_key();
        let key = self.key;
        let distance = |sizes: &[i64]| -> f64 {
            let pairs = key.iter().zip(sizes);
            pairs.map(|(&a, &b)| measure(a as f64, b as f64)).sum()
        };
        let (mut best, mut least) = (None, f64::MAX);
        let ways: [&mut dyn Iterator<Item = &'t MatchingRow>; 2] =
            [&mut above.iter(), &mut below.iter().rev()];
        for way in ways {
            for row in way {
                let first_size = row.key.get(..1).unwrap_or_default();
                if reach == Reach::UntilFarther
                    && distance(first_size) >= least
                    && row.key != self.key()
                {
                    break;
                }
                let own = distance(&row.key);
                let is_better =
                    own < least || (own == least && speed(row) > best.map_or(0.0, speed));
                if is_better && self.is_usable(row)? {
                    (best, least) = (Some(row), own);
                }
            }
        }
        if let Some(tried) = &mut self.tried {
            tried.retain(|row| distance(&row.key) <= least);
            tried.sort_by(|a, b| distance(&a.key).total_cmp(&distance(&b.key)));
        }
        Ok(best)
    }

    /// The first usable row in the order of `rank`, and then of `rows`.
    fn least(
        &mut self,
        rows: impl Iterator<Item = &'t MatchingRow> + Clone,
        rank: impl Fn(&MatchingRow) -> f64,
    ) -> Found<'t> {
        let ranked = rows
            .map(|row| (rank(row), row))
            .filter(|(distance, _)| *distance < f64::MAX);
        let order = |(a, _): &(f64, _), (b, _): &(f64, _)| a.total_cmp(b);
        // The nearest is nearly always usable, which saves the sort.
        if let Some(row) = self.first_usable(ranked.clone().min_by(order).map(|(_, row)| row))? {
            return Ok(Some(row));
        }
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by(order);
        self.first_usable(ranked.into_iter().map(|(_, row)| row))
    }

    /// Multiplies the longer side by the batch count. Gives whether there was a batch.
    fn fold_batch(&mut self) -> bool {
        let has_batch = self.key_length > BATCH + 1 && self.key[BATCH] != 1;
        if has_batch {
            let side = usize::from(self.key[0] <= self.key[1]);
            self.key[side] = self.key[side].saturating_mul(self.key[BATCH]);
            self.key[BATCH] = 1;
        }
        has_batch
    }

    /// Some runtimes also divide cells by batch count, and fold a batch only after they have
    /// looked for a row with one.
    fn grid(&mut self, wanted: usize, runtime: Format) -> Result<Vec<&'t MatchingRow>, Error> {
        let (table, by_batch) = (self.table, runtime.grids_by_batch);
        if !by_batch {
            self.fold_batch();
        }
        // Several answers come from a triangle of cells: most along N at the first M, then fewer.
        let mut cells_along_n = (1..)
            .find(|side: &usize| side * (side + 1) / 2 >= wanted.min(table.len().pow(2)))
            .unwrap_or(1);
        let (mut found, mut cell, mut steps) = (Vec::new(), 0..0, 0);
        let (mut end_of_m, mut end_of_n) = (0, 0);
        while cell.end != table.len() && found.len() < wanted {
            let mut start = end_of_n;
            steps += 1;
            if steps > cells_along_n && cells_along_n != 1 {
                (steps, cells_along_n, start) = (1, cells_along_n - 1, end_of_m);
            }
            if start == table.len() {
                cell = start..start;
                break;
            }
            let same_m = self.run_at_or_above(start..table.len(), 0);
            end_of_m = same_m.end;
            cell = self.run_at_or_above(same_m, 1);
            end_of_n = cell.end;
            if by_batch {
                cell = self.run_at_or_above(cell, BATCH);
            }
            let best = self.best_in(&table[cell.clone()], by_batch)?;
            if self.fold_batch() && best.unwrap_or(&table[0]).key.get(BATCH) == Some(&1) {
                (cell, end_of_n, cells_along_n) = (0..0, 0, 1);
                continue;
            }
            found.extend(best.filter(|row| is_new(row, &found)));
        }
        for row in table[..cell.start].iter().rev() {
            if found.len() >= wanted {
                break;
            }
            if is_new(row, &found) && self.is_usable(row)? {
                found.push(row);
            }
        }
        Ok(found)
    }

    /// The rows of `range` that share the least value at or above the key's in `column`, or else
    /// the greatest.
    fn run_at_or_above(&mut self, range: Range<usize>, column: usize) -> Range<usize> {
        let rows = &self.keys[range.clone()];
        let value = |row: &FlatKey| row[column];
        let (target, last) = (self.key[column], rows.len() - 1);
        // A walk through the cells goes on at the start of its range, and needs no search.
        let first = if value(&rows[0]) >= target {
            0
        } else {
            let target = target.min(value(&rows[last]));
            rows.partition_point(|row| value(row) < target).min(last)
        };
        // Runs are short, so their end is sought in doubling steps.
        let (run, shared) = (&rows[first..], value(&rows[first]));
        let mut reach = 1;
        while run.get(reach).is_some_and(|row| value(row) <= shared) {
            reach *= 2;
        }
        let known = reach / 2 + 1;
        let length =
            known + run[known..reach.min(run.len())].partition_point(|row| value(row) <= shared);
        if self.notes.is_some() {
            if let Some(below) = rows[..first].last() {
                self.note_bound(column, Condition::AtLeast, value(below) + 1);
            }
            if length < run.len() {
                self.note_bound(column, Condition::AtMost, shared);
            }
        }
        range.start + first..range.start + first + length
    }

    fn best_in(&mut self, cell: &'t [MatchingRow], by_k_alone: bool) -> Found<'t> {
        let [m, n, batch, k] = sizes(self.key());
        if self.notes.is_some() {
            return self.trace_cell(cell, by_k_alone);
        }
        if by_k_alone {
            return self.least(cell.iter().rev(), |row| along_k(row, k));
        }
        let in_plane = cell
            .first()
            .map_or(0.0, |row| plane_distance([m, n], sizes(&row.key)));
        self.least(cell.iter(), |row| in_cell(row, in_plane, batch, k))
    }

    /// As [`Self::best_in`] without the rounding that M and N cause, and notes the values of K for
    /// which the same row wins.
    fn trace_cell(&mut self, cell: &'t [MatchingRow], by_k_alone: bool) -> Found<'t> {
        self.note(Note::Cell(cell));
        let start = self.notes.as_ref().map_or(0, Vec::len);
        let rank = |row: &MatchingRow, k: u64| match by_k_alone {
            true => along_k(row, k as f64),
            false => in_cell(row, 0.0, 1.0, k as f64),
        };
        let (mut rows, k) = (Vec::from_iter(cell), self.key[3].unsigned_abs());
        if by_k_alone {
            rows.reverse();
        }
        let Some(best) = self.least(rows.iter().copied(), |row| rank(row, k))? else {
            return Ok(None);
        };
        let notes = self.notes.get_or_insert_default();
        let has_refused = |row: &MatchingRow| {
            let is_tried =
                |note: &Note<'_>| matches!(note, Note::Tried(it) if it.index == row.index);
            row.index != best.index && notes[start..].iter().any(is_tried)
        };
        rows.retain(|row| !has_refused(row));
        let wins = |k: u64| {
            let ranked = rows.iter().map(|&row| (rank(row, k), row));
            let first = ranked.min_by(|a, b| a.0.total_cmp(&b.0));
            first.is_some_and(|(_, row)| std::ptr::eq(row, best))
        };
        // Among rows of several batch counts, one can win again beyond another's stretch.
        let is_mixed = cell
            .iter()
            .any(|row| row.key.get(BATCH) != best.key.get(BATCH));
        let stride = |k: u64| if is_mixed { k / 64 + 1 } else { EXTENT };
        let upwards = successors(Some(k), |&k| {
            (k < EXTENT).then(|| EXTENT.min(k + stride(k)))
        });
        let downwards = successors(Some(k), |&k| {
            (k > 1).then(|| k.saturating_sub(stride(k)).max(1))
        });
        let end = |way: &mut dyn Iterator<Item = u64>| {
            let mut winning = k;
            for next in way {
                if !wins(next) {
                    return Some(last_holding(winning, next, wins));
                }
                winning = next;
            }
            None
        };
        let bounds = [
            end(&mut { downwards }).map(|least| Condition::AtLeast(2, least)),
            end(&mut { upwards }).map(|most| Condition::AtMost(2, most)),
        ];
        notes.splice(start..start, bounds.into_iter().flatten().map(Note::Met));
        Ok(Some(best))
    }
}

fn along_k(row: &MatchingRow, k: f64) -> f64 {
    (sizes(&row.key)[3] - k).abs()
}

fn in_cell(row: &MatchingRow, in_plane: f64, batch: f64, k: f64) -> f64 {
    let [_, _, row_batch, row_k] = sizes(&row.key);
    let along_k = in_plane + (row_k - k).abs() / (row_k + 8.0 * k);
    along_k + (row_batch - batch).abs() / (row_batch + 8.0 * batch)
}

/// Where a key's `column` stands among M, N, K and the batch.
pub(super) fn position_in_size(column: &Property) -> Option<usize> {
    match column {
        Property::FreeSizeA { .. } => Some(0),
        Property::FreeSizeB { .. } => Some(1),
        Property::BoundSize { .. } => Some(2),
        Property::BatchSize { .. } => Some(3),
        Property::OperationIdentifier => None,
    }
}

fn is_new(row: &MatchingRow, found: &[&MatchingRow]) -> bool {
    found.iter().all(|each| each.index != row.index)
}

fn sizes(key: &[i64]) -> [f64; 4] {
    match *key {
        [m, n, k] => [m, n, 1, k].map(|size| size as f64),
        [m, n, batch, k, ..] => [m, n, batch, k].map(|size| size as f64),
        _ => [f64::NAN; 4],
    }
}

/// This is the same throughout a cell, but it decides how the rest of a distance is rounded.
fn plane_distance([m, n]: [f64; 2], [row_m, row_n, ..]: [f64; 4]) -> f64 {
    let tiles = |size: f64, step: f64| {
        if size <= GRID_EXTENT {
            (size / step).ceil()
        } else {
            1.0
        }
    };
    let (tiles_m, tiles_n) = (tiles(m, row_m), tiles(n, row_n));
    let distance = if m <= GRID_EXTENT && n <= GRID_EXTENT {
        100.0 * tiles_m * tiles_n / (m * n / (tiles_m * row_m * tiles_n * row_n)).powi(2)
    } else {
        10000.0 * tiles_m * tiles_n * ((m - row_m).powi(2) + (n - row_n).powi(2)).sqrt()
    };
    distance.round()
}
