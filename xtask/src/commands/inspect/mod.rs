//! `inspect`: what a logic file or a library holds.

mod folder;
mod html;
mod page;
mod text;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_library::catalog::{self, Catalog, Entry, Whole};
use gemmsmith_library::installed::{File, Installation, Kind};
use gemmsmith_library::{Error, is_library, read_source};
#[cfg(feature = "kernels")]
use gemmsmith_xtask_kernels::tune::dump_comment;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Outcome;
use crate::jobs::Jobs;

/// Summarises logic, a library or an installed folder, or prints a solution or all of it
#[derive(clap::Args)]
pub struct Args {
    /// Logic, a .dat or .dat.zlib library, a code object, a tuning dump, or a folder
    file: PathBuf,
    /// Print the solution with this name, or this index (in logic: its position)
    #[arg(long, value_name = "INDEX|NAME")]
    solution: Option<String>,
    /// Print the whole file
    #[arg(long, conflicts_with = "solution")]
    all: bool,
    /// How it is printed [default: text for a summary, else yaml]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    page: html::Args,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Yaml,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    let result = if args.file.is_dir() {
        folder::run(&args, &mut out)
    } else {
        let cannot_open = || format!("cannot open {}", args.file.display());
        let bytes = read_source(&args.file).with_context(cannot_open)?;
        inspect(&args, &bytes, &mut out)
    };
    let outcome = result.or_else(|error| {
        eprintln!("error: {}", error.downcast::<Error>()?);
        anyhow::Ok(Outcome::Failed)
    })?;
    out.flush()?;
    Ok(outcome)
}

/// A build without kernels knows no dumps.
#[cfg(not(feature = "kernels"))]
fn dump_comment(_: &[u8]) -> Option<String> {
    None
}

fn inspect(args: &Args, bytes: &[u8], out: &mut impl Write) -> anyhow::Result<Outcome> {
    let path = &args.file;
    // Looking for a dump's comment decodes the whole file.
    let has_solutions =
        is_library(path) && File::parse(path, bytes).is_ok_and(|file| file.kind() == Kind::Library);
    if !has_solutions && let Some(comment) = dump_comment(bytes) {
        writeln!(out, "{}", gemmsmith_text::printable(&comment))?;
        return Ok(Outcome::Passed);
    }
    let outcome = if args.all {
        Whole::read(path, bytes, |whole| print(whole, args.format, out))?
    } else {
        let installation = Installation::around(path);
        Catalog::read(path, bytes, Some(&installation), |catalog| {
            if catalog.kind == catalog::Kind::Logic {
                catalog.assume(args.page.runtime()?);
            }
            show(args, catalog, out)
        })?
    };
    outcome.ok_or_else(|| Error::about(path, "this is neither library logic nor a library"))?
}

fn show(args: &Args, catalog: &Catalog<'_>, out: &mut impl Write) -> anyhow::Result<Outcome> {
    if let Some(target) = &args.page.html {
        return html::write(&args.file, catalog, target, &args.page);
    }
    if let Some(wanted) = &args.solution {
        let mut found = Vec::new();
        catalog.for_each_part(|part| found.extend(solutions(part, wanted)))?;
        if found.is_empty() {
            return Err(no_solution(&args.file, wanted).into());
        }
        return print(&found, args.format, out);
    }
    let summary = catalog.summary()?;
    if matches!(args.format, Some(Format::Json | Format::Yaml)) {
        return print(&serde_json::to_value(summary)?, args.format, out);
    }
    text::write(&text::sections(&summary), out)?;
    Ok(Outcome::Passed)
}

fn no_solution(path: &Path, wanted: &str) -> Error {
    Error::about(
        path,
        format!("no solution has the index or name {wanted:?}"),
    )
}

/// Names repeat in real files, and one kernel serves several solutions, so there may be many.
fn solutions(catalog: &Catalog<'_>, wanted: &str) -> Vec<Value> {
    let is_wanted = |entry: &Entry| match wanted.parse::<i64>() {
        Ok(index) => entry.index == index,
        Err(_) => entry.name == wanted || entry.aliases.iter().any(|alias| alias == wanted),
    };
    let positions = (0..catalog.solutions.len()).filter(|&at| is_wanted(&catalog.solutions[at]));
    positions
        .map(|position| describe(catalog, position))
        .collect()
}

fn describe(catalog: &Catalog<'_>, position: usize) -> Value {
    let entry = &catalog.solutions[position];
    let rows = catalog.tables.iter().flat_map(|table| &table.rows);
    let sizes: Vec<_> = rows
        .filter(|row| row.solution == position && !row.size.is_empty())
        .map(|row| json!({ "size": row.size, "speed": row.speed }))
        .collect();
    json!({
        "index": entry.index,
        "name": entry.name,
        "hardware": entry.hardware,
        "problem_type": entry.problem,
        "tile": entry.tile,
        "parameters": catalog.parameters(position).to_json(),
        "sizes": sizes,
    })
}

fn print(
    value: &impl Serialize,
    format: Option<Format>,
    out: &mut impl Write,
) -> anyhow::Result<Outcome> {
    if format == Some(Format::Json) {
        serde_json::to_writer_pretty(&mut *out, value).map_err(std::io::Error::from)?;
        writeln!(out)?;
    } else {
        // serde_yaml hides the kind of a failed write, and a closed pipe is no error.
        out.write_all(serde_yaml::to_string(value)?.as_bytes())?;
    }
    Ok(Outcome::Passed)
}
