//! ## What it does
//! Compares the `ProblemType` in a kernel's `custom.config`, if it has one, with that of each logic file
//! that names the kernel. It is an error if types, transposes, layouts or the way of summing differ, or if
//! the logic offers a bias, a bias type, an activation or a scaling that the kernel lacks.
//! A kernel that has more than the logic offers gets a warning.
//!
//! ## Why
//! The runtime believes the logic. A plain kernel in a table for biases ignores the bias, and the result
//! is wrong with no error.
//!
//! ## Bad
//! ```yaml,logic
//! ProblemType: {OperationType: GEMM, DataType: 0, UseBias: 1}
//! Solutions: [{CustomKernelName: gemm}]
//! ```
//! ```yaml,kernel
//! # gemm.s
//! custom.config:
//!   InternalSupportParams: {KernArgsVersion: 2}
//!   ProblemType: {OperationType: GEMM, DataType: s}
//! ```
//!
//! ## Good
//! ```yaml,logic
//! ProblemType: {OperationType: GEMM, DataType: 0, UseBias: 1}
//! Solutions: [{CustomKernelName: gemm}]
//! ```
//! ```yaml,kernel
//! # gemm.s
//! custom.config:
//!   InternalSupportParams: {KernArgsVersion: 2}
//!   ProblemType: {OperationType: GEMM, DataType: s, UseBias: 1}
//! ```

use crate::facts::solution::SolutionView;
use crate::report::{Report, name};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "kernel-problem-type",
    "A custom kernel does not do what its logic offers",
);

const WRONG: &str = "its results are wrong, with no error";

pub(crate) fn check(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    let own = solution.kernel.and_then(|kernel| kernel.problem.as_ref());
    let (Some(kernel), Some(own), Some(offered)) =
        (solution.kernel_name, own, &solution.header.problem)
    else {
        return;
    };
    let kernel = name(kernel);
    let lacks_bias_type = match (&own.bias_types, &offered.bias_types) {
        (Some(own), Some(asked)) => !asked.is_subset(own),
        _ => false,
    };
    let diagnosis = if let Some(key) = own.contradicts(offered) {
        Diagnosis::error(
            Rule::KernelProblemType,
            format!("the custom kernel `{kernel}` and this logic disagree on `{key}`"),
        )
        .so(WRONG)
    } else if let Some(key) = own
        .lacks(offered)
        .or(lacks_bias_type.then_some("BiasDataTypeList"))
    {
        Diagnosis::error(
            Rule::KernelProblemType,
            format!("the custom kernel `{kernel}` lacks the `{key}` that this logic offers"),
        )
        .so(WRONG)
    } else if let Some(key) = offered.lacks(own) {
        Diagnosis::warning(
            Rule::KernelProblemType,
            format!("the custom kernel `{kernel}` has a `{key}` that this logic lacks"),
        )
        .so("it may read arguments that the runtime does not pass")
    } else {
        return;
    };
    report.add(
        solution.kernel_name_span(),
        Diagnosis {
            kernel: solution.kernel_name.map(str::to_owned),
            ..diagnosis
        },
    );
}
