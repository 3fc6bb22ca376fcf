//! The GPU and the library that a command is asked about. Both default to this machine's.

mod gpu;
mod library;

use std::path::{Path, PathBuf};

use gemmsmith_xtask_problems::Library;

pub use self::gpu::Gpu;
pub use self::gpu::GpuArgs;
pub use self::library::{those_present, variable};

/// A library and a GPU.
#[derive(clap::Args)]
pub struct MachineArgs {
    /// A master .dat or .dat.zlib, the folder that holds it, or a folder or file of logic. `hipblaslt` and `rocblas`
    /// are the installed ones [default: the installed one that the problems are for]
    #[arg(value_name = "LIBRARY")]
    library: Option<PathBuf>,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

impl MachineArgs {
    /// The library that was named, or else the one that the runtime would load for `architecture`.
    /// `wanted` is only asked then, and without an answer it is hipBLASLt.
    pub fn library(
        &self,
        architecture: Option<&str>,
        wanted: impl FnOnce() -> Option<Library>,
    ) -> anyhow::Result<PathBuf> {
        match &self.library {
            Some(path) => Self::resolve(path, architecture),
            None => library::find(wanted().unwrap_or(Library::Hipblaslt), architecture),
        }
    }

    /// `path`, unless it is a word for an installed library.
    pub fn resolve(path: &Path, architecture: Option<&str>) -> anyhow::Result<PathBuf> {
        match library::named(path) {
            Some(installed) if !path.exists() => library::find(installed, architecture),
            _ => Ok(path.to_owned()),
        }
    }
}
