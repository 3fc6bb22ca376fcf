//! The library of gemmsmith's own kernels.

use std::path::Path;

use crate::Error;
use crate::installed::Installation;
use crate::select::Selector;

/// Each file of `library/built`, by name.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// Whether a custom kernel is one of gemmsmith's. Those are compiled from their solutions, so they
/// have no `.s` file for a build to read.
pub fn is_own_kernel(name: &str) -> bool {
    ["gemm_tiled_", "gemm_hopper_"]
        .iter()
        .any(|family| name.starts_with(family))
}

impl Installation {
    /// The library of gemmsmith's own kernels, which the program holds.
    pub fn embedded() -> Self {
        let names = FILES.iter().map(|(name, _)| name);
        Self::listed(Path::new(""), names, |position| {
            Ok(FILES[position].1.into())
        })
    }
}

impl Selector {
    /// Selects among gemmsmith's own kernels for `architecture`; `None` if it has none.
    pub fn shipped(architecture: &str) -> Result<Option<Self>, Error> {
        Self::of(&Installation::embedded(), architecture)
    }
}
