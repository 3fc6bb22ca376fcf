//! ## What it does
//! Reports an unknown key that is a slip away from a known one, and says which. It is an error where
//! upstream refuses unknown keys, in a config's parameters, and elsewhere a warning. The unsafe fix
//! renames the key, except in rocBLAS's logic, which keeps keys of Tensile's earlier versions.
//!
//! ## Why
//! Logic is full of keys that no table lists, so upstream accepts any. A misspelt parameter is ignored,
//! and its default takes its place.
//!
//! ## Bad
//! ```yaml,solution
//! WorkGroupMaping: 4
//! ```
//!
//! ## Good
//! ```yaml,solution
//! WorkGroupMapping: 4
//! ```

use std::collections::HashMap;

use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{FileKind, Scope};

use super::unknown_key;
use crate::report::{Report, name, rewrite};
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new("misspelt-key", "A key is a slip away from a known one");

/// Each search compares a key with hundreds, so only this many of a file's keys get one.
const MAX_SEARCHES: usize = 2000;
/// What upstream appends to a key to derive one for each tensor.
const TENSORS: [&str; 14] = [
    "MXSA", "MXSB", "Metadata", "Gate", "WS", "MX", "A", "B", "C", "D", "E", "M", "N", "K",
];

pub(crate) struct Check<'d> {
    kind: FileKind,
    searched: HashMap<(&'static str, &'d str), Option<&'static str>>,
}

impl<'d> Check<'d> {
    pub fn new(kind: FileKind) -> Self {
        Self {
            kind,
            searched: HashMap::new(),
        }
    }

    /// The known key that was probably meant.
    pub fn suggest(
        &mut self,
        scope: &'static Scope,
        key: &'d str,
        overlay: &Overlay,
    ) -> Option<&'static str> {
        if self.searched.len() >= MAX_SEARCHES {
            return self.searched.get(&(scope.name, key)).copied().flatten();
        }
        *self.searched.entry((scope.name, key)).or_insert_with(|| {
            let known = scope
                .fields
                .iter()
                .map(|field| field.name)
                .chain(overlay.names_in(scope));
            // The generator's private keys and the assembler's many optional ones are no slips.
            let is_private = key.starts_with(['_', '.']) || unknown_key::is_retired(scope, key);
            let known: Vec<_> = known.filter(|_| !is_private).collect();
            let slip = nearest(key, known.iter().copied()).filter(|meant| !is_variant(key, meant));
            // Configs are written by hand and hold no derived keys, so a guess can go further there.
            slip.or_else(|| {
                known
                    .into_iter()
                    .find(|meant| self.kind == FileKind::Config && lacks_a_word(key, meant))
            })
        })
    }
}

/// The candidate that differs from `word` in case, or by a slip or two.
pub(crate) fn nearest<'c>(
    word: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    let slips = match word.len() {
        ..5 => 0,
        5..16 => 1,
        _ => 2,
    };
    let lower = word.to_ascii_lowercase();
    let near = candidates
        .into_iter()
        .filter(|each| each.len().abs_diff(word.len()) <= slips);
    let measured = near.map(|each| {
        (
            strsim::osa_distance(&lower, &each.to_ascii_lowercase()),
            each,
        )
    });
    measured
        .min_by_key(|&(distance, _)| distance)
        .filter(|&(distance, _)| distance <= slips)
        .map(|(_, each)| each)
}

/// What to tell someone who wrote `word` where only `choices` will do.
pub(crate) fn advice(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the choices are {}", choices.join(", ")),
    }
}

/// Whether `key` is `known` with one of its inner words left out.
fn lacks_a_word(key: &str, known: &str) -> bool {
    let starts: Vec<_> = known
        .match_indices(char::is_uppercase)
        .map(|(at, _)| at)
        .skip(1)
        .collect();
    starts
        .windows(2)
        .any(|word| key.strip_prefix(&known[..word[0]]) == Some(&known[word[1]..]))
}

/// Whether `key` is `known` for a tensor or dimension, or for another one.
fn is_variant(key: &str, known: &str) -> bool {
    fn stems(name: &str) -> impl Iterator<Item = &str> {
        let name = name.trim_end_matches("_Blk");
        let digits = name.strip_suffix(|last: char| last.is_ascii_digit());
        TENSORS
            .iter()
            .filter_map(move |tensor| name.strip_suffix(tensor))
            .chain(digits)
    }
    let is_same = |a: &str, b: &str| a.eq_ignore_ascii_case(b);
    !is_same(key, known)
        && stems(key)
            .any(|stem| is_same(stem, known) || stems(known).any(|other| is_same(stem, other)))
}

/// The repair, if one slip is all that it undoes. Further off, the suggestion is a guess.
pub(crate) fn rename(key: Node<'_>, meant: &str) -> Option<String> {
    let slips = strsim::osa_distance(
        &key.text()?.to_ascii_lowercase(),
        &meant.to_ascii_lowercase(),
    );
    rewrite(key, meant).filter(|_| slips <= 1)
}

pub(crate) fn report(
    key: Node<'_>,
    meant: &str,
    scope: &Scope,
    kind: FileKind,
    report: &mut Report<'_>,
) {
    let is_refused = unknown_key::is_refused(scope, kind);
    let headline = format!(
        "`{}` is not a known key; did you mean `{meant}`?",
        name(key.text().unwrap_or_default())
    );
    let mut diagnosis = Diagnosis::new(Rule::MisspeltKey, Severity::error_if(is_refused), headline)
        .unsafe_fix(rename(key, meant).filter(|_| kind != FileKind::TensileLogic));
    diagnosis.consequence = Some(if is_refused {
        unknown_key::STOPS.into()
    } else {
        unknown_key::IGNORED.into()
    });
    report.add(key.span(), diagnosis);
}
