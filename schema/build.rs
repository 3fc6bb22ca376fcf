//! Keeps the workspace compiling while the committed generated code is stale or broken.
//!
//! `cargo xtask codegen` is part of the program that includes that code. Without a stand-in, a
//! merge conflict in a generated file would leave no way to regenerate it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |variable| {
        env::var_os(variable)
            .map(PathBuf::from)
            .ok_or(io::ErrorKind::NotFound)
    };
    let (package, out) = (folder("CARGO_MANIFEST_DIR")?, folder("OUT_DIR")?);
    for file in gemmsmith_schema_generator::generate() {
        let path = Path::new(file.path);
        let (Some(stem), true) = (path.file_stem(), file.path.ends_with(".rs")) else {
            continue;
        };
        println!("cargo::rerun-if-changed={}", file.path);
        let mut source = package.join(path);
        if !fs::read_to_string(&source).is_ok_and(|committed| committed == file.text) {
            println!(
                "cargo::warning=schema/{} is stale; run `cargo xtask codegen`",
                file.path
            );
            source = out.join(stem).with_extension("rs");
            fs::write(&source, file.text)?;
        }
        println!(
            "cargo::rustc-env=GENERATED_{}={}",
            stem.to_ascii_uppercase().display(),
            source.display()
        );
    }
    Ok(())
}
