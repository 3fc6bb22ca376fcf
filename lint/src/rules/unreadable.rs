//! ## What it does
//! Reports a file that cannot be opened, is larger than 2 GiB, or is not UTF-8.
//!
//! ## Why
//! Upstream's build stops at such a file, and no other rule can look into it.

use gemmsmith_schema::yaml::Error;

use crate::{Diagnosis, Finding, Rule};

pub(crate) fn finding(error: Error) -> Finding {
    Finding::new(
        error.span,
        Diagnosis::error(
            Rule::Unreadable,
            format!("cannot be read: {}", error.message),
        ),
    )
}
