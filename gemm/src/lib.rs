//! Safe GEMM on CPUs and GPUs, with one benchmark harness for every back end.

pub mod bench;
pub mod cpu;
pub mod gpu;
mod problem;
#[doc(hidden)]
pub mod tune;

pub use gemmsmith_gemm_core::*;
pub use problem::{Batching, GemmProblem, Level3Problem, Problem, Routine, Storage};
