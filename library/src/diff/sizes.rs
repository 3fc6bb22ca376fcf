//! Comparing size tables.

use std::collections::BTreeMap;

use super::pairing::Pairing;
use super::{ChangedSize, Diff, Winner};
use crate::catalog::{Catalog, Row};

pub(super) fn compare(old: &Catalog, new: &Catalog, pairing: &Pairing, diff: &mut Diff) {
    let catalogs = [old, new];
    let mut by_size: BTreeMap<(&str, &[i64]), [Vec<&Row>; 2]> = BTreeMap::new();
    for (side, catalog) in catalogs.iter().enumerate() {
        for table in &catalog.tables {
            // A row without a size only says that its solution exists.
            for row in table.rows.iter().filter(|row| !row.size.is_empty()) {
                by_size.entry((&table.place, &row.size)).or_default()[side].push(row);
            }
        }
    }
    for ((table, size), mut sides) in by_size {
        // Of a repeated size, the runtime takes the fastest row, and then the earliest.
        for rows in &mut sides {
            rows.sort_by(|a, b| b.speed.unwrap_or(0.0).total_cmp(&a.speed.unwrap_or(0.0)));
        }
        for rank in 0..sides[0].len().max(sides[1].len()) {
            let rows = sides.each_ref().map(|rows| rows.get(rank));
            let list = match rows {
                [None, _] => &mut diff.sizes_added,
                [_, None] => &mut diff.sizes_removed,
                [Some(old), Some(new)]
                    if pairing.identity(0, old.solution) != pairing.identity(1, new.solution) =>
                {
                    &mut diff.sizes_moved
                }
                [Some(old), Some(new)] if old.speed != new.speed => &mut diff.speeds_changed,
                _ => continue,
            };
            let winner = |side: usize| {
                rows[side].map(|row| Winner {
                    solution: (&catalogs[side].solutions[row.solution]).into(),
                    speed: row.speed,
                })
            };
            list.push(ChangedSize {
                table: table.to_owned(),
                size: size.to_vec(),
                old: winner(0),
                new: winner(1),
            });
        }
    }
}
