//! Reading the maps of a list one after the other, looking only at what changes between them.

use std::ops::Range;

use crate::yaml::{Entry, Node, Shared};
use crate::{Keys, Record};

/// What is told of a map's entries, in the order of the text.
pub trait Changes<'d> {
    /// An entry that may differ from those of the last map. `field` is its index, if the model has it.
    /// Gives the number of things, such as faults, that were found in it.
    fn changed(&mut self, field: Option<usize>, key: Node<'d>, value: Node<'d>) -> usize;

    /// An entry that the last map has too, `shift` bytes earlier. `found` says which of the things
    /// found in that map lie in it, counted from its first. An entry without any is not told.
    fn repeated(&mut self, found: Range<usize>, shift: usize);
}

/// A map that has been read.
pub struct Reading<'d, K: Keys> {
    /// Its keys, looked up.
    pub record: Record<'d, K>,
    /// It has the keys of the last map, in the same order.
    pub has_same_keys: bool,
    /// It has a key of the model twice.
    pub repeats_a_field: bool,
}

/// Remembers the last map that was read.
pub struct Successive<'d, K: Keys> {
    last: Option<Reading<'d, K>>,
    /// The field of each of its entries.
    fields: Vec<Option<u16>>,
    earlier_fields: Vec<Option<u16>>,
    finds: Finds,
}

impl<K: Keys> Default for Successive<'_, K> {
    fn default() -> Self {
        Self {
            last: None,
            fields: Vec::new(),
            earlier_fields: Vec::new(),
            finds: Finds::default(),
        }
    }
}

impl<'d, K: Keys> Successive<'d, K> {
    /// Reads `map` as [`Record::read`] does, and tells `changes` of its entries.
    pub fn read(&mut self, map: Node<'d>, changes: &mut impl Changes<'d>) -> &Reading<'d, K> {
        // A caller keeps one value for each field, which would not be that of the first of two.
        let last = self.last.as_ref().filter(|last| !last.repeats_a_field);
        let last = last.map(|last| last.record.map());
        let earlier = last
            .filter(|&last| map.follows(last))
            .and_then(Node::shared);
        self.finds.begin_map();
        let reading = self.last.get_or_insert_with(|| Reading {
            record: Record::empty(map),
            has_same_keys: false,
            repeats_a_field: false,
        });
        let shared = map.shared();
        reading.has_same_keys = earlier.and(shared).is_some_and(|own| own.has_same_keys);
        reading.repeats_a_field = false;
        let mut pass = Pass {
            reading,
            fields: &mut self.fields,
            finds: &mut self.finds,
        };
        match shared {
            Some(own) if pass.reading.has_same_keys => pass.under_same_keys(own, changes),
            Some(own) => {
                std::mem::swap(pass.fields, &mut self.earlier_fields);
                let earlier = earlier.map(|earlier| (earlier.entries, &self.earlier_fields[..]));
                pass.under_other_keys(own, earlier, changes);
            }
            None => pass.whole(map, changes),
        }
        reading
    }
}

/// The reading of one map.
struct Pass<'p, 'd, K: Keys> {
    reading: &'p mut Reading<'d, K>,
    fields: &'p mut Vec<Option<u16>>,
    finds: &'p mut Finds,
}

