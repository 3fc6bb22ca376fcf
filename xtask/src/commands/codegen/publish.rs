//! Putting a build's files into a folder. All are written aside before the first is moved in.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use gemmsmith_library::build::{Build, LibraryFile};
use rayon::prelude::*;

const BUFFER_BYTES: usize = 1 << 18;

/// Gives how many files changed; the others are not touched.
pub fn publish(build: &Build, out: &Path) -> anyhow::Result<usize> {
    let cannot_write = |name: &str| format!("cannot write {}", out.join(name).display());
    fs::create_dir_all(out).with_context(|| cannot_write(""))?;
    let aside = tempfile::Builder::new()
        .prefix(".gemmsmith-")
        .tempdir_in(out)
        .with_context(|| cannot_write(""))?;
    let changed: Vec<_> = build
        .files()
        .into_par_iter()
        .filter(|file| !is_current(file, out))
        .collect();
    changed.par_iter().try_for_each(|file| {
        write(file, aside.path()).with_context(|| cannot_write(file.name()))
    })?;
    for name in changed.iter().map(LibraryFile::name) {
        fs::rename(aside.path().join(name), out.join(name)).with_context(|| cannot_write(name))?;
    }
    Ok(changed.len())
}

fn write(file: &LibraryFile<'_>, folder: &Path) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(BUFFER_BYTES, File::create(folder.join(file.name()))?);
    file.write(&mut sink)?;
    sink.flush()
}

fn is_current(file: &LibraryFile<'_>, folder: &Path) -> bool {
    let path = folder.join(file.name());
    let compare = || {
        let mut existing = Comparison(BufReader::with_capacity(BUFFER_BYTES, File::open(&path)?));
        file.write(&mut existing)?;
        existing.0.fill_buf().map(<[u8]>::is_empty)
    };
    path.is_file() && compare().unwrap_or(false)
}

/// A sink that fails at the first byte that an existing file does not have.
struct Comparison(BufReader<File>);

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let existing = self.0.fill_buf()?;
        let length = existing.len().min(bytes.len());
        let equal = if existing[..length] == bytes[..length] {
            length
        } else {
            0
        };
        self.0.consume(equal);
        Ok(equal)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
