//! The tree of a library, flattened into tables by the way that leads to each.

use std::collections::{BTreeMap, HashMap};

use gemmsmith_schema::msgpack::{Token, Writer};
use gemmsmith_schema::wire::{Predicate, Wire};

use super::{Parameter, Row, Table, solution};
use crate::copy::{DETOUR, is_detour};
use crate::installed::{File, Value};
use crate::select::NO_SOLUTION;

/// A file, a node or a row of the tree.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    /// The way to it; `None` for the top level of the first file.
    pub place: Option<String>,
    pub what: &'static str,
    /// A row that always holds adds nothing to the way, so one place can have several of a kind.
    pub ordinal: usize,
}

pub(super) struct Placeholder {
    pub stem: String,
    pub place: String,
}

/// The entries of a map that have not been put into the catalog.
struct Fields<'b>(Vec<(Value<'b>, Value<'b>)>);

impl<'b> Fields<'b> {
    fn of(map: Value<'b>, what: &str) -> Result<Self, String> {
        match map.entries() {
            Some(entries) => Ok(Self(entries.collect())),
            None => Err(format!("{what} is {}, not a map", map.token().name())),
        }
    }

    /// The last counts, so it is the one taken.
    fn take_as<T>(&mut self, key: &str, read: impl Fn(Value<'b>) -> Option<T>) -> Option<T> {
        let position = self.0.iter().rposition(|(each, _)| each.is(key))?;
        let value = read(self.0[position].1)?;
        self.0.remove(position);
        Some(value)
    }

    fn take(&mut self, key: &str) -> Option<Value<'b>> {
        self.take_as(key, Some)
    }

    fn get(&self, key: &str) -> Option<Value<'b>> {
        let found = self.0.iter().rfind(|(each, _)| each.is(key));
        found.map(|&(_, value)| value)
    }

    fn write(&self, out: &mut Writer) {
        out.map(self.0.len());
        for (key, value) in &self.0 {
            out.raw(key.bytes());
            out.raw(value.bytes());
        }
    }
}

