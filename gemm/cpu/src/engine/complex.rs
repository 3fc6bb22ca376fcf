//! Blocking around the complex microkernel.

use std::mem::MaybeUninit;

use gemmsmith_gemm_core::{MatMut, MatRef};

use super::blocking::{
    B_BLOCK_BYTES, FEW_COLUMNS, SMALL_A_BYTES, SMALL_B_BYTES, even_size, fitting,
};
use super::scratch::{Purpose, Scratch};
use super::update::{Operand, Update, real_sizes};
use super::{Engine, Factor, Half, Panels, View, pieces, stepped, within};
use crate::kernels::{ComplexBlock, LARGEST_TILE, Lookahead, STREAMS};
use crate::number::{conjugate_if, one, real_part, scaled};
use crate::{Number, Real};

/// With no more columns than this, an A with contiguous columns is read where it lies, a few at a time.
const STREAMED_COLUMNS: usize = 6;
/// With rows of C up to this long, an A with contiguous rows is read where it lies.
const TRANSPOSED_BYTES: usize = 192;
/// The most rows, columns and steps of k of a product that needs no planning.
const TINY: usize = 20;
/// The side of a block of sums that are staged.
const STAGED: usize = 288;

impl<S: Real> Engine<S> {
    /// Computes one tiny product whose C has contiguous rows or columns. Returns false for
    /// any other call, a wrong one included.
    #[inline(always)]
    pub fn multiply_in_place<T: Number<Part = S>>(
        &self,
        c: &mut MatMut<T>,
        [a, b]: &[MatRef<T>; 2],
        [alpha, beta]: [T; 2],
    ) -> bool {
        let (m, n, k) = (c.rows(), c.cols(), a.cols());
        let fits = |view: &MatRef<T>, rows, cols| {
            view.shape()[0] == 1 && view.rows() == rows && view.cols() == cols
        };
        let is_tiny = [m, n, k].into_iter().all(|size| (1..=TINY).contains(&size));
        if !(is_tiny && fits(&c.view(), m, n) && fits(a, m, k) && fits(b, k, n))
            || alpha == T::zeroed()
        {
            return false;
        }
        let operand = |view: &MatRef<T>| Operand::general(View::of(*view), view.is_conjugated());
        let update = Update::new(
            View::of(c.view()),
            [operand(a), operand(b)],
            [alpha, beta],
            None,
        );
        let update = if update.c.row_stride == 1 {
            update
        } else {
            update.transposed()
        };
        if update.c.row_stride != 1 {
            return false;
        }
        let (mut a, b) = (update.a.factor.view, update.b.factor.view);
        let mut room = MaybeUninit::<[T; TINY * TINY]>::uninit();
        // SAFETY: the views were checked when they were made, their sizes agree, and C is borrowed
        // uniquely. Of the room, only what was written is read.
        unsafe {
            if a.row_stride != 1 {
                let copy = View::col_major(room.as_mut_ptr().cast::<T>(), a.rows, k, a.rows);
                for col in 0..k {
                    (0..a.rows).for_each(|row| copy.at(row, col).write(*a.at(row, col)));
                }
                a = copy;
            }
            let panels = [
                self.panels(a, 0, None),
                self.panels(b.transposed(), 1, None),
            ];
            self.update_block(&update, panels, k, None);
        }
        true
    }

    pub(super) unsafe fn update_complex<T: Number<Part = S>>(&self, update: &Update<T>) {
        let by_rows = update.c.row_stride.abs() > update.c.col_stride.abs();
        let update = if by_rows {
            update.transposed()
        } else {
            *update
        };
        let sizes @ [m, n, k] = update.sizes();
        // SAFETY: the engine's contract; the threads' blocks of C are apart.
        unsafe {
            match self.threads_for(real_sizes::<T>(sizes), 1) {
                _ if m == 0 || n == 0 => {}
                _ if k == 0 || update.alpha == T::zeroed() => finish(&update, |_, _| None),
                1 => self.update_serial(&update),
                threads => self.for_blocks(sizes, update.wanted, threads, &|rows, cols| {
                    self.update_serial(&update.block(rows, cols))
                }),
            }
        }
    }

