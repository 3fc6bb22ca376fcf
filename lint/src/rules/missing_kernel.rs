//! ## What it does
//! Reports a custom kernel that logic or a config names, and that has no `.s` file, no `custom.config`,
//! or another target than the logic. A missing file is only reported when the kernels' folder is known:
//! from `--custom-kernels`, from the settings, or because a folder that is checked holds custom kernels.
//!
//! ## Why
//! Upstream's builder stops when it cannot load a kernel, and the assembler refuses one for another chip.
//!
//! ## Bad
//! ```yaml,solution
//! CustomKernelName: gemm_v2
//! ```
//! ```yaml,kernel
//! # gemm.s
//! custom.config: {InternalSupportParams: {KernArgsVersion: 2}}
//! ```
//!
//! ## Good
//! ```yaml,solution
//! CustomKernelName: gemm
//! ```
//! ```yaml,kernel
//! # gemm.s
//! custom.config: {InternalSupportParams: {KernArgsVersion: 2}}
//! ```

use gemmsmith_library::is_own_kernel;
use gemmsmith_schema::Record;
use gemmsmith_schema::keys::{BenchmarkGroup, TensileSolution};
use gemmsmith_target::name::isa;

use crate::facts::config::Group;
use crate::facts::items;
use crate::facts::solution::SolutionView;
use crate::report::{Report, name};
use crate::rule::About;
use crate::{Diagnosis, Kernels, Rule};

pub(super) const ABOUT: About = About::new(
    "missing-kernel",
    "A custom kernel that is named cannot be used",
);

const NO_FILE: &str = "has no `.s` file";

fn diagnosis(kernel: &str, fault: &str) -> Diagnosis {
    let diagnosis = Diagnosis::error(
        Rule::MissingKernel,
        format!("the custom kernel `{}` {fault}", name(kernel)),
    );
    Diagnosis {
        kernel: Some(kernel.to_owned()),
        ..diagnosis.so("upstream's builder stops on it")
    }
}

fn fault(kernel: &str, kernels: &Kernels) -> Option<&'static str> {
    match kernels.find(kernel) {
        Some(found) => found.config.is_none().then_some("has no `custom.config`"),
        None => kernels.surely_lacks(kernel).then_some(NO_FILE),
    }
}

pub(crate) fn check_solution(
    solution: &SolutionView<'_, '_>,
    kernels: &Kernels,
    report: &mut Report<'_>,
) {
    let Some(kernel) = solution.kernel_name else {
        return;
    };
    let target = solution.kernel.and_then(|kernel| kernel.target.as_deref());
    let wanted = solution.header.architecture().map(|chip| chip.name);
    if let Some(fault) = fault(kernel, kernels) {
        report.add(solution.kernel_name_span(), diagnosis(kernel, fault));
    } else if let Some((target, wanted)) = target
        .zip(wanted)
        .filter(|(target, wanted)| isa(target) != isa(wanted) && !target.contains("generic"))
    {
        report.add(
            solution.kernel_name_span(),
            diagnosis(kernel, &format!("is for {}, not {wanted}", name(target))),
        );
    }
}

/// Classic Tensile's build takes nothing from a kernel but its code.
pub(crate) fn check_tensile(
    solution: &Record<'_, TensileSolution>,
    kernels: &Kernels,
    report: &mut Report<'_>,
) {
    let named = solution.node(TensileSolution::CustomKernelName);
    if let Some(node) = named.filter(|node| node.is_truthy())
        && let Some(kernel) = node.text().filter(|kernel| kernels.surely_lacks(kernel))
    {
        report.add(node.span(), diagnosis(kernel, NO_FILE));
    }
}

pub(crate) fn check_group(group: &Group<'_>, kernels: &Kernels, report: &mut Report<'_>) {
    for node in items(group.record.node(BenchmarkGroup::CustomKernels)) {
        let Some(kernel) = node
            .text()
            .filter(|&kernel| kernel != "*" && !is_own_kernel(kernel))
        else {
            continue;
        };
        if let Some(fault) = fault(kernel, kernels) {
            report.add(node.span(), diagnosis(kernel, fault));
        }
    }
}
