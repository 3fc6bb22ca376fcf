//! Joining units into library files.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use gemmsmith_schema::Format;
use gemmsmith_schema::wire::Node;
use gemmsmith_schema::yaml::Lines;
use gemmsmith_target::name::processor;
use gemmsmith_target::{Mapping, Target};

use super::naming::Naming;
use super::output::LibraryFile;
use super::table::Table;
use super::tree::{self, Leaves, group};
use super::unit::Unit;
use super::{Layout, Options, indices, tensile};
use crate::installed::name;
use crate::logic::TableKind;
use crate::{Error, read_source};

/// Libraries that are ready to be written. Nothing about them can fail any more.
pub struct Build {
    pub(super) units: Vec<Unit>,
    pub(super) naming: Naming,
    /// The units of a build for rocBLAS, which has no others.
    pub(super) classic: tensile::Linked,
    plans: Vec<Plan>,
    conversions: u64,
    passed_over: Vec<Error>,
    has_full_names: bool,
}

pub(super) struct Plan {
    pub folder: String,
    pub name: String,
    pub is_master: bool,
    pub content: Content,
}

pub(super) enum Content {
    Library {
        /// The units whose solutions the file holds.
        units: Vec<usize>,
        tree: Node,
    },
    /// The lowest index of each lazy file, with its stem.
    Mapping(Vec<(i32, String)>),
}

impl Build {
    pub(super) fn link(
        mut units: Vec<Unit>,
        passed_over: Vec<Error>,
        options: &Options,
    ) -> Result<Self, Error> {
        indices::assign(&mut units, options)?;
        Ok(Self {
            naming: Naming::new(
                options.runtime,
                options.full_names,
                units
                    .iter()
                    .flat_map(|unit| &unit.solutions)
                    .map(|solution| &solution.name),
            ),
            plans: plan_files(&units, options)?,
            conversions: units.iter().map(|unit| unit.conversions).sum::<u64>()
                + options.custom_kernels.conversions(),
            units,
            classic: tensile::Linked::default(),
            passed_over,
            has_full_names: options.full_names,
        })
    }

    pub(super) fn link_classic(
        units: Vec<tensile::Unit>,
        passed_over: Vec<Error>,
        options: &Options,
    ) -> Result<Self, Error> {
        let classic = tensile::Linked::new(units, options)?;
        Ok(Self {
            units: Vec::new(),
            naming: Naming::new(options.runtime, options.full_names, std::iter::empty()),
            plans: classic.plan_files(options)?,
            conversions: classic.units.iter().map(|unit| unit.conversions).sum(),
            classic,
            passed_over,
            has_full_names: options.full_names,
        })
    }

    /// Each logic file, with the indices of its solutions.
    pub(super) fn indices(&self) -> impl Iterator<Item = (&Path, &[i32])> {
        let own = self.units.iter().map(|unit| (&*unit.path, &*unit.indices));
        let classic = self.classic.units.iter();
        own.chain(classic.map(|unit| (&*unit.path, &*unit.indices)))
    }

    /// The files, each before any that refers to it.
    pub fn files(&self) -> Vec<LibraryFile<'_>> {
        self.plans
            .iter()
            .map(|plan| LibraryFile { build: self, plan })
            .collect()
    }

    /// Whether any logic was for this architecture, or stepping of one.
    pub fn covers(&self, architecture: &str) -> bool {
        let mut all = self.units.iter().map(|unit| &unit.hardware);
        all.any(|hardware| hardware.architecture == architecture || hardware.target == architecture)
            || self.classic.covers(architecture)
    }

    pub(crate) fn has_full_names(&self) -> bool {
        self.has_full_names
    }

    /// The stems of the files that hold the solutions of some logic files.
    pub fn stems_of(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<&str> {
        let wanted = Vec::from_iter(self.indices().map(|(path, _)| is_wanted(path)));
        let holds = |plan: &&Plan| match &plan.content {
            Content::Library { units, .. } => units.iter().any(|&unit| wanted[unit]),
            Content::Mapping(_) => false,
        };
        let plans = self.plans.iter().filter(holds);
        plans
            .map(|plan| name::stem(Path::new(&plan.name)))
            .collect()
    }

    /// For each index, in a build of one architecture, its logic file and its position there.
    pub fn positions(&self) -> HashMap<i32, (&Path, usize)> {
        let mut positions = HashMap::new();
        for (path, indices) in self.indices() {
            let own = indices.iter().enumerate();
            positions.extend(own.map(|(position, &index)| (index, (path, position))));
        }
        positions
    }

    /// The logic file and line of the solution with `index`, in a build of one architecture. This
    /// reads that file again.
    pub fn origin(&self, index: i32) -> Option<(&Path, usize)> {
        let (unit, path, position) =
            self.indices()
                .enumerate()
                .find_map(|(unit, (path, indices))| {
                    Some((unit, path, indices.iter().position(|&each| each == index)?))
                })?;
        let offset = match self.units.get(unit) {
            Some(unit) => unit.solutions[position].offset,
            None => self.classic.units[unit].offset(position),
        } as usize;
        let bytes = read_source(path).ok()?;
        (offset <= bytes.len()).then(|| (path, Lines::new(&bytes).position(offset).line))
    }

    /// The architectures of upstream's kernels that the loader does not know, so that it will refuse
    /// their libraries.
    pub fn unknown_to_loader(&self) -> BTreeSet<&str> {
        let is_unknown = |unit: &&Unit| {
            let target = Target::named(&unit.hardware.architecture);
            target.is_some_and(|target| !unit.problem.runtime.knows(target.formats))
                && unit
                    .solutions
                    .iter()
                    .any(|solution| !solution.name.is_own_kernel())
        };
        self.units
            .iter()
            .filter(is_unknown)
            .map(|unit| unit.hardware.architecture.as_str())
            .collect()
    }

    /// The logic files whose 8-bit floats get another encoding than they were meant to have, each with
    /// its architecture.
    pub fn with_foreign_floats(&self) -> Vec<(&Path, &str)> {
        let foreign = self.units.iter().filter(|unit| unit.has_foreign_floats);
        foreign
            .map(|unit| (unit.path.as_path(), unit.hardware.architecture.as_str()))
            .collect()
    }

    /// The logic files whose table has no rows even with those that it merges with, where the runtime
    /// crashes on that.
    pub fn with_fatally_empty_tables(&self, runtime: Format) -> Vec<&Path> {
        let own = self
            .units
            .iter()
            .map(|unit| (&*unit.path, Some(&unit.table)));
        let classic = self.classic.units.iter();
        let tables: Vec<_> = own
            .chain(classic.map(|unit| (&*unit.path, unit.table())))
            .collect();
        let is_fatal =
            |table: &Table| table.rows.is_empty() && runtime.knows(table.kind.crashes_if_empty());
        let mut paths = BTreeSet::new();
        for plan in &self.plans {
            if let Content::Library { units, tree } = &plan.content
                && has_fatally_empty_table(tree, runtime)
            {
                let held = units.iter().map(|&unit| tables[unit]);
                paths.extend(
                    held.filter(|(_, table)| table.is_some_and(is_fatal))
                        .map(|(path, _)| path),
                );
            }
        }
        paths.into_iter().collect()
    }

    /// How many logic files went in.
    pub fn logic_files(&self) -> usize {
        self.indices().count()
    }

    /// How many solutions they hold.
    pub fn solutions(&self) -> usize {
        self.indices().map(|(_, indices)| indices.len()).sum()
    }

    /// How many values had a wrong type and were converted.
    pub fn conversions(&self) -> u64 {
        self.conversions
    }

    /// The files that were left out, each with the reason.
    pub fn passed_over(&self) -> &[Error] {
        &self.passed_over
    }
}

