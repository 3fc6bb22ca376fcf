//! Edited copies of an installed library: with tuned winners in it, or cut down to a subset.
//!
//! A [`Replica`] is such a copy before it is written. It can be asked as any library can, so each edit
//! is proved on the very bytes that are to be written.

mod carry;
mod neighbours;
mod pin;
mod pin_rows;
mod publish;
mod route;
mod subset;
mod tree;
mod workload;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

pub use carry::{Counterpart, changes, counterpart, differences};
pub use neighbours::{Axis, Move, Neighbours};
pub use pin::{Outcome, Pins, Refusal};
pub(crate) use pin_rows::{DETOUR, is_detour};
pub use workload::{Ask, Beside, Kept};

use crate::installed::{Draft, File, Installation, name, packing};
use crate::select::Selector;
use crate::{Error, is_library};

/// The files of a library's folder, some of them changed or left out.
#[derive(Clone)]
pub struct Replica {
    folder: PathBuf,
    source: Installation,
    /// By their paths in the source. A changed one has its bytes as they are to be stored.
    files: BTreeMap<PathBuf, Option<Arc<[u8]>>>,
}

/// How much there is of one kind of file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Amount {
    pub files: u64,
    pub bytes: u64,
}

/// How large a library is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Sizes {
    pub libraries: Amount,
    pub code_objects: Amount,
    pub all: Amount,
}

impl Replica {
    /// An exact copy of the folder `library`, or of the one that holds it if it is a master.
    pub fn of(library: &Path) -> Result<Self, Error> {
        let metadata = fs::metadata(library).map_err(|error| Error::about(library, error))?;
        let folder = match library.parent() {
            _ if metadata.is_dir() => library,
            _ if !is_master(library) => {
                let cause = "this is neither the folder of a built library nor its master";
                return Err(Error::about(library, cause));
            }
            Some(parent) if !parent.as_os_str().is_empty() => parent,
            _ => Path::new("."),
        };
        let files = files_of(folder).map_err(|error| Error::about(folder, error))?;
        let replica = Self {
            folder: folder.to_owned(),
            source: Installation::at(folder),
            files: files.into_iter().map(|path| (path, None)).collect(),
        };
        if replica.masters().is_empty() {
            return Err(Error::about(folder, "this folder holds no built library"));
        }
        Ok(replica)
    }

    /// The folder that it is a copy of.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The architectures and steppings that have a master of their own, sorted.
    pub fn targets(&self) -> Vec<String> {
        let masters = self.masters();
        let own = masters.iter().filter_map(|master| self.target_of(master));
        let mut targets = Vec::from_iter(own.map(str::to_owned));
        targets.sort();
        targets.dedup();
        targets
    }

    /// The library for `target`, as it now is.
    pub fn selector(&self, target: &str) -> Result<Selector, Error> {
        Selector::of(&self.installation(), target)?.ok_or_else(|| self.lacks(target))
    }

    /// How large it now is.
    pub fn sizes(&self) -> Sizes {
        let mut sizes = Sizes::default();
        for (path, changed) in &self.files {
            let bytes = match changed {
                Some(bytes) => bytes.len() as u64,
                None => fs::metadata(path).map_or(0, |metadata| metadata.len()),
            };
            let kinds = [
                (&mut sizes.libraries, is_library(path)),
                (&mut sizes.code_objects, name::is_code_object(path)),
                (&mut sizes.all, true),
            ];
            for (amount, _) in kinds.into_iter().filter(|(_, is_of_kind)| *is_of_kind) {
                amount.files += 1;
                amount.bytes += bytes;
            }
        }
        sizes
    }

    fn lacks(&self, target: &str) -> Error {
        let present = self.targets().join(", ");
        let cause = format!("there is no library for {target}, only for {present}");
        Error::about(&self.folder, cause)
    }

    fn masters(&self) -> Vec<PathBuf> {
        let paths = self.files.keys();
        paths.filter(|path| is_master(path)).cloned().collect()
    }

    /// What a file's subfolder is named for, or else the file.
    fn target_of<'p>(&self, path: &'p Path) -> Option<&'p str> {
        let subfolder = path.parent().filter(|parent| *parent != self.folder);
        let stem = name::code_object_stem(path).unwrap_or(name::stem(path));
        match subfolder {
            Some(subfolder) => subfolder.file_name()?.to_str(),
            None => name::architecture_of_mapping(stem).or(name::architecture(stem)),
        }
    }

    /// The path of a file below the folder.
    fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }

    fn installation(&self) -> Installation {
        let (files, source) = (Vec::from_iter(self.files.clone()), self.source.clone());
        let names = self.files.keys().map(|path| self.relative(path));
        Installation::listed(&self.folder, names, move |position| {
            match &files[position] {
                (_, Some(bytes)) => Ok(bytes.to_vec().into()),
                (path, None) => {
                    (source.read(path)).map_err(|error| io::Error::other(error.message))
                }
            }
        })
    }

    fn open(&self, path: &Path) -> Result<File<'static>, Error> {
        match self.files.get(path) {
            Some(Some(bytes)) => File::parse(path, bytes.to_vec()),
            _ => File::parse(path, self.source.read(path)?),
        }
    }

    /// Replaces the file at `path`, and its twin in the other compression if it has one.
    fn store(&mut self, path: &Path, draft: &Draft<'_>) -> Result<(), Error> {
        let plain = draft.root.to_bytes();
        for twin in name::files(name::stem(path)) {
            let twin = path.with_file_name(twin);
            if let Some(content) = self.files.get_mut(&twin) {
                *content = Some(match name::is_compressed(&twin) {
                    true => (packing::deflate(&plain)
                        .map_err(|error| Error::about(path, error))?)
                    .into(),
                    false => plain.as_slice().into(),
                });
            }
        }
        Ok(())
    }
}

fn is_master(path: &Path) -> bool {
    is_library(path) && name::is_master(name::stem(path))
}

/// The files in a folder, and in its subfolders that are named for a chip. Hidden ones are no part of
/// a library.
fn files_of(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if path.is_dir() && gemmsmith_target::name::is_plausible(&name.to_string_lossy()) {
            files.extend(Installation::at(&path).files());
        } else {
            files.push(path);
        }
    }
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    files.retain(|path| path.is_file() && !path.file_name().is_some_and(is_hidden));
    Ok(files)
}
