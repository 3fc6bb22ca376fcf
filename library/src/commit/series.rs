//! Many edits in one turn, each of which stands alone.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::sync::Timing;
use super::turn::Turn;
use super::{Commit, HardLinks, Kind, cannot_write, stamp};
use crate::Error;

/// Edits that are each kept as soon as they are made. Threads may share it.
pub struct Series {
    turn: Arc<Mutex<Turn>>,
    /// A link is edited alone, since another thread may have another name of its file.
    links: RwLock<()>,
}

impl Series {
    /// Waits as [`Commit::begin`] does.
    pub fn begin(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        Ok(Self {
            turn: Commit::begin(files)?.turn,
            links: RwLock::default(),
        })
    }

    /// Gives `path` the `new` content, provided that it still has the `old`.
    pub fn replace(&self, path: &Path, old: &[u8], new: &[u8]) -> Result<(), Error> {
        let (_alone, _shared);
        if is_link(path) {
            _alone = self.links.write().unwrap_or_else(PoisonError::into_inner);
        } else {
            _shared = self.links.read().unwrap_or_else(PoisonError::into_inner);
        }
        let commit = Commit {
            plan: Mutex::default(),
            turn: Arc::clone(&self.turn),
            timing: Timing::AtOnce,
            hard_links: HardLinks::NewContent,
        };
        match commit.read(path)? {
            Some(current) if current == new => return Ok(()),
            Some(current) if current == old => {}
            _ => return Err(cannot_write(path)(stamp::changed())),
        }
        commit.write(path, Kind::ANY, new)?;
        commit.finish().map(drop)
    }
}

fn is_link(path: &Path) -> bool {
    #[cfg(unix)]
    if path
        .metadata()
        .is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) > 1)
    {
        return true;
    }
    path.is_symlink()
}
