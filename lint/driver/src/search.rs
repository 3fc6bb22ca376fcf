//! Finding files.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Whether a search leaves out what git ignores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    /// It does.
    Skip,
    /// It does not.
    Take,
}

/// What a search found, in byte order of the paths.
#[derive(Default)]
pub struct Found {
    /// The files that are wanted.
    pub files: Vec<PathBuf>,
    /// Folders that could not be listed, each with the cause.
    pub failures: Vec<(PathBuf, String)>,
}

/// The files below `folder` that are `wanted`. Links are followed, but no folder is entered twice.
/// Links to folders come last, since a folder's own name can say what its files are for.
pub fn folder(folder: &Path, ignored: Ignored, wanted: fn(&Path) -> bool) -> Found {
    let entered = Arc::new(Mutex::new(HashSet::<PathBuf>::new()));
    let (mut found, mut starts) = (Found::default(), VecDeque::from([folder.to_owned()]));
    while let Some(start) = starts.pop_front() {
        let entered = Arc::clone(&entered);
        let is_first_visit = move |folder: &Path| match (folder.canonicalize(), entered.lock()) {
            (Ok(real), Ok(mut entered)) => entered.insert(real),
            _ => true,
        };
        if !is_first_visit(&start) {
            continue;
        }
        let mut walk = ignore::WalkBuilder::new(start);
        walk.standard_filters(ignored == Ignored::Skip)
            .hidden(false)
            .ignore(false);
        walk.sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
            !is_folder(entry) || (entry.file_name() != ".git" && is_first_visit(entry.path()))
        });
        for entry in walk.build() {
            match entry {
                Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                    starts.extend((entry.depth() > 0).then(|| entry.into_path()))
                }
                Ok(entry) if !is_folder(&entry) && wanted(entry.path()) => {
                    found.files.push(entry.into_path())
                }
                Ok(_) => {}
                Err(error) => found.add_failure(&error),
            }
        }
    }
    found.files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    found
}

/// As [`folder`] for what git does not ignore. A folder that is ignored as a whole was still asked for
/// by name, so its files count.
pub(crate) fn named(folder: &Path, wanted: fn(&Path) -> bool) -> Found {
    let found = self::folder(folder, Ignored::Skip, wanted);
    if found.files.is_empty() && !folder.join(".git").exists() {
        return self::folder(folder, Ignored::Take, wanted);
    }
    found
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

impl Found {
    fn add_failure(&mut self, error: &ignore::Error) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.add_failure(err),
            ignore::Error::WithPath { path, err } if err.is_io() => {
                self.failures.push((path.clone(), err.to_string()))
            }
            // A bad ignore pattern hides nothing.
            _ => {}
        }
    }
}
