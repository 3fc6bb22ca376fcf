//! Work on C that AMX's kernels do between their multiplications. Done before or after a tile, it
//! would leave the unit idle.
#![cfg_attr(not(any(target_arch = "x86_64", test)), allow(dead_code))]

use std::ptr;

use gemmsmith_gemm_core::bf16;

use super::LARGEST_SIDE;
use crate::engine::View;
use crate::simd::CACHE_LINE;

/// Each turn of a kernel's loop takes a few of a tile's columns.
pub struct Chores<S> {
    pub cols_in_a_turn: usize,
    /// This tile's place in C, the bytes from one of its runs to the next, and the lines to fetch of each.
    pub fetched: *const u8,
    pub fetched_stride: isize,
    pub fetched_lines: usize,
    /// The sums of an earlier, whole tile, or null; and their place in C, with its columns' stride.
    pub unrounded: *mut S,
    pub rounded: (*mut bf16, isize),
}

impl<S> Chores<S> {
    /// For a loop of `turns`, which fetches its tile of `c` if that is given. Its strides are in bytes.
    pub fn new(turns: usize, c: Option<View<u8>>, element_bytes: usize) -> Self {
        let strides = c.iter().flat_map(|c| [c.row_stride, c.col_stride]);
        Self {
            cols_in_a_turn: LARGEST_SIDE.div_ceil(turns),
            fetched: ptr::null(),
            fetched_stride: strides
                .max_by_key(|stride| stride.unsigned_abs())
                .unwrap_or(0),
            fetched_lines: c.map_or(0, |_| (LARGEST_SIDE * element_bytes).div_ceil(CACHE_LINE)),
            unrounded: ptr::null_mut(),
            rounded: (ptr::null_mut(), 0),
        }
    }
}
