//! Which of its remaining work a thread gives to one that waits.

use std::ops::Range;

use super::crew::Member;

/// A shorter part is done before the threads have agreed on anything.
pub const CYCLES_OF_A_SHARED_PART: usize = 100_000;
/// Less is done before another thread's caches are warm.
const FEWEST_CYCLES: usize = 10_000;

/// A part of a product: rows and columns of C, and steps along k.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
    pub steps: Range<usize>,
}

impl Part {
    pub fn whole([m, n, k]: [usize; 3]) -> Self {
        Self {
            rows: 0..m,
            cols: 0..n,
            steps: 0..k,
        }
    }

    pub fn sizes(&self) -> [usize; 3] {
        [self.rows.len(), self.cols.len(), self.steps.len()]
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() || self.cols.is_empty()
    }

    /// The block of at most these sizes that begins at this row, column and step.
    #[inline]
    fn block_at(&self, [row, col, step]: [usize; 3], [rows, cols, steps]: [usize; 3]) -> Self {
        Self {
            rows: row..self.rows.end.min(row + rows),
            cols: col..self.cols.end.min(col + cols),
            steps: step..self.steps.end.min(step + steps),
        }
    }

    #[inline]
    pub fn first_block(&self, sizes: [usize; 3]) -> Self {
        self.block_at([self.rows.start, self.cols.start, self.steps.start], sizes)
    }

    /// Blocks go along k first, then down, then across.
    #[inline]
    pub fn block_after(
        &self,
        Self { rows, cols, steps }: &Self,
        sizes: [usize; 3],
    ) -> Option<Self> {
        let start = if steps.end < self.steps.end {
            [rows.start, cols.start, steps.end]
        } else if rows.end < self.rows.end {
            [rows.end, cols.start, self.steps.start]
        } else {
            [self.rows.start, cols.end, self.steps.start]
        };
        (start[1] < self.cols.end).then(|| self.block_at(start, sizes))
    }

    /// Gives `each` its rows, `height` at a time, but for those that it hands over in multiples of `unit`.
    pub fn walk_down(
        mut self,
        [height, unit]: [usize; 2],
        member: Option<&Member<Self>>,
        cycles: &dyn Fn([usize; 3]) -> usize,
        mut each: impl FnMut(Range<usize>),
    ) {
        let [_, cols, steps] = self.sizes();
        let mut next = Some(self.first_block([height, cols, steps]));
        while let Some(mut block) = next {
            let (left, whole) = (block.cols.start, &mut self);
            Progress {
                whole,
                block: &mut block,
                left,
                tile: [unit, cols],
            }
            .hand_over(member, cycles, |_, _, _| ());
            next = self.block_after(&block, [height, cols, steps]);
            each(block.rows);
        }
    }
}

/// How far a thread has come with its part.
pub struct Progress<'a> {
    pub whole: &'a mut Part,
    pub block: &'a mut Part,
    /// The block's first column that is not begun.
    pub left: usize,
    /// The rows and columns of a tile. Cuts keep to their grid, so that no sum's order changes.
    pub tile: [usize; 2],
}

