//! The winner of each size.

use std::collections::HashMap;

use gemmsmith_schema::yaml::{Error, Node};

use super::lineage::Side;
use super::plan::Plan;
use super::{OnConflict, comments};
use crate::edit::meaning::digest;
use crate::edit::patch::{Member, Patch};
use crate::edit::piece::Piece;
use crate::edit::rows::{Row, Size};

/// The rows of each size in the result, each naming its solution's family.
pub(super) type Winners<'d> = HashMap<Size<'d>, Vec<Row<'d>>>;

impl<'d> Plan<'_, 'd> {
    pub fn choose_winners(&mut self) -> Winners<'d> {
        let mut winners = Winners::new();
        for side in [Side::Ours, Side::Theirs] {
            let version = &self.lineage[side];
            for size in version.rows.iter().map(|row| row.size(version.source)) {
                winners.entry(size).or_insert_with(|| self.choose(&size));
            }
        }
        for row in winners.values().flatten() {
            self.is_used[row.solution] = true;
        }
        winners
    }

    /// A version's rows for a size, each naming its solution's family.
    fn rows(&self, side: Side, size: &Size<'d>) -> Vec<Row<'d>> {
        let mut rows = self.lineage[side].rows_of(size);
        for row in &mut rows {
            row.solution = self.lineage[side].families[row.solution];
        }
        rows
    }

    fn choose(&mut self, size: &Size<'d>) -> Vec<Row<'d>> {
        let rows = Side::ALL.map(|side| self.rows(side, size));
        let agree = |a: Side, b: Side| {
            let (first, second) = (&rows[a as usize], &rows[b as usize]);
            let mut pairs = first.iter().zip(second);
            first.len() == second.len()
                && pairs.all(|(x, y)| self.is_same_winner((a, x.solution), (b, y.solution)))
        };
        let has = |side: Side| !rows[side as usize].is_empty();
        let side = if agree(Side::Ours, Side::Theirs) {
            return self.with_newer_details(&rows);
        } else if agree(Side::Ancestor, Side::Theirs) {
            Side::Ours
        } else if agree(Side::Ancestor, Side::Ours) {
            Side::Theirs
        } else if let Some(deleter) = [Side::Ours, Side::Theirs]
            .into_iter()
            .find(|&side| !has(side))
        {
            self.notes.push(format!(
                "size {size} stays: {} deleted it, but {} gave it another winner",
                deleter.name(),
                deleter.other().name()
            ));
            deleter.other()
        } else {
            let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| {
                let row = self.lineage[side].rows_of(size)[0];
                let speed = Some(row.speed()).filter(|&speed| speed > 0.0);
                let speed = speed.map_or(String::new(), |speed| format!(", speed {speed}"));
                format!(
                    "\n  {:7} {}{speed}",
                    format!("{}:", side.name()),
                    self.lineage[side].source.describe(row.solution)
                )
            });
            self.conflicts
                .push(format!("size {size} has two winners{ours}{theirs}"));
            if self.merger.on_conflict != OnConflict::TakeTheirs {
                rows[1..]
                    .iter()
                    .flatten()
                    .for_each(|row| self.is_used[row.solution] = true);
            }
            self.preferred
        };
        rows[side as usize].clone()
    }

    /// An edit of a solution does not make it another winner, and nor does dropping a repeat.
    fn is_same_winner(&self, (a, first): (Side, usize), (b, second): (Side, usize)) -> bool {
        let identity = |family, side| self.lineage.identity(family, side);
        let [old, other] = [first, second].map(|family| identity(family, Side::Ancestor));
        first == second
            || identity(first, a) == identity(second, b)
            || (old.is_some() && old == other)
    }

    /// Both sides have the same winners. The speeds are those that changed, or else the higher.
    fn with_newer_details(&self, [ancestor, ours, theirs]: &[Vec<Row<'d>>; 3]) -> Vec<Row<'d>> {
        let details = |row: &Row<'_>| {
            let (parts, winner) = row.parts();
            Vec::from_iter(
                parts
                    .into_iter()
                    .chain(winner.into_iter().skip(1))
                    .map(digest),
            )
        };
        let merge = |(at, (ours, theirs)): (usize, (&Row<'d>, &Row<'d>))| {
            let old = ancestor.get(at);
            let is_unchanged = |row| old.map(details) == Some(details(row));
            let takes_theirs =
                !is_unchanged(theirs) && (is_unchanged(ours) || theirs.speed() > ours.speed());
            let mut row = if takes_theirs { *theirs } else { *ours };
            let old = old.map(|row| row.solution);
            row.solution = match (ours.solution, theirs.solution) {
                (stayed, moved) if old == Some(stayed) => self.follow(Side::Ours, stayed, moved),
                (moved, stayed) if old == Some(stayed) => self.follow(Side::Theirs, stayed, moved),
                (ours, _) => ours,
            };
            row
        };
        ours.iter().zip(theirs).enumerate().map(merge).collect()
    }

    /// The other side moved a row to a repeat of its solution. That holds unless `side` has set
    /// the two apart since.
    fn follow(&self, side: Side, stayed: usize, moved: usize) -> usize {
        let identity = |family, side| self.lineage.identity(family, side);
        let now = identity(moved, side).or(identity(moved, side.other()));
        if identity(stayed, side) == now {
            moved
        } else {
            stayed
        }
    }

    /// `positions` are those of the families in the result.
    pub fn write_rows(&mut self, winners: &Winners<'d>, positions: &[usize]) -> Result<(), Error> {
        let [ancestor, ours, theirs] = Side::ALL.map(|side| &self.lineage[side]);
        let placed = |row: &Row<'d>| {
            let mut row = *row;
            row.solution = positions[row.solution];
            row
        };
        let mut rows = Patch::default();
        for (position, old) in ours.rows.iter().enumerate() {
            let size = old.size(ours.source);
            let (own, won) = (ours.positions(&size), &winners[&size]);
            let nth = own.partition_point(|&each| each < position);
            let Some(new) = won.get(nth) else {
                rows.remove(position);
                continue;
            };
            rows.turn(position, old.node, &Piece::List(placed(new).pieces()));
            if nth + 1 == own.len() {
                (won[own.len()..].iter())
                    .for_each(|row| rows.add(position + 1, Member::Row(placed(row))));
            }
            let [before, now] = [ancestor, theirs].map(|version| {
                let row = version
                    .positions(&size)
                    .get(nth)
                    .map(|&at| version.rows[at]);
                row.map(comments::of_row).unwrap_or_default()
            });
            rows.remarks.extend(
                comments::added(now, [before, comments::of_row(*old)]).map(|text| (position, text)),
            );
        }
        // Their new rows go before the row that follows them on their side.
        let mut waiting = Vec::new();
        for (position, row) in theirs.rows.iter().enumerate() {
            let size = row.size(theirs.source);
            match ours.positions(&size).first() {
                Some(&next) => waiting.drain(..).for_each(|row| rows.add(next, row)),
                None if theirs.positions(&size)[0] == position => {
                    waiting.extend(winners[&size].iter().map(placed).map(Member::Row));
                }
                None => {}
            }
        }
        waiting
            .into_iter()
            .for_each(|row| rows.add(ours.rows.len(), row));

        let (root, lists): (_, Vec<Node<'_>>) = (ours.source.root(), ours.source.row_lists());
        if lists.is_empty() && !rows.is_empty() {
            return Err(root.error("our side has no place for rows"));
        }
        for list in lists {
            *self.patch.of(root, list) = rows.clone();
        }
        Ok(())
    }
}
