//! Tests of the library crate through its API.

mod code_objects;
mod corpus;
mod fixture;
mod format_2026;
mod format_rocblas;
mod fuzz;
mod golden_selections;
mod installed;
mod mutations;
mod required_keys_2026;
mod select;
mod value;
mod verify;
