//! The products whose threads [take over from each other](super::crew).

use std::ptr;

use super::handover::{CYCLES_OF_A_SHARED_PART, Part};
use super::scratch::{Purpose, Scratch};
use super::{Engine, Product, View, crew, pool, share};
use crate::simd::CACHE_LINE;
use crate::types::{Convert, Input};

/// The most sums that the threads keep together outside C.
const LARGEST_STAGE_BYTES: usize = 8 << 20;
/// A thin product's A is read in pieces of about this size. Starting one takes a microsecond.
const PIECE_BYTES: usize = 1 << 20;

/// Roughly, the cycles of a thin product: those of reading A from a cache.
fn reading<T>([m, _, k]: [usize; 3]) -> usize {
    m.saturating_mul(k).saturating_mul(size_of::<T>()) / 16
}

fn rows_in_a_piece<T>(k: usize) -> usize {
    (PIECE_BYTES / size_of::<T>())
        .div_ceil(k)
        .next_multiple_of(CACHE_LINE)
}

impl<T: Input> Engine<T> {
    /// Computes any product on these threads, in fixed parts where none could take over.
    pub(super) unsafe fn multiply_balanced<D: Convert<T::Sum>>(
        &self,
        product: &Product<T, D>,
        threads: usize,
    ) {
        // SAFETY: the engine's contract.
        unsafe {
            match product.direct() {
                _ if !self.is_long(product) => self.multiply_in_fixed_parts(product, threads),
                _ if self.has_long_rows(&product.tall(), threads) => {
                    self.multiply_by_rows(&product.tall(), threads)
                }
                _ if self.is_worth_staging(product, threads) => {
                    self.multiply_staged(&product.transposed(), threads)
                }
                Some(direct) => self.multiply_in_crew(&direct, threads),
                None => self.multiply_in_fixed_parts(product, threads),
            }
        }
    }

    /// Whether it is thin, and each thread has several pieces' worth of A's contiguous rows.
    fn has_long_rows<D: Copy>(&self, tall: &Product<T, D>, threads: usize) -> bool {
        let own = tall.block(0..tall.c.rows / threads, 0..tall.c.cols);
        let [m, _, k] = own.sizes();
        tall.a.view.col_stride == 1 && self.is_thin(&own) && m >= 2 * rows_in_a_piece::<T>(k)
    }

    unsafe fn multiply_by_rows<D: Convert<T::Sum>>(&self, tall: &Product<T, D>, threads: usize) {
        let sizes @ [m, n, k] = tall.sizes();
        let height = rows_in_a_piece::<T>(k);
        crew::run(threads, true, |task, member| {
            let own = Part {
                rows: share(m, CACHE_LINE, threads, task),
                ..Part::whole(sizes)
            };
            // SAFETY: the threads' rows of C are apart.
            let multiply = |rows| unsafe { self.multiply_serial(&tall.block(rows, 0..n)) };
            crew::work(member, own, ptr::null_mut(), |part, member| {
                part.walk_down([height; 2], member, &reading::<T>, multiply)
            });
        });
    }

    /// Where the parts are long enough, and packed in blocks, threads take over from each other.
    unsafe fn multiply_in_crew(&self, product: &Product<T, T::Sum>, threads: usize) {
        let (tasks, part) = self.grid(product.sizes(), threads);
        let Part { rows, cols, .. } = part(0);
        let largest = product.block(rows, cols);
        if product.wanted.is_some() || !self.is_long(&largest) || !self.is_blocked(&largest) {
            // SAFETY: the engine's contract.
            return unsafe { self.multiply_in_fixed_parts(product, threads) };
        }
        let blocking = self.blocking(&largest);
        crew::run(tasks, true, |task, member| {
            let own = part(task);
            if !own.is_empty() {
                // SAFETY: the threads' parts of C are apart.
                crew::work(member, own, ptr::null_mut(), |part, member| unsafe {
                    self.multiply_blocked(product, part, &blocking, member)
                });
            }
        });
    }

    fn is_long<D: Copy>(&self, part: &Product<T, D>) -> bool {
        self.cycles(part.sizes()) >= CYCLES_OF_A_SHARED_PART
    }

    /// Whether each thread would sum a long part transposed, in a buffer where no other can take over.
    fn is_worth_staging<D: Copy>(&self, product: &Product<T, D>, threads: usize) -> bool {
        let sizes @ [m, n, _] = product.sizes();
        self.prefers_transpose(product)
            && m * n.next_multiple_of(self.kernels.sums.lanes)
                <= LARGEST_STAGE_BYTES / size_of::<T::Sum>()
            && {
                let Part { rows, cols, .. } = self.grid(sizes, threads).1(0);
                let largest = product.block(rows, cols);
                self.is_long(&largest)
                    && !self.is_thin(&largest)
                    && self.prefers_transpose(&largest)
            }
    }

    /// Sums all of it in one buffer, and then finishes that into C.
    unsafe fn multiply_staged<D: Convert<T::Sum>>(&self, product: &Product<T, D>, threads: usize) {
        let [m, n, _] = product.sizes();
        let stride = m.next_multiple_of(self.kernels.sums.lanes);
        let mut room = Scratch::new::<T::Sum>(Purpose::Staged, stride * n);
        let sums = View::col_major(room.start(), m, n, stride);
        // SAFETY: the room holds the sums, and the threads' columns are apart.
        unsafe {
            self.multiply_in_crew(&product.redirected(sums), threads);
            pool::run(threads, &|task| {
                let cols = share(n, CACHE_LINE / size_of::<D>(), threads, task);
                let part = product.block(0..m, cols.clone());
                self.kernels
                    .sums
                    .finish(part.c, sums.block(0..m, cols), &part.finish, None)
            });
        }
    }
}
