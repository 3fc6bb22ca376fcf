//! The commands that compile or run kernels, and the tools that they need.

pub mod bench;
pub mod kernels;
mod problems;
pub mod tools;
pub mod tune;

pub use gemmsmith_kernels_sys::AmdGpu;
