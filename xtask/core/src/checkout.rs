//! Finding gemmsmith's own sources, for the commands that work on them.

use std::path::{Path, PathBuf};

use anyhow::Context;

/// The checkout that the working directory is in.
pub fn root() -> anyhow::Result<PathBuf> {
    root_above(&std::env::current_dir()?)
        .context("this works on gemmsmith's own sources; run it in a checkout of gemmsmith")
}

/// The checkout that `folder` is in.
pub fn root_above(folder: &Path) -> Option<PathBuf> {
    let mut folders = folder.ancestors();
    (folders.find(|folder| folder.join("schema/generator/Cargo.toml").is_file())).map(PathBuf::from)
}