    #[inline]
    unsafe fn update_serial<T: Number<Part = S>>(&self, update: &Update<T>) {
        let (a, b) = (update.a.factor, update.b.factor);
        let is_general = a.stored.is_none() && b.stored.is_none();
        // SAFETY: each path computes the same update, under the engine's contract.
        unsafe {
            if update.c.row_stride != 1 {
                self.update_staged(update);
            } else if is_general && prefers_transpose(update) {
                self.update_staged(&update.transposed());
            } else if is_general && are_small(update) == [true; 2] {
                let panels = [
                    self.panels(a.view, 0, None),
                    self.panels(b.view.transposed(), 1, None),
                ];
                self.update_block(update, panels, a.view.cols, None);
            } else {
                self.update_blocked(update);
            }
        }
    }

    /// Sums aside, for a C of any strides.
    unsafe fn update_staged<T: Number<Part = S>>(&self, update: &Update<T>) {
        let [m, n, _] = update.sizes();
        let stride = m.min(STAGED);
        let width = n.min(STAGED * STAGED / stride);
        let mut room = Scratch::new::<T>(Purpose::Staged, stride * width);
        for cols in pieces(n, width) {
            for rows in pieces(m, STAGED) {
                let part = update.block(rows, cols.clone());
                let sums = View::col_major(room.start(), part.c.rows, part.c.cols, stride);
                // SAFETY: the room holds the block's sums.
                unsafe {
                    let bare = Update {
                        c: sums,
                        alpha: one(),
                        beta: T::zeroed(),
                        ..part
                    };
                    self.update_blocked(&bare);
                    finish(&part, |row, col| Some(*sums.at(row, col)));
                }
            }
        }
    }

    /// For a C with contiguous columns.
    unsafe fn update_blocked<T: Number<Part = S>>(&self, update: &Update<T>) {
        let ([m, n, k], [tile_rows, tile_cols]) = (update.sizes(), self.complex_tile());
        let Update { a, b, .. } = *update;
        let [mut depth, usual_rows] = self.usual_block();
        let mut a_len = depth * usual_rows / 2;
        let [small_a, small_b] = are_small(update);
        // An A that is hardly reused comes from memory, which wants long runs and time to deliver.
        let looks_ahead =
            n <= FEW_COLUMNS / 2 && m > n && m * k > a_len && a.factor.stored.is_none();
        let has_columns = a.factor.view.row_stride == 1;
        let streams = looks_ahead && has_columns && n <= STREAMED_COLUMNS;
        if streams {
            (depth, a_len) = (STREAMS, a_len / 2);
        } else if looks_ahead {
            a_len /= 4;
            depth = if has_columns {
                (a_len / m).clamp(32, depth)
            } else {
                a_len / (2 * tile_rows)
            };
        }
        if !looks_ahead && b.factor.view.row_stride == 1 && b.factor.stored.is_none() {
            depth = depth.max(a_len / m.next_multiple_of(tile_rows));
        }
        let depth = even_size(k, depth, 4);
        let height = even_size(m, fitting(a_len, depth, tile_rows), tile_rows);
        let b_bytes = if height >= m {
            self.l2_bytes / 4
        } else {
            B_BLOCK_BYTES
        };
        let width = even_size(
            n,
            fitting(b_bytes / size_of::<T>(), depth, tile_cols),
            tile_cols,
        );
        let room = |purpose, len: usize, unit| {
            Scratch::new::<T>(purpose, len.next_multiple_of(unit) * depth)
        };
        let mut a_room = (!small_a && !streams).then(|| room(Purpose::PackedA, height, tile_rows));
        let mut b_room =
            (!small_b || m > 3 * height).then(|| room(Purpose::PackedB, width, tile_cols));
        let mut mirrored = None;

        for cols in pieces(n, width) {
            let wanted = update
                .wanted
                .map_or(0..m, |half| half.rows_across(&cols, m)[0].clone());
            for steps in pieces(k, depth) {
                let beta = if steps.start == 0 { update.beta } else { one() };
                // SAFETY: each room holds the largest block; only one of A and B is ever mirrored.
                unsafe {
                    let b = whole(
                        &b.block(steps.clone(), cols.clone()),
                        &mut mirrored,
                        [depth, width],
                    );
                    let b = self.panels(b.transposed(), 1, b_room.as_mut());
                    for rows in within(&wanted, height) {
                        let (top, left) = if rows.end < m {
                            (rows.end, steps.start)
                        } else {
                            (0, steps.end)
                        };
                        let next = a
                            .factor
                            .view
                            .block(top..m.min(top + height), left..k.min(left + depth));
                        let tiles =
                            || rows.len().div_ceil(tile_rows) * cols.len().div_ceil(tile_cols);
                        let lookahead = (looks_ahead && !streams && n > STREAMED_COLUMNS)
                            .then(|| Lookahead::new(next, tiles()))
                            .flatten();
                        let a = whole(
                            &a.block(rows.clone(), steps.clone()),
                            &mut mirrored,
                            [height, depth],
                        );
                        let panels = [self.panels(a, 0, a_room.as_mut()), b];
                        let block = Update {
                            beta,
                            ..update.block(rows, cols.clone())
                        };
                        self.update_block(&block, panels, steps.len(), lookahead.as_ref());
                    }
                }
            }
        }
    }

