//! `hook install`: makes git lint what is staged before each commit.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_lint_driver::git;

use crate::Outcome;

const BEGIN: &str = "# >>> gemmsmith";
const END: &str = "# <<< gemmsmith";
/// Where a hook goes that cannot take gemmsmith's lines.
const KEPT: &str = "pre-commit.kept";

/// Manages the git pre-commit hook
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Lint the staged files before each commit; an existing hook keeps running
    Install,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let Action::Install = args.action;
    let folder = git::hooks_folder()?;
    let (hook, kept) = (folder.join("pre-commit"), folder.join(KEPT));
    let (commit, lines) = (Commit::begin([&hook, &kept])?, own_lines()?);
    match editable_script(&hook) {
        Some(script) => {
            ensure!(
                commit.read(&hook)?.as_deref() == Some(script.as_bytes()),
                "{} changed since it was read",
                hook.display()
            );
            write(commit, &hook, &with_lines(&script, &lines))?;
        }
        None if hook.symlink_metadata().is_ok() => keep_aside(commit, &hook, &kept, &lines)?,
        None => write(commit, &hook, &format!("#!/bin/sh\n{lines}"))?,
    }
    make_executable(&hook)?;
    eprintln!("Installed {}", hook.display());
    Ok(Outcome::Passed)
}

fn write(commit: Commit, hook: &Path, script: &str) -> anyhow::Result<()> {
    commit.write(hook, Kind::ANY, script.as_bytes())?;
    commit.finish()?;
    Ok(())
}

/// Runs this very program, or else one on the PATH.
fn own_lines() -> anyhow::Result<String> {
    let program = std::env::current_exe()?
        .to_string_lossy()
        .replace('\'', r"'\''");
    Ok(format!(
        "{BEGIN}\n\
         gemmsmith='{program}'\n\
         [ -x \"$gemmsmith\" ] || gemmsmith=gemmsmith\n\
         \"$gemmsmith\" lint --staged || exit\n\
         {END}\n"
    ))
}

/// An active shell hook gets the lines itself, since many look at their own name or place. A link
/// does not: its target is not git's.
fn editable_script(hook: &Path) -> Option<String> {
    let script = fs::read_to_string(hook)
        .ok()
        .filter(|_| !hook.is_symlink())?;
    let interpreter = script.split_once('\n')?.0.strip_prefix("#!")?;
    let is_shell = interpreter
        .split(['/', ' '])
        .any(|word| ["sh", "bash", "dash", "ksh", "zsh"].contains(&word));
    (script.contains(BEGIN) || (is_shell && is_executable(hook))).then_some(script)
}

/// The lines go first, for a hook may end in `exec` or `exit`. Earlier ones are replaced.
fn with_lines(script: &str, lines: &str) -> String {
    let earlier = script
        .split_once(BEGIN)
        .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
    let (before, after) = match earlier {
        Some((before, after)) => (before, after.strip_prefix('\n').unwrap_or(after)),
        None => script.split_at(script.find('\n').map_or(0, |newline| newline + 1)),
    };
    [before, lines, after].concat()
}

fn keep_aside(commit: Commit, hook: &Path, kept: &Path, lines: &str) -> anyhow::Result<()> {
    ensure!(
        kept.symlink_metadata().is_err(),
        "both {} and {} exist; merge or move one of them",
        hook.display(),
        kept.display()
    );
    let script = format!(
        "#!/bin/sh\n{lines}kept=\"$(dirname \"$0\")/{KEPT}\"\n[ ! -x \"$kept\" ] || exec \"$kept\" \"$@\"\n"
    );
    fs::rename(hook, kept).with_context(|| format!("cannot move {}", hook.display()))?;
    write(commit, hook, &script).inspect_err(|_| drop(fs::rename(kept, hook)))?;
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
