//! Walking the solutions of logic, which are nearly all of its bytes.
//!
//! Four in five of a solution's entries repeat the previous solution's, byte for byte. Those are not
//! looked at: their digests stay, and their findings are moved.

use std::ops::Range;

use gemmsmith_library::logic::{Digests, View};
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Changes, Keys, Reading, Record, Successive, Type};

use super::{OnSolution, Walk, digest, plainly_right};
use crate::Finding;
use crate::report::Report;
use crate::rules::duplicate_key;

/// A solution that has been walked.
pub(crate) struct Walked<'w, 'd, K: Keys = Solution> {
    pub record: &'w Record<'d, K>,
    pub digests: &'w Digests,
}

/// What is kept from one solution for the next.
pub(super) struct Memory<'d, K: Keys> {
    /// Absent while it reads.
    reader: Option<Box<Successive<'d, K>>>,
    /// The digest of each field where it is absent.
    defaults: Vec<u64>,
    digests: Digests,
    /// For each field, the [`bit`]s of the values that had no finding.
    sound: Vec<u64>,
    /// Where the findings in the last solution's entries begin.
    first_finding: usize,
}

impl<K: Keys> Default for Memory<'_, K> {
    fn default() -> Self {
        Self {
            reader: None,
            defaults: Vec::new(),
            digests: Digests::new(K::scope()),
            sound: vec![0; K::scope().fields.len()],
            first_finding: 0,
        }
    }
}

impl<'d, K: Keys> Walk<'d, '_, K> {
    /// Takes what the header of logic says about its solutions.
    pub fn assume(&mut self, view: &View<'d>) {
        self.solutions.defaults = view.default_digests(view.header.format.into());
        self.solutions.sound.fill(0);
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
        let first_finding = report.findings.len();
        let mut reader = self.solutions.reader.take().unwrap_or_default();
        let reading = reader.read(map, &mut Entries { walk: self, report });
        let (record, memory) = (&reading.record, &mut self.solutions);
        memory.first_finding = first_finding;
        memory.complete_digests(reading);
        if reading.repeats_a_field || record.unknown().len() > 1 {
            duplicate_key::check(map, self.kind, report);
        }
        let digests = &memory.digests;
        on_solution(Walked { record, digests }, report);
        memory.reader = Some(reader);
        digest::EMPTY_MAP
    }
}

impl<'d, K: Keys> Memory<'d, K> {
    /// Adds what the changed entries do not tell.
    fn complete_digests(&mut self, reading: &Reading<'d, K>) {
        let record = &reading.record;
        if !reading.has_same_keys || reading.repeats_a_field {
            for index in 0..K::scope().fields.len() {
                let digest = match record.node_at(index) {
                    None => self.defaults.get(index).copied().unwrap_or(digest::ABSENT),
                    Some(last) if reading.repeats_a_field => digest::node(last),
                    Some(_) => continue,
                };
                self.digests.set(index, digest);
            }
        }
        let with_entry = |sum, &(key, value): &(Node<'_>, Node<'_>)| {
            digest::with_entry(sum, key.text().unwrap_or_default(), digest::node(value))
        };
        self.digests.unknown = record.unknown().iter().fold(0, with_entry);
    }
}

/// Checks the entries of one solution.
struct Entries<'a, 'd, 'o, 'l, K: Keys> {
    walk: &'a mut Walk<'d, 'o, K>,
    report: &'a mut Report<'l>,
}

impl<'d, K: Keys> Entries<'_, 'd, '_, '_, K> {
    /// Gives the number of findings.
    fn check(&mut self, field: Option<usize>, key: Node<'d>, value: Node<'d>) -> usize {
        let (scope, before) = (K::scope(), self.report.findings.len());
        let plain = field
            .filter(|_| self.walk.overlay.is_empty())
            .and_then(|index| plainly_right(value, scope.fields[index].shape));
        let digest = plain.unwrap_or_else(|| {
            let entry = (key, value);
            self.walk
                .entry(scope, field, entry, self.report, &mut |_, _| {})
        });
        let found = self.report.findings.len() - before;
        if let Some(index) = field {
            let memory = &mut self.walk.solutions;
            memory.digests.set(index, digest);
            memory.sound[index] |= if found == 0 { bit(value) } else { 0 };
        }
        found
    }
}

/// A bit of its own for each bool, small int and power of two, which most values are. Else 0.
#[inline(always)]
fn bit(value: Node<'_>) -> u64 {
    let Some(int) = value.common_int() else {
        return 0;
    };
    match int {
        _ if value.value_type() == Some(Type::Bool) => 1 << int,
        -1..32 => 8 << (int + 1),
        32..0x200_0000 if int.count_ones() == 1 => 1 << (int.trailing_zeros() + 31),
        _ => 0,
    }
}

impl<'d, K: Keys> Changes<'d> for Entries<'_, 'd, '_, '_, K> {
    #[inline(always)]
    fn changed(&mut self, field: Option<usize>, key: Node<'d>, value: Node<'d>) -> usize {
        let memory = &mut self.walk.solutions;
        if let Some(index) = field
            && memory.sound[index] & bit(value) != 0
        {
            memory.digests.set(index, digest::node(value));
            return 0;
        }
        self.check(field, key, value)
    }

    #[inline]
    fn repeated(&mut self, found: Range<usize>, shift: usize) {
        let findings = &mut self.report.findings;
        for index in found {
            let earlier = &findings[self.walk.solutions.first_finding + index];
            let moved = Finding::new(earlier.span.shifted(shift), earlier.diagnosis.clone());
            findings.push(moved);
        }
    }
}
