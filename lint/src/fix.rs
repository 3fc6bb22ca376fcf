//! Applying fixes.

use std::ops::Range;

use crate::Finding;

/// Replacements in one file, ascending and apart.
pub struct Edits<'t>(pub(crate) Vec<Edit<'t>>);

pub(crate) type Edit<'t> = (Range<usize>, &'t [u8]);

impl<'t> Edits<'t> {
    /// The fixes of `findings`. Of fixes that overlap, the first is taken.
    pub fn of(findings: &'t [Finding]) -> Self {
        let edit = |finding: &'t Finding| {
            let (span, diagnosis) = (finding.span, &finding.diagnosis);
            let replaced = match diagnosis.earlier {
                Some([from, to]) => span.start() - from..span.start() - to,
                None => span.range(),
            };
            Some((replaced, diagnosis.replacement.as_ref()?.as_bytes()))
        };
        let mut edits: Vec<_> = findings.iter().filter_map(edit).collect();
        edits.sort_by_key(|(replaced, _)| replaced.start);
        edits.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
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

/// The bytes in `range` with `edits`, which lie inside it, made.
pub(crate) fn splice(bytes: &[u8], range: Range<usize>, edits: &[Edit<'_>]) -> Vec<u8> {
    let added: usize = edits.iter().map(|(_, text)| text.len()).sum();
    let mut edited = Vec::with_capacity(range.len() + added);
    let mut from = range.start;
    for (replaced, text) in edits {
        edited.extend_from_slice(&bytes[from..replaced.start]);
        edited.extend_from_slice(text);
        from = replaced.end;
    }
    edited.extend_from_slice(&bytes[from..range.end]);
    edited
}

#[cfg(test)]
mod tests {
    use super::*;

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
