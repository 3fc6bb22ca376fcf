//! ## What it does
//! Reports a group of a config in which no `MatrixInstruction` exists for the data type on any chip that
//! the config is for. Those are the chips that `Architecture`, `ISA` or `LibraryLogic` name, or else all
//! that its test marks do not skip. The generator's other reasons to reject a candidate are not checked.
//!
//! ## Why
//! Tuning rejects every candidate, and ends with no solution.
//!
//! ## Bad
//! ```yaml
//! BenchmarkProblems:
//! - - {OperationType: GEMM, DataType: F4}
//!   - ForkParameters: [MatrixInstruction: [[32, 32, 64, 1]]]
//! LibraryLogic: {ArchitectureName: gfx1250}
//! ```
//!
//! ## Good
//! ```yaml
//! BenchmarkProblems:
//! - - {OperationType: GEMM, DataType: F4}
//!   - ForkParameters: [MatrixInstruction: [[16, 16, 128, 1]]]
//! LibraryLogic: {ArchitectureName: gfx1250}
//! ```

use gemmsmith_schema::Readable;
use gemmsmith_schema::keys::Solution;
use gemmsmith_target::Target;
use gemmsmith_target::instructions::available;

use crate::facts::config::Group;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "no-valid-solution",
    "No matrix instruction of a group can work",
);

pub(crate) fn check(group: &Group<'_>, targets: &[&Target], report: &mut Report<'_>) {
    let candidates = group.candidates(Solution::MatrixInstruction);
    let (Some(first), Some(problem)) = (candidates.first(), &group.problem) else {
        return;
    };
    let Some(inputs) = problem.inputs() else {
        return;
    };
    let generations: Vec<_> = if targets.is_empty() {
        vec![None]
    } else {
        targets.iter().map(|chip| Some(chip.matrix)).collect()
    };
    let exists = |instruction| {
        generations.iter().any(|&generation| {
            available(Some(inputs), problem.core.sparse != 0, generation)
                .any(|each| each == instruction)
        })
    };
    // An empty list asks for no matrix instruction, and a malformed one is another rule's.
    let may_work = |&candidate| {
        Vec::<i64>::read(candidate)
            .ok()
            .and_then(|numbers| numbers.first_chunk().copied())
            .is_none_or(exists)
    };
    if !candidates.iter().any(may_work) {
        let chips = match targets {
            [only] => only.name,
            _ => "any chip that the config is for",
        };
        let diagnosis = Diagnosis::error(
            Rule::NoValidSolution,
            "no `MatrixInstruction` of this group can work",
        )
        .detail(format!(
            "none exists for {} inputs on {chips}",
            inputs.name()
        ))
        .so("tuning finds no solution");
        report.add(first.span(), diagnosis);
    }
}
