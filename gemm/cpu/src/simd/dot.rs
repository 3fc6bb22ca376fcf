//! The multiplying instructions, for operands that stay as narrow as they are stored.

use std::marker::PhantomData;

use super::{Vector, Widen, intrinsics};

/// Multiplies a register of A's groups by one lane of B, and adds each group's products to a sum.
/// A group is a few elements that follow each other along k.
pub trait Dot {
    type Sums: Vector;
    /// The bytes of one group of A.
    const GROUP_BYTES: usize = size_of::<<Self::Sums as Vector>::Scalar>();

    /// Whether it has an instruction that rounds sums to bf16.
    const ROUNDS: bool = false;

    /// Reads a group for each lane.
    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self::Sums {
        // SAFETY: the contracts are the same.
        unsafe { Self::Sums::load(from.cast()) }
    }

    unsafe fn mul_add(a: Self::Sums, b: Self::Sums, sum: Self::Sums) -> Self::Sums;

    /// Stores two registers as bf16, where [`Self::ROUNDS`].
    unsafe fn store_rounded(_sums: [Self::Sums; 2], _to: *mut u16) {
        unreachable!("these sums are not rounded in registers")
    }
}

/// For a processor without an instruction for `T`: groups of `GROUP` are widened as they are loaded.
pub struct Widening<V, T, const GROUP: usize>(PhantomData<(V, T)>);

impl<V: Widen<T>, T, const GROUP: usize> Dot for Widening<V, T, GROUP> {
    type Sums = V;
    const GROUP_BYTES: usize = GROUP * size_of::<T>();

    intrinsics! {
        fn load(from: *const u8) -> V { V::load_widened(from.cast()) }
        fn mul_add(a: V, b: V, sum: V) -> V { a.lane_mul_add(b, sum) }
    }
}

/// The eight tile registers of AMX, each 16 rows of 64 bytes, and one of its multiplications.
/// Strides are in bytes.
#[cfg(any(target_arch = "x86_64", test))]
pub trait TileUnit {
    /// Rounds a column of a whole tile's sums, where those are `f32`.
    unsafe fn round(sums: *const f32, to: *mut gemmsmith_gemm_core::bf16);
    /// Claims the registers for this thread.
    unsafe fn claim();
    /// Gives them back, so that a switch of threads need not save them.
    unsafe fn release();
    unsafe fn zero<const TILE: usize>();
    unsafe fn load<const TILE: usize>(from: *const u8, stride: isize);
    /// A load whose lines are not wanted again soon.
    unsafe fn stream<const TILE: usize>(from: *const u8, stride: isize);
    unsafe fn store<const TILE: usize>(to: *mut u8, stride: isize);
    /// Lane `j` of row `i` of `SUMS` gains, for each `k`, the products of group `k` of row `i` of
    /// `B` with group `j` of row `k` of `A`.
    unsafe fn mul_add<const SUMS: usize, const B: usize, const A: usize>();
}
