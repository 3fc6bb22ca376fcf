//! Which files a run checks, and where their content comes from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_library::read_source;
use gemmsmith_lint::is_lintable;

use super::Args;
use crate::files::{self, Ignored};
use crate::git;

pub struct Input {
    pub path: PathBuf,
    content: Content,
}

enum Content {
    WorkTree,
    Staged { object: String },
    Unlisted { cause: String },
}

impl Input {
    fn in_work_tree(path: PathBuf) -> Self {
        Self {
            path,
            content: Content::WorkTree,
        }
    }

    pub fn read(&self) -> anyhow::Result<Vec<u8>> {
        match &self.content {
            Content::WorkTree => Ok(read_source(&self.path)?),
            Content::Staged { object } => git::blob(object),
            Content::Unlisted { cause } => anyhow::bail!("{cause}"),
        }
    }
}

pub fn gather(args: &Args) -> anyhow::Result<Vec<Input>> {
    let mut inputs = match &args.paths[..] {
        _ if args.staged => return staged(),
        [] => repository()?,
        _ => Vec::new(),
    };
    for path in args.paths.iter().chain(&args.custom_kernels) {
        let metadata =
            std::fs::metadata(path).with_context(|| format!("cannot open {}", path.display()))?;
        inputs.extend(if metadata.is_dir() {
            folder(path)
        } else {
            vec![Input::in_work_tree(path.clone())]
        });
    }
    // Two threads must never repair one file.
    let mut seen = HashSet::new();
    inputs.retain(|input| {
        seen.insert(
            input
                .path
                .canonicalize()
                .unwrap_or_else(|_| input.path.clone()),
        )
    });
    Ok(inputs)
}

fn staged() -> anyhow::Result<Vec<Input>> {
    let staged = git::staged(&git::root()?)?
        .into_iter()
        .filter(|file| is_lintable(&file.path));
    Ok(staged
        .map(|file| Input {
            path: files::shorten(file.path),
            content: Content::Staged {
                object: file.object,
            },
        })
        .collect())
}

/// Outside a repository, the working directory stands for it.
fn repository() -> anyhow::Result<Vec<Input>> {
    let mut inputs = match git::root() {
        Ok(root) => {
            let tracked = git::tracked_but_ignored(&root)?
                .into_iter()
                .filter(|path| is_lintable(path) && path.is_file());
            folder(&root)
                .into_iter()
                .chain(tracked.map(Input::in_work_tree))
                .collect()
        }
        Err(_) => folder(Path::new(".")),
    };
    for input in &mut inputs {
        input.path = files::shorten(std::mem::take(&mut input.path));
    }
    Ok(inputs)
}

fn folder(path: &Path) -> Vec<Input> {
    let mut found = files::search(path, Ignored::Skip, is_lintable);
    // A folder that was asked for by name, and is ignored as a whole, is still meant.
    if found.files.is_empty() && !path.join(".git").exists() {
        found = files::search(path, Ignored::Take, is_lintable);
    }
    let failures = found.failures.into_iter().map(|(path, cause)| Input {
        path,
        content: Content::Unlisted { cause },
    });
    found
        .files
        .into_iter()
        .map(Input::in_work_tree)
        .chain(failures)
        .collect()
}
