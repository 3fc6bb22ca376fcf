//! ## What it does
//! Reports a key that a mapping has twice: an error if the values differ, else a warning. Other YAML
//! than TensileLite's may repeat `include`, and a key that labels an anchor. The unsafe fix deletes the
//! earlier line.
//!
//! ## Why
//! Upstream's loaders keep the last value in silence, so the first one misleads whoever reads or edits
//! it. Stricter parsers refuse the file.
//!
//! ## Bad
//! ```yaml,solution
//! StaggerU: 0
//! StaggerU: 8
//! ```
//!
//! ## Good
//! ```yaml,solution
//! StaggerU: 8
//! ```

use gemmsmith_library::logic::digest;
use gemmsmith_schema::FileKind;
use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::yaml::Node;

use crate::fix::Edit;
use crate::report::{Report, name, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new("duplicate-key", "A mapping has a key twice");

/// Checks every map at or below `node`.
pub(crate) fn check_below(node: Node<'_>, kind: FileKind, report: &mut Report<'_>) {
    if let Some(entries) = node.entries() {
        check(node, kind, report);
        entries.for_each(|(_, value)| check_below(value, kind, report));
    } else if let Some(items) = node.items() {
        items.for_each(|item| check_below(item, kind, report));
    }
}

pub(crate) fn check(map: Node<'_>, kind: FileKind, report: &mut Report<'_>) {
    let Some(entries) = map.entries().filter(|_| report.wants(Rule::DuplicateKey)) else {
        return;
    };
    // Programs write their keys in order.
    if entries
        .clone()
        .map(|(key, _)| key.text())
        .is_sorted_by(|a, b| a < b)
    {
        return;
    }
    let may_repeat = |text: &str| text == "<<" || (kind == FileKind::Other && text == "include");
    let mut entries: Vec<_> = entries
        .filter_map(|(key, value)| {
            Some((
                (
                    key.text().filter(|text| !may_repeat(text))?,
                    key.value_type(),
                ),
                key,
                value,
            ))
        })
        .collect();
    entries.sort_by_key(|&(identity, ..)| identity);
    // Deleting lines from the first of two joined logic files would leave it past splitting.
    let solutions = LogicDict::Solutions.field().name;
    let is_joined = entries
        .iter()
        .filter(|((name, _), ..)| *name == solutions)
        .count()
        > 1;
    for pair in entries.windows(2) {
        let [
            (identity, earlier_key, earlier),
            (later_identity, later_key, later),
        ] = *pair
        else {
            continue;
        };
        // Where a key only labels an anchor, its value lives on through the aliases.
        let is_label = || {
            kind == FileKind::Other
                && between(map, earlier_key, earlier).is_some_and(|text| text.contains('&'))
        };
        if identity != later_identity || is_label() {
            continue;
        }
        let differ = digest::node(earlier) != digest::node(later);
        let values = if differ {
            "another value"
        } else {
            "the same value"
        };
        let mut diagnosis = Diagnosis::new(
            Rule::DuplicateKey,
            Severity::error_if(differ),
            format!("the key `{}` is repeated with {values}", name(identity.0)),
        );
        if differ {
            diagnosis = diagnosis.detail(format!(
                "`{}` here overrides the earlier `{}`",
                quote(later),
                quote(earlier)
            ));
        }
        if !is_joined {
            diagnosis = with_fix(diagnosis, map, (earlier_key, earlier), later_key);
        }
        report.add(later_key.span(), diagnosis);
    }
}

fn between<'d>(map: Node<'d>, key: Node<'_>, value: Node<'_>) -> Option<&'d str> {
    let from = |offset: usize| offset.checked_sub(map.span().start());
    map.source()
        .get(from(key.span().end())?..from(value.span().start())?)
}

/// Deletes the earlier entry if it is a line of its own, up to the key that then takes its place.
fn with_fix(
    diagnosis: Diagnosis,
    map: Node<'_>,
    (key, value): (Node<'_>, Node<'_>),
    later_key: Node<'_>,
) -> Diagnosis {
    let deleted = || {
        let (start, end) = (key.span().start(), value.span().end());
        let text = map.document_text();
        let (entry, after) = (
            text.get(start..end)?,
            text.get(end..later_key.span().start())?,
        );
        let next = after
            .trim_start_matches([' ', '\t', '\r'])
            .strip_prefix('\n')?
            .trim_start_matches(' ');
        let is_alone = !entry.contains(['&', '*', '\n'])
            && !map.source().starts_with('{')
            && !text[..start].trim_end_matches(' ').ends_with('?');
        (is_alone && !next.starts_with(['#', '\r', '\n'])).then(|| {
            Edit::beside(
                later_key.span(),
                start..later_key.span().start() - next.len(),
                "",
            )
        })
    };
    diagnosis.unsafe_edits(deleted())
}
