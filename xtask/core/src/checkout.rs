//! Finding gemmsmith's own sources, for the commands that work on them.

use std::path::PathBuf;

use anyhow::Context;

/// The checkout that the working directory is in.
pub fn root() -> anyhow::Result<PathBuf> {
    let here = std::env::current_dir()?;
    let root = here
        .ancestors()
        .find(|folder| folder.join("schema/generator/Cargo.toml").is_file());
    root.map(PathBuf::from)
        .context("this works on gemmsmith's own sources; run it in a checkout of gemmsmith")
}
