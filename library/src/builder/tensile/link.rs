//! Joining units into library files.

use std::collections::HashMap;
use std::io;

use gemmsmith_schema::wire;
use gemmsmith_target::Target;

use super::super::indices::{fitted, own_indices};
use super::super::link::{Content, Plan};
use super::super::tree::{Leaves, group};
use super::super::{Layout, Options};
use super::naming::Variation;
use super::record::Records;
use super::tree;
use super::unit::Unit;
use crate::Error;
use crate::installed::name;

/// The logic files of a build, with their solutions numbered.
#[derive(Default)]
pub(in crate::builder) struct Linked {
    pub units: Vec<Unit>,
    variation: Variation,
}

impl Linked {
    pub fn new(mut units: Vec<Unit>, options: &Options) -> Result<Self, Error> {
        let layout = options.layout;
        number(&mut units, layout)?;
        let mut variation = Variation::default();
        variation.is_full = options.full_names;
        // Upstream's first solution, whose keys decide what a name may list, is an architecture's.
        let is_first = |unit: &&Unit| layout == Layout::Single || !unit.device.is_fallback();
        let (first, last): (Vec<_>, Vec<_>) = units.iter().partition(is_first);
        for unit in first.into_iter().chain(last) {
            variation.extend(&unit.variation);
        }
        Ok(Self { units, variation })
    }

    /// Whether any logic serves this architecture.
    pub fn covers(&self, architecture: &str) -> bool {
        let mut devices = self.units.iter().map(|unit| &unit.device);
        devices.any(|device| device.is_fallback() || device.architecture == architecture)
    }

    pub fn for_each_solution(
        &self,
        unit: usize,
        mut visit: impl FnMut(&wire::Solution) -> io::Result<()>,
    ) -> io::Result<()> {
        let unit = &self.units[unit];
        let mut records = Records::new(&unit.problem, &self.variation);
        let mut solutions = unit.solutions.iter().zip(&unit.indices);
        solutions.try_for_each(|(solution, &index)| visit(records.of(solution, index)))
    }

    /// Every architecture's master ends with the fallback's row, and all share its lazy files.
    pub fn plan_files(&self, options: &Options) -> Result<Vec<Plan>, Error> {
        let plan = |stem: &str, is_master, holds: &[&Unit], tree| Plan {
            folder: String::new(),
            name: name::file(stem, false),
            is_master,
            content: Content::Library {
                units: holds
                    .iter()
                    .filter_map(|unit| self.units.element_offset(unit))
                    .collect(),
                tree,
            },
        };
        let (all, layout): (Vec<_>, _) = (self.units.iter().collect(), options.layout);
        if layout == Layout::Single {
            let tree = tree::master(&all, Leaves::Tables)?;
            return Ok(vec![plan(&name::master(layout, ""), true, &all, tree)]);
        }
        let add_children = |units: &[&Unit], plans: &mut Vec<Plan>| {
            let children = group(units, tree::stem).into_iter();
            for (stem, child) in children.filter(|_| layout == Layout::Lazy) {
                plans.push(plan(&stem, false, &child, tree::tables(&child)?));
            }
            Ok::<_, Error>(())
        };
        let (fallback, own): (Vec<&Unit>, Vec<&Unit>) =
            all.iter().partition(|unit| unit.device.is_fallback());
        let mut libraries = group(&own, |unit| unit.device.architecture.as_str());
        for architecture in wanted(options).into_iter().filter(|_| !fallback.is_empty()) {
            if libraries.iter().all(|(name, _)| *name != architecture) {
                libraries.push((architecture, Vec::new()));
            }
        }
        let mut plans = Vec::new();
        add_children(&fallback, &mut plans)?;
        for (architecture, mut members) in libraries {
            add_children(&members, &mut plans)?;
            members.extend(&fallback);
            let (holds, leaves) = match layout {
                Layout::Lazy => (&[][..], Leaves::Placeholders),
                _ => (&members[..], Leaves::Tables),
            };
            let tree = tree::master(&members, leaves)?;
            plans.push(plan(&name::master(layout, architecture), true, holds, tree));
        }
        Ok(plans)
    }
}

/// Those asked for, or else all that rocBLAS builds.
fn wanted(options: &Options) -> Vec<&str> {
    if !options.architectures.is_empty() {
        return options.architectures.iter().map(String::as_str).collect();
    }
    let built = Target::ALL
        .iter()
        .filter(|target| target.in_rocblas.is_some());
    built.map(|target| target.name).collect()
}

/// In one file for all, the first logic keeps its own indices and the others follow it.
fn number(units: &mut [Unit], layout: Layout) -> Result<(), Error> {
    let mut next_free = HashMap::new();
    for (position, unit) in units.iter_mut().enumerate() {
        let is_single = layout == Layout::Single;
        let first = if is_single {
            0
        } else {
            unit.device.first_index()
        };
        let free = next_free.entry(first).or_insert(first);
        let indices = if is_single && position == 0 {
            own_indices(unit.solutions.iter().map(|solution| solution.written_index))
        } else {
            (*free..).take(unit.solutions.len()).collect()
        };
        *free = indices.iter().map(|index| index + 1).fold(*free, i64::max);
        unit.indices = fitted(indices, &unit.path)?;
    }
    Ok(())
}
