//! Putting a build's files into a folder, so that it holds the old library or the new one.
//!
//! Everything is written aside first. A library is many files whose indices must agree, so the
//! new ones join links to all that stays, and the two folders then trade places in one step.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufWriter, IntoInnerError};
use std::path::{Path, PathBuf};

use anyhow::Context;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use gemmsmith_library::builder::{Build, LibraryFile};
use rayon::prelude::*;

use super::changes::{self, BUFFER_BYTES, Changes};

/// Always the same, so that a build clears what a killed one left.
const ASIDE: &str = ".gemmsmith-build";

/// Gives how many files changed; the others are not touched.
pub fn publish(build: &Build, out: &Path) -> anyhow::Result<usize> {
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    fs::create_dir_all(out).with_context(|| cannot_write(out))?;
    let _turn = wait_for_turn(out);
    let aside = Scratch::at(out.join(ASIDE));
    let subfolders: HashSet<_> = build.files().iter().map(LibraryFile::folder).collect();
    for folder in subfolders {
        drop(beside(&out.join(folder)).map(Scratch::at));
    }
    let folders = changes::plan(build, out);
    let staged = |number: usize| aside.0.join(number.to_string());
    for (number, folder) in folders.iter().enumerate() {
        fs::create_dir_all(staged(number)).with_context(|| cannot_write(out))?;
        folder.changed.par_iter().try_for_each(|file| {
            write(file, &staged(number))
                .with_context(|| cannot_write(&folder.path.join(file.name())))
        })?;
    }
    for (number, folder) in folders.iter().enumerate() {
        move_in(folder, staged(number)).with_context(|| cannot_write(&folder.path))?;
    }
    Ok(folders
        .iter()
        .map(|folder| folder.changed.len() + folder.stale.len())
        .sum())
}

/// Two builds into one folder take turns, where its file system has locks.
fn wait_for_turn(out: &Path) -> Option<File> {
    loop {
        let folder = File::open(out).ok()?;
        folder.lock().ok()?;
        // The build before this one may have put another folder in its place.
        if is_same(&folder.metadata().ok()?, &fs::metadata(out).ok()?) {
            return Some(folder);
        }
    }
}

#[cfg(unix)]
fn is_same(a: &fs::Metadata, b: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::ino(a) == std::os::unix::fs::MetadataExt::ino(b)
}

#[cfg(not(unix))]
fn is_same(_: &fs::Metadata, _: &fs::Metadata) -> bool {
    true
}

/// A place of ours, cleared before and after its use.
struct Scratch(PathBuf);

impl Scratch {
    fn at(path: PathBuf) -> Self {
        let _ = fs::remove_dir_all(&path);
        Self(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// Where the folder that is to replace `folder` waits, since it cannot wait inside it.
fn beside(folder: &Path) -> Option<PathBuf> {
    let real = folder.canonicalize().ok()?;
    let name = OsString::from_iter([OsStr::new(ASIDE), OsStr::new("-"), real.file_name()?]);
    Some(real.with_file_name(name))
}

fn write(file: &LibraryFile<'_>, folder: &Path) -> io::Result<()> {
    let stored = File::create(folder.join(file.name()))?;
    if !changes::is_compressed(file) {
        return write_through(file, stored).map(drop);
    }
    write_through(file, ZlibEncoder::new(stored, Compression::default()))?
        .finish()
        .map(drop)
}

fn write_through<W: io::Write>(file: &LibraryFile<'_>, sink: W) -> io::Result<W> {
    let mut sink = BufWriter::with_capacity(BUFFER_BYTES, sink);
    file.write(&mut sink)?;
    sink.into_inner().map_err(IntoInnerError::into_error)
}

fn move_in(folder: &Changes<'_>, mut staged: PathBuf) -> io::Result<()> {
    if !folder.path.exists() {
        return fs::rename(staged, &folder.path);
    }
    let is_one_step = folder.changed.len() + folder.stale.len() == 1;
    let waiting = beside(&folder.path)
        .filter(|_| !is_one_step && is_replaceable(&folder.path))
        .map(Scratch::at);
    if let Some(Scratch(waiting)) = &waiting
        && fs::rename(&staged, waiting).is_ok()
    {
        staged.clone_from(waiting);
        if link_what_stays(folder, waiting)
            .and_then(|()| exchange(waiting, &folder.path.canonicalize()?))
            .is_ok()
        {
            return Ok(());
        }
    }
    for name in folder.changed.iter().map(LibraryFile::name) {
        fs::rename(staged.join(name), folder.path.join(name))?;
    }
    folder
        .stale
        .iter()
        .try_for_each(|name| fs::remove_file(folder.path.join(name)))
}

/// An empty folder has nothing to keep whole, a subfolder cannot be linked, and the user's shell
/// would be left in a folder that is gone.
fn is_replaceable(folder: &Path) -> bool {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let entries: Vec<_> = entries.filter(|entry| entry.file_name() != ASIDE).collect();
    !entries.is_empty()
        && entries
            .iter()
            .all(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()))
        && folder.canonicalize().ok() != Path::new(".").canonicalize().ok()
}

fn link_what_stays(folder: &Changes<'_>, new: &Path) -> io::Result<()> {
    let changed = folder.changed.iter().map(LibraryFile::name);
    let going: HashSet<_> = changed
        .chain(folder.stale.iter().map(String::as_str))
        .chain([ASIDE])
        .map(OsStr::new)
        .collect();
    for entry in fs::read_dir(&folder.path)? {
        let name = entry?.file_name();
        if !going.contains(name.as_os_str()) {
            fs::hard_link(folder.path.join(&name), new.join(&name))?;
        }
    }
    let old = fs::metadata(&folder.path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        chown(new, Some(old.uid()), Some(old.gid()))?;
    }
    fs::set_permissions(new, old.permissions())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
