//! Safe GEMM on CPUs and GPUs, with one benchmark harness for every back end.
//!
//! | Feature | On by default | Adds |
//! |---|---|---|
//! | `gpu` | yes | The module `gpu`, and the GPU back ends of `bench` |
//! | `bench` | yes | The module `bench` |
//! | `tune` | yes | What `gemmsmith tune` and `gemmsmith kernels` call |
//! | `hip` | no | Links HIP's runtime in place of loading it at run time |

#[cfg(feature = "bench")]
pub mod bench;
pub mod cpu;
#[cfg(feature = "gpu")]
pub mod gpu;

pub use gemmsmith_gemm_core::*;
#[cfg(feature = "tune")]
#[doc(hidden)]
pub use gemmsmith_gemm_tune as tune;
