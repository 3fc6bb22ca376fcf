//! Merging all but the solutions and the rows.

use gemmsmith_schema::keys::{ExplicitTable, LogicDict};
use gemmsmith_schema::yaml::Node;

use super::lineage::{Family, Side};
use super::plan::Plan;
use super::values::{Three, Values};
use crate::edit::frame::{DEFAULTS, ROWS, SOLUTIONS};
use crate::edit::patch::{Member, named};
use crate::edit::piece::{Entry, Piece, entries};
use crate::edit::source::{LogicLayout, Source};

impl<'d> Plan<'_, 'd> {
    /// Gives the defaults of the result.
    pub fn merge_header(&mut self) -> Vec<Entry<'d>> {
        let exists = |side| side != Side::Ancestor || self.merger.has_ancestor;
        let sources = Side::ALL.map(|side| exists(side).then_some(self.lineage[side].source));
        let roots = sources.map(|source| Some(source?.root()));
        let ours = self.lineage[Side::Ours].source;
        let mut values = Values::preferring(self.preferred);

        let name = LogicDict::DefaultSolution.field().name;
        let defaults = self.merge_defaults(sources, &mut values);
        let stated = defaults
            .as_ref()
            .and_then(Piece::as_map)
            .unwrap_or_default();

        if ours.layout == LogicLayout::List {
            let has_defaults = sources
                .iter()
                .flatten()
                .any(|each| each.view.defaults.is_some());
            let items = roots.map(|root| Vec::from_iter(Node::items_of(root)));
            for position in 0..items[1].len().max(items[2].len()) {
                let three: Three<'d> = items
                    .each_ref()
                    .map(|all| all.get(position).copied().map(Piece::Read));
                let merged = match position {
                    SOLUTIONS | ROWS => continue,
                    DEFAULTS if has_defaults => defaults.clone(),
                    _ => values.merge(&ours.item_name(position), three),
                };
                match (items[1].get(position), merged) {
                    (Some(&old), Some(new)) => self.patch.turn(position, old, &new),
                    (Some(_), None) => self.patch.remove(position),
                    (None, Some(new)) => self.patch.add(items[1].len(), Member::Item(new)),
                    (None, None) => {}
                }
            }
        } else {
            let (root, library) = (ours.root(), LogicDict::Library.field().name);
            let mut apart = vec![
                name,
                LogicDict::Solutions.field().name,
                LogicDict::ExactLogic.field().name,
            ];
            if let Some((position, table)) = named(root, library)
                .last()
                .filter(|_| ours.table.is_explicit)
            {
                apart.push(library);
                let tables = roots.map(|root| root?.get(library));
                let merged = merge_but(&mut values, tables, &[ExplicitTable::table.field().name]);
                self.patch.within(position).write(table, merged);
            }
            let mut merged = merge_but(&mut values, roots, &apart);
            if defaults.is_some() || ours.view.defaults.is_some() {
                merged.push((name, defaults.map(|value| Entry::new(name, value))));
            }
            self.patch.write(root, merged);
        }
        let conflicts = values.conflicts.into_iter();
        self.conflicts
            .extend(conflicts.map(|what| format!("the header: {what}")));
        stated
    }

    /// A default that none of the common solutions inherits is only a way to write the others, and
    /// so no conflict.
    fn merge_defaults(
        &self,
        sources: [Option<&Source<'d>>; 3],
        values: &mut Values,
    ) -> Option<Piece<'d>> {
        let inherits = |family: &Family, name| {
            Side::ALL.into_iter().all(|side| {
                let solutions = &self.lineage[side].source.solutions;
                family
                    .at(side)
                    .is_some_and(|at| solutions[at].get(name).is_none())
            })
        };
        let is_shared = |entry: &Entry<'d>| {
            self.lineage
                .families
                .iter()
                .any(|family| inherits(family, entry.name))
        };
        let [ancestor, ours, theirs] = sources.map(|source| {
            let all = source.map(Source::default_entries).unwrap_or_default();
            all.into_iter().partition::<Vec<_>, _>(is_shared)
        });
        let prefix = format!("{}.", LogicDict::DefaultSolution.field().name);
        let mut merged = values.merge_maps(&prefix, [ancestor.0, ours.0, theirs.0]);
        merged.extend(
            Values::preferring(Side::Ours).merge_maps(&prefix, [ancestor.1, ours.1, theirs.1]),
        );
        let is_stated = sources[1..]
            .iter()
            .flatten()
            .all(|side| side.view.defaults.is_some());
        (is_stated || !merged.is_empty()).then_some(Piece::Map(merged))
    }
}

/// What becomes of each key of these maps, but for those that are merged `apart`.
fn merge_but<'d>(
    values: &mut Values,
    maps: [Option<Node<'d>>; 3],
    apart: &[&str],
) -> Vec<(&'d str, Option<Entry<'d>>)> {
    let maps = maps.map(|map| {
        let all = map.map(entries).unwrap_or_default();
        Vec::from_iter(all.into_iter().filter(|entry| !apart.contains(&entry.name)))
    });
    let merged = values.merge_maps("", maps.clone());
    let kept = super::values::by_name(&merged);
    let gone = maps[1]
        .iter()
        .filter(|entry| !kept.contains_key(entry.name));
    let gone = Vec::from_iter(gone.map(|entry| (entry.name, None)));
    let merged = merged.into_iter().map(|entry| (entry.name, Some(entry)));
    merged.chain(gone).collect()
}
