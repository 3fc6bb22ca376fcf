//! Finding each solution again on the other side, whatever its number.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use serde_json::Value;

use crate::catalog::Catalog;

pub(super) struct Pairing {
    /// For each old solution, its position on the new side.
    pub partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    old: Vec<Digest>,
    new: Vec<Digest>,
}

/// The little that is kept of a solution's values.
struct Digest {
    behaviour: u64,
    /// The same with an overlay's defaults, if it has any.
    filled_in: Option<u64>,
    exact: u64,
    kernel_name: Option<Value>,
    uid: Option<Value>,
}

fn digests(catalog: &Catalog<'_>) -> Vec<Digest> {
    let identities = catalog.identities();
    let all = (0..catalog.solutions.len()).map(|position| (position, catalog.parameters(position)));
    all.map(|(position, parameters)| Digest {
        behaviour: identities
            .as_ref()
            .map_or_else(|| parameters.fingerprint(), |all| all[position]),
        filled_in: catalog.is_filled_in().then(|| parameters.fingerprint()),
        exact: parameters.exact_digest(),
        kernel_name: parameters.get("KernelNameMin").cloned(),
        uid: parameters.get("SolutionUID").cloned(),
    })
    .collect()
}

impl Pairing {
    /// The surest evidence goes first, so that a repeated name cannot steal an exact match.
    pub fn of(old: &Catalog<'_>, new: &Catalog<'_>) -> Self {
        let entries = [&old.solutions, &new.solutions];
        let digests = [digests(old), digests(new)];
        let mut pairing = Self {
            partners: vec![None; old.solutions.len()],
            is_taken: vec![false; new.solutions.len()],
            old: Vec::new(),
            new: Vec::new(),
        };
        pairing.pair_by(|side, at| {
            let digest = &digests[side][at];
            Some((
                digest.behaviour,
                &entries[side][at].name,
                &digest.kernel_name,
            ))
        });
        pairing.pair_by(|side, at| digests[side][at].uid.as_ref());
        pairing.pair_by(|side, at| Some(digests[side][at].behaviour));
        pairing.pair_by(|side, at| digests[side][at].filled_in);
        pairing.pair_by(|side, at| {
            let entry = &entries[side][at];
            (!entry.name.is_empty()).then_some((&entry.name, &entry.hardware))
        });
        [pairing.old, pairing.new] = digests;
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

    /// Whether an old and a new solution have the very same values.
    pub fn are_equal(&self, old: usize, new: usize) -> bool {
        self.old[old].exact == self.new[new].exact
    }

    /// Whether an old solution, or what it became, behaves as a new one.
    pub fn are_alike(&self, old: usize, new: usize) -> bool {
        let became = self.partners[old].map_or(&self.old[old], |partner| &self.new[partner]);
        let other = &self.new[new];
        became.behaviour == other.behaviour
            || (other.filled_in.is_some() && became.filled_in == other.filled_in)
    }
}
