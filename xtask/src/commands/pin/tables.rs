//! Writing the winners as an override file or as TunableOp's CSV, with the library's own indices.

use std::path::{Path, PathBuf};

use gemmsmith_library::commit::{self, Kind};
use gemmsmith_text::count;
use gemmsmith_xtask_problems::writers::{self, Winner};
use gemmsmith_xtask_problems::{Facts, Library, Solution};

use super::judge::Judge;

const OVERRIDE_FILE: Kind = Kind::new("an override file", |bytes| {
    bytes.starts_with(b"Git Version:") || bytes.starts_with(b"transA,")
});
const CSV: Kind = Kind::new("TunableOp's CSV", |bytes| {
    bytes.starts_with(b"Validator,") || memchr::memmem::find(bytes, b"TunableOp_").is_some()
});

#[derive(clap::Args)]
pub struct TableArgs {
    /// Write the winners as an override file for LIBRARY, in place of the copy or beside it
    #[arg(long, value_name = "FILE", group = "output")]
    write_override: Option<PathBuf>,
    /// The revision of hipBLASLt that the override file is for [default: that of --tuned]
    #[arg(long, value_name = "REVISION", requires = "write_override")]
    git_version: Option<String>,
    /// Write the winners as TunableOp's CSV for LIBRARY
    #[arg(long, value_name = "FILE", group = "output")]
    write_csv: Option<PathBuf>,
    /// A validator of the CSV, such as HIPBLASLT_VERSION=100100-abc [default: those of --tuned]
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_validator, requires = "write_csv")]
    validator: Vec<(String, String)>,
}

fn parse_validator(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// A file that is ready to be written.
pub struct Table<'a> {
    path: &'a Path,
    kind: Kind,
    text: String,
    winners: usize,
}

impl TableArgs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        (self.write_override.as_deref().into_iter()).chain(self.write_csv.as_deref())
    }

    pub fn check_targets(&self, inputs: &[&Path]) -> anyhow::Result<()> {
        for (path, kind) in [
            (&self.write_override, OVERRIDE_FILE),
            (&self.write_csv, CSV),
        ] {
            if let Some(path) = path {
                commit::check_target(path, kind, inputs)?;
            }
        }
        Ok(())
    }

    /// Those that were asked for, unless they would have no winner.
    pub fn tables(&self, judge: &Judge<'_>, facts: &[Facts]) -> anyhow::Result<Vec<Table<'_>>> {
        let mut winners = Vec::from_iter(judge.taken.iter().map(|taken| Winner {
            problem: &taken.candidate.call.problem,
            solution: Solution::of_index(judge.library(), taken.index),
            microseconds: taken.candidate.call.microseconds,
        }));
        let mut tables = Vec::new();
        if let Some(path) = self
            .write_override
            .as_deref()
            .filter(|_| !winners.is_empty())
        {
            tables.push(Table {
                path,
                kind: OVERRIDE_FILE,
                text: self.override_file(judge, facts, &winners),
                winners: winners.len(),
            });
        }
        // One CSV serves both libraries, so the other's rows stay as they are.
        winners.extend(judge.foreign.iter().map(|candidate| Winner {
            problem: &candidate.call.problem,
            solution: candidate.solution,
            microseconds: candidate.call.microseconds,
        }));
        if let Some(path) = self.write_csv.as_deref().filter(|_| !winners.is_empty()) {
            tables.push(Table {
                path,
                kind: CSV,
                text: writers::tunable_op(&self.validators(judge, facts), &winners)?,
                winners: winners.len(),
            });
        }
        Ok(tables)
    }

    fn override_file(&self, judge: &Judge<'_>, facts: &[Facts], winners: &[Winner<'_>]) -> String {
        if judge.library() == Library::Rocblas {
            return writers::rocblas_override(winners);
        }
        let read = facts.iter().find_map(|facts| facts.git_version.as_deref());
        let revision = self.git_version.as_deref().or(read).unwrap_or_default();
        if self.git_version.is_none() && (judge.old.is_some() || read.is_none()) {
            eprintln!(
                "warning: hipBLASLt ignores the override file unless its revision is {revision:?}; --git-version names another"
            );
        }
        for taken in judge.taken.iter().filter(|taken| taken.index == 0) {
            eprintln!(
                "warning: {}: hipBLASLt skips the index 0 in an override file; a copy made with --out picks it",
                taken.candidate.place()
            );
        }
        writers::hipblaslt_override(revision, judge.target, judge.device.compute_units, winners)
    }

    fn validators(&self, judge: &Judge<'_>, facts: &[Facts]) -> Vec<(String, String)> {
        let read = facts
            .iter()
            .map(|facts| &facts.validators)
            .find(|all| !all.is_empty());
        if self.validator.is_empty() && (judge.old.is_some() || read.is_none()) {
            eprintln!(
                "warning: PyTorch rejects the CSV unless its validators are those of the new installation; --validator sets them"
            );
        }
        let mut validators = read.cloned().unwrap_or_default();
        for (name, value) in &self.validator {
            match validators.iter_mut().find(|(own, _)| own == name) {
                Some((_, own)) => own.clone_from(value),
                None => validators.push((name.clone(), value.clone())),
            }
        }
        validators
    }
}

impl Table<'_> {
    pub fn write(&self, inputs: &[&Path]) -> anyhow::Result<()> {
        commit::write_file(self.path, self.kind, self.text.as_bytes(), inputs)?;
        eprintln!(
            "Wrote {} to {}.",
            count(self.winners, "winner"),
            self.path.display()
        );
        Ok(())
    }
}
