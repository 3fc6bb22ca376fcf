//! One block of a grouped product, tile by tile, and the way of its sums to C.

use std::mem::MaybeUninit;
use std::ptr;

use super::blocked::Run;
use super::target::Tile;
use super::{Grouped, Part};
use crate::engine::{View, within};
use crate::kernels::Lookahead;
use crate::kernels::grouped::{Chores, LARGEST_SIDE, Pass};
use crate::simd::CACHE_LINE;
use crate::types::Scalar;

/// Spreads the epilogue's set-up. Their sums fit in the room of three of AMX's tiles.
const TILES_FINISHED_TOGETHER: usize = 8;
/// Fetched any earlier beside AMX, the next block of A would be pushed out again by B and C.
const COLUMNS_THAT_FETCH_A: usize = 256;

impl<S: Scalar> Run<'_, S> {
    /// The block shrinks if another thread takes over some of it.
    pub(super) unsafe fn multiply_block(&mut self, block: &mut Part) {
        let first = block.cols.start;
        // SAFETY: the engine's contract.
        unsafe { self.hand_over(block, first) };
        let (Grouped { scheme, c, .. }, plan) = (self.product, self.plan);
        let (height, steps, has_tiles) =
            (scheme.rows(), block.steps.len(), scheme.tile_unit.is_some());
        let (is_first, is_last) = (
            block.steps.start == self.first_step,
            block.steps.end == self.whole.steps.end,
        );
        let (panel_count, turns) = (
            block.rows.len().div_ceil(height),
            steps.div_ceil(CACHE_LINE / size_of::<S>()),
        );
        let next = self
            .whole
            .block_after(block, plan.sizes())
            .filter(|_| plan.looks_ahead);
        let mut unfetched = next.as_ref();
        let mut lookaheads = <[Lookahead; 3]>::default();
        let fetches_c = is_last && plan.fetches_c;
        let mut chores = Chores::new(
            turns,
            (fetches_c && has_tiles).then_some(c.bytes),
            c.element_bytes,
        );

        let mut room = MaybeUninit::<[Tile<S>; 3]>::uninit();
        let batches = c.direct.is_none() && !c.is_across() && !has_tiles;
        let together = if batches { TILES_FINISHED_TOGETHER } else { 1 };
        assert!(together * height * scheme.cols() * size_of::<S>() <= size_of_val(&room));
        let tiles = room.as_mut_ptr().cast::<Tile<S>>();
        let aside = View::col_major(tiles.cast::<S>(), 0, 0, together * height);
        // AMX's sums are rounded during the next tile, so two more rooms take turns.
        let mut unrounded = [1, 2].map(|room| tiles.wrapping_add(room).cast::<S>());
        let mut last_tile = [0; 2];
        // SAFETY: the engine's contract; the rooms hold the plan's largest block.
        unsafe {
            let panels = self.pack_panels(block);
            let mut left = first;
            while left < block.cols.end {
                if left > first {
                    self.hand_over(block, left);
                }
                let (block, remaining) = (&*block, block.cols.end - left);
                let cols = left..left + remaining.min(scheme.cols());
                left = cols.end;
                let &(width, passes) = scheme
                    .passes
                    .iter()
                    .find(|(width, _)| *width >= cols.len())
                    .expect("a strip fits the widest kernel");
                let (b, b_block, b_col) = self.pack_strip(block, &cols, width);
                if let Some(next) =
                    unfetched.take_if(|_| !has_tiles || remaining <= COLUMNS_THAT_FETCH_A)
                {
                    let tiles = panel_count * remaining.div_ceil(scheme.cols());
                    lookaheads[0] = self.lookahead_of_a(next, tiles * turns).unwrap_or_default();
                }
                let following = match cols.end < block.cols.end {
                    true => plan.looks_ahead.then_some((block, cols.end)),
                    false => next.as_ref().map(|next| (next, next.cols.start)),
                };
                lookaheads[1] = following
                    .and_then(|(block, left)| self.lookahead_of_b(block, left, panel_count * turns))
                    .unwrap_or_default();
                let before = plan.sums_before(block, [block.rows.start, cols.start], scheme.cols());
                let (mut sums, mut waiting) = (self.sums.wrapping_add(before), 0);
                for (panel, rows) in within(&block.rows, height).enumerate() {
                    let is_whole =
                        cols.len() == width && (rows.len() == height || rows.len() == scheme.lanes);
                    let direct = c.direct.filter(|_| is_last && is_whole);
                    let roundable = c
                        .rounded
                        .filter(|_| is_last && is_whole && rows.len() == height);
                    let rounded = roundable.filter(|_| scheme.rounds);
                    let rounded_later = roundable.filter(|_| has_tiles && width == LARGEST_SIDE);
                    let (to, to_col) = match (direct, rounded) {
                        (Some(c), _) => (c.at(rows.start, cols.start), c.col_stride),
                        (_, Some(c)) => (c.at(rows.start, cols.start).cast(), c.col_stride),
                        _ if rounded_later.is_some() => (unrounded[0], height.cast_signed()),
                        _ if is_last => (aside.at(waiting, 0), aside.col_stride),
                        _ => (sums, height.cast_signed()),
                    };
                    chores.fetched = c.bytes.at(rows.start, cols.start);
                    if fetches_c && !has_tiles {
                        let tile = c.bytes.block(rows.clone(), cols.clone());
                        lookaheads[2] =
                            Lookahead::of_bytes(tile, c.element_bytes, turns.div_ceil(2), false)
                                .unwrap_or_default();
                    }
                    passes[usize::from(rows.len() > scheme.lanes)](&Pass {
                        steps,
                        a: panels.start.add(panel * panels.panel_bytes),
                        panel_bytes: panels.panel_bytes,
                        b,
                        b_block,
                        b_col,
                        from: if is_first { ptr::null() } else { sums },
                        correction: panels
                            .corrections
                            .map_or(ptr::null(), |all| all.add(panel * height)),
                        to,
                        to_col,
                        rounds: rounded.is_some(),
                        steps_ahead: plan.steps_ahead,
                        lookaheads: &lookaheads,
                        chores: &chores,
                    });
                    sums = sums.wrapping_add(height * scheme.cols());
                    chores.unrounded = ptr::null_mut();
                    if let Some(c) = rounded_later {
                        last_tile = [rows.start, cols.start];
                        (chores.unrounded, chores.rounded) =
                            (to, (c.at(rows.start, cols.start), c.col_stride));
                        unrounded.reverse();
                    } else if let Some(direct) = direct {
                        if c.finish.activates() {
                            let bias = c.finish.block(rows.clone(), cols.clone()).bias;
                            let tile = direct.block(rows, cols.clone());
                            (scheme.sums.activate)(&tile, bias.as_ref(), c.finish.activation);
                        }
                    } else if is_last && rounded.is_none() {
                        waiting += rows.len();
                        if waiting == together * height || rows.end == block.rows.end {
                            let sums = View {
                                rows: waiting,
                                cols: cols.len(),
                                ..aside
                            };
                            c.write(scheme.sums, [rows.end - waiting, cols.start], sums);
                            waiting = 0;
                        }
                    }
                }
            }
            if !chores.unrounded.is_null() {
                let sums = View::col_major(chores.unrounded, height, LARGEST_SIDE, height);
                c.write(scheme.sums, last_tile, sums);
            }
        }
    }
}
