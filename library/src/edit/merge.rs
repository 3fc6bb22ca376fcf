//! Merging new tuning results into existing logic.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{Format, FormatSet};

use super::meaning::{Meaning, Unchecked};
use super::piece::{Entry, entries};
use super::rewrite::{Rewrite, SUPPORT, built_in_for};
use super::source::{Source, with_logic};
use super::{loss, rows};
use crate::Error;
use crate::logic::Purpose;

/// Which row a size gets when both files have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    /// The one with the higher speed; the existing one if they are level.
    Faster,
    /// The new one.
    New,
}

/// What a merge did. Each size of the new results is counted once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergeReport {
    /// Sizes that the existing logic lacked.
    pub sizes_added: usize,
    /// Sizes that got another solution.
    pub sizes_replaced: usize,
    /// Sizes that kept their solution and got its new speed.
    pub speeds_updated: usize,
    /// Sizes that had the new row's solution already.
    pub sizes_unchanged: usize,
    /// Sizes that kept their solution, since the new one was no faster.
    pub sizes_kept: usize,
    /// Sizes that kept their solution, since the new one has no speed.
    pub sizes_without_speed: usize,
    /// New rows that were passed over for another new row of their size.
    pub repeated_rows: usize,
    /// Solutions taken over from the new results.
    pub solutions_added: usize,
    /// Existing solutions that were repeats, or that no row uses any more.
    pub solutions_removed: usize,
}

/// The order of the result's rows and solutions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// Existing ones first, which keeps the patch small.
    Arrival,
    /// Rows by size and solutions by first use, whatever the order in which they came.
    Size,
}

/// Each argument is a path with its bytes. The result has the header and layout of `base`.
/// Logic of another family than `runtime` is refused.
pub fn merge(
    base: (&Path, &[u8]),
    new: (&Path, &[u8]),
    preference: Preference,
    runtime: Option<Format>,
) -> Result<(Vec<u8>, MergeReport), Error> {
    merge_in_order(base, new, preference, Order::Arrival, runtime)
}

pub(super) fn merge_in_order(
    (base_path, base_bytes): (&Path, &[u8]),
    (new_path, new_bytes): (&Path, &[u8]),
    preference: Preference,
    order: Order,
    runtime: Option<Format>,
) -> Result<(Vec<u8>, MergeReport), Error> {
    let mut report = MergeReport::default();
    let merged = with_logic(base_path, base_bytes, |base| {
        base.refuse_other_family(runtime)?;
        refuse_unmergeable(base)?;
        let (purpose, mut identities) = (
            Purpose::of(base.view)?,
            base.view.identities(FormatSet::ALL)?,
        );
        Ok(with_logic(new_path, new_bytes, |new| {
            refuse_unmergeable(new)?;
            if let Some(reason) = purpose.conflict(&Purpose::of(new.view)?) {
                let base = base_path.display();
                return Err(new
                    .root()
                    .error(format!("cannot be merged into {base}: {reason}")));
            }
            loss::refuse_for_merge(new, base)?;
            identities.extend(new.view.identities(FormatSet::ALL)?);
            let mut rewrite = Rewrite::unchanged(base)?;
            rewrite.rows = rows::choose(base, new, &identities, preference, &mut report)?;
            rewrite.solutions.extend(new.taken());
            tidy(&mut rewrite, &identities, order, &mut report);
            write_if_changed(&rewrite, &report)
        }))
    })??;
    let bytes = match merged {
        Some(result) => result.check(base_path)?,
        None => base_bytes.to_vec(),
    };
    Ok((bytes, report))
}

fn refuse_unmergeable(source: &Source<'_>) -> Result<(), yaml::Error> {
    loss::refuse_repeated_keys(source.root())?;
    let table = &source.table;
    let is_known = table
        .kind
        .is_some_and(|kind| kind.lists_all() || kind.has_sizes());
    if let Some(trees) = table.regions {
        return Err(trees
            .error("decision trees cannot be merged; train them again on both sets of results"));
    }
    match source.logic.parts.node(LogicDict::Library) {
        Some(library) if !is_known && !library.is_null() => Err(library.error(format!(
            "a table of the type `{}` cannot be merged, since its solutions cannot be renumbered",
            table.kind_name()
        ))),
        _ => Ok(()),
    }
}