fn has_fatally_empty_table(node: &Node, runtime: Format) -> bool {
    let below = |node| has_fatally_empty_table(node, runtime);
    match node {
        Node::Hardware { rows } | Node::Problem { rows } => {
            rows.iter().any(|row| below(&row.library))
        }
        Node::ProblemMap { map, .. } => map.0.iter().any(|(_, node)| below(node)),
        Node::Matching {
            table, distance, ..
        } if table.is_empty() => {
            TableKind::named(distance).is_some_and(|kind| runtime.knows(kind.crashes_if_empty()))
        }
        _ => false,
    }
}

fn plan_files(units: &[Unit], options: &Options) -> Result<Vec<Plan>, Error> {
    let all: Vec<&Unit> = units.iter().collect();
    let runtime = options.runtime;
    let is_compressed = runtime.compresses && options.compress;
    let plan = |folder: &str, stem: &str, is_master, content| Plan {
        folder: if runtime.has_target_folders {
            folder.to_owned()
        } else {
            String::new()
        },
        name: name::file(stem, is_compressed),
        is_master,
        content,
    };
    let library = |holds: &[&Unit], tree| Content::Library {
        units: holds
            .iter()
            .filter_map(|unit| units.element_offset(unit))
            .collect(),
        tree,
    };
    if options.layout == Layout::Single {
        refuse_two_steppings(&all)?;
        let content = library(&all, tree::master(&all, Leaves::Tables)?);
        return Ok(vec![plan(
            "",
            &name::master(Layout::Single, ""),
            true,
            content,
        )]);
    }
    let (mut plans, mut mapping) = (Vec::new(), Vec::new());
    for (target, members) in group(&all, |unit| &unit.hardware.target) {
        let architecture = &members[0].hardware.architecture;
        if options.layout == Layout::Separate {
            let content = library(&members, tree::master(&members, Leaves::Tables)?);
            plans.push(plan(
                target,
                &name::master(Layout::Separate, architecture),
                true,
                content,
            ));
            continue;
        }

        for (stem, child) in group(&members, tree::stem) {
            plans.push(plan(
                target,
                &stem,
                false,
                library(&child, tree::tables(&child)?),
            ));
            let lowest = child.iter().flat_map(|unit| &unit.indices).min();
            mapping.extend(lowest.map(|&index| (index, stem)));
        }
        if runtime.mapping == Mapping::ForEachArchitecture {
            let (stem, entries) = (
                name::mapping(Some(architecture)),
                std::mem::take(&mut mapping),
            );
            plans.push(plan(target, &stem, false, Content::Mapping(entries)));
        }
        let content = library(&[], tree::master(&members, Leaves::Placeholders)?);
        plans.push(plan(
            target,
            &name::master(Layout::Lazy, architecture),
            true,
            content,
        ));
    }
    if runtime.mapping == Mapping::Shared && !mapping.is_empty() {
        // It counts as a file of the last master.
        let shared = plan("", &name::mapping(None), false, Content::Mapping(mapping));
        plans.insert(plans.len() - 1, shared);
    }
    Ok(plans)
}

/// No predicate tells steppings apart, so in one file each would get the other's kernels.
fn refuse_two_steppings(units: &[&Unit]) -> Result<(), Error> {
    for (_, members) in group(units, |unit| processor(&unit.hardware.target)) {
        let first = &members[0].hardware.target;
        if let Some(other) = members.iter().find(|unit| unit.hardware.target != *first) {
            let cause = format!(
                "one file cannot hold logic for both {first} and {}; choose another layout, or one of them with --architecture",
                other.hardware.target
            );
            return Err(Error::about(&other.path, cause));
        }
    }
    Ok(())
}
