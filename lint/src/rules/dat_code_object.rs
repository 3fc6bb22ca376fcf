//! ## What it does
//! Where code objects lie beside a built library, reports a kernel that it names and they lack, and a code
//! object that is absent or cannot be read. Each XNACK variant must have the kernel, and a shared fallback
//! file needs a code object for every architecture whose master names it. `Kernels.so-000-ARCH.hsaco` must
//! be there if a solution splits K. A folder without any code object, as `codegen` writes it, is left alone.
//!
//! ## Why
//! Selection never opens a code object, so all seems well until the launch fails.
//!
//! ## Bad
//! A lazy file of a new build beside the `.co` of an old one.
//!
//! ## Good
//! Both come from one build.

use gemmsmith_library::verify::Kind;

use crate::rule::About;

pub(super) const ABOUT: About = About::new(
    "dat-code-object",
    "A kernel that a built library names is not in its code objects",
)
.of_libraries(KINDS);

const KINDS: &[(Kind, &str)] = &[
    (
        Kind::MissingKernel,
        "a code object lacks a kernel that its library names",
    ),
    (
        Kind::MissingCodeObject,
        "a library's code object is missing",
    ),
    (Kind::BrokenCodeObject, "a code object cannot be read"),
];
