//! Rules, findings and fixes for TensileLite's logic, configs and kernel metadata.
//!
//! This crate is a part of the `gemmsmith` program; its API serves the other parts and is not
//! meant for outside use.

mod finding;
mod fix;
mod linter;
mod patch;
mod rules;

pub use finding::{Diagnosis, Finding, Severity};
pub use fix::Edits;
pub use linter::{Linter, is_lintable};
pub use rules::Rule;
