//! The maps of a whole library: for which GPUs, and at which K and batch.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::map::{MAX_OTHER_TICKS, Map, is_always_a_tick};
use super::support::Support;
use super::survey::Family;
use super::{ProblemKind, Survey, Transposes};
use crate::Error;
use crate::select::{Device, Query, Selector};

/// The most values of K and batch that are chosen for one problem type.
const MAX_DEPTHS: usize = 6;
/// K and batch where a table names none.
const USUAL_DEPTH: [u64; 2] = [1024, 1];

/// What a user chose. The tables decide the rest.
#[derive(Default)]
pub struct Choice<'c> {
    /// The GPU that stands for the rows of its architecture that name no count of units.
    pub device: Option<Device<'c>>,
    /// The values of K.
    pub ks: &'c [u64],
    /// The products in a batch.
    pub batch: Option<u64>,
}

/// The maps of one problem type on one GPU.
#[non_exhaustive]
pub struct Sheet<'s> {
    /// The GPU.
    pub device: Device<'s>,
    /// Its types and features.
    pub kind: &'s ProblemKind,
    /// What it does to A and B.
    pub transposes: Transposes,
    /// How it is served with all its features.
    pub support: Support,
    /// The maps, that of the most rows first.
    pub maps: Vec<Map>,
    /// How many values of K and batch its tables have.
    pub depths: usize,
}

/// A sheet for each problem type of `survey`, in the order of GPUs, kinds and transposes.
pub fn sheets<'s>(
    survey: &'s Survey,
    selector: &mut Selector,
    choice: &Choice<'s>,
) -> Result<Vec<Sheet<'s>>, Error> {
    let mut merged: BTreeMap<_, (Device<'_>, Vec<&Family>)> = BTreeMap::new();
    for family in &survey.families {
        let own = family.chip.device(&survey.chips);
        let device = match choice.device {
            Some(chosen) if chosen.architecture != own.architecture => continue,
            Some(chosen) if family.chip.compute_units.is_none() => Device {
                chip_id: own.chip_id.or(chosen.chip_id),
                is_apu: own.is_apu || chosen.is_apu,
                ..chosen
            },
            _ => own,
        };
        let key = (
            family.kind.types,
            family.transposes,
            &family.kind,
            order(&device),
        );
        merged
            .entry(key)
            .or_insert((device, Vec::new()))
            .1
            .push(family);
    }
    let (mut sheets, mut loaded) = (Vec::new(), None);
    for ((types, transposes, ..), (device, families)) in merged {
        if loaded.replace((types, transposes)) != Some((types, transposes)) {
            selector.unload_children();
        }
        sheets.push(sheet(selector, device, &families, choice)?);
    }
    sheets.sort_by_key(|sheet| {
        let is_other = choice.device != Some(sheet.device);
        (is_other, order(&sheet.device), sheet.kind, sheet.transposes)
    });
    Ok(sheets)
}

fn order<'d>(device: &Device<'d>) -> (&'d str, Reverse<u32>, Option<u16>, bool) {
    let units = Reverse(device.compute_units);
    (device.architecture, units, device.chip_id, device.is_apu)
}

fn sheet<'s>(
    selector: &Selector,
    device: Device<'s>,
    families: &[&'s Family],
    choice: &Choice<'_>,
) -> Result<Sheet<'s>, Error> {
    let first = families[0];
    let mut rows: BTreeMap<[u64; 2], usize> = BTreeMap::new();
    for (&depth, own) in families.iter().flat_map(|family| &family.depths) {
        if depth[0] > 0 {
            *rows.entry(depth).or_default() += own.rows;
        }
    }
    let draw = |depth @ [k, batch]: [u64; 2]| {
        let query = Query {
            k,
            batch,
            workspace: selector.usual_workspace(&device),
            ..first.query.clone()
        };
        let ticks = [0, 1].map(|side| ticks(families, depth, side));
        Map::draw(selector, &device, &query, ticks)
    };
    let maps = depths(&rows, choice).into_iter().map(draw);
    Ok(Sheet {
        maps: maps.collect::<Result<_, _>>()?,
        support: Support::of(selector, &device, &first.query),
        device,
        kind: &first.kind,
        transposes: first.transposes,
        depths: rows.len(),
    })
}

fn depths(rows: &BTreeMap<[u64; 2], usize>, choice: &Choice<'_>) -> Vec<[u64; 2]> {
    let batch = choice.batch.unwrap_or(1);
    if !choice.ks.is_empty() {
        let ks = BTreeSet::from_iter(choice.ks);
        return ks.into_iter().map(|&k| [k, batch]).collect();
    }
    let mut depths = Vec::from_iter(rows.keys().copied());
    depths.retain(|depth| choice.batch.is_none_or(|batch| batch == depth[1]));
    // Grids have as many rows at each K, and their extremes say least about real work.
    let oddness = |[k, batch]: [u64; 2]| (batch, k.ilog2().abs_diff(USUAL_DEPTH[0].ilog2()));
    depths.sort_by_key(|&depth| (Reverse(rows[&depth]), oddness(depth), Reverse(depth)));
    depths.truncate(MAX_DEPTHS);
    if depths.is_empty() {
        depths.push([USUAL_DEPTH[0], batch]);
    }
    depths
}

/// The sizes with the most rows, spread evenly among equals.
fn ticks(families: &[&Family], depth: [u64; 2], side: usize) -> BTreeSet<u64> {
    let mut rows: BTreeMap<u64, usize> = BTreeMap::new();
    let depths = families
        .iter()
        .filter_map(|family| family.depths.get(&depth));
    for (&size, count) in depths.flat_map(|depth| &depth.sides[side]) {
        *rows.entry(size).or_default() += count;
    }
    rows.retain(|&size, _| size > 0 && !is_always_a_tick(size));
    let mut sizes = Vec::from_iter(rows.into_iter().enumerate());
    let step = sizes.len().div_ceil(MAX_OTHER_TICKS);
    sizes.sort_by_key(|&(rank, (_, rows))| (Reverse(rows), rank % step));
    let kept = sizes.into_iter().take(MAX_OTHER_TICKS);
    kept.map(|(_, (size, _))| size).collect()
}
