//! ## What it does
//! Reports an unknown key that begins with `Assert` in a solution of logic. In rocBLAS's logic, so is
//! one that ends in `Multiple`, unless it is 1.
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

use gemmsmith_schema::keys::{Solution, TensileSolution};
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{FileKind, Keys, Record, Scope};

use crate::facts::int;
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
    if scope.name == TensileSolution::scope().name {
        return key.text().is_some_and(is_tensile_assertion);
    }
    let is_in_solution = kind == FileKind::Logic && scope.name == Solution::scope().name;
    let Some(text) = key
        .text()
        .filter(|text| is_in_solution && text.starts_with("Assert"))
    else {
        return false;
    };
    add(key, text, meant, report);
    true
}

fn is_tensile_assertion(key: &str) -> bool {
    key.starts_with("Assert") || key.ends_with("Multiple")
}

/// Classic Tensile passes over a multiple of 1, whatever its name.
pub(crate) fn check_tensile(solution: &Record<'_, TensileSolution>, report: &mut Report<'_>) {
    let scope = TensileSolution::scope();
    for &(key, value) in solution.unknown() {
        let Some(text) = key.text().filter(|text| is_tensile_assertion(text)) else {
            continue;
        };
        let is_idle = text.ends_with("Multiple") && int(value) == Some(1);
        if !is_idle && report.overlay().find(scope, text).is_none() {
            let known = scope.fields.iter().enumerate();
            let absent = known
                .filter(|&(index, _)| solution.node_at(index).is_none())
                .map(|(_, field)| field.name);
            add(
                key,
                text,
                super::misspelt_key::nearest(text, absent),
                report,
            );
        }
    }
}

fn add(key: Node<'_>, text: &str, meant: Option<&str>, report: &mut Report<'_>) {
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
}
