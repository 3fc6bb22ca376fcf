//! One block of a grouped product, tile by tile, and the way of its sums to C.

use std::mem::MaybeUninit;
use std::ptr;

use gemmsmith_gemm_core::bf16;

use super::blocked::Run;
use super::target::{Target, Tile};
use super::{Grouped, Part};
use crate::engine::{View, within};
use crate::kernels::Lookahead;
use crate::kernels::grouped::{Chores, LARGEST_SIDE, Pass, Scheme};
use crate::simd::CACHE_LINE;
use crate::types::Scalar;

/// Spreads the epilogue's set-up. Their sums fit in the room of three of AMX's tiles.
const TILES_FINISHED_TOGETHER: usize = 8;
/// Fetched any earlier beside AMX, the next block of A would be pushed out again by B and C.
const COLUMNS_THAT_FETCH_A: usize = 256;

/// Where a kernel stores a tile's sums.
#[derive(Clone, Copy)]
enum Way<S> {
    /// Where they wait for the next steps.
    Kept,
    Direct(View<S>),
    Rounded(View<bf16>),
    /// Aside, from where AMX's next kernel rounds them before it stores its own. Only sums in `f32`
    /// have a C of bf16, and their unit rounds.
    RoundedLater(View<bf16>),
    /// Aside, for the general epilogue.
    Aside,
}

impl<S: Scalar> Way<S> {
    /// For finished sums, from a kernel that is `width` columns wide.
    #[inline(always)]
    fn of(scheme: &Scheme<S>, c: &Target<S>, [rows, cols]: [usize; 2], width: usize) -> Self {
        let is_high = rows == scheme.rows();
        match (c.direct, c.rounded) {
            _ if cols < width => Self::Aside,
            (Some(c), _) if is_high || rows == scheme.lanes => Self::Direct(c),
            (_, Some(c)) if is_high && scheme.rounds => Self::Rounded(c),
            (_, Some(c)) if is_high && scheme.tile_unit.is_some() && cols == LARGEST_SIDE => {
                Self::RoundedLater(c)
            }
            _ => Self::Aside,
        }
    }
}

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
        let aside = View::col_major(room.as_mut_ptr().cast::<S>(), 0, 0, together * height);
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
                    let way = match is_last {
                        true => Way::of(scheme, c, [rows.len(), cols.len()], width),
                        false => Way::Kept,
                    };
                    let (to, to_col) = match way {
                        Way::Kept => (sums, height.cast_signed()),
                        Way::Direct(c) => (c.at(rows.start, cols.start), c.col_stride),
                        Way::Rounded(c) => (c.at(rows.start, cols.start).cast(), c.col_stride),
                        Way::RoundedLater(_) | Way::Aside => {
                            (aside.at(waiting, 0), aside.col_stride)
                        }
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
                        rounds: matches!(way, Way::Rounded(_)),
                        steps_ahead: plan.steps_ahead,
                        lookaheads: &lookaheads,
                        chores: &chores,
                    });
                    sums = sums.wrapping_add(height * scheme.cols());
                    chores.unrounded = ptr::null_mut();
                    match way {
                        Way::RoundedLater(c) => {
                            last_tile = [rows.start, cols.start];
                            chores.unrounded = to;
                            chores.rounded = (c.at(rows.start, cols.start), c.col_stride);
                        }
                        Way::Direct(direct) if c.finish.activates() => {
                            let bias = c.finish.block(rows.clone(), cols.clone()).bias;
                            let tile = direct.block(rows, cols.clone());
                            (scheme.sums.activate)(&tile, bias.as_ref(), c.finish.activation);
                        }
                        Way::Aside => {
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
                        Way::Kept | Way::Direct(_) | Way::Rounded(_) => {}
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
