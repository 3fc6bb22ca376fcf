//! Shares a product out among threads. Each packs for itself, so none waits for another until it is done.

use std::ops::Range;

use gemmsmith_gemm_core::{Result, Triangle};

use super::handover::Part;
use super::scratch::{Purpose, Scratch};
use super::{Engine, Half, Product, View, or_out_of_memory, pool, share};
use crate::simd::CACHE_LINE;
use crate::types::{Convert, Input, Scalar};

/// Register-wide multiplications that are worth waking a thread for: a microsecond or two.
const WORK_OF_A_THREAD: usize = 8192;
/// The largest C of which every thread may keep a copy, to split k.
pub const LARGEST_SPLIT_OUTPUT: usize = 128 * 128;

impl<T: Input> Engine<T> {
    /// The threads that `batch` products of these sizes can keep busy.
    #[inline]
    pub fn threads_for(&self, [m, n, k]: [usize; 3], batch: usize) -> usize {
        if self.threads == 1 {
            return 1;
        }
        // A short side costs as much as a few registers: the other operand must still be read.
        let work = [m.max(8), n.max(8), k.max(8), batch]
            .into_iter()
            .fold(1, usize::saturating_mul);
        let shares = (work >> self.kernels.sums.lanes.trailing_zeros()) / WORK_OF_A_THREAD;
        // Two shares would save no more than handing one over and waiting for it costs.
        if shares < 3 {
            1
        } else {
            shares.min(self.threads)
        }
    }

    /// Calls `each` for every matrix of a batch, with the threads that it may use.
    #[inline]
    pub fn for_batch(
        &self,
        sizes: [usize; 3],
        batch: usize,
        each: impl Fn(&Self, usize) + Sync,
    ) -> Result<()> {
        let threads = if batch > 1 {
            self.threads_for(sizes, batch)
        } else {
            1
        };
        // Whole matrices need the least packing, so as many as divide evenly are given out whole.
        let whole = match threads {
            1 => 0,
            _ if self.threads_for(sizes, 1) * (batch % threads) < threads => batch,
            _ => batch - batch % threads,
        };
        or_out_of_memory(|| {
            if whole > 0 {
                let (alone, tasks) = (self.with_threads(1), threads.min(whole));
                pool::run(tasks, &|task| {
                    share(whole, 1, tasks, task).for_each(|matrix| each(&alone, matrix))
                });
            }
            (whole..batch).for_each(|matrix| each(self, matrix));
        })
    }

    /// Computes any product.
    #[inline]
    pub unsafe fn multiply<D: Convert<T::Sum>>(&self, product: &Product<T, D>) {
        let mut product = if product.c.row_stride.abs() > product.c.col_stride.abs() {
            product.transposed()
        } else {
            *product
        };
        if product.finish.alpha == T::Sum::ZERO || product.a.view.cols == 0 {
            // As in BLAS, A and B are not read, and even an infinite alpha leaves no trace.
            product = product.over(0..0);
            product.finish.alpha = T::Sum::ZERO;
            (product.a.stored, product.b.stored) = (None, None);
        }
        let sizes @ [m, n, _] = product.sizes();
        // SAFETY: the engine's contract.
        unsafe {
            match self.threads_for(sizes, 1) {
                _ if m == 0 || n == 0 => {}
                1 => self.multiply_serial(&product),
                threads => self.multiply_parallel(&product, threads),
            }
        }
    }

    unsafe fn multiply_parallel<D: Convert<T::Sum>>(
        &self,
        product: &Product<T, D>,
        threads: usize,
    ) {
        debug_assert!(product.sizes_agree());
        if product.wanted.is_none() && self.splits_depth(product) {
            // SAFETY: the engine's contract.
            return unsafe { self.multiply_split(product, threads) };
        }
        // SAFETY: the engine's contract.
        unsafe { self.multiply_balanced(product, threads) }
    }

    pub(super) unsafe fn multiply_in_fixed_parts<D: Convert<T::Sum>>(
        &self,
        product: &Product<T, D>,
        threads: usize,
    ) {
        self.for_blocks(product.sizes(), product.wanted, threads, &|rows, cols| {
            // SAFETY: the threads' blocks of C are apart.
            unsafe { self.multiply_serial(&product.block(rows, cols)) }
        });
    }

    /// Gives each thread the rows and columns of a block of C.
    pub(super) fn for_blocks(
        &self,
        [m, n, k]: [usize; 3],
        wanted: Option<Half>,
        threads: usize,
        each: &(dyn Fn(Range<usize>, Range<usize>) + Sync),
    ) {
        let compute = |(rows, cols): (Range<usize>, Range<usize>)| {
            if !rows.is_empty() && !cols.is_empty() {
                each(rows, cols);
            }
        };
        if let Some(half) = wanted {
            pool::run(threads, &|task| {
                compute(self.share_of_triangle(half.triangle, n, threads, task))
            });
        } else {
            let (tasks, part) = self.grid([m, n, k], threads);
            pool::run(tasks, &|task| {
                let Part { rows, cols, .. } = part(task);
                compute((rows, cols))
            });
        }
    }

