//! A catalog in a few figures.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use gemmsmith_schema::FormatSet;
use serde::{Serialize, Serializer};

use super::{Catalog, Entry, Kind, Row, Source};
use crate::Error;
use crate::logic::TableKind;

const FEATURES: [&str; 11] = [
    "bias",
    "activation",
    "auxiliary",
    "gradient",
    "scaled A/B",
    "scaled C/D",
    "alpha vector",
    "amax",
    "grouped",
    "sparse",
    "xf32",
];

/// As in `TN Half x Half -> Half in Float, bias`.
pub(super) fn describe_problem(
    transposes: [bool; 2],
    [a, b, d, compute]: [String; 4],
    features: [bool; FEATURES.len()],
) -> String {
    let transposes: String = transposes
        .iter()
        .map(|&transposed| if transposed { 'T' } else { 'N' })
        .collect();
    let features = FEATURES.iter().zip(features).filter(|(_, is_on)| *is_on);
    let glue = if compute.is_empty() { "" } else { " in " };
    features.fold(
        format!("{transposes} {a} x {b} -> {d}{glue}{compute}"),
        |text, (name, _)| format!("{text}, {name}"),
    )
}

/// What a file holds.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// As [`Kind::name`] gives it.
    pub kind: &'static str,
    /// How many entries a Mapping or other data has, or how many kernels a code object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entries: Option<usize>,
    /// The formats that a library may be in, or that the libraries of a folder are in.
    #[serde(skip_serializing_if = "is_empty", serialize_with = "as_names")]
    pub formats: FormatSet,
    /// The devices served.
    pub hardware: Vec<Count>,
    /// The operations computed.
    pub problem_types: Vec<Count>,
    /// How many solutions there are.
    pub solutions: usize,
    /// How many of them no table leads to.
    pub unused_solutions: usize,
    /// The tiles, as M x N x depth.
    pub tiles: Vec<Count>,
    /// The size tables, by their kind.
    pub tables: Vec<TableSummary>,
}

fn is_empty(formats: &FormatSet) -> bool {
    formats.is_empty()
}

fn as_names<S: Serializer>(formats: &FormatSet, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(formats.iter().map(|format| format.name))
}

/// How many solutions share something.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Count {
    /// What they share.
    pub name: String,
    /// How many they are.
    pub solutions: usize,
}

/// The tables of one kind.
#[derive(Default, Serialize)]
#[non_exhaustive]
pub struct TableSummary {
    /// How they are searched.
    pub kind: String,
    /// How many there are.
    pub tables: usize,
    /// How many sizes they hold.
    pub sizes: usize,
    /// The least and the greatest of M, N, batch and K, where rows have them.
    pub extents: BTreeMap<&'static str, [i64; 2]>,
    /// The highest speed recorded.
    pub best_speed: Option<f64>,
}

impl Row {
    /// The name of each number of the size.
    pub fn dimensions(&self) -> &'static [&'static str] {
        match self.size.len() {
            3 => &["m", "n", "k"],
            8 => &["m", "m", "n", "n", "batch", "batch", "k", "k"],
            _ => &["m", "n", "batch", "k"],
        }
    }
}

impl Catalog<'_> {
    /// The figures of the whole file, with its lazy children.
    pub fn summary(&self) -> Result<Summary, Error> {
        let mut tally = Tally::default();
        self.for_each_part(|part| tally.add(part))?;
        Ok(tally.summary(self.kind))
    }

    /// The solutions of this file alone that no table leads to.
    pub fn unused(&self) -> impl Iterator<Item = &Entry> {
        let lists_all = self.kind == Kind::Logic
            && self.tables.iter().any(|table| {
                table.rows.is_empty()
                    && TableKind::named(&table.kind).is_some_and(TableKind::lists_all)
            });
        let mut is_used = vec![lists_all; self.solutions.len()];
        for row in self.tables.iter().flat_map(|table| &table.rows) {
            is_used[row.solution] = true;
        }
        let entries = self.solutions.iter().zip(is_used);
        entries.filter_map(|(entry, is_used)| (!is_used).then_some(entry))
    }
}

/// A summary that is being added up.
#[derive(Default)]
pub struct Tally {
    /// What each library tells of its format, and whether it has solutions to tell it by.
    formats: HashSet<(bool, FormatSet)>,
    hardware: BTreeMap<String, usize>,
    problem_types: BTreeMap<String, usize>,
    tiles: BTreeMap<String, usize>,
    solutions: usize,
    unused_solutions: usize,
    tables: BTreeMap<String, TableSummary>,
}

