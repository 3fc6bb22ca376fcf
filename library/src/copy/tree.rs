//! Editing the tree of a file. What is kept keeps its bytes.

use std::collections::BTreeSet;

use gemmsmith_schema::wire::{Node, Predicate, Row, Wire};

use crate::Error;
use crate::installed::{Draft, File, Part, Value};
use crate::select::indices_of_node;

/// What a tree leads to.
#[derive(Default)]
pub(super) struct Leaves {
    pub stems: BTreeSet<String>,
    pub indices: BTreeSet<i32>,
    /// The counts of compute units that its rows ask for.
    pub unit_counts: BTreeSet<i32>,
}

impl Leaves {
    pub fn of(file: &File<'_>) -> Result<Self, Error> {
        let tree = file.root().get("library").map_or(&[][..], Value::bytes);
        let node = Node::from_bytes(tree).map_err(|error| Error::about(file.path(), error))?;
        let mut leaves = Self::default();
        leaves.add(&node);
        Ok(leaves)
    }

    fn add(&mut self, node: &Node) {
        match node {
            Node::Hardware { rows } | Node::Problem { rows } => {
                for row in rows {
                    self.add_unit_counts(&row.predicate);
                    self.add(&row.library);
                }
            }
            Node::ProblemMap { map, .. } => map.0.iter().for_each(|(_, below)| self.add(below)),
            Node::Placeholder { value } => _ = self.stems.insert(value.clone()),
            Node::Matching { table, .. } => self.indices.extend(table.iter().map(|row| row.index)),
            other => self.indices.extend(indices_of_node(other)),
        }
    }

    fn add_unit_counts(&mut self, predicate: &Predicate) {
        match predicate {
            Predicate::AMDGPU { value } => self.add_unit_counts(value),
            Predicate::And { value } => value.iter().for_each(|each| self.add_unit_counts(each)),
            Predicate::CUCount { value } => _ = self.unit_counts.insert(*value),
            _ => {}
        }
    }
}

/// What is to stay of a tree.
pub(super) struct Keep<'k> {
    /// Asked of each predicate of a row that is made of no others.
    pub predicate: &'k dyn Fn(&Predicate) -> bool,
    pub stem: &'k dyn Fn(&str) -> bool,
    /// `None` for all.
    pub indices: Option<&'k BTreeSet<i32>>,
}

impl Keep<'_> {
    pub const ALL: Keep<'static> = Keep {
        predicate: &|_| true,
        stem: &|_| true,
        indices: None,
    };

    /// Takes the rest out of a file's tree, with the rows that then lead nowhere.
    pub fn prune(&self, draft: &mut Draft<'_>) {
        if let Some(root) = draft.root.get_mut("library")
            && !self.leaves_something(root)
        {
            *root = Part::new(&Node::Problem { rows: Vec::new() });
        }
    }

    fn leaves_something(&self, node: &mut Part<'_>) -> bool {
        if let Some(rows) = node.get_mut("rows").and_then(Part::items_mut) {
            rows.retain_mut(|row| {
                decoded(row, "predicate").is_none_or(|predicate| self.may_hold(&predicate))
                    && (row.get_mut("library")).is_some_and(|below| self.leaves_something(below))
            });
            return !rows.is_empty();
        }
        if let Some(map) = node.get_mut("map").and_then(Part::entries_mut) {
            map.retain_mut(|(_, below)| self.leaves_something(below));
            return !map.is_empty();
        }
        if let Some(stem) = decoded::<String>(node, "value") {
            return (self.stem)(&stem);
        }
        let Some(indices) = self.indices else {
            return true;
        };
        let is_kept = |index: i64| i32::try_from(index).is_ok_and(|own| indices.contains(&own));
        // A network has an output for each row, so it cannot lose one. Nor can a forest lose a tree.
        let network = Node::MLPClassification { table: Vec::new() };
        let is_divisible = decoded::<String>(node, "type").is_some_and(|tag| tag != network.tag());
        match node.get_mut("table").and_then(Part::items_mut) {
            Some(table) if is_divisible => {
                let index = |row: Value<'_>| row.get("index").unwrap_or(row).int();
                table.retain(|row| row.value().and_then(index).is_some_and(is_kept));
                !table.is_empty()
            }
            _ => decoded::<i32>(node, "index").is_some_and(|index| indices.contains(&index)),
        }
    }

    fn may_hold(&self, predicate: &Predicate) -> bool {
        match predicate {
            Predicate::AMDGPU { value } => self.may_hold(value),
            Predicate::And { value } => value.iter().all(|each| self.may_hold(each)),
            Predicate::Or { value } => value.iter().any(|each| self.may_hold(each)),
            leaf => (self.predicate)(leaf),
        }
    }
}

fn decoded<T: Wire>(map: &mut Part<'_>, key: &str) -> Option<T> {
    T::from_bytes(map.get_mut(key)?.value()?.bytes()).ok()
}

/// Takes out the solutions of `file` that are not among `indices`.
pub(super) fn keep_solutions<'f>(
    file: &'f File<'f>,
    draft: &mut Draft<'f>,
    indices: &BTreeSet<i32>,
) -> Result<(), Error> {
    let is_kept =
        |solution: &Value<'_>| index_of(*solution).is_some_and(|it| indices.contains(&it));
    let kept = file.solutions().filter(is_kept).map(Part::from).collect();
    (draft.set_solutions(kept)).map_err(|error| Error::about(file.path(), error))
}

pub(super) fn index_of(solution: Value<'_>) -> Option<i32> {
    solution.get("index")?.int()?.try_into().ok()
}

/// `value` with `items` at the end of its list under `key`.
pub(super) fn with_items<'f>(
    value: &impl Wire,
    key: &str,
    items: impl IntoIterator<Item = Part<'f>>,
) -> Part<'f> {
    let mut part = Part::new(value);
    if let Some(list) = part.get_mut(key).and_then(Part::items_mut) {
        list.extend(items);
    }
    part
}

pub(super) fn row<'f>(predicate: Part<'f>, library: Part<'f>) -> Part<'f> {
    let mut row = Part::new(&Row::default());
    row.set("predicate", predicate);
    row.set("library", library);
    row
}

/// Has a file's tree try `rows` before all else, on the devices that meet `device`. Doing so again
/// makes the tree no deeper.
pub(super) fn put_first<'f>(draft: &mut Draft<'f>, device: &Predicate, rows: Vec<Part<'f>>) {
    let Some(root) = draft.root.get_mut("library") else {
        return;
    };
    let hardware = Node::Hardware { rows: Vec::new() };
    let problem = Node::Problem { rows: Vec::new() };
    let always = |library| row(Part::new(&Predicate::TruePred), library);
    let mut first = row(Part::new(device), with_items(&problem, "rows", rows));
    let kind = decoded::<String>(root, "type").unwrap_or_default();
    if kind != hardware.tag() {
        first = always(with_items(&hardware, "rows", [first]));
    }
    if let Some(rows) = root.get_mut("rows").and_then(Part::items_mut) {
        rows.insert(0, first);
    } else {
        *root = with_items(&problem, "rows", [first, always(root.clone())]);
    }
}
