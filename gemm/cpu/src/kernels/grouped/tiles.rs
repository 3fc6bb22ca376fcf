//! A tile of C, summed in up to four of AMX's registers. Two more hold B, and the last two A.

use std::ops::Range;

use gemmsmith_gemm_core::Element;

use super::{Chores, LARGEST_SIDE, Pass, RUNS_OF_A_TILED_PANEL};
use crate::engine::stepped;
use crate::simd::{CACHE_LINE, TileUnit, prefetch};

/// The steps, rows and columns in a register.
pub const SIDE: usize = 16;

/// For a tile of `ROWS` by `COLS` registers, one or two each.
///
/// # Safety
/// This thread must have claimed `U`, and the pointers must reach all that `pass` describes.
#[inline(always)]
pub unsafe fn multiply<U: TileUnit, S: Element, const ROWS: usize, const COLS: usize>(
    pass: &Pass<S>,
) {
    const LINE: isize = CACHE_LINE as isize;
    let (below, beside) = (ROWS > 1, COLS > 1);
    // SAFETY: the caller's contract.
    unsafe {
        macro_rules! each_sum {
            ($action:ident $(, $start:expr, $stride:expr)?) => {{
                U::$action::<0>($($start, $stride)?);
                if below {
                    U::$action::<1>($($start.add(CACHE_LINE), $stride)?);
                }
                if beside {
                    U::$action::<2>($($start.offset(SIDE as isize * $stride), $stride)?);
                }
                if below && beside {
                    U::$action::<3>($($start.offset(SIDE as isize * $stride).add(CACHE_LINE), $stride)?);
                }
            }};
        }
        if pass.from.is_null() {
            each_sum!(zero);
        } else {
            each_sum!(stream, pass.from.cast::<u8>(), 2 * LINE);
        }
        let (mut a, mut b, b_col, b_block) = (pass.a, pass.b, pass.b_col, pass.b_block);
        let (lower, chores) = (pass.panel_bytes / RUNS_OF_A_TILED_PANEL, pass.chores);
        let has_chores = chores.fetched_lines > 0 || !chores.unrounded.is_null();
        let mut first = if has_chores { 0 } else { LARGEST_SIDE };
        for _ in 0..pass.steps / SIDE {
            U::load::<4>(b, b_col);
            // A passes through, so that B stays in the first-level cache for the next panel.
            U::stream::<6>(a, LINE);
            U::mul_add::<0, 4, 6>();
            if below {
                U::stream::<7>(a.add(lower), LINE);
                U::mul_add::<1, 4, 7>();
            }
            if beside {
                U::load::<5>(b.offset(SIDE as isize * b_col), b_col);
                U::mul_add::<2, 5, 6>();
            }
            if below && beside {
                U::mul_add::<3, 5, 7>();
            }
            if first < LARGEST_SIDE {
                let end = LARGEST_SIDE.min(first + chores.cols_in_a_turn);
                do_chores::<U, S>(chores, first..end);
                first = end;
            }
            for lookahead in &pass.lookaheads[..2] {
                lookahead.advance();
            }
            (a, b) = (a.add(SIDE * CACHE_LINE), b.wrapping_add(b_block));
        }
        each_sum!(
            store,
            pass.to.cast::<u8>(),
            pass.to_col * size_of::<S>() as isize
        );
    }
}

#[inline(always)]
unsafe fn do_chores<U: TileUnit, S: Element>(chores: &Chores<S>, cols: Range<usize>) {
    let Chores {
        fetched,
        fetched_stride,
        fetched_lines,
        unrounded,
        rounded: (rounded, rounded_stride),
        ..
    } = *chores;
    for col in cols.start..if fetched_lines > 0 { cols.end } else { 0 } {
        let run = stepped(fetched, col, fetched_stride);
        prefetch(run);
        if fetched_lines > 1 {
            prefetch(run.wrapping_add(CACHE_LINE));
        }
    }
    if const { !S::TYPE.is_integer() } && !unrounded.is_null() {
        for col in cols {
            // SAFETY: the earlier tile was whole, and its sums are `f32`.
            unsafe {
                U::round(
                    unrounded.add(col * LARGEST_SIDE).cast(),
                    stepped(rounded, col, rounded_stride),
                )
            };
        }
    }
}
