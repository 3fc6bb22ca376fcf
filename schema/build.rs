//! Tells the crate where its generated code is.
//!
//! `cargo xtask codegen` is part of the program that includes that code, so a merge conflict in a
//! generated file would leave no way to regenerate it. With the feature `dev`, a fresh copy stands
//! in for a file that is stale or broken.

use std::path::PathBuf;
use std::{env, io};

/// Each generated module, with the variable that gives its path.
const MODULES: [(&str, &str); 2] = [
    ("src/generated/keys.rs", "GENERATED_KEYS"),
    ("src/generated/wire.rs", "GENERATED_WIRE"),
];

fn main() -> io::Result<()> {
    let package = folder("CARGO_MANIFEST_DIR")?;
    #[cfg(feature = "dev")]
    let generated = gemmsmith_schema_generator::generate();
    for (path, variable) in MODULES {
        println!("cargo::rerun-if-changed={path}");
        let source = package.join(path);
        #[cfg(feature = "dev")]
        let source = match generated.iter().find(|file| file.path == path) {
            Some(file) => fresh(&source, &file.text)?,
            None => return Err(io::Error::other(format!("{path} is not generated"))),
        };
        println!("cargo::rustc-env={variable}={}", source.display());
    }
    Ok(())
}

/// A file that holds `text`: the committed one if it does, else a stand-in.
#[cfg(feature = "dev")]
fn fresh(committed: &std::path::Path, text: &str) -> io::Result<PathBuf> {
    if std::fs::read_to_string(committed).is_ok_and(|old| old == text) {
        return Ok(committed.to_owned());
    }
    println!(
        "cargo::warning={} is stale; run `cargo xtask codegen`",
        committed.display()
    );
    let stand_in = folder("OUT_DIR")?.join(committed.file_name().unwrap_or_default());
    std::fs::write(&stand_in, text)?;
    Ok(stand_in)
}

fn folder(variable: &str) -> io::Result<PathBuf> {
    let path = env::var_os(variable).ok_or(io::ErrorKind::NotFound)?;
    Ok(path.into())
}
