//! Runs lint on a repository: finds the files, applies the settings, repairs, and formats findings.
//!
//! This crate is a part of the `gemmsmith` program; its API serves the other parts and is not
//! meant for outside use. It parses no arguments, and writes only to the stream that it is given.

mod architectures;
mod baseline;
mod changes;
mod check;
pub mod checkout;
mod context;
pub mod files;
mod format;
pub mod git;
mod input;
mod inputs;
mod known_bugs;
mod mark;
mod options;
pub mod parallel;
pub mod paths;
mod policy;
mod run;
mod scope;
pub mod search;
mod settings;
mod small_file;
mod source;
mod totals;

pub use baseline::DEFAULT_BASELINE;
pub use format::Output;
pub use options::{BaselineUse, Options, Repairs, Selection};
pub use run::{Progress, Run, Summary};
pub use settings::Settings;
pub use totals::Totals;
