//! ## What it does
//! With a runtime named by `--runtime` or in the settings, reports what `codegen` would refuse for it:
//! a key, value or kind of table that its format cannot hold, and files that cannot be in one library.
//! It runs the build's own code. A fault that another rule reports as an error is not repeated.
//!
//! ## Why
//! Logic can be sound in itself and still not fit the loader that it is built for.
//!
//! ## Bad
//! With `--runtime 2024-10`, whose loader holds the split-K factor unsigned, `GlobalSplitU: -1`.
//!
//! ## Good
//! `GlobalSplitU: 1`, or a runtime that chooses the factor itself. The examples are in
//! [the tests](../tests/e2e/buildable.rs).

use std::path::Path;

use gemmsmith_library::builder::{self, Rehearsal};
use gemmsmith_library::logic::View;
use gemmsmith_schema::Format;
use gemmsmith_schema::yaml::{Error, Span};
use gemmsmith_text::printable;

use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new(
    "unbuildable",
    "`codegen` would refuse this for the named runtime",
);

pub(crate) struct Check {
    runtime: Format,
    rehearsal: Option<Rehearsal>,
    faults: Vec<Error>,
}

fn diagnosis(runtime: Format, cause: &str) -> Diagnosis {
    let headline = format!("this cannot be built for the runtime {runtime}");
    Diagnosis::error(Rule::Unbuildable, headline).detail(printable(cause))
}

impl Check {
    /// `None` if there is nothing to check.
    pub fn new(path: &Path, view: &View<'_>, report: &Report<'_>) -> Option<Self> {
        let runtime = report
            .runtime()
            .filter(|_| report.wants(Rule::Unbuildable))?;
        if builder::is_left_out(path, runtime) {
            return None;
        }
        let (rehearsal, faults) = Rehearsal::new(path, view, runtime);
        Some(Self {
            runtime,
            rehearsal,
            faults,
        })
    }

    pub fn solution(&mut self, solution: &SolutionView<'_, '_>) {
        if let Some(rehearsal) = &self.rehearsal {
            self.faults
                .extend(rehearsal.solution(&solution.layers).err());
        }
    }

    /// To be called after all other rules. Gives what [`check_tree`] needs.
    pub fn finish(mut self, text: &str, report: &mut Report<'_>) -> Option<Rehearsal> {
        if self.faults.is_empty() {
            return self.rehearsal;
        }
        let errors = report
            .findings
            .iter()
            .filter(|each| each.diagnosis.severity == Severity::Error);
        let mut blamed: Vec<_> = errors.map(|each| each.span.start()).collect();
        blamed.sort_unstable();
        // A value of `DefaultSolution` fails in every solution.
        self.faults.sort_by_key(|fault| fault.span);
        self.faults.dedup_by_key(|fault| fault.span);
        for fault in self.faults {
            if blamed.binary_search(&fault.span.start()).is_err() {
                let span = first_line(fault.span, text);
                report.add(span, diagnosis(self.runtime, &fault.message));
            }
        }
        self.rehearsal
    }
}

fn first_line(span: Span, text: &str) -> Span {
    let length = text[span.range()].find(['\n', '\r']);
    length.map_or(span, |length| {
        Span::new(span.start(), span.start() + length)
    })
}

/// `members` share an architecture.
pub(crate) fn check_tree(members: &[&Member], runtime: Format, report: &mut TreeReport<'_>) {
    let mut members = members.to_vec();
    members.sort_by_key(|member| member.path.as_os_str());
    let rehearsals = members
        .iter()
        .filter_map(|member| member.facts.rehearsal.as_ref());
    for clash in Rehearsal::clashes(&rehearsals.collect::<Vec<_>>()) {
        if let Some(member) = members.iter().find(|member| member.path == clash.path) {
            let architecture = member.facts.header.architecture.as_ref();
            let span = architecture.map(|(_, span)| *span).unwrap_or_default();
            report.add(member, span, diagnosis(runtime, &clash.message));
        }
    }
}
