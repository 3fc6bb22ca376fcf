//! What a logic file or a library holds, free of its layout: the ground for looking and comparing.

mod chip;
mod code_object;
pub mod coverage;
mod custom_kernel;
mod defaults;
mod library;
mod logic;
pub mod map;
mod problem_kind;
mod solution;
mod summary;
pub mod support;
mod survey;
mod tree;

mod whole;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use gemmsmith_schema::{Field, Format};
use serde_json::{Map, Value};

pub use chip::Chip;
pub use defaults::Defaults;
pub(crate) use library::Files;
pub use problem_kind::{ProblemKind, Transposes};

pub(crate) use solution::{MAX_KEY_BYTES, to_json as bounded_json};
pub use summary::{Count, Summary, TableSummary, Tally};
pub use survey::{Family, Survey};
pub(crate) use tree::Site;

pub use whole::Whole;

use self::library::Child;
use crate::installed::{File, Installation, name};
use crate::logic::json;
use crate::{Error, is_library};

/// The content of one file. A solution's values stay in the file until they are asked for.
pub struct Catalog<'s> {
    /// What the file is.
    pub kind: Kind,
    /// What is said about the whole file.
    pub header: Parameters,
    /// The solutions, in the file's order.
    pub solutions: Vec<Entry>,
    /// The size tables. Logic has one.
    pub tables: Vec<Table>,
    source: Source<'s>,
}

enum Source<'s> {
    Logic(Box<logic::Solutions<'s>>),
    Library(Files<'s>),
}

/// What a file is. Those with `entries` have no solutions; a code object's are its kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Logic,
    Library,
    Mapping { entries: usize },
    Other { entries: usize },
    CodeObject { entries: usize },
    Folder,
}

impl Kind {
    /// Its name in summaries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Logic => "logic",
            Self::Library => "library",
            Self::Mapping { .. } => "mapping",
            Self::Other { .. } => "other data",
            Self::CodeObject { .. } => "code object",
            Self::Folder => "folder",
        }
    }
}

/// A solution.
#[non_exhaustive]
pub struct Entry {
    /// What table rows call it: its position in logic, its index in a library.
    pub index: i64,
    /// Its name, or nothing.
    pub name: String,
    /// What else it is found by: its kernel's name and its UID.
    pub aliases: Vec<String>,
    /// The devices that it is for.
    pub hardware: String,
    /// The operation that it computes.
    pub problem: String,
    /// Its tile and depth, as in `128x64x32`.
    pub tile: String,
    /// The number of its lazy child; 0 for the file that was named.
    pub(crate) part: usize,
}

/// A size table.
#[non_exhaustive]
pub struct Table {
    /// The way to it through a library's tree; empty in logic.
    pub place: Arc<str>,
    /// How it is searched.
    pub kind: String,
    /// Its rows.
    pub rows: Vec<Row>,
}

/// A row of a size table.
#[derive(Clone)]
#[non_exhaustive]
pub struct Row {
    /// The size that it is found by; empty where a table only lists solutions.
    pub size: Vec<i64>,
    /// The winner's position in [`Catalog::solutions`].
    pub solution: usize,
    /// Its speed, where one is kept.
    pub speed: Option<f64>,
}

/// Values by key, in byte order. A nested map's keys are joined to its own with a dot.
#[derive(Default)]
pub struct Parameters(pub(crate) Vec<Parameter>);

pub(crate) struct Parameter {
    pub key: Cow<'static, str>,
    pub value: Value,
    pub role: Role,
    pub field: Option<&'static Field>,
}

/// What a difference in a value means.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Behaviour,
    /// A name: worth telling, though it does not make another solution.
    Label,
    /// A repetition of the header, which only counts if it is there on both sides.
    Copy,
}

