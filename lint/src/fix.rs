//! Applying fixes.

use std::ops::Range;

use crate::Finding;

/// Replacements in one file, ascending and apart.
pub struct Edits<'f>(pub(crate) Vec<(Range<usize>, &'f str)>);

impl<'f> Edits<'f> {
    /// The fixes of `findings`, which are in the order of the text. Of fixes that overlap, the
    /// first is taken.
    pub fn of(findings: &'f [Finding]) -> Self {
        let mut edits: Vec<(Range<usize>, &str)> = Vec::new();
        for finding in findings {
            let [before, after] = finding.diagnosis.margins;
            let replaced = finding.span.start() - before..finding.span.end() + after;
            if let Some(replacement) = &finding.diagnosis.replacement
                && edits
                    .last()
                    .is_none_or(|(last, _)| last.end <= replaced.start)
            {
                edits.push((replaced, replacement));
            }
        }
        Self(edits)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// `bytes` with the edits made, and no other byte changed.
    pub fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        splice(bytes, 0..bytes.len(), &self.0)
    }
}

/// The bytes in `range` with `edits`, which lie inside it, made.
pub(crate) fn splice(bytes: &[u8], range: Range<usize>, edits: &[(Range<usize>, &str)]) -> Vec<u8> {
    let added: usize = edits.iter().map(|(_, text)| text.len()).sum();
    let mut edited = Vec::with_capacity(range.len() + added);
    let mut from = range.start;
    for (replaced, text) in edits {
        edited.extend_from_slice(&bytes[from..replaced.start]);
        edited.extend_from_slice(text.as_bytes());
        from = replaced.end;
    }
    edited.extend_from_slice(&bytes[from..range.end]);
    edited
}
