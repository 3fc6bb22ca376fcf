//! Which solutions the result has, and their values.

use std::collections::HashSet;

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Error;

use super::comments;
use super::lineage::{Family, Side};
use super::plan::Plan;
use super::sizes::Winners;
use super::values::{Values, by_name, is_same_or_absent};
use crate::edit::patch::{Member, Patch, is_label};
use crate::edit::piece::{Entry, Piece, entries, set};
use crate::edit::rewrite::{Taken, built_in_for};

/// The sizes that a conflict within a solution names.
const MOST_SIZES: usize = 4;

impl<'d> Plan<'_, 'd> {
    /// Ours stay in their order, and the others follow. Gives the position of each family.
    pub fn merge_solutions(
        &mut self,
        defaults: &[Entry<'d>],
        winners: &Winners<'d>,
    ) -> Result<Vec<usize>, Error> {
        let lineage = self.lineage;
        let (ours, theirs) = (&lineage[Side::Ours], &lineage[Side::Theirs]);
        let is_only_theirs = |family: &&usize| lineage.families[**family].at(Side::Ours).is_none();
        let (mut patch, mut kept) = (Patch::default(), 0);
        let mut positions = vec![0; lineage.families.len()];
        for &index in ours
            .families
            .iter()
            .chain(theirs.families.iter().filter(is_only_theirs))
        {
            let family = lineage.families[index];
            if !self.stays(index) {
                family
                    .at(Side::Ours)
                    .inspect(|&position| patch.remove(position));
                continue;
            }
            let side = if family.at(Side::Ours).is_some() {
                Side::Ours
            } else {
                Side::Theirs
            };
            let Some(own) = self.taken(family, side) else {
                continue;
            };
            let wanted = self.values(index, side, winners);
            let changes = restated(own, &wanted, defaults);
            match family.at(Side::Ours) {
                Some(position) => {
                    let solution = patch.within(position);
                    solution.write(own.node, changes);
                    if position != kept {
                        solution.renumber(own.node, kept);
                    }
                    let nodes = Side::ALL.map(|side| Some(self.taken(family, side)?.node));
                    solution.remarks = comments::of_solution(nodes);
                }
                None => patch.add(ours.families.len(), Member::Item(copy(own, changes, kept))),
            }
            positions[index] = kept;
            kept += 1;
        }
        *self
            .patch
            .of(ours.source.root(), ours.source.solution_list()?) = patch;
        Ok(positions)
    }

    fn taken(&self, family: Family, side: Side) -> Option<Taken<'d>> {
        let from = self.lineage[side].source;
        let node = from.solutions[family.at(side)?];
        Some(Taken { from, node })
    }

    /// A solution goes if one side dropped it, or if the merge takes its last size.
    fn stays(&mut self, index: usize) -> bool {
        let (lineage, sides) = (self.lineage, [Side::Ours, Side::Theirs]);
        let family = lineage.families[index];
        let holders = sides.map(|side| Some((side, family.at(side)?)));
        let holders = Vec::from_iter(holders.into_iter().flatten());
        if self.is_used[index] {
            return true;
        }
        if holders
            .iter()
            .all(|&(side, at)| !lineage[side].wins[at].is_empty())
        {
            return false;
        }
        let (&[(side, at)], Some(old)) = (&holders[..], lineage.identity(index, Side::Ancestor))
        else {
            return true;
        };
        if lineage[side].identities[at] == old {
            return false;
        }
        // Without a name, nothing tells an edit from a new solution in the same place.
        let stays = lineage[side].source.name(at).is_none();
        if !stays {
            let (solution, deleter) = (lineage[side].source.describe(at), side.other().name());
            let note = format!(
                "{solution} of {} goes: it was edited, but {deleter} deleted it",
                side.name()
            );
            self.notes.push(note);
        }
        stays
    }

    /// The values of a family in the result, those of the defaults included. `side` has it.
    fn values(&mut self, index: usize, side: Side, winners: &Winners<'d>) -> Vec<Entry<'d>> {
        let family = self.lineage.families[index];
        let three = Side::ALL.map(|side| self.taken(family, side).map(|taken| taken.entries()));
        let [Some(ancestor), Some(ours), Some(theirs)] = three else {
            let own = self.taken(family, side).map(|taken| taken.entries());
            return self.with_new_problem(own.unwrap_or_default(), side);
        };
        let split = |all: Vec<Entry<'d>>| {
            all.into_iter()
                .partition::<Vec<_>, _>(|entry| is_label(entry.name))
        };
        let [ancestor, ours, theirs] = [ancestor, ours, theirs].map(split);
        let mut values = Values::preferring(self.preferred);
        let mut merged = values.merge_maps("", [ancestor.1, ours.1, theirs.1]);
        // Upstream's tools name solutions anew in each merge, so names are no conflict.
        merged
            .extend(Values::preferring(Side::Ours).merge_maps("", [ancestor.0, ours.0, theirs.0]));
        if !values.conflicts.is_empty() {
            let position = family.at(Side::Ours).unwrap_or_default();
            let mut text =
                self.sizes_of(index, winners) + &self.lineage[Side::Ours].source.describe(position);
            text += " was edited on both sides";
            text.extend(values.conflicts.iter().flat_map(|each| ["\n  ", each]));
            self.conflicts.push(text);
        } else {
            let [old, ours, theirs] = Side::ALL.map(|side| self.lineage.identity(index, side));
            if old != ours && old != theirs && ours != theirs {
                let position = family.at(Side::Ours).unwrap_or_default();
                let solution = self.lineage[Side::Ours].source.describe(position);
                let sizes = self.sizes_of(index, winners);
                self.notes
                    .push(format!("{sizes}{solution} has the edits of both sides"));
            }
        }
        merged
    }

    /// The start of a message about a family: the sizes that it wins.
    fn sizes_of(&self, index: usize, winners: &Winners<'d>) -> String {
        let (family, mut seen) = (self.lineage.families[index], HashSet::new());
        let sides = [Side::Ours, Side::Theirs].into_iter();
        let won = sides.filter_map(|side| Some(&self.lineage[side].wins[family.at(side)?]));
        let still = |size: &&_| winners[*size].iter().any(|row| row.solution == index);
        let sizes = Vec::from_iter(
            won.flatten()
                .filter(still)
                .filter(|size| seen.insert(**size)),
        );
        let named =
            Vec::from_iter(sizes.iter().take(MOST_SIZES).map(ToString::to_string)).join(", ");
        match sizes.len() {
            0 => String::new(),
            1 => format!("size {named}: "),
            all @ ..=MOST_SIZES => format!("{all} sizes, {named}: "),
            all => format!("{all} sizes, among them {named}: "),
        }
    }

    /// A solution that only `side` has follows the other side's change of the problem type.
    fn with_new_problem(&self, mut solution: Vec<Entry<'d>>, side: Side) -> Vec<Entry<'d>> {
        let name = Solution::ProblemType.field().name;
        let of = |side| Some(Piece::Read(self.lineage[side].source.problem_type));
        let copy = solution.iter_mut().find(|entry| entry.name == name);
        if let Some(copy) =
            copy.filter(|copy| self.merger.has_ancestor && copy.value.as_map().is_some())
        {
            let three = [
                of(Side::Ancestor),
                Some(copy.value.clone()),
                of(side.other()),
            ];
            let merged = Values::preferring(Side::Ours).merge(name, three);
            copy.value = merged.unwrap_or_else(Piece::null);
        }
        solution
    }
}

