//! Running cargo in a checkout.

use std::env;
use std::path::Path;
use std::process::Command;

/// cargo in `folder`, with the words of `line`.
pub fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(folder).args(line.split_whitespace());
    // `cargo run` sets these for this program. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let bytes = name.as_encoded_bytes();
        if bytes.starts_with(b"CARGO_PKG_") || bytes.starts_with(b"CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}
