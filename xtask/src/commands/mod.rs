//! One module for each command.

mod checkout;
mod codegen;
mod convert;
mod diff;
mod hook;
mod inspect;
mod lint;
mod logic_output;
mod merge;
mod select;

use gemmsmith_xtask_kernels::{bench, kernels, tune};

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Lints and regenerates a checkout, builds and tests its kernels, and runs a verified GEMM
    All(checkout::Args),
    /// Runs every check and every test of a checkout
    Test(checkout::Args),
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
            Self::All(args) => checkout::all(&args),
            Self::Test(args) => checkout::test(&args),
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
