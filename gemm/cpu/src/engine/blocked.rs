//! The cache-blocked product, which packs a block, multiplies it and writes C in one pass.

use std::ops::Range;

use super::blocking::Blocking;
use super::crew::Member;
use super::handover::{Part, Progress};
use super::scratch::{Purpose, Scratch};
use super::{Engine, Finish, Panels, Product, View, stepped, within};
use crate::kernels::Lookahead;
use crate::types::{Input, Scalar};

/// How often a thread looks for another that waits for work.
const STRIPS_BETWEEN_OFFERS: usize = 2;

impl<T: Input> Engine<T> {
    /// For a C of the sums' type with contiguous columns, on this thread.
    #[inline]
    pub(super) unsafe fn multiply_direct(&self, product: &Product<T, T::Sum>) {
        debug_assert!(product.sizes_agree());
        let sums = self.kernels.sums;
        // SAFETY: the engine's contract.
        unsafe {
            if let Some([a, b]) = Self::unpacked_operands(product) {
                let (a_panels, b_panels) = (
                    Panels::in_place(a, sums.rows),
                    Panels::in_place(b.transposed(), sums.cols),
                );
                sums.multiply(
                    sums.tiles_of(product.c),
                    a_panels,
                    b_panels,
                    a.cols,
                    &product.finish,
                    None,
                );
            } else {
                let whole = Part::whole(product.sizes());
                self.multiply_blocked(product, whole, &self.blocking(product), None);
            }
        }
    }

    /// A and B, if both are best read where they lie.
    #[inline]
    pub(super) fn unpacked_operands(product: &Product<T, T::Sum>) -> Option<[View<T::Sum>; 2]> {
        let operands = [product.a.view.same_as()?, product.b.view.same_as()?];
        (product.is_general() && Self::small_operands(product) == [true; 2]).then_some(operands)
    }

    /// One part. If it begins in the middle of k, its sums so far are in C.
    pub(super) unsafe fn multiply_blocked(
        &self,
        product: &Product<T, T::Sum>,
        mut whole: Part,
        blocking: &Blocking,
        member: Option<&Member<Part>>,
    ) {
        debug_assert!(product.sizes_agree());
        let (kernels, sums) = (self.kernels, self.kernels.sums);
        let room = |purpose, len: usize, width| {
            Scratch::new::<T::Sum>(
                purpose,
                len.next_multiple_of(width) * blocking.depth.div_ceil(T::GROUP),
            )
        };
        let mut a_room = blocking
            .pack_a
            .then(|| room(Purpose::PackedA, blocking.rows, sums.rows));
        let mut b_room = blocking
            .pack_b
            .then(|| room(Purpose::PackedB, blocking.cols, sums.cols));
        let panels = |room: &mut Option<Scratch>, block: super::Factor<T>, width, pack| match (
            room,
            block.view.same_as(),
        ) {
            // SAFETY: the room holds whole panels of the largest block.
            (Some(room), _) => unsafe { Panels::pack(room.start(), &block, width, pack) },
            (None, Some(view)) => Panels::in_place(view, width),
            (None, None) => unreachable!("inputs that need converting are always packed"),
        };

        let hand_over = |whole: &mut Part, block: &mut Part, left| {
            let tile = [sums.rows, sums.cols];
            Progress {
                whole,
                block,
                left,
                tile,
            }
            .hand_over(member, &|sizes| self.cycles(sizes), |_, _, _| ());
        };

        // B is packed once for all rows. Without any step of k there is still one block, for beta,
        // the bias and the activation.
        let sizes = [product.c.rows, blocking.cols, blocking.depth];
        let mut next = Some(whole.first_block(sizes));
        while let Some(mut block) = next {
            let first = block.cols.start;
            hand_over(&mut whole, &mut block, first);
            let (cols, depth) = (block.cols.clone(), block.steps.clone());
            let wanted_rows = product.wanted.map_or(block.rows.clone(), |half| {
                half.rows_across(&cols, product.c.rows)[0].clone()
            });
            let b = panels(
                &mut b_room,
                product.b.block(depth.clone(), cols.clone()).transposed(),
                sums.cols,
                kernels.pack_b,
            );
            for rows in within(&wanted_rows, blocking.rows) {
                let a = panels(
                    &mut a_room,
                    product.a.block(rows.clone(), depth.clone()),
                    sums.rows,
                    kernels.pack_a,
                );
                let lookahead = blocking
                    .looks_ahead
                    .then(|| self.next_block_of_a(product, &whole, blocking, &rows, &depth))
                    .flatten();
                // Columns can be handed over until the first rows have begun them.
                let may_give = member.is_some() && rows.start == block.rows.start;
                let width = if may_give {
                    STRIPS_BETWEEN_OFFERS * sums.cols
                } else {
                    cols.len()
                };
                let (mut left, mut b) = (first, b);
                while left < block.cols.end {
                    if left > first {
                        hand_over(&mut whole, &mut block, left);
                        b.start = stepped(b.start, STRIPS_BETWEEN_OFFERS, b.panel);
                    }
                    let some = left..block.cols.end.min(left + width);
                    left = some.end;
                    // SAFETY: the panels and the block of C have the same rows and columns.
                    unsafe {
                        self.multiply_panels(
                            &product.block(rows.clone(), some),
                            a,
                            b,
                            &depth,
                            lookahead.as_ref(),
                        )
                    }
                }
            }
            next = whole.block_after(&block, sizes);
        }
    }

    /// A walk over the block of A that is packed after this one.
    fn next_block_of_a(
        &self,
        product: &Product<T, T::Sum>,
        whole: &Part,
        blocking: &Blocking,
        rows: &Range<usize>,
        depth: &Range<usize>,
    ) -> Option<Lookahead> {
        let (m, n, k) = (whole.rows.end, whole.cols.len(), whole.steps.end);
        let sums = self.kernels.sums;
        let (top, left) = if rows.end < m {
            (rows.end, depth.start)
        } else {
            (whole.rows.start, depth.end)
        };
        let block = product.a.view.block(
            top..m.min(top + blocking.rows),
            left..k.min(left + blocking.depth),
        );
        Lookahead::new(
            block,
            rows.len().div_ceil(sums.rows) * n.div_ceil(sums.cols),
        )
    }

    /// One pass over the C of `block`, with panels that hold the steps `depth` of its A and B.
    unsafe fn multiply_panels(
        &self,
        block: &Product<T, T::Sum>,
        a: Panels<T::Sum>,
        b: Panels<T::Sum>,
        depth: &Range<usize>,
        lookahead: Option<&Lookahead>,
    ) {
        let (sums, steps) = (self.kernels.sums, depth.len().div_ceil(T::GROUP));
        let beta = if depth.start == 0 {
            block.finish.beta
        } else {
            T::Sum::ONE
        };
        let finish = match depth.end == block.a.view.cols {
            true => Finish {
                beta,
                ..block.finish
            },
            false => Finish::scaled(block.finish.alpha, beta),
        };
        // SAFETY: the engine's contract.
        unsafe {
            match block.wanted {
                None => sums.multiply(sums.tiles_of(block.c), a, b, steps, &finish, lookahead),
                Some(half) => sums.multiply_half(block.c, half, a, b, steps, &finish),
            }
        }
    }
}
