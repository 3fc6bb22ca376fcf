//! The last step of `all`: one GEMM through the whole chain.

use std::io::{self, Write};

use gemmsmith_gemm::bench::{Average, Timer, Verdict};
use gemmsmith_gemm::gpu::Device;
use gemmsmith_gemm::gpu::check::Case;
use gemmsmith_gemm::{DataType, Error, GemmProblem, Problem, Transpose};
use gemmsmith_kernels_sys::{Arch, Matrix};
use gemmsmith_xtask_core::Outcome;

/// Runs a bf16 product on the kernel that the project's library picks, and verifies it.
pub fn verified_gemm() -> anyhow::Result<Outcome> {
    let device = Device::first().or_else(|reason| {
        eprintln!("{reason}");
        Device::emulated(Arch::first_with(Matrix::Cdna3)?.name())
    })?;
    let side = if device.is_emulated() { 256 } else { 4096 };
    let gemm = GemmProblem::new(
        [side; 3],
        [Transpose::Yes, Transpose::No],
        DataType::BF16,
        DataType::BF16,
    );
    let kernel = device.choice(&gemm)?.kernel;
    let stream = device.stream()?;

    let result = if device.is_emulated() {
        match Case::dispatched(gemm).run(&stream) {
            Ok(()) => Ok("verified".into()),
            Err(Error::Device(fault)) => Err(fault),
            Err(error) => return Err(error.into()),
        }
    } else {
        let problem = Problem::from(gemm);
        match Timer::default().run(&problem, &[&stream])?.remove(0) {
            Verdict::Timed(samples) => Ok(format!(
                "verified, {:.0} TFLOP/s",
                problem.flops() / samples.average(Average::Median) / 1e12
            )),
            Verdict::Wrong(mismatch) => Err(format!("wrong result: {mismatch}")),
            Verdict::Skipped(reason) => Err(reason),
        }
    };
    let (Ok(text) | Err(text)) = &result;
    writeln!(
        io::stdout(),
        "bf16 {side} x {side} x {side} with {kernel} on {device}: {text}"
    )?;
    Ok(Outcome::passed_if(result.is_ok()))
}
