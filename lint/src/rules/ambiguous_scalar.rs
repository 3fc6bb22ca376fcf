//! ## What it does
//! Reports a value of a known key that upstream's three YAML loaders read differently, such as `"4"`,
//! `TRUE`, `yes`, `1e-3` or `010`. It is an error if they read two different numbers. The unsafe fix
//! writes what the loader of this kind of file reads.
//!
//! ## Why
//! The library build ignores quotes and case, while the tools that check, merge and retune logic follow
//! YAML 1.1. The same file then means one thing to the build and another to them.
//!
//! ## Bad
//! ```yaml,solution
//! DepthU: "32"
//! WorkGroupMapping: 010
//! ```
//!
//! ## Good
//! ```yaml,solution
//! DepthU: 32
//! WorkGroupMapping: 10
//! ```

use gemmsmith_schema::check::Place;
use gemmsmith_schema::yaml::{Dialect, Node, Scalar};
use gemmsmith_schema::{Shape, Type};

use super::type_mismatch::spell;
use crate::report::{Report, quote, rewrite};
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new(
    "ambiguous-scalar",
    "Upstream's loaders read a value differently",
);

const LOADERS: [(Dialect, &str); 3] = [
    (Dialect::Build, "the library build"),
    (Dialect::Strict, "upstream's general reader"),
    (Dialect::PyYaml, "PyYAML"),
];

/// Whether this is one of the usual spellings, on which all loaders agree.
#[inline]
fn is_common(node: Node<'_>) -> bool {
    match node.source().as_bytes() {
        [_] | b"true" | b"false" | b"-1" | b"0.0" => true,
        // An int, or a speed such as 12.5.
        number @ [b'1'..=b'9', .., b'0'..=b'9'] => {
            let mut others = number.iter().filter(|byte| !byte.is_ascii_digit());
            matches!((others.next(), others.next()), (None | Some(b'.'), None))
        }
        _ => false,
    }
}

pub(crate) fn check(
    node: Node<'_>,
    value: Scalar<'_>,
    shape: &Shape,
    place: &Place,
    report: &mut Report<'_>,
) {
    // Quotes only mean nothing to the library build, and a place that takes text too takes both readings.
    let is_text = matches!(value, Scalar::Str(_));
    let takes_anything = shape.types.contains(Type::Str) && shape.types.contains(Type::Map);
    if takes_anything
        || is_common(node)
        || (is_text && (node.is_quoted() || node.source().len() > "+infinity".len()))
    {
        return;
    }
    let is_same = |other: Scalar<'_>| {
        other == value
            || matches!((other, value), (Scalar::Float(a), Scalar::Float(b)) if a.is_nan() && b.is_nan())
    };
    let readings = LOADERS
        .into_iter()
        .filter_map(|(dialect, loader)| Some((node.scalar_in(dialect)?, loader)));
    let Some((other, loader)) = readings.into_iter().find(|&(other, _)| !is_same(other)) else {
        return;
    };
    let is_other_number = matches!((value, other), (Scalar::Int(a), Scalar::Int(b)) if a != b);
    let plain = spell(value).filter(|_| !is_text);
    let advice = plain
        .as_ref()
        .map(|text| format!(", write `{text}`"))
        .unwrap_or_default();
    let headline = format!(
        "upstream's loaders disagree on the value of `{}`",
        place.name
    );
    let diagnosis = Diagnosis::new(
        Rule::AmbiguousScalar,
        Severity::error_if(is_other_number),
        headline,
    )
    .detail(format!(
        "`{}` is {} here, but {} to {loader}{advice}",
        quote(node),
        describe(value),
        describe(other)
    ))
    .unsafe_fix(plain.and_then(|text| rewrite(node, text)));
    report.add(node.span(), diagnosis);
}

fn describe(value: Scalar<'_>) -> String {
    match value {
        Scalar::Int(number) => format!("the int {number}"),
        other => other.value_type().to_string(),
    }
}
