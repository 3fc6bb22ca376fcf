//! git's own settings for this clone.

use std::path::Path;

fn run(arguments: &[&str]) -> anyhow::Result<String> {
    let output = super::run(Path::new("."), &[&["config"], arguments].concat())?;
    Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
}

/// The value that this clone gives `key`.
pub fn get(key: &str) -> Option<String> {
    run(&["--local", "--get", key]).ok()
}

/// Gives `key` a value in this clone.
pub fn set(key: &str, value: &str) -> anyhow::Result<()> {
    run(&["--local", "--replace-all", key, value]).map(drop)
}

/// Takes this clone's value of `key` away, and tells whether there was one.
pub fn unset(key: &str) -> anyhow::Result<bool> {
    if get(key).is_none() {
        return Ok(false);
    }
    run(&["--local", "--unset-all", key]).map(|_| true)
}

/// Whether the value of `key` is the user's or the machine's, and so holds in other clones too.
pub fn is_global(key: &str) -> bool {
    run(&["--show-scope", "--get", key])
        .is_ok_and(|line| line.starts_with("global") || line.starts_with("system"))
}
