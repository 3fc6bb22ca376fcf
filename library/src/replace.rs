//! Replacing a file without ever leaving half of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// New content, whole on disk beside the file that it is for. Dropping it leaves no trace.
pub struct Replacement {
    aside: TempPath,
    target: PathBuf,
}

impl Replacement {
    /// A link's target will be replaced, not the link, and an existing file's permissions stay.
    pub fn prepare(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let fill = |mut file: &File| {
            if let Some(old) = &old {
                keep_owner(file, old);
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes)?;
            file.sync_data()
        };
        let folder = target.parent().unwrap_or(&target);
        let aside = match write_then_name(folder, fill)? {
            Some(aside) => aside,
            None => {
                // Made as any file is, since a temporary one would be its owner's alone.
                let file = names().make_in(folder, |path| File::create_new(path))?;
                fill(file.as_file())?;
                file.into_temp_path()
            }
        };
        Ok(Self { aside, target })
    }

    /// The file that is replaced.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Puts the new content in the file's place.
    pub fn commit(self) -> io::Result<()> {
        Ok(self.aside.persist(&self.target)?)
    }
}

fn names() -> Builder<'static, 'static> {
    let mut names = Builder::new();
    names.prefix(".gemmsmith-");
    names
}

/// Gives the file a name only once it is whole, so that a kill while writing leaves nothing behind.
/// `None` where the file system cannot do that.
#[cfg(target_os = "linux")]
fn write_then_name(
    folder: &Path,
    fill: impl Fn(&File) -> io::Result<()>,
) -> io::Result<Option<TempPath>> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    use std::os::fd::AsRawFd;

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let Ok(file) = open(folder, flags, Mode::from_raw_mode(0o666)).map(File::from) else {
        return Ok(None);
    };
    fill(&file)?;
    let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |path: &Path| Ok(linkat(CWD, &unnamed, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
    let named = names().make_in(folder, link);
    Ok(named.ok().map(tempfile::NamedTempFile::into_temp_path))
}

#[cfg(not(target_os = "linux"))]
fn write_then_name(_: &Path, _: impl Fn(&File) -> io::Result<()>) -> io::Result<Option<TempPath>> {
    Ok(None)
}

/// Only root may give a file away, and only root needs to.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}
