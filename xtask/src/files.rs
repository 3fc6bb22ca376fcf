//! Finding files, and replacing them without ever leaving half of one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Context;
use gemmsmith_library::Replacement;

/// Whether a search leaves out what git ignores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    Skip,
    Take,
}

/// What a search found, in byte order of the paths.
#[derive(Default)]
pub struct Found {
    pub files: Vec<PathBuf>,
    /// Folders that could not be listed, each with the cause.
    pub failures: Vec<(PathBuf, String)>,
}

/// The files below `folder` that are `wanted`. Links are followed, but no folder is entered twice.
pub fn search(folder: &Path, ignored: Ignored, wanted: fn(&Path) -> bool) -> Found {
    let top = folder.canonicalize().ok();
    let entered = Mutex::new(HashSet::<PathBuf>::from_iter(top.clone()));
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(ignored == Ignored::Skip)
        .hidden(false)
        .ignore(false)
        .follow_links(true);
    walk.sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
        let is_first_visit = || match (entry.path().canonicalize(), entered.lock()) {
            // A folder's own name can say what its files are for; that of a link to it does not.
            (Ok(real), _)
                if entry.path_is_symlink()
                    && top.as_ref().is_some_and(|top| real.starts_with(top)) =>
            {
                false
            }
            (Ok(real), Ok(mut entered)) => entered.insert(real),
            _ => true,
        };
        !entry.file_type().is_some_and(|kind| kind.is_dir())
            || (entry.file_name() != ".git" && is_first_visit())
    });
    let mut found = Found::default();
    for entry in walk.build() {
        match entry {
            Ok(entry)
                if !entry.file_type().is_some_and(|kind| kind.is_dir()) && wanted(entry.path()) =>
            {
                found.files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => found.add_failure(&error, wanted),
        }
    }
    found.files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    found
}

impl Found {
    fn add_failure(&mut self, error: &ignore::Error, wanted: fn(&Path) -> bool) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.add_failure(err, wanted),
            // Reading a broken link gives its error.
            ignore::Error::WithPath { path, .. } if path.is_symlink() && !path.is_dir() => {
                self.files.extend(wanted(path).then(|| path.clone()))
            }
            ignore::Error::WithPath { path, err } if err.is_io() => {
                self.failures.push((path.clone(), err.to_string()))
            }
            // A loop leads to nothing new, and a bad ignore pattern hides nothing.
            _ => {}
        }
    }
}

/// Writes `bytes` beside `path` and renames them over it.
pub fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    commit(prepare(path, bytes)?)
}

/// The first half of [`replace`], for files that must change together.
pub fn prepare(path: &Path, bytes: &[u8]) -> anyhow::Result<Replacement> {
    Replacement::prepare(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// The second half.
pub fn commit(replacement: Replacement) -> anyhow::Result<()> {
    let failure = format!("cannot write {}", replacement.target().display());
    replacement.commit().context(failure)
}

/// `path` as seen from the working directory, if it lies below it.
pub fn shorten(path: PathBuf) -> PathBuf {
    let below = std::env::current_dir()
        .ok()
        .and_then(|here| path.strip_prefix(here).ok().map(Path::to_owned));
    below
        .or_else(|| path.strip_prefix(".").ok().map(Path::to_owned))
        .unwrap_or(path)
}