/// The keys to write or remove, so that a solution has the `wanted` values under new `defaults`.
fn restated<'d>(
    own: Taken<'d>,
    wanted: &[Entry<'d>],
    defaults: &[Entry<'d>],
) -> Vec<(&'d str, Option<Entry<'d>>)> {
    let (stated, had, old_defaults) =
        (entries(own.node), own.entries(), own.from.default_entries());
    let [is_stated, had, old_default, default, want] =
        [&stated[..], &had, &old_defaults, defaults, wanted].map(by_name);
    let mut seen = HashSet::from([Solution::SolutionIndex.field().name]);
    let mut changes = Vec::new();
    for entry in wanted.iter().chain(&stated).chain(defaults) {
        let name = entry.name;
        let [had, old_default, default, want] =
            [&had, &old_default, &default, &want].map(|all| all.get(name).copied());
        let is_unchanged = is_same_or_absent(had, want) && is_same_or_absent(old_default, default);
        let is_inherited = !is_stated.contains_key(name) && is_same_or_absent(default, want);
        if !seen.insert(name) || is_unchanged || is_inherited {
            continue;
        }
        let built_in = || {
            Entry::new(
                name,
                built_in_for(name).map_or_else(Piece::null, Piece::literal),
            )
        };
        changes.push((
            name,
            want.map(|_| entry.clone()).or(default.map(|_| built_in())),
        ));
    }
    changes
}

/// One of their solutions, with these changes and this index.
fn copy<'d>(own: Taken<'d>, changes: Vec<(&'d str, Option<Entry<'d>>)>, index: usize) -> Piece<'d> {
    let mut solution = entries(own.node);
    for (name, entry) in changes {
        match entry {
            Some(entry) => set(&mut solution, name, entry.value),
            None => solution.retain(|entry| entry.name != name),
        }
    }
    let name = Solution::SolutionIndex.field().name;
    if own.node.get(name).is_some() {
        set(&mut solution, name, Piece::Text(index.to_string()));
    }
    Piece::Map(solution)
}