/// How many sites of each kind each place has had. A master and its child share a place.
pub(super) type Counts = HashMap<(Option<String>, &'static str), usize>;

/// All of a file but its solutions.
#[derive(Default)]
pub(super) struct Tree {
    pub header: Vec<Parameter>,
    pub tables: Vec<Table>,
    /// All that those two leave unsaid, as msgpack maps.
    pub details: BTreeMap<Site, Vec<u8>>,
    pub placeholders: Vec<Placeholder>,
    /// Each solution's position in the catalog, by its index.
    positions: HashMap<i64, usize>,
    pub counts: Counts,
    bytes_of_places: usize,
}

/// Every node repeats the way to it. Real ways have under 1 kB, and all of one file a few MB.
const MAX_PLACE_BYTES: usize = 1 << 13;
const MAX_BYTES_OF_PLACES: usize = 1 << 26;

fn below(place: &str, step: &str) -> String {
    let glue = if place.is_empty() || step.is_empty() {
        ""
    } else {
        " / "
    };
    [place, glue, step].concat()
}

fn describe(predicate: Option<Value<'_>>) -> Result<String, String> {
    let known = predicate.and_then(|predicate| Predicate::from_bytes(predicate.bytes()).ok());
    if known.is_some_and(|predicate| is_detour(&predicate)) {
        return Ok(DETOUR.into());
    }
    let predicate = predicate.map(solution::to_json).transpose()?;
    Ok(solution::describe(&predicate.unwrap_or_default()))
}

impl Tree {
    /// `place` is that of a lazy child in its master.
    pub fn of(
        file: &File<'_>,
        place: Option<&str>,
        positions: HashMap<i64, usize>,
        counts: Counts,
    ) -> Result<Self, String> {
        let mut tree = Self {
            positions,
            counts,
            ..Self::default()
        };
        let mut root = Fields::of(file.root(), "the file")?;
        root.0.retain(|&(key, _)| !file.stores_solutions(key));
        if let Some(node) = root.take("library") {
            tree.node(node, place.unwrap_or_default())?;
        }
        tree.keep(place, "file", &root);
        // A child is known by the first place that leads to it.
        (tree.placeholders).sort_by_key(|each| each.place.ends_with(DETOUR));
        Ok(tree)
    }

    fn ordinal(&mut self, place: Option<&str>, what: &'static str) -> usize {
        let count = self.counts.entry((place.map(str::to_owned), what));
        *count.and_modify(|count| *count += 1).or_insert(1)
    }

    fn state(&mut self, what: &'static str, place: &str, value: serde_json::Value) {
        let key = match self.ordinal(Some(place), what) {
            1 => format!("{what} at [{place}]"),
            ordinal => format!("{what}#{ordinal} at [{place}]"),
        };
        self.header.push(Parameter::stated(key, value));
    }

    fn keep(&mut self, place: Option<&str>, what: &'static str, rest: &Fields<'_>) {
        let mut out = Writer::default();
        rest.write(&mut out);
        self.keep_bytes(place, what, out.into_bytes());
    }

    fn keep_bytes(&mut self, place: Option<&str>, what: &'static str, map: Vec<u8>) {
        let site = Site {
            ordinal: self.ordinal(place, what),
            place: place.map(str::to_owned),
            what,
        };
        self.details.insert(site, map);
    }

    fn node(&mut self, node: Value<'_>, place: &str) -> Result<(), String> {
        self.bytes_of_places += place.len();
        if place.len() > MAX_PLACE_BYTES || self.bytes_of_places > MAX_BYTES_OF_PLACES {
            return Err("the ways through the tree take more words than the limit of 8 kB for one, or 64 MB for all".into());
        }
        let mut node = Fields::of(node, "a node of the tree")?;
        if let Some(rows) = node.take_as("rows", Value::items) {
            self.keep(Some(place), "branch", &node);
            return self.rows(rows, place);
        }
        if let Some(map) = node.take_as("map", Value::entries) {
            self.keep(Some(place), "map", &node);
            for (key, child) in map {
                self.node(child, &below(place, &key.key_text()))?;
            }
            return Ok(());
        }
        if node.get("type").is_some_and(|tag| tag.is("Placeholder")) {
            let stem = node.take("value").ok_or("a placeholder names no file")?;
            let stem = stem.text().into_owned();
            self.keep(Some(place), "placeholder", &node);
            self.state("child", place, stem.as_str().into());
            let place = place.to_owned();
            self.placeholders.push(Placeholder { stem, place });
            return Ok(());
        }
        self.table(node, place)
    }

    fn rows<'b>(
        &mut self,
        rows: impl Iterator<Item = Value<'b>>,
        place: &str,
    ) -> Result<(), String> {
        let mut steps = Vec::new();
        for row in rows {
            let mut row = Fields::of(row, "a row of the tree")?;
            let node = row
                .take("library")
                .ok_or("a row of the tree has no `library`")?;
            let step = describe(row.get("predicate"))?;
            let place = below(place, &step);
            self.keep(Some(&place), "row", &row);
            self.node(node, &place)?;
            steps.push(step);
        }
        // The first row that answers wins, so their order is behaviour.
        if steps.len() > 1 {
            self.state("order of rows", place, steps.into());
        }
        Ok(())
    }

    fn table(&mut self, mut node: Fields<'_>, place: &str) -> Result<(), String> {
        let mut rows = Vec::new();
        let mut rests = Writer::default();
        let mut rests_count = 0;
        for row in node.take_as("table", Value::items).into_iter().flatten() {
            let (row, rest) = self.table_row(row)?;
            if !rest.0.is_empty() {
                rests.str(&format!("{:?}", row.size));
                rest.write(&mut rests);
                rests_count += 1;
            }
            rows.push(row);
        }
        let mut map = Writer::default();
        map.map(rests_count);
        map.raw(&rests.into_bytes());
        self.keep_bytes(Some(place), "size", map.into_bytes());
        for index in node
            .take("index")
            .into_iter()
            .chain(answers_of_trees(&node))
        {
            rows.push(self.table_row(index)?.0);
        }
        let properties = node.take_as("properties", |list| solution::to_json(list).ok());
        self.state("key", place, properties.unwrap_or_default());
        let kind = node.get("distance").or(node.get("type"));
        self.tables.push(Table {
            place: place.into(),
            kind: kind.map(Value::text).unwrap_or_default().into_owned(),
            rows,
        });
        self.keep(Some(place), "table", &node);
        Ok(())
    }

    /// A row is a map, or a bare index.
    fn table_row<'b>(&self, row: Value<'b>) -> Result<(Row, Fields<'b>), String> {
        let mut rest = Fields(row.entries().into_iter().flatten().collect());
        let index = rest.take("index").unwrap_or(row);
        let Some(&solution) = index.int().and_then(|index| self.positions.get(&index)) else {
            let index = index
                .int()
                .map_or(index.token().name().to_owned(), |index| {
                    format!("the solution {index}")
                });
            return Err(format!("a table names {index}, which is not in the file"));
        };
        let size = rest.take_as("key", |key| key.items()?.map(Value::int).collect());
        let speed = rest.take_as("speed", |speed| match speed.token() {
            Token::Int(speed) => Some(speed as f64),
            Token::Float(speed) => Some(speed),
            _ => None,
        });
        let speed = speed.filter(|speed| speed.is_finite());
        let size = size.unwrap_or_default();
        Ok((
            Row {
                size,
                solution,
                speed,
            },
            rest,
        ))
    }
}

/// The solutions that a node of decision trees can give.
fn answers_of_trees<'b>(node: &Fields<'b>) -> impl Iterator<Item = Value<'b>> + use<'b> {
    let trees = node
        .get("trees")
        .and_then(Value::items)
        .into_iter()
        .flatten();
    let answers = trees.filter_map(|tree| tree.get("value"));
    answers
        .chain(node.get("nullValue"))
        .filter_map(|single| single.get("index"))
        .filter(|index| index.int() != Some(NO_SOLUTION.into()))
}
