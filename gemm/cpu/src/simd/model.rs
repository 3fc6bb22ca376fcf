//! The dot products of AVX-512 and AMX in plain Rust, as Intel's manual defines them, so that any
//! machine tests the kernels and layouts that are built on them.

use std::cell::RefCell;
use std::marker::PhantomData;

use gemmsmith_gemm_core::bf16;

use super::portable::Lanes;
use super::{Dot, TileUnit, Vector, intrinsics};
use crate::types::Scalar;

/// What one instruction does to one lane.
pub trait Rule {
    type Sum: Scalar;
    fn apply(a: [u8; 4], b: [u8; 4], sum: Self::Sum) -> Self::Sum;
}

pub struct Halves;

impl Rule for Halves {
    type Sum = f32;

    fn apply(a: [u8; 4], b: [u8; 4], sum: f32) -> f32 {
        let flush = |x: f32| if x.is_subnormal() { 0.0 } else { x };
        let half = |x: [u8; 4], at: usize| flush(f32::from_le_bytes([0, 0, x[at], x[at + 1]]));
        // The product of two is exact, so only the sum is rounded.
        let upper = flush(flush(sum) + half(a, 2) * half(b, 2));
        flush(upper + half(a, 0) * half(b, 0))
    }
}

pub struct Bytes<const A_SIGNED: bool, const B_SIGNED: bool>;

impl<const A_SIGNED: bool, const B_SIGNED: bool> Rule for Bytes<A_SIGNED, B_SIGNED> {
    type Sum = i32;

    fn apply(a: [u8; 4], b: [u8; 4], sum: i32) -> i32 {
        let value = |byte: u8, signed| i32::from(byte) - if signed && byte > 127 { 256 } else { 0 };
        (0..4).fold(sum, |sum, at| {
            sum.wrapping_add(value(a[at], A_SIGNED) * value(b[at], B_SIGNED))
        })
    }
}

fn bytes<S: Scalar>(lane: S) -> [u8; 4] {
    bytemuck::cast(lane)
}

/// Registers of `N` lanes.
pub struct Registers<R, const N: usize>(PhantomData<R>);

impl<R: Rule, const N: usize> Dot for Registers<R, N> {
    type Sums = Lanes<R::Sum, N>;

    // Inlined, it would be unrolled many times over, and take long to compile.
    #[inline(never)]
    unsafe fn mul_add(a: Self::Sums, b: Self::Sums, sum: Self::Sums) -> Self::Sums {
        let lanes: [R::Sum; N] =
            std::array::from_fn(|at| R::apply(bytes(a.0[at]), bytes(b.0[at]), sum.0[at]));
        // SAFETY: there are `N` lanes.
        unsafe { Lanes::load(lanes.as_ptr()) }
    }
}

type Tile = [[[u8; 4]; 16]; 16];

thread_local! {
    static TILES: RefCell<Option<[Tile; 8]>> = const { RefCell::new(None) };
}

#[inline(never)]
fn with_tiles(action: &dyn Fn(&mut [Tile; 8])) {
    TILES.with_borrow_mut(|tiles| action(tiles.as_mut().expect("the tiles were not claimed")));
}

pub struct Tiles<R>(PhantomData<R>);

impl<R: Rule> TileUnit for Tiles<R> {
    intrinsics! {
        fn round(sums: *const f32, to: *mut bf16) { (0..32).for_each(|row| *to.add(row) = bf16::from_f32(*sums.add(row))) }
        fn claim() { assert!(TILES.replace(Some(Default::default())).is_none(), "the tiles were not released") }
        fn release() { TILES.set(None) }
        fn zero[const TILE: usize]() { with_tiles(&|tiles| tiles[TILE] = Tile::default()) }
        fn load[const TILE: usize](from: *const u8, stride: isize) {
            with_tiles(&|tiles| (0..).zip(&mut tiles[TILE]).for_each(|(at, row)| *row = *from.offset(at * stride).cast()))
        }
        fn stream[const TILE: usize](from: *const u8, stride: isize) { Self::load::<TILE>(from, stride) }
        fn store[const TILE: usize](to: *mut u8, stride: isize) {
            with_tiles(&|tiles| (0..).zip(tiles[TILE]).for_each(|(at, row)| *to.offset(at * stride).cast() = row))
        }
        fn mul_add[const SUMS: usize, const B: usize, const A: usize]() { with_tiles(&|tiles| multiply::<R>(tiles, [SUMS, B, A])) }
    }
}

#[inline(never)]
fn multiply<R: Rule>(tiles: &mut [Tile; 8], [sums, b, a]: [usize; 3]) {
    let (a, b) = (tiles[a], tiles[b]);
    for (sums, b) in tiles[sums].iter_mut().zip(b) {
        for (a, b) in a.iter().zip(b) {
            for (sum, &a) in sums.iter_mut().zip(a) {
                *sum = bytes(R::apply(a, b, bytemuck::cast(*sum)));
            }
        }
    }
}
