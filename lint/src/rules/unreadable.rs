//! ## What it does
//! Reports a file that cannot be opened, is larger than 2 GiB, or is not UTF-8. It cannot be turned off
//! by `--select` or `--ignore`.
//!
//! ## Why
//! Upstream's build stops at such a file, and no other rule can look into it.

use gemmsmith_schema::yaml::Error;

use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About =
    About::new("unreadable", "A file cannot be opened, or is not UTF-8").always();

pub(crate) fn report(error: Error, report: &mut Report<'_>) {
    report.insist(
        error.span,
        Diagnosis::error(
            Rule::Unreadable,
            format!("cannot be read: {}", error.message),
        ),
    );
}
