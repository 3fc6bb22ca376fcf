//! One module for each command.

mod checkout;
mod codegen;
mod convert;
mod copy_output;
mod diff;
mod edit;
mod explain;
mod folder;
mod hook;
mod init;
mod inspect;
mod lint;
mod logic_output;
mod merge;
mod pin;
mod port;
mod schemas;
mod select;
mod slim;

#[cfg(feature = "kernels")]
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
    Explain(Box<explain::Args>),
    Pin(Box<pin::Args>),
    Slim(Box<slim::Args>),
    Init(init::Args),
    Hook(hook::Args),
    Schemas(schemas::Args),
    Inspect(inspect::Args),
    Diff(Box<diff::Args>),
    Merge(merge::Args),
    Convert(convert::Args),
    Edit(edit::Args),
    Port(port::Args),
    #[cfg(feature = "kernels")]
    Kernels(kernels::Args),
    #[cfg(feature = "kernels")]
    Bench(Box<bench::Args>),
    #[cfg(feature = "kernels")]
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
            Self::Explain(args) => explain::run(&args),
            Self::Pin(args) => pin::run(*args),
            Self::Slim(args) => slim::run(*args),
            Self::Init(args) => init::run(&args),
            Self::Hook(args) => hook::run(args),
            Self::Schemas(args) => schemas::run(&args),
            Self::Inspect(args) => inspect::run(args),
            Self::Diff(args) => diff::run(&args),
            Self::Merge(args) => merge::run(args),
            Self::Convert(args) => convert::run(args),
            Self::Edit(args) => edit::run(&args),
            Self::Port(args) => port::run(&args),
            #[cfg(feature = "kernels")]
            Self::Kernels(args) => kernels::run(args),
            #[cfg(feature = "kernels")]
            Self::Bench(args) => bench::run(*args),
            #[cfg(feature = "kernels")]
            Self::Tune(args) => tune::run(*args),
        }
    }
}
