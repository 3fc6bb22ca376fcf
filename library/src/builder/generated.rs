//! The values of a solution that upstream learns by generating its kernel.

use std::collections::HashMap;
use std::path::Path;

use gemmsmith_schema::Format;
use gemmsmith_schema::wire::SizeMapping;
use rayon::prelude::*;

use super::link::Build;
use super::naming::problem_names;
use crate::Error;
use crate::installed::{File, Installation, Value, name};

/// One work group fits on a compute unit, or the kernel could not be launched at all.
const SAFE_OCCUPANCY: i32 = 1;

/// How many solutions have their generated values from each source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GeneratedOrigins {
    /// From the same kernel in an installed library.
    pub installed: usize,
    /// As their logic stores them.
    pub logic: usize,
    /// From nowhere.
    pub safe: usize,
}

#[derive(Clone, Copy)]
struct Generated {
    occupancy: i32,
    loop_clocks: i32,
}

type ByKernel = HashMap<String, Generated>;

impl Build {
    /// Gives each solution the generated values that its kernel has in `installed`, if it is there.
    pub fn take_generated_values(
        &mut self,
        installed: Option<&Installation>,
    ) -> Result<GeneratedOrigins, Error> {
        let mut origins = GeneratedOrigins::default();
        let mut by_target: HashMap<String, ByKernel> = HashMap::new();
        for unit in &mut self.units {
            let target = &unit.hardware.target;
            if let Some(installed) = installed
                && !by_target.contains_key(target)
            {
                by_target.insert(target.clone(), read_target(installed, target)?);
            }
            let known = by_target.get(target);
            let problem_names = problem_names(&unit.problem);
            for solution in &mut unit.solutions {
                let found = known.and_then(|known| {
                    let [_, kernel] = self.naming.names(&solution.name, &problem_names);
                    known.get(&kernel)
                });
                let mapping = &mut solution.size_mapping;
                if let Some(found) = found {
                    mapping.cu_occupancy = Some(found.occupancy);
                    mapping.math_clocks_unrolled_loop = Some(found.loop_clocks);
                    origins.installed += 1;
                } else if mapping.cu_occupancy >= Some(SAFE_OCCUPANCY) {
                    origins.logic += 1;
                } else {
                    origins.safe += 1;
                }
            }
        }
        Ok(origins)
    }
}

/// Replaces an unknown occupancy, unless the loader promises to do so.
pub(super) fn make_safe(mapping: &mut SizeMapping, runtime: Format) {
    if let Some(occupancy) = &mut mapping.cu_occupancy
        && !runtime.clamps_occupancy
    {
        *occupancy = SAFE_OCCUPANCY.max(*occupancy);
    }
}

/// The kernels of the master for `target` and of the lazy files beside it.
fn read_target(installed: &Installation, target: &str) -> Result<ByKernel, Error> {
    let Some(master) = installed.master(target) else {
        return Ok(ByKernel::new());
    };
    let architecture = gemmsmith_target::name::architecture(target);
    let ending = format!("_{architecture}");
    let mut files = installed.beside(&master).files();
    files.retain(|file| {
        *file == master || (name::is_library(file) && name::stem(file).ends_with(&ending))
    });
    let kernels: Result<Vec<_>, _> = files
        .par_iter()
        .map(|file| read_file(installed, file, architecture))
        .collect();
    Ok(kernels?.into_iter().flatten().collect())
}

fn read_file(installed: &Installation, path: &Path, architecture: &str) -> Result<ByKernel, Error> {
    let file = File::parse(path, installed.read(path)?)?;
    let processor = gemmsmith_target::name::processor(architecture);
    // In a library of several architectures, a hand-written kernel has one name for all of them.
    let own = file.solutions().filter(|solution| {
        solution
            .get("hardwarePredicate")
            .is_some_and(|predicate| names_processor(predicate, processor))
    });
    Ok(own.filter_map(read_solution).collect())
}

fn names_processor(predicate: Value<'_>, processor: &str) -> bool {
    let mut open = vec![predicate];
    while let Some(value) = open.pop() {
        if value.is(processor) {
            return true;
        }
        open.extend(value.get("value"));
        open.extend(value.items().into_iter().flatten());
    }
    false
}

fn read_solution(solution: Value<'_>) -> Option<(String, Generated)> {
    let mapping = solution.get("sizeMapping")?;
    let int = |key| i32::try_from(mapping.get(key)?.int()?).ok();
    let generated = Generated {
        occupancy: int("CUOccupancy").filter(|&count| count >= SAFE_OCCUPANCY)?,
        loop_clocks: int("MathClocksUnrolledLoop")?,
    };
    Some((solution.get("kernelName")?.text().into_owned(), generated))
}
