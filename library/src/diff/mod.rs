//! What changed between two versions of logic or of a library.
//!
//! Renumbering, key order, layout, and stating a default are no change. A value of logic that only
//! changed its type is counted apart. In a library that is a change, since loaders mind types.

mod children;
mod details;
pub mod impact;
mod pairing;
mod sizes;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::Error;
use crate::catalog::{Catalog, Entry, Kind, Parameters, Role};
use crate::logic::json::is_same;

/// The differences between two catalogs.
#[derive(Default, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Changes to what is said about the whole file.
    pub header: Vec<Change>,
    /// Solutions that only the new side has.
    pub solutions_added: Vec<SolutionName>,
    /// Solutions that only the old side has.
    pub solutions_removed: Vec<SolutionName>,
    /// Solutions that both sides have, with other values or another name.
    pub solutions_changed: Vec<ChangedSolution>,
    /// Sizes that only the new side has.
    pub sizes_added: Vec<ChangedSize>,
    /// Sizes that only the old side has.
    pub sizes_removed: Vec<ChangedSize>,
    /// Sizes that go to another solution.
    pub sizes_moved: Vec<ChangedSize>,
    /// Sizes that keep their solution, with another speed.
    pub speeds_changed: Vec<ChangedSize>,
    /// How many values changed nothing but their type, by conversion, such as `int to bool`.
    pub type_repairs: BTreeMap<String, u64>,
}

/// One value on both sides; null where it is absent.
#[derive(Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Change {
    pub key: String,
    pub old: Value,
    pub new: Value,
    /// Whether it is a name, which does not make another solution.
    #[serde(skip)]
    pub is_label: bool,
}

/// A solution as one side calls it.
#[derive(Clone, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct SolutionName {
    pub index: i64,
    pub name: String,
    pub tile: String,
    #[serde(skip)]
    part: usize,
}

/// A solution on both sides.
#[derive(Serialize)]
#[non_exhaustive]
pub struct ChangedSolution {
    /// What the old side calls it.
    pub old: SolutionName,
    /// What the new side calls it.
    pub new: SolutionName,
    /// Its values that differ.
    pub changes: Vec<Change>,
    /// Whether only names differ.
    pub only_renamed: bool,
}

/// A size, with its winner on each side that has it.
#[derive(Serialize)]
#[non_exhaustive]
pub struct ChangedSize {
    /// The way to its table through a library's tree; empty in logic.
    #[serde(serialize_with = "shared")]
    pub table: Arc<str>,
    /// The size.
    pub size: Vec<i64>,
    /// The winner before.
    pub old: Option<Winner>,
    /// The winner after.
    pub new: Option<Winner>,
}

/// The solution for a size.
#[derive(Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Winner {
    #[serde(serialize_with = "shared")]
    pub solution: Arc<SolutionName>,
    pub speed: Option<f64>,
}

fn shared<T: Serialize + ?Sized, S: Serializer>(value: &Arc<T>, out: S) -> Result<S::Ok, S::Error> {
    T::serialize(value, out)
}

impl From<&Entry> for SolutionName {
    fn from(entry: &Entry) -> Self {
        Self {
            index: entry.index,
            name: entry.name.clone(),
            tile: entry.tile.clone(),
            part: entry.part,
        }
    }
}

impl Diff {
    /// Compares two catalogs of the same kind, with their lazy children. Children with equal bytes
    /// are not decoded.
    pub fn between(old: &mut Catalog<'_>, new: &mut Catalog<'_>) -> Result<Self, Error> {
        let mut diff = Self::default();
        children::compare(old, new, &mut diff)?;
        diff.add(old, new);
        diff.sort();
        Ok(diff)
    }

    /// Compares values that stand alone, as those of a custom kernel do. They count as its header.
    pub fn of_values(old: &Parameters, new: &Parameters) -> Self {
        let mut diff = Self::default();
        diff.header = diff.compare(Kind::Logic, old, new);
        diff
    }

