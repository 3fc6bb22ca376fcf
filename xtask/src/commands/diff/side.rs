//! One side of a comparison: files on disk, or in a git revision.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use gemmsmith_library::builder::Shelf;
use gemmsmith_library::catalog::Catalog;
use gemmsmith_library::commit::check_not_withdrawn;
use gemmsmith_library::installed::{Installation, name};
use gemmsmith_library::{Error, Format, is_library};
use gemmsmith_lint::is_assembly;
use gemmsmith_lint_driver::checkout::Checkout;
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
    checkout: Arc<Checkout>,
    /// Each file from `root`. A lone file has the empty name.
    names: BTreeSet<PathBuf>,
}

/// Where a file's bytes are.
pub enum Location {
    Disk(PathBuf),
    Git(Arc<dyn Files>, PathBuf),
}

impl Location {
    pub fn read(&self) -> anyhow::Result<Vec<u8>> {
        match self {
            Self::Disk(path) => WorkTree.read(path),
            Self::Git(files, path) => files.read(path),
        }
    }

    /// Its first bytes, or more.
    pub fn start(&self, length: usize) -> anyhow::Result<Vec<u8>> {
        match self {
            // Opening a pipe would wait for ever.
            Self::Disk(path) if path.is_file() => {
                let mut start = Vec::with_capacity(length);
                (File::open(path)?.take(length as u64)).read_to_end(&mut start)?;
                Ok(start)
            }
            _ => self.read(),
        }
    }
}

fn is_compared(path: &Path) -> bool {
    is_readable(path) || is_assembly(path)
}

/// The revisions that `A...B` or `A..B` stands for, as git has it.
fn range(argument: &Path) -> Option<anyhow::Result<[String; 2]>> {
    let text = argument
        .to_str()
        .filter(|it| !argument.exists() && !it.contains(':'))?;
    let (first, rest) = text.split_once("..")?;
    let second = rest.strip_prefix('.');
    let ends = [first, second.unwrap_or(rest)];
    if first.ends_with('/') || ends[1].starts_with('/') {
        return None;
    }
    let [first, last] = ends.map(|end| if end.is_empty() { "HEAD" } else { end });
    let first = second.map_or(Ok(first.to_owned()), |_| git::merge_base(first, last));
    Some(first.map(|first| [first, last.to_owned()]))
}

