//! The commands of a program that was built without the generator. The checkout's own program does
//! the work, which also knows the checkout's model and rules as they are now.

use anyhow::{Context, bail};
use gemmsmith_xtask_core::{Outcome, checkout};

use crate::{Mode, Program, cargo};

/// Runs `cargo xtask all`.
pub fn all(_: Program, install_tools: bool) -> anyhow::Result<Outcome> {
    workflow("all", install_tools)
}

/// Runs `cargo xtask test`.
pub fn test(_: Program, install_tools: bool) -> anyhow::Result<Outcome> {
    workflow("test", install_tools)
}

/// Runs `cargo xtask codegen`.
pub fn regenerate(_: Program, mode: Mode) -> anyhow::Result<Outcome> {
    run(match mode {
        Mode::Write => "xtask codegen",
        Mode::Check => "xtask codegen --check",
    })
}

fn workflow(name: &str, install_tools: bool) -> anyhow::Result<Outcome> {
    let flag = if install_tools {
        " --install-tools"
    } else {
        ""
    };
    run(&format!("xtask {name}{flag}"))
}

fn run(line: &str) -> anyhow::Result<Outcome> {
    let root = checkout::root()?;
    eprintln!("Running `cargo {line}` in {}", root.display());
    let status = cargo::command(&root, line).status();
    match status.context("cannot run cargo")?.code() {
        Some(0) => Ok(Outcome::Passed),
        Some(1) => Ok(Outcome::Failed),
        _ => bail!("`cargo {line}` could not run"),
    }
}
