//! What identifies a kernel: the constants that its templates are instantiated with.

mod instance;
mod name;
mod tiling;

pub use tiling::{Schedule, Tiling};

use crate::Scalar;

/// `Activation` of `hip/arguments.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Activation {
    None,
    Relu,
    Gelu,
    Silu,
}

/// `Bias` of `hip/arguments.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BiasKind {
    None,
    PerRow,
    PerColumn,
}

/// What the Hopper kernel fixes at compile time, and the tiled kernel takes as arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variant {
    pub(crate) k_major: [bool; 2],
    pub(crate) output: Scalar,
    pub(crate) splits_k: bool,
    pub(crate) reads_c: bool,
    pub(crate) bias: BiasKind,
    pub(crate) activation: Activation,
}

/// One compiled function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kernel {
    /// `hip/tiled/gemm.h`.
    Tiled(Tiling),
    /// `hip/hopper/gemm.h`.
    Hopper(Tiling, Variant),
    /// `hip/repack.h`.
    Repack,
}

impl Kernel {
    pub(crate) const REPACK_THREADS: u32 = 256;

    /// Its tiling, if it is a GEMM.
    pub fn tiling(&self) -> Option<&Tiling> {
        match self {
            Self::Tiled(tiling) | Self::Hopper(tiling, _) => Some(tiling),
            Self::Repack => None,
        }
    }
}
