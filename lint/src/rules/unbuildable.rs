//! ## What it does
//! With a runtime named by `--runtime` or in the settings, reports what `codegen` would refuse for it:
//! a key, value or kind of table that its format cannot hold, and files that cannot be in one library.
//! Classic Tensile's logic has only one runtime, and needs none named.
//! Logic of rocBLAS with a runtime of hipBLASLt, or the reverse, gets one finding.
//! It runs the build's own code. A fault that another rule reports as an error is not repeated.
//!
//! Four things are warnings, since a build goes on or they depend on more than the file: a file that a
//! build leaves out, an architecture that the runtime's loader does not know, 8-bit floats that it reads in
//! another encoding than was meant, and a custom kernel that is not at hand, whose solutions cannot be tried.
//!
//! Lint is not told which files make one build. It compares the checked logic of each tree, and misses
//! an empty YAML file outside a library type's folder, two custom kernels of one name, and indices
//! that only pass 2^31 once files are linked.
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

use std::collections::BTreeSet;
use std::path::Path;

use gemmsmith_library::builder::{self, Rehearsal};
use gemmsmith_library::logic::View;
use gemmsmith_schema::Format;
use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::yaml::{Error, Span};
use gemmsmith_text::printable;

use super::malformed_logic::tensile;
use crate::facts::solution::{Origin, SolutionView};
use crate::report::Report;
use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Header, Kernels, Rule, Severity};

pub(super) const ABOUT: About = About::new(
    "unbuildable",
    "`codegen` would refuse this for the named runtime",
);

pub(crate) struct Check {
    runtime: Format,
    architecture: Option<Span>,
    rehearsal: Option<Rehearsal>,
    faults: Vec<Error>,
    /// Whether the one fault is why a build passes over the file.
    is_left_out: bool,
    /// Where the first kernel is named that is neither at hand nor known to be missing.
    unseen_kernel: Option<Span>,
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
        let left_out = Rehearsal::left_out(view);
        let is_left_out = left_out.is_some();
        let (rehearsal, faults) = match left_out {
            Some(reason) => (None, vec![reason]),
            None => Rehearsal::new(path, view, runtime),
        };
        Some(Self {
            architecture: view.header.architecture.as_ref().map(|(_, span)| *span),
            runtime,
            rehearsal,
            faults,
            is_left_out,
            unseen_kernel: None,
        })
    }

    pub fn solution(&mut self, solution: &SolutionView<'_, '_>, kernels: &Kernels) {
        if solution.origin == Origin::Custom && solution.layers.custom.is_none() {
            let is_reported = solution.kernel.is_some()
                || solution
                    .kernel_name
                    .is_some_and(|name| kernels.surely_lacks(name));
            if !is_reported {
                self.unseen_kernel
                    .get_or_insert(solution.kernel_name_span());
            }
        } else if let Some(rehearsal) = &self.rehearsal {
            self.faults
                .extend(rehearsal.solution(&solution.layers).err());
        }
    }

    /// To be called after all other rules. Gives what [`check_tree`] needs.
    pub fn finish(self, text: &str, report: &mut Report<'_>) -> Option<Rehearsal> {
        if let Some(span) = self.unseen_kernel.filter(|_| !self.is_left_out) {
            let diagnosis = Diagnosis::warning(
                Rule::Unbuildable,
                "solutions name custom kernels that are not at hand",
            )
            .detail("give their folder with --custom-kernels")
            .so("`codegen` needs it, and they cannot be tried without it");
            report.add(span, diagnosis);
        }
        if let Some(chip) = (self.rehearsal.as_ref()).and_then(Rehearsal::with_foreign_floats) {
            let diagnosis =
                Diagnosis::warning(Rule::Unbuildable, "a build changes a data type").detail(
                    printable(&builder::describe_foreign_floats(self.runtime, chip)),
                );
            report.add(self.architecture.unwrap_or_default(), diagnosis);
        }
        let diagnose = |cause: &str| {
            if self.is_left_out {
                return Diagnosis::warning(
                    Rule::Unbuildable,
                    "this file will not be in the library",
                )
                .detail(cause);
            }
            diagnosis(self.runtime, cause)
        };
        report_faults(self.faults, diagnose, text, report);
        self.rehearsal
    }
}

