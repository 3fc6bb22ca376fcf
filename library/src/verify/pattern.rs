//! The shortcut through long lists. Nearly every solution or row is an earlier one with a few other
//! numbers and names, so its bytes are compared with that one's, and only those values are checked.
//!
//! Every kind of fault is still met. How often, and where, is only known without the shortcut.

use std::ops::Range;

use foldhash::HashSet;
use gemmsmith_schema::msgpack::layout::Layout;
use gemmsmith_schema::msgpack::{Reader, Token};

use super::faults::Step;
use super::solution::Stated;
use super::walk::{Context, Stop, Walk, fits_all, is_scalar_of};

/// A real solution has some 250 scalars. An item with more than these is no pattern.
const MAX_SCALARS: usize = 2048;

/// In an item this small, as a row is, most values differ, and reading all is quicker than seeking those.
const FEW_SCALARS: usize = 10;

/// A scalar of the right type.
pub(super) struct Slot<'b> {
    /// Where it lies, counted from the end of the file.
    pub span: Range<usize>,
    pub layout: &'static Layout,
    pub at: Context,
    pub step: Step<'b>,
    /// Whether checking another value here undoes all that this one told.
    pub is_open: bool,
}

/// The scalars of the item that is being walked.
#[derive(Default)]
pub(super) struct Recording<'b>(Vec<Slot<'b>>);

impl<'b> Recording<'b> {
    pub fn add(&mut self, slot: Slot<'b>) {
        if self.0.len() <= MAX_SCALARS {
            self.0.push(slot);
        }
    }
}

/// An item that was walked whole.
#[derive(Default)]
pub(super) struct Pattern<'b> {
    /// The file from the item on, so that even its last bytes are compared many at a time.
    bytes: &'b [u8],
    /// 0 before the first.
    length: usize,
    /// The values that may differ, and where each lies in `bytes`.
    slots: Vec<Slot<'b>>,
    spans: Vec<Range<usize>>,
    stated: Stated<'b>,
    /// The slots in which the item last compared has other values that matter, and the file from each on.
    changes: Vec<(usize, &'b [u8])>,
}

impl<'b> Pattern<'b> {
    /// The item is the first `length` bytes of `rest`, which goes to the end of the file.
    fn new(rest: &'b [u8], length: usize, recording: Recording<'b>, stated: Stated<'b>) -> Self {
        let mut slots = recording.0;
        if slots.len() > MAX_SCALARS {
            return Self::default();
        }
        // Of two values for one place the last counts, so the first cannot be checked alone.
        let mut later = HashSet::with_capacity_and_hasher(slots.len(), Default::default());
        for slot in slots.iter_mut().rev() {
            let item = match slot.step {
                Step::Item(position) => Some(position),
                Step::Key(_) => None,
            };
            slot.is_open &= later.insert((slot.at.place, item));
        }
        slots.retain(|slot| slot.is_open);
        let span = |slot: &Slot<'_>| rest.len() - slot.span.end..rest.len() - slot.span.start;
        Self {
            bytes: rest,
            length,
            spans: slots.iter().map(span).collect(),
            slots,
            stated,
            changes: Vec::new(),
        }
    }

