//! `merge --ancestor`: merges two versions of one file, as git asks a merge driver to.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use gemmsmith_library::edit::{self, OnConflict};
use gemmsmith_lint_driver::git;
use gemmsmith_text::{count, printable};

use crate::Outcome;
use crate::commands::folder::is_damaged;
use crate::commands::logic_output::{Output, read};

/// Further conflicts are only counted; the file marks them all.
const MOST_SHOWN: usize = 50;

#[derive(clap::Args)]
#[group(id = "three-way")]
pub struct Args {
    /// Merge three ways: BASE is our version of this file, and NEW is theirs
    #[arg(long, value_name = "FILE", alias = "base", id = "ancestor")]
    pub ancestor: Option<PathBuf>,
    /// The file's name in messages [default: BASE]
    #[arg(long, value_name = "PATH", requires = "ancestor")]
    name: Option<PathBuf>,
    /// The length of conflict markers
    #[arg(long, value_name = "N", default_value_t = 7, requires = "ancestor")]
    marker_size: u8,
}

pub fn run(ancestor: &Path, args: &super::Args) -> anyhow::Result<Outcome> {
    let paths = [ancestor, &args.base, &args.new];
    ensure!(
        !paths.iter().any(|path| path.is_dir()),
        "`--ancestor` merges files, not folders"
    );
    let output = Output::begin(&args.output, &args.base)?;
    for path in paths {
        output.protected_names(path)?;
    }
    let ours = output.read(Path::new(""))?.unwrap_or_default();
    let versions = [&read(ancestor)?[..], &ours, &read(&args.new)?];
    let name = args.three_way.name.as_ref().unwrap_or(&args.base);
    let size = args.three_way.marker_size.into();
    let on_conflict = if args.force {
        OnConflict::TakeTheirs
    } else {
        OnConflict::Mark(size)
    };
    let is_clean = match edit::merge_three(name, versions, on_conflict) {
        Ok(merged) => {
            output.write_text(&merged.bytes)?;
            tell(name, "note", &merged.notes);
            tell(
                name,
                if args.force {
                    "took theirs"
                } else {
                    "conflict"
                },
                &merged.conflicts,
            );
            args.force || merged.conflicts.is_empty()
        }
        Err(cause) => {
            if is_damaged(name, &ours) && is_logic_like(&ours) {
                eprintln!(
                    "note: {}: merged by lines: {}",
                    name.display(),
                    cause.message
                );
            }
            let (bytes, is_clean) = git::merge_lines(paths, size, args.force)?;
            output.write_text(&bytes)?;
            is_clean
        }
    };
    Ok(if is_clean {
        Outcome::Passed
    } else {
        Outcome::Failed
    })
}

/// Configs have a problem type too, but nobody expects them to be merged by size.
fn is_logic_like(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"BenchmarkProblems").is_none()
}

fn tell(name: &Path, kind: &str, messages: &[String]) {
    for message in messages.iter().take(MOST_SHOWN) {
        let lines = Vec::from_iter(message.split('\n').map(printable)).join("\n");
        eprintln!("{kind}: {}: {lines}", name.display());
    }
    if messages.len() > MOST_SHOWN {
        eprintln!(
            "{kind}: {}: and {}",
            name.display(),
            count(messages.len() - MOST_SHOWN, "other")
        );
    }
}
