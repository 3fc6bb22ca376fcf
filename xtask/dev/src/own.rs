//! The generated files that this repository commits.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use gemmsmith_library::Format;
use gemmsmith_library::builder::Options;
use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_xtask_core::{Outcome, checkout};

use crate::{Mode, Program};

/// Folders in which every file is generated, so that any other is stale.
const GENERATED_FOLDERS: [&str; 3] = ["schema/json", "schema/src/generated", "library/built"];

/// Compares each generated file with what it is made from.
pub fn regenerate(program: Program, mode: Mode) -> anyhow::Result<Outcome> {
    let root = checkout::root()?;
    let Some(wanted) = generate(program, &root)? else {
        return Ok(Outcome::Failed);
    };
    // The turn comes first, since taking it clears what a killed run left in these folders.
    let commit = (mode == Mode::Write).then(|| Commit::begin(wanted.keys()));
    let commit = commit.transpose()?;
    let existing = GENERATED_FOLDERS
        .iter()
        .filter_map(|folder| fs::read_dir(root.join(folder)).ok())
        .flatten()
        .flatten();
    let mut stale: Vec<_> = existing
        .map(|entry| entry.path())
        .filter(|path| !wanted.contains_key(path))
        .collect();
    stale.extend(
        wanted
            .iter()
            .filter(|(path, bytes)| fs::read(path).ok().as_ref() != Some(bytes))
            .map(|(path, _)| path.clone()),
    );
    if let Some(commit) = commit {
        for path in &stale {
            match wanted.get(path) {
                Some(bytes) => drop(commit.write(path, Kind::ANY, bytes)?),
                None => commit.remove(path)?,
            }
        }
        commit.finish()?;
    }
    for path in &stale {
        let name = path.strip_prefix(&root)?.display();
        match mode {
            Mode::Check => eprintln!("error: {name} is stale; run `cargo xtask codegen`"),
            Mode::Write if wanted.contains_key(path) => eprintln!("Wrote {name}"),
            Mode::Write => eprintln!("Removed {name}"),
        }
    }
    if stale.is_empty() {
        eprintln!("All {} generated files are up to date.", wanted.len());
    }
    Ok(Outcome::passed_if(mode == Mode::Write || stale.is_empty()))
}

/// `None` if the project's own logic has errors, which are printed.
fn generate(program: Program, root: &Path) -> anyhow::Result<Option<BTreeMap<PathBuf, Vec<u8>>>> {
    let schema = gemmsmith_schema_generator::generate().into_iter();
    let mut wanted: BTreeMap<_, _> = schema
        .map(|file| (root.join("schema").join(file.path), file.text.into_bytes()))
        .collect();
    wanted.insert(
        root.join("docs/rules.md"),
        gemmsmith_lint::rules_page().into_bytes(),
    );
    let options = Options::new(Format::OF_OWN_KERNELS);
    let Some(build) = (program.build)(&root.join("library"), &options)? else {
        return Ok(None);
    };
    for file in build.files() {
        file.write(
            wanted
                .entry(root.join("library/built").join(file.name()))
                .or_default(),
        )?;
    }
    Ok(Some(wanted))
}
