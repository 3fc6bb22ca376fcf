//! Asking git about the repository that the working directory is in.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use xshell::{Shell, cmd};

/// A file's content in the index.
pub struct Staged {
    pub path: PathBuf,
    pub object: String,
}

pub fn run(folder: &Path, arguments: &[&str]) -> anyhow::Result<Vec<u8>> {
    let shell = Shell::new()?;
    shell.change_dir(folder);
    let output = cmd!(shell, "git {arguments...}")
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

pub fn path_from(bytes: &[u8]) -> PathBuf {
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
pub fn tracked_but_ignored(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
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
pub fn untracked(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    paths(root, &["ls-files", "-z", "--others", "--exclude-standard"])
}

/// Files whose work tree differs from the index.
pub fn unstaged(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    paths(root, &["diff-files", "-z", "--name-only"])
}

/// Files that the next commit would delete.
pub fn staged_deletions(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    paths(
        root,
        &[
            "diff",
            "--cached",
            "-z",
            "--name-only",
            "--no-renames",
            "--diff-filter=D",
        ],
    )
}

/// Tracked files, deleted ones too, whose work tree differs from the last commit that HEAD and
/// `revision` have in common.
pub fn changed_since(root: &Path, revision: &str) -> anyhow::Result<Vec<PathBuf>> {
    if revision == "HEAD" && run(root, &["rev-parse", "--verify", "HEAD"]).is_err() {
        return Ok(index(root)?.into_iter().map(|file| file.path).collect());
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
    paths(
        root,
        &["diff", "-z", "--name-only", "--no-renames", &base, "--"],
    )
}

/// The regular files in the index.
pub fn index(root: &Path) -> anyhow::Result<Vec<Staged>> {
    let entry = |line: &[u8]| {
        let (status, path) = line.split_at(memchr::memchr(b'\t', line)?);
        let (mode, rest) = str::from_utf8(status).ok()?.split_once(' ')?;
        let object = rest.split(' ').next()?.to_owned();
        mode.starts_with("100").then(|| Staged {
            path: root.join(path_from(&path[1..])),
            object,
        })
    };
    Ok(run(root, &["ls-files", "-z", "--stage"])?
        .split(|&byte| byte == 0)
        .filter_map(entry)
        .collect())
}

/// The regular files that the next commit would add or change.
pub fn staged(root: &Path) -> anyhow::Result<Vec<Staged>> {
    let list = run(
        root,
        &[
            "diff",
            "--cached",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--diff-filter=AMT",
        ],
    )?;
    let fields: Vec<_> = list.split(|&byte| byte == 0).collect();
    let entry = |[status, path]: &[&[u8]; 2]| match str::from_utf8(status)
        .ok()?
        .split(' ')
        .collect::<Vec<_>>()[..]
    {
        [_, mode, _, object, _] if mode.starts_with("100") => Some(Staged {
            path: root.join(path_from(path)),
            object: object.to_owned(),
        }),
        _ => None,
    };
    Ok(fields.as_chunks().0.iter().filter_map(entry).collect())
}

/// The content of a file that git holds.
pub fn blob(object: &str) -> anyhow::Result<Vec<u8>> {
    run(Path::new("."), &["cat-file", "blob", object])
}

/// The regular files at or below `path` in a revision, each from `path`, with its object.
pub fn files_in(revision: &str, path: &Path) -> anyhow::Result<Vec<(PathBuf, String)>> {
    // git lists from the folder that it runs in, which must exist; `path` itself need not.
    let path = std::path::absolute(path)?;
    let folder = path
        .ancestors()
        .find(|folder| folder.is_dir())
        .unwrap_or(&path);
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
        Some((
            path_from(&name[1..]).strip_prefix(rest).ok()?.to_owned(),
            object.to_owned(),
        ))
    };
    Ok(list.split(|&byte| byte == 0).filter_map(entry).collect())
}