    fn add(&mut self, old: &Catalog<'_>, new: &Catalog<'_>) {
        let header = self.compare(old.kind, &old.header, &new.header);
        self.header.extend(header);
        if let (Some(old), Some(new)) = (old.files(), new.files()) {
            details::compare(old, new, &mut self.header);
        }
        let pairing = pairing::Pairing::of(old, new);
        for (position, before) in old.solutions.iter().enumerate() {
            let Some(partner) = pairing.partners[position] else {
                self.solutions_removed.push(before.into());
                continue;
            };
            if pairing.are_equal(position, partner) {
                continue;
            }
            let changes = self.compare(
                old.kind,
                &old.parameters(position),
                &new.parameters(partner),
            );
            if !changes.is_empty() {
                self.solutions_changed.push(ChangedSolution {
                    old: before.into(),
                    new: (&new.solutions[partner]).into(),
                    only_renamed: changes.iter().all(|change| change.is_label),
                    changes,
                });
            }
        }
        let added = pairing
            .unpaired_new()
            .map(|position| &new.solutions[position]);
        self.solutions_added.extend(added.map(SolutionName::from));
        sizes::compare(old, new, &pairing, self);
    }

    /// Solutions go in the order of their files, and the rest by key.
    fn sort(&mut self) {
        self.header.sort_by(|a, b| a.key.cmp(&b.key));
        self.solutions_added.sort_by_key(|each| each.part);
        self.solutions_removed.sort_by_key(|each| each.part);
        self.solutions_changed.sort_by_key(|each| each.old.part);
        for sizes in [
            &mut self.sizes_added,
            &mut self.sizes_removed,
            &mut self.sizes_moved,
            &mut self.speeds_changed,
        ] {
            sizes.sort_by(|a, b| (&a.table, &a.size).cmp(&(&b.table, &b.size)));
        }
    }

    /// Whether anything but types differs.
    pub fn has_changes(&self) -> bool {
        self.changes_behaviour()
            || !self.solutions_changed.is_empty()
            || !self.speeds_changed.is_empty()
    }

    /// Whether anything but types, names and recorded speeds differs.
    pub fn changes_behaviour(&self) -> bool {
        let sizes = [&self.sizes_added, &self.sizes_removed, &self.sizes_moved];
        !(self.header.is_empty()
            && self.solutions_added.is_empty()
            && self.solutions_removed.is_empty())
            || self
                .solutions_changed
                .iter()
                .any(|changed| !changed.only_renamed)
            || sizes.iter().any(|sizes| !sizes.is_empty())
    }

    fn compare(&mut self, kind: Kind, old: &Parameters, new: &Parameters) -> Vec<Change> {
        let mut changes = Vec::new();
        for sides in old.beside(new) {
            let stated = match sides {
                (Some(old), Some(new)) if old.value == new.value => continue,
                (Some(old), Some(new))
                    if kind == Kind::Logic && is_same(&old.value, &new.value) =>
                {
                    self.count_repairs(&old.value, &new.value);
                    continue;
                }
                // Both follow their header, which tells of the change once.
                (Some(old), Some(new)) if old.role == Role::Copy && new.role == Role::Copy => {
                    continue;
                }
                (Some(either), Some(_)) => either,
                (Some(only), None) | (None, Some(only)) if !only.is_as_if_absent() => only,
                _ => continue,
            };
            let [old, new] = [sides.0, sides.1]
                .map(|side| side.map(|each| each.value.clone()).unwrap_or_default());
            changes.push(Change {
                key: stated.key.to_string(),
                old,
                new,
                is_label: stated.role == Role::Label,
            });
        }
        changes
    }

    fn count_repairs(&mut self, old: &Value, new: &Value) {
        let type_name = |value: &Value| match value {
            Value::Bool(_) => "bool",
            Value::Number(number) if number.is_f64() => "float",
            Value::Number(_) => "int",
            _ => "string",
        };
        match (old, new) {
            (Value::Array(old), Value::Array(new)) => old
                .iter()
                .zip(new)
                .for_each(|(old, new)| self.count_repairs(old, new)),
            (Value::Object(old), Value::Object(_)) => old
                .iter()
                .for_each(|(key, old)| self.count_repairs(old, &new[key])),
            _ if old == new => {}
            _ => {
                *self
                    .type_repairs
                    .entry([type_name(old), " to ", type_name(new)].concat())
                    .or_default() += 1
            }
        }
    }
}
