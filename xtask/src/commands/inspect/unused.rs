//! `inspect --unused`: the solutions that no table leads to.

use std::io::Write;

use gemmsmith_library::catalog::{Catalog, Entry};
use gemmsmith_text::{count, printable};
use serde::Serialize;

use super::{Format, print};
use crate::Outcome;

#[derive(Serialize)]
pub struct Unused {
    /// `None` in a file of logic that was named itself.
    file: Option<String>,
    index: i64,
    name: String,
    hardware: String,
    problem_type: String,
    tile: String,
}

impl Unused {
    /// Those of one file, which is called `file`, or else by its name.
    pub fn all(catalog: &Catalog<'_>, file: Option<&str>) -> Vec<Self> {
        let name = catalog.path().and_then(|path| path.file_name()?.to_str());
        let describe = |entry: &Entry| Self {
            file: file.or(name).map(str::to_owned),
            index: entry.index,
            name: entry.name.clone(),
            hardware: entry.hardware.clone(),
            problem_type: entry.problem.clone(),
            tile: entry.tile.clone(),
        };
        catalog.unused().map(describe).collect()
    }
}

pub fn write(
    all: &[Unused],
    format: Option<Format>,
    out: &mut impl Write,
) -> anyhow::Result<Outcome> {
    if matches!(format, Some(Format::Json | Format::Yaml)) {
        return print(&all, format, out);
    }
    for own in all.chunk_by(|a, b| a.file == b.file) {
        if let Some(file) = &own[0].file {
            writeln!(out, "{}", printable(file))?;
        }
        for Unused {
            index, tile, name, ..
        } in own
        {
            writeln!(
                out,
                "{index:>8}  {:<12} {}",
                printable(tile),
                printable(name)
            )?;
        }
    }
    out.flush()?;
    eprintln!("No table leads to {}.", count(all.len(), "solution"));
    Ok(Outcome::Passed)
}
