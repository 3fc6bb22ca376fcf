//! Kernels whose A keeps the width of its elements: the processor's dot products for bf16 and
//! bytes, and for every type the kernels that read packed weights.
//!
//! A step along k covers a group of elements. A lies in panels two registers wide, one step after
//! the other; for AMX, each register's half of a panel lies by itself. B lies in strips, cut along
//! k into blocks that hold one cache line of each column.
//! Both are padded along k with zeros. A kernel always computes whole registers, and may read as
//! many columns of B as it is wide, whatever they hold.

mod chores;
#[cfg(test)]
pub mod model;
mod pack;
mod registers;
mod rows;
mod table;
#[cfg(any(target_arch = "x86_64", test))]
mod tiles;

pub use chores::Chores;
pub use registers::TOP_BITS;
pub use rows::{BAND, Band, BandFn};
pub use table::{Schemes, byte_scheme};

use super::{Lookahead, SumKernels};
use crate::engine::View;

/// The most rows, and the most columns, in a tile.
pub const LARGEST_SIDE: usize = 32;
/// AMX loads each of a panel's two registers fastest from one piece of memory.
const RUNS_OF_A_TILED_PANEL: usize = 2;

/// One pass over one tile of C: `to = from + correction + A * B`.
pub struct Pass<'a, S> {
    /// A multiple of the scheme's unit.
    pub steps: usize,
    pub a: *const u8,
    /// From a panel to the next. Where it has two runs, the second begins halfway.
    pub panel_bytes: usize,
    pub b: *const u8,
    /// The bytes from a block of B to the next, and from a column to the next.
    pub b_block: usize,
    pub b_col: isize,
    /// Null for zeros. Its columns are a panel's width apart.
    pub from: *const S,
    /// A value for each row, or null.
    pub correction: *const S,
    pub to: *mut S,
    pub to_col: isize,
    /// Whether `to` is really bf16. That needs a scheme that `rounds`, and two registers.
    pub rounds: bool,
    /// How far ahead a kernel with registers of a cache line fetches A.
    pub steps_ahead: usize,
    /// For A, B and C. Each advances once for each block, but AMX fetches C among its chores.
    pub lookaheads: &'a [Lookahead; 3],
    pub chores: &'a Chores<S>,
}

pub type PassFn<S> = unsafe fn(&Pass<S>);

/// How one instruction set multiplies one pair of types. Its views of A and of B transposed count
/// rows and columns in elements, and strides in bytes.
pub struct Scheme<S: 'static> {
    pub sums: &'static SumKernels<S>,
    pub element_bytes: usize,
    /// The elements in a step.
    pub group: usize,
    /// Steps are padded to a multiple of this.
    pub step_unit: usize,
    /// The sums in a register.
    pub lanes: usize,
    /// Each width in columns, rising, with its kernels for one register and for two.
    pub passes: &'static [(usize, [PassFn<S>; 2])],
    /// Whether those can store their sums as bf16.
    pub rounds: bool,
    /// The kernels that read A's rows where they lie, by their columns less one. There may be none.
    pub bands: &'static [BandFn<S>],
    /// `(panels, bytes from one run to the next, padded steps, A)`.
    pub pack_a: unsafe fn(*mut u8, usize, usize, &View<u8>),
    /// `(strip, B transposed)`.
    pub pack_b: unsafe fn(*mut u8, &View<u8>),
    /// VNNI needs one operand signed and the other not. Where they are alike, packing moves B by
    /// 128, and this gives what undoes that: `(a value for each row, panel, steps)`.
    pub correct: Option<unsafe fn(*mut S, *const u8, usize)>,
    /// For AMX: the calls that claim and release its registers. Its kernels take any stride of B.
    pub tile_unit: Option<[unsafe fn(); 2]>,
}

impl<S> Scheme<S> {
    /// The rows of a panel.
    pub fn rows(&self) -> usize {
        2 * self.lanes
    }

    /// The runs of memory that a panel is split into.
    pub fn runs(&self) -> usize {
        if self.tile_unit.is_some() {
            RUNS_OF_A_TILED_PANEL
        } else {
            1
        }
    }

    /// The columns of a whole strip.
    pub fn cols(&self) -> usize {
        self.passes[self.passes.len() - 1].0
    }

    pub fn group_bytes(&self) -> usize {
        self.group * self.element_bytes
    }

    /// Whether the processor multiplies these narrow elements as they are.
    pub fn is_native(&self) -> bool {
        self.group > 1 && self.group_bytes() == size_of::<S>()
    }

    /// The padded steps that cover `k` elements.
    pub fn steps(&self, k: usize) -> usize {
        k.div_ceil(self.group).next_multiple_of(self.step_unit)
    }
}