    fn complex_tile(&self) -> [usize; 2] {
        [self.kernels.sums.rows / 2, self.kernels.sums.cols / 2]
    }

    /// Of A, which is operand 0, or of B transposed. Without a room it is read where it lies.
    #[inline(always)]
    unsafe fn panels<T: Number<Part = S>>(
        &self,
        mut view: View<T>,
        operand: usize,
        room: Option<&mut Scratch>,
    ) -> Panels<S> {
        let width = self.complex_tile()[operand];
        let Some(start) = room.map(Scratch::start::<T>) else {
            return Panels::in_place(view.part(0), width);
        };
        // SAFETY: the engine's contract, and the caller's room.
        unsafe { self.kernels.sums.pack_complex[operand](start.cast(), &pairs(view)) };
        view = View::col_major(start, width, view.cols, width);
        Panels {
            panel: (2 * width * view.cols).cast_signed(),
            ..Panels::in_place(view.part(0), width)
        }
    }

    /// One pass over C, with panels that hold `depth` steps.
    #[inline(always)]
    unsafe fn update_block<T: Number<Part = S>>(
        &self,
        update: &Update<T>,
        [a, b]: [Panels<S>; 2],
        depth: usize,
        lookahead: Option<&Lookahead>,
    ) {
        let block = ComplexBlock {
            c: pairs(update.c),
            a,
            b,
            depth,
            alpha: update.alpha.into_parts(),
            beta: update.beta.into_parts(),
            conjugated: [update.a.conjugated, update.b.conjugated],
            lookahead,
        };
        // SAFETY: the engine's contract.
        unsafe {
            match update.wanted {
                None => (self.kernels.sums.multiply_complex)(&block),
                Some(half) => self.update_half(update.beta, &block, half),
            }
        }
    }

    /// A tile that the diagonal crosses is summed aside, and only its wanted elements are copied.
    unsafe fn update_half<T: Number<Part = S>>(
        &self,
        beta: T,
        block: &ComplexBlock<S>,
        half: Half,
    ) {
        let ([height, width], c) = (self.complex_tile(), block.c);
        let mut aside = [[S::ZERO; 2]; LARGEST_TILE / 4];
        for (number, cols) in pieces(c.cols, width).enumerate() {
            let b = Panels {
                start: stepped(block.b.start, number, block.b.panel),
                ..block.b
            };
            let [in_any, in_all] = half.rows_across(&cols, c.rows);
            let mut top = if in_any.is_empty() {
                c.rows
            } else {
                in_any.start / height * height
            };
            while top < in_any.end {
                let a = Panels {
                    start: stepped(block.a.start, top / height, block.a.panel),
                    ..block.a
                };
                let whole_tiles = if in_all.contains(&top) {
                    (in_all.end - top) / height
                } else {
                    0
                };
                let rows = top..in_any.end.min(top + whole_tiles.max(1) * height);
                let mut part = ComplexBlock {
                    c: c.block(rows.clone(), cols.clone()),
                    a,
                    b,
                    ..*block
                };
                if whole_tiles == 0 {
                    (part.c.start, part.c.col_stride) = (aside.as_mut_ptr(), height.cast_signed());
                    part.beta = [S::ZERO; 2];
                }
                // SAFETY: the part lies within the block, or is a tile at most.
                unsafe {
                    (self.kernels.sums.multiply_complex)(&part);
                    for col in 0..if whole_tiles == 0 { cols.len() } else { 0 } {
                        for row in half.block(top, cols.start).rows_in(col, rows.len()) {
                            let element = c.at(top + row, cols.start + col).cast::<T>();
                            *element =
                                times_beta(element, beta) + T::from_parts(*part.c.at(row, col));
                        }
                    }
                }
                top = rows.end;
            }
        }
    }
}

