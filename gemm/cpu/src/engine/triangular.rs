//! `trmm` and `trsm`, by halving the triangle until nearly all the work is general products.

use std::ops::Range;

use gemmsmith_gemm_core::{Diagonal, Triangle};

use super::scratch::{Purpose, Scratch};
use super::{Engine, Finish, Product, View, pieces, pool, share};
use crate::kernels::{SUBSTITUTED_VECTORS, Substitution};
use crate::types::Real;

/// The side of the triangles that are not halved again.
const SMALLEST: usize = 64;
/// With fewer right-hand sides than this, a thread would spend too long packing the triangle for itself.
const COLUMNS_OF_A_THREAD: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TriangularOperation {
    /// `B = alpha * A * B`.
    Multiply,
    /// `B = alpha * inverse(A) * B`.
    Solve,
}

/// A triangular A on the left of B.
#[derive(Clone, Copy)]
pub struct Triangular<T> {
    pub operation: TriangularOperation,
    pub a: View<T>,
    pub triangle: Triangle,
    pub diagonal: Diagonal,
    pub alpha: T,
    pub b: View<T>,
}

impl<T: Real> Triangular<T> {
    fn on_diagonal(&self, rows: &Range<usize>, alpha: T) -> Self {
        Self {
            a: self.a.block(rows.clone(), rows.clone()),
            b: self.b.block(rows.clone(), 0..self.b.cols),
            alpha,
            ..*self
        }
    }
}

impl<T: Real> Engine<T> {
    pub unsafe fn apply_triangular(&self, problem: &Triangular<T>) {
        debug_assert_eq!(problem.a.shape(), [problem.b.rows; 2]);
        let Triangular { a, b, alpha, .. } = *problem;
        let threads = self.threads_for([b.rows, b.cols, b.rows / 2], 1);
        // SAFETY: the engine's contract; threads get different columns of B.
        unsafe {
            if alpha == T::ZERO {
                self.multiply(&Product::general(b, a, b, Finish::scaled(T::ZERO, T::ZERO)));
            } else if threads > 1
                && (b.rows <= 4 * SMALLEST || b.cols >= threads * COLUMNS_OF_A_THREAD)
            {
                let (alone, tasks) = (self.with_threads(1), threads.min(b.cols.div_ceil(16)));
                pool::run(tasks, &|task| {
                    alone.apply_triangular(&Triangular {
                        b: b.block(0..b.rows, share(b.cols, 16, tasks, task)),
                        ..*problem
                    });
                });
            } else if b.rows <= SMALLEST {
                self.substitute(problem);
            } else {
                self.halve(problem);
            }
        }
    }

    unsafe fn halve(&self, problem: &Triangular<T>) {
        debug_assert_eq!(problem.a.shape(), [problem.b.rows; 2]);
        let Triangular { a, b, alpha, .. } = *problem;
        let middle = (b.rows / 2).next_multiple_of(SMALLEST);
        // The rows that involve no others, and those that involve them.
        let (free, bound) = if problem.triangle == Triangle::Lower {
            (0..middle, middle..b.rows)
        } else {
            (middle..b.rows, 0..middle)
        };
        let rows_of_b = |rows: &Range<usize>| b.block(rows.clone(), 0..b.cols);
        let update = |finish| {
            Product::general(
                rows_of_b(&bound),
                a.block(bound.clone(), free.clone()),
                rows_of_b(&free),
                finish,
            )
        };
        // SAFETY: the update reads and writes different rows of B, and reads A within its triangle.
        unsafe {
            if problem.operation == TriangularOperation::Solve {
                self.apply_triangular(&problem.on_diagonal(&free, alpha));
                self.multiply(&update(Finish::scaled(-T::ONE, alpha)));
                self.apply_triangular(&problem.on_diagonal(&bound, T::ONE));
            } else {
                self.apply_triangular(&problem.on_diagonal(&bound, alpha));
                self.multiply(&update(Finish::scaled(alpha, T::ONE)));
                self.apply_triangular(&problem.on_diagonal(&free, alpha));
            }
        }
    }

    /// Copies a few columns of B at a time so that they lie along the registers.
    unsafe fn substitute(&self, problem: &Triangular<T>) {
        debug_assert_eq!(problem.a.shape(), [problem.b.rows; 2]);
        let Triangular {
            a,
            b,
            alpha,
            triangle,
            ..
        } = *problem;
        let (size, sums) = (b.rows, self.kernels.sums);
        let solves = problem.operation == TriangularOperation::Solve;
        let mut coefficients = Scratch::new::<T>(Purpose::PackedA, size * (size + 1));
        let (scales, factors) =
            coefficients.elements::<T>()[..size * (size + 1)].split_at_mut(size);
        for (row, (scale, factors)) in scales.iter_mut().zip(factors.chunks_mut(size)).enumerate() {
            // SAFETY: only the stored triangle is read.
            let element = |col| unsafe { *a.at(row, col) };
            for col in if triangle == Triangle::Lower {
                0..row
            } else {
                row + 1..size
            } {
                factors[col] = if solves { -element(col) } else { element(col) };
            }
            let diagonal = if problem.diagonal == Diagonal::Unit {
                T::ONE
            } else {
                element(row)
            };
            (factors[row], *scale) = if solves {
                (alpha, T::ONE / diagonal)
            } else {
                (diagonal, alpha)
            };
        }
        let lower = triangle == Triangle::Lower;
        let substitution = Substitution {
            factors,
            scales,
            lower,
            downwards: lower == solves,
        };
        let width = SUBSTITUTED_VECTORS * sums.lanes;
        let mut room = Scratch::new::<T>(Purpose::PackedB, size * width);
        for cols in pieces(b.cols, width) {
            if cols.len() < width {
                // Left-over lanes could be subnormal, and slow.
                room.elements()[..size * width].fill(T::ZERO);
            }
            let rows = View::col_major(room.start(), cols.len(), size, width).transposed();
            let block = b.block(0..size, cols);
            // SAFETY: the room holds `size` whole rows.
            unsafe {
                (sums.copy)(&rows, &block);
                (sums.substitute)(rows.start, &substitution);
                (sums.copy)(&block, &rows);
            }
        }
    }
}
