//! The files on disk that git knows to be unchanged, which need not be read to be compared.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf, absolute};

use crate::files::{Files, Snapshot, WorkTree};
use crate::git;
use crate::search::Found;

/// The work tree, with git's names for the files that are as the index has them.
#[derive(Default)]
pub struct Checkout {
    /// By absolute path.
    objects: HashMap<PathBuf, String>,
    paths: HashMap<String, PathBuf>,
    /// The files outside a sparse checkout, as the index has them.
    absent: Snapshot,
}

impl Checkout {
    /// That around the working directory. Outside a repository it knows of no file.
    pub fn open() -> Self {
        let Ok(root) = git::root() else {
            return Self::default();
        };
        let mut checkout = Self {
            absent: absent(&root).unwrap_or_default(),
            ..Self::default()
        };
        for file in git::unchanged(&root).unwrap_or_default() {
            (checkout.paths).insert(file.object.clone(), file.path.clone());
            checkout.objects.insert(file.path, file.object);
        }
        checkout
    }

    /// Whether the file lies outside a sparse checkout, so that only git has it.
    pub fn lacks(&self, path: &Path) -> bool {
        self.absent.object(path).is_some()
    }

    /// A file with this content, which is quicker to read than git's copy.
    pub fn path_of(&self, object: &str) -> Option<&Path> {
        self.paths.get(object).map(PathBuf::as_path)
    }
}

fn absent(root: &Path) -> anyhow::Result<Snapshot> {
    let unwatched = git::index::unwatched(root)?.into_iter();
    let paths: HashSet<_> = unwatched.filter(|path| !path.exists()).collect();
    if paths.is_empty() {
        return Ok(Snapshot::default());
    }
    let mut files = git::index(root)?;
    files.retain(|file| paths.contains(&file.path));
    Ok(Snapshot::of(files))
}

impl Files for Checkout {
    fn below(&self, folder: &Path, wanted: fn(&Path) -> bool) -> Found {
        let mut found = WorkTree.below(folder, wanted);
        found.files.extend(self.absent.below(folder, wanted).files);
        found
    }

    fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        if self.lacks(path) {
            return self.absent.read(path);
        }
        WorkTree.read(path)
    }

    fn object(&self, path: &Path) -> Option<&str> {
        let on_disk = self.objects.get(&absolute(path).ok()?);
        on_disk
            .map(String::as_str)
            .or_else(|| self.absent.object(path))
    }
}
