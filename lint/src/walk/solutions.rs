//! Walking the solutions of logic, which are nearly all of its bytes.
//!
//! Four in five of a solution's entries repeat the previous solution's, byte for byte and in the
//! same order. Such an entry costs one comparison: its field, digest and findings are remembered.

use std::ops::Range;

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{Keys, Record};

use super::{OnSolution, Walk, digest};
use crate::Finding;
use crate::facts::architecture::Architecture;
use crate::facts::header::Era;
use crate::report::Report;
use crate::rules::duplicate_key;

/// A solution that has been walked.
#[derive(Clone, Copy)]
pub(crate) struct Walked<'w, 'd> {
    pub record: &'w Record<'d, Solution>,
    /// The digest of each field's value, or of its default.
    pub digests: &'w [u64],
    /// The digest of the entries that the model does not know.
    pub unknown: u64,
}

/// Unknown keys beyond this many are not remembered.
const MAX_REMEMBERED: usize = 2048;

pub(super) struct Memory<'d> {
    /// With aliases, equal text need not be an equal value, nor lie where its key does.
    has_aliases: bool,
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
            has_aliases,
            entries: Vec::new(),
            unknown_keys: Default::default(),
            first: 0,
            defaults: Vec::new(),
            digests: Vec::new(),
            solutions: 0,
        }
    }
}

impl<'d> Walk<'d, '_> {
    /// Takes what the header of logic says about its solutions.
    pub fn assume(
        &mut self,
        era: Era,
        defaults: Option<Node<'d>>,
        architecture: Option<&Architecture>,
    ) {
        let scope = Solution::scope();
        let mut digests: Vec<_> = scope
            .fields
            .iter()
            .map(|field| era.default(field).map_or(digest::ABSENT, digest::literal))
            .collect();
        if let Some(defaults) = defaults {
            defaults.for_each_entry(&mut |name, _, value| {
                if let Some(index) = scope.find(name) {
                    digests[index] = digest::node(value);
                }
            });
        }
        self.solutions.defaults = digests;
        self.ranges.assume(architecture);
    }

    pub(super) fn solution(
        &mut self,
        map: Node<'d>,
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd>,
    ) -> u64 {
        let (fields, text, origin) = (
            Solution::scope().fields.len(),
            map.source().as_bytes(),
            map.span().start(),
        );
        let memory = &mut self.solutions;
        memory
            .entries
            .resize(memory.entries.len().max(fields), Entry::default());
        memory.defaults.resize(fields, digest::ABSENT);
        memory.digests.clone_from(&memory.defaults);
        memory.solutions += 1;

        let (mut record, mut unknown) = (Record::empty(map), 0_u64);
        let (mut expected, mut previous, mut may_repeat_a_key) = (memory.first, None, false);
        map.for_each_entry(&mut |name, key, value| {
            let start = key.span().start();
            let within = start.wrapping_sub(origin)..value.span().end().wrapping_sub(origin);
            let written = text.get(within).filter(|_| !self.solutions.has_aliases);
            let is_repeat =
                |entry: &Entry<'_>| written == Some(entry.text) && !entry.text.is_empty();
            let index = if is_repeat(&self.solutions.entries[expected]) {
                self.solutions.entries[expected].replay(start, report);
                expected
            } else {
                let index = self.solutions.index_of(name);
                *previous.map_or(&mut self.solutions.first, |at: usize| {
                    &mut self.solutions.entries[at].next
                }) = index;
                if is_repeat(&self.solutions.entries[index]) {
                    self.solutions.entries[index].replay(start, report);
                } else {
                    let first_finding = report.findings.len();
                    let field = (index < fields).then_some(index);
                    let digest = self.entry(
                        Solution::scope(),
                        field,
                        (key, value),
                        report,
                        &mut |_, _| {},
                    );
                    let entry = &mut self.solutions.entries[index];
                    entry.digest = if index < fields {
                        digest
                    } else {
                        digest::with_entry(0, name, digest)
                    };
                    (entry.text, entry.start) = (written.unwrap_or_default(), start);
                    entry.findings = first_finding..report.findings.len();
                }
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
                None => unknown = unknown.wrapping_add(entry.digest),
            }
        });
        if may_repeat_a_key {
            duplicate_key::check(map, self.kind, report);
        }
        on_solution(
            Walked {
                record: &record,
                digests: &self.solutions.digests,
                unknown,
            },
            report,
        );
        digest::EMPTY_MAP
    }
}

impl<'d> Memory<'d> {
    #[inline]
    fn index_of(&mut self, name: &'d str) -> usize {
        if let Some(index) = Solution::scope()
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
