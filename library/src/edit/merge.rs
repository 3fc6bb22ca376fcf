//! Merging new tuning results into existing logic.

use std::collections::hash_map::Entry as Slot;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml;
use gemmsmith_schema::{Keys, Logic};

use super::draft::{self, Draft, Entry, LogicLayout, Piece};
use super::sameness;
use crate::Error;
use crate::catalog::{Catalog, Row, read_logic};

/// Which row a size gets when both files have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    /// The one with the higher speed; the existing one if they are level.
    Faster,
    /// The new one.
    New,
}

/// What a merge did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergeReport {
    /// Sizes that the existing logic lacked.
    pub sizes_added: usize,
    /// Sizes whose new row won.
    pub sizes_replaced: usize,
    /// Sizes whose new row was not faster.
    pub sizes_kept: usize,
    /// Solutions taken over from the new results.
    pub solutions_added: usize,
    /// Existing solutions that were repeats, or that no row uses any more.
    pub solutions_removed: usize,
}

/// Each argument is a path with its bytes. The result has the header and layout of `base`.
pub fn merge(
    base: (&Path, &[u8]),
    new: (&Path, &[u8]),
    preference: Preference,
) -> Result<(Vec<u8>, MergeReport), Error> {
    let not_logic = |path| Error::about(path, "this is not library logic");
    let merged = read_logic(base.0, base.1, |base_logic| {
        let existing = Side::read(base_logic)?;
        let with_new = read_logic(new.0, new.1, |new_logic| {
            let incoming = Side::read(new_logic)?;
            match sameness::conflict(&existing.catalog.header, &incoming.catalog.header) {
                Some(reason) => Err(new_logic.parts.map().error(format!(
                    "cannot be merged into {}: {reason}",
                    base.0.display()
                ))),
                None => combine(&existing, &incoming, preference),
            }
        });
        Ok(with_new)
    });
    merged?
        .ok_or_else(|| not_logic(base.0))??
        .ok_or_else(|| not_logic(new.0))
}

struct Side<'l, 'd> {
    draft: Draft<'l, 'd>,
    catalog: Catalog<'d>,
    fingerprints: Vec<u64>,
}

impl<'l, 'd> Side<'l, 'd> {
    fn read(logic: &'l Logic<'d>) -> Result<Self, yaml::Error> {
        let catalog = Catalog::of_logic(logic)?;
        let fingerprints = (0..catalog.solutions.len())
            .map(|position| catalog.parameters(position).fingerprint())
            .collect();
        Ok(Self {
            draft: Draft::of(logic)?,
            catalog,
            fingerprints,
        })
    }

    fn rows(&self) -> &[Row] {
        &self.catalog.tables[0].rows
    }
}

/// A side, 0 for the existing one, and a position in one of its lists.
type Origin = (usize, usize);

fn combine<'d>(
    existing: &Side<'_, 'd>,
    incoming: &Side<'_, 'd>,
    preference: Preference,
) -> Result<(Vec<u8>, MergeReport), yaml::Error> {
    let (sides, mut report) = ([existing, incoming], MergeReport::default());
    let winners = choose_rows(sides, preference, &mut report);
    let fingerprint_of_row =
        |&(side, row): &Origin| sides[side].fingerprints[sides[side].rows()[row].solution];
    let used: HashSet<_> = winners.iter().map(fingerprint_of_row).collect();

    let mut merged = Draft::of(existing.draft.base)?;
    let (mut solutions, mut positions) = (Vec::new(), HashMap::new());
    for (side, source) in sides.into_iter().enumerate() {
        for (solution, &fingerprint) in source.draft.solutions.iter().zip(&source.fingerprints) {
            let is_wanted = merged.table.lists_all() || used.contains(&fingerprint);
            let (Slot::Vacant(slot), true) = (positions.entry(fingerprint), is_wanted) else {
                report.solutions_removed += usize::from(side == 0);
                continue;
            };
            let mut solution = if side == 0 {
                solution.clone()
            } else {
                adopt(solution, &incoming.draft, &merged)
            };
            renumber(&mut solution, *slot.insert(solutions.len()), merged.layout);
            solutions.push(solution);
            report.solutions_added += side;
        }
    }
    let row = |origin: &Origin| {
        Draft::renumbered_row(
            sides[origin.0].draft.table.rows[origin.1],
            positions[&fingerprint_of_row(origin)],
        )
    };
    (merged.solutions, merged.rows) = (
        solutions,
        winners.iter().map(row).collect::<Result<_, _>>()?,
    );
    Ok((merged.write(), report))
}

/// The rows of the result: existing sizes in their order, then new ones.
fn choose_rows(
    sides: [&Side<'_, '_>; 2],
    preference: Preference,
    report: &mut MergeReport,
) -> Vec<Origin> {
    let speed = |(side, row): Origin| sides[side].rows()[row].speed.unwrap_or(0.0);
    let mut winners: Vec<Origin> = Vec::new();
    let mut by_size = HashMap::new();
    for (side, source) in sides.into_iter().enumerate() {
        for (position, row) in source.rows().iter().enumerate() {
            let place = *by_size.entry(&row.size).or_insert(winners.len());
            let Some(holder) = winners.get_mut(place) else {
                winners.push((side, position));
                report.sizes_added += side;
                continue;
            };
            let is_rival = holder.0 != side;
            let wins = speed((side, position)) > speed(*holder)
                || (is_rival && preference == Preference::New);
            report.sizes_replaced += usize::from(is_rival && wins);
            report.sizes_kept += usize::from(is_rival && !wins);
            if wins {
                *holder = (side, position);
            }
        }
    }
    winners
}

/// Restates a solution of `from` so that it means the same under the defaults of `into`.
fn adopt<'d>(solution: &[Entry<'d>], from: &Draft<'_, 'd>, into: &Draft<'_, 'd>) -> Vec<Entry<'d>> {
    let built_in = |default: &Entry<'d>| {
        let field = &Solution::scope().fields[Solution::scope().find(default.name)?];
        Some(Entry::new(
            default.name,
            Piece::literal(*field.defaults.values().last()?),
        ))
    };
    let mut solution = solution.to_vec();
    draft::fill_in(&mut solution, &from.defaults);
    draft::fill_in(
        &mut solution,
        &into
            .defaults
            .iter()
            .filter_map(built_in)
            .collect::<Vec<_>>(),
    );
    let defaults: HashMap<_, _> = into
        .defaults
        .iter()
        .filter_map(|default| Some((default.name, default.node()?.source())))
        .collect();
    solution.retain(|entry| {
        defaults
            .get(entry.name)
            .is_none_or(|default| !entry.value.is_written_as(default))
    });
    into.fit_problem_type(&mut solution);
    draft::sort(&mut solution, into.layout);
    solution
}

fn renumber(solution: &mut Vec<Entry<'_>>, position: usize, layout: LogicLayout) {
    let (name, number) = (Solution::SolutionIndex.field().name, position.to_string());
    match solution.iter_mut().find(|entry| entry.name == name) {
        Some(entry) if entry.value.is_written_as(&number) => {}
        Some(entry) => entry.value = Piece::Text(number),
        None => {
            solution.push(Entry::new(name, Piece::Text(number)));
            draft::sort(solution, layout);
        }
    }
}

impl Piece<'_> {
    fn is_written_as(&self, wanted: &str) -> bool {
        matches!(self, Self::Read(node) if node.source() == wanted)
            || matches!(self, Self::Text(text) if text == wanted)
    }
}
