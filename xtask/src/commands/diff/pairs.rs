//! Which old file each new one is compared with.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use gemmsmith_lint::is_yaml;
use rayon::prelude::*;

use super::side::Side;

/// The share of its lines that a file has from the one that it was copied or renamed from.
const LEAST_LIKENESS: f64 = 0.8;

/// A file's name on each side that has it.
#[derive(Clone, Copy)]
pub struct Pair<'n> {
    pub names: [Option<&'n PathBuf>; 2],
    /// Whether the old file is still there, or went to another new one.
    pub is_copy: bool,
}

type Lone<'n> = [BTreeSet<&'n PathBuf>; 2];

/// Files pair up by path. Of the rest, so do two that alone have one file name, or one folder and problem
/// type. Logic that is then left goes with the likest old file of its problem type.
pub fn of(sides: &[Side; 2]) -> Vec<Pair<'_>> {
    let [old, new] = sides;
    let only_in = |own: usize| {
        sides[own]
            .names()
            .filter(move |it| sides[1 - own].find(it).is_none())
    };
    let mut lone: Lone<'_> = [0, 1].map(|side| only_in(side).collect());
    let in_both = old.names().filter_map(|name| Some([name, new.find(name)?]));
    let mut paired = Vec::from_iter(in_both);
    paired.extend(pair_by(&mut lone, |path| path.file_name()));
    paired.extend(pair_by(&mut lone, |path| {
        Some((path.parent(), problem_type(path)?))
    }));
    let mut pairs = Vec::from_iter(paired.into_iter().map(|names| Pair {
        names: names.map(Some),
        is_copy: false,
    }));
    let originals = originals(sides, &lone);
    let [mut gone, added] = lone;
    for (name, original) in added.into_iter().zip(originals) {
        pairs.push(Pair {
            names: [original, Some(name)],
            is_copy: original.is_some_and(|it| !gone.remove(it)),
        });
    }
    pairs.extend(gone.into_iter().map(|name| Pair {
        names: [Some(name), None],
        is_copy: false,
    }));
    pairs.sort_by_key(|pair| pair.names[1].or(pair.names[0]));
    pairs
}

fn pair_by<'n, K: Ord>(
    lone: &mut Lone<'n>,
    key: impl Fn(&'n Path) -> Option<K>,
) -> Vec<[&'n PathBuf; 2]> {
    let mut groups: BTreeMap<K, [Vec<_>; 2]> = BTreeMap::new();
    for (side, names) in lone.iter().enumerate() {
        for (&name, key) in names.iter().filter_map(|name| Some((name, key(name)?))) {
            groups.entry(key).or_default()[side].push(name);
        }
    }
    let mut pairs = Vec::new();
    for [old, new] in groups.into_values() {
        if let (&[old], &[new]) = (&old[..], &new[..]) {
            lone[0].remove(old);
            lone[1].remove(new);
            pairs.push([old, new]);
        }
    }
    pairs
}

/// The name of a logic file without the chip's, which stands before it.
fn problem_type(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str().filter(|_| is_yaml(path))?;
    name.find("Cijk_").map(|start| &name[start..])
}

fn folder_name(path: &Path) -> Option<&OsStr> {
    path.parent()?.file_name()
}

/// For each added file. One that joins files of the old side is no copy, however like them it is.
fn originals<'n>([old, new]: &'n [Side; 2], [gone, added]: &Lone<'n>) -> Vec<Option<&'n PathBuf>> {
    let old_folders: HashSet<_> = old.names().map(|name| name.parent()).collect();
    let mut by_type: HashMap<_, Vec<_>> = HashMap::new();
    for name in old.names() {
        by_type.entry(problem_type(name)).or_default().push(name);
    }
    let original = |&name: &&PathBuf| {
        let mut candidates = by_type.get(&Some(problem_type(name)?))?.clone();
        candidates.retain(|it| gone.contains(it) || !old_folders.contains(&name.parent()));
        let preferences: [&dyn Fn(&&PathBuf) -> bool; 2] =
            [&|it| folder_name(it) == folder_name(name), &|it| {
                gone.contains(it)
            }];
        for is_preferred in preferences {
            if candidates.iter().any(is_preferred) {
                candidates.retain(is_preferred);
            }
        }
        // A file that cannot be read is told of in its own turn.
        let content = candidates.first().and_then(|_| new.read(name).ok())?;
        let own = lines(&content);
        let rated = |other| Some((likeness(&own, &lines(&old.read(other).ok()?)), other));
        let rated = candidates
            .into_iter()
            .rev()
            .filter_map(|it: &PathBuf| rated(it));
        let (likeness, best) = rated.max_by(|a, b| a.0.total_cmp(&b.0))?;
        old.find(best).filter(|_| likeness >= LEAST_LIKENESS)
    };
    let added = Vec::from_iter(added.iter().copied());
    added.par_iter().map(original).collect()
}

/// How often each occurs.
fn lines(bytes: &[u8]) -> HashMap<&[u8], usize> {
    let mut counts = HashMap::new();
    for line in bytes.split(|&byte| byte == b'\n') {
        *counts.entry(line.trim_ascii_end()).or_default() += 1;
    }
    counts
}

fn likeness(own: &HashMap<&[u8], usize>, other: &HashMap<&[u8], usize>) -> f64 {
    let shared = |(line, &count): (&&[u8], &usize)| count.min(*other.get(line).unwrap_or(&0));
    let most = own.values().sum::<usize>().max(other.values().sum());
    own.iter().map(shared).sum::<usize>() as f64 / most as f64
}