/// For classic Tensile's logic. To be called after all other rules.
pub(crate) fn check_tensile(path: &Path, view: &View<'_>, report: &mut Report<'_>) {
    let is_asked = report.runtime().is_some();
    let problem = view.logic.parts.node(LogicDict::ProblemType);
    // The builder would stumble on such a fault again, in other words and at another place.
    let is_malformed = report.findings.iter().any(|each| {
        each.diagnosis.severity == Severity::Error && each.diagnosis.rule != Rule::TypeMismatch
    });
    if !report.wants(Rule::Unbuildable)
        || (!is_asked && (is_malformed || problem.is_some_and(tensile::is_convolution)))
    {
        return;
    }
    let runtime = report.runtime().unwrap_or_else(tensile::runtime);
    let mut faults = builder::tensile_faults(path, view, runtime);
    if !is_asked && !faults.is_empty() {
        // Tensile itself may well build a value that only gets a warning.
        let findings = report.findings.iter();
        let mistyped = findings.filter(|each| each.diagnosis.rule == Rule::TypeMismatch);
        let mistyped: BTreeSet<_> = mistyped.map(|each| each.span).collect();
        faults.retain(|fault| !mistyped.contains(&fault.span));
    }
    let text = view.logic.parts.map().document_text();
    report_faults(faults, |cause| diagnosis(runtime, cause), text, report);
}

fn report_faults(
    mut faults: Vec<Error>,
    diagnose: impl Fn(&str) -> Diagnosis,
    text: &str,
    report: &mut Report<'_>,
) {
    if faults.is_empty() {
        return;
    }
    let errors = report
        .findings
        .iter()
        .filter(|each| each.diagnosis.severity == Severity::Error);
    let mut blamed: Vec<_> = errors.map(|each| each.span.start()).collect();
    blamed.sort_unstable();
    // A value of `DefaultSolution` fails in every solution.
    faults.sort_by_key(|fault| fault.span);
    faults.dedup_by_key(|fault| fault.span);
    for fault in faults {
        if blamed.binary_search(&fault.span.start()).is_err() {
            report.add(first_line(fault.span, text), diagnose(&fault.message));
        }
    }
}

/// Whether the runtime, if one is named, is of the logic's family.
pub(crate) fn check_family(header: &Header, report: &mut Report<'_>) -> bool {
    let mismatch = |runtime| Some((runtime, header.other_family(runtime)?));
    let Some((runtime, cause)) = report.runtime().and_then(mismatch) else {
        return true;
    };
    let place = header.architecture.as_ref().map(|(_, span)| *span);
    report.add(place.unwrap_or_default(), diagnosis(runtime, &cause));
    false
}

/// Not for gemmsmith's own logic, which only gemmsmith loads.
pub(crate) fn check_architecture(header: &Header, report: &mut Report<'_>) {
    let (Some(runtime), Some(target), Some((_, span))) =
        (report.runtime(), header.target, &header.architecture)
    else {
        return;
    };
    if !runtime.knows(target.formats) {
        let headline = format!("the runtime {runtime} does not know {target}");
        let diagnosis = Diagnosis::warning(Rule::Unbuildable, headline)
            .so("the library builds, but that loader refuses it");
        report.add(*span, diagnosis);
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
    members.retain(|member| !builder::is_left_out(below_its_tree(member), runtime));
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

/// The path from the folder that a build is likely given: the tree's, or else the one above its own.
fn below_its_tree(member: &Member) -> &Path {
    let root = member.placement.root.as_deref().and_then(Path::file_name);
    let mut folders = member.path.ancestors();
    let start = match root {
        Some(root) => folders.find(|folder| folder.file_name() == Some(root)),
        None => folders.nth(2),
    };
    start
        .and_then(|start| member.path.strip_prefix(start).ok())
        .unwrap_or(&member.path)
}
