//! What a logic file or a library holds, free of its layout: the ground for looking and comparing.

mod library;
mod logic;
mod summary;
mod values;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use gemmsmith_schema::Field;
use serde_json::{Map, Value};

pub(crate) use logic::{TableParts, read_logic};
pub use summary::{Count, Summary, TableSummary};
pub(crate) use values::{is_same, to_json};

use crate::{Error, is_library};

/// The content of one file.
#[non_exhaustive]
pub struct Catalog {
    /// Whether the file is a library rather than logic.
    pub is_library: bool,
    /// What is said about the whole file.
    pub header: Parameters,
    /// The solutions, in the file's order.
    pub solutions: Vec<Entry>,
    /// The size tables. Logic has one.
    pub tables: Vec<Table>,
}

/// A solution.
#[non_exhaustive]
pub struct Entry {
    /// What table rows call it: its position in logic, its index in a library.
    pub index: i64,
    /// Its name, or nothing.
    pub name: String,
    /// Its values, with the file's defaults filled in.
    pub parameters: Parameters,
    /// The devices that it is for.
    pub hardware: String,
    /// The operation that it computes.
    pub problem: String,
    /// Its tile and depth, as in `128x64x32`.
    pub tile: String,
}

/// A size table.
#[non_exhaustive]
pub struct Table {
    /// The way to it through a library's tree; empty in logic.
    pub place: String,
    /// How it is searched.
    pub kind: String,
    /// Its rows.
    pub rows: Vec<Row>,
}

/// A row of a size table.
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
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Behaviour,
    /// A name: worth telling, though it does not make another solution.
    Label,
    /// A repetition of the header, which only counts if it is there on both sides.
    Copy,
}

impl Catalog {
    /// Reads logic, or a library without its lazy children. `None` for YAML of another kind.
    pub fn read(path: &Path, bytes: &[u8]) -> Result<Option<Self>, Error> {
        if is_library(path) {
            return library::read(path, bytes, None).map(Some);
        }
        read_logic(path, bytes, logic::catalog)
    }

    /// As [`Self::read`], with a library's lazy children, whose bytes `sibling` gives by file name.
    pub fn read_whole(
        path: &Path,
        bytes: &[u8],
        sibling: &dyn Fn(&str) -> Option<Vec<u8>>,
    ) -> Result<Option<Self>, Error> {
        if is_library(path) {
            library::read(path, bytes, Some(sibling)).map(Some)
        } else {
            Self::read(path, bytes)
        }
    }

    /// Everything in one file as JSON: a library as it is, logic under the keys of the dict layout.
    pub fn dump(path: &Path, bytes: &[u8]) -> Result<Option<Value>, Error> {
        if is_library(path) {
            library::dump(path, bytes).map(Some)
        } else {
            read_logic(path, bytes, |logic| Ok(logic::dump(logic)))
        }
    }

    pub(crate) fn of_logic(
        logic: &gemmsmith_schema::Logic<'_>,
    ) -> Result<Self, gemmsmith_schema::yaml::Error> {
        logic::catalog(logic)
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

    /// Equal for solutions that behave alike, whatever their names, types and stated defaults.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for each in self
            .0
            .iter()
            .filter(|each| each.role == Role::Behaviour && !each.is_as_if_absent())
        {
            each.key.hash(&mut hasher);
            values::hash(&each.value, &mut hasher);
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
    /// Whether every builder that has a default for the key would fill in this very value.
    pub fn is_as_if_absent(&self) -> bool {
        let defaults = self
            .field
            .map_or([None; 2], |field| [field.default, field.default_2024_10]);
        let is_default = defaults
            .iter()
            .flatten()
            .all(|&default| values::is_literal(&self.value, default));
        self.role == Role::Copy || self.value.is_null() || (defaults != [None; 2] && is_default)
    }
}
