//! The command line: arguments, files, processes, progress and rendering.

mod commands;
mod jobs;
mod kind_names;
mod machine;
mod page;
mod settings;
mod writers;

use std::io;
use std::process::ExitCode;

use clap::Parser;
use gemmsmith_xtask_core::Outcome;

/// Lints, repairs and builds tuned GPU GEMM libraries, and runs its own kernels through them.
#[derive(Parser)]
#[command(name = "gemmsmith", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    match writers::watch(|| Cli::parse().command.run()) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            if !is_broken_pipe(&error) {
                eprintln!("error: {error:#}");
            }
            ExitCode::from(2)
        }
    }
}

/// A reader such as `head` that has seen enough needs no message.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
