//! What gemmsmith's tests share: a sandbox to run the program in, and the way to the corpus.

pub mod code_object;
mod data;
mod measure;
mod sandbox;

pub use data::{files_below, folder_from, test_data};
pub use measure::Sample;
pub use sandbox::{Run, Sandbox};
