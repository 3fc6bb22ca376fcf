//! ## What it does
//! Reports a parameter that a config names twice in one list of parameters.
//!
//! ## Why
//! The last list of candidates replaces the first, so some are never tried.
//!
//! ## Bad
//! ```yaml
//! BenchmarkProblems:
//! - - {OperationType: GEMM, DataType: h}
//!   - ForkParameters:
//!     - GlobalSplitU: [1]
//!     - GlobalSplitU: [2]
//! ```
//!
//! ## Good
//! ```yaml
//! BenchmarkProblems:
//! - - {OperationType: GEMM, DataType: h}
//!   - ForkParameters:
//!     - GlobalSplitU: [1, 2]
//! ```

use std::collections::HashMap;

use gemmsmith_library::logic::digest;

use crate::facts::config::{Group, parameters};
use crate::report::{Report, name, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "repeated-parameter",
    "A config names a parameter twice in one list",
);

pub(crate) fn check(group: &Group<'_>, report: &mut Report<'_>) {
    for list in group.lists() {
        let mut last = HashMap::new();
        for (key, value) in parameters(list) {
            let Some((text, earlier)) = key
                .text()
                .and_then(|text| Some((text, last.insert(text, value)?)))
            else {
                continue;
            };
            let mut diagnosis = Diagnosis::warning(
                Rule::RepeatedParameter,
                format!("`{}` is named twice in one list", name(text)),
            );
            if digest::node(earlier) != digest::node(value) {
                diagnosis = diagnosis.detail(format!(
                    "`{}` here replaces the earlier `{}`",
                    quote(value),
                    quote(earlier)
                ));
            }
            report.add(key.span(), diagnosis);
        }
    }
}
