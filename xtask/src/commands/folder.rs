//! Telling the files that `inspect` and `diff` read from the others in a folder.

use std::path::Path;

use gemmsmith_library::catalog::Catalog;
use gemmsmith_library::installed::{CodeObject, name};
use gemmsmith_library::{Error, is_library};

/// Whether a file is named as one that has a catalog.
pub fn is_readable(path: &Path) -> bool {
    gemmsmith_lint::is_binary(path) || gemmsmith_lint::is_yaml(path)
}

/// Hands the catalog of a file to `work`, or none if it is other YAML, which need not even be valid, or
/// only named as a code object is. A master's lazy children are left out, as each has its own turn.
pub fn read_among_others<T>(
    path: &Path,
    bytes: &[u8],
    work: &mut dyn FnMut(Option<&mut Catalog<'_>>) -> Result<T, Error>,
) -> Result<T, Error> {
    match Catalog::read(path, bytes, None, |catalog| work(Some(catalog))) {
        Ok(Some(result)) => result,
        Err(error) if is_damaged(path, bytes) => Err(error),
        Ok(None) | Err(_) => work(None),
    }
}

/// Whether a file that cannot be read should have been readable.
pub fn is_damaged(path: &Path, bytes: &[u8]) -> bool {
    if name::is_code_object(path) {
        return name::is_upstreams_code_object(path) || CodeObject::describe(bytes).is_some();
    }
    is_library(path) || has_mark_of_logic(bytes)
}

/// Works on damaged files too, UTF-16 among them, which must not pass for other YAML.
fn has_mark_of_logic(bytes: &[u8]) -> bool {
    let marks: [&[u8]; 3] = [b"MinimumRequiredVersion", b"OperationType", b"\0"];
    marks
        .iter()
        .any(|mark| memchr::memmem::find(bytes, mark).is_some())
}
