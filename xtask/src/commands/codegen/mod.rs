//! `codegen`: builds anyone's logic into libraries, or regenerates this checkout's own files.

pub mod libraries;

use std::path::PathBuf;

use gemmsmith_library::builder::{HipccVersion, Layout};
use gemmsmith_schema::Format;

use crate::Outcome;
use crate::jobs::Jobs;
use crate::settings::SettingsArgs;

pub use libraries::logic_files;

/// Builds msgpack libraries from logic; without LOGIC_DIR, regenerates gemmsmith's own files
#[derive(clap::Args)]
pub struct Args {
    /// The folder of logic files
    #[arg(value_name = "LOGIC_DIR", requires = "out")]
    logic: Option<PathBuf>,
    /// The folder for the libraries
    #[arg(long, value_name = "DIR", requires = "logic")]
    out: Option<PathBuf>,
    #[arg(long, value_name = "R", help = format!("The loader to write for: {}", gemmsmith_schema::FormatSet::ALL), requires = "logic")]
    runtime: Option<Format>,
    /// How libraries are divided into files: lazy, separate or single [default: lazy]
    #[arg(long, requires = "logic")]
    layout: Option<Layout>,
    /// The folder of the custom kernels that solutions name
    #[arg(long, value_name = "DIR", requires = "logic")]
    custom_kernels: Option<PathBuf>,
    /// The hipcc that builds the kernels, on which their names depend [default: 6.4.43484]
    #[arg(long, value_name = "VERSION", requires = "logic")]
    hipcc_version: Option<HipccVersion>,
    /// Take CUOccupancy and the like, which come from generating a kernel, from these libraries
    #[arg(long, value_name = "DIR", requires = "logic")]
    installed: Option<PathBuf>,
    /// Build only these, separated by commas or semicolons [default: all]
    #[arg(long, value_name = "A,..", requires = "logic")]
    architecture: Vec<String>,
    /// Write .dat for a runtime that also reads .dat.zlib
    #[arg(long, requires = "logic")]
    uncompressed: bool,
    /// Write nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    match (&args.logic, &args.out) {
        (Some(logic), Some(out)) => args
            .jobs
            .pool()?
            .install(|| libraries::run(logic, out, &args)),
        _ => super::checkout::codegen(args.check),
    }
}
