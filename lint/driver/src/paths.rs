//! The names of one file.

use std::path::{Component, Path, PathBuf};

/// A file's full path with the links among its folders resolved, so that one file has one name.
/// Neither it nor they need exist.
pub fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_real_folder = absolute.ancestors().skip(1).find_map(|folder| {
        let mut real = folder.canonicalize().ok()?;
        for part in absolute.strip_prefix(folder).ok()?.components() {
            match part {
                Component::ParentDir => drop(real.pop()),
                name => real.push(name),
            }
        }
        Some(real)
    });
    in_real_folder.unwrap_or(absolute)
}

/// As [`resolved`], and where the path is a link itself, what that leads to.
pub(crate) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| resolved(path))
}

/// The way from the resolved `folder` to `path`.
pub(crate) fn relative(path: &Path, folder: &Path) -> PathBuf {
    let path = resolved(path);
    pathdiff::diff_paths(&path, folder).unwrap_or(path)
}

/// `path` as seen from the working directory, if it lies below it.
pub fn shorten(path: PathBuf) -> PathBuf {
    let below = std::env::current_dir()
        .ok()
        .and_then(|here| path.strip_prefix(here).ok().map(Path::to_owned));
    below
        .or_else(|| path.strip_prefix(".").ok().map(Path::to_owned))
        .unwrap_or(path)
}
