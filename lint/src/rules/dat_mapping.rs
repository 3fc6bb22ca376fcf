//! ## What it does
//! Checks that each master from ROCm 7.1 on has the Mapping that its loader opens, and that each index leads
//! to the file that holds it. 7.1's is shared, and its entries for a chip without a master there are no fault.
//! 2026 has one for each architecture: it needs its master, each name in it ends in the architecture, and each
//! fallback file on disk is in it.
//!
//! ## Why
//! The runtime finds a solution by index through the Mapping. Files without the architecture in their name
//! are overwritten when packages for several GPUs are installed together.
//!
//! ## Bad
//! `TensileLibrary_lazy_gfx942.dat.zlib` without `TensileLiteLibrary_lazy_gfx942_Mapping.dat.zlib`.
//!
//! ## Good
//! The two side by side.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About =
    About::new("dat-mapping", "A Mapping is missing or wrong").of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[(
    Kind::Mapping,
    "a Mapping is missing, or disagrees with its library",
)];
