//! Why a kernel could not be built or run.

/// The result of any call of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a kernel could not be built or run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device or the kernel cannot do this.
    #[error("not supported: {0}")]
    Unsupported(String),
    /// A device, driver or compiler is absent. The text says what to do.
    #[error("{0}")]
    Unavailable(String),
    /// The device has too little free memory.
    #[error("out of memory: {0}")]
    OutOfMemory(String),
    /// A device, driver or compiler reported a failure.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// For `map_err`: a failure while doing `what`.
    pub(crate) fn during<E: std::fmt::Display>(what: &str) -> impl Fn(E) -> Self {
        move |cause| Self::Failed(format!("cannot {what}: {cause}"))
    }
}
