//! The winner of each size in a table that several files fill.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use gemmsmith_schema::yaml::Span;

use super::{Purpose, View};

/// The rows of the logic files that have been added, by the table that they go into.
#[derive(Default)]
pub struct Winners {
    tables: Vec<(Purpose, HashMap<Vec<i64>, Winner>)>,
    files: usize,
}

struct Winner {
    file: usize,
    identity: u64,
}

/// A row for a size that an earlier file gives to another solution.
pub struct Dispute {
    /// Where its size stands.
    pub span: Span,
    /// The numbers that the table is keyed by.
    pub size: Vec<i64>,
    /// How many files were added before the other one.
    pub rival: usize,
}

impl Winners {
    /// Adds a file, and gives its disputed rows. Logic that cannot be read has none.
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Vec<Dispute> {
        self.files += 1;
        let disputes = super::read(path, bytes, |view| {
            Ok(self.take(
                view,
                Purpose::of(view)?,
                &view.identities(view.header.formats)?,
            ))
        });
        disputes.ok().flatten().unwrap_or_default()
    }

    fn take(&mut self, view: &View<'_>, purpose: Purpose, identities: &[u64]) -> Vec<Dispute> {
        let mut tables = self.tables.iter();
        let shared = tables.position(|(own, _)| own.conflict(&purpose).is_none());
        let table = shared.unwrap_or_else(|| {
            self.tables.push((purpose, HashMap::new()));
            self.tables.len() - 1
        });
        let (winners, file) = (&mut self.tables[table].1, self.files - 1);
        let mut disputes = Vec::new();
        for row in view.table.rows() {
            let (Ok(mut size), Ok(position)) = (row.numbers(), row.position(identities.len()))
            else {
                continue;
            };
            size.truncate(view.table.key_length());
            let identity = identities[position];
            match winners.entry(size) {
                Entry::Vacant(place) => drop(place.insert(Winner { file, identity })),
                Entry::Occupied(first)
                    if first.get().file != file && first.get().identity != identity =>
                {
                    disputes.push(Dispute {
                        span: row.size.span(),
                        size: first.key().clone(),
                        rival: first.get().file,
                    });
                }
                Entry::Occupied(_) => {}
            }
        }
        disputes
    }
}
