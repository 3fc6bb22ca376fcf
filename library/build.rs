//! Lists the libraries in `built/` for embedding, so that an installed program needs no checkout.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=built");
    let built = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("built");
    let mut paths: Vec<_> = fs::read_dir(built)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "dat"));
    paths.sort();
    let mut entries = String::new();
    for path in paths {
        writeln!(
            entries,
            "({:?}, include_bytes!({path:?})),",
            path.file_name().unwrap_or_default()
        )?;
    }
    Ok(fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("shipped.rs"),
        format!("&[{entries}]"),
    )?)
}