/// Leaves one of each distinct solution that is in use, and makes the rows point to those.
fn tidy(rewrite: &mut Rewrite<'_>, identities: &[u64], order: Order, report: &mut MergeReport) {
    let base = rewrite.base;
    if order == Order::Size {
        let rows = &mut rewrite.rows;
        rows.sort_by(|a, b| a.size(base).numbers().cmp(b.size(base).numbers()));
    }
    let mut first_uses = HashMap::new();
    for (position, row) in rewrite.rows.iter().enumerate() {
        first_uses
            .entry(identities[row.solution])
            .or_insert(position);
    }
    let pinned = pinned_solutions(base);
    let is_used =
        |each: usize| base.table.lists_all() || first_uses.contains_key(&identities[each]);
    let mut seen = HashSet::new();
    let mut kept: Vec<_> = (0..identities.len())
        .filter(|&each| each < pinned || is_used(each))
        .filter(|&each| seen.insert(identities[each]) || each < pinned)
        .collect();
    let existing = kept.partition_point(|&each| each < base.solutions.len());
    report.solutions_removed = base.solutions.len() - existing;
    report.solutions_added = kept.len() - existing;
    if order == Order::Size {
        kept.sort_by_key(|&each| first_uses.get(&identities[each]));
    }

    let positions: HashMap<_, _> = kept.iter().map(|&each| identities[each]).zip(0..).collect();
    for row in rewrite.rows.iter_mut().filter(|row| row.solution >= pinned) {
        row.solution = positions[&identities[row.solution]];
    }
    rewrite.solutions = kept.iter().map(|&each| rewrite.solutions[each]).collect();
    rewrite.renumbers = true;
    withdraw_defaults(rewrite);
}

/// How many solutions keep their places, used or not. In classic logic without rows the runtime goes
/// through all of them, and the oldest files count them in their `RangeLogic`.
fn pinned_solutions(base: &Source<'_>) -> usize {
    let ranges = base.logic.parts.node(LogicDict::RangeLogic);
    let is_pinned = ranges.is_some_and(Node::is_truthy) || base.table.nodes().next().is_none();
    if base.is_tensile() && is_pinned {
        base.solutions.len()
    } else {
        0
    }
}

/// A new solution would inherit a default for a key that it lacks. Where the builder's own value is
/// not known, so that it cannot be stated, the default moves into the solutions that had it.
fn withdraw_defaults(rewrite: &mut Rewrite<'_>) {
    let base = rewrite.base;
    let mut unknown = rewrite.defaults.clone();
    unknown.retain(|default| built_in_for(default.name).is_none());
    let mut withdrawn = HashSet::new();
    for taken in &rewrite.solutions {
        if unknown.is_empty() || std::ptr::eq(taken.from, base) {
            continue;
        }
        let (stated, support) = (names(taken.entries()), names(taken.support()));
        let is_inherited = |default: &&Entry<'_>| match default.value.node() {
            Some(map) if default.name == SUPPORT => !names(entries(map)).is_subset(&support),
            _ => !stated.contains(default.name),
        };
        withdrawn.extend(unknown.iter().filter(is_inherited).map(|each| each.name));
    }
    let defaults = &mut rewrite.defaults;
    defaults.retain(|default| !withdrawn.contains(default.name));
}

fn names(map: Vec<Entry<'_>>) -> HashSet<&str> {
    map.into_iter().map(|entry| entry.name).collect()
}

/// `None` if the base means this already, and so can stay as it is written.
fn write_if_changed(
    rewrite: &Rewrite<'_>,
    report: &MergeReport,
) -> Result<Option<Unchecked>, yaml::Error> {
    let changes = report.sizes_added + report.solutions_added + report.solutions_removed;
    if changes == 0 && Meaning::of(rewrite)? == Meaning::of(&Rewrite::unchanged(rewrite.base)?)? {
        return Ok(None);
    }
    rewrite.write().map(Some)
}
