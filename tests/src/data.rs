//! Upstream's real files, which are not part of this repository.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folder that holds `corpus/`, `golden/` and `reference/`. Without one, this says that the
/// calling test is skipped.
pub fn test_data() -> Option<PathBuf> {
    folder_from("GEMMSMITH_TEST_DATA")
}

/// The folder that an environment variable names. Without one, this says that the calling test is
/// skipped.
pub fn folder_from(variable: &str) -> Option<PathBuf> {
    let folder = env::var_os(variable).filter(|folder| !folder.is_empty());
    if folder.is_none() {
        // Straight to the stream, since the test harness hides what `eprintln!` prints.
        let test = std::thread::current();
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED {}: {variable} is not set",
            test.name().unwrap_or("a test")
        );
    }
    folder.map(PathBuf::from)
}

/// Every file below `folder`, sorted.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .flat_map(|path| {
            if path.is_dir() {
                files_below(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}
