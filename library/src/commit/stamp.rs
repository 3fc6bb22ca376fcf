//! Which file a path leads to, and whether it is still the same.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Equal for all names of one file or folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Identity {
    #[cfg(unix)]
    device: u64,
    #[cfg(unix)]
    inode: u64,
    #[cfg(not(unix))]
    real_path: PathBuf,
}

impl Identity {
    pub fn at(path: &Path) -> io::Result<Self> {
        Self::of(path, &fs::metadata(path)?)
    }

    #[cfg(unix)]
    pub fn of(_: &Path, metadata: &fs::Metadata) -> io::Result<Self> {
        use std::os::unix::fs::MetadataExt;
        Ok(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        })
    }

    #[cfg(not(unix))]
    pub fn of(path: &Path, _: &fs::Metadata) -> io::Result<Self> {
        path.canonicalize().map(|real_path| Self { real_path })
    }
}

/// Changes when a file is written, replaced, renamed or given another mode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub identity: Identity,
    pub has_other_names: bool,
    length: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    status_changed: i128,
}

impl Stamp {
    /// `None` if there is no file.
    pub fn at(path: &Path) -> io::Result<Option<Self>> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let metadata = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            metadata => metadata?,
        };
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Some(Self {
            identity: Identity::of(path, &metadata)?,
            #[cfg(unix)]
            has_other_names: metadata.nlink() > 1,
            #[cfg(not(unix))]
            has_other_names: false,
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            status_changed: i128::from(metadata.ctime()) * 1_000_000_000
                + i128::from(metadata.ctime_nsec()),
        }))
    }
}

pub(super) fn check_unchanged(path: &Path, earlier: Option<&Stamp>) -> io::Result<()> {
    if Stamp::at(path)?.as_ref() != earlier {
        return Err(changed());
    }
    Ok(())
}

pub(super) fn changed() -> io::Error {
    io::Error::other("it changed since it was read; run the command again")
}

/// The whole path without links, also where the file or its folders are yet to be made.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let absent = match path.canonicalize() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => error,
            real => return real,
        };
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(absent);
        };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(resolve(folder)?.join(name)),
        }
    }
    Err(io::Error::other("there are too many levels of links"))
}
