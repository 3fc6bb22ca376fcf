//! ## What it does
//! Reports logic whose generated solutions pin a `KernArgsVersion` other than their generator's: 2 if
//! `MinimumRequiredVersion` is below 5, else 3. There is one finding for each file.
//!
//! ## Why
//! Pinning is supported, but is nearly always a leftover of tuning. When a pinned solution comes to
//! share a kernel with one that is not, the kernel reads its arguments at the wrong offsets.
//!
//! ## Bad
//! ```yaml,solution
//! InternalSupportParams: {KernArgsVersion: 1}
//! ```
//!
//! ## Good
//! ```yaml,solution
//! InternalSupportParams: {SupportUserGSU: true}
//! ```

use gemmsmith_schema::keys::InternalSupportParams;
use gemmsmith_schema::yaml::Span;
use gemmsmith_schema::{Format, Readable};

use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "kernel-args-version",
    "Generated solutions pin an unusual KernArgsVersion",
);

#[derive(Default)]
pub(crate) struct Check {
    first: Option<(Span, i64)>,
    count: usize,
}

fn usual(format: Format) -> Option<i64> {
    i64::from_literal(
        *InternalSupportParams::KernArgsVersion
            .field()
            .defaults
            .nearest(format)?,
    )
}

impl Check {
    pub fn solution(&mut self, solution: &SolutionView<'_, '_>) {
        if let Some((node, version)) = solution
            .arguments_version()
            .filter(|&(_, version)| Some(version) != usual(solution.header.format))
        {
            self.first.get_or_insert((node.span(), version));
            self.count += 1;
        }
    }

    pub fn finish(self, format: Format, report: &mut Report<'_>) {
        let (Some((span, version)), Some(usual)) = (self.first, usual(format)) else {
            return;
        };
        let diagnosis = Diagnosis::warning(
            Rule::KernelArgsVersion,
            "generated solutions pin a `KernArgsVersion` that is not their generator's",
        )
        .detail(format!(
            "found {version} where {usual} is usual, in {} of this file's solutions",
            self.count
        ));
        report.add(span, diagnosis);
    }
}
