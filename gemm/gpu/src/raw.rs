//! What lies beneath the safe API. These are functions, since methods would be public in
//! `gemmsmith-gemm`.

use gemmsmith_gemm_core::Result;
use gemmsmith_kernels_sys::{self as sys, RawGemm, Solution};

pub use crate::dispatch::{shipped_solutions, wire_type};
use crate::{Device, Stream};

/// The runtime's device.
pub fn device(device: &Device) -> &sys::Device {
    &device.raw
}

/// The runtime's stream.
pub fn stream(stream: &Stream) -> &sys::Stream {
    &stream.raw
}

/// The solution that a device's libraries pick for a normalised problem.
pub fn solution(device: &Device, gemm: &RawGemm) -> Result<Solution> {
    Ok(device.dispatcher.choose(gemm)?.solution)
}

/// Queues a GEMM with that solution.
///
/// # Safety
/// As for [`sys::Stream::gemm`].
#[allow(unsafe_code)]
pub unsafe fn dispatch(stream: &Stream, gemm: &RawGemm) -> Result<()> {
    let gemm = gemm.normalised(stream.device.raw.arch())?;
    if gemm.is_empty() {
        return Ok(());
    }
    let solution = solution(&stream.device, &gemm)?;
    // SAFETY: the caller vouches for the same.
    unsafe { stream.raw.gemm(&solution, &gemm) }
}
