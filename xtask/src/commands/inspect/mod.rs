//! `inspect`: what a logic file or a library holds.

mod atlas;
mod folder;
mod html;
mod support;
mod text;
mod unused;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_library::catalog::{self, Catalog, Entry, Whole};
use gemmsmith_library::installed::{File, Installation, Kind, name};
use gemmsmith_library::{Error, is_library, read_source};
#[cfg(feature = "kernels")]
use gemmsmith_xtask_kernels::tune::dump_comment;
use serde::Serialize;
use serde_json::{Value, json};

use self::support::Tables;
use self::unused::Unused;
use crate::Outcome;
use crate::jobs::Jobs;
use crate::machine::{GpuArgs, MachineArgs};

/// Tells what logic, a library or an installed folder holds and supports, or draws it
#[derive(clap::Args)]
#[command(mut_arg("arch", |arg| arg.help("Only this architecture, such as gfx942")))]
pub struct Args {
    /// Logic, a .dat or .dat.zlib library, a code object, a tuning dump, or a folder. `hipblaslt` and
    /// `rocblas` are the installed ones
    #[arg(default_value = "hipblaslt")]
    file: PathBuf,
    /// Print the solution with this name, or this index (in logic: its position)
    #[arg(long, value_name = "INDEX|NAME")]
    solution: Option<String>,
    /// Print the whole file
    #[arg(long, conflicts_with = "solution")]
    all: bool,
    /// List the solutions that no table leads to
    #[arg(long, alias = "unreachable", conflicts_with_all = ["solution", "all"])]
    unused: bool,
    /// How it is printed [default: text for a summary, else yaml]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    gpu: GpuArgs,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    page: html::Args,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Yaml,
}

pub fn run(mut args: Args) -> anyhow::Result<Outcome> {
    args.file = MachineArgs::resolve(&args.file, args.gpu.architecture())?;
    if args.page.html.is_some() && args.file.is_dir() {
        args.file = folder::only_master(&args)?;
    }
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
        return html::write(&args.file, catalog, target, &args.page, &args.gpu);
    }
    if let Some(wanted) = &args.solution {
        let mut found = Vec::new();
        catalog.for_each_part(|part| found.extend(solutions(part, wanted)))?;
        if found.is_empty() {
            return Err(no_solution(&args.file, wanted).into());
        }
        return print(&found, args.format, out);
    }
    if args.unused {
        let mut found = Vec::new();
        catalog.for_each_part(|part| found.extend(Unused::all(part, None)))?;
        return unused::write(&found, args.format, out);
    }
    let summary = catalog.summary()?;
    let mut tables = Tables::default();
    if catalog.kind == catalog::Kind::Library && name::is_master(name::stem(&args.file)) {
        let folder = args.file.parent().unwrap_or(&args.file);
        tables = Tables::of(std::slice::from_ref(&args.file), folder, args)?;
    }
    if matches!(args.format, Some(Format::Json | Format::Yaml)) {
        let mut summary = serde_json::to_value(summary)?;
        if !tables.is_empty() {
            summary["support"] = serde_json::to_value(tables.records())?;
        }
        return print(&summary, args.format, out);
    }
    text::write(&text::sections(&summary, text::SHOWN_TILES), out)?;
    tables.write(out)?;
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