impl Tally {
    pub(super) fn add(&mut self, part: &Catalog<'_>) {
        if let Source::Library(files) = &part.source {
            let has_solutions = !part.solutions.is_empty();
            (self.formats).extend(files.formats().map(|formats| (has_solutions, formats)));
        }
        for table in &part.tables {
            let summary = self.tables.entry(table.kind.clone()).or_default();
            summary.kind.clone_from(&table.kind);
            summary.tables += 1;
            table.rows.iter().for_each(|row| summary.add(row));
        }
        self.solutions += part.solutions.len();
        self.unused_solutions += part.unused().count();
        for entry in &part.solutions {
            *self.hardware.entry(entry.hardware.clone()).or_default() += 1;
            *self.problem_types.entry(entry.problem.clone()).or_default() += 1;
            *self.tiles.entry(entry.tile.clone()).or_default() += 1;
        }
    }

    /// Adds the figures of a file that is no longer held.
    pub fn add_summary(&mut self, summary: &Summary) {
        for (sums, counts) in [
            (&mut self.hardware, &summary.hardware),
            (&mut self.problem_types, &summary.problem_types),
            (&mut self.tiles, &summary.tiles),
        ] {
            for count in counts {
                *sums.entry(count.name.clone()).or_default() += count.solutions;
            }
        }
        if !summary.formats.is_empty() {
            self.formats
                .insert((summary.solutions > 0, summary.formats));
        }
        self.solutions += summary.solutions;
        self.unused_solutions += summary.unused_solutions;
        for tables in &summary.tables {
            let sum = self.tables.entry(tables.kind.clone()).or_default();
            sum.kind.clone_from(&tables.kind);
            sum.tables += tables.tables;
            sum.sizes += tables.sizes;
            sum.add_speed(tables.best_speed);
            for (name, ends) in &tables.extents {
                ends.iter().for_each(|&size| sum.add_size(name, size));
            }
        }
    }

    /// A file that tells less than another, as a master does, adds nothing.
    fn formats(&self) -> FormatSet {
        let has_solutions = self.formats.iter().any(|&(has_any, _)| has_any);
        let told = (self.formats.iter())
            .filter_map(|&(has_any, formats)| (has_any == has_solutions).then_some(formats));
        let is_vaguer = |own: FormatSet| told.clone().any(|each| each != own && own.includes(each));
        let clearest = told.clone().filter(|&own| !is_vaguer(own));
        clearest.fold(FormatSet::EMPTY, FormatSet::union)
    }

    /// The sum, as that of a file of this kind.
    pub fn summary(self, kind: Kind) -> Summary {
        Summary {
            kind: kind.name(),
            entries: match kind {
                Kind::Logic | Kind::Library | Kind::Folder => None,
                Kind::Mapping { entries }
                | Kind::Other { entries }
                | Kind::CodeObject { entries } => Some(entries),
            },
            formats: self.formats(),
            hardware: commonest_first(self.hardware),
            problem_types: commonest_first(self.problem_types),
            solutions: self.solutions,
            unused_solutions: self.unused_solutions,
            tiles: commonest_first(self.tiles),
            tables: self.tables.into_values().collect(),
        }
    }
}

fn commonest_first(counts: BTreeMap<String, usize>) -> Vec<Count> {
    let mut counts: Vec<_> = counts
        .into_iter()
        .map(|(name, solutions)| Count { name, solutions })
        .collect();
    counts.sort_by_key(|count| Reverse(count.solutions));
    counts
}

impl TableSummary {
    fn add(&mut self, row: &Row) {
        self.sizes += usize::from(!row.size.is_empty());
        self.add_speed(row.speed.filter(|&speed| speed > 0.0));
        // In a range, -1 is no bound.
        for (&name, &size) in row
            .dimensions()
            .iter()
            .zip(&row.size)
            .filter(|(_, size)| **size >= 0)
        {
            self.add_size(name, size);
        }
    }

    fn add_speed(&mut self, speed: Option<f64>) {
        self.best_speed = self.best_speed.into_iter().chain(speed).reduce(f64::max);
    }

    fn add_size(&mut self, dimension: &'static str, size: i64) {
        let [least, greatest] = self.extents.entry(dimension).or_insert([size; 2]);
        (*least, *greatest) = (size.min(*least), size.max(*greatest));
    }
}
