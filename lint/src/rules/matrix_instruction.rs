//! ## What it does
//! Checks that a `MatrixInstruction` exists on the architecture for the data type, dense or sparse. It
//! has 0 or 4 numbers in logic, and may have 9 in a config or a `custom.config`. For a hand-written
//! kernel it only has to exist on some chip.
//!
//! ## Why
//! Upstream's check of logic stops the build, or the assembler does.
//!
//! ## Bad
//! ```yaml,solution
//! # f16 on gfx942
//! MatrixInstruction: [16, 16, 32, 1]
//! ```
//!
//! ## Good
//! ```yaml,solution
//! MatrixInstruction: [16, 16, 16, 1]
//! ```

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Span;

use crate::facts::config::Group;
use crate::facts::instructions::{Inputs, Instruction, WIDE_F4, available};
use crate::facts::items;
use crate::facts::solution::{Origin, SolutionView};
use crate::report::Report;
use crate::{Diagnosis, Rule};

pub(crate) fn check_solution(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    check(solution, &[0, 4], report);
}

pub(crate) fn check_kernel(config: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    check(config, &[0, 4, 9], report);
}

pub(crate) fn check_group(group: &Group<'_>, report: &mut Report<'_>) {
    for candidate in group.candidates(Solution::MatrixInstruction) {
        // `[-1]` lets the generator choose.
        if crate::facts::ints(candidate) != Some([-1]) {
            has_length(
                items(Some(candidate)).count(),
                &[0, 4, 9],
                candidate.span(),
                report,
            );
        }
    }
}

fn has_length(length: usize, lengths: &[usize], span: Span, report: &mut Report<'_>) -> bool {
    if !lengths.contains(&length) {
        let wanted = if lengths.contains(&9) {
            "0, 4 or 9"
        } else {
            "0 or 4 in logic"
        };
        let diagnosis = Diagnosis::error(
            Rule::MatrixInstruction,
            "`MatrixInstruction` has a wrong number of items",
        )
        .detail(format!("found {length}, but it takes {wanted}"));
        report.add(span, diagnosis);
    }
    lengths.contains(&length)
}

fn check(solution: &SolutionView<'_, '_>, lengths: &[usize], report: &mut Report<'_>) {
    let Some(numbers) = solution.stated(Solution::MatrixInstruction) else {
        return;
    };
    let (span, header) = (solution.span(Solution::MatrixInstruction), solution.header);
    if !has_length(numbers.len(), lengths, span, report) {
        return;
    }
    let (Some(&instruction), Some(chip)) = (numbers.first_chunk(), header.architecture()) else {
        return;
    };
    let Some(problem) = &header.problem else {
        return;
    };
    let (inputs, is_sparse) = (Inputs::of(problem), problem.core.sparse != 0);
    // What a hand-written kernel states is only a description; it may well use no such instruction.
    let generation = (solution.origin == Origin::Generated).then_some(chip.matrix);
    let is_first_stepping = header
        .schedule_name()
        .is_some_and(|schedule| schedule.ends_with("v0"));
    let choices = || {
        available(inputs, is_sparse, generation)
            .filter(|&each| !(is_first_stepping && each == WIDE_F4))
    };
    if choices().any(|each: Instruction| each == instruction) {
        return;
    }
    let sparse = if is_sparse { "sparse " } else { "" };
    let types = inputs
        .map(|inputs| format!(" for {} inputs", inputs.name()))
        .unwrap_or_default();
    let mut there: Vec<_> = choices().collect();
    there.sort_unstable();
    there.dedup();
    let there: Vec<_> = there.iter().map(|each| format!("{each:?}")).collect();
    let diagnosis = Diagnosis::error(
        Rule::MatrixInstruction,
        format!(
            "{} has no {sparse}matrix instruction {instruction:?}{types}",
            chip.name
        ),
    )
    .detail(if there.is_empty() {
        "it has none".to_owned()
    } else {
        format!("there are {}", there.join(", "))
    })
    .so("the kernel cannot be built");
    report.add(span, diagnosis);
}
