//! Dropping solutions, and renumbering those that stay.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use gemmsmith_schema::FormatSet;
use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::yaml::{self, Node};

use super::patch::Patch;
use super::piece::Piece;
use super::revise::{Revised, revise};
use super::source::Source;
use crate::Error;

/// What becomes of a solution.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Stays,
    /// It goes, and its rows pass to the earlier solution at this position.
    Repeats(usize),
    /// It goes with its rows.
    Goes,
}

/// How many solutions were dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pruned {
    /// Those that no row used.
    pub unused: usize,
    /// Those that equalled an earlier one.
    pub repeated: usize,
}

/// Drops the solutions that no row uses or that repeat an earlier one. `None` for YAML of another kind.
pub fn prune(path: &Path, bytes: &[u8]) -> Result<Option<(Revised, Pruned)>, Error> {
    revise(path, bytes, &(), |(), source| {
        if !source.can_be_renumbered() {
            return Ok(Default::default());
        }
        let fates = fates(source)?;
        let number = |wanted: fn(&Fate) -> bool| fates.iter().filter(|&fate| wanted(fate)).count();
        let pruned = Pruned {
            unused: number(|fate| *fate == Fate::Goes),
            repeated: number(|fate| matches!(fate, Fate::Repeats(_))),
        };
        Ok((dropping(source, &fates)?, pruned))
    })
}

fn fates(source: &Source<'_>) -> Result<Vec<Fate>, yaml::Error> {
    let identities = source.view.identities(FormatSet::ALL)?;
    let mut used = HashSet::new();
    for row in source.rows() {
        used.insert(row?.solution);
    }
    for node in source.table.tree_solutions() {
        used.extend(source.position_at(node));
    }
    let uses_all = source.table.lists_all() || used.is_empty();
    let mut firsts = HashMap::new();
    // An unused copy cannot be the one that stays: a scan of all solutions goes by their order.
    let fate = |(position, identity)| {
        if !uses_all && !used.contains(&position) {
            return Fate::Goes;
        }
        match *firsts.entry(identity).or_insert(position) {
            first if first == position => Fate::Stays,
            first => Fate::Repeats(first),
        }
    };
    Ok(identities.iter().enumerate().map(fate).collect())
}

impl Source<'_> {
    /// Whether every place that counts solutions is one that is known.
    pub fn can_be_renumbered(&self) -> bool {
        let is_stated = |key| self.logic.parts.node_at(key).is_some_and(Node::is_truthy);
        let is_known = match self.table.kind {
            _ if self.table.regions.is_some() => true,
            Some(kind) if kind.lists_all() => !is_stated(LogicDict::Library.index()),
            kind => kind.is_some_and(|kind| kind.has_sizes()),
        };
        is_known
            && !is_stated(LogicDict::RangeLogic.index())
            && !is_stated(LogicDict::TileSelectionIndices.index())
    }

    /// The solution that a node of a decision tree names.
    pub fn position_at(&self, node: Node<'_>) -> Option<usize> {
        let position = usize::try_from(node.scalar()?.to_int()?).ok();
        position.filter(|&position| position < self.solutions.len())
    }
}

/// The patch that gives each solution its fate. Nothing is renumbered if all stay.
pub(super) fn dropping<'d>(source: &Source<'d>, fates: &[Fate]) -> Result<Patch<'d>, yaml::Error> {
    let (mut patch, root) = (Patch::default(), source.root());
    if fates.iter().all(|fate| *fate == Fate::Stays) {
        return Ok(patch);
    }
    let solutions = patch.of(root, source.solution_list()?);
    let (mut places, mut kept) = (Vec::new(), 0);
    for (position, fate) in fates.iter().enumerate() {
        places.push(match *fate {
            Fate::Stays => Some(kept),
            Fate::Repeats(first) => places[first],
            Fate::Goes => None,
        });
        if *fate == Fate::Stays {
            let solution = source.solutions[position];
            solutions.within(position).renumber(solution, kept);
            kept += 1;
        } else {
            solutions.remove(position);
        }
    }
    for list in source.row_lists() {
        let rows = patch.of(root, list);
        for (position, row) in source.rows().enumerate() {
            let row = row?;
            match places[row.solution] {
                Some(winner) => rows.point(position, &row, winner),
                None => rows.remove(position),
            }
        }
    }
    for node in source.table.tree_solutions() {
        if let Some(old) = source.position_at(node) {
            let new =
                places[old].ok_or_else(|| node.error("a decision tree needs this solution"))?;
            let (holder, position) = patch.around(root, node);
            holder.turn(position, node, &Piece::Text(new.to_string()));
        }
    }
    Ok(patch)
}