impl Progress<'_> {
    /// Gives a waiting thread about half of what is left, and ends the part and the block there.
    ///
    /// `cycles` estimates a part's time, fetching included. The gift may begin at the block's first
    /// step, so `send_sums` gets the block, the gift and the other thread's room.
    #[inline]
    pub fn hand_over(
        self,
        member: Option<&Member<Part>>,
        cycles: &dyn Fn([usize; 3]) -> usize,
        send_sums: impl FnOnce(&Part, &Part, *mut ()),
    ) {
        if let Some(member) = member
            && member.could_give()
            && let Some(spare) = self.spare(cycles)
            && member.give(|room| {
                send_sums(self.block, &spare, room);
                spare.clone()
            })
        {
            self.cut_off(&spare);
        }
    }

    fn cut_off(self, spare: &Part) {
        let Self { whole, block, .. } = self;
        if spare.cols.start > block.cols.start {
            whole.cols.end = spare.cols.start;
        } else {
            whole.rows.end = spare.rows.start;
        }
        block.rows.end = block.rows.end.min(whole.rows.end);
        block.cols.end = block.cols.end.min(whole.cols.end);
    }

    fn spare(&self, cycles: &dyn Fn([usize; 3]) -> usize) -> Option<Part> {
        const ROWS: usize = 0;
        const COLS: usize = 1;
        let (whole, block) = (&*self.whole, &*self.block);
        let beside = Part {
            cols: block.cols.end..whole.cols.end,
            ..whole.clone()
        };
        let below = Part {
            rows: block.rows.end..whole.rows.end,
            cols: block.cols.clone(),
            steps: whole.steps.clone(),
        };
        let rest = Part {
            steps: block.steps.start..whole.steps.end,
            ..block.clone()
        };
        let done = Part {
            cols: block.cols.start..self.left,
            ..block.clone()
        };
        let volume = |part: &Part| part.sizes().map(|size| size as f64).iter().product::<f64>();
        let half = (volume(&beside) + volume(&below) + volume(&rest) - volume(&done)) / 2.0;

        // The last rows or columns of `part`, from `first` on, that come closest to that half.
        let end_of = |mut part: Part, side: usize, first: usize| {
            let (kept, unit) = (1.0 - half / volume(&part), self.tile[side]);
            let range = if side == ROWS {
                &mut part.rows
            } else {
                &mut part.cols
            };
            let tiles = (kept * range.len() as f64 / unit as f64).round() as usize;
            range.start = range.end.min(first.max(range.start + tiles * unit));
            let mut sizes = part.sizes();
            let own = cycles(sizes);
            sizes[side] *= 2;
            // Both threads must fetch the operand that is not cut, which may be most of the work.
            let pays = own >= FEWEST_CYCLES && own <= cycles(sizes) / 10 * 9;
            (pays && !part.is_empty()).then_some((own, part))
        };
        let choices = if !beside.is_empty() {
            [end_of(beside, COLS, 0), None]
        } else if !below.is_empty() {
            [end_of(below, ROWS, 0), None]
        } else {
            let lower = end_of(rest.clone(), ROWS, block.rows.start + self.tile[ROWS]);
            [
                lower.filter(|_| done.is_empty()),
                end_of(rest, COLS, self.left + self.tile[COLS]),
            ]
        };
        let cheapest = choices.into_iter().flatten().min_by_key(|choice| choice.0);
        cheapest.map(|(_, part)| part)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    use super::*;

    const TILE: [usize; 2] = [4, 3];

    /// Walks all parts, with a cut at every `period`th strip. Returns the number of cuts.
    fn walk(sizes @ [m, n, k]: [usize; 3], blocks: [usize; 3], period: usize) -> usize {
        let mut summed = vec![0; m * n];
        let (mut parts, mut strips, mut cuts) = (vec![Part::whole(sizes)], 0, 0);
        while let Some(mut whole) = parts.pop() {
            assert_eq!(
                [whole.rows.start % TILE[0], whole.cols.start % TILE[1]],
                [0, 0]
            );
            let mut next = Some(whole.first_block(blocks));
            while let Some(mut block) = next {
                let mut left = block.cols.start;
                while left < block.cols.end {
                    strips += 1;
                    let progress = Progress {
                        whole: &mut whole,
                        block: &mut block,
                        left,
                        tile: TILE,
                    };
                    let cycles = |[m, n, k]: [usize; 3]| FEWEST_CYCLES * (m * n + m + n) * k;
                    if let Some(spare) = progress.spare(&cycles).filter(|_| strips % period == 0) {
                        progress.cut_off(&spare);
                        parts.push(spare);
                        cuts += 1;
                    }
                    for col in left..block.cols.end.min(left + TILE[1]) {
                        for steps in &mut summed[col * m..][block.rows.clone()] {
                            assert_eq!(*steps, block.steps.start);
                            *steps = block.steps.end;
                        }
                    }
                    left += TILE[1];
                }
                next = whole.block_after(&block, blocks);
            }
        }
        assert!(summed.iter().all(|&steps| steps == k));
        cuts
    }

    #[test]
    fn every_step_of_every_sum_is_taken_once_and_in_order_however_parts_are_cut() {
        let config = Config {
            rng_seed: RngSeed::Fixed(0),
            failure_persistence: None,
            ..Config::default()
        };
        let cases = (
            [1..60usize, 1..60, 1..9],
            [1..16usize, 1..21, 1..9],
            1..12usize,
        );
        let cuts = std::cell::Cell::new(0);
        let test = |(sizes, [rows, cols, steps], period): (_, [usize; 3], _)| {
            cuts.update(|cuts| cuts + walk(sizes, [rows * TILE[0], cols * TILE[1], steps], period));
            Ok::<_, TestCaseError>(())
        };
        TestRunner::new(config).run(&cases, test).unwrap();
        assert!(cuts.get() > 500, "{cuts:?}");
    }
}
