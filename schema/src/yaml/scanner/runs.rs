//! Scanning a map that mostly repeats the item before it, as each solution of logic does.
//!
//! The two texts are compared first. Entries that are the same bytes are not scanned: the map shares
//! their nodes, and later passes can skip them too.

use super::Scanner;
use super::line::common_prefix;
use crate::yaml::document::{Form, Kind, Slot};
use crate::yaml::shared::Table;
use crate::yaml::{Entry, Span};

/// An entry's end is told by the start of the next: its indentation, and whether it is a dash or a
/// document's marker.
const TELLING_BYTES: usize = 3;
/// How many keys of the model may be absent in a row before the two are taken to have parted.
const MAX_SKIPPED: usize = 32;

/// What is left of the map that is being repeated.
#[derive(Clone, Copy, Default)]
pub(super) struct Model {
    /// The next of its entries, and the one after its last.
    next: usize,
    end: usize,
    /// The offset after the map.
    text_end: usize,
    column: isize,
}

impl Scanner<'_> {
    /// As `block_map`, for an item of a list. `model` is the item before it, and becomes this one.
    pub(super) fn sharing_map(
        &mut self,
        model: &mut Model,
        column: isize,
        depth: usize,
    ) -> Option<()> {
        let (start, first, references) = (self.at, self.tree.shared.entries.len(), self.references);
        let map = self.open(Kind::Map, depth)?;
        self.tree
            .slots
            .push(Slot::new(Kind::Table, Span::default()));
        if model.column != column {
            *model = Model::default();
        }
        let (first_scanned, mut has_same_keys) = (self.tree.shared.scanned.len(), true);
        let last_value = loop {
            let key = self.share_run(model);
            let tables = &mut self.tree.shared;
            tables.scanned.push((tables.entries.len() - first) as u32);
            tables.entries.push(Entry {
                key: self.tree.slots.len() as u32,
                start: self.at as u32,
            });
            let value = match key {
                Some(key) => self.entry_under(key, column, depth)?,
                None => {
                    let value = self.entry(column, depth)?;
                    self.catch_up(value - 1, model);
                    has_same_keys = false;
                    value
                }
            };
            if self.column != column {
                break value;
            }
        };
        let (end, text_end) = (
            self.tree.shared.entries.len(),
            self.tree.slots[last_value].span.end(),
        );
        self.tree.close(map, Span::new(start, text_end));
        self.tree.slots[map].form = Form::Shares;
        let tables = &mut self.tree.shared;
        self.tree.slots[map + 1].link = tables.maps.len() as u32;
        tables.maps.push(Table {
            entries: first..end,
            scanned: first_scanned..tables.scanned.len(),
            has_same_keys: has_same_keys && model.next == model.end,
        });
        // An anchor or an alias counts each time that it is written.
        let next = if self.references == references {
            first
        } else {
            end
        };
        *model = Model {
            next,
            end,
            text_end,
            column,
        };
        (self.column < column).then_some(())
    }

    /// Takes over the entries that are the model's next ones. If the entry after them has the model's
    /// key, that is passed too, and given.
    #[inline(always)]
    fn share_run(&mut self, model: &mut Model) -> Option<Slot> {
        let entries = &mut self.tree.shared.entries;
        let (first, later) = entries[model.next..model.end].split_first()?;
        let from = first.start as usize;
        let same = common_prefix(&self.bytes[from..model.text_end], &self.bytes[self.at..]);
        let (same_until, shift) = (from + same, self.at - from);
        let is_told = |entry: &&Entry| entry.start as usize + TELLING_BYTES <= same_until;
        let run = model.next..model.next + later.iter().take_while(is_told).count();
        let after = entries[run.end];
        if !run.is_empty() {
            let copies = entries.len();
            model.next = run.end;
            entries.extend_from_within(run);
            for entry in &mut entries[copies..] {
                entry.start += shift as u32;
            }
            self.at = after.start as usize + shift;
            self.line_start = self.at - model.column as usize;
        }
        let key = self.tree.slots[after.key as usize];
        // With the colon and the blank after it.
        let has_key = after.start as usize + key.span.range().len() + 2 <= same_until;
        model.next += usize::from(has_key);
        has_key.then_some(key)
    }

    /// As `entry`, where the key is known to be written as `key` is.
    #[inline(always)]
    fn entry_under(&mut self, key: Slot, column: isize, depth: usize) -> Option<usize> {
        let span = key.span.shifted(self.at - key.span.start());
        self.tree.slots.push(Slot { span, ..key });
        self.at = span.end() + 1;
        self.value(column, depth)
    }

    /// Moves `model` past the entry that has the key in the slot `key`, if one comes soon.
    fn catch_up(&self, key: usize, model: &mut Model) {
        let written = |key: usize| &self.bytes[self.tree.slots[key].span.range()];
        let mut ahead = self.tree.shared.entries[model.next..model.end]
            .iter()
            .take(MAX_SKIPPED);
        let skipped = ahead.position(|entry| written(entry.key as usize) == written(key));
        model.next += skipped.map_or(0, |skipped| skipped + 1);
    }
}
