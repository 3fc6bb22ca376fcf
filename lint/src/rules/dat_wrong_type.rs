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

pub(crate) const KINDS: &[(Kind, &str)] =
    &[(Kind::WrongType, "a library's value has the wrong type")];
