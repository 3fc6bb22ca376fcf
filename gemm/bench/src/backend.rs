//! What the harness asks of a back end.

use std::time::Duration;

use gemmsmith_gemm_core::{Problem, Result};

use crate::{HostBuffer, Operands};

/// An implementation that can be verified and timed.
pub trait Backend {
    /// The device, and the version of whatever library runs on it.
    fn description(&self) -> String;

    /// Does all that is not timed, such as allocating, uploading and compiling.
    ///
    /// The job keeps `copies` sets of the operands and takes the next one for each call, so that
    /// none is still in a cache. [`gemmsmith_gemm_core::Error::Unsupported`] skips the problem.
    fn prepare<'a>(
        &'a self,
        problem: &'a Problem,
        operands: &'a Operands,
        copies: usize,
    ) -> Result<Box<dyn Job + 'a>>;
}

/// One problem, ready to run on one back end.
pub trait Job {
    /// Sets the output to [`Operands::d`], runs one call, and returns the whole output buffer.
    fn output(&mut self) -> Result<HostBuffer>;

    /// Runs `calls` calls back to back and returns their total time: between two events on a GPU,
    /// by the host's clock on a CPU.
    fn time(&mut self, calls: usize) -> Result<Duration>;

    /// Ends this job's turn. Returns once nothing of it, such as a spinning thread, can slow the next.
    fn rest(&mut self) {}
}
