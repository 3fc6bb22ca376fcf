//! Which solution serves which M and N, by asking the selector.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::summary::Tally;
use super::{Catalog, Kind, Row, Summary};
use crate::Error;
use crate::select::{Device, Query, Selector};
use crate::wire::{Predicate, Solution, Wire};

/// The most maps on a page.
const MAX_MAPS: usize = 128;
/// The most values of K and batch for one problem type.
const MAX_DEPTHS: usize = 8;
/// The most tuned sizes on an axis.
const MAX_TUNED_TICKS: usize = 32;
/// The axes hold the powers of two up to this.
const LARGEST_POWER: u32 = 16;
/// K and batch where a table names none.
const USUAL_DEPTH: [u64; 2] = [1024, 1];

/// Which solution serves each M and N, at one K and batch.
#[non_exhaustive]
pub struct Map {
    /// The problem type, K, batch and device.
    pub title: String,
    /// The values of M, ascending.
    pub ms: Vec<u64>,
    /// The values of N, ascending.
    pub ns: Vec<u64>,
    /// For each N, for each M, a position in `legend`.
    pub cells: Vec<Vec<Option<usize>>>,
    /// The M and N that have a row.
    pub tuned: BTreeSet<[u64; 2]>,
    /// The solutions that serve a cell.
    pub legend: Vec<Winner>,
    /// Whether the runtime ranks some of these with a model that is only estimated here.
    pub is_estimate: bool,
}

/// A solution in a legend.
#[derive(PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Winner {
    pub index: i32,
    pub tile: String,
    pub name: String,
}

/// A file's summary, and what there is to map.
pub struct Coverage<'c> {
    catalog: &'c Catalog<'c>,
    /// The file's figures.
    pub summary: Summary,
    /// The problem types that get maps.
    pub families: Vec<Family>,
    /// How many more there are.
    pub left_out: usize,
}

/// One problem type on one kind of device.
pub struct Family {
    hardware: String,
    problem: String,
    /// The parts of the catalog that have solutions of it.
    parts: BTreeSet<usize>,
}

/// What a family's maps are drawn from.
struct Drawing<'d> {
    selector: &'d Selector,
    kind: Kind,
    problem: &'d str,
    rows: Vec<Row>,
}

impl<'c> Coverage<'c> {
    /// Goes through `catalog` and its lazy children.
    pub fn of(catalog: &'c Catalog<'c>) -> Result<Self, Error> {
        let mut tally = Tally::default();
        let mut parts: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        catalog.for_each_part(|part| {
            tally.add(part);
            for entry in &part.solutions {
                let family = (entry.hardware.clone(), entry.problem.clone());
                parts.entry(family).or_default().insert(entry.part);
            }
        })?;
        let left_out = parts.len().saturating_sub(MAX_MAPS);
        let families = parts.into_iter().take(MAX_MAPS);
        Ok(Self {
            catalog,
            summary: tally.summary(catalog.kind),
            families: families
                .map(|((hardware, problem), parts)| Family {
                    hardware,
                    problem,
                    parts,
                })
                .collect(),
            left_out,
        })
    }

    /// A map for each of the family's commonest K and batch. Only its own children are read again.
    pub fn maps(
        &self,
        family: &Family,
        selector: &Selector,
        compute_units: u32,
    ) -> Result<Vec<Map>, Error> {
        let mut drawing = Drawing {
            selector,
            kind: self.catalog.kind,
            problem: &family.problem,
            rows: Vec::new(),
        };
        let mut first = None;
        for &number in &family.parts {
            let found = match number.checked_sub(1).map(|at| &self.catalog.children()[at]) {
                Some(child) => family.gather(&child.catalog()?, &mut drawing.rows),
                None => family.gather(self.catalog, &mut drawing.rows),
            };
            first = first.or(found?);
        }
        // Logic has one family, whose solutions the selector has built.
        let example = match &first {
            Some(first) => Some(first),
            None => selector.solutions()?.first().copied(),
        };
        let Some(example) = example else {
            return Ok(Vec::new());
        };
        let device = device(
            &example.hardware_predicate,
            Device::new(family.architecture(), compute_units),
        );
        let wanted = MAX_MAPS / (self.families.len() + self.left_out);
        let query = Query::served_by(example);
        let depths = commonest_depths(&drawing.rows, wanted.clamp(1, MAX_DEPTHS));
        depths
            .into_iter()
            .map(|depth| drawing.map(&device, query.clone(), depth))
            .collect()
    }
}

impl Family {
    /// The architecture that it is for.
    pub fn architecture(&self) -> &str {
        self.hardware.split(' ').next().unwrap_or_default()
    }

    /// Adds its rows in `part` to `rows`, and gives its first solution there if that is a library.
    fn gather(&self, part: &Catalog<'_>, rows: &mut Vec<Row>) -> Result<Option<Solution>, Error> {
        let entries = part.solutions.iter();
        let is_own: Vec<_> = entries
            .map(|entry| entry.hardware == self.hardware && entry.problem == self.problem)
            .collect();
        let all = part.tables.iter().flat_map(|table| &table.rows);
        rows.extend(all.filter(|row| is_own[row.solution]).cloned());
        let Some((files, first)) = part.files().zip(is_own.iter().position(|&is_own| is_own))
        else {
            return Ok(None);
        };
        let solution = Solution::from_bytes(files.solution(first).bytes());
        solution
            .map(Some)
            .map_err(|error| Error::about(files.path_of(first), error))
    }
}

fn commonest_depths(rows: &[Row], wanted: usize) -> Vec<[u64; 2]> {
    let mut counts: BTreeMap<[u64; 2], usize> = BTreeMap::new();
    for depth in rows.iter().filter_map(depth) {
        *counts.entry(depth).or_default() += 1;
    }
    if counts.is_empty() {
        return vec![USUAL_DEPTH];
    }
    let mut depths: Vec<_> = counts.keys().copied().collect();
    depths.sort_by_key(|depth| Reverse((counts[depth], *depth)));
    depths.truncate(wanted);
    depths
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

impl Drawing<'_> {
    fn map(
        &self,
        device: &Device<'_>,
        mut query: Query,
        [k, batch]: [u64; 2],
    ) -> Result<Map, Error> {
        let rows: Vec<_> = self
            .rows
            .iter()
            .filter(|row| depth(row) == Some([k, batch]))
            .collect();
        let mut map = Map {
            title: format!(
                "{}, K {k}, batch {batch}, on {} with {} CUs",
                self.problem, device.architecture, device.compute_units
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
                let answer = self.selector.answer(device, &query, 1)?;
                map.is_estimate |= answer.certain < answer.solutions.len();
                line.push(
                    answer
                        .solutions
                        .first()
                        .map(|solution| place_in(&mut map.legend, solution, self.kind)),
                );
            }
            map.cells.push(line);
        }
        Ok(map)
    }
}

fn place_in(legend: &mut Vec<Winner>, solution: &Solution, kind: Kind) -> usize {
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
        .filter(|_| kind == Kind::Logic)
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
