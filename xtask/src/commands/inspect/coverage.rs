//! Which solution serves which M and N, by asking the selector.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use gemmsmith_library::Error;
use gemmsmith_library::catalog::{Catalog, Entry, Row};
use gemmsmith_library::select::{Device, Query, Selector};
use gemmsmith_library::wire::{Predicate, Solution};

/// The most maps on a page.
pub const MAX_MAPS: usize = 128;
/// The most values of K and batch for one problem type.
const MAX_DEPTHS: usize = 8;
/// The most tuned sizes on an axis.
const MAX_TUNED_TICKS: usize = 32;
/// The axes hold the powers of two up to this.
const LARGEST_POWER: u32 = 16;
/// K and batch where a table names none.
const USUAL_DEPTH: [u64; 2] = [1024, 1];

/// The solutions and rows of one problem type on one kind of device.
pub struct Family<'c> {
    pub first: &'c Entry,
    rows: Vec<&'c Row>,
}

pub struct Map {
    pub title: String,
    pub ms: Vec<u64>,
    pub ns: Vec<u64>,
    /// For each N, for each M, a position in `legend`.
    pub cells: Vec<Vec<Option<usize>>>,
    pub tuned: BTreeSet<[u64; 2]>,
    pub legend: Vec<Winner>,
    /// Whether the runtime ranks some of these with a model that is only estimated here.
    pub is_estimate: bool,
}

#[derive(PartialEq)]
pub struct Winner {
    pub index: i32,
    pub tile: String,
    pub name: String,
}

pub fn families(catalog: &Catalog) -> Vec<Family<'_>> {
    let key = |position: usize| {
        (
            &catalog.solutions[position].hardware,
            &catalog.solutions[position].problem,
        )
    };
    let mut families = BTreeMap::new();
    for (position, first) in catalog.solutions.iter().enumerate() {
        families.entry(key(position)).or_insert_with(|| Family {
            first,
            rows: Vec::new(),
        });
    }
    for row in catalog.tables.iter().flat_map(|table| &table.rows) {
        families
            .entry(key(row.solution))
            .and_modify(|family| family.rows.push(row));
    }
    families.into_values().collect()
}

fn values<'r>(row: &'r Row, dimension: &'r str) -> impl Iterator<Item = u64> + 'r {
    let named = row
        .dimensions()
        .iter()
        .zip(&row.size)
        .filter(move |(name, _)| **name == dimension);
    named.filter_map(|(_, &size)| u64::try_from(size).ok().filter(|&size| size > 0))
}

fn depth(row: &Row) -> Option<[u64; 2]> {
    Some([
        values(row, "k").next()?,
        values(row, "batch").next().unwrap_or(1),
    ])
}

impl Family<'_> {
    pub fn architecture(&self) -> &str {
        self.first.hardware.split(' ').next().unwrap_or_default()
    }

    /// A map for each of the `wanted` commonest K and batch.
    pub fn maps(
        &self,
        selector: &Selector,
        is_library: bool,
        compute_units: u32,
        wanted: usize,
    ) -> Result<Vec<Map>, Error> {
        let is_own = |solution: &&Solution| {
            let device = device(&solution.hardware_predicate, Device::new("", compute_units));
            !is_library
                || (i64::from(solution.index) == self.first.index
                    && device.architecture == self.architecture())
        };
        let Some(example) = selector.solutions()?.into_iter().find(is_own) else {
            return Ok(Vec::new());
        };
        let device = device(
            &example.hardware_predicate,
            Device::new(self.architecture(), compute_units),
        );
        let mut counts: BTreeMap<[u64; 2], usize> = BTreeMap::new();
        self.rows
            .iter()
            .filter_map(|row| depth(row))
            .for_each(|depth| *counts.entry(depth).or_default() += 1);
        let mut depths: Vec<_> = if counts.is_empty() {
            vec![USUAL_DEPTH]
        } else {
            counts.keys().copied().collect()
        };
        depths.sort_by_key(|depth| Reverse((counts.get(depth), *depth)));
        depths.truncate(wanted.clamp(1, MAX_DEPTHS));
        let query = Query::served_by(example);
        depths
            .into_iter()
            .map(|depth| self.map(selector, is_library, &device, query.clone(), depth))
            .collect()
    }

    fn map(
        &self,
        selector: &Selector,
        is_library: bool,
        device: &Device<'_>,
        mut query: Query,
        [k, batch]: [u64; 2],
    ) -> Result<Map, Error> {
        let rows: Vec<_> = self
            .rows
            .iter()
            .copied()
            .filter(|row| depth(row) == Some([k, batch]))
            .collect();
        let mut map = Map {
            title: format!(
                "{}, K {k}, batch {batch}, on {} with {} CUs",
                self.first.problem, device.architecture, device.compute_units
            ),
            ms: axis(&rows, "m"),
            ns: axis(&rows, "n"),
            cells: Vec::new(),
            tuned: rows
                .iter()
                .filter_map(|row| Some([values(row, "m").next()?, values(row, "n").next()?]))
                .collect(),
            legend: Vec::new(),
            is_estimate: false,
        };
        for &n in &map.ns {
            let mut line = Vec::new();
            for &m in &map.ms {
                (query.m, query.n, query.k, query.batch) = (m, n, k, batch);
                let answer = selector.answer(device, &query, 1)?;
                map.is_estimate |= answer.certain < answer.solutions.len();
                line.push(
                    answer
                        .solutions
                        .first()
                        .map(|solution| place_in(&mut map.legend, solution, is_library)),
                );
            }
            map.cells.push(line);
        }
        Ok(map)
    }
}

fn place_in(legend: &mut Vec<Winner>, solution: &Solution, is_library: bool) -> usize {
    let mapping = &solution.size_mapping;
    let sides: Vec<_> = mapping
        .macro_tile
        .iter()
        .take(2)
        .chain([&mapping.depth_u])
        .map(u64::to_string)
        .collect();
    let index = solution
        .library_logic_index
        .filter(|_| !is_library)
        .unwrap_or(solution.index);
    let winner = Winner {
        index,
        tile: sides.join("x"),
        name: solution.name.clone(),
    };
    legend
        .iter()
        .position(|known| *known == winner)
        .unwrap_or_else(|| {
            legend.push(winner);
            legend.len() - 1
        })
}

fn axis(rows: &[&Row], dimension: &str) -> Vec<u64> {
    let tuned: BTreeSet<_> = rows.iter().flat_map(|row| values(row, dimension)).collect();
    let spread = tuned
        .iter()
        .copied()
        .step_by(tuned.len().div_ceil(MAX_TUNED_TICKS).max(1));
    spread
        .chain((0..=LARGEST_POWER).map(|power| 1 << power))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// `assumed` with what a hardware predicate says about the device.
fn device<'s>(predicate: &'s Predicate, mut assumed: Device<'s>) -> Device<'s> {
    match predicate {
        Predicate::AMDGPU { value } => return device(value, assumed),
        Predicate::And { value } => {
            return value
                .iter()
                .fold(assumed, |assumed, each| device(each, assumed));
        }
        Predicate::Or { value } => {
            return value
                .first()
                .map_or(assumed, |first| device(first, assumed));
        }
        Predicate::Processor { value } => assumed.architecture = value,
        Predicate::CUCount { value } => assumed.compute_units = value.unsigned_abs(),
        Predicate::PciChipId { value } => assumed.chip_id = u16::try_from(*value).ok(),
        _ => {}
    }
    assumed
}
