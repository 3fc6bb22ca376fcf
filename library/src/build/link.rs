//! Joining units into library files.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;

use gemmsmith_schema::msgpack::Writer;
use gemmsmith_schema::wire::{self, Map, Node, Predicate, Wire};

use super::naming::{Naming, problem_name};
use super::problem::Problem;
use super::tree::{self, Leaves, group};
use super::unit::Unit;
use super::{Layout, Options, predicates};
use crate::Error;

/// Libraries that are ready to be written. Nothing about them can fail any more.
pub struct Build {
    units: Vec<Unit>,
    naming: Naming,
    plans: Vec<Plan>,
    conversions: u64,
    passed_over: Vec<PathBuf>,
}

struct Plan {
    name: String,
    /// The units whose solutions the file holds.
    units: Vec<usize>,
    tree: Node,
}

/// One `.dat` file of a build.
#[derive(Clone, Copy)]
pub struct LibraryFile<'b> {
    build: &'b Build,
    plan: &'b Plan,
}

impl Build {
    pub(super) fn link(
        mut units: Vec<Unit>,
        passed_over: Vec<PathBuf>,
        options: &Options,
    ) -> Result<Self, Error> {
        assign_indices(&mut units, options.layout)?;
        Ok(Self {
            naming: Naming::new(
                units
                    .iter()
                    .flat_map(|unit| &unit.solutions)
                    .map(|solution| &solution.name),
            ),
            plans: plan_files(&units, options.layout)?,
            conversions: units.iter().map(|unit| unit.conversions).sum::<u64>()
                + options.custom_kernels.conversions(),
            units,
            passed_over,
        })
    }

    /// The files, each before any that refers to it.
    pub fn files(&self) -> Vec<LibraryFile<'_>> {
        self.plans
            .iter()
            .map(|plan| LibraryFile { build: self, plan })
            .collect()
    }

    /// How many logic files went in.
    pub fn logic_files(&self) -> usize {
        self.units.len()
    }

    /// How many solutions they hold.
    pub fn solutions(&self) -> usize {
        self.units.iter().map(|unit| unit.solutions.len()).sum()
    }

    /// How many values had a wrong type and were converted.
    pub fn conversions(&self) -> u64 {
        self.conversions
    }

    /// The files that were YAML of another kind.
    pub fn passed_over(&self) -> &[PathBuf] {
        &self.passed_over
    }
}

/// The first file of a library keeps its own indices. Each later one is numbered from after that
/// library's highest, or from where the last such file of any library ended.
fn assign_indices(units: &mut [Unit], layout: Layout) -> Result<(), Error> {
    let mut next_free: HashMap<String, i64> = HashMap::new();
    let mut counter = 0;
    for unit in units {
        let library = if layout == Layout::Single {
            String::new()
        } else {
            unit.architecture.clone()
        };
        let indices = match next_free.get(&library) {
            None => own_indices(unit),
            Some(&free) => {
                let first = free.max(counter);
                counter = first + unit.solutions.len() as i64;
                (first..counter).collect()
            }
        };
        let free = next_free.entry(library).or_insert(0);
        *free = indices.iter().map(|index| index + 1).fold(*free, i64::max);
        let fitted = indices
            .into_iter()
            .map(i32::try_from)
            .collect::<Result<_, _>>();
        unit.indices = fitted.map_err(|_| {
            Error::about(
                &unit.path,
                "solution indices run past the range of an int32",
            )
        })?;
    }
    Ok(())
}

/// A missing or repeated index becomes the next above all others.
fn own_indices(unit: &Unit) -> Vec<i64> {
    let written = || {
        unit.solutions
            .iter()
            .map(|solution| solution.written_index.map(i64::from))
    };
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

fn plan_files(units: &[Unit], layout: Layout) -> Result<Vec<Plan>, Error> {
    let all: Vec<&Unit> = units.iter().collect();
    let plan = |stem: &str, holds: &[&Unit], tree| {
        let units = holds
            .iter()
            .filter_map(|unit| units.element_offset(unit))
            .collect();
        Plan {
            name: format!("{stem}.dat"),
            units,
            tree,
        }
    };
    let mut plans = Vec::new();
    if layout == Layout::Single {
        plans.push(plan(
            "TensileLibrary",
            &all,
            tree::master(&all, Leaves::Tables)?,
        ));
        return Ok(plans);
    }
    for (architecture, members) in group(&all, |unit| &unit.architecture) {
        if layout == Layout::Separate {
            plans.push(plan(
                &format!("TensileLibrary_{architecture}"),
                &members,
                tree::master(&members, Leaves::Tables)?,
            ));
            continue;
        }
        for (stem, child) in group(&members, tree::stem) {
            plans.push(plan(&stem, &child, tree::tables(&child)?));
        }
        plans.push(plan(
            &format!("TensileLibrary_lazy_{architecture}"),
            &[],
            tree::master(&members, Leaves::Placeholders)?,
        ));
    }
    Ok(plans)
}

impl<'b> LibraryFile<'b> {
    /// The file's name.
    pub fn name(&self) -> &'b str {
        &self.plan.name
    }

    /// Writes the file, one solution at a time, since a library can be larger than memory should be.
    pub fn write(&self, sink: &mut impl Write) -> io::Result<()> {
        let units = || self.plan.units.iter().map(|&unit| &self.build.units[unit]);
        let mut out = Writer::default();
        out.map(2);
        out.str("solutions");
        out.list(units().map(|unit| unit.solutions.len()).sum());
        for unit in units() {
            self.for_each_solution(unit, |solution| {
                solution.encode(&mut out);
                out.drain_into(sink)
            })?;
        }
        out.entry("library", &self.plan.tree);
        out.drain_into(sink)
    }

    fn for_each_solution(
        &self,
        unit: &Unit,
        mut visit: impl FnMut(&wire::Solution) -> io::Result<()>,
    ) -> io::Result<()> {
        // One kernel serves plain and grouped problems.
        let problem_names = [
            problem_name(&unit.problem),
            problem_name(&Problem {
                grouped: false,
                ..unit.problem.clone()
            }),
        ];
        let shared = predicates::of_file(&unit.problem);
        let mut record = wire::Solution {
            problem_type: unit.problem.to_wire(),
            hardware_predicate: predicates::hardware(&unit.architecture, unit.compute_units),
            ideals: Some(Map::default()),
            linear_model: Some(Map::default()),
            ..wire::Solution::default()
        };
        for (solution, &index) in unit.solutions.iter().zip(&unit.indices) {
            [record.name, record.kernel_name] =
                self.build.naming.names(&solution.name, &problem_names);
            record.problem_predicate = Predicate::And {
                value: [&solution.assertions[..], &shared, &solution.limits].concat(),
            };
            record.size_mapping.clone_from(&solution.size_mapping);
            record.internal_args_support.clone_from(&solution.support);
            record.debug_kernel = solution.debug_kernel;
            record.library_logic_index = Some(solution.written_index.unwrap_or(-1));
            record.index = index;
            visit(&record)?;
        }
        Ok(())
    }
}
