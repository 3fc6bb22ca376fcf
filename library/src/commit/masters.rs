//! How a reader learns that it would meet files of two builds.
//!
//! A commit takes a master away before it replaces any file that the master names, and puts it back
//! after the last. So a master that is there, and has not moved since it was read, vouches for them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::lock;
use super::stamp::{Stamp, resolve};
use crate::Error;

const WITHDRAWN: &str = ".gemmsmith-withdrawn-";
pub(crate) const UNFINISHED: &str =
    "a build is replacing this library, or was killed while it did; wait for it, or build again";
pub(crate) const REPLACED: &str = "this library was replaced while it was in use; open it again";

/// Where a master waits while the files that it names are replaced. A kill leaves it there.
pub(super) fn withdrawn(master: &Path) -> PathBuf {
    let name = master.file_name().unwrap_or_default();
    master.with_file_name(OsString::from_iter([OsStr::new(WITHDRAWN), name]))
}

/// Whether a commit has taken this master away.
pub(crate) fn is_away(master: &Path) -> bool {
    !master.exists() && resolve(master).is_ok_and(|real| withdrawn(&real).exists())
}

/// Whether this is the name of a master that is away.
pub(crate) fn is_withdrawn(name: &str) -> bool {
    name.starts_with(WITHDRAWN)
}

/// Refuses the file at `path` if it is a master that is away, and so a sign of an unfinished build.
pub fn check_not_withdrawn(path: &Path) -> Result<(), Error> {
    if is_withdrawn(&path.file_name().unwrap_or_default().to_string_lossy()) {
        return Err(Error::about(path, UNFINISHED));
    }
    Ok(())
}

/// The masters that one reader has started from. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Watch(Arc<Mutex<BTreeMap<PathBuf, Option<Stamp>>>>);

impl Watch {
    /// To be called before `master` is read.
    pub fn add(&self, master: &Path) {
        let mut masters = lock(&self.0);
        let entry = masters.entry(master.to_owned());
        entry.or_insert_with(|| Stamp::at(master).unwrap_or_default());
    }

    /// To be called after each read.
    pub fn check(&self) -> Result<(), Error> {
        for (master, stamp) in lock(&self.0).iter() {
            if is_away(master) {
                return Err(Error::about(master, UNFINISHED));
            }
            if Stamp::at(master).unwrap_or_default() != *stamp {
                return Err(Error::about(master, REPLACED));
            }
        }
        Ok(())
    }
}