    /// What follows the item at the start of `rest`, if that differs only by scalars of the same types.
    #[inline]
    fn compare(&mut self, rest: &'b [u8]) -> Option<&'b [u8]> {
        self.changes.clear();
        if self.length == 0 {
            None
        } else if self.slots.len() <= FEW_SCALARS {
            self.compare_each_slot(rest)
        } else {
            self.seek_differences(rest)
        }
    }

    fn compare_each_slot(&mut self, mut rest: &'b [u8]) -> Option<&'b [u8]> {
        let mut done = 0;
        for slot in 0..self.spans.len() {
            rest = self.after_same(done..self.spans[slot].start, rest)?;
            (done, rest) = (self.spans[slot].end, self.after_value(slot, rest)?);
        }
        self.after_same(done..self.length, rest)
    }

    fn seek_differences(&mut self, mut rest: &'b [u8]) -> Option<&'b [u8]> {
        let (mut done, mut slot) = (0, 0);
        loop {
            let shared = shared_length(&self.bytes[done..], rest, self.length - done);
            let offset = done + shared;
            if offset == self.length {
                return Some(&rest[shared..]);
            }
            while self.spans.get(slot)?.end <= offset {
                slot += 1;
            }
            let value = &rest[shared - offset.checked_sub(self.spans[slot].start)?..];
            (done, rest) = (self.spans[slot].end, self.after_value(slot, value)?);
        }
    }

    /// What follows this part of the pattern, if `rest` starts with it.
    #[inline(always)]
    fn after_same(&self, part: Range<usize>, rest: &'b [u8]) -> Option<&'b [u8]> {
        let length = part.len();
        (length == 0 || shared_length(&self.bytes[part.start..], rest, length) == length)
            .then(|| &rest[length..])
    }

    /// What follows the value at the start of `rest`, if the slot at `position` takes it.
    #[inline(always)]
    fn after_value(&mut self, position: usize, rest: &'b [u8]) -> Option<&'b [u8]> {
        let (slot, mut input) = (&self.slots[position], Reader::new(rest));
        let matters = match (slot.layout, input.token().ok()?) {
            (Layout::Int(types), Token::Int(value)) => {
                fits_all(*types, value).then(|| !slot.at.is_size_of_row())?
            }
            (Layout::Number, Token::Int(_) | Token::Float(_)) => false,
            (layout, token) => is_scalar_of(layout, token).then_some(true)?,
        };
        if matters {
            self.changes.push((position, rest));
        }
        Some(input.rest())
    }
}

/// How many bytes both start with, up to `most`.
#[inline]
fn shared_length(a: &[u8], b: &[u8], most: usize) -> usize {
    let mut shared = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let difference = u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b);
        if difference != 0 || shared >= most {
            return most.min(shared + difference.trailing_zeros() as usize / 8);
        }
        shared += size_of::<u128>();
    }
    let pairs = a[shared..].iter().zip(&b[shared..]);
    most.min(shared + pairs.take_while(|(a, b)| a == b).count())
}

impl<'b> Walk<'b> {
    /// Checks the item at `position` of a list, by `pattern` if it fits. If not, it becomes the pattern.
    pub(super) fn item_like(
        &mut self,
        pattern: &mut Pattern<'b>,
        position: usize,
        layout: &'static Layout,
        at: Context,
    ) -> Result<(), Stop> {
        let rest = self.input.rest();
        if let Some(after) = pattern.compare(rest) {
            if at.holds_solutions() {
                self.solution = pattern.stated;
            }
            for &(slot, value) in &pattern.changes {
                let slot = &pattern.slots[slot];
                if let Ok(token) = Reader::new(value).token() {
                    self.scalar(slot.layout, token, &slot.at, slot.step);
                }
            }
            self.input = Reader::new(after);
            return Ok(());
        }
        self.solution = Stated::default();
        self.recording = self.takes_shortcut.then(Recording::default);
        self.below(Step::Item(position), layout, at)?;
        if let Some(recording) = self.recording.take() {
            let length = rest.len() - self.input.rest().len();
            *pattern = Pattern::new(rest, length, recording, self.solution);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;
    use std::sync::LazyLock;

    use gemmsmith_schema::{Format, FormatSet};
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::super::{Summary, walk};
    use super::*;
    use crate::installed::Installation;

    /// A library with four solutions and a table, a token at a time.
    static TOKENS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let name =
            "TensileLibrary_DD_DD_A_Bias_Type_DD_Contraction_l_Alik_Bljk_Cijk_Dijk_gfx1151.dat";
        let bytes = Installation::embedded().read(Path::new(name)).unwrap();
        let (mut input, mut tokens) = (Reader::new(&bytes), Vec::new());
        while let before @ [_, ..] = input.rest() {
            input.token().unwrap();
            tokens.push(before[..before.len() - input.rest().len()].to_vec());
        }
        tokens
    });

    /// 0, 1, 3, 200, -1, 2^40, true, nil, 1.0 and three names.
    const VALUES: [&[u8]; 12] = [
        b"\x00",
        b"\x01",
        b"\x03",
        b"\xcc\xc8",
        b"\xff",
        b"\xcf\0\0\x01\0\0\0\0\0",
        b"\xc3",
        b"\xc0",
        b"\xca\x3f\x80\0\0",
        b"\xa4Half",
        b"\xabFloat8_fnuz",
        b"\xa6gfx942",
    ];

    /// Keys whose values mean more than their types.
    const KEYS: [&str; 14] = [
        "index",
        "value",
        "key",
        "kernelName",
        "operationIdentifier",
        "aType",
        "sparse",
        "workGroup",
        "macroTile",
        "globalSplitU",
        "globalAccumulation",
        "streamK",
        "sourceKernel",
        "Processor",
    ];

    #[derive(Clone, Debug)]
    struct Change {
        key: &'static str,
        /// Which of the places with that key; all of them if none.
        place: Option<Index>,
        /// How many tokens after it.
        distance: usize,
        /// `None` repeats the key, which then stands twice in its map.
        value: Option<&'static [u8]>,
    }

    fn change() -> impl Strategy<Value = Change> {
        let place = proptest::option::weighted(0.8, any::<Index>());
        let distance = prop_oneof![4 => Just(1_usize), 3 => Just(2), 1 => 0..40_usize];
        let value = proptest::option::weighted(0.85, select(&VALUES[..]));
        (select(&KEYS[..]), place, distance, value).prop_map(|(key, place, distance, value)| {
            Change {
                key,
                place,
                distance,
                value,
            }
        })
    }

    fn changed(changes: &[Change]) -> Vec<u8> {
        let mut tokens: Vec<_> = TOKENS.iter().map(Vec::as_slice).collect();
        for change in changes {
            let has_key = |&at: &usize| &TOKENS[at][1..] == change.key.as_bytes();
            let mut places: Vec<_> = (0..TOKENS.len()).filter(has_key).collect();
            if let Some(place) = change.place {
                places = vec![*place.get(&places)];
            }
            for place in places {
                // Lists and maps stay, so that the file can still be read.
                if let Some(token) = tokens.get_mut(place + change.distance)
                    && !(0x80..0xa0).contains(&token[0])
                {
                    *token = change.value.unwrap_or(&TOKENS[place]);
                }
            }
        }
        tokens.concat()
    }

    /// The kinds of fault that a walk meets, and all that it tells the checks across files.
    fn outcome(walk: Walk<'_>, runtime: Option<Format>) -> (BTreeSet<String>, String) {
        let mut summary = Summary::default();
        let findings = walk::judge(walk, runtime, &mut summary);
        let kinds = findings
            .iter()
            .map(|each| format!("{:?} {:?}", each.kind, each.effect));
        (kinds.collect(), format!("{} {summary:?}", findings.len()))
    }

    #[test]
    fn the_second_solution_of_a_real_library_fits_the_first() {
        let bytes = TOKENS.concat();
        let solutions = &bytes[TOKENS[..3].concat().len()..];
        let (mut walk, mut pattern) = (Walk::with_shortcut(solutions), Pattern::default());
        let at = Context::ROOT;
        let layout = &gemmsmith_schema::wire::layouts::SOLUTION;
        walk.item_like(&mut pattern, 0, layout, at).unwrap();
        assert!(pattern.compare(walk.input.rest()).is_some());
        assert!((2..40).contains(&pattern.changes.len()));
    }

    #[test]
    fn an_index_that_does_not_fit_is_not_taken_from_the_pattern() {
        let is_key = |at: &usize| &TOKENS[*at][1..] == b"libraryLogicIndex";
        let before = (0..TOKENS.len()).rfind(is_key).unwrap();
        let mut tokens = TOKENS.clone();
        assert_eq!(&tokens[before + 2][1..], b"index");
        tokens[before + 3] = VALUES[5].to_vec();
        let bytes = tokens.concat();
        let quick = outcome(Walk::with_shortcut(&bytes), None);
        assert_eq!(quick, outcome(Walk::new(&bytes), None));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(13),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn findings_are_the_same_without_the_shortcut(
            changes in vec(change(), 1..4),
            runtime in proptest::option::of(select(Vec::from_iter(FormatSet::ALL.iter()))),
        ) {
            let bytes = changed(&changes);
            let quick = outcome(Walk::with_shortcut(&bytes), runtime);
            prop_assert_eq!(quick, outcome(Walk::new(&bytes), runtime));
            let whole = walk::judge(Walk::new(&bytes), runtime, &mut Summary::default());
            prop_assert_eq!(walk::check(&bytes, runtime, &mut Summary::default()), whole);
        }
    }
}
