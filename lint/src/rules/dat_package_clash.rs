//! ## What it does
//! Reports files of one name and different contents in the packages of different architectures. A package
//! is a folder with a lazy master; those of one name are compared, as in `gemmsmith lint gfx90a/library
//! gfx942/library`.
//!
//! ## Why
//! When both are installed, one file takes the other's place, and one chip loses its solutions.
//!
//! ## Bad
//! Both packages have a `TensileLibrary_fallback.dat`, each with its own solutions.
//!
//! ## Good
//! The two files are the same, or each has its architecture in its name.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About = About::new(
    "dat-package-clash",
    "Packages of two architectures have different files of one name",
)
.of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[(
    Kind::Collision,
    "the packages of two architectures overwrite each other's file",
)];
