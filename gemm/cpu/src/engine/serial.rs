//! Chooses the path of a product that one thread computes.

use std::slice;

use super::scratch::{Purpose, Scratch};
use super::{Engine, Product, View, pieces};
use crate::kernels::{THIN, ThinFn};
use crate::types::{Convert, Input};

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
                let tall = product.tall();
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

    /// Whether [`Self::multiply_serial`] would multiply it in packed blocks, as it is.
    pub(super) fn is_blocked(&self, product: &Product<T, T::Sum>) -> bool {
        !self.is_thin(product)
            && !self.prefers_transpose(product)
            && Self::unpacked_operands(product).is_none()
    }

    /// A large A with contiguous rows would have to be transposed, to be used only a few times.
    /// As the right operand it is read where it lies.
    #[inline]
    pub(super) fn prefers_transpose<D: Copy>(&self, product: &Product<T, D>) -> bool {
        let ([m, n, k], a) = (product.sizes(), product.a.view);
        a.row_stride != 1
            && a.col_stride == 1
            && n <= 128.max(16 * self.kernels.sums.lanes)
            && m >= 2 * n
            && k >= 512
            && product.is_general()
            && a.same_as::<T::Sum>().is_some()
    }

    /// Whether the thin kernels take it.
    pub fn is_thin<D: Copy>(&self, product: &Product<T, D>) -> bool {
        self.thin_kernel(&product.tall()).is_some()
    }

    pub(super) fn thin_kernel<D: Copy>(&self, product: &Product<T, D>) -> Option<ThinFn<T>> {
        let ([m, n, k], a) = (product.sizes(), product.a.view);
        let registers = |len: usize| len / self.kernels.sums.lanes;
        if n > THIN || !product.is_general() || m * k < 1024 {
            None
        } else if a.col_stride == 1 && registers(k) >= 4 {
            self.kernels
                .dot
                .get(n - 1)
                .copied()
                .filter(|_| n <= 3 || m >= 8 * n && registers(k) >= 32)
        } else {
            (a.row_stride == 1 && registers(m) >= 4 && T::GROUP == 1)
                .then(|| self.kernels.axpy.get(n - 1).copied())?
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
                            widen(
                                packed.at(0, col),
                                &b.transposed().block(col..col + 1, 0..b.rows),
                            );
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

/// Writes the lanes of a view with one row.
unsafe fn widen<T: Input>(to: *mut T::Sum, vector: &View<T>) {
    let whole = if vector.col_stride == 1 {
        vector.cols / T::GROUP
    } else {
        0
    };
    // SAFETY: the caller has a readable vector, and room for its lanes.
    unsafe {
        // Slices let the compiler vectorise.
        let groups = slice::from_raw_parts(vector.start, whole * T::GROUP).chunks_exact(T::GROUP);
        for (lane, group) in slice::from_raw_parts_mut(to, whole).iter_mut().zip(groups) {
            *lane = group[0].lane(group[T::GROUP - 1]);
        }
        for step in whole..vector.cols.div_ceil(T::GROUP) {
            *to.add(step) = vector.lane(0, step);
        }
    }
}
