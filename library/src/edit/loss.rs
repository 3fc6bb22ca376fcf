//! Finding the parts of a file that a rewrite would drop.

use std::collections::HashMap;

use gemmsmith_schema::keys::{ChipVariant, ExplicitTable, LogicDict, TensileChipVariant, Version};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Keys, Record};

use super::frame::DEFAULTS;
use super::meaning::digest;
use super::source::Source;

/// A part that neither names the file's purpose nor is a solution or a row.
struct Extra<'d> {
    name: &'d str,
    place: Node<'d>,
    value: Node<'d>,
}

/// Refuses a key that has two values, at or below `node`. Readers only see the last.
pub(super) fn refuse_repeated_keys(node: Node<'_>) -> Result<(), Error> {
    let Some(entries) = node.entries() else {
        return node
            .items()
            .into_iter()
            .flatten()
            .try_for_each(refuse_repeated_keys);
    };
    let names = entries.clone().map(|(key, _)| key.text());
    let may_repeat = !names.is_sorted_by(|a, b| a < b);
    let mut seen = HashMap::new();
    for (key, value) in entries {
        let name = key.text().unwrap_or_default();
        if may_repeat
            && let Some(earlier) = seen.insert(name, value)
            && digest(earlier) != digest(value)
        {
            return Err(key.error(format!(
                "`{}` is stated twice, and its earlier value would be dropped; delete one",
                name.escape_debug()
            )));
        }
        refuse_repeated_keys(value)?;
    }
    Ok(())
}

/// Refuses what only the file's own layout can hold.
pub(super) fn refuse_for_other_layout(source: &Source<'_>) -> Result<(), Error> {
    if let Some(trees) = source.table.regions {
        return Err(trees.error("a list has no place for decision trees"));
    }
    match extras(source).first() {
        Some(extra) => Err(extra.place.error("the other layout has no place for this")),
        None => Ok(()),
    }
}

/// Refuses what `new` has besides solutions and rows, unless `base` has the same.
pub(super) fn refuse_for_merge(new: &Source<'_>, base: &Source<'_>) -> Result<(), Error> {
    let existing = unmerged(base);
    let existing: HashMap<_, _> = existing
        .iter()
        .map(|each| (each.name, each.value))
        .collect();
    for extra in unmerged(new) {
        if existing.get(extra.name).copied().map(digest) != Some(digest(extra.value)) {
            return Err(extra.place.error(format!(
                "{} would be dropped, since the existing logic does not have the same",
                if extra.name.is_empty() {
                    "this item".to_owned()
                } else {
                    format!("`{}`", extra.name.escape_debug())
                }
            )));
        }
    }
    Ok(())
}

fn unmerged<'d>(source: &Source<'d>) -> Vec<Extra<'d>> {
    let mut extras = extras(source);
    extras.extend(stated(source, LogicDict::RangeLogic.index()));
    extras.extend(stated(source, LogicDict::TileSelectionIndices.index()));
    extras
}

fn extras<'d>(source: &Source<'d>) -> Vec<Extra<'d>> {
    let parts = &source.logic.parts;
    let mut extras = unknown_of(parts);
    if source.is_tensile() {
        extras.extend(stated(source, LogicDict::DefaultSolution.index()));
    }
    if let Some(items) = source.root().items() {
        let item = |position| items.clone().nth(position);
        extras.extend(unknown_keys::<Version>(item(0)));
        if source.is_tensile() {
            extras.extend(unknown_keys::<TensileChipVariant>(item(2)));
            extras.extend(source.logic.stray_marks().map(|(name, value)| Extra {
                name,
                place: value,
                value,
            }));
            return extras;
        }
        extras.extend(unknown_keys::<ChipVariant>(item(2)));
        // Some of hipSPARSELt's files repeat their library type in place of defaults.
        let says_more = |last: &Node<'_>| {
            last.entries().is_none()
                && !last.is_null()
                && last.text() != Some(source.table.kind_name())
        };
        extras.extend(item(DEFAULTS).filter(says_more).map(|last| Extra {
            name: "",
            place: last,
            value: last,
        }));
    } else if source.table.is_explicit {
        extras.extend(unknown_keys::<ExplicitTable>(
            parts.node(LogicDict::Library),
        ));
        let table = source.logic.table();
        for (unread, read) in [
            (LogicDict::IndexOrder.index(), table.order),
            (LogicDict::ExactLogic.index(), table.rows),
        ] {
            let differs = |extra: &Extra<'_>| read.map(digest) != Some(digest(extra.value));
            extras.extend(stated(source, unread).filter(differs));
        }
    } else {
        extras.extend(stated(source, LogicDict::Library.index()));
    }
    extras
}

/// The part with this index among the keys of the dict layout, unless it is null or empty.
fn stated<'d>(source: &Source<'d>, index: usize) -> Option<Extra<'d>> {
    let value = source.logic.parts.node_at(index)?;
    let is_empty = value.is_null() || value.items().is_some_and(|mut all| all.next().is_none());
    (!is_empty).then_some(Extra {
        name: LogicDict::scope().fields[index].name,
        place: value,
        value,
    })
}

fn unknown_keys<K: Keys>(map: Option<Node<'_>>) -> Vec<Extra<'_>> {
    let record = map.and_then(|map| Record::<K>::read(map).ok());
    record.as_ref().map(unknown_of).unwrap_or_default()
}

fn unknown_of<'d, K: Keys>(record: &Record<'d, K>) -> Vec<Extra<'d>> {
    let unknown = record.unknown().iter().map(|&(key, value)| Extra {
        name: key.text().unwrap_or_default(),
        place: key,
        value,
    });
    unknown.collect()
}
