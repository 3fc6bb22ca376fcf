//! Where the files that steer a run come from: its settings, baseline, overlay and known bugs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::ensure;
use gemmsmith_library::read_source;

use crate::git::{self, Stored, index};
use crate::paths::{real, resolved, shorten};

/// The work tree, or for a run on what is staged the index.
#[derive(Default)]
pub struct Source {
    index: Option<Index>,
    /// The tracked files that a sparse checkout lacks.
    absent: OnceLock<BTreeSet<PathBuf>>,
    /// The files whose work tree would have steered the run otherwise.
    unstaged: Mutex<BTreeSet<PathBuf>>,
}

struct Index {
    root: PathBuf,
    objects: BTreeMap<PathBuf, String>,
}

impl Index {
    /// Whether it has this file, or one below this folder.
    fn has(&self, path: &PathBuf) -> bool {
        let next = self.objects.range::<PathBuf, _>(path..).next();
        next.is_some_and(|(file, _)| file.starts_with(path))
    }
}

impl Source {
    pub fn index() -> anyhow::Result<Self> {
        let root = git::root()?;
        Ok(Self::of(git::index(&root)?, root))
    }

    /// A revision, in the place of the index.
    pub fn revision(revision: &str) -> anyhow::Result<Self> {
        let root = git::root()?;
        Ok(Self::of(git::files_in(revision, &root)?, root))
    }

    fn of(files: Vec<Stored>, root: PathBuf) -> Self {
        let objects = files
            .into_iter()
            .map(|file| (file.path, file.object))
            .collect();
        Self {
            index: Some(Index { root, objects }),
            ..Self::default()
        }
    }

    /// Whether the index is read, and has this file or folder.
    pub fn has_staged(&self, path: &Path) -> bool {
        (self.index.as_ref())
            .is_some_and(|index| index.has(&path.to_owned()) || index.has(&real(path)))
    }

    /// Whether it is on disk, and the index is not read or could not have it.
    pub fn has_on_disk(&self, path: &Path) -> bool {
        path.exists()
            && (self.index.as_ref()).is_none_or(|index| index::is_foreign(&index.root, &real(path)))
    }

    /// Whether the file exists, if perhaps outside a sparse checkout.
    pub fn has(&self, path: &Path) -> bool {
        self.has_staged(path)
            || self.has_on_disk(path)
            || self.index.is_none() && self.absent().contains(&resolved(path))
    }

    /// Whether the work tree is read, and lacks files that are tracked.
    pub fn is_sparse(&self) -> bool {
        self.index.is_none() && self.absent().iter().any(|path| !path.exists())
    }

    fn absent(&self) -> &BTreeSet<PathBuf> {
        self.absent.get_or_init(|| {
            let files = git::root().and_then(|root| index::unwatched(&root));
            files.into_iter().flatten().collect()
        })
    }

    /// Whether a file that would steer the run is there to be read.
    pub fn finds(&self, path: &Path) -> bool {
        let is_found = self.has_staged(path) || path.is_file() && self.has_on_disk(path);
        if !is_found && path.is_file() {
            self.note_unstaged(path);
        }
        is_found
    }

    /// Reads a file that the settings name.
    pub fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        ensure!(
            !path.exists() || self.has(path),
            "it is not in git's index, which decides what a commit is held to; `git add` it"
        );
        self.read_named(path)
    }

    /// Reads a file that a flag names, and that therefore need not be part of the repository.
    pub fn read_named(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        let staged = (self.index.as_ref())
            .and_then(|index| Some((&index.root, index.objects.get_key_value(&real(path))?)));
        let Some((root, (path, object))) = staged else {
            return Ok(read_source(path)?);
        };
        let file = Stored {
            path: path.clone(),
            object: object.clone(),
        };
        // That also has the content where the index has a filter's pointer.
        if index::is_in_work_tree(root, &file) {
            return Ok(read_source(path)?);
        }
        if path.exists() {
            self.note_unstaged(path);
        }
        git::blob(object)
    }

    fn note_unstaged(&self, path: &Path) {
        if let Ok(mut unstaged) = self.unstaged.lock() {
            unstaged.insert(shorten(path.to_owned()));
        }
    }

    /// A sentence for each file whose changes did not count.
    pub fn remarks(&self) -> Vec<String> {
        let remark = |path: &PathBuf| {
            let path = gemmsmith_text::printable(&path.to_string_lossy());
            format!("{path} has changes that are not staged; they count after `git add`")
        };
        (self.unstaged.lock()).map_or(Vec::new(), |files| files.iter().map(remark).collect())
    }
}
