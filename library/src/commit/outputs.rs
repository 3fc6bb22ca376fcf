//! The several results of one command, which are written together.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use super::stamp::{Identity, resolve};
use super::{Commit, Kind, cannot_write};
use crate::Error;

/// A file that is ready to be written.
pub struct Output<'p> {
    /// Its place.
    pub path: &'p Path,
    /// What it is, and may replace.
    pub kind: Kind,
    /// Its content.
    pub text: String,
}

/// Writes all of the files that were made from `inputs`, or none.
pub fn write_files(outputs: &[Output<'_>], inputs: &[&Path]) -> Result<(), Error> {
    let paths = || outputs.iter().map(|output| output.path);
    check_names(paths())?;
    let commit = Commit::begin(paths())?;
    inputs.iter().for_each(|input| commit.protect(input));
    commit.write_all(outputs)?;
    commit.finish().map(drop)
}

/// Refuses results that would take each other's place, and `-`, by which users mean standard output.
pub fn check_names<'p>(paths: impl IntoIterator<Item = &'p Path>) -> Result<(), Error> {
    let refuse = |path, cause: String| Err(cannot_write(path)(io::Error::other(cause)));
    let clash = |path, other: &Path| {
        let cause = format!("{} is written too, in the same place", other.display());
        refuse(path, cause)
    };
    let (mut places, mut files) = (Vec::new(), HashMap::new());
    for path in paths {
        if path == "-" {
            return refuse(path, "this result needs the name of a file".into());
        }
        places.push((resolve(path).map_err(cannot_write(path))?, path));
        if let Some(other) = (Identity::at(path).ok()).and_then(|file| files.insert(file, path)) {
            return clash(path, other);
        }
    }
    places.sort();
    for pair in places.windows(2) {
        if pair[1].0.starts_with(&pair[0].0) {
            return clash(pair[0].1, pair[1].1);
        }
    }
    Ok(())
}

impl Commit {
    pub(crate) fn write_all(&self, outputs: &[Output<'_>]) -> Result<(), Error> {
        for Output { path, kind, text } in outputs {
            self.write(path, *kind, text.as_bytes())?;
        }
        Ok(())
    }
}
