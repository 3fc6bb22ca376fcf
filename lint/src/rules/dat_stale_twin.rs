//! ## What it does
//! Reports a `.dat` beside a `.dat.zlib` of the same name and other contents.
//!
//! ## Why
//! The runtime tries the compressed file first, so an old one hides a new build.
//!
//! ## Bad
//! A fresh `X.dat` beside last month's `X.dat.zlib`.
//!
//! ## Good
//! Only one of the two.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About =
    About::new("dat-stale-twin", "An old `.dat.zlib` hides a `.dat`").of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[(Kind::StaleTwin, "a compressed library hides this one")];
