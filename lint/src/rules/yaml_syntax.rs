//! ## What it does
//! Reports the first place where a file stops being YAML, or passes a limit of nesting or aliases. It
//! cannot be turned off by `--select` or `--ignore`.
//!
//! For logic and configs the judge is libyaml, which upstream loads them with. It refuses some valid
//! YAML, such as a line that holds only a tab, or a tab before a comment. `--fix` takes those tabs out.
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

use std::ops::Range;

use gemmsmith_library::edit::splice;
use gemmsmith_library::logic::digest;
use gemmsmith_schema::yaml::{Document, Error, ErrorKind, Span, unmarked};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::fix::Edit;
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

/// For text that the general parser has taken. What the scanner takes, libyaml does too.
pub(crate) fn check_with_libyaml(text: &str, report: &mut Report<'_>) {
    let Some((at, cause)) = libyaml_fault(text) else {
        return;
    };
    let span = Span::new(at, text.ceil_char_boundary(at + 1));
    let tabs: Vec<_> = idle_tabs(text).collect();
    let splices: Vec<_> = tabs.iter().map(|tabs| (tabs.clone(), &b""[..])).collect();
    let repaired = splice(text.as_bytes(), 0..text.len(), &splices);
    let values = |text: &str| {
        let document = Document::parse(text).ok()?;
        Some(Vec::from_iter(document.roots().map(digest::node)))
    };
    let is_repair = str::from_utf8(&repaired).is_ok_and(|repaired| {
        libyaml_fault(repaired).is_none() && values(repaired) == values(text)
    });
    let edits = tabs.into_iter().filter(|_| is_repair);
    let cause = if text[at..].starts_with('\t') {
        "a tab stands where it takes none"
    } else {
        &cause
    };
    let diagnosis = Diagnosis::error(Rule::YamlSyntax, "libyaml refuses this YAML")
        .detail(cause)
        .so("upstream cannot load the file")
        .edits(edits.map(|tabs| Edit::beside(span, tabs, "")));
    report.insist(span, diagnosis);
}

/// Where and why libyaml's parser stops. serde_yaml holds a translation of it.
fn libyaml_fault(text: &str) -> Option<(usize, String)> {
    let content = unmarked(text);
    let mut documents = serde_yaml::Deserializer::from_str(content);
    let error = documents.find_map(|document| IgnoredAny::deserialize(document).err())?;
    let message = error.to_string();
    // serde_yaml's own complaints are about aliases and limits, which are judged elsewhere.
    let own = ["unknown anchor", "recursion limit", "repetition limit"];
    if own.iter().any(|each| message.contains(each)) {
        return None;
    }
    let at = text.len() - content.len() + error.location().map_or(0, |place| place.index());
    let cause = message.split(" at line ").next().unwrap_or_default();
    Some((text.floor_char_boundary(at), cause.to_owned()))
}

/// The blanks with a tab among them that make up a line, or stand before a comment's line.
fn idle_tabs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        let (start, rest) = (next, line.trim_start_matches([' ', '\t']));
        next += line.len();
        let blanks = &line[..line.len() - rest.len()];
        let is_idle = rest.is_empty() || rest.starts_with(['\n', '\r', '#']);
        (is_idle && blanks.contains('\t')).then(|| start..start + blanks.len())
    })
}
