//! A catalog in a few figures.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Catalog, Entry, Row};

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
    features.fold(
        format!("{transposes} {a} x {b} -> {d} in {compute}"),
        |text, (name, _)| format!("{text}, {name}"),
    )
}

/// What a file holds.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// `logic` or `library`.
    pub kind: &'static str,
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
#[derive(Serialize)]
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

impl Catalog {
    /// The figures of the whole file.
    pub fn summary(&self) -> Summary {
        let mut is_used = vec![
            self.tables.iter().any(|table| !self.is_library
                && table.rows.is_empty()
                && matches!(&*table.kind, "FreeSize" | "Prediction"));
            self.solutions.len()
        ];
        let mut tables: BTreeMap<&str, TableSummary> = BTreeMap::new();
        for table in &self.tables {
            let empty = || TableSummary {
                kind: table.kind.clone(),
                tables: 0,
                sizes: 0,
                extents: BTreeMap::new(),
                best_speed: None,
            };
            let summary = tables.entry(&table.kind).or_insert_with(empty);
            summary.tables += 1;
            for row in &table.rows {
                is_used[row.solution] = true;
                summary.add(row);
            }
        }
        Summary {
            kind: if self.is_library { "library" } else { "logic" },
            hardware: self.count(|entry| &entry.hardware),
            problem_types: self.count(|entry| &entry.problem),
            solutions: self.solutions.len(),
            unused_solutions: is_used.iter().filter(|is_used| !**is_used).count(),
            tiles: self.count(|entry| &entry.tile),
            tables: tables.into_values().collect(),
        }
    }

    /// The commonest first.
    fn count(&self, shared: fn(&Entry) -> &String) -> Vec<Count> {
        let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
        self.solutions
            .iter()
            .for_each(|entry| *counts.entry(shared(entry)).or_default() += 1);
        let mut counts: Vec<_> = counts
            .into_iter()
            .map(|(name, solutions)| Count {
                name: name.clone(),
                solutions,
            })
            .collect();
        counts.sort_by_key(|count| Reverse(count.solutions));
        counts
    }
}

impl TableSummary {
    fn add(&mut self, row: &Row) {
        self.sizes += usize::from(!row.size.is_empty());
        self.best_speed = self
            .best_speed
            .into_iter()
            .chain(row.speed.filter(|&speed| speed > 0.0))
            .reduce(f64::max);
        // In a range, -1 is no bound.
        for (&name, &size) in row
            .dimensions()
            .iter()
            .zip(&row.size)
            .filter(|(_, size)| **size >= 0)
        {
            let [least, greatest] = self.extents.entry(name).or_insert([size; 2]);
            (*least, *greatest) = (size.min(*least), size.max(*greatest));
        }
    }
}
