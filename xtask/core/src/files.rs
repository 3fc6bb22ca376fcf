//! Writing a command's files.

use std::path::Path;

use anyhow::Context;
use gemmsmith_library::Replacement;

/// Writes `bytes` beside `path` and renames them over it.
pub fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    Replacement::prepare(path, bytes)
        .and_then(Replacement::commit)
        .with_context(|| format!("cannot write {}", path.display()))
}
