//! Holding lazy files to the format of their library, since one loader reads them all.

use std::collections::{BTreeMap, HashMap, HashSet};

use gemmsmith_schema::FormatSet;

use super::consequence::Role;
use super::installation::{Check, MAX_LISTED, find};
use super::{Summary, walk};
use crate::builder::Layout;
use crate::installed::name;
use crate::installed::packing::read_msgpack;

/// The most lazy files that are read only to learn their library's format.
const MOST_ASKED: usize = 4;

impl Check<'_> {
    pub(super) fn siblings(&mut self, summaries: &[Summary]) {
        let consulted = std::mem::take(&mut self.consulted);
        let children: HashMap<_, _> = (summaries.iter().chain(&consulted))
            .filter(|file| file.role() == Role::Child && file.fatal.is_none())
            .map(|child| ((child.folder(), child.stem()), child))
            .collect();
        let unnamed = self.masters_not_given(summaries);
        let mut judged = HashSet::new();
        for master in summaries.iter().chain(&unnamed) {
            let at_hand = |stem: &str| children.get(&(master.folder(), stem)).copied();
            let stems = master.children.iter().map(|(stem, _)| stem.as_str());
            let own: Vec<_> = stems.clone().filter_map(at_hand).collect();
            if master.fatal.is_some() || own.iter().all(|child| child.loaders == master.loaders) {
                continue;
            }
            let asked = (stems.take(MAX_LISTED))
                .filter(|stem| at_hand(stem).is_none())
                .filter_map(|stem| Some(self.beside(master, stem)?.loaders))
                .take(MOST_ASKED);
            let told = own.iter().map(|child| child.loaders).chain(asked);
            let loaders = agreed(master.loaders, told);
            for child in own {
                if !loaders.includes(child.loaders) && judged.insert(&child.path) {
                    self.hold(child, loaders);
                }
            }
        }
        self.consulted = consulted;
    }

    /// The masters of lazy files that are checked without them.
    fn masters_not_given(&self, summaries: &[Summary]) -> Vec<Summary> {
        let mut wanted = BTreeMap::new();
        for child in summaries.iter().filter(|file| file.role() == Role::Child) {
            if let Some(architecture) = name::architecture(child.stem()) {
                wanted.insert((child.folder(), architecture), child);
            }
        }
        let masters = wanted.into_iter().filter_map(|((_, architecture), child)| {
            find(child, &name::master(Layout::Lazy, architecture))
        });
        masters
            .filter(|master| !self.given.contains_key(master.as_path()))
            .map(|master| self.summary(master).into_owned())
            .collect()
    }

    /// Few files differ from their library, so those are read again and no other keeps its faults.
    fn hold(&mut self, child: &Summary, loaders: FormatSet) {
        let Some(bytes) = read_msgpack(&child.path)
            .ok()
            .filter(|_| !loaders.is_empty())
        else {
            return;
        };
        for mut finding in walk::further_faults(&bytes, loaders, &child.path) {
            finding.message += &format!(", in a library for {loaders}");
            self.findings.push(finding);
        }
    }
}

/// The formats of a library: those that most of its files have, leaving out lazy files that cannot be
/// of the master's. Lazy files tell more than a master, and show a release between two formats.
fn agreed(master: FormatSet, children: impl Iterator<Item = FormatSet>) -> FormatSet {
    let fitting = children.filter(|&own| master.is_empty() || !(own & master).is_empty());
    let mut votes: HashMap<_, usize> = HashMap::new();
    for formats in fitting.chain([master]).filter(|own| !own.is_empty()) {
        *votes.entry(formats).or_default() += 1;
    }
    let most = votes.values().max().copied();
    let leading = votes.into_iter().filter(|&(_, count)| Some(count) == most);
    leading.fold(FormatSet::EMPTY, |all, (formats, _)| all | formats)
}
