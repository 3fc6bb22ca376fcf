//! A summary for a terminal.

use std::io::{self, Write};

use gemmsmith_library::catalog::{Count, Summary, TableSummary};
use gemmsmith_text::{count, printable};

/// The tiles that a terminal gets. A chip has hundreds.
pub const SHOWN_TILES: usize = 12;
pub const PROBLEM_TYPE: &str = "Problem type";

pub fn write(sections: &[(&str, Vec<String>)], out: &mut impl Write) -> io::Result<()> {
    for (heading, lines) in sections {
        for (position, line) in lines.iter().enumerate() {
            writeln!(
                out,
                "{:<15}{}",
                if position == 0 { *heading } else { "" },
                printable(line)
            )?;
        }
    }
    Ok(())
}

pub fn sections(summary: &Summary, tiles: usize) -> Vec<(&'static str, Vec<String>)> {
    let kind = ("Kind", vec![summary.kind.to_owned()]);
    if let Some(entries) = summary.entries {
        return vec![
            kind,
            ("Entries", vec![format!("{entries}; --all prints them")]),
        ];
    }

    let unused = (summary.unused_solutions > 0).then(|| {
        format!(
            ", of which no table leads to {}; --unused lists them",
            summary.unused_solutions
        )
    });
    let formats = (!summary.formats.is_empty())
        .then(|| summary.formats.listed("or", |format| format.to_string()));
    vec![
        kind,
        ("Format", formats.into_iter().collect()),
        ("Hardware", counted(&summary.hardware, usize::MAX)),
        (PROBLEM_TYPE, counted(&summary.problem_types, usize::MAX)),
        (
            "Solutions",
            vec![format!(
                "{}{}",
                summary.solutions,
                unused.unwrap_or_default()
            )],
        ),
        ("Tiles", counted(&summary.tiles, tiles)),
        ("Sizes", summary.tables.iter().map(tables).collect()),
    ]
}

fn counted(counts: &[Count], shown: usize) -> Vec<String> {
    if let [only] = counts {
        return vec![only.name.clone()];
    }
    let lines = counts
        .iter()
        .take(shown)
        .map(|each| format!("{} ({})", each.name, count(each.solutions, "solution")));
    lines
        .chain((counts.len() > shown).then(|| {
            format!(
                "... and {} more; --format json has all",
                counts.len() - shown
            )
        }))
        .collect()
}

fn tables(tables: &TableSummary) -> String {
    let mut line = format!(
        "{} in {}",
        count(tables.sizes, "size"),
        count(tables.tables, &format!("{} table", tables.kind))
    );
    for (key, name) in [("m", "M"), ("n", "N"), ("k", "K"), ("batch", "batch")] {
        match tables.extents.get(key) {
            Some([least, greatest]) if least == greatest => line += &format!(", {name} {least}"),
            Some([least, greatest]) => line += &format!(", {name} {least} to {greatest}"),
            None => {}
        }
    }
    line + &tables
        .best_speed
        .map(|speed| format!("; best speed {speed}"))
        .unwrap_or_default()
}
