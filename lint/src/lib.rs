//! Rules, findings and fixes for TensileLite's logic, configs, kernel metadata and libraries.
//!
//! This crate is a part of the `gemmsmith` program; its API serves the other parts and is not
//! meant for outside use.
//!
//! A [`Linter`] examines one file at a time and leaves [`Facts`] about it. A [`Tree`] of those
//! facts answers the rules that need several files.

mod catalogue;
mod facts;
mod fault;
mod finding;
mod fix;
mod libraries;
mod linter;
mod manual;
mod passes;
mod patch;
mod report;
mod rule;
mod rules;
mod tree;
mod tuned;
mod walk;

pub use facts::header::Header;
pub use facts::kernels::Kernels;
pub use finding::{Diagnosis, Finding, Severity, Subject};
pub use fix::{Edits, History};
pub use linter::{
    Examined, Linter, is_assembly, is_binary, is_lintable, is_yaml, kernel_name, locate,
};
pub use manual::rules_page;
pub use rules::Rule;
pub use rules::stray_file::is_stray;
pub use tree::{Facts, Role, Tree, neighbourhood};
pub use tuned::{RowQuery, TunedFor};
