//! ## What it does
//! Reports an unknown key that begins with `Assert` in a solution of logic.
//!
//! ## Why
//! The builder turns every such key into a predicate, and aborts on one that it does not know. They get
//! into logic when a parameter is removed, or when a file comes from another branch.
//!
//! ## Bad
//! ```yaml,solution
//! AssertMinApproxSize: 3
//! ```
//!
//! ## Good
//! ```yaml,solution
//! AssertSummationElementMultiple: 32
//! ```

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{FileKind, Keys, Scope};

use crate::report::{Report, name};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "unknown-assertion",
    "A solution has an unknown `Assert*` key",
);

/// Whether the unknown `key` is this rule's to report.
pub(crate) fn check(
    key: Node<'_>,
    scope: &Scope,
    meant: Option<&str>,
    kind: FileKind,
    report: &mut Report<'_>,
) -> bool {
    let is_in_solution = kind == FileKind::Logic && scope.name == Solution::scope().name;
    let Some(text) = key
        .text()
        .filter(|text| is_in_solution && text.starts_with("Assert"))
    else {
        return false;
    };
    let advice = meant.map_or(
        "remove it, or add it in an overlay if it is new".to_owned(),
        |meant| format!("did you mean `{meant}`?"),
    );
    let diagnosis = Diagnosis::error(
        Rule::UnknownAssertion,
        format!("`{}` is not a known assertion", name(text)),
    )
    .detail(advice)
    .so("upstream's builder aborts on it")
    .unsafe_fix(meant.and_then(|meant| super::misspelt_key::rename(key, meant)));
    report.add(key.span(), diagnosis);
    true
}
