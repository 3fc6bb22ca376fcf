//! The GPU architectures and the library formats that gemmsmith knows, one row each.
//!
//! Other code asks a row for a trait. It names no release, and does not match on the text of an
//! architecture.
//!
//! This crate is a part of the `gemmsmith` program; its API serves the other parts and is not
//! meant for outside use.

mod format;
mod formats;
mod hosts;
pub mod instructions;
pub mod name;
mod products;
mod target;
mod targets;

pub use format::{Format, FormatSet};
pub use formats::{Family, Mapping, Naming, Synchronizer, Traits};
pub use hosts::Host;
pub use products::Product;
pub use target::{Chips, Float8, Kernels, Matrix, Target};
