//! The cache-blocked product, which packs a block, multiplies it and writes C in one pass.

use std::ops::Range;

use super::blocking::Blocking;
use super::scratch::{Purpose, Scratch};
use super::{Engine, Finish, Panels, Product, pieces};
use crate::kernels::Lookahead;
use crate::types::{Input, Scalar};

impl<T: Input> Engine<T> {
    /// For a C of the sums' type with contiguous columns, on this thread.
    #[inline]
    pub(super) unsafe fn multiply_direct(&self, product: &Product<T, T::Sum>) {
        debug_assert!(product.sizes_agree());
        let sums = self.kernels.sums;
        // SAFETY: the engine's contract.
        unsafe {
            if let (Some(a), Some(b)) = (product.a.view.same_as(), product.b.view.same_as())
                && product.is_general()
                && Self::small_operands(product) == [true; 2]
            {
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
                self.multiply_blocked(product);
            }
        }
    }

    unsafe fn multiply_blocked(&self, product: &Product<T, T::Sum>) {
        debug_assert!(product.sizes_agree());
        let [m, n, k] = product.sizes();
        let (kernels, sums) = (self.kernels, self.kernels.sums);
        let blocking = self.blocking(product);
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

        for cols in pieces(n, blocking.cols) {
            let wanted_rows = product
                .wanted
                .map_or(0..m, |half| half.rows_across(&cols, m)[0].clone());
            // Without any step of k there is still one pass, for beta, the bias and the activation.
            for depth in pieces(k.max(1), blocking.depth).map(|depth| depth.start..depth.end.min(k))
            {
                let b = panels(
                    &mut b_room,
                    product.b.block(depth.clone(), cols.clone()).transposed(),
                    sums.cols,
                    kernels.pack_b,
                );
                for rows in pieces(wanted_rows.len(), blocking.rows) {
                    let rows = wanted_rows.start + rows.start..wanted_rows.start + rows.end;
                    let a = panels(
                        &mut a_room,
                        product.a.block(rows.clone(), depth.clone()),
                        sums.rows,
                        kernels.pack_a,
                    );
                    let lookahead = blocking
                        .looks_ahead
                        .then(|| self.next_block_of_a(product, &blocking, &rows, &depth))
                        .flatten();
                    // SAFETY: the panels and the block of C have the same rows and columns.
                    unsafe {
                        self.multiply_panels(
                            &product.block(rows, cols.clone()),
                            a,
                            b,
                            &depth,
                            lookahead.as_ref(),
                        )
                    }
                }
            }
        }
    }

    /// A walk over the block of A that is packed after this one.
    fn next_block_of_a(
        &self,
        product: &Product<T, T::Sum>,
        blocking: &Blocking,
        rows: &Range<usize>,
        depth: &Range<usize>,
    ) -> Option<Lookahead> {
        let ([m, n, k], sums) = (product.sizes(), self.kernels.sums);
        let (top, left) = if rows.end < m {
            (rows.end, depth.start)
        } else {
            (0, depth.end)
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
