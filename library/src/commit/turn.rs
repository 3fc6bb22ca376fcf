//! Taking turns. A writer locks the folders themselves, so there is no lock file, and a lock ends
//! with its process.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use super::aside::{self, NewFolder};
use super::stamp::Identity;
use super::{folder_of, sync};

const LONG_WAIT: Duration = Duration::from_secs(1);
static ON_LONG_WAIT: OnceLock<fn(&Path)> = OnceLock::new();

/// Has `tell` called with each folder for which a commit has waited a second.
pub fn on_long_wait(tell: fn(&Path)) {
    ON_LONG_WAIT.get_or_init(|| tell);
}

#[derive(Default)]
pub(super) struct Turn {
    entered: HashSet<PathBuf>,
    /// A second lock on a folder with two paths would wait for the first.
    identities: HashSet<Identity>,
    /// Each after the one that holds it.
    new_folders: Vec<NewFolder>,
    changed: HashSet<PathBuf>,
    locks: Vec<File>,
}

impl Turn {
    /// Makes `folder` if it is absent, and waits until no other writer has it.
    pub fn wait_for(&mut self, folder: &Path) -> io::Result<()> {
        self.take(folder, wait)
    }

    /// As [`Self::wait_for`], out of the order that makes waiting safe.
    pub fn enter(&mut self, folder: &Path) -> io::Result<()> {
        self.take(folder, |_, folder| {
            Err(io::Error::other(format!(
                "another writer is at work in {}; run the command again",
                folder.display()
            )))
        })
    }

    pub fn sync_at_end(&mut self, folder: &Path) {
        self.changed.insert(folder.to_owned());
    }

    fn take(
        &mut self,
        folder: &Path,
        when_busy: fn(&File, &Path) -> io::Result<()>,
    ) -> io::Result<()> {
        while !self.entered.contains(folder) {
            self.make(folder)?;
            match self.lock(folder, when_busy) {
                // The writer before this one had made the folder, and took it away when it failed.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                locked => {
                    locked?;
                    self.entered.insert(folder.to_owned());
                }
            }
        }
        Ok(())
    }

    fn make(&mut self, folder: &Path) -> io::Result<()> {
        let absent: Vec<_> = folder
            .ancestors()
            .take_while(|each| !each.exists())
            .collect();
        for folder in absent.into_iter().rev() {
            self.new_folders.extend(NewFolder::make(folder)?);
        }
        Ok(())
    }

    /// A folder that cannot be opened or locked may still be written to.
    fn lock(
        &mut self,
        folder: &Path,
        when_busy: fn(&File, &Path) -> io::Result<()>,
    ) -> io::Result<()> {
        let identity = Identity::at(folder)?;
        if self.identities.contains(&identity) {
            return Ok(());
        }
        let handle = match File::open(folder) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(()),
            handle => handle?,
        };
        match handle.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => when_busy(&handle, folder)?,
            Err(TryLockError::Error(_)) => return Ok(()),
        }
        if Identity::of(folder, &handle.metadata()?)? != Identity::at(folder)? {
            return Err(io::ErrorKind::NotFound.into());
        }
        aside::clear_leftovers(folder);
        self.identities.insert(identity);
        if self.locks.len() < spare_descriptors() {
            self.locks.push(handle);
        }
        Ok(())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.changed.iter().for_each(|folder| sync::folder(folder));
        while let Some(folder) = self.new_folders.pop() {
            sync::folder(folder_of(folder.path()));
        }
    }
}

fn wait(handle: &File, folder: &Path) -> io::Result<()> {
    let (waiting, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if ended.recv_timeout(LONG_WAIT) == Err(mpsc::RecvTimeoutError::Timeout)
                && let Some(tell) = ON_LONG_WAIT.get()
            {
                tell(folder);
            }
        });
        let locked = handle.lock();
        drop(waiting);
        locked
    })
}

/// As many as the locks may take, and again the syncs. Folders beyond these are guarded by their
/// files' stamps alone.
pub(super) fn spare_descriptors() -> usize {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return usize::try_from(limit / 4).unwrap_or(usize::MAX);
    }
    usize::MAX
}
