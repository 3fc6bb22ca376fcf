//! The command line: arguments, files, processes, progress and rendering.

mod checkout;
mod commands;
mod files;
mod git;
mod jobs;
mod problems;
mod settings;
mod tools;
mod writers;

use std::io;
use std::process::ExitCode;

use clap::Parser;
use gemmsmith_text::{self as wording, html};

/// Lints, repairs and builds tuned GPU GEMM libraries, and runs its own kernels through them.
#[derive(Parser)]
#[command(name = "gemmsmith", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// How a command that could run ended. One that could not returns an error, which exits with 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Passed,
    Failed,
}

impl Outcome {
    fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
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
