//! Replacing files without ever leaving half of one.

use std::path::Path;

use anyhow::Context;
use gemmsmith_library::Replacement;

/// Writes `bytes` beside `path` and renames them over it.
pub fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    commit(prepare(path, bytes)?)
}

/// The first half of [`replace`], for files that must change together.
pub fn prepare(path: &Path, bytes: &[u8]) -> anyhow::Result<Replacement> {
    Replacement::prepare(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// The second half.
pub fn commit(replacement: Replacement) -> anyhow::Result<()> {
    let failure = format!("cannot write {}", replacement.target().display());
    replacement.commit().context(failure)
}
