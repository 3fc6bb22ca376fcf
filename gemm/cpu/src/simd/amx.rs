//! Intel's tile registers. Stable Rust has no intrinsics for them.

use std::arch::asm;
use std::arch::x86_64::__cpuid_count;
use std::sync::LazyLock;

use gemmsmith_gemm_core::bf16;

use super::avx512::{self, F32};
use super::{Dot, TileUnit, Vector, intrinsics};

/// Whether the processor has tiles for bf16 and bytes, and the system can save them.
pub fn is_present() -> bool {
    const TILE_BF16_AND_INT8: u32 = 1 << 22 | 1 << 24 | 1 << 25;
    const GET_SUPPORTED: usize = 0x1021;
    static PRESENT: LazyLock<bool> = LazyLock::new(|| {
        let mut supported = 0_u64;
        __cpuid_count(7, 0).edx & TILE_BF16_AND_INT8 == TILE_BF16_AND_INT8
            // SAFETY: this request writes one u64.
            && unsafe { arch_prctl(GET_SUPPORTED, (&raw mut supported).expose_provenance()) }
            && supported >> TILE_DATA & 1 == 1
    });
    *PRESENT
}

/// Asks Linux, once, to let this process use them. That makes its signal frames 8 KiB larger, so
/// it waits for the first product that needs tiles. A small signal stack makes Linux refuse.
pub fn is_permitted() -> bool {
    const REQUEST_PERMISSION: usize = 0x1023;
    static PERMITTED: LazyLock<bool> = LazyLock::new(|| {
        // SAFETY: this request touches no memory.
        unsafe { arch_prctl(REQUEST_PERMISSION, TILE_DATA) }
    });
    *PERMITTED
}

/// The tiles' number among the parts of the processor's state.
const TILE_DATA: usize = 18;

/// Whether the request succeeded.
unsafe fn arch_prctl(request: usize, argument: usize) -> bool {
    const NUMBER: usize = 158;
    if cfg!(not(target_os = "linux")) {
        return false;
    }
    let status: usize;
    // SAFETY: the caller answers for the argument, and the registers are those of Linux's calls.
    unsafe {
        asm!("syscall", inlateout("rax") NUMBER => status, in("rdi") request, in("rsi") argument,
            lateout("rcx") _, lateout("r11") _, options(nostack));
    }
    status == 0
}

/// Palette 1, with eight tiles of the full size.
#[repr(C, align(64))]
struct Shapes {
    palette: [u8; 16],
    bytes: [[u16; 8]; 2],
    rows: [[u8; 8]; 2],
}

static SHAPES: Shapes = Shapes {
    palette: 1_u128.to_le_bytes(),
    bytes: [[64; 8], [0; 8]],
    rows: [[16; 8], [0; 8]],
};

macro_rules! units {
    ($($(#[$doc:meta])* $name:ident: $instruction:literal;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl TileUnit for $name {
            intrinsics! {
                fn round(sums: *const f32, to: *mut bf16) { avx512::Halves::store_rounded([F32::load(sums), F32::load(sums.add(F32::LANES))], to.cast()) }
                fn claim() { asm!("ldtilecfg [{}]", in(reg) &raw const SHAPES, options(readonly, nostack, preserves_flags)) }
                fn release() { asm!("tilerelease", options(nomem, nostack, preserves_flags)) }
                fn zero[const TILE: usize]() { asm!("tilezero tmm{}", const TILE, options(nomem, nostack, preserves_flags)) }
                fn load[const TILE: usize](from: *const u8, stride: isize) {
                    asm!("tileloadd tmm{}, [{} + {}]", const TILE, in(reg) from, in(reg) stride, options(readonly, nostack, preserves_flags))
                }
                fn stream[const TILE: usize](from: *const u8, stride: isize) {
                    asm!("tileloaddt1 tmm{}, [{} + {}]", const TILE, in(reg) from, in(reg) stride, options(readonly, nostack, preserves_flags))
                }
                fn store[const TILE: usize](to: *mut u8, stride: isize) {
                    asm!("tilestored [{} + {}], tmm{}", in(reg) to, in(reg) stride, const TILE, options(nostack, preserves_flags))
                }
                fn mul_add[const SUMS: usize, const B: usize, const A: usize]() {
                    asm!(concat!($instruction, " tmm{}, tmm{}, tmm{}"), const SUMS, const B, const A, options(nomem, nostack, preserves_flags))
                }
            }
        }
    )*};
}

// The instructions name B's sign first.
units! {
    Halves: "tdpbf16ps";
    /// A and B are `i8`.
    SignedBySigned: "tdpbssd";
    /// A is `i8`, and B `u8`.
    SignedByUnsigned: "tdpbusd";
    UnsignedBySigned: "tdpbsud";
    UnsignedByUnsigned: "tdpbuud";
}