impl Side {
    /// A bare revision stands for the other side's path in it, or else for the working directory. After
    /// a range of revisions, `new` is the path in both.
    pub fn open_both(old: &Path, new: Option<&Path>) -> anyhow::Result<[Self; 2]> {
        // Plain folders are none of git's business.
        let is_on_disk = old.exists() && new.is_some_and(Path::exists);
        let checkout = Arc::new(if is_on_disk {
            Checkout::default()
        } else {
            Checkout::open()
        });
        let in_revision =
            |revision: &str, root: &Path| Self::in_revision(revision, root, &checkout);
        let open = |own: &Path, other: &Path| {
            if own.exists() {
                return Self::on_disk(own, &checkout);
            }
            let text = own.to_string_lossy();
            let side = match text.split_once(':') {
                Some((revision, path)) if path.starts_with('.') => {
                    in_revision(revision, Path::new(path))
                }
                Some((revision, path)) => git::root()
                    .and_then(|root| in_revision(revision, &paths::shorten(root.join(path)))),
                None => in_revision(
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
        let sides = match (range(old).transpose()?, new) {
            (Some([first, last]), path) => {
                let path = path.unwrap_or(Path::new("."));
                [in_revision(&first, path)?, in_revision(&last, path)?]
            }
            (None, Some(new)) => [open(old, new)?, open(new, old)?],
            (None, None) => bail!("name two sides, or a range of revisions such as main...HEAD"),
        };
        ensure!(
            sides[0].is_folder == sides[1].is_folder,
            "compare a file with a file, or a folder with a folder"
        );
        Ok(sides)
    }

    /// `folder` as each side's revision or the disk has it; `None` if it is a part of both sides.
    pub fn beside_both(sides: &[Self; 2], folder: &Path) -> anyhow::Result<Option<[Self; 2]>> {
        let real =
            (folder.canonicalize()).with_context(|| format!("cannot open {}", folder.display()))?;
        let holds_it = |side: &Self| {
            side.root
                .canonicalize()
                .is_ok_and(|it| real.starts_with(it))
        };
        if sides.iter().all(holds_it) {
            return Ok(None);
        }
        let open = |side: &Self| {
            // A folder outside the repository has no other versions.
            let stored =
                (side.revision.as_ref()).map(|it| Self::in_revision(it, folder, &side.checkout));
            let stored = stored
                .and_then(Result::ok)
                .filter(|it| !it.names.is_empty());
            stored.map_or_else(|| Self::on_disk(folder, &side.checkout), Ok)
        };
        Ok(Some([open(&sides[0])?, open(&sides[1])?]))
    }

    fn on_disk(root: &Path, checkout: &Arc<Checkout>) -> anyhow::Result<Self> {
        Self::list(checkout.clone(), checkout, root, root.is_dir(), None)
    }

    fn list(
        files: Arc<dyn Files>,
        checkout: &Arc<Checkout>,
        root: &Path,
        is_folder: bool,
        revision: Option<&str>,
    ) -> anyhow::Result<Self> {
        let mut names = BTreeSet::new();
        if is_folder {
            let found = files.below(root, is_compared);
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
            checkout: Arc::clone(checkout),
            names,
        })
    }

    fn in_revision(revision: &str, root: &Path, checkout: &Arc<Checkout>) -> anyhow::Result<Self> {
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
        Self::list(Arc::new(files), checkout, root, is_folder, Some(revision))
    }

    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn revision(&self) -> Option<&str> {
        self.revision.as_deref()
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

    /// The name in reports, given that in errors.
    pub fn shown_of_full(&self, full_name: &Path) -> String {
        let name = full_name.strip_prefix(self.full_name(Path::new("")));
        self.shown(name.unwrap_or(full_name))
    }

    /// The name in errors.
    pub fn full_name(&self, name: &Path) -> PathBuf {
        let path = join(&self.root, name);
        self.revision.as_ref().map_or(path.clone(), |revision| {
            format!("{revision}:{}", path.display()).into()
        })
    }

    /// A file's name in errors, and where it is.
    pub fn locate(&self, name: &Path) -> (PathBuf, Location) {
        (self.full_name(name), self.location(join(&self.root, name)))
    }

    fn location(&self, path: PathBuf) -> Location {
        if self.revision.is_none() && !self.checkout.lacks(&path) {
            return Location::Disk(path);
        }
        match (self.files.object(&path)).and_then(|object| self.checkout.path_of(object)) {
            Some(twin) => Location::Disk(twin.to_owned()),
            None => Location::Git(Arc::clone(&self.files), path),
        }
    }

    pub fn read(&self, name: &Path) -> Result<Vec<u8>, Error> {
        let (shown, location) = self.locate(name);
        location.read().map_err(|error| Error::about(&shown, error))
    }

    /// That of logic, with the runtime that it is read for.
    pub fn shelf(
        &self,
        name: &Path,
        runtime: Option<Format>,
    ) -> Result<Option<(Shelf, Format)>, Error> {
        let (path, location) = self.locate(name);
        let start = location.start(Shelf::START).unwrap_or_default();
        match Shelf::of_start(&path, &start, runtime) {
            Some(found) => Ok(Some(found)),
            None => Shelf::of(&path, &self.read(name)?, runtime),
        }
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
        let installation = is_library(&path).then(|| self.installation(name));
        let result = Catalog::read(&path, bytes, installation.as_ref(), |catalog| {
            work(Some(catalog))
        });
        result?.ok_or_else(|| Error::about(&path, "this is neither library logic nor a library"))?
    }

    /// The files beside one, under their names in errors.
    pub fn installation(&self, name: &Path) -> Installation {
        let shown = &self.full_name(name);
        if self.revision.is_none() {
            return Installation::around(shown);
        }
        let folder = join(&self.root, name).with_file_name(".");
        let paths = self.files.below(&folder, is_library).files;
        let names: Vec<_> = paths
            .iter()
            .filter_map(|path| path.strip_prefix(&folder).ok().map(Path::to_owned))
            .collect();
        let locations = Vec::from_iter(paths.into_iter().map(|path| self.location(path)));
        Installation::listed(shown.parent().unwrap_or(shown), names, move |position| {
            Ok(locations[position]
                .read()
                .map_err(std::io::Error::other)?
                .into())
        })
    }
}
