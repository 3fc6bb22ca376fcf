//! ## What it does
//! Reports a value of a built library whose msgpack type is not the one that the loader reads, or that is
//! out of that type's range. The finding names the field and what the runtime does.
//!
//! ## Why
//! This is the `std::bad_cast` that a wrong type in logic ends as.
//!
//! ## Bad
//! `.solutions[0].sizeMapping.globalSplitUCoalesced` is the int 0.
//!
//! ## Good
//! It is false.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About = About::new(
    "dat-wrong-type",
    "A built library's value has the wrong wire type",
)
.of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[(Kind::WrongType, "a library's value has the wrong type")];