impl<'d, K: Keys> Pass<'_, 'd, K> {
    #[inline]
    fn under_same_keys(&mut self, map: Shared<'d>, changes: &mut impl Changes<'d>) {
        let record = &mut self.reading.record;
        let has_unknown = !record.unknown().is_empty();
        record.move_to(map.node);
        for position in map.scanned.iter().map(|&position| position as usize) {
            self.finds.carry_in_place(position, map.entries, changes);
            let entry = map.entries[position];
            let (key, value) = map.node.entry(entry);
            let count = changes.changed(self.fields[position].map(usize::from), key, value);
            self.finds.note(position, entry, count);
        }
        self.finds.carry_in_place(usize::MAX, map.entries, changes);
        if has_unknown {
            let entries = map.entries.iter().zip(&*self.fields);
            for (&entry, _) in entries.filter(|(_, field)| field.is_none()) {
                let (key, value) = map.node.entry(entry);
                record.add_unknown(key, value);
            }
        }
    }

    /// `earlier` has the entries of the map before, with their fields, if that was read.
    fn under_other_keys(
        &mut self,
        map: Shared<'d>,
        earlier: Option<(&[Entry], &[Option<u16>])>,
        changes: &mut impl Changes<'d>,
    ) {
        self.reading.record = Record::empty(map.node);
        self.fields.clear();
        let mut sources = earlier.map(|(entries, fields)| entries.iter().zip(fields).enumerate());
        let mut scanned = map.scanned.iter().peekable();
        for (position, &entry) in map.entries.iter().enumerate() {
            let is_scanned = scanned
                .next_if(|&&next| next as usize == position)
                .is_some();
            let sources = sources.as_mut().filter(|_| !is_scanned);
            let source = sources.and_then(|all| all.find(|(_, (each, _))| each.key == entry.key));
            let field = if let Some((source, (_, &field))) = source {
                self.finds.carry(source, position, entry, changes);
                field.map(usize::from)
            } else {
                let (key, value) = map.node.entry(entry);
                let field = key.text().and_then(|name| K::scope().find(name));
                let count = changes.changed(field, key, value);
                self.finds.note(position, entry, count);
                field
            };
            self.fields.push(field.map(|index| index as u16));
            self.reading.repeats_a_field |= self.reading.record.take_shared(field, position);
        }
    }

    fn whole(&mut self, map: Node<'d>, changes: &mut impl Changes<'d>) {
        let reading = &mut *self.reading;
        reading.record = Record::empty(map);
        map.for_each_entry(&mut |name, key, value| {
            let field = K::scope().find(name);
            reading.repeats_a_field |= reading.record.take(field, key, value);
            changes.changed(field, key, value);
        });
    }
}

/// Which entries of this map and the last had something found in them.
#[derive(Default)]
struct Finds {
    own: Vec<Find>,
    /// Those of the last map that have not been passed, the next one last.
    earlier: Vec<Find>,
}

struct Find {
    position: usize,
    start: u32,
    found: Range<usize>,
}

impl Finds {
    fn begin_map(&mut self) {
        std::mem::swap(&mut self.own, &mut self.earlier);
        self.earlier.reverse();
        self.own.clear();
    }

    #[inline]
    fn note(&mut self, position: usize, entry: Entry, count: usize) {
        if count > 0 {
            let before = self.own.last().map_or(0, |find| find.found.end);
            self.own.push(Find {
                position,
                start: entry.start,
                found: before..before + count,
            });
        }
    }

    /// For the `entries` before the one at `changed`, which the last map has in the same positions.
    #[inline(always)]
    fn carry_in_place<'d>(
        &mut self,
        changed: usize,
        entries: &[Entry],
        changes: &mut impl Changes<'d>,
    ) {
        while let Some(find) = self.earlier.pop_if(|find| find.position <= changed) {
            if find.position < changed {
                self.repeat(find.position, entries[find.position], find, changes);
            }
        }
    }

    #[inline(always)]
    fn repeat<'d>(
        &mut self,
        position: usize,
        entry: Entry,
        find: Find,
        changes: &mut impl Changes<'d>,
    ) {
        self.note(position, entry, find.found.len());
        changes.repeated(find.found, (entry.start - find.start) as usize);
    }

    /// For an entry at `position` that the last map has at `source`.
    #[inline]
    fn carry<'d>(
        &mut self,
        source: usize,
        position: usize,
        entry: Entry,
        changes: &mut impl Changes<'d>,
    ) {
        while let Some(find) = self.earlier.pop_if(|find| find.position <= source) {
            if find.position == source {
                self.repeat(position, entry, find, changes);
            }
        }
    }
}
