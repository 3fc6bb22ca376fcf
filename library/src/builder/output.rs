//! Writing the files of a build, in any format.

use std::io::{self, Write};
use std::sync::Arc;

use gemmsmith_schema::msgpack::Writer;
use gemmsmith_schema::wire::{self, Map, Predicate, Wire};

use super::link::{Build, Content, Plan};
use super::naming::problem_names;
use super::solution::Compiled;
use super::unit::Unit;
use super::{generated, predicates};

/// One file of a build.
#[derive(Clone, Copy)]
pub struct LibraryFile<'b> {
    pub(super) build: &'b Build,
    pub(super) plan: &'b Plan,
}

impl<'b> LibraryFile<'b> {
    /// The file's name.
    pub fn name(&self) -> &'b str {
        &self.plan.name
    }

    /// The folder that it belongs in, below that of the build; empty for none.
    pub fn folder(&self) -> &'b str {
        &self.plan.folder
    }

    /// Whether it is a file that the runtime starts from.
    pub fn is_master(&self) -> bool {
        self.plan.is_master
    }

    /// Writes the file's msgpack, one solution at a time, since a library can be larger than memory
    /// should be. If the name ends in `.zlib`, the sink must compress it.
    pub fn write(&self, sink: &mut dyn Write) -> io::Result<()> {
        let mut out = Writer::default();
        match &self.plan.content {
            Content::Library { units, tree } => {
                let counts: Vec<_> = self.build.indices().map(|(_, own)| own.len()).collect();
                out.map(2);
                out.str("solutions");
                out.list(units.iter().map(|&unit| counts[unit]).sum());
                let mut write = |solution: &wire::Solution| {
                    solution.encode(&mut out);
                    out.drain_into(sink)
                };
                for &unit in units {
                    match self.build.units.get(unit) {
                        Some(unit) => self.for_each_solution(unit, &mut write)?,
                        None => self.build.classic.for_each_solution(unit, &mut write)?,
                    }
                }
                out.entry("library", tree);
            }
            Content::Mapping(entries) => {
                out.map(entries.len());
                for (index, stem) in entries {
                    index.encode(&mut out);
                    out.str(stem);
                }
            }
        }
        out.drain_into(sink)
    }

    fn for_each_solution(
        &self,
        unit: &Unit,
        mut visit: impl FnMut(&wire::Solution) -> io::Result<()>,
    ) -> io::Result<()> {
        let problem_names = problem_names(&unit.problem);
        let value = predicates::of_file(&unit.problem);
        let (shared, mut assertions) = (value.len(), 0);
        let mut record = wire::Solution {
            problem_type: unit.problem.to_wire(),
            problem_predicate: Predicate::And { value },
            hardware_predicate: unit.hardware.predicate(),
            ideals: Some(Map::default()),
            linear_model: Some(Map::default()),
            ..wire::Solution::default()
        };
        let mut last: Option<&Compiled> = None;
        for (solution, &index) in unit.solutions.iter().zip(&unit.indices) {
            let [name, kernel_name] = self.build.naming.names(&solution.name, &problem_names);
            (record.name, record.kernel_name) = (name, Some(kernel_name));
            let has_last_predicates = last.replace(solution).is_some_and(|last| {
                Arc::ptr_eq(&last.assertions, &solution.assertions)
                    && Arc::ptr_eq(&last.limits, &solution.limits)
            });
            if !has_last_predicates && let Predicate::And { value } = &mut record.problem_predicate
            {
                // The file's own stay in the middle, which spares copying them.
                value.truncate(assertions + shared);
                value.splice(..assertions, solution.assertions.iter().cloned());
                value.extend_from_slice(&solution.limits);
                assertions = solution.assertions.len();
            }
            record.size_mapping.clone_from(&solution.size_mapping);
            generated::make_safe(&mut record.size_mapping, unit.problem.runtime);
            record.internal_args_support = Some(solution.support.clone());
            record.task_predicate.clone_from(&solution.task);
            record.custom_kernel = solution.launch.as_deref().cloned();
            record.problem_type.mx_scale_format = solution.scale_format;
            record.debug_kernel = solution.debug_kernel;
            record.library_logic_index = Some(solution.written_index.unwrap_or(-1));
            record.index = index;
            visit(&record)?;
        }
        Ok(())
    }
}
