//! Converting logic between the list layout and the dict layout.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use gemmsmith_schema::Keys;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml;

use super::draft::{self, Draft, Entry, LogicLayout};
use crate::Error;
use crate::catalog::{Catalog, read_logic};

/// The logic in `bytes` in `layout`; the same bytes if it has that layout already. `None` for YAML
/// of another kind.
pub fn convert(path: &Path, bytes: &[u8], layout: LogicLayout) -> Result<Option<Vec<u8>>, Error> {
    read_logic(path, bytes, |logic| {
        // What cannot be catalogued could not be written back whole.
        Catalog::of_logic(logic)?;
        let mut draft = Draft::of(logic)?;
        if draft.layout == layout {
            return Ok(bytes.to_vec());
        }
        refuse_loss(&draft)?;
        draft.layout = layout;
        let (mut solutions, defaults) = (
            std::mem::take(&mut draft.solutions),
            std::mem::take(&mut draft.defaults),
        );
        for solution in &mut solutions {
            draft::fill_in(solution, &defaults);
            draft.fit_problem_type(solution);
            draft::sort(solution, layout);
        }
        if layout == LogicLayout::Dict {
            draft.defaults = hoist(&mut solutions);
        }
        draft.solutions = solutions;
        Ok(draft.write())
    })
}

fn refuse_loss(draft: &Draft<'_, '_>) -> Result<(), yaml::Error> {
    let parts = &draft.base.parts;
    let explicit = parts
        .node(gemmsmith_schema::keys::LogicDict::Library)
        .filter(|_| draft.table.kind == "MLPClassification");
    let surplus = parts.map().items().and_then(|mut items| items.nth(13));
    match parts
        .unknown()
        .first()
        .map(|(key, _)| *key)
        .or(explicit)
        .or(surplus)
    {
        Some(node) => Err(node.error("the other layout has no place for this")),
        None => Ok(()),
    }
}

/// Moves the commonest value of each parameter into the defaults. One that some solution leaves to
/// the builder stays where it is, since a default would change that solution.
fn hoist<'d>(solutions: &mut [Vec<Entry<'d>>]) -> Vec<Entry<'d>> {
    let is_parameter = |name: &str| {
        Solution::scope()
            .find(name)
            .is_some_and(|index| Solution::scope().fields[index].default().is_some())
    };
    let written = |entry: &Entry<'d>| entry.node().map(|node| node.source());
    let mut tallies: BTreeMap<&str, HashMap<Option<&str>, (usize, &Entry<'d>)>> = BTreeMap::new();
    for entry in solutions
        .iter()
        .flatten()
        .filter(|entry| is_parameter(entry.name))
    {
        tallies
            .entry(entry.name)
            .or_default()
            .entry(written(entry))
            .or_insert((0, entry))
            .0 += 1;
    }
    let in_all = tallies
        .values()
        .filter(|tally| tally.values().map(|(count, _)| count).sum::<usize>() == solutions.len());
    let commonest = in_all.filter_map(|tally| {
        tally
            .iter()
            .min_by_key(|(text, (count, _))| (Reverse(*count), *text))
    });
    let defaults: Vec<_> = commonest
        .map(|(_, (_, entry))| Entry {
            key: None,
            ..(*entry).clone()
        })
        .collect();
    let by_name: HashMap<_, _> = defaults
        .iter()
        .map(|default| (default.name, written(default)))
        .collect();
    for solution in solutions {
        solution.retain(|entry| {
            by_name.get(entry.name) != Some(&written(entry)) || entry.has_comment()
        });
    }
    defaults
}
