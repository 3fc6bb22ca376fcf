//! Rows of override files, of the bench programs' results and of TunableOp's CSV.

use anyhow::Context;
use gemmsmith_library::Format;
use gemmsmith_library::select::Query;
use gemmsmith_tuned::{Library, Row, Solution, Table};

use crate::call::{Call, Form};

pub(super) fn calls(row: &Row<'_>) -> anyhow::Result<Vec<Call>> {
    let solution = row.solution.as_ref().map(|&(solution, _)| solution);
    let (form, library) = match row.table {
        Table::Of(library) => (Form::Table, Some(library)),
        Table::TunableOp => (Form::TunableOp, solution.map(|solution| solution.library)),
    };
    let values = row.values.iter().filter(|(_, cell)| !cell.text.is_empty());
    let mut fields = Vec::from_iter(values.map(|(name, cell)| (*name, cell.text)));
    // The table shows the strides that were used.
    fields.push(("any_stride", "1"));
    let mut calls = Call::of_fields(form, library, &fields)?;
    for call in &mut calls {
        call.solution = solution;
        call.microseconds = row.microseconds;
    }
    Ok(calls)
}

/// What a library of this format is asked for the row's problem, if the row has one that it takes.
pub fn query_of_row(row: &Row<'_>, runtime: Format) -> Option<Query> {
    calls(row).ok()?.first()?.problem.query(runtime).ok()
}

/// What hipblaslt-bench prints below a row under `--print_kernel_info`, if this is that line.
pub(super) fn solution_below(line: &str) -> Option<anyhow::Result<Solution>> {
    let (_, rest) = line.split_once("--Solution index:")?;
    let index = rest
        .split_whitespace()
        .next()
        .and_then(|word| word.parse().ok());
    let solution = index.and_then(|index| Solution::as_written(Library::Hipblaslt, index));
    Some(solution.context("the solution's index cannot be read"))
}
