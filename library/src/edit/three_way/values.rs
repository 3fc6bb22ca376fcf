//! Merging values three ways: maps key by key, and all else as a whole.

use std::collections::{HashMap, HashSet};

use super::lineage::Side;
use crate::edit::emit;
use crate::edit::patch::{Member, is_same};
use crate::edit::piece::{Entry, Piece};

/// A value in the ancestor, in ours and in theirs.
pub(super) type Three<'d> = [Option<Piece<'d>>; 3];

pub(super) struct Values {
    preferred: Side,
    /// For each value that both sides changed, its key and what each made of it.
    pub conflicts: Vec<String>,
}

pub(super) fn is_same_or_absent(a: Option<&Piece<'_>>, b: Option<&Piece<'_>>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => is_same(a, b),
        (a, b) => a.is_none() && b.is_none(),
    }
}

impl Values {
    pub fn preferring(preferred: Side) -> Self {
        Self {
            preferred,
            conflicts: Vec::new(),
        }
    }

    pub fn merge<'d>(&mut self, name: &str, three: Three<'d>) -> Option<Piece<'d>> {
        let [ancestor, ours, theirs] = three;
        let agree = |a: &Option<_>, b: &Option<_>| is_same_or_absent(a.as_ref(), b.as_ref());
        if agree(&ancestor, &theirs) || agree(&ours, &theirs) {
            return ours;
        }
        if agree(&ancestor, &ours) {
            return theirs;
        }
        let map = |value: &Option<Piece<'d>>| value.as_ref().and_then(Piece::as_map);
        if let (Some(ours), Some(theirs)) = (map(&ours), map(&theirs)) {
            let maps = [map(&ancestor).unwrap_or_default(), ours, theirs];
            return Some(Piece::Map(self.merge_maps(&format!("{name}."), maps)));
        }
        let spell = |value: &Option<Piece<'_>>| match value {
            Some(value) => emit::one_line(&Member::Item(value.clone())),
            None => "none".to_owned(),
        };
        self.conflicts.push(format!(
            "`{name}` is {} in ours and {} in theirs",
            spell(&ours),
            spell(&theirs)
        ));
        if self.preferred == Side::Ours {
            ours
        } else {
            theirs
        }
    }

    /// `prefix` stands before each key in messages.
    pub fn merge_maps<'d>(&mut self, prefix: &str, maps: [Vec<Entry<'d>>; 3]) -> Vec<Entry<'d>> {
        let by_name = maps.each_ref().map(|map| by_name(map));
        let mut seen = HashSet::new();
        let keys = maps[1..]
            .iter()
            .flatten()
            .filter(|entry| seen.insert(entry.name));
        let merge = |entry: &Entry<'d>| {
            let three = by_name
                .each_ref()
                .map(|map| map.get(entry.name).copied().cloned());
            let value = self.merge(&[prefix, entry.name].concat(), three)?;
            Some(Entry { value, ..*entry })
        };
        keys.filter_map(merge).collect()
    }
}

pub(super) fn by_name<'m, 'd>(map: &'m [Entry<'d>]) -> HashMap<&'d str, &'m Piece<'d>> {
    map.iter().map(|entry| (entry.name, &entry.value)).collect()
}
