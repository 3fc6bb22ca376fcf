//! Applying fixes.

use std::ops::Range;

use gemmsmith_library::edit::splice;
use gemmsmith_schema::yaml::Span;

use crate::Finding;

/// One step of a fix. Its place counts from the blamed bytes, so that a fault's repeats share it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    /// From the start of the blamed bytes; `None` for those themselves.
    offsets: Option<Range<isize>>,
    text: String,
}

impl Edit {
    pub fn of_blamed(text: String) -> Self {
        Self {
            offsets: None,
            text,
        }
    }

    /// Writes `text` in place of the file's bytes `replaced`, for a finding at `blamed`.
    pub fn beside(blamed: Span, replaced: Range<usize>, text: &str) -> Self {
        let offset = |at: usize| at as isize - blamed.start() as isize;
        Self {
            offsets: Some(offset(replaced.start)..offset(replaced.end)),
            text: text.to_owned(),
        }
    }

    pub fn replacement(&self) -> Option<&str> {
        self.offsets.is_none().then_some(&self.text)
    }

    fn at(&self, blamed: Span) -> Splice<'_> {
        let at = |offset| blamed.start().saturating_add_signed(offset);
        let replaced = match &self.offsets {
            Some(offsets) => at(offsets.start)..at(offsets.end),
            None => blamed.range(),
        };
        (replaced, self.text.as_bytes())
    }
}

/// Bytes of a file, and what takes their place.
pub(crate) type Splice<'t> = (Range<usize>, &'t [u8]);

impl Finding {
    /// The bytes that its repair replaces, each stretch with its new text.
    pub fn edits(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        let edits = self.diagnosis.fix.iter();
        edits.map(|edit| (edit.at(self.span).0, edit.text.as_str()))
    }
}

/// Replacements in one file, ascending and apart.
pub struct Edits<'t>(pub(crate) Vec<Splice<'t>>);

impl<'t> Edits<'t> {
    /// The edits that repair `findings`, and how many findings they repair. Of fixes that overlap, the
    /// first in the text is taken, and none of the other's edits.
    pub fn of(findings: &'t [Finding]) -> (Self, usize) {
        let mut splices = Vec::new();
        for (owner, finding) in findings.iter().enumerate() {
            let edits = finding.diagnosis.fix.iter();
            splices.extend(edits.map(|edit| (owner, edit.at(finding.span))));
        }
        splices.sort_by_key(|(_, (replaced, _))| replaced.start);

        let mut is_taken: Vec<_> = findings
            .iter()
            .map(|finding| finding.diagnosis.is_fixable())
            .collect();
        let mut free_from = 0;
        for (owner, (replaced, _)) in &splices {
            is_taken[*owner] &= replaced.start >= free_from;
            if is_taken[*owner] {
                free_from = replaced.end;
            }
        }
        splices.retain(|(owner, _)| is_taken[*owner]);
        let edits = Self(splices.into_iter().map(|(_, splice)| splice).collect());
        (edits, is_taken.iter().filter(|&&is_taken| is_taken).count())
    }

    /// Replacements that are no repairs. They must be ascending and apart.
    pub fn new(splices: &'t [(Range<usize>, String)]) -> Self {
        let borrowed = |(old, new): &'t (Range<usize>, String)| (old.clone(), new.as_bytes());
        Self(splices.iter().map(borrowed).collect())
    }

    /// `bytes` with the edits made, and no other byte changed.
    pub fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        splice(bytes, 0..bytes.len(), &self.0)
    }
}

/// Rounds of edits, each made to the result of the one before, seen as one.
#[derive(Default)]
pub struct History {
    /// The stretches that differ: where each lies in the first text, and where in the latest.
    stretches: Vec<[Range<usize>; 2]>,
}

impl History {
    /// Adds a round.
    pub fn add(&mut self, edits: &Edits<'_>) {
        let length = |range: &Range<usize>| range.len() as isize;
        // Each stretch of the text between two rounds, with how much longer it is before and after.
        let earlier = self
            .stretches
            .iter()
            .map(|[old, new]| (new.clone(), [length(old) - length(new), 0]));
        let now = edits
            .0
            .iter()
            .map(|(old, new)| (old.clone(), [0, new.len() as isize - length(old)]));
        let mut parts: Vec<_> = earlier.chain(now).collect();
        parts.sort_by_key(|(range, _)| range.start);
        parts.dedup_by(|(later, more), (joined, shifts)| {
            let touches = later.start <= joined.end;
            if touches {
                joined.end = joined.end.max(later.end);
                *shifts = [shifts[0] + more[0], shifts[1] + more[1]];
            }
            touches
        });
        let mut offsets = [0_isize; 2];
        let place = |(range, shifts): (Range<usize>, [isize; 2])| {
            [0, 1].map(|side| {
                let start = range.start.saturating_add_signed(offsets[side]);
                offsets[side] += shifts[side];
                start..range.end.saturating_add_signed(offsets[side])
            })
        };
        self.stretches = parts.into_iter().map(place).collect();
    }

    /// The edits that turn the first text into `latest`.
    pub fn edits<'t>(&self, latest: &'t [u8]) -> Edits<'t> {
        let edit = |[old, new]: &[Range<usize>; 2]| (old.clone(), &latest[new.clone()]);
        Edits(self.stretches.iter().map(edit).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Diagnosis, Rule};

    fn finding(edits: &[(Range<usize>, &str)]) -> Finding {
        let blamed = Span::new(4, 5);
        let edits = edits
            .iter()
            .map(|(replaced, text)| Edit::beside(blamed, replaced.clone(), text));
        Finding::new(
            blamed,
            Diagnosis::error(Rule::DuplicateKey, "").unsafe_edits(edits),
        )
    }

    #[test]
    fn a_fix_of_several_edits_is_made_whole_or_not_at_all() {
        let findings = [
            finding(&[(0..1, "A"), (5..7, "F")]),
            finding(&[(2..3, "C"), (6..8, "G")]),
            finding(&[(3..4, ""), (8..8, "+")]),
            finding(&[]),
        ];
        let (edits, repaired) = Edits::of(&findings);
        assert_eq!(edits.apply(b"abcdefghi"), b"AbceFh+i");
        assert_eq!(repaired, 2);
    }

    #[test]
    fn any_rounds_of_edits_come_to_the_same_as_their_history() {
        let mut state = 1_u64;
        let mut below = |limit: usize| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) as usize % limit
        };
        let first: Vec<u8> = (b'a'..=b'z').collect();
        for _ in 0..2000 {
            let (mut text, mut history) = (first.clone(), History::default());
            for round in [b"111", b"222", b"333"] {
                let mut edits = Edits(Vec::new());
                let mut start = below(6);
                while let end = start + below(4)
                    && end <= text.len()
                {
                    edits.0.push((start..end, &round[..below(4)]));
                    start = end + below(8);
                }
                history.add(&edits);
                text = edits.apply(&text);
            }
            assert_eq!(history.edits(&text).apply(&first), text);
        }
    }
}
