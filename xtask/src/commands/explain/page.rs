//! The findings as a page, with maps of the sizes around them.

use gemmsmith_text::count;

use super::{Report, table};
use crate::commands::select::problem::label;
use crate::commands::select::runtime::Runtime;
use crate::page::{Field, Mark, Page};

/// So that a page stays under 2 MB.
const MAX_ROWS: usize = 1500;

pub fn of(report: &Report<'_>, runtime: &Runtime<'_>) -> anyhow::Result<Page> {
    let mut page = Page::new(match report.compares {
        true => "The problems that get another kernel",
        false => "What a workload gets",
    });
    let subject = report.subject.iter();
    page.table(
        &[],
        subject.map(|(heading, value)| vec![Field::text(heading), Field::code(value)]),
    );
    page.heading("Summary");
    let lines = report.summary.iter();
    page.table(&[], lines.map(|line| vec![Field::text(line)]));

    let all = report.shown();
    let (shown, left_out) = all.split_at(all.len().min(MAX_ROWS));
    if shown.is_empty() {
        return Ok(page);
    }
    page.heading("Problems, worst first");
    let columns = table::columns(shown);
    let row = |position: usize| {
        Vec::from_iter(columns.iter().map(|column| match column.is_number {
            true => Field::number(&column.cells[position]),
            false => Field::text(&column.cells[position]),
        }))
    };
    let headings = Vec::from_iter(columns.iter().map(|column| column.heading));
    page.table(&headings, (0..shown.len()).map(row));
    if !left_out.is_empty() {
        let rest = count(left_out.len(), "more problem");
        page.paragraph(&format!(
            "There is no room for {rest}; the other formats have all."
        ));
    }

    let marks = Vec::from_iter(shown.iter().map(|finding| Mark {
        query: finding.query.clone(),
        label: label(&finding.query),
    }));
    page.heading("Maps");
    page.problem_maps(&runtime.source.selector, &runtime.device, &marks)?;
    page.heading("Solutions");
    let names = table::names(shown);
    page.table(&[], names.iter().map(|name| vec![Field::code(name)]));
    Ok(page)
}
