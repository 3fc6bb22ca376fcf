//! A file that a run looks at, and where its content comes from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use gemmsmith_lint::{Role, is_lintable, is_stray};

use crate::files::{Files, Snapshot, WorkTree};
use crate::{git, paths};

#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    pub role: Role,
    /// Whether it is only to be reported, not read.
    pub is_stray: bool,
    /// Or why its folder could not be listed.
    files: Result<Arc<dyn Files>, String>,
}

impl Input {
    pub fn found(path: PathBuf) -> Self {
        Self {
            is_stray: !is_lintable(&path),
            path,
            role: Role::Found,
            files: Ok(Arc::new(WorkTree)),
        }
    }

    /// Files that are read from git.
    pub fn stored(files: Vec<git::Stored>) -> Vec<Self> {
        let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        let snapshot: Arc<dyn Files> = Arc::new(Snapshot::of(files));
        let input = |path| Self {
            files: Ok(Arc::clone(&snapshot)),
            ..Self::found(path)
        };
        paths.into_iter().map(input).collect()
    }

    /// The name of the kernel that it holds.
    pub fn stem(&self) -> String {
        self.path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// With its path as seen from `folder`, if it lies below that.
    pub fn seen_from(mut self, folder: &Path) -> Self {
        if let Ok(below) = self.path.strip_prefix(folder) {
            self.path = below.to_owned();
        }
        self
    }

    /// The size of the file in the work tree.
    pub fn bytes(&self) -> u64 {
        self.path.metadata().map_or(0, |metadata| metadata.len())
    }

    pub fn is_in_work_tree(&self) -> bool {
        self.files
            .as_ref()
            .is_ok_and(|files| files.object(&self.path).is_none())
    }

    /// As [`Self::read`], to the end of `buffer`.
    pub(crate) fn append_to(&self, buffer: &mut Vec<u8>) -> anyhow::Result<()> {
        match &self.files {
            Ok(files) => files.append(&self.path, buffer),
            Err(cause) => anyhow::bail!("{cause}"),
        }
    }

    pub fn read(&self) -> anyhow::Result<Vec<u8>> {
        match &self.files {
            Ok(files) => files.read(&self.path),
            Err(cause) => anyhow::bail!("{cause}"),
        }
    }
}

pub fn is_wanted(path: &Path) -> bool {
    is_lintable(path) || is_stray(path)
}

/// A file, or the files of a folder.
pub fn named(path: &Path) -> anyhow::Result<Vec<Input>> {
    let metadata =
        std::fs::metadata(path).with_context(|| format!("cannot open {}", path.display()))?;
    Ok(if metadata.is_dir() {
        folder(path)
    } else {
        vec![Input {
            role: Role::Named,
            is_stray: false,
            ..Input::found(path.to_owned())
        }]
    })
}

/// Outside a repository, the working directory stands for it.
pub fn repository() -> Vec<Input> {
    let mut inputs = folder(&git::root().unwrap_or_else(|_| ".".into()));
    for input in &mut inputs {
        input.path = paths::shorten(std::mem::take(&mut input.path));
    }
    inputs
}

fn folder(path: &Path) -> Vec<Input> {
    let mut found = WorkTree.below(path, is_wanted);
    // Outside a repository, git has none of these.
    let tracked = git::tracked_but_ignored(path).unwrap_or_default();
    found.files.extend(
        tracked
            .into_iter()
            .filter(|path| is_wanted(path) && path.is_file()),
    );
    let failures = found.failures.into_iter().map(|(path, cause)| Input {
        is_stray: false,
        files: Err(cause),
        ..Input::found(path)
    });
    found
        .files
        .into_iter()
        .map(Input::found)
        .chain(failures)
        .collect()
}
