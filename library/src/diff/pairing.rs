//! Finding each solution again on the other side, whatever its number.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::catalog::Entry;

pub(super) struct Pairing {
    /// For each old solution, its position on the new side.
    pub partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    fingerprints: [Vec<u64>; 2],
}

impl Pairing {
    /// The surest evidence goes first, so that a repeated name cannot steal an exact match.
    pub fn of(old: &[Entry], new: &[Entry]) -> Self {
        let sides = [old, new];
        let fingerprints = sides.map(|side| {
            side.iter()
                .map(|entry| entry.parameters.fingerprint())
                .collect::<Vec<_>>()
        });
        let mut pairing = Self {
            partners: vec![None; old.len()],
            is_taken: vec![false; new.len()],
            fingerprints: fingerprints.clone(),
        };
        let labels = |side: usize, at: usize| {
            (
                &sides[side][at].name,
                sides[side][at].parameters.get("KernelNameMin"),
            )
        };
        pairing.pair_by(|side, at| Some((fingerprints[side][at], labels(side, at))));
        pairing.pair_by(|side, at| sides[side][at].parameters.get("SolutionUID"));
        pairing.pair_by(|side, at| Some(fingerprints[side][at]));
        pairing.pair_by(|side, at| {
            Some(&sides[side][at])
                .filter(|entry| !entry.name.is_empty())
                .map(|entry| (&entry.name, &entry.hardware))
        });
        pairing
    }

    /// `key` takes a side, 0 for the old, and a position.
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(usize, usize) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for position in self.unpaired_new() {
            if let Some(key) = key(1, position) {
                waiting.entry(key).or_default().push_back(position);
            }
        }
        for (position, partner) in self
            .partners
            .iter_mut()
            .enumerate()
            .filter(|(_, partner)| partner.is_none())
        {
            *partner = key(0, position).and_then(|key| waiting.get_mut(&key)?.pop_front());
            if let Some(taken) = *partner {
                self.is_taken[taken] = true;
            }
        }
    }

    pub fn unpaired_new(&self) -> impl Iterator<Item = usize> {
        self.is_taken
            .iter()
            .enumerate()
            .filter(|(_, is_taken)| !**is_taken)
            .map(|(position, _)| position)
    }

    /// What a solution is, in terms that both sides share: a paired one is what it became.
    pub fn identity(&self, side: usize, position: usize) -> u64 {
        match side {
            0 => self.partners[position].map_or(self.fingerprints[0][position], |partner| {
                self.fingerprints[1][partner]
            }),
            _ => self.fingerprints[1][position],
        }
    }
}
