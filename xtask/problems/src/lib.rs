//! Where problems come from: hipblaslt-bench's flags and logs, portBLAS's files, and suites.

mod csv_param;
mod flags;
mod level3;
mod log;
mod profile;
mod query;
mod suites;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use gemmsmith_gemm::{DataType, Error, Problem};

pub use flags::ProblemFlags;
use level3::Level3Flags;
pub use profile::read_any;
pub use query::{query, type_name};
use suites::Suite;

/// Far longer than any line that describes a problem.
const LONGEST_LINE: u64 = 1 << 20;

/// Every way to name problems. Suites and files add up; with neither, the flags name one problem.
#[derive(clap::Args)]
#[command(next_help_heading = "Problems")]
pub struct ProblemArgs {
    /// Built-in sets of shapes. Type, transpose, batch and epilogue flags apply to them
    #[arg(long, value_delimiter = ',')]
    suite: Vec<Suite>,

    /// A log of hipblaslt-bench command lines, or `-` for standard input. Other lines are skipped
    #[arg(long, value_name = "FILE")]
    problems: Vec<PathBuf>,

    /// A portBLAS parameter file
    #[arg(long, value_name = "FILE")]
    csv_param: Vec<PathBuf>,

    #[command(flatten)]
    level3: Level3Flags,

    #[command(flatten)]
    flags: ProblemFlags,
}

impl ProblemArgs {
    /// The distinct problems, validated, in the order given. `precision` stands in for a missing `-r`.
    pub fn problems(&self, precision: DataType) -> anyhow::Result<Vec<Problem>> {
        let mut problems = Vec::new();
        if self.suite.is_empty() && self.problems.is_empty() && self.csv_param.is_empty() {
            problems.push(self.level3.problem(&self.flags, precision)?);
        } else {
            let sizes = [self.flags.m, self.flags.n, self.flags.k];
            ensure!(
                sizes == [None; 3],
                "-m, -n and -k cannot be combined with a suite or a file, which has its own sizes"
            );
        }
        for suite in &self.suite {
            problems.extend(suite.problems(&self.flags, &self.level3, precision)?);
        }
        for path in &self.problems {
            problems.extend(logged_problems(path)?);
        }
        for path in &self.csv_param {
            problems.extend(csv_param::read(path, &self.flags, self.level3.routine)?);
        }
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert(format!("{problem:?}")));
        Ok(problems)
    }
}

/// A log holds whatever an application ran, so what no back end offers is named and left out.
fn logged_problems(path: &Path) -> anyhow::Result<Vec<Problem>> {
    let mut problems = Vec::new();
    let mut seen = HashSet::new();
    log::read(path, |logged| {
        if seen.insert(logged.text.to_owned()) {
            match logged.flags.gemm(DataType::F16) {
                Ok(gemm) => problems.push(gemm.into()),
                Err(error @ Error::Unsupported(_)) => eprintln!(
                    "warning: {}:{}: skipped, {error}",
                    path.display(),
                    logged.line
                ),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    })?;
    ensure!(
        !problems.is_empty(),
        "{} holds no problem that can be run",
        path.display()
    );
    Ok(problems)
}

/// Calls `visit` with each line's number and trimmed text, and puts the place before its errors.
fn for_each_line(
    path: &Path,
    mut visit: impl FnMut(usize, &str) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    let mut reader: Box<dyn BufRead> = match path.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(BufReader::new(File::open(path).with_context(unreadable)?)),
    };
    let mut bytes = Vec::new();
    let mut number = 0;
    while reader
        .by_ref()
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut bytes)
        .with_context(unreadable)?
        > 0
    {
        if bytes.len() as u64 == LONGEST_LINE {
            bail!(
                "{}:{}: the line is longer than 1 MiB",
                path.display(),
                number + 1
            );
        }
        if number == 0 && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            bail!("{} is UTF-16; save it as UTF-8", path.display());
        }
        // A lone carriage return ends a line too: progress bars leave them in logs.
        for line in String::from_utf8_lossy(&bytes)
            .trim_end_matches(['\r', '\n'])
            .split('\r')
        {
            number += 1;
            visit(number, line.trim_start_matches('\u{feff}').trim())
                .with_context(|| format!("{}:{number}", path.display()))?;
        }
        bytes.clear();
    }
    Ok(())
}
