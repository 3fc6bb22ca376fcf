//! How the files of a build differ from those in a folder.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use flate2::read::ZlibDecoder;
use gemmsmith_library::builder::{Build, LibraryFile};
use gemmsmith_library::read_library;
use gemmsmith_library::wire::Node;
use rayon::prelude::*;

pub const BUFFER_BYTES: usize = 1 << 18;

/// What must happen in one folder.
pub struct Changes<'b> {
    pub path: PathBuf,
    /// Files that are missing or differ, each before any that refers to it.
    pub changed: Vec<LibraryFile<'b>>,
    /// Files to remove: twins in the other compression, and lazy files of the old library alone.
    pub stale: Vec<String>,
}

pub fn is_compressed(file: &LibraryFile<'_>) -> bool {
    file.name().ends_with(".zlib")
}

/// The folders in which anything must happen.
pub fn plan<'b>(build: &'b Build, out: &Path) -> Vec<Changes<'b>> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for file in build.files() {
        folders.entry(file.folder()).or_default().push(file);
    }
    let changes = |(folder, files): (&str, Vec<LibraryFile<'b>>)| {
        let path = if folder.is_empty() {
            out.to_owned()
        } else {
            out.join(folder)
        };
        Changes {
            stale: stale(&files, &path),
            changed: files
                .into_par_iter()
                .filter(|file| !is_current(file, &path))
                .collect(),
            path,
        }
    };
    let all = folders.into_iter().map(changes);
    all.filter(|folder| !(folder.changed.is_empty() && folder.stale.is_empty()))
        .collect()
}

fn names(stem: &str) -> [String; 2] {
    [format!("{stem}.dat"), format!("{stem}.dat.zlib")]
}

fn stale(files: &[LibraryFile<'_>], folder: &Path) -> Vec<String> {
    let stem =
        |file: &LibraryFile<'_>| file.name().split('.').next().unwrap_or_default().to_owned();
    let mut stems: Vec<_> = files.iter().map(stem).collect();
    let lazy_masters = files
        .iter()
        .filter(|file| file.is_master() && file.name().contains("_lazy_"));
    for name in lazy_masters.flat_map(|master| names(&stem(master))) {
        if let Ok(old) = read_library(&folder.join(name)) {
            add_children(&old.library, &mut stems);
        }
    }
    let mut seen: HashSet<_> = files.iter().map(|file| file.name().to_owned()).collect();
    let candidates = stems.iter().flat_map(|stem| names(stem));
    candidates
        .filter(|name| seen.insert(name.clone()) && folder.join(name).is_file())
        .collect()
}

fn add_children(node: &Node, stems: &mut Vec<String>) {
    match node {
        Node::Hardware { rows } | Node::Problem { rows } => rows
            .iter()
            .for_each(|row| add_children(&row.library, stems)),
        Node::ProblemMap { map, .. } => map
            .0
            .iter()
            .for_each(|(_, child)| add_children(child, stems)),
        // The old master is input like any other, and must not lead out of its folder.
        Node::Placeholder { value } if !value.contains(['/', '\\', ':']) => {
            stems.push(value.clone())
        }
        _ => {}
    }
}

/// Compressed files are compared by what they hold.
fn is_current(file: &LibraryFile<'_>, folder: &Path) -> bool {
    let path = folder.join(file.name());
    let compare = || {
        let stored = File::open(&path)?;
        let plain: Box<dyn Read> = if is_compressed(file) {
            Box::new(ZlibDecoder::new(stored))
        } else {
            Box::new(stored)
        };
        let mut existing = Comparison(BufReader::with_capacity(BUFFER_BYTES, plain));
        file.write(&mut existing)?;
        existing.0.fill_buf().map(<[u8]>::is_empty)
    };
    path.is_file() && compare().unwrap_or(false)
}

/// A sink that fails at the first byte that an existing file does not have.
struct Comparison(BufReader<Box<dyn Read>>);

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
