//! Reading an input file.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use gemmsmith_schema::yaml::MAX_BYTES;

/// Reads a file, refusing at once what is too large or might never end.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    append_source(path, &mut bytes).map(|()| bytes)
}

/// As [`read_source`], to the end of `buffer`.
pub fn append_source(path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("this is not a regular file"));
    }
    if metadata.len() > MAX_BYTES as u64 {
        return Err(io::Error::other(
            "the file is larger than the limit of 2 GiB",
        ));
    }
    buffer.try_reserve_exact(metadata.len() as usize)?;
    fs::File::open(path)?.read_to_end(buffer).map(drop)
}
