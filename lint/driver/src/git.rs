//! Asking git about the repository that the working directory is in.

pub mod config;
pub(crate) mod index;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use xshell::{Shell, cmd};

/// A file whose content git holds.
pub(crate) struct Stored {
    pub path: PathBuf,
    pub object: String,
}

fn run(folder: &Path, arguments: &[&str]) -> anyhow::Result<Vec<u8>> {
    run_with_input(folder, arguments, b"")
}

fn run_with_input(folder: &Path, arguments: &[&str], input: &[u8]) -> anyhow::Result<Vec<u8>> {
    let shell = Shell::new()?;
    shell.change_dir(folder);
    let output = cmd!(shell, "git {arguments...}")
        .stdin(input)
        .ignore_status()
        .output()
        .context("cannot run git")?;
    if !output.status.success() {
        bail!(
            "git: {}",
            String::from_utf8_lossy(&output.stderr)
                .trim()
                .trim_start_matches("fatal: ")
        );
    }
    Ok(output.stdout)
}

fn path_from(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

fn rev_parse(arguments: &[&str]) -> anyhow::Result<PathBuf> {
    let line = run(Path::new("."), &[&["rev-parse"], arguments].concat())?;
    Ok(path_from(line.strip_suffix(b"\n").unwrap_or(&line)))
}

/// The top of the work tree.
pub fn root() -> anyhow::Result<PathBuf> {
    rev_parse(&["--show-toplevel"])
}

/// The folder that git takes hooks from: `core.hooksPath`, or the one that all worktrees share.
pub fn hooks_folder() -> anyhow::Result<PathBuf> {
    Ok(std::path::absolute(rev_parse(&["--git-path", "hooks"])?)?)
}

/// The paths that a command lists with `-z`.
fn paths(root: &Path, arguments: &[&str]) -> anyhow::Result<Vec<PathBuf>> {
    let list = run(root, arguments)?;
    Ok(list
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
        .map(|name| root.join(path_from(name)))
        .collect())
}

/// Files that are part of the repository although an ignore pattern matches them.
pub(crate) fn tracked_but_ignored(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    paths(
        root,
        &[
            "ls-files",
            "-z",
            "--cached",
            "--ignored",
            "--exclude-standard",
        ],
    )
}

/// Files that are neither in the index nor ignored.
pub(crate) fn untracked(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    paths(root, &["ls-files", "-z", "--others", "--exclude-standard"])
}

/// Files whose work tree differs from the index.
pub(crate) fn unstaged(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    paths(root, &["diff-files", "-z", "--name-only"])
}

/// What differs between two states of a repository.
#[derive(Default)]
pub(crate) struct Changes {
    /// The regular files that are new or changed. Those of the work tree have no object.
    pub present: Vec<Stored>,
    /// The symbolic links that are.
    pub links: Vec<PathBuf>,
    /// The files that are gone, as they were.
    pub deleted: Vec<Stored>,
}

fn changes(root: &Path, sides: &[&str]) -> anyhow::Result<Changes> {
    let format = ["diff", "--raw", "-z", "--no-abbrev", "--no-renames"];
    let list = run(root, &[&format, sides, &["--"]].concat())?;
    let fields: Vec<_> = list.split(|&byte| byte == 0).collect();
    let mut changes = Changes::default();
    for [status, path] in fields.as_chunks().0 {
        let file = |object: &str| Stored {
            path: root.join(path_from(path)),
            object: object.to_owned(),
        };
        match String::from_utf8_lossy(status)
            .split(' ')
            .collect::<Vec<_>>()[..]
        {
            [_, _, old, _, "D"] => changes.deleted.push(file(old)),
            [_, mode, _, new, _] if mode.starts_with("100") => changes.present.push(file(new)),
            [_, "120000", ..] => changes.links.push(root.join(path_from(path))),
            _ => {}
        }
    }
    Ok(changes)
}

/// What the next commit would change.
pub(crate) fn staged(root: &Path) -> anyhow::Result<Changes> {
    changes(root, &["--cached"])
}

/// How the work tree's tracked files differ from the last commit that HEAD and `revision` have in
/// common.
pub(crate) fn changed_since(root: &Path, revision: &str) -> anyhow::Result<Changes> {
    if revision == "HEAD" && run(root, &["rev-parse", "--verify", "HEAD"]).is_err() {
        let mut present = index(root)?;
        present.retain(|file| file.path.exists());
        return Ok(Changes {
            present,
            ..Changes::default()
        });
    }
    let commit = |arguments: &[&str]| {
        anyhow::Ok(String::from_utf8(run(root, arguments)?)?.trim().to_owned())
    };
    let named = commit(&[
        "rev-parse",
        "--verify",
        "--end-of-options",
        &format!("{revision}^{{commit}}"),
    ])
    .with_context(|| format!("`{revision}` names no commit"))?;
    // A shallow clone may not reach back to a common commit.
    let base = commit(&["merge-base", &named, "HEAD"]).unwrap_or(named);
    changes(root, &[&base])
}

/// The regular files in the index.
pub(crate) fn index(root: &Path) -> anyhow::Result<Vec<Stored>> {
    let entry = |line: &[u8]| {
        let (status, path) = line.split_at(memchr::memchr(b'\t', line)?);
        let (mode, rest) = str::from_utf8(status).ok()?.split_once(' ')?;
        let object = rest.split(' ').next()?.to_owned();
        mode.starts_with("100").then(|| Stored {
            path: root.join(path_from(&path[1..])),
            object,
        })
    };
    Ok(run(root, &["ls-files", "-z", "--stage"])?
        .split(|&byte| byte == 0)
        .filter_map(entry)
        .collect())
}

/// git's own merge of the ancestor, our file and theirs, and whether it has no conflict.
pub fn merge_lines(
    [ancestor, ours, theirs]: [&Path; 3],
    marker_size: usize,
    takes_theirs: bool,
) -> anyhow::Result<(Vec<u8>, bool)> {
    let (shell, size) = (Shell::new()?, marker_size.to_string());
    let side = takes_theirs.then_some("--theirs");
    let output = cmd!(
        shell,
        "git merge-file -p {side...} --marker-size {size} -L ours -L base -L theirs -- {ours} {ancestor} {theirs}"
    );
    let output = output.ignore_status().output().context("cannot run git")?;
    match output.status.code() {
        Some(conflicts @ 0..=127) => Ok((output.stdout, conflicts == 0)),
        _ => bail!("git: {}", String::from_utf8_lossy(&output.stderr).trim()),
    }
}

/// The file of attributes that only this clone has.
pub fn own_attributes() -> anyhow::Result<PathBuf> {
    rev_parse(&["--git-path", "info/attributes"])
}

/// The tracked files whose `merge` attribute is set, and not to `driver`.
pub fn merged_otherwise(driver: &str) -> anyhow::Result<Vec<PathBuf>> {
    let own = format!(":(exclude,attr:merge={driver})");
    paths(
        &root()?,
        &["ls-files", "-z", "--", ":(exclude,attr:!merge)", &own],
    )
}

/// The regular files that are on disk as the index has them.
pub(crate) fn unchanged(root: &Path) -> anyhow::Result<Vec<Stored>> {
    // A conflict counts as unstaged.
    let others: HashSet<_> = unstaged(root)?
        .into_iter()
        .chain(index::unwatched(root)?)
        .collect();
    let mut files = index(root)?;
    files.retain(|file| !others.contains(&file.path));
    Ok(files)
}

/// The last commit that two revisions have in common.
pub fn merge_base(first: &str, second: &str) -> anyhow::Result<String> {
    for revision in [first, second] {
        rev_parse(&[
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
        .with_context(|| format!("`{revision}` names no commit"))?;
    }
    let base = run(
        Path::new("."),
        &["merge-base", "--end-of-options", first, second],
    );
    let Ok(base) = base else {
        bail!("{first} and {second} have no commit in common; a shallow clone may lack it");
    };
    Ok(String::from_utf8(base)?.trim().to_owned())
}

/// The content of a file that git holds.
pub(crate) fn blob(object: &str) -> anyhow::Result<Vec<u8>> {
    run(Path::new("."), &["cat-file", "blob", object])
}

/// The regular files at or below the absolute `path` in a revision.
pub(crate) fn files_in(revision: &str, path: &Path) -> anyhow::Result<Vec<Stored>> {
    // git lists from the folder that it runs in, which must exist; `path` itself need not.
    let folder = path
        .ancestors()
        .find(|folder| folder.is_dir())
        .unwrap_or(path);
    let rest = path.strip_prefix(folder)?;
    let pattern = Path::new(".").join(rest);
    let list = run(
        folder,
        &[
            "--literal-pathspecs",
            "ls-tree",
            "-r",
            "-z",
            "--end-of-options",
            revision,
            pattern.to_string_lossy().trim_end_matches('/'),
        ],
    )?;
    let entry = |line: &[u8]| {
        let (facts, name) = line.split_at(line.iter().position(|&byte| byte == b'\t')?);
        let object = str::from_utf8(facts)
            .ok()?
            .strip_prefix("100")?
            .rsplit(' ')
            .next()?;
        Some(Stored {
            path: folder.join(path_from(&name[1..])),
            object: object.to_owned(),
        })
    };
    Ok(list.split(|&byte| byte == 0).filter_map(entry).collect())
}
