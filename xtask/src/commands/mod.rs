//! One module for each command.

mod bench;
mod codegen;
mod hook;
mod kernels;
mod lint;
mod tune;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Lint(lint::Args),
    Codegen(codegen::Args),
    Hook(hook::Args),
    Kernels(kernels::Args),
    Bench(Box<bench::Args>),
    Tune(Box<tune::Args>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Lint(args) => lint::run(args),
            Self::Codegen(args) => codegen::run(args),
            Self::Hook(args) => hook::run(args),
            Self::Kernels(args) => kernels::run(args),
            Self::Bench(args) => bench::run(*args),
            Self::Tune(args) => tune::run(*args),
        }
    }
}
