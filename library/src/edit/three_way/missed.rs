//! Changes to all of one side's solutions, which those that only the other side has did not get.

use std::collections::{BTreeSet, HashSet};

use super::lineage::Side;
use super::plan::Plan;

impl Plan<'_, '_> {
    /// Looks at the solutions of the result that only `side` has.
    pub fn note_missed_changes(&mut self, side: Side) {
        let (lineage, other) = (self.lineage, side.other());
        let stays_alone = |&at: &usize| {
            let index = lineage[side].families[at];
            let family = lineage.families[index];
            let is_new_and_idle =
                family.at(Side::Ancestor).is_none() && lineage[side].wins[at].is_empty();
            family.at(other).is_none() && (self.is_used[index] || is_new_and_idle)
        };
        let alone = Vec::from_iter((0..lineage[side].families.len()).filter(stays_alone));
        if alone.is_empty() || !self.merger.has_ancestor {
            return;
        }
        let start = format!("the solutions that only {} has", side.name());
        let [old, own, new] =
            [Side::Ancestor, side, other].map(|each| lineage[each].source.view.header.target);
        if let (Some(own), Some(new)) = (own.filter(|_| own == old && own != new), new) {
            self.notes.push(format!(
                "{start} were made for {own}, but {} changed the file to {new}",
                other.name()
            ));
        }

        let keys = |side: Side, at| {
            lineage[side]
                .parameters(at)
                .into_iter()
                .map(|entry| entry.name)
        };
        let common = lineage
            .families
            .iter()
            .filter(|family| family.at(other).is_some());
        let had: HashSet<_> = common
            .filter_map(|family| family.at(Side::Ancestor))
            .flat_map(|at| keys(Side::Ancestor, at))
            .collect();
        let has: HashSet<_> = (0..lineage[other].families.len())
            .flat_map(|at| keys(other, at))
            .collect();
        let own = alone.into_iter().flat_map(|at| keys(side, at));
        let back = BTreeSet::from_iter(own.filter(|key| had.contains(key) && !has.contains(key)));
        if !back.is_empty() {
            let back = Vec::from_iter(back).join("`, `");
            self.notes.push(format!(
                "{start} keep `{back}`, which {} removed everywhere",
                other.name()
            ));
        }
    }
}
