//! ## What it does
//! Checks that the places in a master's tree and its lazy files map one to one.
//!
//! ## Why
//! Of two files at one place, the second is never reached. Two problem types that share a file are searched
//! as one table, which picks slower kernels.
//!
//! ## Bad
//! The rows for two problem types name the same lazy file.
//!
//! ## Good
//! Each names its own.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About = About::new(
    "dat-shared-place",
    "A master's places and lazy files do not map one to one",
)
.of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[(
    Kind::SharedPlace,
    "a master's places and lazy files do not map one to one",
)];
