//! `all`, `test` and a bare `codegen`, which work on gemmsmith's own sources.

use gemmsmith_xtask_dev::{self as dev, Mode, Program};

use super::codegen::libraries;
use super::lint;
use crate::Outcome;

const PROGRAM: Program = Program {
    lint: || lint::run(lint::Args::default()),
    build: |folder, options| Ok(libraries::build(&libraries::logic_files(folder)?, options)),
};

#[derive(clap::Args)]
pub struct Args {
    /// Install missing compilers and libraries through the system's package manager
    #[arg(long)]
    install_tools: bool,
}

pub fn all(args: &Args) -> anyhow::Result<Outcome> {
    dev::all(PROGRAM, args.install_tools)
}

pub fn test(args: &Args) -> anyhow::Result<Outcome> {
    dev::test(PROGRAM, args.install_tools)
}

pub fn codegen(check: bool) -> anyhow::Result<Outcome> {
    dev::regenerate(PROGRAM, if check { Mode::Check } else { Mode::Write })
}
