//! The merge driver: two of this clone's settings, and the attributes that name it.

use std::collections::HashSet;

use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_lint_driver::{git, paths};
use gemmsmith_text::{count, printable};

use super::place::{program, shell_word};

const DRIVER: &str = "gemmsmith";
const NAME_KEY: &str = "merge.gemmsmith.name";
const COMMAND_KEY: &str = "merge.gemmsmith.driver";
/// Only its content tells logic from other YAML, which the driver hands back to git.
const ATTRIBUTES: [&str; 2] = ["*.yaml merge=gemmsmith", "*.yml merge=gemmsmith"];

pub fn install() -> anyhow::Result<()> {
    git::config::set(NAME_KEY, "library logic, by size and by solution")?;
    git::config::set(COMMAND_KEY, &command()?)?;
    let mut overridden = git::merged_otherwise(DRIVER)?;
    write_attributes(&ATTRIBUTES)?;
    let spared: HashSet<_> = git::merged_otherwise(DRIVER)?.into_iter().collect();
    overridden.retain(|path| !spared.contains(path));
    if let Some(first) = overridden.first() {
        eprintln!(
            "warning: the driver overrides the `merge` attribute of {}, such as {}; to keep it, repeat its line at the end of {}",
            count(overridden.len(), "file"),
            printable(&paths::shorten(first.clone()).to_string_lossy()),
            git::own_attributes()?.display()
        );
    }
    eprintln!("Installed the merge driver for this clone's YAML files");
    Ok(())
}

/// Tells whether there was anything to take away.
pub fn uninstall() -> anyhow::Result<bool> {
    let had_attributes = write_attributes(&[])?;
    git::config::unset(NAME_KEY)?;
    let was_there = git::config::unset(COMMAND_KEY)? || had_attributes;
    if was_there {
        eprintln!("Removed the merge driver");
    }
    Ok(was_there)
}

/// If the program is gone or cannot run, git merges by lines. A bare failure would leave our side
/// without markers, to be committed as if it were the merge.
fn command() -> anyhow::Result<String> {
    let program = shell_word(&program()?).replace('%', "%%");
    Ok(format!(
        "program={program}; [ -x \"$program\" ] || program=gemmsmith; \
         \"$program\" merge %A %B --ancestor %O --in-place --name=%P --marker-size %L; \
         status=$?; [ $status -gt 1 ] || exit $status; \
         git merge-file --marker-size %L -L ours -L base -L theirs %A %O %B || exit 1"
    ))
}

/// Puts `wanted` in place of gemmsmith's lines, and tells whether that is a change. They go first,
/// so that the user's own override them.
fn write_attributes(wanted: &[&str]) -> anyhow::Result<bool> {
    let path = git::own_attributes()?;
    if wanted.is_empty() && !path.exists() {
        return Ok(false);
    }
    let commit = Commit::begin([&path])?;
    let old = commit.read(&path)?.unwrap_or_default();
    let is_own = |line: &[u8]| {
        ATTRIBUTES
            .iter()
            .any(|own| own.as_bytes() == line.trim_ascii())
    };
    let others = old
        .split_inclusive(|&byte| byte == b'\n')
        .filter(|line| !is_own(line));
    let own = wanted.iter().flat_map(|line| [line.as_bytes(), b"\n"]);
    let new = Vec::from_iter(own.chain(others)).concat();
    if new.is_empty() && !old.is_empty() {
        commit.remove(&path)?;
    } else {
        commit.write(&path, Kind::ANY, &new)?;
    }
    Ok(commit.finish()? > 0)
}
