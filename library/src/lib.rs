//! Builds msgpack libraries from TensileLite logic, and selects solutions from them.
//!
//! This crate is a part of the `gemmsmith` program; its API serves the other parts and is not
//! meant for outside use.

pub mod builder;
pub mod catalog;
mod chips;
mod dat;
pub mod diff;
pub mod edit;
mod error;
mod indexed;
mod replace;
pub mod select;
mod shipped;
mod source;
pub mod verify;

pub use dat::{decode_library, is_library, read_library, read_msgpack};
pub use error::Error;
pub use gemmsmith_schema::wire;
pub use replace::Replacement;
pub use shipped::is_own_kernel;
pub use source::read_source;
