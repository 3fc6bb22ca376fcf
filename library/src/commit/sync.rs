//! Making what was written last through a power cut.

use std::fs::File;
use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::{cannot_write, turn};
use crate::Error;

/// A disk takes many requests in about the time of one.
const MOST_AT_ONCE: usize = 16;

/// When a new file is waited for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    /// Before it has a name, so that a kill in that time leaves nothing.
    AtOnce,
    /// With all others, so that the disk works while the command goes on.
    AtTheEnd,
}

pub(super) fn start(file: &File, timing: Timing) -> io::Result<()> {
    if timing == Timing::AtOnce {
        return file.sync_all();
    }
    // On Linux this advice starts the writing, and does not wait for it.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
    Ok(())
}

/// A file that was written aside.
pub(super) struct Started<'p> {
    pub aside: &'p Path,
    /// The file that it is for.
    pub path: &'p Path,
}

pub(super) fn finish(files: &[Started<'_>]) -> Result<(), Error> {
    let Some(first) = files.first() else {
        return Ok(());
    };
    let sync = |file: &Started<'_>| {
        let opened = File::options()
            .read(true)
            .write(cfg!(windows))
            .open(file.aside);
        let synced = opened.and_then(|opened| opened.sync_all());
        synced.map_err(cannot_write(file.path))
    };
    let threads = files.len().min(MOST_AT_ONCE).min(turn::spare_descriptors());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| Error::about(first.path, error))?;
    pool.install(|| files.par_iter().try_for_each(sync))
}

/// Makes the names in a folder last. Some file systems cannot, and nothing more can be done there.
pub(super) fn folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