impl<'s> Catalog<'s> {
    /// Hands the catalog of the file in `bytes` to `work`. `None` for YAML that is no logic. With the
    /// `installation` that holds a master, its lazy children count as parts of it.
    pub fn read<T>(
        path: &Path,
        bytes: &[u8],
        installation: Option<&Installation>,
        work: impl FnOnce(&mut Catalog<'_>) -> T,
    ) -> Result<Option<T>, Error> {
        if name::is_code_object(path) {
            return Ok(Some(work(&mut code_object::catalog(path, bytes)?)));
        }
        if is_library(path) {
            installation.map_or(Ok(()), |installation| installation.confirm(path, bytes))?;
            let mut catalog = library::catalog(File::parse(path, bytes)?, installation)?;
            return Ok(Some(work(&mut catalog)));
        }
        crate::logic::read(path, bytes, |view| Ok(work(&mut logic::catalog(view)?)))
    }

    /// Reads logic as the builder of `runtime` does, if that is of its family. A library tells its own
    /// format.
    pub fn assume(&mut self, runtime: Option<Format>) {
        if let (Source::Logic(solutions), Some(runtime)) = (&mut self.source, runtime) {
            solutions.assume(runtime, &mut self.solutions);
        }
    }

    /// Gives logic the values of `defaults` where it states none.
    pub fn fill_in(&mut self, defaults: &Defaults) {
        if let Source::Logic(solutions) = &mut self.source {
            defaults.fill_header(&mut self.header);
            solutions.defaults = defaults.clone();
        }
    }

    /// Whether [`Self::parameters`] has values that [`Self::identities`] knows nothing of.
    pub(crate) fn is_filled_in(&self) -> bool {
        matches!(&self.source, Source::Logic(solutions) if !solutions.defaults.is_empty())
    }

    /// For each solution of logic, a number that is equal for those that behave alike.
    pub(crate) fn identities(&self) -> Option<Vec<u64>> {
        match &self.source {
            Source::Logic(solutions) => solutions.identities(),
            Source::Library(_) => None,
        }
    }

    /// The values of the solution at `position`, with the file's defaults filled in.
    pub fn parameters(&self, position: usize) -> Parameters {
        match &self.source {
            Source::Logic(solutions) => solutions.parameters(position, &self.header),
            Source::Library(files) => solution::parameters(files.solution(position)),
        }
    }

    /// The file of a library. Logic does not keep its own.
    pub fn path(&self) -> Option<&Path> {
        self.files()?.path()
    }

    /// Whether there are lazy children to read.
    pub fn has_children(&self) -> bool {
        !self.children().is_empty()
    }

    /// Hands this catalog to `visit`, and then that of each lazy child. One child is held at a time.
    pub fn for_each_part(&self, mut visit: impl FnMut(&Catalog<'_>)) -> Result<(), Error> {
        visit(self);
        for child in self.children() {
            visit(&child.catalog()?);
        }
        Ok(())
    }

    pub(crate) fn files(&self) -> Option<&Files<'s>> {
        match &self.source {
            Source::Logic(_) => None,
            Source::Library(files) => Some(files),
        }
    }

    fn children(&self) -> &[Child] {
        self.files().map_or(&[], |files| &files.children)
    }

    pub(crate) fn take_children(&mut self) -> Vec<Child> {
        match &mut self.source {
            Source::Logic(_) => Vec::new(),
            Source::Library(files) => std::mem::take(&mut files.children),
        }
    }
}

impl Parameters {
    /// Of a repeated key, the last counts.
    fn new(mut parameters: Vec<Parameter>) -> Self {
        parameters.reverse();
        parameters.sort_by(|a, b| a.key.cmp(&b.key));
        parameters.dedup_by(|a, b| a.key == b.key);
        Self(parameters)
    }

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0
            .binary_search_by(|each| each.key.as_ref().cmp(key))
            .ok()
            .map(|found| &self.0[found].value)
    }

    /// The values as one object, less those that only repeat the file's header.
    pub fn to_json(&self) -> Map<String, Value> {
        let own = self.0.iter().filter(|each| each.role != Role::Copy);
        own.map(|each| (each.key.to_string(), each.value.clone()))
            .collect()
    }

    /// Equal for a library's solutions that behave alike, whatever their names and types.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for each in self
            .0
            .iter()
            .filter(|each| each.role == Role::Behaviour && !each.is_as_if_absent())
        {
            each.key.hash(&mut hasher);
            json::hash(&each.value, &mut hasher);
        }
        hasher.finish()
    }

    /// Equal only if every key, value and type is.
    pub(crate) fn exact_digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for each in &self.0 {
            (&each.key, each.role).hash(&mut hasher);
            json::hash_with_types(&each.value, &mut hasher);
        }
        hasher.finish()
    }

    /// Each key of either side, with its value on each.
    pub(crate) fn beside<'p>(
        &'p self,
        other: &'p Self,
    ) -> impl Iterator<Item = (Option<&'p Parameter>, Option<&'p Parameter>)> {
        let (mut own, mut other) = (self.0.iter().peekable(), other.0.iter().peekable());
        std::iter::from_fn(move || {
            let order = match (own.peek(), other.peek()) {
                (Some(a), Some(b)) => a.key.cmp(&b.key),
                (None, None) => return None,
                (a, b) => a.is_none().cmp(&b.is_none()),
            };
            Some((
                own.next_if(|_| order.is_le()),
                other.next_if(|_| order.is_ge()),
            ))
        })
    }
}

impl Parameter {
    /// A value that the model has no field for.
    fn stated(key: impl Into<Cow<'static, str>>, value: Value) -> Self {
        Self {
            key: key.into(),
            value,
            role: Role::Behaviour,
            field: None,
        }
    }

    /// Whether every builder that has a default for the key would fill in this very value.
    pub fn is_as_if_absent(&self) -> bool {
        let is_default = |field| json::is_default(&self.value, field);
        self.role == Role::Copy || self.value.is_null() || self.field.is_some_and(is_default)
    }
}
