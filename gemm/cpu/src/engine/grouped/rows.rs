//! One thread's part of a product with so few columns that transposing A would take longer than
//! multiplying it.

use std::array;

use super::plan::STEPS_IN_A_LINE;
use super::{Grouped, Part};
use crate::engine::crew::Member;
use crate::engine::scratch::{Purpose, Scratch};
use crate::engine::{View, share};
use crate::kernels::grouped::{BAND, Band, Scheme, TOP_BITS};
use crate::simd::CACHE_LINE;
use crate::types::Scalar;

/// Beyond these, transposing A pays.
const MOST_COLUMNS: usize = 28;
/// The rows whose sums are finished together.
const ROWS_AT_ONCE: usize = 128;
/// The same where another thread may come to wait for work.
const ROWS_BETWEEN_OFFERS: usize = 32;

/// Whether A is best read by rows. `b` is B transposed.
pub fn reads_rows<S>(scheme: &Scheme<S>, a: &View<u8>, b: &View<u8>, l2_bytes: usize) -> bool {
    let (size, steps) = (scheme.element_bytes.cast_signed(), scheme.steps(a.cols));
    !scheme.bands.is_empty()
        && (a.col_stride, b.col_stride) == (size, size)
        && b.rows <= MOST_COLUMNS.min(a.rows / 4)
        // Adding up the lanes must be a small part of the work.
        && steps >= STEPS_IN_A_LINE * b.rows.max(8)
        && b.rows * steps * size_of::<S>() <= l2_bytes / 2
}

impl<S: Scalar> Grouped<'_, S> {
    pub(super) unsafe fn multiply_rows(
        &self,
        a: &View<u8>,
        part: Part,
        member: Option<&Member<Part>>,
    ) {
        let [top, left] = [part.rows.start, part.cols.start];
        let (a, b) = (
            self.source(a, &part.rows, &part.steps),
            self.source(&self.b, &part.cols, &part.steps),
        );
        let (scheme, n) = (self.scheme, b.rows);
        let block_bytes = CACHE_LINE / size_of::<S>() * scheme.group_bytes();
        let row_bytes = a.cols * scheme.element_bytes;
        let (blocks, tail_bytes) = (row_bytes / block_bytes, row_bytes % block_bytes);
        // An odd number of lines spreads the columns over the cache's sets.
        let b_col = ((blocks + 1) | 1) * CACHE_LINE;
        // Where packing moves B by 128, a column of moved zeros tells what that adds.
        let cols = n + usize::from(scheme.correct.is_some());
        let mut far = Scratch::new::<u8>(Purpose::PackedB, cols * b_col);
        bytemuck::cast_slice_mut(&mut far.elements::<u8>()[n * b_col..cols * b_col]).fill(TOP_BITS);
        let packed = far.start::<u8>();
        let mut near = Scratch::new::<S>(Purpose::PackedA, ROWS_AT_ONCE * cols);
        let passes = cols.div_ceil(scheme.bands.len());
        let mut tails = [[0_u8; CACHE_LINE]; BAND];
        // SAFETY: the engine's contract, and the rooms just made.
        unsafe {
            for col in 0..n {
                (scheme.pack_b)(packed.add(col * b_col), &b.block(col..col + 1, 0..b.cols));
            }
            let height = if member.is_some() {
                ROWS_BETWEEN_OFFERS
            } else {
                ROWS_AT_ONCE
            };
            part.walk_down(
                [height, BAND],
                member,
                &|sizes| self.cycles(sizes),
                |rows| {
                    let rows = rows.start - top..rows.end - top;
                    let to = near.start::<S>();
                    // Rows far apart make each stream run on from one row into the next.
                    let spacing = rows.len().div_ceil(BAND);
                    for first in 0..spacing {
                        let starts: [_; BAND] = array::from_fn(|stream| {
                            let row = rows.start + first + stream * spacing;
                            a.at(row.min(rows.end - 1), 0).cast_const()
                        });
                        for (tail, start) in tails.iter_mut().zip(starts).filter(|_| tail_bytes > 0)
                        {
                            start
                                .add(blocks * block_bytes)
                                .copy_to(tail.as_mut_ptr(), tail_bytes);
                        }
                        for pass in 0..passes {
                            let own = share(cols, 1, passes, pass);
                            scheme.bands[own.len() - 1](&Band {
                                rows: starts,
                                blocks,
                                tails: (tail_bytes > 0)
                                    .then(|| tails.each_ref().map(|tail| tail.as_ptr())),
                                b: packed.add(own.start * b_col),
                                b_col,
                                to: to.add(first + own.start * ROWS_AT_ONCE),
                                to_strides: [spacing, ROWS_AT_ONCE],
                            });
                        }
                    }
                    if cols > n {
                        let (totals, excess) = near.elements::<S>().split_at_mut(n * ROWS_AT_ONCE);
                        for column in totals.chunks_mut(ROWS_AT_ONCE) {
                            for (total, excess) in column.iter_mut().zip(&*excess) {
                                *total = total.plus(excess.times(S::from_f64(-1.0)));
                            }
                        }
                    }
                    let sums = View::col_major(near.start(), rows.len(), n, ROWS_AT_ONCE);
                    self.c.write(scheme.sums, [top + rows.start, left], sums);
                },
            );
        }
    }
}
