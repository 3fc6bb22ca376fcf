//! Numbering the solutions of a build.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use gemmsmith_target::Mapping;

use super::unit::Unit;
use super::{Layout, Options, tree};
use crate::Error;

pub(super) fn assign(units: &mut [Unit], options: &Options) -> Result<(), Error> {
    match options.runtime.mapping {
        Mapping::None => by_arrival(units, options.layout),
        Mapping::Shared | Mapping::ForEachArchitecture => by_file(units),
    }
}

/// From 0, so that each lazy file holds one run of indices, as the Mapping needs.
fn by_file(units: &mut [Unit]) -> Result<(), Error> {
    units.sort_by_cached_key(|unit| (unit.hardware.target.clone(), tree::stem(unit)));
    let mut next = 0;
    for unit in units {
        let first = next;
        next += unit.solutions.len() as i64;
        number(unit, (first..next).collect())?;
    }
    Ok(())
}

fn number(unit: &mut Unit, indices: Vec<i64>) -> Result<(), Error> {
    unit.indices = fitted(indices, &unit.path)?;
    Ok(())
}

/// The indices of the solutions in `path`, as a library holds them.
pub(super) fn fitted(indices: Vec<i64>, path: &Path) -> Result<Vec<i32>, Error> {
    let fitted: Result<_, _> = indices.into_iter().map(i32::try_from).collect();
    fitted.map_err(|_| Error::about(path, "solution indices run past the range of an int32"))
}

/// The first file of a library keeps its own indices. Each later one is numbered from after that
/// library's highest, or from where the last such file of any library ended.
fn by_arrival(units: &mut [Unit], layout: Layout) -> Result<(), Error> {
    let mut next_free: HashMap<String, i64> = HashMap::new();
    let mut counter = 0;
    for unit in units {
        let library = if layout == Layout::Single {
            String::new()
        } else {
            unit.hardware.architecture.clone()
        };
        let indices = match next_free.get(&library) {
            None => own_indices(unit.solutions.iter().map(|each| each.written_index)),
            Some(&free) => {
                let first = free.max(counter);
                counter = first + unit.solutions.len() as i64;
                (first..counter).collect()
            }
        };
        let free = next_free.entry(library).or_insert(0);
        *free = indices.iter().map(|index| index + 1).fold(*free, i64::max);
        number(unit, indices)?;
    }
    Ok(())
}

/// A missing or repeated index becomes the next above all others.
pub(super) fn own_indices(written: impl Iterator<Item = Option<i32>> + Clone) -> Vec<i64> {
    let written = || written.clone().map(|index| index.map(i64::from));
    let mut highest = written().flatten().max().unwrap_or(-1);
    let mut seen = HashSet::new();
    let mut fresh = || {
        highest += 1;
        highest
    };
    written()
        .map(|index| {
            index
                .filter(|&index| seen.insert(index))
                .unwrap_or_else(&mut fresh)
        })
        .collect()
}
