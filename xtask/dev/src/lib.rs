//! The commands that work on a checkout of gemmsmith.

mod own;
mod workflow;

use std::path::Path;

use gemmsmith_library::builder::{Build, Options};
use gemmsmith_xtask_core::Outcome;

pub use own::{Mode, regenerate};
pub use workflow::{all, test};

/// The users' commands, which a checkout is put through as well.
#[derive(Clone, Copy)]
pub struct Program {
    /// `lint` without arguments.
    pub lint: fn() -> anyhow::Result<Outcome>,
    /// Builds a folder of logic. `None` if it has errors, which are printed.
    pub build: fn(&Path, &Options) -> anyhow::Result<Option<Build>>,
}
