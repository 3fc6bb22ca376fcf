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
    /// One with the same parameters. It takes the problem, if any such does.
    Same(&'s Solution),
    /// Several, which differ only in what the other library does not state.
    Several(Vec<&'s Solution>),
    /// None. This one is nearest, with the [`differences`].
    Nearest(&'s Solution, Vec<String>),
    /// The library has nothing for this kind of problem.
    None,
}

/// In what a candidate differs from a solution, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    tuned_parameters: usize,
    refuses: bool,
    has_other_name: bool,
    keys_of_problem_type: usize,
    parameters: usize,
    is_for_other_device: bool,
    has_other_place_in_logic: bool,
    has_other_index: bool,
}

/// Looks for `old` in the files of `new` that the problem leads to.
pub fn counterpart<'s>(
    old: &Solution,
    new: &'s Selector,
    device: &Device<'_>,
    query: &Query,
) -> Result<Counterpart<'s>, Error> {
    let files = new.holders_for(device, query)?;
    let mut candidates = Vec::from_iter(files.iter().flat_map(|file| file.solutions));
    // Reading names is slow, and most solutions differ in their tile.
    let tile = &old.size_mapping.macro_tile;
    let has_its_tile = |each: &&Solution| each.size_mapping.macro_tile == *tile;
    if candidates.iter().any(has_its_tile) {
        candidates.retain(has_its_tile);
    }
    let (stated, kind) = (parameters(old), keys_of(&old.problem_type));
    let distance = |each: &Solution| {
        let keys = differing(&stated, &parameters(each));
        Distance {
            tuned_parameters: keys.iter().filter(|key| !is_derived(key)).count(),
            refuses: !new.accepts(each, device, query),
            has_other_name: each.name != old.name,
            keys_of_problem_type: differing(&kind, &keys_of(&each.problem_type)).len(),
            parameters: keys.len(),
            is_for_other_device: each.hardware_predicate != old.hardware_predicate,
            has_other_place_in_logic: each.library_logic_index != old.library_logic_index,
            has_other_index: each.index != old.index,
        }
    };
    let ranked = Vec::from_iter(candidates.into_iter().map(|each| (distance(each), each)));
    let Some(&(least, nearest)) = ranked.iter().min_by_key(|(distance, _)| distance) else {
        return Ok(Counterpart::None);
    };
    let equals = ranked.iter().filter(|(distance, _)| *distance == least);
    let equals = Vec::from_iter(equals.map(|&(_, each)| each));
    Ok(if least.tuned_parameters > 0 {
        Counterpart::Nearest(nearest, differences(old, nearest))
    } else if equals.iter().all(|each| each.name == nearest.name) {
        Counterpart::Same(nearest)
    } else {
        Counterpart::Several(equals)
    })
}

/// The tuned parameters that both solutions state, and state differently: keys of `sizeMapping`, and
/// the short forms in names. Without any, two solutions for one problem are the same in two releases.
pub fn differences(old: &Solution, new: &Solution) -> Vec<String> {
    let mut keys = differing(&parameters(old), &parameters(new));
    keys.retain(|key| !is_derived(key));
    keys
}

/// What makes `new`, which `library` gave for `query`, another kernel than `old`; nothing if it is the
/// same.
pub fn changes(
    old: &Solution,
    new: &Solution,
    library: &Selector,
    device: &Device<'_>,
    query: &Query,
) -> Result<Vec<String>, Error> {
    if old.name == new.name && old.size_mapping == new.size_mapping {
        return Ok(Vec::new());
    }
    // One builder made both, so even what it derives tells them apart.
    let is_exact = library.has_full_names;
    let mut keys = match is_exact {
        true => differing(&parameters(old), &parameters(new)),
        false => differences(old, new),
    };
    // What a release derives in its own way may also be all that sets two of its solutions apart.
    let has_twin = || {
        let found = counterpart(old, library, device, query)?;
        Ok::<_, Error>(matches!(found, Counterpart::Same(twin) if twin.name != new.name))
    };
    if keys.is_empty() && old.name != new.name && (is_exact || has_twin()?) {
        keys.push("name".into());
    }
    Ok(keys)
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
