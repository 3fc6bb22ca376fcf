//! Comparing size tables.

use std::sync::Arc;

use super::pairing::Pairing;
use super::{ChangedSize, Diff, SolutionName, Winner};
use crate::catalog::{Catalog, Row};

/// The rows of one catalog, from which those of the least size are taken by turns.
struct Side<'c> {
    /// In reverse, each with its table's place.
    rows: Vec<(&'c Arc<str>, &'c Row)>,
    catalog: &'c Catalog<'c>,
    /// Thousands of rows share a few solutions, whose names are long.
    names: Vec<Option<Arc<SolutionName>>>,
}

impl<'c> Side<'c> {
    fn of(catalog: &'c Catalog<'c>) -> Self {
        let mut rows = Vec::new();
        for table in &catalog.tables {
            // A row without a size only says that its solution exists.
            let sized = table.rows.iter().filter(|row| !row.size.is_empty());
            rows.extend(sized.map(|row| (&table.place, row)));
        }
        // Of a repeated size, the runtime takes the fastest row, and then the earliest.
        let speed = |row: &Row| row.speed.unwrap_or(0.0);
        rows.sort_by(|a, b| {
            key(*a)
                .cmp(&key(*b))
                .then(speed(b.1).total_cmp(&speed(a.1)))
        });
        rows.reverse();
        Self {
            rows,
            catalog,
            names: vec![None; catalog.solutions.len()],
        }
    }

    fn take(&mut self, wanted: Key<'_>) -> Option<&'c Row> {
        let found = self.rows.pop_if(|row| key(*row) == wanted);
        found.map(|(_, row)| row)
    }

    fn winner(&mut self, row: &Row) -> Winner {
        let name = || Arc::new((&self.catalog.solutions[row.solution]).into());
        Winner {
            solution: Arc::clone(self.names[row.solution].get_or_insert_with(name)),
            speed: row.speed,
        }
    }
}

/// A table's place, and a size.
type Key<'c> = (&'c Arc<str>, &'c [i64]);

fn key<'c>((place, row): (&'c Arc<str>, &'c Row)) -> Key<'c> {
    (place, &row.size)
}

pub(super) fn compare(old: &Catalog<'_>, new: &Catalog<'_>, pairing: &Pairing, diff: &mut Diff) {
    let [mut old, mut new] = [Side::of(old), Side::of(new)];
    while let Some(least) = [old.rows.last(), new.rows.last()]
        .into_iter()
        .flatten()
        .map(|&row| key(row))
        .min()
    {
        let before = old.take(least);
        let after = new.take(least);
        let list = match (before, after) {
            (None, _) => &mut diff.sizes_added,
            (_, None) => &mut diff.sizes_removed,
            (Some(before), Some(after)) if !pairing.are_alike(before.solution, after.solution) => {
                &mut diff.sizes_moved
            }
            (Some(before), Some(after)) if before.speed != after.speed => &mut diff.speeds_changed,
            _ => continue,
        };
        list.push(ChangedSize {
            table: Arc::clone(least.0),
            size: least.1.to_vec(),
            old: before.map(|row| old.winner(row)),
            new: after.map(|row| new.winner(row)),
        });
    }
}
