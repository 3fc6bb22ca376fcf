//! ## What it does
//! Reports a required key that a built library lacks, a type tag or other name that the loader does not
//! know, and a list of the wrong length. `--runtime` chooses the loader; without it, a file is held to the
//! one whose keys it has.
//!
//! ## Why
//! The loader refuses the whole file, and if that is a lazy one, the runtime crashes. This is what a library
//! from another release looks like.
//!
//! ## Bad
//! The hardware row is for the processor `gfx9x2`, or a solution has no `kernelName`.
//!
//! ## Good
//! The row is for `gfx942`, and each solution has one.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About = About::new(
    "dat-schema",
    "A built library lacks a key, or has a name that the loader lacks",
)
.of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[
    (Kind::MissingKey, "a library lacks a required key"),
    (
        Kind::UnknownName,
        "a library holds a name that the loader does not know",
    ),
    (Kind::WrongLength, "a library's list has the wrong length"),
];
