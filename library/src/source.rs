//! Reading an input file.

use std::path::Path;
use std::{fs, io};

use gemmsmith_schema::yaml::MAX_BYTES;

/// Reads a file, refusing at once what is too large or might never end.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("this is not a regular file"));
    }
    if metadata.len() > MAX_BYTES as u64 {
        return Err(io::Error::other(
            "the file is larger than the limit of 2 GiB",
        ));
    }
    fs::read(path)
}
