//! One side of a comparison: files on disk, or in a git revision.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use gemmsmith_library::catalog::Catalog;
use gemmsmith_library::commit::check_not_withdrawn;
use gemmsmith_library::installed::{Installation, name};
use gemmsmith_library::{Error, is_library};
use gemmsmith_lint_driver::files::{Files, Snapshot, WorkTree};
use gemmsmith_lint_driver::{git, paths};

use crate::commands::folder::{is_readable, read_among_others};
use crate::commands::logic_output::join;

pub struct Side {
    /// The file or folder, as it was named.
    root: PathBuf,
    revision: Option<String>,
    is_folder: bool,
    files: Arc<dyn Files>,
    /// Each file from `root`. A lone file has the empty name.
    names: BTreeSet<PathBuf>,
}

impl Side {
    /// A bare revision stands for the other side's path in it, or else for the working directory.
    pub fn open_both(old: &Path, new: &Path) -> anyhow::Result<[Self; 2]> {
        let open = |own: &Path, other: &Path| {
            if own.exists() {
                return Self::list(Arc::new(WorkTree), own, own.is_dir(), None);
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

    fn list(
        files: Arc<dyn Files>,
        root: &Path,
        is_folder: bool,
        revision: Option<&str>,
    ) -> anyhow::Result<Self> {
        let mut names = BTreeSet::new();
        if is_folder {
            let found = files.below(root, is_readable);
            if let Some((path, cause)) = found.failures.first() {
                bail!("cannot list {}: {cause}", path.display());
            }
            for path in found.files {
                check_not_withdrawn(&path)?;
                names.insert(path.strip_prefix(root)?.to_owned());
            }
        } else {
            names.insert(PathBuf::new());
        }
        Ok(Self {
            root: root.to_owned(),
            revision: revision.map(str::to_owned),
            is_folder,
            files,
            names,
        })
    }

    fn in_revision(revision: &str, root: &Path) -> anyhow::Result<Self> {
        let root = if root.as_os_str().is_empty() {
            Path::new(".")
        } else {
            root
        };
        let mut files = Snapshot::of_revision(revision, root)?;
        ensure!(
            files.paths().next().is_some() || root.is_dir(),
            "{revision} has no {}",
            root.display()
        );
        let is_folder = files.object(root).is_none();
        if !is_folder && is_library(root) {
            // A master's children lie beside it.
            files = Snapshot::of_revision(revision, &root.with_file_name("."))?;
        }
        Self::list(Arc::new(files), root, is_folder, Some(revision))
    }

    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    pub fn names(&self) -> impl Iterator<Item = &PathBuf> {
        self.names.iter()
    }

    pub fn find(&self, name: &Path) -> Option<&PathBuf> {
        self.names.get(name)
    }

    /// Whether git knows two files of folders to be the same, without their being read.
    pub fn is_same_object(&self, name: &Path, other: &Self, other_name: &Path) -> bool {
        let object = self.files.object(&self.root.join(name));
        self.is_folder
            && object.is_some()
            && object == other.files.object(&other.root.join(other_name))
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
        let bytes = self.files.read(&join(&self.root, name));
        bytes.map_err(|error| Error::about(&self.full_name(name), error))
    }

    /// Hands the catalog of a file to `work`. Some files of a folder have none.
    pub fn with_catalog<T>(
        &self,
        name: &Path,
        bytes: &[u8],
        work: &mut dyn FnMut(Option<&mut Catalog<'_>>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let path = self.full_name(name);
        if self.is_folder {
            let is_here = |stem: &str| {
                let mut files = name::files(stem).into_iter();
                files.any(|file| self.names.contains(&name.with_file_name(file)))
            };
            return read_among_others(&path, bytes, &mut |mut catalog| {
                if let Some(catalog) = &mut catalog {
                    catalog.reduce_to_stems(is_here);
                }
                work(catalog)
            });
        }
        let installation = is_library(&path).then(|| self.installation(&path));
        let result = Catalog::read(&path, bytes, installation.as_ref(), |catalog| {
            work(Some(catalog))
        });
        result?.ok_or_else(|| Error::about(&path, "this is neither library logic nor a library"))?
    }

    /// The files beside the lone file, which errors call `shown`.
    fn installation(&self, shown: &Path) -> Installation {
        if self.revision.is_none() {
            return Installation::around(shown);
        }
        let folder = self.root.with_file_name(".");
        let paths = self.files.below(&folder, is_library).files;
        let names: Vec<_> = paths
            .iter()
            .filter_map(|path| path.strip_prefix(&folder).ok().map(Path::to_owned))
            .collect();
        let files = Arc::clone(&self.files);
        Installation::listed(shown.parent().unwrap_or(shown), names, move |position| {
            Ok(files
                .read(&paths[position])
                .map_err(std::io::Error::other)?
                .into())
        })
    }
}
