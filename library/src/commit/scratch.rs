//! A temporary folder in which a result is checked before it is written to its place.

use std::io;
use std::path::{Path, PathBuf};
use std::{fs, path};

use tempfile::TempDir;

use super::aside::{Aside, NewFolder};

/// It goes when it is dropped, or when the process is interrupted.
pub(crate) struct Scratch {
    files: Vec<Aside>,
    /// Each before the one that holds it.
    folders: Vec<NewFolder>,
    root: TempDir,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let root = TempDir::with_prefix_in("gemmsmith-", path::absolute(std::env::temp_dir())?)?;
        Ok(Self {
            files: Vec::new(),
            folders: vec![NewFolder::adopt(root.path())],
            root,
        })
    }

    pub fn path(&self) -> &Path {
        self.root.path()
    }

    /// Gives the path of the new file, which may lie one folder deep.
    pub fn write(&mut self, name: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
        self.add(name, |path| fs::write(path, bytes))
    }

    /// As [`Self::write`], with the content of `original`.
    pub fn link(&mut self, name: &Path, original: &Path) -> io::Result<PathBuf> {
        let original = path::absolute(original)?;
        #[cfg(unix)]
        return self.add(name, |path| std::os::unix::fs::symlink(original, path));
        #[cfg(not(unix))]
        return self.add(name, |path| fs::copy(original, path).map(drop));
    }

    fn add(
        &mut self,
        name: &Path,
        create: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        let path = self.path().join(name);
        if let Some(folder) = NewFolder::make(super::folder_of(&path))? {
            self.folders.insert(0, folder);
        }
        self.files.push(Aside::named(&path, create)?);
        Ok(path)
    }
}
