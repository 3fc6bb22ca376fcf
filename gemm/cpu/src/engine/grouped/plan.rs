//! Which operand goes in the registers, the sizes of blocks, and what is packed how often.

use super::{Grouped, Part, Wide};
use crate::engine::View;
use crate::engine::blocking::{FEW_COLUMNS, even_size, fitting};
use crate::isa::is_intel;
use crate::kernels::MOST_STREAMS;
use crate::kernels::grouped::Scheme;
use crate::simd::CACHE_LINE;
use crate::types::Scalar;

/// Blocks are cut along k at multiples of this, so that only the last is padded.
pub const STEPS_IN_A_LINE: usize = 16;
/// The most of A, and of B, that a thread keeps packed to use again.
const KEPT_BYTES: usize = 4 << 20;

/// How one thread's part is cut up.
#[derive(Clone, Copy)]
pub struct Plan {
    pub rows: usize,
    pub cols: usize,
    pub steps: usize,
    /// Whether all of A stays packed for the later blocks of columns.
    pub keeps_a: bool,
    /// Whether a block of columns of B stays packed for the later blocks of rows.
    pub keeps_b: bool,
    /// Whether B's whole strips are read where they lie.
    pub b_in_place: bool,
    /// Whether the operands are too large to be in the cache already.
    pub looks_ahead: bool,
    /// Whether A is hardly reused, so that memory sets the pace.
    pub is_streaming: bool,
    /// Whether a tile of C is fetched while its sums are made.
    pub fetches_c: bool,
    /// How far ahead the kernel fetches A by itself.
    pub steps_ahead: usize,
}

impl Plan {
    pub fn sizes(&self) -> [usize; 3] {
        [self.rows, self.cols, self.steps]
    }

    /// Where the sums of a block's tile wait for the next steps: strip after strip, each `width` wide.
    pub fn sums_before(&self, block: &Part, [top, left]: [usize; 2], width: usize) -> usize {
        (left - block.cols.start) * self.rows + (top - block.rows.start) * width
    }
}

/// Roughly, one thread's cycles for a product.
pub fn cycles<S>(scheme: &Scheme<S>, [m, n, k]: [usize; 3]) -> usize {
    let moved = (m + n)
        .saturating_mul(k)
        .saturating_mul(scheme.element_bytes)
        / 8;
    multiplying(scheme, [m, n, k])
        .saturating_add(moved)
        .saturating_add(m * n / 8)
}

fn multiplying<S>(scheme: &Scheme<S>, [m, n, k]: [usize; 3]) -> usize {
    let (n, in_a_cycle) = match scheme.tile_unit {
        Some(_) => (n.next_multiple_of(16), 12),
        None => (n, 2),
    };
    // Tiles one register high load more for each multiplication.
    let half_registers = (2 * m.div_ceil(scheme.lanes)).max(3);
    (half_registers * n).saturating_mul(scheme.steps(k)) / (2 * in_a_cycle)
}

/// Whether `C' = B' * A'` is less work. `b` is B transposed, and `c` counts its strides in elements.
pub fn prefers_transpose<S, D>(
    scheme: &Scheme<S>,
    a: &View<u8>,
    b: &View<u8>,
    c: &View<D>,
    threads: usize,
) -> bool {
    let size = scheme.element_bytes.cast_signed();
    let transposing = if scheme.group_bytes() < 4 { 40 } else { 6 };
    // The cycles for a cache line, if k is contiguous, if the other side is, and otherwise.
    let packing = |view: &View<u8>, [along, across]: [usize; 2]| {
        let each = match (view.col_stride == size, view.row_stride == size) {
            (true, _) => along,
            (_, true) => across,
            _ => 100,
        };
        (view.rows.saturating_mul(view.cols) / (CACHE_LINE / scheme.element_bytes))
            .saturating_mul(each)
    };
    let cost = |a: &View<u8>, b: &View<u8>, c_stride: isize| {
        let writing = if c_stride == 1 {
            0
        } else {
            a.rows * b.rows / 2
        };
        // Threads that have the same rows, or the same columns, each pack them.
        let (rows, cols) = (packing(a, [transposing, 3]), packing(b, [2, 10]));
        let repeated = |down: usize| {
            rows.saturating_mul(threads / down)
                .saturating_add(cols.saturating_mul(down))
        };
        let grids = (1..=threads).filter(|&down| threads.is_multiple_of(down));
        [grids.map(repeated).min().unwrap_or(0), writing]
            .into_iter()
            .fold(
                multiplying(scheme, [a.rows, b.rows, a.cols]),
                usize::saturating_add,
            )
    };
    cost(b, a, c.col_stride) < cost(a, b, c.row_stride)
}

