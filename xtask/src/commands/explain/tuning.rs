//! The problems worth tuning, as lines for the library's bench program.

use std::collections::HashSet;

use gemmsmith_library::commit::Kind;
use gemmsmith_xtask_problems::Library;
use gemmsmith_xtask_problems::writers::command_line;

use super::Report;
use crate::commands::select::runtime::Runtime;

/// A library's log has such lines too, but names the solutions that ran.
pub const KIND: Kind = Kind::new("a list of problems to tune", |bytes| {
    let is_listed = |line: &str| {
        let is_command = [Library::Hipblaslt, Library::Rocblas]
            .iter()
            .any(|library| line.starts_with(library.bench()));
        is_command && line.contains(" --ldd ") && !line.contains("--solution_index")
    };
    str::from_utf8(bytes).is_ok_and(|text| text.lines().all(is_listed))
});

/// Each has its line end.
pub fn lines(report: &Report<'_>, runtime: &Runtime<'_>) -> Vec<String> {
    let library = runtime.library();
    let mut worth = Vec::from_iter(report.findings.iter().filter(|it| it.is_worth_tuning()));
    worth.sort_by_key(|finding| finding.rank());
    let lines = worth.into_iter().map(|finding| {
        let line = command_line(&finding.distinct.call.problem, library, None);
        match library {
            // A winner that needs more than the caller offers would be of no use.
            Library::Hipblaslt => format!("{line} --workspace {}\n", finding.query.workspace),
            Library::Rocblas => line + "\n",
        }
    });
    let mut listed = HashSet::new();
    let lines = lines.filter(|line| listed.insert(line.clone()));
    lines.take(report.limit).collect()
}
