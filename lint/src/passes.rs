//! Which rules see which part of a file of each kind.

use std::path::Path;
use std::sync::Arc;

use gemmsmith_library::logic::View;
use gemmsmith_schema::keys::{Config, TensileSolution};
use gemmsmith_schema::yaml::Span;
use gemmsmith_schema::{File, Keys, Logic, Record};

use crate::facts::assembly::Assembly;
use crate::facts::placement::Placement;
use crate::facts::solution::{Origin, SolutionView, Summary};
use crate::facts::{config, defaults, tensile};
use crate::report::Report;
use crate::rules::malformed_logic::tensile as malformed_tensile;
use crate::rules::*;
use crate::tree::LogicFacts;
use crate::walk::Walk;
use crate::{Facts, Finding, Header, Kernels, Subject};

pub(crate) fn logic<'d>(
    path: &Path,
    text: &str,
    file: &'d File<'_>,
    kernels: &'d Kernels,
    walk: &mut Walk<'d, '_>,
    report: &mut Report<'_>,
) -> Option<Facts> {
    let mut view = open(file, walk, report)?;
    let root = view.logic.parts.map();
    for value in view.defaults.iter_mut().flat_map(defaults::take_oversized) {
        malformed_logic::report_oversized_default(value, report);
    }
    let (logic, header, placement) = (&view.logic, Header::read(&view), Placement::of(path));
    walk.assume(&view);

    let suits_runtime = unbuildable::check_family(&header, report);
    let mut build = suits_runtime
        .then(|| unbuildable::Check::new(path, &view, report))
        .flatten();
    let mut copies = problem_type_copy::Check::new(logic);
    let mut versions = kernel_args_version::Check::default();
    let mut solutions: Vec<Summary<'d>> = Vec::new();
    walk.document(root, report, &mut |walked, report| {
        let solution = SolutionView::new(walked, &view, &header, kernels);
        copies.solution(&solution, report);
        xcc_mapping::check(&solution, &placement, report);
        work_group::check_solution(&solution, report);
        if solution.origin != Origin::Own {
            incomplete_solution::check(&solution, logic.is_list(), report);
            isa_mismatch::check(&solution, report);
            matrix_instruction::check_solution(&solution, report);
            matrix_metadata::check(&solution, report);
        }
        if solution.origin == Origin::Generated {
            bias_workspace::check(&solution, report);
            rejected_solution::check(&solution, report);
            versions.solution(&solution);
        }
        if solution.origin == Origin::Custom {
            missing_kernel::check_solution(&solution, kernels, report);
            kernel_problem_type::check(&solution, report);
        }
        if let Some(build) = &mut build {
            build.solution(&solution, kernels);
        }
        solutions.push(solution.summary());
    });
    versions.finish(header.format, report);

    // gemmsmith's own logic is not bound by the habits of upstream's tree.
    let is_own = !solutions.is_empty() && solutions.iter().all(|each| each.origin == Origin::Own);
    if !truncated_file::check_logic(logic, report) {
        malformed_logic::check(&view, report);
    }
    unknown_architecture::check_logic(&header, report);
    architecture_folder::check(&header, &placement, report);
    cu_count_folder::check(&header, &placement, report);
    library_type_folder::check(&header, &placement, report);
    chip_id::check(&header, &placement, report);
    file_name::check(path, logic, &header, report);
    if !is_own {
        if suits_runtime {
            unbuildable::check_architecture(&header, report);
        }
        schedule_name::check(&header, &placement, report);
        header_layout::check(text, logic, report);
    }

    // A solution that is no mapping is reported already, and would shift the positions.
    let count = logic.solutions().count();
    let table = view.table;
    dropped_part::check_parts(logic, report);
    malformed_row::check(&table, report);
    repeated_row::check(&table, report);
    dangling_row::check(&table, count, report);
    if count == solutions.len() {
        unused_solution::check(&table, &solutions, report);
        solution_index::check(&solutions, report);
        tiny_tile::check(&table, &solutions, report);
    }
    repeated_solution::check(&solutions, report);
    repeated_name::check(&solutions, report);
    kernel_name_clash::check_file(&solutions, report);

    let rehearsal = build.and_then(|build| build.finish(text, report));
    name_subjects(&mut report.findings, &solutions);
    Some(Facts::logic(LogicFacts {
        kernels: solutions.iter().filter_map(|each| each.kernel).collect(),
        header,
        is_own,
        rehearsal,
    }))
}

