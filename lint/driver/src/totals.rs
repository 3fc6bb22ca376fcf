//! The last line of a run.

use std::path::PathBuf;

use gemmsmith_lint::Severity;
use gemmsmith_text::{count, printable};

use crate::check::Checked;

/// The counts of a run.
#[derive(Default)]
pub struct Totals {
    pub(crate) files: usize,
    /// The files that no rule looks at.
    pub(crate) unknown: Vec<PathBuf>,
    /// The errors that are left.
    pub errors: usize,
    warnings: usize,
    /// Those of the warnings that fail the run.
    pub denied_warnings: usize,
    fixable: usize,
    unsafely_fixable: usize,
    fixed: usize,
    fixed_files: usize,
    accepted: usize,
    /// The findings in baselines that `--fix` would repair, were they not accepted.
    pub accepted_fixable: usize,
    /// The files whose repairs could not be written.
    pub write_failures: usize,
}

impl Totals {
    pub(crate) fn add(&mut self, checked: &Checked, deny_warnings: bool) {
        self.fixed += checked.fixed;
        self.fixed_files += usize::from(checked.fixed > 0);
        self.accepted += checked.accepted;
        let listed = checked.in_baseline.iter();
        self.accepted_fixable += listed.filter(|each| each.diagnosis.is_fixable()).count();
        self.write_failures += usize::from(checked.write_failure.is_some());
        for diagnosis in checked.findings.iter().map(|finding| &finding.diagnosis) {
            self.errors += usize::from(diagnosis.severity == Severity::Error);
            self.warnings += usize::from(diagnosis.severity == Severity::Warning);
            self.denied_warnings +=
                usize::from(deny_warnings && diagnosis.severity == Severity::Warning);
            self.fixable += usize::from(diagnosis.is_fixable());
            self.unsafely_fixable +=
                usize::from(diagnosis.fix_is_unsafe && !diagnosis.is_fixable());
        }
    }

    /// All of them in a line.
    pub fn summary(&self, has_unsafe_fixes: bool) -> String {
        let mut summary = format!("Checked {}: ", count(self.files, "file"));
        if self.fixed > 0 {
            summary += &format!(
                "fixed {} in {}, leaving ",
                count(self.fixed, "finding"),
                count(self.fixed_files, "file")
            );
        }
        summary += &format!(
            "{} and {}.",
            count(self.errors, "error"),
            count(self.warnings, "warning")
        );
        if self.denied_warnings > 0 {
            summary += " Warnings are denied.";
        }
        if let Some(first) = self.unknown.first() {
            let more = if self.unknown.len() > 1 { ", ..." } else { "" };
            summary += &format!(
                " Not checked: {} of no known kind ({}{more}).",
                count(self.unknown.len(), "file"),
                printable(&first.to_string_lossy())
            );
        }
        if self.accepted > 0 {
            summary += &format!(
                " Left out as accepted: {}.",
                count(self.accepted, "finding")
            );
        }
        if self.fixable > 0 {
            let flags = if has_unsafe_fixes {
                "--fix --unsafe-fixes"
            } else {
                "--fix"
            };
            summary += &format!(" `{flags}` repairs {}.", count(self.fixable, "finding"));
        }
        if self.unsafely_fixable > 0 {
            summary += &format!(
                " `--unsafe-fixes` has repairs for {}.",
                count(self.unsafely_fixable, "other finding")
            );
        }
        summary
    }
}
