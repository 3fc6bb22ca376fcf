//! gemmsmith's lines in the pre-commit hook.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_lint_driver::git;

use super::place::{PROGRAM_KEY, Place, Sharing, program, shell_word};

const BEGIN: &str = "# >>> gemmsmith";
const END: &str = "# <<< gemmsmith";
const NAME: &str = "pre-commit";
/// Where a hook goes that cannot take gemmsmith's lines.
const KEPT: &str = "pre-commit.kept";
/// A hook that has nothing but those lines, without them.
const EMPTY: &str = "#!/bin/sh\n";

/// Many hooks choose their work by their own name and look for their neighbours, so the kept one
/// runs from a folder of links that looks as the hooks' folder did.
const RUN_KEPT: &str = r#"hooks=$(CDPATH= cd -- "$(dirname "$0")" && pwd)
if [ -x "$hooks/pre-commit.kept" ]; then
    links=$(mktemp -d "$hooks.XXXXXX") || exit
    trap 'rm -rf "$links"' EXIT
    ln -s "$hooks"/* "$links" && rm "$links/pre-commit" || exit
    mv "$links/pre-commit.kept" "$links/pre-commit" && "$links/pre-commit" "$@" || exit
fi
"#;
/// How the first release ran it, after its own lines.
const FIRST_RUN_KEPT: &str =
    "kept=\"$(dirname \"$0\")/pre-commit.kept\"\n[ ! -x \"$kept\" ] || exec \"$kept\" \"$@\"\n";

pub fn install(place: &Place) -> anyhow::Result<()> {
    let (hook, kept) = (place.folder.join(NAME), place.folder.join(KEPT));
    let (commit, check) = (Commit::begin([&hook, &kept])?, check(place.sharing)?);
    let block = |rest: &str| format!("{BEGIN}\n{check}{rest}{END}\n");
    match editable_script(&commit, &hook)? {
        Some(script) => {
            let (before, after) = around_block(&script);
            let rest = if runs_kept(&script) { RUN_KEPT } else { "" };
            write(commit, &hook, &[before, &block(rest), &after].concat())?;
        }
        None if hook.symlink_metadata().is_ok() => {
            keep_aside(commit, &hook, &kept, &[EMPTY, &block(RUN_KEPT)].concat())?;
        }
        None => write(commit, &hook, &[EMPTY, &block("")].concat())?,
    }
    make_executable(&hook)?;
    if place.sharing != Sharing::Private {
        git::config::set(PROGRAM_KEY, &program()?)?;
    }
    eprintln!("Installed {}", hook.display());
    if place.sharing == Sharing::Global {
        eprintln!(
            "warning: core.hooksPath is global, so all your repositories run this hook. It lints only those in which `gemmsmith hook install` was run."
        );
    }
    Ok(())
}

/// Tells whether there was anything to take away.
pub fn uninstall(place: &Place) -> anyhow::Result<bool> {
    let (hook, kept) = (place.folder.join(NAME), place.folder.join(KEPT));
    let was_named = git::config::unset(PROGRAM_KEY)?;
    if !hook.is_file() {
        return Ok(was_named);
    }
    let commit = Commit::begin([&hook, &kept])?;
    let Some(script) = editable_script(&commit, &hook)?.filter(|script| script.contains(BEGIN))
    else {
        return Ok(was_named);
    };
    let (before, after) = around_block(&script);
    let rest = [before, &after].concat();
    if runs_kept(&script) && kept.symlink_metadata().is_ok() {
        ensure!(
            rest == EMPTY,
            "{} has lines of your own, and {} would take its place; merge or move one of them",
            hook.display(),
            kept.display()
        );
        fs::rename(&kept, &hook).with_context(|| format!("cannot move {}", kept.display()))?;
        eprintln!("Put the earlier hook back as {}", hook.display());
    } else if rest == EMPTY {
        commit.remove(&hook)?;
        commit.finish()?;
        eprintln!("Removed {}", hook.display());
    } else {
        write(commit, &hook, &rest)?;
        eprintln!("Removed gemmsmith's lines from {}", hook.display());
    }
    if place.sharing == Sharing::Global {
        eprintln!(
            "warning: core.hooksPath is global, so your other repositories lose the check too."
        );
    }
    Ok(true)
}

fn write(commit: Commit, hook: &Path, script: &str) -> anyhow::Result<()> {
    commit.write(hook, Kind::ANY, script.as_bytes())?;
    commit.finish()?;
    Ok(())
}

/// Runs the program that installed the hook, or else one on the PATH.
fn check(sharing: Sharing) -> anyhow::Result<String> {
    let (find, guard) = match sharing {
        Sharing::Private => (shell_word(&program()?), String::new()),
        Sharing::Tracked => (format!("$(git config {PROGRAM_KEY} || :)"), String::new()),
        Sharing::Global => (
            format!("$(git config {PROGRAM_KEY} || :)"),
            format!("! git config {PROGRAM_KEY} >/dev/null || "),
        ),
    };
    Ok(format!(
        "gemmsmith={find}\n\
         [ -x \"$gemmsmith\" ] || gemmsmith=gemmsmith\n\
         {guard}\"$gemmsmith\" lint --staged || exit\n"
    ))
}

/// An active shell hook gets the lines itself, since many look at their own name or place. A link
/// does not: its target is not git's.
fn editable_script(commit: &Commit, hook: &Path) -> anyhow::Result<Option<String>> {
    let is_editable = |script: &String| {
        let interpreter = script.split_once('\n').map_or("", |(first, _)| first);
        let mut words = interpreter.split(['/', ' ']);
        let is_shell = words.any(|word| ["sh", "bash", "dash", "ksh", "zsh"].contains(&word));
        script.starts_with("#!") && (script.contains(BEGIN) || (is_shell && is_executable(hook)))
    };
    let script = fs::read_to_string(hook).ok();
    let Some(script) = script.filter(|script| !hook.is_symlink() && is_editable(script)) else {
        return Ok(None);
    };
    ensure!(
        commit.read(hook)?.as_deref() == Some(script.as_bytes()),
        "{} changed since it was read",
        hook.display()
    );
    ensure!(
        (script.split_once(BEGIN)).is_none_or(|(_, rest)| rest.contains(END)),
        "{} has `{BEGIN}` but no `{END}` after it; mend or delete those lines",
        hook.display()
    );
    Ok(Some(script))
}

fn runs_kept(script: &str) -> bool {
    script.contains(RUN_KEPT) || script.contains(FIRST_RUN_KEPT)
}

/// What stands before and after gemmsmith's lines. New ones go first, for a hook may end in `exec`
/// or `exit`.
fn around_block(script: &str) -> (&str, String) {
    let earlier = script
        .split_once(BEGIN)
        .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
    let (before, after) = match earlier {
        Some((before, after)) => (before, after.strip_prefix('\n').unwrap_or(after)),
        None => script.split_at(script.find('\n').map_or(0, |newline| newline + 1)),
    };
    (before, after.replace(FIRST_RUN_KEPT, ""))
}

fn keep_aside(commit: Commit, hook: &Path, kept: &Path, script: &str) -> anyhow::Result<()> {
    ensure!(
        kept.symlink_metadata().is_err(),
        "both {} and {} exist; merge or move one of them",
        hook.display(),
        kept.display()
    );
    fs::rename(hook, kept).with_context(|| format!("cannot move {}", hook.display()))?;
    write(commit, hook, script).inspect_err(|_| drop(fs::rename(kept, hook)))?;
    eprintln!("Kept the existing hook as {}", kept.display());
    Ok(())
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0)
}

#[cfg(unix)]
fn make_executable(path: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::metadata(path)?.permissions().mode();
    fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}
