//! ## What it does
//! Reports the first place where a file stops being YAML, or passes a limit of nesting or aliases.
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

use gemmsmith_schema::yaml::Error;

use crate::{Diagnosis, Finding, Rule};

pub(crate) fn finding(error: Error) -> Finding {
    Finding::new(
        error.span,
        Diagnosis::error(Rule::YamlSyntax, error.message),
    )
}
