//! The GPU kernels of gemmsmith: their HIP sources, the compilers that build them, the runtimes
//! that launch them, and an emulator that runs them on the host.
//!
//! This crate knows nothing of which kernel suits a problem. Programs use it through the safe API
//! in `gemmsmith-gemm`.

mod arch;
mod compile;
mod error;
mod kernel;
mod launch;
mod runtime;
mod scalar;
mod sources;

pub use arch::Arch;
pub use compile::{Clang, Resources, Toolchain};
pub use error::{Error, Result};
pub use kernel::{Activation, BiasKind, Kernel, Schedule, Tiling, Variant};
pub use launch::{RawGemm, RawMatrix, Solution};
pub use runtime::{Cublas, CublasGemm, Device, Event, Memory, Stream};
pub use scalar::Scalar;
pub use sources::Sources;
