//! Blocking and threading around the kernels.
//!
//! The unsafe functions here share one contract: every view is valid for the whole call, the
//! output is writable and apart from the inputs, and the sizes agree. An [`Engine`] is only made
//! for an instruction set that the processor has.

mod balanced;
mod blocked;
mod blocking;
mod complex;
mod crew;
mod float_mode;
pub mod grouped;
mod handover;
mod panels;
mod parallel;
mod placement;
pub mod pool;
pub mod process;
mod product;
mod scratch;
mod serial;
mod small;
mod triangular;
mod update;
mod view;

use std::ops::Range;

pub use panels::{Panels, Tiles};
pub use product::{Factor, Finish, Product};
pub use scratch::{Aligned, or_out_of_memory};
pub use small::{InPlace, is_small};
pub use triangular::{Triangular, TriangularOperation};
pub use update::{Operand, Update, real_sizes};
pub use view::{Half, View, stepped};

use crate::kernels::Kernels;
use crate::types::Input;

/// The kernels for inputs of type `T`, and what they may use of the machine.
#[derive(Clone, Copy)]
pub struct Engine<T: Input> {
    pub kernels: &'static Kernels<T>,
    pub threads: usize,
    pub l2_bytes: usize,
}

impl<T: Input> Engine<T> {
    fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }
}

/// `0..len` in pieces of `size`, the last one shorter.
#[inline]
pub fn pieces(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    let piece = move |start: usize| (start < len).then(|| start..len.min(start + size));
    std::iter::successors(piece(0), move |last| piece(last.end))
}

/// The same for any range.
#[inline]
pub fn within(range: &Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let start = range.start;
    pieces(range.len(), size).map(move |piece| start + piece.start..start + piece.end)
}

/// Share `number` of `0..len` cut into `count` nearly equal ones, at multiples of `unit`.
pub fn share(len: usize, unit: usize, count: usize, number: usize) -> Range<usize> {
    let units = len.div_ceil(unit);
    let start =
        |number: usize| len.min((units / count * number + number.min(units % count)) * unit);
    start(number)..start(number + 1)
}
