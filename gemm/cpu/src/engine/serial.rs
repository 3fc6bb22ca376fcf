//! Chooses the path of a product that one thread computes.

use std::slice;

use super::scratch::{Purpose, Scratch};
use super::{Engine, Finish, Half, Product, View, pieces};
use crate::kernels::{SumKernels, THIN, ThinFn};
use crate::types::{Convert, Input, Scalar};

/// The lanes of each vector that the thin kernels take at a time, and the rows of their sums.
const THIN_BLOCK: usize = 8192;

type Multiply<'a, T> = dyn Fn(&Product<T, <T as Input>::Sum>) + 'a;

impl<T: Input> Engine<T> {
    /// C's columns should be contiguous if either its rows or its columns are.
    #[inline]
    pub(super) unsafe fn multiply_serial<D: Convert<T::Sum>>(&self, product: &Product<T, D>) {
        debug_assert!(product.sizes_agree());
        let [m, n, k] = product.sizes();
        // SAFETY: each path computes the same product, under the engine's contract.
        unsafe {
            if m.min(n) <= THIN {
                let tall = if n <= m {
                    *product
                } else {
                    product.transposed()
                };
                if let Some(kernel) = self.thin_kernel(&tall) {
                    return self.stage(&tall, [THIN_BLOCK, THIN], &|part| {
                        self.multiply_thin(part, kernel)
                    });
                }
            }
            if self.prefers_transpose(product) {
                return self.stage(&product.transposed(), [n, 1536], &|part| {
                    self.multiply_direct(part)
                });
            }
            match product.direct() {
                Some(direct) => self.multiply_direct(&direct),
                // Short sums are soon done, so their block should stay in a near cache.
                _ => self.stage(
                    product,
                    [k.clamp(256, 1024).next_multiple_of(192); 2],
                    &|part| self.multiply_direct(part),
                ),
            }
        }
    }

    /// A large A with contiguous rows would have to be transposed, to be used only a few times.
    /// As the right operand it is read where it lies.
    #[inline]
    fn prefers_transpose<D: Copy>(&self, product: &Product<T, D>) -> bool {
        let ([m, n, k], a) = (product.sizes(), product.a.view);
        a.row_stride != 1
            && a.col_stride == 1
            && n <= 128
            && m >= 2 * n
            && k >= 512
            && product.is_general()
            && a.same_as::<T::Sum>().is_some()
    }

    pub(super) fn thin_kernel<D: Copy>(&self, product: &Product<T, D>) -> Option<ThinFn<T>> {
        let ([m, n, k], a) = (product.sizes(), product.a.view);
        let registers = |len: usize| len / self.kernels.sums.lanes;
        if n > THIN || !product.is_general() || m * k < 1024 {
            None
        } else if a.col_stride == 1 && registers(k) >= 4 {
            Some(self.kernels.dot[n - 1])
        } else {
            (a.row_stride == 1 && registers(m) >= 4 && T::GROUP == 1)
                .then(|| self.kernels.axpy[n - 1])
        }
    }

    unsafe fn multiply_thin(&self, product: &Product<T, T::Sum>, kernel: ThinFn<T>) {
        debug_assert!(product.sizes_agree());
        let [m, n, k] = product.sizes();
        let stride = k.min(THIN_BLOCK).next_multiple_of(16);
        let mut room = Scratch::new::<T::Sum>(Purpose::PackedB, stride * n);
        // SAFETY: the sums are staged, so contiguous; the room holds a block of each vector.
        unsafe {
            (0..n).for_each(|col| product.c.at(0, col).write_bytes(0, m));
            for depth in pieces(k, THIN_BLOCK) {
                let b = product.b.view.block(depth.clone(), 0..n);
                let vectors = b
                    .same_as()
                    .filter(|b| b.row_stride == 1)
                    .unwrap_or_else(|| {
                        let packed = View::col_major(
                            room.start(),
                            depth.len().div_ceil(T::GROUP),
                            n,
                            stride,
                        );
                        for col in 0..n {
                            (0..packed.rows).for_each(|step| {
                                *packed.at(step, col) = b.transposed().lane(col, step)
                            });
                        }
                        packed
                    });
                kernel(&product.c, &product.a.view.block(0..m, depth), &vectors);
            }
        }
    }

    /// Has `multiply` write bare sums, a block at a time, and finishes them into a C of any type and strides.
    unsafe fn stage<D: Convert<T::Sum>>(
        &self,
        product: &Product<T, D>,
        [most_rows, most_cols]: [usize; 2],
        multiply: &Multiply<T>,
    ) {
        debug_assert!(product.sizes_agree());
        let [m, n, _] = product.sizes();
        let stride = m.min(most_rows).next_multiple_of(self.kernels.sums.lanes);
        let mut room = Scratch::new::<T::Sum>(Purpose::Staged, stride * n.min(most_cols));
        for cols in pieces(n, most_cols) {
            for rows in pieces(m, most_rows) {
                let part = product.block(rows, cols.clone());
                let sums = View::col_major(room.start(), part.c.rows, part.c.cols, stride);
                multiply(&part.redirected(sums));
                // SAFETY: the room holds the block's sums.
                unsafe {
                    self.kernels
                        .sums
                        .finish(part.c, sums, &part.finish, part.wanted)
                };
            }
        }
    }
}

impl<S: Scalar> SumKernels<S> {
    /// `C = finish(sums)`, in `wanted` if given. The sums have contiguous columns, and are overwritten.
    pub unsafe fn finish<D: Convert<S>>(
        &self,
        c: View<D>,
        sums: View<S>,
        finish: &Finish<S>,
        wanted: Option<Half>,
    ) {
        debug_assert_eq!(c.shape(), sums.shape());
        let Finish { alpha, beta, .. } = *finish;
        // SAFETY: the views have the same size, and each column of the sums is a slice.
        unsafe {
            if let Some(c) = c.same_as()
                && (alpha, beta) == (S::ONE, S::ZERO)
                && wanted.is_none()
            {
                if finish.activates() {
                    (self.activate)(&sums, finish.bias.as_ref(), finish.activation);
                }
                return (self.copy)(&c, &sums);
            }
            for col in 0..c.cols {
                let rows = wanted.map_or(0..c.rows, |half| half.rows_in(col, c.rows));
                let (c, sums) = (
                    c.block(rows.clone(), col..col + 1),
                    sums.block(rows.clone(), col..col + 1),
                );
                let column = slice::from_raw_parts_mut(sums.start, sums.rows);
                if beta != S::ZERO {
                    column.iter_mut().enumerate().for_each(|(row, sum)| {
                        *sum = sum.times(alpha).plus(beta.times((*c.at(row, 0)).widen()))
                    });
                } else if alpha != S::ONE {
                    column.iter_mut().for_each(|sum| *sum = sum.times(alpha));
                }
                if finish.activates() {
                    (self.activate)(
                        &sums,
                        finish.block(rows, col..col + 1).bias.as_ref(),
                        finish.activation,
                    );
                }
                let column = slice::from_raw_parts(sums.start, sums.rows);
                if c.row_stride == 1 {
                    D::narrow_all(slice::from_raw_parts_mut(c.start, c.rows), column);
                } else {
                    column
                        .iter()
                        .enumerate()
                        .for_each(|(row, &sum)| *c.at(row, 0) = D::narrow(sum));
                }
            }
        }
    }
}
