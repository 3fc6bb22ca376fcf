//! ## What it does
//! Reports a lazy file that a master or a Mapping names, and that is absent or cannot be loaded.
//!
//! ## Why
//! The master loads all the same. The runtime crashes at the first problem that needs the file.
//!
//! ## Bad
//! A master alone in its folder.
//!
//! ## Good
//! A master beside all of its lazy files.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About =
    About::new("dat-missing-child", "A lazy file is missing or broken").of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[(Kind::MissingChild, "a lazy file is missing or broken")];
