//! One side of a comparison: files on disk, or in a git revision.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use gemmsmith_library::catalog::Catalog;
use gemmsmith_library::{Error, is_library, read_source};
use gemmsmith_lint_driver::{git, paths, search};

use crate::commands::logic_output::join;

pub struct Side {
    /// The file or folder, as it was named.
    root: PathBuf,
    revision: Option<String>,
    is_folder: bool,
    /// Each file from `root`, with its git object. A lone file has the empty name.
    files: BTreeMap<PathBuf, Option<String>>,
}

fn is_comparable(path: &Path) -> bool {
    is_library(path) || gemmsmith_lint::is_yaml(path)
}

/// Works on damaged files too, UTF-16 among them, which must not pass for other YAML.
fn has_mark_of_logic(bytes: &[u8]) -> bool {
    let marks: [&[u8]; 3] = [b"MinimumRequiredVersion", b"OperationType", b"\0"];
    marks
        .iter()
        .any(|mark| memchr::memmem::find(bytes, mark).is_some())
}

impl Side {
    /// A bare revision stands for the other side's path in it, or else for the working directory.
    pub fn open_both(old: &Path, new: &Path) -> anyhow::Result<[Self; 2]> {
        let open = |own: &Path, other: &Path| {
            if own.exists() {
                return Self::on_disk(own);
            }
            let text = own.to_string_lossy();
            let side = match text.split_once(':') {
                Some((revision, path)) if path.starts_with('.') => {
                    Self::in_revision(revision, Path::new(path))
                }
                Some((revision, path)) => git::root()
                    .and_then(|root| Self::in_revision(revision, &paths::shorten(root.join(path)))),
                None => Self::in_revision(
                    &text,
                    if other.exists() {
                        other
                    } else {
                        Path::new(".")
                    },
                ),
            };
            side.with_context(|| {
                format!("{text} is no file or folder, and cannot be read as a git revision")
            })
        };
        let sides = [open(old, new)?, open(new, old)?];
        ensure!(
            sides[0].is_folder == sides[1].is_folder,
            "compare a file with a file, or a folder with a folder"
        );
        Ok(sides)
    }

    fn on_disk(root: &Path) -> anyhow::Result<Self> {
        let (is_folder, mut files) = (root.is_dir(), BTreeMap::new());
        if is_folder {
            let found = search::named(root, is_comparable);
            if let Some((path, cause)) = found.failures.first() {
                bail!("cannot list {}: {cause}", path.display());
            }
            for path in found.files {
                files.insert(path.strip_prefix(root)?.to_owned(), None);
            }
        } else {
            files.insert(PathBuf::new(), None);
        }
        Ok(Self {
            root: root.to_owned(),
            revision: None,
            is_folder,
            files,
        })
    }

    fn in_revision(revision: &str, root: &Path) -> anyhow::Result<Self> {
        let root = if root.as_os_str().is_empty() {
            Path::new(".")
        } else {
            root
        };
        let listed = git::files_in(revision, root)?;
        let is_folder = !matches!(&listed[..], [(name, _)] if name.as_os_str().is_empty());
        ensure!(
            !listed.is_empty() || root.is_dir(),
            "{revision} has no {}",
            root.display()
        );
        let files = listed
            .into_iter()
            .filter(|(name, _)| !is_folder || is_comparable(name))
            .map(|(name, object)| (name, Some(object)));
        Ok(Self {
            root: root.to_owned(),
            revision: Some(revision.to_owned()),
            is_folder,
            files: files.collect(),
        })
    }

    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    pub fn names(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    pub fn find(&self, name: &Path) -> Option<&PathBuf> {
        self.files.get_key_value(name).map(|(name, _)| name)
    }

    /// Whether git knows two files of folders to be the same, without their being read.
    pub fn is_same_object(&self, name: &Path, other: &Self, other_name: &Path) -> bool {
        self.is_folder && self.files[name].is_some() && self.files[name] == other.files[other_name]
    }

    /// The name in reports.
    pub fn shown(&self, name: &Path) -> String {
        if self.is_folder { name } else { &self.root }
            .to_string_lossy()
            .into_owned()
    }

    /// The name in errors.
    fn full_name(&self, name: &Path) -> PathBuf {
        let path = join(&self.root, name);
        self.revision.as_ref().map_or(path.clone(), |revision| {
            format!("{revision}:{}", path.display()).into()
        })
    }

    pub fn read(&self, name: &Path) -> Result<Vec<u8>, Error> {
        let bytes = match &self.files[name] {
            Some(object) => git::blob(object),
            None => read_source(&join(&self.root, name)).map_err(Into::into),
        };
        bytes.map_err(|error| Error::about(&self.full_name(name), error))
    }

    pub fn catalog(&self, name: &Path, bytes: &[u8]) -> Result<Option<Catalog>, Error> {
        let path = self.full_name(name);
        if self.is_folder {
            // A folder also holds other YAML, which need not even be valid, and Mapping files.
            let is_other = |_: &Error| !is_library(name) && !has_mark_of_logic(bytes);
            let is_mapping = name.to_string_lossy().contains("_Mapping.dat");
            return if is_mapping {
                Ok(None)
            } else {
                Catalog::read(&path, bytes).or_else(|error| {
                    if is_other(&error) {
                        Ok(None)
                    } else {
                        Err(error)
                    }
                })
            };
        }
        let sibling = |file_name: &str| {
            let beside = self.root.with_file_name(file_name);
            match &self.revision {
                Some(revision) => {
                    git::blob(&git::files_in(revision, &beside).ok()?.first()?.1).ok()
                }
                None => read_source(&beside).ok(),
            }
        };
        let catalog = Catalog::read_whole(&path, bytes, &sibling)?;
        catalog
            .ok_or_else(|| Error::about(&path, "this is neither library logic nor a library"))
            .map(Some)
    }
}
