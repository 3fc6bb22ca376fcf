//! What a commit puts on disk before it is finished, and how that goes away: when it is dropped,
//! when the process is interrupted, or after a kill when the next writer comes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::lock;

const PREFIX: &str = ".gemmsmith-";
const RANDOM_LETTERS: usize = 12;
const SUFFIX: &str = ".tmp";

/// Every [`Aside`] and [`NewFolder`] of the process.
static PENDING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static INTERRUPTION: RwLock<()> = RwLock::new(());

/// For a process that is about to end on a signal. Lets the commits that are replacing files finish,
/// removes what the others have written, and stops them for good.
pub fn abandon_all() {
    std::mem::forget(INTERRUPTION.write());
    let pending = lock(&PENDING);
    for path in pending.iter().rev() {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
    std::mem::forget(pending);
}

/// Keeps [`abandon_all`] waiting.
pub(super) fn uninterrupted() -> RwLockReadGuard<'static, ()> {
    INTERRUPTION.read().unwrap_or_else(PoisonError::into_inner)
}

/// Removes what killed writers left in a folder whose turn the caller has. Once is enough: listing
/// it for each of its files would take quadratic time.
pub(super) fn clear_leftovers(folder: &Path) {
    static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !lock(&CLEARED).insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_aside) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_aside(name: &str) -> bool {
    let random = name
        .strip_prefix(PREFIX)
        .and_then(|rest| rest.strip_suffix(SUFFIX));
    random.is_some_and(|random| {
        random.len() == RANDOM_LETTERS && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// A hidden name of ours. Whatever still has it is removed when this is dropped.
pub(super) struct Aside(PathBuf);

impl Aside {
    /// `create` puts something at the path that it is given.
    pub fn make<T>(
        folder: &Path,
        create: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(Self, T)> {
        let mut pending = lock(&PENDING);
        let (created, path) = tempfile::Builder::new()
            .prefix(PREFIX)
            .rand_bytes(RANDOM_LETTERS)
            .suffix(SUFFIX)
            .make_in(folder, create)?
            .keep()?;
        pending.insert(path.clone());
        Ok((Self(path), created))
    }

    /// As [`Self::make`], in a folder that is ours alone.
    pub fn named(path: &Path, create: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<Self> {
        let mut pending = lock(&PENDING);
        create(path)?;
        pending.insert(path.to_owned());
        Ok(Self(path.to_owned()))
    }

    /// A file that `fill` writes. Where the system can, it gets its name only once it is whole, so
    /// that a kill while writing leaves nothing.
    pub fn write<T>(folder: &Path, fill: impl Fn(&File) -> io::Result<T>) -> io::Result<(Self, T)> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
            use std::os::fd::AsRawFd;

            let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
            if let Ok(file) = open(folder, flags, Mode::from_raw_mode(0o666)).map(File::from) {
                let filled = fill(&file)?;
                let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
                let link =
                    |path: &Path| Ok(linkat(CWD, &unnamed, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
                if let Ok((aside, ())) = Self::make(folder, link) {
                    return Ok((aside, filled));
                }
            }
        }
        // Made as any file is, since a temporary one would be its owner's alone.
        let (aside, file) = Self::make(folder, |path| File::create_new(path))?;
        Ok((aside, fill(&file)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Aside {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
        lock(&PENDING).remove(&self.0);
    }
}

/// A folder that a commit made. It is removed again if it is empty when this is dropped.
pub(super) struct NewFolder(PathBuf);

impl NewFolder {
    /// `None` if someone else has just made it.
    pub fn make(path: &Path) -> io::Result<Option<Self>> {
        let mut pending = lock(&PENDING);
        match fs::create_dir(path) {
            Err(_) if path.is_dir() => return Ok(None),
            made => made?,
        }
        pending.insert(path.to_owned());
        Ok(Some(Self(path.to_owned())))
    }

    /// One that has just been made in another way.
    pub fn adopt(path: &Path) -> Self {
        lock(&PENDING).insert(path.to_owned());
        Self(path.to_owned())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for NewFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
        lock(&PENDING).remove(&self.0);
    }
}
