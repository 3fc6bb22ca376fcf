//! Writing the tuner's files, through the library's commits.

use std::fmt::Display;
use std::path::Path;

use gemmsmith_gemm_core::{Error, Result};
use gemmsmith_library::commit::{self, Commit, Kind};

pub(crate) fn write(path: &Path, kind: Kind, bytes: &[u8]) -> Result<()> {
    commit::write_file(path, kind, bytes, &[])
        .map(drop)
        .map_err(refused)
}

/// Replaces a file, which need not exist, by what `change` makes of it. Other writers wait meanwhile.
pub(crate) fn edit(
    path: &Path,
    kind: Kind,
    change: impl FnOnce(Option<&[u8]>) -> Result<Vec<u8>>,
) -> Result<()> {
    let commit = Commit::begin([path]).map_err(refused)?;
    let changed = change(commit.read(path).map_err(refused)?.as_deref())?;
    commit.write(path, kind, &changed).map_err(refused)?;
    commit.finish().map(drop).map_err(refused)
}

pub(crate) fn refused(error: gemmsmith_library::Error) -> Error {
    Error::InvalidArgument(error.to_string())
}

pub(crate) fn file_error<E: Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::InvalidArgument(format!("{}: {cause}", path.display()))
}