/// A large A with contiguous rows and few uses is better read where it lies, as the right operand.
#[inline]
fn prefers_transpose<T: Number>(update: &Update<T>) -> bool {
    let ([m, n, k], a) = (update.sizes(), update.a.factor.view);
    (2..=TRANSPOSED_BYTES / size_of::<T>()).contains(&n)
        && m >= 2 * n
        && k >= 256
        && a.row_stride != 1
        && a.col_stride == 1
}

/// Whether A, and whether B, is small enough and laid out well enough to need no packing.
#[inline]
fn are_small<T: Number>(update: &Update<T>) -> [bool; 2] {
    let ([m, n, k], a, b) = (update.sizes(), update.a.factor.view, update.b.factor.view);
    [
        a.row_stride == 1 && m * k <= SMALL_A_BYTES / 2 / size_of::<T>(),
        b.row_stride == 1 || k * n <= SMALL_B_BYTES / size_of::<T>(),
    ]
}

fn pairs<T: Number>(view: View<T>) -> View<[T::Part; 2]> {
    View {
        start: view.start.cast(),
        rows: view.rows,
        cols: view.cols,
        row_stride: view.row_stride,
        col_stride: view.col_stride,
    }
}

/// The operand's own view, or if only a half of it is stored, a copy in `room` with both.
unsafe fn whole<T: Number>(
    operand: &Operand<T>,
    room: &mut Option<Scratch>,
    [rows, cols]: [usize; 2],
) -> View<T> {
    let Factor {
        view,
        stored: Some(half),
    } = operand.factor
    else {
        return operand.factor.view;
    };
    let room = room.get_or_insert_with(|| Scratch::new::<T>(Purpose::PartialSums, rows * cols));
    let copy = View::col_major(room.start::<T>(), view.rows, view.cols, view.rows);
    for col in 0..view.cols {
        let stored = half.rows_in(col, view.rows);
        let diagonal = col.wrapping_sub_signed(half.offset);
        // SAFETY: an element that the half lacks is read at its mirror image, which the half holds.
        unsafe {
            for row in stored.clone() {
                *copy.at(row, col) = *view.at(row, col);
            }
            for row in (0..stored.start).chain(stored.end..view.rows) {
                let image = *view.at(diagonal, row.wrapping_add_signed(half.offset));
                *copy.at(row, col) = conjugate_if(operand.hermitian, image);
            }
            if operand.hermitian && diagonal < view.rows {
                *copy.at(diagonal, col) = real_part(*copy.at(diagonal, col));
            }
        }
    }
    copy
}

/// `C = alpha * sum + beta * C` where C is wanted, or `beta * C` where there is no sum.
#[inline]
unsafe fn finish<T: Number>(update: &Update<T>, sum: impl Fn(usize, usize) -> Option<T>) {
    let Update { c, alpha, beta, .. } = *update;
    for col in 0..c.cols {
        for row in update
            .wanted
            .map_or(0..c.rows, |half| half.rows_in(col, c.rows))
        {
            let element = c.at(row, col);
            // SAFETY: the engine's contract.
            unsafe {
                let old = times_beta(element, beta);
                *element = sum(row, col).map_or(old, |sum| old + scaled(sum, alpha));
            }
        }
    }
}

/// With beta 0 the element is not read.
#[inline(always)]
unsafe fn times_beta<T: Number>(element: *const T, beta: T) -> T {
    if beta == T::zeroed() {
        beta
    } else {
        // SAFETY: the caller has the element.
        scaled(unsafe { *element }, beta)
    }
}
