//! Where `merge` and `convert` put logic. Nothing is replaced unless every file succeeded.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use gemmsmith_library::Error;

use super::codegen;
use crate::{Outcome, files};

#[derive(clap::Args)]
#[group(id = "logic-output")]
pub struct Args {
    /// The file or folder to write [default for one file: standard output]
    #[arg(short, long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Replace the input
    #[arg(long, conflicts_with = "out")]
    in_place: bool,
}

/// The logic files of a folder, from that folder; for a file, one empty name.
pub fn names_in(input: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !fs::metadata(input)
        .with_context(|| format!("cannot open {}", input.display()))?
        .is_dir()
    {
        return Ok(vec![PathBuf::new()]);
    }
    codegen::logic_files(input)?
        .iter()
        .map(|path| Ok(path.strip_prefix(input)?.to_owned()))
        .collect()
}

/// Unlike `Path::join`, adds no slash for the empty name.
pub fn join(input: &Path, name: &Path) -> PathBuf {
    if name.as_os_str().is_empty() {
        input.to_owned()
    } else {
        input.join(name)
    }
}

pub struct Output {
    target: Option<PathBuf>,
    pending: Vec<gemmsmith_library::Replacement>,
    has_failed: bool,
}

impl Output {
    pub fn new(args: &Args, input: &Path) -> anyhow::Result<Self> {
        let target = if args.in_place {
            Some(input.to_owned())
        } else {
            args.out.clone()
        };
        ensure!(
            target.is_some() || !input.is_dir(),
            "a folder needs `--out DIR` or `--in-place`"
        );
        let into_folder = |target: PathBuf| match input.file_name() {
            Some(name) if target.is_dir() && !input.is_dir() => target.join(name),
            _ => target,
        };
        Ok(Self {
            target: target.map(into_folder),
            pending: Vec::new(),
            has_failed: false,
        })
    }

    /// Takes a file's name and content, or the reason that there is none.
    pub fn add(&mut self, result: Result<(PathBuf, Vec<u8>), Error>) -> anyhow::Result<()> {
        match (result, &self.target) {
            (Err(error), _) => {
                eprintln!("error: {error}");
                self.has_failed = true;
            }
            (Ok((_, bytes)), None) => std::io::stdout().write_all(&bytes)?,
            (Ok((name, bytes)), Some(target)) => {
                let path = join(target, &name);
                let is_current =
                    path.is_file() && fs::read(&path).is_ok_and(|existing| existing == bytes);
                if !self.has_failed && !is_current {
                    fs::create_dir_all(path.parent().unwrap_or(target))
                        .with_context(|| format!("cannot write {}", path.display()))?;
                    self.pending.push(files::prepare(&path, &bytes)?);
                }
            }
        }
        Ok(())
    }

    /// `summary` is given the number of files that changed.
    pub fn finish(self, summary: impl FnOnce(usize) -> String) -> anyhow::Result<Outcome> {
        if self.has_failed {
            eprintln!("No file was written.");
            return Ok(Outcome::Failed);
        }
        let changed = self.pending.len();
        self.pending.into_iter().try_for_each(files::commit)?;
        if self.target.is_some() {
            eprintln!("{}", summary(changed));
        }
        Ok(Outcome::Passed)
    }
}
