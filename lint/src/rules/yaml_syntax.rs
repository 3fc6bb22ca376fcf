//! ## What it does
//! Reports the first place where a file stops being YAML, or passes a limit of nesting or aliases. It
//! cannot be turned off by `--select` or `--ignore`.
//!
//! ## Why
//! Upstream's build stops at such a file, and no other rule can look into it.
//!
//! ## Bad
//! ```yaml
//! WorkGroup: [16, 16, 1
//! ```
//!
//! ## Good
//! ```yaml
//! WorkGroup: [16, 16, 1]
//! ```

use gemmsmith_schema::yaml::{Error, ErrorKind};

use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("yaml-syntax", "A file is not YAML").always();

pub(crate) fn report(error: Error, text: &str, report: &mut Report<'_>) {
    // A limit is passed wherever the file ends.
    let is_invalid = error.kind == ErrorKind::Syntax;
    let mut diagnosis = Diagnosis::error(Rule::YamlSyntax, error.message);
    let rest = text.get(error.span.start()..).unwrap_or_default();
    if is_invalid && !rest.contains(['\n', '\r']) && text.len() > rest.len() {
        diagnosis = diagnosis.so("the file ends here, so it may be truncated");
    }
    report.insist(error.span, diagnosis);
}
