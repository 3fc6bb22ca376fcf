//! The files on disk that git knows to be unchanged, which need not be read to be compared.

use std::collections::HashMap;
use std::path::{Path, PathBuf, absolute};

use crate::files::{Files, WorkTree};
use crate::git;
use crate::search::Found;

/// The work tree, with git's names for the files that are as the index has them.
#[derive(Default)]
pub struct Checkout {
    /// By absolute path.
    objects: HashMap<PathBuf, String>,
    paths: HashMap<String, PathBuf>,
}

impl Checkout {
    /// That around the working directory. Outside a repository it knows of no file.
    pub fn open() -> Self {
        let files = git::root().and_then(|root| git::unchanged(&root));
        let mut checkout = Self::default();
        for file in files.unwrap_or_default() {
            (checkout.paths).insert(file.object.clone(), file.path.clone());
            checkout.objects.insert(file.path, file.object);
        }
        checkout
    }

    /// A file with this content, which is quicker to read than git's copy.
    pub fn path_of(&self, object: &str) -> Option<&Path> {
        self.paths.get(object).map(PathBuf::as_path)
    }
}

impl Files for Checkout {
    fn below(&self, folder: &Path, wanted: fn(&Path) -> bool) -> Found {
        WorkTree.below(folder, wanted)
    }

    fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        WorkTree.read(path)
    }

    fn object(&self, path: &Path) -> Option<&str> {
        self.objects.get(&absolute(path).ok()?).map(String::as_str)
    }
}
