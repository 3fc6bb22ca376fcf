//! One module for each command.

mod bench;
mod codegen;
mod convert;
mod diff;
mod hook;
mod inspect;
mod kernels;
mod lint;
mod logic_output;
mod merge;
mod select;
mod tune;
mod workflow;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Lints and regenerates a checkout, builds and tests its kernels, and runs a verified GEMM
    All(workflow::Args),
    /// Runs every check and every test of a checkout
    Test(workflow::Args),
    Lint(lint::Args),
    Codegen(codegen::Args),
    Select(Box<select::Args>),
    Hook(hook::Args),
    Inspect(inspect::Args),
    Diff(diff::Args),
    Merge(merge::Args),
    Convert(convert::Args),
    Kernels(kernels::Args),
    Bench(Box<bench::Args>),
    Tune(Box<tune::Args>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::All(args) => workflow::all(&args),
            Self::Test(args) => workflow::test(&args),
            Self::Lint(args) => lint::run(args),
            Self::Codegen(args) => codegen::run(args),
            Self::Select(args) => select::run(*args),
            Self::Hook(args) => hook::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Convert(args) => convert::run(args),
            Self::Kernels(args) => kernels::run(args),
            Self::Bench(args) => bench::run(*args),
            Self::Tune(args) => tune::run(*args),
        }
    }
}
