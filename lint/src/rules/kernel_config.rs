//! ## What it does
//! Checks that a `custom.config` has `InternalSupportParams` with `KernArgsVersion` directly under it. A
//! kernel from outside, which has `Source`, also needs `Source.Origin`, `Version`, `Features`,
//! `ProblemType`, `MatrixInstruction`, and a `CustomKernel` with `args`, `macrotile`, `threads` and
//! `grid`. The data types of its `ProblemType` must exist. Assembly without a `custom.config` is fine,
//! but gets a warning in a `CustomKernels` folder.
//!
//! ## Why
//! Upstream's builder stops without these, since it cannot tell how to pass the arguments.
//!
//! ## Bad
//! ```yaml,kernel
//! custom.config:
//!   KernArgsVersion: 2
//! ```
//!
//! ## Good
//! ```yaml,kernel
//! custom.config:
//!   InternalSupportParams: {KernArgsVersion: 2}
//! ```

use std::path::Path;

use gemmsmith_schema::Record;
use gemmsmith_schema::keys::{CustomKernel, InternalSupportParams, Solution};
use gemmsmith_schema::yaml::{Node, Span};

use crate::facts::assembly::Assembly;
use crate::facts::data_types;
use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About =
    About::new("kernel-config", "A `custom.config` lacks a required key");

const STOPS: &str = "upstream's builder or its check of metadata stops on it";

pub(crate) fn check(path: &Path, assembly: &Assembly<'_>, report: &mut Report<'_>) {
    match &assembly.config {
        Some(config) => check_config(config, report),
        None if path
            .ancestors()
            .skip(1)
            .take(2)
            .any(|folder| folder.ends_with("CustomKernels")) =>
        {
            let diagnosis =
                Diagnosis::warning(Rule::KernelConfig, "a custom kernel has no `custom.config`")
                    .so("no solution can name it");
            report.add(assembly.metadata.map_or(Span::default(), head), diagnosis);
        }
        None => {}
    }
}

fn check_config(config: &Record<'_, Solution>, report: &mut Report<'_>) {
    let map = config.map();
    if let Some(problem) = config.node(Solution::ProblemType) {
        data_types::check(
            problem,
            Rule::KernelConfig,
            "the kernel cannot be compared with its logic",
            report,
        );
    }
    let mut require = |within: Node<'_>, parent: &str, key: &str| {
        let value = within.get(key).filter(|value| !value.is_null());
        if value.is_none() {
            let mut diagnosis =
                Diagnosis::error(Rule::KernelConfig, format!("`{parent}` lacks `{key}`"));
            if let Some(problem) = config
                .node(Solution::ProblemType)
                .filter(|problem| problem.get(key).is_some())
            {
                diagnosis = diagnosis.detail("it stands inside `ProblemType` instead");
                return report.add(head(problem), diagnosis.so(STOPS));
            }
            report.add(head(within), diagnosis.so(STOPS));
        }
    };
    let support = Solution::InternalSupportParams.field().name;
    require(map, "custom.config", support);
    if let Some(within) = map.get(support).filter(|within| !within.is_null()) {
        require(
            within,
            support,
            InternalSupportParams::KernArgsVersion.field().name,
        );
    }
    if let Some(source) = map.get("Source") {
        require(source, "Source", "Origin");
        let fields = [
            Solution::ProblemType.field(),
            Solution::MatrixInstruction.field(),
            Solution::CustomKernel.field(),
        ];
        ["Version", "Features"]
            .into_iter()
            .chain(fields.map(|field| field.name))
            .for_each(|key| require(map, "custom.config", key));
    }
    if let Some(launch) = config
        .node(Solution::CustomKernel)
        .filter(|launch| launch.entries().is_some())
    {
        let fields = [
            CustomKernel::args.field(),
            CustomKernel::macrotile.field(),
            CustomKernel::threads.field(),
            CustomKernel::grid.field(),
        ];
        fields
            .into_iter()
            .for_each(|field| require(launch, Solution::CustomKernel.field().name, field.name));
    }
}
