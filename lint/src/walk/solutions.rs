//! Walking the solutions of logic, which are nearly all of its bytes.
//!
//! Four in five of a solution's entries repeat the previous solution's, byte for byte and in the
//! same order. Such an entry costs one comparison: its field, digest and findings are remembered.

use std::ops::Range;

use gemmsmith_library::logic::{Digests, View};
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{Keys, Record, Scope};

use super::{OnSolution, Walk, digest, plainly_right};
use crate::Finding;
use crate::report::Report;
use crate::rules::duplicate_key;

/// A solution that has been walked.
pub(crate) struct Walked<'w, 'd, K: Keys = Solution> {
    pub record: &'w Record<'d, K>,
    pub digests: Digests<'w>,
}

/// Unknown keys beyond this many are not remembered.
const MAX_REMEMBERED: usize = 2048;

pub(super) struct Memory<'d> {
    /// With aliases or merge keys, equal text need not be an equal value, nor lie where its key does.
    is_indirect: bool,
    /// One for each field, then one for each unknown key that has been met.
    entries: Vec<Entry<'d>>,
    unknown_keys: std::collections::HashMap<&'d str, usize>,
    first: usize,
    defaults: Vec<u64>,
    digests: Vec<u64>,
    solutions: usize,
}

/// The last occurrence of a key.
#[derive(Clone, Default)]
struct Entry<'d> {
    /// From the key to the end of the value.
    text: &'d [u8],
    start: usize,
    digest: u64,
    findings: Range<usize>,
    /// The key that followed it.
    next: usize,
    /// The number of the solution that held it, from 1.
    solution: usize,
}

impl Memory<'_> {
    pub fn new(has_aliases: bool) -> Self {
        Self {
            is_indirect: has_aliases,
            entries: Vec::new(),
            unknown_keys: Default::default(),
            first: 0,
            defaults: Vec::new(),
            digests: Vec::new(),
            solutions: 0,
        }
    }
}

