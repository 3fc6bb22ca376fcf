//! Back ends by name.

use super::Backend;
use super::host::OpenBlasBackend;
use crate::{Error, Result};

/// The names that [`open_backend`] knows.
pub const BACKENDS: &[&str] = &["cpu", "hip", "cuda", "openblas", "cublas"];

/// Where a back end runs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BackendOptions {
    /// Threads of a CPU back end; by default one for each core.
    pub threads: Option<usize>,
    /// The ordinal of a GPU back end's device.
    pub device: usize,
}

/// Opens a back end. One whose device or library is absent gives [`Error::Unavailable`].
pub fn open_backend(name: &str, options: &BackendOptions) -> Result<Box<dyn Backend>> {
    let threads = options
        .threads
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    match name {
        "openblas" => Ok(Box::new(OpenBlasBackend::open(threads)?)),
        _ => Err(Error::InvalidArgument(format!(
            "unknown back end `{name}`; the back ends are {}",
            BACKENDS.join(", ")
        ))),
    }
}
