//! ## What it does
//! Reports a value of a built library that loads, but that the runtime cannot work with: a tile or work
//! group of 0, a size that must be a multiple of 0, the index of a dimension that a product does not have, Stream-K on a chip that the release
//! has no model of, a problem type that contradicts the solution's own predicate, an Equality table without rows (before `2026`),
//! and a decision tree that is empty or leads past its end.
//!
//! ## Why
//! The loader checks types, not values. The runtime divides by zero, reads past a list or fails to launch
//! when a problem comes to that solution.
//!
//! ## Bad
//! `.solutions[0].sizeMapping.macroTile` is `[0, 128, 1]`.
//!
//! ## Good
//! It is `[128, 128, 1]`.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About = About::new(
    "dat-bad-value",
    "A built library has a value that the runtime cannot work with",
)
.of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[(Kind::BadValue, "a library's value breaks the runtime")];
