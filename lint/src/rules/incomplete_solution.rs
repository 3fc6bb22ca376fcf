//! ## What it does
//! Reports a solution that lacks a key which `TensileLogic` reads: `ISA`, `WorkGroup`, `MatrixInstruction`,
//! `EnableMatrixInstruction`, and the keys that follow from a matrix instruction. `DefaultSolution` and the
//! custom kernel may supply them, and in the dict layout the built-in defaults too. It only runs with
//! `--check-all`, or when it is selected.
//!
//! ## Why
//! The builder derives most of these again, but `TensileLogic` runs before it, and stops the build.
//!
//! ## Bad
//! ```yaml,logic
//! Solutions:
//! - {ISA: [9, 4, 2], MatrixInstruction: []}
//! ```
//!
//! ## Good
//! ```yaml,logic
//! Solutions:
//! - {ISA: [9, 4, 2], MatrixInstruction: [], EnableMatrixInstruction: false}
//! ```

use gemmsmith_schema::Keys;
use gemmsmith_schema::keys::Solution;

use crate::facts::solution::{Origin, SolutionView};
use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "incomplete-solution",
    "A solution lacks a key that TensileLogic reads",
)
.on_request();

const ALWAYS: &[usize] = &[
    Solution::ISA.index(),
    Solution::WorkGroup.index(),
    Solution::MatrixInstruction.index(),
    Solution::EnableMatrixInstruction.index(),
];

const WITH_AN_INSTRUCTION: &[usize] = &[
    Solution::MatrixInstM.index(),
    Solution::MatrixInstN.index(),
    Solution::MatrixInstK.index(),
    Solution::MatrixInstB.index(),
    Solution::MatrixInstBM.index(),
    Solution::MIBlock.index(),
    Solution::MIWaveGroup.index(),
    Solution::MIWaveTile.index(),
    Solution::MIInputPerThread.index(),
    Solution::WavefrontSize.index(),
];

pub(crate) fn check(solution: &SolutionView<'_, '_>, is_list: bool, report: &mut Report<'_>) {
    // A kernel that is not at hand may supply anything.
    let is_open = solution.origin == Origin::Custom && solution.kernel.is_none();
    if is_open || !report.wants(Rule::IncompleteSolution) {
        return;
    }
    let has_instruction = solution
        .numbers(Solution::MatrixInstruction)
        .is_some_and(|numbers| numbers.len() == 4);
    let missing: Vec<_> = ALWAYS
        .iter()
        .chain(WITH_AN_INSTRUCTION.iter().filter(|_| has_instruction))
        .filter(|&&index| !solution.has(index))
        .map(|&index| &Solution::scope().fields[index])
        .filter(|field| is_list || field.default().is_none())
        .map(|field| format!("`{}`", field.name))
        .collect();
    if !missing.is_empty() {
        let diagnosis = Diagnosis::error(
            Rule::IncompleteSolution,
            "a solution lacks keys that TensileLogic reads",
        )
        .detail(missing.join(", "))
        .so("upstream's check of logic stops the build");
        report.add(head(solution.own.map()), diagnosis);
    }
}
