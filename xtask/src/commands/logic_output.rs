//! Where `merge` and `convert` put logic. Nothing is replaced unless every file succeeded.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use gemmsmith_library::commit::{Commit, Kind, check_target};
use gemmsmith_library::{Error, read_source};
use gemmsmith_text::count;

use super::codegen;
use crate::Outcome;
use crate::jobs::Jobs;

const MOST_ALIKE: usize = 5;

const OTHER_YAML: Kind = Kind::new("the kind of YAML that is copied to it", |bytes| {
    !Kind::LOGIC.recognises(bytes)
});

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

/// One that is yet to be made is known by its last slash.
fn is_folder(out: &Path) -> bool {
    out.is_dir() || out.to_string_lossy().ends_with(std::path::is_separator)
}

fn is_same_place(first: &Path, second: &Path) -> bool {
    let real = first.canonicalize();
    real.is_ok_and(|real| second.canonicalize().is_ok_and(|other| other == real))
}

/// One file of the result.
pub struct Made<'n> {
    pub name: &'n Path,
    pub content: Content,
    /// What to tell the user about it.
    pub notes: Vec<String>,
}

pub enum Content {
    Logic(Vec<u8>),
    /// The input's file of that name, which may be YAML of any kind.
    Unchanged,
}

pub struct Output<'i> {
    input: &'i Path,
    is_in_place: bool,
    /// `None` for standard output.
    target: Option<(PathBuf, Commit)>,
}

impl<'i> Output<'i> {
    /// Waits for the turn to write the files of `input`, so that what is read from now on is current.
    pub fn begin(args: &Args, input: &'i Path) -> anyhow::Result<Self> {
        let names = names_in(input)?;
        let mut output = Self {
            input,
            is_in_place: args.in_place,
            target: None,
        };
        let target = match (&args.out, input.file_name()) {
            (Some(out), Some(name)) if is_folder(out) && !input.is_dir() => out.join(name),
            (Some(out), _) => out.clone(),
            (None, _) if args.in_place => input.to_owned(),
            (None, _) => {
                ensure!(
                    !input.is_dir(),
                    "a folder needs `--out DIR` or `--in-place`"
                );
                return Ok(output);
            }
        };
        ensure!(
            args.in_place || !is_same_place(&target, input),
            "{} is an input of this command; to replace it, use `--in-place`",
            target.display()
        );
        let commit = Commit::begin(names.iter().map(|name| join(&target, name)))?;
        output.target = Some((target, commit));
        Ok(output)
    }

    /// The names of the logic files of `input`, which are then safe from being written over.
    pub fn protected_names(&self, input: &Path) -> anyhow::Result<Vec<PathBuf>> {
        let names = names_in(input)?;
        if let Some((_, commit)) = &self.target {
            names
                .iter()
                .for_each(|name| commit.protect(&join(input, name)));
        }
        Ok(names)
    }

    /// Reads the input's file of this name, to make the result's from it; `None` if there is none.
    pub fn read(&self, name: &Path) -> Result<Option<Vec<u8>>, Error> {
        let path = join(self.input, name);
        match &self.target {
            Some((_, commit)) if self.is_in_place => commit.read(&path),
            _ if !path.exists() => Ok(None),
            _ => read(&path).map(Some),
        }
    }

    /// Makes a file from each of `items`, and writes all or none.
    pub fn write<'t, T: Sync>(
        self,
        jobs: &Jobs,
        items: &'t [T],
        make: impl Fn(&Self, &'t T) -> Result<Made<'t>, Error> + Sync,
    ) -> anyhow::Result<Outcome> {
        let work = |&item: &&'t T| match make(&self, item) {
            Ok(made) => self.put(made.name, made.content).map(|()| Ok(made.notes)),
            Err(fault) => Ok(Err(fault)),
        };
        let mut faults = Vec::new();
        jobs.in_order(&Vec::from_iter(items), work, |result| {
            match result? {
                Ok(notes) => notes.iter().for_each(|note| eprintln!("{note}")),
                Err(fault) => faults.push(fault),
            }
            Ok(())
        })?;
        if !faults.is_empty() {
            return Ok(refuse(&faults));
        }
        if let Some((_, commit)) = self.target {
            eprintln!("Wrote {}.", count(commit.finish()?, "file"));
        }
        Ok(Outcome::Passed)
    }

    /// Writes the one file of the result, which may hold anything, such as conflict markers.
    pub fn write_text(self, bytes: &[u8]) -> anyhow::Result<()> {
        let Some((target, commit)) = self.target else {
            return Ok(std::io::stdout().write_all(bytes)?);
        };
        if !self.is_in_place && Kind::LOGIC.recognises(&read(self.input)?) {
            check_target(&target, Kind::LOGIC, &[])?;
        }
        commit.write(&target, Kind::ANY, bytes)?;
        Ok(commit.finish().map(drop)?)
    }

    fn put(&self, name: &Path, content: Content) -> anyhow::Result<()> {
        let (bytes, kind) = match content {
            Content::Logic(bytes) => (bytes, Kind::LOGIC),
            Content::Unchanged if self.is_in_place => return Ok(()),
            Content::Unchanged => {
                let bytes = read(&join(self.input, name))?;
                let is_logic = Kind::LOGIC.recognises(&bytes);
                (bytes, if is_logic { Kind::LOGIC } else { OTHER_YAML })
            }
        };
        match &self.target {
            Some((target, commit)) => drop(commit.write(&join(target, name), kind, &bytes)?),
            None => std::io::stdout().write_all(&bytes)?,
        }
        Ok(())
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_source(path).map_err(|error| Error::about(path, error))
}

/// Of the files that have the very same fault, the first few are named.
pub fn refuse(faults: &[Error]) -> Outcome {
    let mut seen = HashMap::new();
    for fault in faults {
        let times = seen.entry(&fault.message).or_insert(0);
        *times += 1;
        if *times <= MOST_ALIKE {
            eprintln!("error: {fault}");
        }
    }
    let others: usize = seen
        .values()
        .map(|times| times.saturating_sub(MOST_ALIKE))
        .sum();
    if others > 0 {
        eprintln!("error: the same in {}", count(others, "more file"));
    }
    eprintln!("No file was written.");
    Outcome::Failed
}
