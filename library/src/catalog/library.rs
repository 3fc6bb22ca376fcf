//! The catalog of a `.dat`. It is made from the bytes, so it has the keys that the model lacks too.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gemmsmith_schema::FormatSet;

use super::tree::{Counts, Placeholder, Site, Tree};
use super::{Catalog, Kind, Parameter, Parameters, Source, solution};
use crate::Error;
use crate::installed::{self, File, Installation, Value};

/// The files behind a catalog: one, or a master with some of its children.
#[derive(Default)]
pub(crate) struct Files<'s> {
    files: Vec<File<'s>>,
    /// For each solution, its file and its position there.
    origins: Vec<Origin>,
    counts: Counts,
    /// All that the rest of the catalog leaves unsaid, as msgpack maps.
    pub details: BTreeMap<Site, Vec<u8>>,
    /// The lazy children, in the order of the tree, if they are to be read.
    pub children: Vec<Child>,
}

struct Origin {
    file: usize,
    position: usize,
}

/// A lazy child that has not been read.
pub(crate) struct Child {
    pub stem: String,
    pub place: String,
    /// Its number among its master's, from 1.
    pub number: usize,
    master: Arc<Master>,
}

struct Master {
    installation: Installation,
    path: PathBuf,
}

impl Child {
    fn path(&self) -> Result<PathBuf, Error> {
        self.master
            .installation
            .child(&self.master.path, &self.stem)
    }

    pub fn has_same_bytes(&self, other: &Self) -> Result<bool, Error> {
        let installation = &self.master.installation;
        installation.has_same_bytes(&self.path()?, &other.master.installation, &other.path()?)
    }

    /// The catalog of this child alone.
    pub fn catalog(&self) -> Result<Catalog<'static>, Error> {
        let mut catalog = Catalog::empty(Kind::Library);
        self.add_to(&mut catalog)?;
        Ok(catalog)
    }

    pub fn add_to(&self, catalog: &mut Catalog<'_>) -> Result<(), Error> {
        let path = self.path()?;
        let file = File::parse(&path, self.master.installation.read(&path)?)?;
        if file.kind() != installed::Kind::Library {
            return Err(Error::about(&path, "this lazy child is no library"));
        }
        catalog.add_file(file, Some(self)).map(drop)
    }
}

impl Files<'_> {
    /// That of the first file.
    pub fn path(&self) -> Option<&Path> {
        self.files.first().map(File::path)
    }

    /// The formats that each of its libraries may be in.
    pub fn formats(&self) -> impl Iterator<Item = FormatSet> {
        let files = self.files.iter();
        let libraries = files.filter(|file| file.kind() == installed::Kind::Library);
        libraries.map(File::formats)
    }

    pub fn solution(&self, position: usize) -> Value<'_> {
        let origin = &self.origins[position];
        self.files[origin.file].solution(origin.position)
    }
}

/// With an `installation`, the catalog can go on to the file's lazy children.
pub(super) fn catalog<'s>(
    file: File<'s>,
    installation: Option<&Installation>,
) -> Result<Catalog<'s>, Error> {
    let entries = file.root().entries().map_or(0, Iterator::count);
    let mut catalog = Catalog::empty(match file.kind() {
        installed::Kind::Library => Kind::Library,
        installed::Kind::Mapping => Kind::Mapping { entries },
        installed::Kind::Other => Kind::Other { entries },
    });
    let path = file.path().to_owned();
    let placeholders = catalog.add_file(file, None)?;
    if let (Some(installation), Source::Library(files)) = (installation, &mut catalog.source) {
        let master = Arc::new(Master {
            installation: installation.clone(),
            path,
        });
        let mut seen = HashSet::new();
        for Placeholder { stem, place } in placeholders {
            if seen.insert(stem.clone()) {
                files.children.push(Child {
                    stem,
                    place,
                    number: seen.len(),
                    master: Arc::clone(&master),
                });
            }
        }
    }
    Ok(catalog)
}

impl<'s> Catalog<'s> {
    pub(super) fn empty(kind: Kind) -> Self {
        Self {
            kind,
            header: Parameters::default(),
            solutions: Vec::new(),
            tables: Vec::new(),
            source: Source::Library(Files::default()),
        }
    }

    /// Makes a Mapping the set of the stems that it names, of those that are `wanted`. Its indices
    /// change with every renumbering.
    pub fn reduce_to_stems(&mut self, wanted: impl Fn(&str) -> bool) {
        let (Kind::Mapping { .. }, Source::Library(files)) = (self.kind, &mut self.source) else {
            return;
        };
        let entries = files.files.iter().filter_map(|file| file.root().entries());
        let stems = entries.flatten().map(|(_, stem)| stem.text());
        let stems = stems.filter(|stem| wanted(stem));
        let mapped = stems.map(|stem| Parameter::stated(stem.into_owned(), "mapped".into()));
        self.header = Parameters::new(mapped.collect());
        files.details.clear();
    }

    fn add_file(
        &mut self,
        file: File<'s>,
        child: Option<&Child>,
    ) -> Result<Vec<Placeholder>, Error> {
        let Source::Library(files) = &mut self.source else {
            return Err(Error::about(file.path(), "logic has no lazy children"));
        };
        let about = |cause| Error::about(file.path(), cause);
        let mut positions = HashMap::new();
        for (position, value) in file.solutions().enumerate() {
            let entry = solution::entry(value, child.map_or(0, |child| child.number))
                .map_err(|cause| about(format!(".solutions[{position}]: {cause}")))?;
            positions.insert(entry.index, self.solutions.len());
            self.solutions.push(entry);
            let file = files.files.len();
            files.origins.push(Origin { file, position });
        }
        let place = child.map(|child| child.place.as_str());
        let counts = std::mem::take(&mut files.counts);
        let tree = Tree::of(&file, place, positions, counts).map_err(about)?;
        files.counts = tree.counts;
        let mut header = std::mem::take(&mut self.header.0);
        header.extend(tree.header);
        self.header = Parameters::new(header);
        self.tables.extend(tree.tables);
        files.details.extend(tree.details);
        files.files.push(file);
        Ok(tree.placeholders)
    }
}