impl<S: Scalar> Grouped<'_, S> {
    /// Roughly, the cycles of a part with so many rows, columns and steps, the packing of A included.
    pub(super) fn cycles(&self, [m, n, steps]: [usize; 3]) -> usize {
        let k = steps * self.scheme.group;
        let packing = match self.a {
            Wide::Plain(_) => (m * self.scheme.group_bytes()).saturating_mul(steps) / 10,
            Wide::Packed(_) => 0,
        };
        cycles(self.scheme, [m, n, k]).saturating_add(packing)
    }

    pub(super) fn plan(&self, part: &Part) -> Plan {
        let (scheme, size) = (self.scheme, self.scheme.element_bytes.cast_signed());
        let (m, n, k) = (part.rows.len(), part.cols.len(), part.steps.len());
        let (group_bytes, has_tiles) = (scheme.group_bytes(), scheme.tile_unit.is_some());
        let padded_rows = m.next_multiple_of(scheme.rows());
        let a_total = (padded_rows * group_bytes).saturating_mul(k);
        let b_total = (n * size_of::<S>()).saturating_mul(k);
        let total = a_total
            .saturating_add(b_total)
            .saturating_add(m * n * self.c.element_bytes);
        let is_streaming = n <= FEW_COLUMNS && m > n;
        // Zen fetches from its last cache by itself, as fast as registers can multiply.
        let has_quick_cache = !has_tiles && !is_intel();
        let mut looks_ahead = total
            > if has_quick_cache {
                4 * self.l2_bytes
            } else {
                self.l2_bytes / 2
            };

        // AMX reads B where it lies, if a copy would be read seldom or be hardly denser.
        let (b_stride, is_plain) = (
            self.b.row_stride.unsigned_abs(),
            matches!(self.a, Wide::Plain(_)),
        );
        let is_aligned = (self.b.start.addr() | b_stride).is_multiple_of(CACHE_LINE);
        // With many columns, it matters little that packed weights come from memory.
        let is_reused = is_plain || n >= 256;
        let is_dense = b_stride <= if is_reused { 4096 } else { 2048 };
        let b_in_place = has_tiles
            && self.b.col_stride == size
            && (m <= scheme.rows() || is_aligned && (is_dense || m <= 4 * scheme.rows()));

        // A strip of B takes half of the first-level cache or so, and a block of A a part of the second.
        let (mut steps, mut a_bytes) = match (has_tiles, is_reused) {
            // With a single block of A, B is read once, and comes from memory best in long runs.
            (false, _) if is_plain && has_quick_cache && m <= 8 * scheme.rows() && n > m => {
                let a_bytes = self.l2_bytes / 2;
                ((a_bytes / (padded_rows * group_bytes)).min(2048), a_bytes)
            }
            (false, _) => (2048 / size_of::<S>(), self.l2_bytes / 4),
            // One pass needs no sums in memory, which is worth a strip that overflows.
            (true, true) if k <= 512 => (512, self.l2_bytes / 8 * 3),
            (true, true) if k <= 1024 && b_in_place && is_dense => (1024, self.l2_bytes / 2),
            (true, _) if is_plain => (256, self.l2_bytes / 4),
            // Packed weights come from memory, and are fetched a block ahead.
            (true, _) => (if k <= 512 { 512 } else { 256 }, self.l2_bytes / 8),
        };
        let mut steps_ahead = 12;
        let kernel_fetches = scheme.lanes * group_bytes == CACHE_LINE;
        if has_quick_cache && kernel_fetches && !is_plain && n <= 2 * FEW_COLUMNS {
            // Packed weights then come fastest in one run, fetched far ahead.
            (steps, steps_ahead) = (1024, 64);
            (a_bytes, looks_ahead) = (self.l2_bytes / 2, false);
        } else if is_streaming && matches!(self.a, Wide::Plain(a) if a.col_stride != size) {
            // Long runs of its columns, which Intel's processors fetch best by themselves.
            steps = 64;
            looks_ahead &= !is_intel();
        } else if is_streaming {
            steps = if has_tiles { 256 } else { 128 };
            a_bytes = MOST_STREAMS * steps * scheme.rows() * group_bytes;
            // Fetching what is still there from the last call would cost a third of the speed.
            looks_ahead = total > self.l2_bytes / 4 * 5;
        } else if b_in_place && m <= 2 * scheme.rows() && n > m {
            // The rows of a strip are as many streams as the processor follows by itself.
            steps = steps.max(self.l2_bytes / 4 / (padded_rows * group_bytes));
            looks_ahead = false;
        }
        let steps = even_size(k, steps, STEPS_IN_A_LINE).next_multiple_of(STEPS_IN_A_LINE);
        let rows = fitting(a_bytes / group_bytes, steps, scheme.rows());
        let rows = even_size(padded_rows, rows, scheme.rows());

        let kept_bytes = KEPT_BYTES.min(8 * self.l2_bytes);
        let b_column = k.next_multiple_of(STEPS_IN_A_LINE) * size_of::<S>();
        let keeps_b = rows < m && !b_in_place && b_column * n.min(2 * scheme.cols()) <= kept_bytes;
        let mut cols = n;
        if steps < k {
            let sums_bytes = if has_tiles {
                self.l2_bytes / 2
            } else {
                (2 * self.l2_bytes).min(1 << 20)
            };
            cols = cols.min(fitting(sums_bytes / size_of::<S>(), rows, scheme.cols()));
        }
        if keeps_b {
            cols = cols.min(fitting(kept_bytes, b_column, scheme.cols()));
        }
        let cols = even_size(n, cols, scheme.cols());
        Plan {
            rows,
            cols,
            steps,
            keeps_a: cols < n && a_total <= kept_bytes,
            keeps_b,
            b_in_place,
            looks_ahead,
            is_streaming,
            // AMX waits for its stores, unless C is in the first-level cache.
            fetches_c: looks_ahead || has_tiles && self.c.direct.is_some() && m * n > 8192,
            steps_ahead,
        }
    }
}
