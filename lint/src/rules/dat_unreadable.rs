//! ## What it does
//! Reports a built library that is not whole msgpack or a whole zlib stream, or that passes a limit of size
//! or nesting, and a `.dat.zlib` for a loader that reads none. A `.dat` that is neither named nor shaped like a library is left alone.
//!
//! ## Why
//! The loader gives a null library. Without a master the runtime finds no solution or aborts; without a lazy
//! file it crashes.
//!
//! ## Bad
//! The first half of `TensileLibrary_lazy_gfx942.dat`.
//!
//! ## Good
//! The whole file.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About =
    About::new("dat-unreadable", "A built library cannot be decoded").of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[(Kind::Unreadable, "a library cannot be decoded")];
