//! Where files come from: the work tree, git's index, or a revision.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf, absolute};

use anyhow::Context;
use gemmsmith_library::{append_source, read_source};

use crate::git::{self, Stored};
use crate::search::{self, Found};

/// One state of a tree of files. Paths are those that the files have, or had, in the work tree.
pub trait Files: Send + Sync {
    /// The files below `folder` that are `wanted`.
    fn below(&self, folder: &Path, wanted: fn(&Path) -> bool) -> Found;

    /// A file's content.
    fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>>;

    /// As [`Self::read`], to the end of `buffer`.
    fn append(&self, path: &Path, buffer: &mut Vec<u8>) -> anyhow::Result<()> {
        self.read(path).map(|bytes| buffer.extend(bytes))
    }

    /// Git's name for that content, if git holds it. Files of one name are equal.
    fn object(&self, path: &Path) -> Option<&str>;
}

/// The files on disk.
pub struct WorkTree;

impl Files for WorkTree {
    fn below(&self, folder: &Path, wanted: fn(&Path) -> bool) -> Found {
        search::named(folder, wanted)
    }

    fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        Ok(read_source(path)?)
    }

    fn append(&self, path: &Path, buffer: &mut Vec<u8>) -> anyhow::Result<()> {
        Ok(append_source(path, buffer)?)
    }

    fn object(&self, _: &Path) -> Option<&str> {
        None
    }
}

/// Some of the regular files of git's index, or of a revision.
#[derive(Default)]
pub struct Snapshot {
    /// By absolute path.
    objects: BTreeMap<PathBuf, String>,
}

impl Snapshot {
    pub(crate) fn of(files: Vec<Stored>) -> Self {
        let objects = files.into_iter().map(|file| (file.path, file.object));
        Self {
            objects: objects.collect(),
        }
    }

    /// What `revision` has at or below `path`.
    pub fn of_revision(revision: &str, path: &Path) -> anyhow::Result<Self> {
        Ok(Self::of(git::files_in(revision, &absolute(path)?)?))
    }

    /// The absolute path of each of its files.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.objects.keys()
    }
}

impl Files for Snapshot {
    fn below(&self, folder: &Path, wanted: fn(&Path) -> bool) -> Found {
        let start = absolute(folder).unwrap_or_default();
        let rests = self
            .paths()
            .filter_map(|path| path.strip_prefix(&start).ok());
        Found {
            files: rests
                .map(|rest| folder.join(rest))
                .filter(|path| wanted(path))
                .collect(),
            failures: Vec::new(),
        }
    }

    fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        git::blob(self.object(path).context("git has no such file")?)
    }

    fn object(&self, path: &Path) -> Option<&str> {
        self.objects.get(&absolute(path).ok()?).map(String::as_str)
    }
}
