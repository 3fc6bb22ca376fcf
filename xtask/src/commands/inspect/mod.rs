//! `inspect`: what a logic file or a library holds.

mod coverage;
mod html;
mod page;
mod text;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use gemmsmith_library::catalog::{Catalog, Entry};
use gemmsmith_library::{Error, read_source};
use serde_json::{Value, json};

use crate::Outcome;

/// Summarises a logic file or a library, or prints a solution or all of it
#[derive(clap::Args)]
pub struct Args {
    /// Logic, a .dat or .dat.zlib library, or a tuning dump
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
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Yaml,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let bytes =
        read_source(&args.file).with_context(|| format!("cannot open {}", args.file.display()))?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    let outcome = inspect(&args, &bytes, &mut out).or_else(|error| {
        eprintln!("error: {}", error.downcast::<Error>()?);
        anyhow::Ok(Outcome::Failed)
    })?;
    out.flush()?;
    Ok(outcome)
}

fn inspect(args: &Args, bytes: &[u8], out: &mut impl Write) -> anyhow::Result<Outcome> {
    if let Some(comment) = gemmsmith_gemm::tune::dump_comment(bytes) {
        writeln!(out, "{}", crate::wording::printable(&comment))?;
        return Ok(Outcome::Passed);
    }
    let path = &args.file;
    let neither = || Error::about(path, "this is neither library logic nor a library");
    if args.all {
        return print(
            &Catalog::dump(path, bytes)?.ok_or_else(neither)?,
            args.format,
            out,
        );
    }
    let catalog = Catalog::read_whole(path, bytes, &|name| {
        read_source(&path.with_file_name(name)).ok()
    })?
    .ok_or_else(neither)?;
    if let Some(target) = &args.page.html {
        return html::write(path, &catalog, target, &args.page);
    }
    match (&args.solution, args.format) {
        (Some(wanted), _) => {
            let found = solutions(&catalog, wanted);
            (!found.is_empty()).then_some(()).ok_or_else(|| {
                Error::about(
                    path,
                    format!("no solution has the index or name {wanted:?}"),
                )
            })?;
            print(&found.into(), args.format, out)
        }
        (None, None | Some(Format::Text)) => {
            Ok(text::write(&catalog.summary(), out).map(|()| Outcome::Passed)?)
        }
        (None, _) => print(&serde_json::to_value(catalog.summary())?, args.format, out),
    }
}

/// Names repeat in real files, and one kernel serves several solutions, so there may be many.
fn solutions(catalog: &Catalog, wanted: &str) -> Vec<Value> {
    let is_wanted = |entry: &Entry| match wanted.parse::<i64>() {
        Ok(index) => entry.index == index,
        Err(_) => {
            entry.name == wanted
                || [
                    "kernelName",
                    "KernelNameMin",
                    "CustomKernelName",
                    "SolutionUID",
                ]
                .iter()
                .any(|key| entry.parameters.get(key).is_some_and(|name| name == wanted))
        }
    };
    let describe = |(position, entry): (usize, &Entry)| {
        let rows = catalog
            .tables
            .iter()
            .flat_map(|table| &table.rows)
            .filter(|row| row.solution == position && !row.size.is_empty());
        let sizes: Vec<_> = rows
            .map(|row| json!({ "size": row.size, "speed": row.speed }))
            .collect();
        json!({
            "index": entry.index, "name": entry.name, "hardware": entry.hardware, "problem_type": entry.problem, "tile": entry.tile,
            "parameters": entry.parameters.to_json(), "sizes": sizes,
        })
    };
    catalog
        .solutions
        .iter()
        .enumerate()
        .filter(|(_, entry)| is_wanted(entry))
        .map(describe)
        .collect()
}

fn print(value: &Value, format: Option<Format>, out: &mut impl Write) -> anyhow::Result<Outcome> {
    let text = if format == Some(Format::Json) {
        serde_json::to_string_pretty(value)? + "\n"
    } else {
        serde_yaml::to_string(value)?
    };
    out.write_all(text.as_bytes())?;
    Ok(Outcome::Passed)
}
