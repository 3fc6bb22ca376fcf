//! ## What it does
//! Reports a master under a name, or in a subfolder, that its runtime does not try; lazy files that no
//! master leads to; and a file that is named for one architecture while its predicates ask for another. It
//! warns where the runtime does without the file. [Installations](installations.md#names-and-folders) lists
//! where each release looks.
//!
//! ## Why
//! Each file is sound, and the chip still has no library.
//!
//! ## Bad
//! `TensileLibrary_lazy_gfx1030.dat`, copied to `TensileLibrary_lazy_gfx1031.dat`.
//!
//! ## Good
//! A master that was built from logic for gfx1031.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About = About::new(
    "dat-misplaced",
    "A built library lies where the runtime will not look, or is for another chip",
)
.of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[
    (
        Kind::Misplaced,
        "the runtime does not look for a library under this name or in this folder",
    ),
    (
        Kind::OtherArchitecture,
        "a library is named for another architecture than it asks for",
    ),
    (Kind::Orphan, "no master leads to a lazy file"),
];
