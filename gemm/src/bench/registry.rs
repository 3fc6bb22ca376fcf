//! Back ends by name.

use super::Backend;
use super::host::OpenBlasBackend;
use crate::cpu::{Cpu, Isa};
use crate::gpu::Device;
use crate::gpu::bench::CublasBackend;
use crate::{Error, Result};

/// The names that [`open_backend`] knows.
pub const BACKENDS: &[&str] = &["cpu", "hip", "cuda", "openblas", "cublas"];

/// Where a back end runs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BackendOptions {
    /// Threads of a CPU back end; by default one for each core.
    pub threads: Option<usize>,
    /// The kernels of the back end `cpu`; by default the best that the processor runs.
    pub isa: Option<Isa>,
    /// The ordinal of a GPU back end's device.
    pub device: usize,
}

/// Opens a back end. One whose device or library is absent gives [`Error::Unavailable`].
pub fn open_backend(name: &str, options: &BackendOptions) -> Result<Box<dyn Backend>> {
    let threads = options.threads.unwrap_or(Cpu::new().threads());
    match name {
        "cpu" => Ok(Box::new(
            Cpu::new()
                .with_threads(threads)
                .with_isa(options.isa.unwrap_or_else(Isa::best))?,
        )),
        "hip" => Ok(Box::new(Device::hip(options.device)?.stream()?)),
        "cuda" => Ok(Box::new(Device::cuda(options.device)?.stream()?)),
        "cublas" => Ok(Box::new(CublasBackend::open(options.device)?)),
        "openblas" => Ok(Box::new(OpenBlasBackend::open(threads)?)),
        _ => Err(Error::InvalidArgument(format!(
            "unknown back end `{name}`; the back ends are {}",
            BACKENDS.join(", ")
        ))),
    }
}
