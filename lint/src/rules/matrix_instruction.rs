//! ## What it does
//! Checks that a `MatrixInstruction` exists on the architecture for the data type, dense or sparse. It
//! has 0 or 4 numbers in logic. It may have 9 in a config, and in the `custom.config` of a kernel that no
//! logic of version 5 names. For a hand-written kernel it only has to exist on some chip.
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
use gemmsmith_target::instructions::{Instruction, WIDE_F4, available};

use crate::facts::config::Group;
use crate::facts::numbers::Numbers;
use crate::facts::solution::{Origin, SolutionView};
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "matrix-instruction",
    "A matrix instruction does not exist for the chip and type",
);

pub(crate) fn check_solution(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    let may_have_nine = solution.header.format.expands_kernel_instructions
        && solution.is_overridden(Solution::MatrixInstruction);
    check(solution, may_have_nine, report);
}

pub(crate) fn check_kernel(config: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    check(config, true, report);
}

pub(crate) fn check_group(group: &Group<'_>, report: &mut Report<'_>) {
    for candidate in group.candidates(Solution::MatrixInstruction) {
        // `[-1]` lets the generator choose.
        let numbers = Numbers::read(candidate).filter(|numbers| numbers[..] != [-1]);
        if let Some(diagnosis) = numbers.and_then(|numbers| wrong_length(numbers, true)) {
            report.add(candidate.span(), diagnosis);
        }
    }
}

fn check(solution: &SolutionView<'_, '_>, may_have_nine: bool, report: &mut Report<'_>) {
    let key = Solution::MatrixInstruction;
    let diagnose = |numbers: Numbers| {
        wrong_length(numbers, may_have_nine).or_else(|| unknown(*numbers.first_chunk()?, solution))
    };
    if let Some(diagnosis) = solution.numbers(key).and_then(diagnose) {
        solution.blame(key, diagnosis, report);
    }
}

fn wrong_length(numbers: Numbers, may_have_nine: bool) -> Option<Diagnosis> {
    let wanted = match (numbers.len(), may_have_nine) {
        (0 | 4, _) | (9, true) => return None,
        (_, true) => "0, 4 or 9",
        (_, false) => "0 or 4 in logic",
    };
    let diagnosis = Diagnosis::error(
        Rule::MatrixInstruction,
        "`MatrixInstruction` has a wrong number of items",
    );
    Some(diagnosis.detail(format!("found {}, but it takes {wanted}", numbers.count())))
}

fn unknown(instruction: Instruction, solution: &SolutionView<'_, '_>) -> Option<Diagnosis> {
    let header = solution.header;
    let (chip, problem) = (header.architecture()?, header.problem.as_ref()?);
    let (inputs, is_sparse) = (problem.inputs(), problem.core.sparse != 0);
    // What a hand-written kernel states is only a description; it may well use no such instruction.
    let generation = (solution.origin == Origin::Generated).then_some(chip.matrix);
    let is_first_stepping = chip.stepping_of.is_some() || header.stepping().is_some();
    let choices = || {
        available(inputs, is_sparse, generation)
            .filter(|&each| !(is_first_stepping && each == WIDE_F4))
    };
    if choices().any(|each: Instruction| each == instruction) {
        return None;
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
    Some(diagnosis)
}
