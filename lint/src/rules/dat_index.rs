//! ## What it does
//! Reports a table of a built library that names a solution which its file does not hold, and two solutions
//! of one library, in any of its files, that have one index.
//!
//! ## Why
//! The first makes the loader refuse the file, and the runtime crash. With the second, a lookup by index, as tuning overrides do
//! it, gets the wrong kernel.
//!
//! ## Bad
//! Two lazy files of one master both have a solution with the index 0.
//!
//! ## Good
//! The second file's indices go on from the first's.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About = About::new(
    "dat-index",
    "A built library's index is dangling or repeated",
)
.of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[
    (
        Kind::DanglingIndex,
        "a library's table names a solution that is not there",
    ),
    (
        Kind::DuplicateIndex,
        "two solutions of a library have one index",
    ),
];