    /// The number of tasks, and each one's part. The first is the largest.
    pub(super) fn grid(
        &self,
        [m, n, k]: [usize; 3],
        threads: usize,
    ) -> (usize, impl Fn(usize) -> Part + Sync) {
        let row_unit = self
            .kernels
            .sums
            .lanes
            .max(CACHE_LINE / size_of::<T::Sum>());
        let part = move |down: usize, task: usize| Part {
            rows: share(m, row_unit, down, task % down),
            cols: share(n, 1, threads / down, task / down),
            steps: 0..k,
        };
        let down = (1..=threads)
            .min_by_key(|&down| self.cost(part(down, 0).sizes(), down > 1))
            .unwrap_or(1);
        (threads - threads % down, move |task| part(down, task))
    }

    /// Roughly, one thread's cycles for a product.
    pub(super) fn cycles(&self, sizes @ [.., k]: [usize; 3]) -> usize {
        self.cost(sizes, false).saturating_mul(k.div_ceil(T::GROUP)) / (2 * self.kernels.sums.lanes)
    }

    /// A thread's time for a block of C, in multiplications for each step of k.
    fn cost(&self, [rows, cols, k]: [usize; 3], shares_columns: bool) -> usize {
        let lanes = self.kernels.sums.lanes;
        let packing = 2 * lanes * (rows + cols);
        // Where two threads meet within a column, a cache line travels between their cores.
        let contention = if shares_columns {
            64 * lanes * cols / k.max(1)
        } else {
            0
        };
        rows.next_multiple_of(lanes) * cols + packing + contention
    }

    /// Cuts a triangle into strips of equal area, and each strip likewise into bands.
    fn share_of_triangle(
        &self,
        triangle: Triangle,
        size: usize,
        threads: usize,
        task: usize,
    ) -> (Range<usize>, Range<usize>) {
        let bands = 1 << (threads.trailing_zeros() / 2);
        let edge = |strip: usize| {
            let share = (strip * bands) as f64 / threads as f64;
            let place = match triangle {
                Triangle::Upper => share.sqrt(),
                Triangle::Lower => 1.0 - (1.0 - share).sqrt(),
            };
            size.min(((place * size as f64) as usize).next_multiple_of(self.kernels.sums.cols))
        };
        let cols = edge(task / bands)..edge(task / bands + 1);
        let cut = |band| match band {
            0 => 0,
            _ if band == bands => size,
            _ => row_with_area(triangle, size, &cols, band as f64 / bands as f64),
        };
        (cut(task % bands)..cut(task % bands + 1), cols)
    }

    /// Whether cutting C would leave threads with slivers, or with short runs of a column.
    fn splits_depth<D: Copy>(&self, product: &Product<T, D>) -> bool {
        let [m, n, k] = product.sizes();
        let tall = product.tall();
        let reads_columns = self.thin_kernel(&tall).is_some() && tall.a.view.col_stride != 1;
        m * n <= LARGEST_SPLIT_OUTPUT && k >= 1024 && (k >= 8 * m.max(n) || reads_columns)
    }

    unsafe fn multiply_split<D: Convert<T::Sum>>(&self, product: &Product<T, D>, threads: usize) {
        debug_assert!(product.sizes_agree());
        let [m, n, k] = product.sizes();
        let threads = threads.min(k / 256);
        // SAFETY: the engine's contract; each thread has sums of its own.
        let sum = |task, sums| unsafe {
            self.multiply_serial(&product.over(share(k, 16, threads, task)).redirected(sums))
        };
        // SAFETY: the sums have C's size.
        let finish = |sums| unsafe {
            self.kernels
                .sums
                .finish(product.c, sums, &product.finish, None)
        };
        sum_shares_of_depth([m, n], threads, &sum, &finish);
    }
}

/// Has each thread `sum` its share of k, and gives `finish` the total. The shares are added in
/// order, so the result is repeatable.
pub fn sum_shares_of_depth<S: Scalar>(
    [m, n]: [usize; 2],
    threads: usize,
    sum: &(dyn Fn(usize, View<S>) + Sync),
    finish: &dyn Fn(View<S>),
) {
    let len = (m * n).next_multiple_of(32);
    let mut room = Scratch::new::<S>(Purpose::PartialSums, len * threads);
    let first = View::col_major(room.start::<S>(), m, n, m);
    pool::run(threads, &|task| {
        let start = first.at(task * len, 0);
        sum(task, View { start, ..first })
    });
    let (total, others) = room.elements::<S>()[..len * threads].split_at_mut(len);
    for other in others.chunks(len) {
        total[..m * n]
            .iter_mut()
            .zip(other)
            .for_each(|(total, &sum)| *total = total.plus(sum));
    }
    finish(View::col_major(total.as_mut_ptr(), m, n, m));
}

/// The row above which `share` of a triangle's elements in the columns `cols` lie.
fn row_with_area(triangle: Triangle, size: usize, cols: &Range<usize>, share: f64) -> usize {
    // From the diagonal outwards, the strip is a small triangle and then a rectangle.
    let (height, share) = if triangle == Triangle::Lower {
        (size - cols.start, share)
    } else {
        (cols.end, 1.0 - share)
    };
    let width = cols.len() as f64;
    let (tip, area) = (
        width * width / 2.0,
        share * width * (height as f64 - width / 2.0),
    );
    let distance = if area <= tip {
        (2.0 * area).sqrt()
    } else {
        width + (area - tip) / width
    };
    let distance = height.min(distance as usize);
    (if triangle == Triangle::Lower {
        cols.start + distance
    } else {
        cols.end - distance
    }) / 16
        * 16
}
