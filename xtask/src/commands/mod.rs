//! One module for each command.

mod bench;
mod codegen;
mod hook;
mod lint;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Lint(lint::Args),
    Codegen(codegen::Args),
    Hook(hook::Args),
    Bench(Box<bench::Args>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Lint(args) => lint::run(args),
            Self::Codegen(args) => codegen::run(args),
            Self::Hook(args) => hook::run(args),
            Self::Bench(args) => bench::run(*args),
        }
    }
}
