//! One module for each command.

mod bench;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Bench(Box<bench::Args>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Bench(args) => bench::run(*args),
        }
    }
}
