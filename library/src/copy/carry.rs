//! Finding a solution again in another release, where its index and its name are others.

use std::collections::BTreeMap;

use gemmsmith_schema::wire::{Solution, Wire};

use crate::Error;
use crate::installed::Value;
use crate::select::{Device, Query, Selector};

/// What a builder works out from the tuned parameters, each release in its own way: keys of
/// `sizeMapping`, and parts of names.
#[rustfmt::skip]
const DERIVED: [&str; 10] = [
    "CUOccupancy", "MathClocksUnrolledLoop", "synchronizerSizePerWG", "staggerStrideShift", "workspaceSizePerElemBias",
    "PKA", "LBSPPM", "LPM", "CLR", "PLR",
];

/// What a library has in place of a solution of another.
#[derive(Debug)]
pub enum Counterpart<'s> {
    /// One with the same parameters.
    Same(&'s Solution),
    /// Several, which differ only in what the other library does not state.
    Several(Vec<&'s Solution>),
    /// None. This one of those that take the problem is nearest, with the [`differences`].
    Nearest(&'s Solution, Vec<String>),
    /// No solution takes the problem.
    None,
}

/// Looks for `old` among the solutions of `new` that take the problem.
pub fn counterpart<'s>(
    old: &Solution,
    new: &'s Selector,
    device: &Device<'_>,
    query: &Query,
) -> Result<Counterpart<'s>, Error> {
    let files = new.holders_for(device, query)?;
    let candidates = files.iter().flat_map(|file| file.solutions);
    let mut candidates = Vec::from_iter(candidates.filter(|it| new.accepts(it, device, query)));
    // Reading names is slow, and most solutions differ in their tile.
    let has_its_tile =
        |each: &&Solution| each.size_mapping.macro_tile == old.size_mapping.macro_tile;
    if candidates.iter().any(has_its_tile) {
        candidates.retain(has_its_tile);
    }
    let stated = parameters(old);
    let compare = |each| (each, differing(&stated, &parameters(each)));
    let compared = Vec::from_iter(candidates.into_iter().map(compare));
    let tuned = |keys: &[String]| keys.iter().filter(|key| !is_derived(key)).count();
    let rank = |(each, keys): &(&Solution, Vec<String>)| {
        let epilogues = differing(&keys_of(&old.problem_type), &keys_of(&each.problem_type));
        let is_elsewhere = each.hardware_predicate != old.hardware_predicate;
        let is_renumbered = each.library_logic_index != old.library_logic_index;
        (
            tuned(keys),
            each.name != old.name,
            epilogues.len(),
            keys.len(),
            is_elsewhere,
            is_renumbered,
        )
    };
    let best = compared.iter().map(rank).min();
    let mut equals = Vec::from_iter(compared.into_iter().filter(|each| Some(rank(each)) == best));
    equals.dedup_by_key(|(each, _)| &each.name);
    Ok(match &equals[..] {
        [] => Counterpart::None,
        [(nearest, keys), ..] if tuned(keys) > 0 => {
            Counterpart::Nearest(nearest, differences(old, nearest))
        }
        [(same, _)] => Counterpart::Same(same),
        _ => Counterpart::Several(equals.iter().map(|(each, _)| *each).collect()),
    })
}

/// The tuned parameters that both solutions state, and state differently: keys of `sizeMapping`, and
/// the short forms in names. Without any, two solutions for one problem are the same in two releases.
pub fn differences(old: &Solution, new: &Solution) -> Vec<String> {
    let mut keys = differing(&parameters(old), &parameters(new));
    keys.retain(|key| !is_derived(key));
    keys
}

fn is_derived(key: &str) -> bool {
    DERIVED.contains(&key)
}

/// Each key with its values. A name can have one short form for two parameters.
type Parameters = BTreeMap<String, Vec<String>>;

fn differing(old: &Parameters, new: &Parameters) -> Vec<String> {
    let lacks = |all: &[String], some: &[String]| some.iter().any(|each| !all.contains(each));
    let differs = |(key, own): &(&String, &Vec<String>)| {
        new.get(*key)
            .is_some_and(|other| match own.len().cmp(&other.len()) {
                std::cmp::Ordering::Equal => *own != other,
                std::cmp::Ordering::Less => lacks(other, own),
                std::cmp::Ordering::Greater => lacks(own, other),
            })
    };
    old.iter()
        .filter(differs)
        .map(|(key, _)| key.clone())
        .collect()
}

fn keys_of(record: &impl Wire) -> Parameters {
    let bytes = record.to_bytes();
    let entries = Value::of_checked(&bytes).entries().into_iter().flatten();
    let entry =
        |(key, value): (Value<'_>, Value<'_>)| (key.text().into(), vec![value.text().into()]);
    entries.map(entry).collect()
}

fn parameters(solution: &Solution) -> Parameters {
    let mut parameters = keys_of(&solution.size_mapping);
    add_parts(&solution.name, &mut parameters);
    parameters
}

/// From the tile on, a name has parts such as `LPA16` and `WG32_4_1`: a short form, then its value.
fn add_parts(name: &str, parameters: &mut Parameters) {
    let parts = name.find("_MT").map_or("", |start| &name[start + 1..]);
    let mut key = "";
    for word in parts.split('_') {
        match word.rfind(|letter: char| letter.is_ascii_uppercase()) {
            Some(last) => {
                key = &word[..=last];
                parameters
                    .entry(key.into())
                    .or_default()
                    .push(word[last + 1..].into());
            }
            None => {
                if let Some(value) = parameters.get_mut(key).and_then(|all| all.last_mut()) {
                    value.extend(["_", word]);
                }
            }
        }
    }
}
