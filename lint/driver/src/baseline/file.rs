//! A baseline as text. `docs/baselines.md` describes the format.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use gemmsmith_library::commit::Kind;
use serde::{Deserialize, Serialize};

use super::entry::{Accepted, Entry, Faults, Group, sum};
use super::likeness::Sketch;
use super::naming::{Naming, rule_name};
use crate::mark;

const VERSION: u32 = 2;
/// The key of a file's sketch, among those of its faults.
const CONTENT: &str = "content";
/// Sets multiply, so a small file could stand for any number of faults.
const MAX_PAIRS: usize = 100_000_000;

pub const BASELINE: Kind = Kind::new("a baseline", |bytes| {
    serde_json::from_slice::<Versioned>(bytes).is_ok()
});

type ByName<T> = BTreeMap<String, T>;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
struct First {
    files: ByName<Accepted>,
}

#[derive(Serialize, Deserialize)]
struct Second {
    version: u32,
    /// By folder, file, and fault or set: the solutions that have it.
    folders: ByName<ByName<ByName<String>>>,
    sets: ByName<Faults>,
}

/// The entries by their paths.
pub fn parse(bytes: &[u8]) -> anyhow::Result<(Naming, ByName<Entry>)> {
    let text = gemmsmith_schema::yaml::decode_unmarked(bytes)?;
    match serde_json::from_str::<Versioned>(text)?.version {
        1 => {
            let files = serde_json::from_str::<First>(text)?.files.into_iter();
            let entries = files.map(|(name, accepted)| (name, Entry::of(accepted)));
            Ok((Naming::Full, entries.collect()))
        }
        VERSION => Ok((Naming::Short, entries(serde_json::from_str(text)?)?)),
        other => bail!("it has version {other}, but this gemmsmith reads versions 1 to {VERSION}"),
    }
}

fn entries(file: Second) -> anyhow::Result<ByName<Entry>> {
    let sets = file
        .sets
        .into_iter()
        .map(|(name, faults)| (name, Arc::new(faults)));
    let (sets, mut entries) = (ByName::from_iter(sets), ByName::new());
    for (folder, files) in file.folders {
        for (name, lines) in files {
            let path = if folder == "." {
                name
            } else {
                format!("{folder}/{name}")
            };
            let entry = entry(lines, &sets)
                .with_context(|| format!("the entry for {}", path.escape_debug()))?;
            entries.insert(path, entry);
        }
    }
    let groups = entries.values().flat_map(|entry| &entry.groups);
    ensure!(
        sum(groups.map(|group| group.faults.len().saturating_mul(group.solutions.len())))
            <= MAX_PAIRS,
        "it lists more than the limit of {MAX_PAIRS} faults"
    );
    Ok(entries)
}

fn entry(mut lines: ByName<String>, sets: &ByName<Arc<Faults>>) -> anyhow::Result<Entry> {
    let sketch = lines.remove(CONTENT).and_then(|text| Sketch::parse(&text));
    let mut groups = Vec::new();
    for (key, list) in lines {
        let words = list.split_whitespace();
        if key[rule_name(&key).len()..].starts_with(" #") {
            let faults = sets
                .get(&key)
                .with_context(|| format!("`sets` lacks {key:?}"))?;
            groups.push(Group::new(
                Arc::clone(faults),
                words.map(str::to_owned).collect(),
            ));
            continue;
        }
        let mut by_times: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for word in words {
            let (solution, times) = word.split_once('*').unwrap_or((word, "1"));
            let times = times
                .parse()
                .with_context(|| format!("{word:?} has no count"))?;
            by_times.entry(times).or_default().push(solution.to_owned());
        }
        groups.extend(by_times.into_iter().map(|(times, solutions)| {
            Group::new(Arc::new(Faults::from([(key.clone(), times)])), solutions)
        }));
    }
    Ok(Entry { sketch, groups })
}

/// Every line depends on its own file alone, so that two branches' changes merge.
pub fn text<'e>(entries: impl Iterator<Item = (&'e String, &'e Entry)>) -> anyhow::Result<Vec<u8>> {
    let mut file = Second {
        version: VERSION,
        folders: ByName::new(),
        sets: ByName::new(),
    };
    for (path, entry) in entries {
        let mut lines: ByName<Vec<String>> = ByName::new();
        for Group {
            faults, solutions, ..
        } in &entry.groups
        {
            let Some((first, &times)) = faults.first_key_value() else {
                continue;
            };
            let (key, suffix) = match (faults.len(), times) {
                (1, 1) => (first.clone(), String::new()),
                (1, _) => (first.clone(), format!("*{times}")),
                _ => {
                    let hash = mark::of(&serde_json::to_string(&**faults)?, 8);
                    let name = format!("{} #{hash}", rule_name(first));
                    (file.sets.entry(name.clone())).or_insert_with(|| Faults::clone(faults));
                    (name, String::new())
                }
            };
            let words = solutions
                .iter()
                .map(|solution| format!("{solution}{suffix}"));
            lines.entry(key).or_default().extend(words);
        }
        let lines = lines.into_iter().map(|(key, mut words)| {
            words.sort();
            (key, words.join(" "))
        });
        let sketch = entry
            .sketch
            .map(|sketch| (CONTENT.to_owned(), sketch.to_string()));
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        let files = file.folders.entry(folder.to_owned()).or_default();
        files.insert(name.to_owned(), lines.chain(sketch).collect());
    }
    let mut text = Vec::new();
    let indented = serde_json::ser::PrettyFormatter::with_indent(b" ");
    file.serialize(&mut serde_json::Serializer::with_formatter(
        &mut text, indented,
    ))?;
    text.push(b'\n');
    Ok(text)
}
