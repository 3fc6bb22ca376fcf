//! ## What it does
//! Checks `_WorkspaceSizePerElemBias`: the bytes of the compute type if `UseBias` and `Gradient` are
//! both on, else 0. The unsafe fix writes that.
//!
//! ## Why
//! A builder that believes a 0 gives the bias gradient no workspace. Those since 2024 derive the value
//! again.
//!
//! ## Bad
//! ```yaml,logic
//! ProblemType: {OperationType: GEMM, DataType: 0, UseBias: 1, Gradient: true}
//! Solutions: [{_WorkspaceSizePerElemBias: 0}]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! ProblemType: {OperationType: GEMM, DataType: 0, UseBias: 1, Gradient: true}
//! Solutions: [{_WorkspaceSizePerElemBias: 4}]
//! ```

use gemmsmith_schema::keys::Solution;

use crate::facts::data_types::bytes;
use crate::facts::solution::SolutionView;
use crate::report::{Report, rewrite};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "bias-workspace",
    "The bias workspace does not fit the problem type",
);

pub(crate) fn check(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    let key = Solution::_WorkspaceSizePerElemBias;
    let (Some(stored), Some(problem)) = (solution.stated(key), &solution.header.problem) else {
        return;
    };
    let wanted = if problem.bias != 0 && problem.core.gradient {
        bytes(problem.core.compute)
    } else {
        Some(0)
    };
    if let Some(wanted) = wanted.filter(|&wanted| wanted != stored) {
        let diagnosis = Diagnosis::warning(
            Rule::BiasWorkspace,
            "`_WorkspaceSizePerElemBias` does not fit the problem type",
        )
        .detail(format!("found {stored}, but it needs {wanted}"))
        .so("the build derives it again")
        .unsafe_fix(
            solution
                .own
                .node(key)
                .and_then(|node| rewrite(node, wanted)),
        );
        solution.blame(key, diagnosis, report);
    }
}