impl<'d, K: Keys> Walk<'d, '_, K> {
    /// Takes what the header of logic says about its solutions.
    pub fn assume(&mut self, view: &View<'d>) {
        self.solutions.defaults = view.default_digests(view.header.format.into());
        self.ranges
            .assume(view.header.target.filter(|target| target.is_amd()));
        self.types.assume(view);
    }

    pub(super) fn solution(
        &mut self,
        map: Node<'d>,
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd, K>,
    ) -> u64 {
        let (mut record, earlier_findings) = (Record::empty(map), report.findings.len());
        let as_written = map.entries().filter(|_| !self.solutions.is_indirect);
        let unknown =
            as_written.and_then(|entries| self.solution_entries(entries, &mut record, report));
        let unknown = unknown.unwrap_or_else(|| {
            self.solutions.is_indirect = true;
            record = Record::empty(map);
            report.findings.truncate(earlier_findings);
            let mut merged = Vec::new();
            map.for_each_entry(&mut |_, key, value| merged.push((key, value)));
            self.solution_entries(merged.into_iter(), &mut record, report)
                .unwrap_or_default()
        });
        on_solution(
            Walked {
                record: &record,
                digests: Digests {
                    fields: &self.solutions.digests,
                    unknown,
                },
            },
            report,
        );
        digest::EMPTY_MAP
    }

    /// Fills `record` and the digests, and gives the digest of the unknown entries. It gives up at
    /// a merge key that has not been resolved.
    fn solution_entries(
        &mut self,
        entries: impl Iterator<Item = (Node<'d>, Node<'d>)>,
        record: &mut Record<'d, K>,
        report: &mut Report<'_>,
    ) -> Option<u64> {
        let (map, memory) = (record.map(), &mut self.solutions);
        let (text, origin) = (
            if memory.is_indirect {
                &[]
            } else {
                map.source().as_bytes()
            },
            map.span().start(),
        );
        memory.begin_solution(K::scope());
        let (mut expected, mut previous, mut may_repeat_a_key, mut unknown) =
            (memory.first, None, false, 0_u64);
        for (key, value) in entries {
            let start = key.span().start();
            let written = text
                .get(start.wrapping_sub(origin)..value.span().end().wrapping_sub(origin))
                .unwrap_or_default();
            let index = if self.solutions.entries[expected].is(written) {
                self.solutions.entries[expected].replay(start, report);
                expected
            } else {
                let Some(name) = key.text() else { continue };
                if name == "<<" && !self.solutions.is_indirect {
                    return None;
                }
                let index = self.solutions.index_of(K::scope(), name);
                *previous.map_or(&mut self.solutions.first, |at: usize| {
                    &mut self.solutions.entries[at].next
                }) = index;
                self.changed_entry(index, written, (key, value), report);
                index
            };
            let memory = &mut self.solutions;
            let entry = &mut memory.entries[index];
            may_repeat_a_key |=
                std::mem::replace(&mut entry.solution, memory.solutions) == memory.solutions;
            (expected, previous) = (entry.next, Some(index));
            match memory.digests.get_mut(index) {
                Some(digest) => {
                    *digest = entry.digest;
                    record.set(index, value);
                }
                None => {
                    unknown = unknown.wrapping_add(entry.digest);
                    record.add_unknown(key, value);
                }
            }
        }
        if may_repeat_a_key {
            duplicate_key::check(map, self.kind, report);
        }
        Some(unknown)
    }

    /// Checks and remembers an entry that is not the one that was expected.
    #[inline]
    fn changed_entry(
        &mut self,
        index: usize,
        written: &'d [u8],
        (key, value): (Node<'d>, Node<'d>),
        report: &mut Report<'_>,
    ) {
        let (scope, start, first_finding) = (K::scope(), key.span().start(), report.findings.len());
        let field = scope.fields.get(index);
        let digest = match field
            .filter(|_| self.overlay.is_empty())
            .and_then(|field| plainly_right(value, field.shape))
        {
            Some(digest) => digest,
            None if self.solutions.entries[index].is(written) => {
                return self.solutions.entries[index].replay(start, report);
            }
            None => self.entry(
                scope,
                field.and(Some(index)),
                (key, value),
                report,
                &mut |_, _| {},
            ),
        };
        let entry = &mut self.solutions.entries[index];
        entry.digest = if field.is_some() {
            digest
        } else {
            digest::with_entry(0, key.text().unwrap_or_default(), digest)
        };
        (entry.text, entry.start, entry.findings) =
            (written, start, first_finding..report.findings.len());
    }
}

impl<'d> Memory<'d> {
    fn begin_solution(&mut self, scope: &Scope) {
        let fields = scope.fields.len();
        self.entries
            .resize(self.entries.len().max(fields), Entry::default());
        self.defaults.resize(fields, digest::ABSENT);
        self.digests.clone_from(&self.defaults);
        self.solutions += 1;
    }

    #[inline]
    fn index_of(&mut self, scope: &Scope, name: &'d str) -> usize {
        if let Some(index) = scope
            .find(name)
            .or_else(|| self.unknown_keys.get(name).copied())
        {
            return index;
        }
        // Past the limit, keys share the last entry, which only costs them the shortcut.
        if self.entries.len() < MAX_REMEMBERED {
            self.unknown_keys.insert(name, self.entries.len());
            self.entries.push(Entry::default());
        }
        self.entries.len() - 1
    }
}

impl Entry<'_> {
    /// Nearly all entries are short enough to be compared as two overlapping words, without a call.
    #[inline(always)]
    fn is(&self, written: &[u8]) -> bool {
        fn ends<const N: usize>(text: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
            (text.first_chunk(), text.last_chunk())
        }
        self.text.len() == written.len()
            && match written.len() {
                0 => false,
                8..=16 => ends::<8>(self.text) == ends(written),
                17..=32 => ends::<16>(self.text) == ends(written),
                _ => self.text == written,
            }
    }

    /// Reports this entry's findings again, for the same text at `start`.
    #[inline]
    fn replay(&self, start: usize, report: &mut Report<'_>) {
        for index in self.findings.clone() {
            let Finding {
                span, diagnosis, ..
            } = &report.findings[index];
            let moved = Span::new(
                span.start() - self.start + start,
                span.end() - self.start + start,
            );
            report.findings.push(Finding::new(moved, diagnosis.clone()));
        }
    }
}
