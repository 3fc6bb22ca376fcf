//! Extra memory is bounded by the block sizes. This has a process to itself, as it counts every allocation.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gemmsmith_gemm_core::{Diagonal, Epilogue, MatMut, MatRef, Result, Side, Triangle, bf16};
use gemmsmith_gemm_cpu::Cpu;

struct Counting;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(
            LIVE.fetch_add(layout.size(), Relaxed) + layout.size(),
            Relaxed,
        );
        // SAFETY: the contracts are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the contracts are the same.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_thread_needs_a_few_mebibytes_whatever_the_problem() -> Result<()> {
    // The largest matrices have 64 MiB each.
    const LEN: usize = 1 << 24;
    let (cpu, input, mut output) = (Cpu::new().with_threads(1), vec![0f32; LEN], vec![0f32; LEN]);
    let (narrow_input, mut narrow_output) = (vec![bf16::ZERO; LEN], vec![bf16::ZERO; LEN]);
    let before = LIVE.load(Relaxed);
    PEAK.store(before, Relaxed);

    for [m, n, k] in [
        [4096, 4096, 8],
        [4096, 8, 4096],
        [8, 4096, 4096],
        [2, 2, LEN / 2],
        [LEN / 8, 2, 8],
        [128, 8192, 1024],
    ] {
        let (a, b) = (
            MatRef::row_major(&input, m, k)?,
            MatRef::row_major(&input, k, n)?,
        );
        cpu.gemm(
            MatMut::col_major(&mut output, m, n)?,
            a,
            b,
            &Epilogue::default(),
        )?;
        let (a, b) = (
            MatRef::col_major(&narrow_input, m, k)?,
            MatRef::col_major(&narrow_input, k, n)?,
        );
        cpu.gemm(
            MatMut::col_major(&mut narrow_output, m, n)?,
            a,
            b,
            &Epilogue::default(),
        )?;
    }
    let (side, triangle, diagonal) = (Side::Left, Triangle::Lower, Diagonal::Unit);
    for [m, n] in [[4096, 16], [72, LEN / 128]] {
        let (square, oblong) = (
            MatRef::col_major(&input, m, m)?,
            MatRef::col_major(&input, m, n)?,
        );
        cpu.syr2k(
            MatMut::col_major(&mut output, m, m)?,
            oblong,
            oblong,
            triangle,
            1.0,
            0.0,
        )?;
        let mut b = MatMut::col_major(&mut output, m, n)?;
        cpu.symm(b.reborrow(), square, oblong, side, triangle, 1.0, 0.0)?;
        cpu.trmm(b.reborrow(), square, side, triangle, diagonal, 1.0)?;
        cpu.trsm(b, square, side, triangle, diagonal, 1.0)?;
    }

    let extra = PEAK.load(Relaxed) - before;
    assert!((1..16 << 20).contains(&extra), "{extra} bytes");
    Ok(())
}
