//! Why a call did nothing.

/// The result of a call to any back end.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call did nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operands' sizes do not fit each other.
    #[error("shapes disagree: {0}")]
    ShapeMismatch(String),
    /// A buffer ends before the matrix that it should hold.
    #[error("the buffer holds {actual} elements, but the matrix needs {needed}")]
    ShortBuffer {
        /// Elements from the matrix's first to its last.
        needed: usize,
        /// Elements in the buffer.
        actual: usize,
    },
    /// A size cannot be addressed.
    #[error("the matrix's size overflows the address space")]
    SizeOverflow,
    /// An argument makes no sense, such as a leading dimension shorter than a column.
    #[error("{0}")]
    InvalidArgument(String),
    /// The request is valid, but this back end cannot serve it.
    #[error("not supported: {0}")]
    Unsupported(String),
    /// A device, driver, library or instruction set is absent. The text says what to do.
    #[error("{0}")]
    Unavailable(String),
    /// An allocation failed, or would.
    #[error("out of memory: {0}")]
    OutOfMemory(String),
    /// A device, driver or compiler reported a failure.
    #[error("{0}")]
    Device(String),
}
