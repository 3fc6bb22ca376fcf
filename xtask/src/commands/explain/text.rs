//! The findings for a terminal, and for a bug report.

use std::io::{self, Write};

use gemmsmith_text::html::escape_content;

use super::Report;
use super::table::{self, Column};

pub(super) fn plain(report: &Report<'_>, out: &mut impl Write) -> io::Result<()> {
    aligned(&table::columns(report.shown()), out)
}

pub fn aligned(columns: &[Column], out: &mut impl Write) -> io::Result<()> {
    let width = |column: &Column| {
        let widths = column.cells.iter().map(String::len);
        widths.fold(column.heading.len(), usize::max)
    };
    let widths = Vec::from_iter(columns.iter().map(width));
    let mut line = String::new();
    for cells in lines(columns) {
        line.clear();
        for ((cell, column), width) in cells.zip(columns).zip(&widths) {
            let gap = &" ".repeat(width - cell.len());
            line.extend(match column.is_number {
                true => [gap, cell, "  "],
                false => [cell, gap, "  "],
            });
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// Inside <pre> with no blank line, nothing of a path or a name is read as Markdown.
pub(super) fn markdown(report: &Report<'_>, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "<pre>")?;
    for (heading, value) in &report.subject {
        writeln!(out, "{heading}: {}", escape_content(value))?;
    }
    writeln!(out, "</pre>\n")?;
    let columns = table::columns(report.shown());
    for (position, cells) in lines(&columns).enumerate() {
        for cell in cells {
            write!(out, "| {} ", cell.replace('<', "&lt;"))?;
        }
        writeln!(out, "|")?;
        if position == 0 {
            let rule = |column: &Column| if column.is_number { "|--:" } else { "|---" };
            writeln!(out, "{}|", String::from_iter(columns.iter().map(rule)))?;
        }
    }
    writeln!(out)?;
    for line in &report.summary {
        writeln!(out, "- {}", escape_content(line))?;
    }
    let names = escape_content(&table::names(report.shown()).join("\n"));
    if !names.is_empty() {
        writeln!(
            out,
            "\n<details><summary>Solutions</summary>\n\n<pre>\n{names}\n</pre>\n</details>"
        )?;
    }
    Ok(())
}

/// The headings and then each row; nothing if there are no rows.
fn lines(columns: &[Column]) -> impl Iterator<Item = impl Iterator<Item = &str>> {
    let count = columns.first().map_or(0, |column| column.cells.len() + 1);
    (0..count).map(move |line| {
        columns.iter().map(move |column| match line {
            0 => column.heading,
            _ => &column.cells[line - 1],
        })
    })
}
