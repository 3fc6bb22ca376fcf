//! `lint`: checks, and repairs, YAML and kernel metadata.

mod format;
mod inputs;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use gemmsmith_lint::{Edits, Finding, Linter, Rule, Severity};

use crate::jobs::{self, Jobs};
use crate::wording::count;
use crate::{Outcome, files};
use format::Format;
use inputs::Input;

/// Checks library logic, tuning configs, kernel metadata and other YAML
#[derive(clap::Args, Default)]
pub struct Args {
    /// Files and folders [default: every YAML and .s file of this repository]
    paths: Vec<PathBuf>,
    /// Repair what can be repaired without loss; the exit status is that of what is left
    #[arg(long)]
    fix: bool,
    /// Print the repairs as a patch, and change no file
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// Check the staged content of staged files, not the work tree
    #[arg(long, conflicts_with_all = ["fix", "paths"])]
    staged: bool,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<Rule>,
    /// Leave out these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<Rule>,
    /// How findings are printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also check the custom kernels in this folder
    #[arg(long, value_name = "DIR")]
    custom_kernels: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
}

/// What became of one file.
struct Checked {
    path: PathBuf,
    /// The text that the findings refer to; empty where there are none.
    bytes: Vec<u8>,
    findings: Vec<Finding>,
    fixed: usize,
    write_failure: Option<anyhow::Error>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let inputs = inputs::gather(&args)?;
    let selected = if args.select.is_empty() {
        Rule::ALL
    } else {
        &args.select
    };
    let linter = Linter::new(
        selected
            .iter()
            .copied()
            .filter(|rule| !args.ignore.contains(rule)),
    );
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    let mut printer = if args.diff {
        format::patch()
    } else {
        args.format.printer()
    };
    let mut totals = Totals::default();
    let bar = jobs::progress("Checking", inputs.len());
    args.jobs.in_order(
        &inputs,
        |input| check(input, &linter, args.fix && !args.diff),
        |mut checked| {
            bar.inc(1);
            totals.add(&checked);
            if let Some(error) = checked.write_failure.take() {
                bar.suspend(|| eprintln!("error: {error:#}"));
            }
            Ok(printer.file(&checked, &mut out)?)
        },
    )?;
    drop(bar);
    printer.finish(&mut out)?;
    out.flush()?;
    eprintln!("{}", totals.summary());
    anyhow::ensure!(
        totals.write_failures == 0,
        "{} could not be repaired",
        count(totals.write_failures, "file")
    );
    Ok(Outcome::passed_if(totals.errors == 0))
}

fn check(input: &Input, linter: &Linter, fix: bool) -> Checked {
    let mut checked = Checked {
        path: input.path.clone(),
        bytes: Vec::new(),
        findings: Vec::new(),
        fixed: 0,
        write_failure: None,
    };
    match input.read() {
        Ok(bytes) => (checked.findings, checked.bytes) = (linter.check(&input.path, &bytes), bytes),
        Err(cause) => checked.findings.push(Linter::unreadable(&cause)),
    }
    let edits = Edits::of(if fix { &checked.findings } else { &[] });
    if edits.count() > 0 {
        let repaired = edits.apply(&checked.bytes);
        match files::replace(&input.path, &repaired) {
            Ok(()) => {
                (checked.fixed, checked.findings, checked.bytes) = (
                    edits.count(),
                    linter.check(&input.path, &repaired),
                    repaired,
                )
            }
            Err(error) => checked.write_failure = Some(error),
        }
    }
    if checked.findings.is_empty() {
        checked.bytes = Vec::new();
    }
    checked
}

#[derive(Default)]
struct Totals {
    files: usize,
    errors: usize,
    warnings: usize,
    fixable: usize,
    fixed: usize,
    fixed_files: usize,
    write_failures: usize,
}

impl Totals {
    fn add(&mut self, checked: &Checked) {
        self.files += 1;
        self.fixed += checked.fixed;
        self.fixed_files += usize::from(checked.fixed > 0);
        self.write_failures += usize::from(checked.write_failure.is_some());
        for finding in &checked.findings {
            self.errors += usize::from(finding.diagnosis.severity == Severity::Error);
            self.warnings += usize::from(finding.diagnosis.severity == Severity::Warning);
            self.fixable += usize::from(finding.diagnosis.replacement.is_some());
        }
    }

    fn summary(&self) -> String {
        let mut summary = format!("Checked {}: ", count(self.files, "file"));
        if self.fixed > 0 {
            summary += &format!(
                "fixed {} in {}, leaving ",
                count(self.fixed, "finding"),
                count(self.fixed_files, "file")
            );
        }
        summary += &format!(
            "{} and {}.",
            count(self.errors, "error"),
            count(self.warnings, "warning")
        );
        if self.fixable > 0 {
            summary += &format!(" `--fix` repairs {}.", count(self.fixable, "finding"));
        }
        summary
    }
}