pub(crate) fn tensile_logic<'d>(
    path: &Path,
    file: &'d File<'_>,
    kernels: &Kernels,
    walk: &mut Walk<'d, '_, TensileSolution>,
    report: &mut Report<'_>,
) -> Option<Facts> {
    let view = open(file, walk, report)?;
    let (logic, table) = (&view.logic, &view.table);
    let (header, placement) = (Header::read(&view), Placement::of_tensile(path));
    walk.assume(&view);

    let problem = view.tensile_problem();
    let mut copies = problem_type_copy::TensileCheck::new(problem.as_ref().ok());
    let mut solutions: Vec<Summary<'d>> = Vec::new();
    walk.document(logic.parts.map(), report, &mut |walked, report| {
        copies.solution(&walked, report);
        malformed_tensile::check_solution(walked.record, report);
        unknown_assertion::check_tensile(walked.record, report);
        missing_kernel::check_tensile(walked.record, kernels, report);
        solutions.push(tensile::summary(walked));
    });

    if !truncated_file::check_logic(logic, report) {
        malformed_tensile::check(&view, report);
    }
    unknown_architecture::check_logic(&header, report);
    architecture_folder::check(&header, &placement, report);
    cu_count_folder::check(&header, &placement, report);
    library_type_folder::check(&header, &placement, report);
    file_name::check_tensile(path, logic, &header, problem.as_ref().ok(), report);

    let count = logic.solutions().count();
    dropped_part::check_marks(logic, report);
    malformed_row::check_tensile(table, report);
    dangling_row::check(table, count, report);
    repeated_row::check_tensile(table, count, report);
    infinite_speed::check(table, report);
    if count == solutions.len() {
        unused_solution::check(table, &solutions, report);
    }
    repeated_solution::check(&solutions, report);

    if unbuildable::check_family(&header, report) {
        unbuildable::check_architecture(&header, report);
        unbuildable::check_tensile(path, &view, report);
    }
    name_subjects(&mut report.findings, &solutions);
    Some(Facts::of_header(header))
}

/// Finds the parts of logic, and checks whatever else its file holds.
fn open<'d, K: Keys>(
    file: &'d File<'_>,
    walk: &mut Walk<'d, '_, K>,
    report: &mut Report<'_>,
) -> Option<View<'d>> {
    let root = file.roots().next()?;
    dropped_part::check(file, report);
    for extra in file.roots().skip(1) {
        walk.document(extra, report, &mut |_, _| {});
    }
    match Logic::read(root) {
        Ok(logic) => Some(View::new(logic)),
        Err(error) => {
            malformed_logic::report_unreadable_header(error, report);
            walk.document(root, report, &mut |_, _| {});
            None
        }
    }
}

/// Tells each finding which solution it lies in.
fn name_subjects(findings: &mut [Finding], solutions: &[Summary<'_>]) {
    findings.sort_by_key(|finding| finding.span);
    let before = |findings: &[Finding], offset| {
        findings.partition_point(|each| each.span < Span::new(offset, 0))
    };
    for (position, solution) in solutions.iter().enumerate() {
        let span = solution.map.span();
        let inside = before(findings, span.start())..before(findings, span.end() + 1);
        if !inside.is_empty() {
            let subject = Arc::new(Subject {
                name: solution.label().to_owned(),
                index: solution.index.map_or(position as i64, |(_, index)| index),
            });
            findings[inside]
                .iter_mut()
                .for_each(|each| each.subject = Some(Arc::clone(&subject)));
        }
    }
}

pub(crate) fn config(file: &File<'_>, kernels: &Kernels, report: &mut Report<'_>) {
    let mut roots = file.roots();
    let Some(Ok(config)) = roots.next().map(Record::<Config>::read) else {
        return;
    };
    roots.for_each(|extra| malformed_config::report_extra_document(extra, report));
    malformed_config::check(&config, report);
    unknown_architecture::check_config(&config, report);
    let targets = config::targets(&config);
    for group in config::groups(&config) {
        malformed_config::check_group(&group, report);
        problem_size::check(&group, report);
        repeated_parameter::check(&group, report);
        missing_kernel::check_group(&group, kernels, report);
        work_group::check_group(&group, report);
        matrix_instruction::check_group(&group, report);
        no_valid_solution::check(&group, &targets, report);
    }
}

pub(crate) fn kernel(path: &Path, text: &str, file: &File<'_>, report: &mut Report<'_>) {
    let assembly = Assembly::read(text, file);
    kernel_symbol::check(path, &assembly, report);
    incomplete_kernel::check(text, &assembly, report);
    kernel_descriptor::check(&assembly, report);
    kernel_arguments::check(&assembly, report);
    kernel_config::check(path, &assembly, report);
    let Some(config) = &assembly.config else {
        return;
    };
    let header = Header::of_kernel(assembly.target(), config);
    let solution = SolutionView::of_kernel(path, config, &header);
    work_group::check_solution(&solution, report);
    if solution.origin != Origin::Own {
        matrix_instruction::check_kernel(&solution, report);
        matrix_metadata::check(&solution, report);
    }
}
