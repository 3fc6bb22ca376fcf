//! ## What it does
//! Reports each conflict that git has marked in a file.
//!
//! ## Why
//! The file holds two versions of itself. It rarely parses, and when it does, it means neither.
//!
//! ## Bad
//! ```yaml
//! <<<<<<< HEAD
//! DepthU: 32
//! =======
//! DepthU: 64
//! >>>>>>> retune
//! ```
//!
//! ## Good
//! ```yaml
//! DepthU: 64
//! ```

use gemmsmith_schema::yaml::{Span, begins_line};
use memchr::memmem;

use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("merge-conflict", "A file holds git's conflict markers");

/// Whether there is any. Half a conflict counts too: its other marker may have been deleted.
pub(crate) fn check(text: &str, report: &mut Report<'_>) -> bool {
    if !report.wants(Rule::MergeConflict) {
        return false;
    }
    let markers = |marker: &'static str| {
        let is_marker = move |&at: &usize| {
            begins_line(text, at)
                && matches!(
                    text.as_bytes().get(at + marker.len()),
                    None | Some(b' ' | b'\r' | b'\n')
                )
        };
        memmem::find_iter(text.as_bytes(), marker)
            .filter(is_marker)
            .map(move |at| Span::new(at, at + marker.len()))
    };
    if memchr::memchr2(b'<', b'>', text.as_bytes()).is_none() {
        return false;
    }
    let mut found: Vec<_> = markers("<<<<<<<").collect();
    if found.is_empty() {
        found.extend(markers(">>>>>>>"));
    }
    for &span in &found {
        report.add(
            span,
            Diagnosis::error(Rule::MergeConflict, "a merge conflict is not resolved"),
        );
    }
    !found.is_empty()
}
