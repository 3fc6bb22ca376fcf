//! Reading YAML into a flat tree with byte spans.
//!
//! A scanner handles the regular YAML that programs write. Whatever it is not sure of, errors
//! included, goes to a general parser. Both build the same [`Document`].

mod document;
mod general;
mod node;
mod scalar;
mod scanner;
mod shared;
mod text;

pub use document::{Document, Span};
pub use node::{Entries, Items, Node};
pub use scalar::{Dialect, Scalar};
pub(crate) use shared::{Entry, Shared};
pub use text::{Lines, Position, begins_line, decode, decode_unmarked, unmarked};

/// The largest file that is read: 2 GiB.
pub const MAX_BYTES: usize = 1 << 31;
/// The deepest nesting that is read, counted through aliases.
pub const MAX_DEPTH: usize = 128;
/// The most nodes that aliases may stand for in one file. Each 256 bytes of a scalar count as one.
pub const MAX_ALIASED_NODES: u64 = 1_000_000;

/// Something wrong at a place in a text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Where it is.
    pub span: Span,
    /// What it is.
    pub message: String,
    /// Why the text cannot be used.
    pub kind: ErrorKind,
}

/// Why a text cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// It is not YAML.
    Syntax,
    /// It may be, but passes one of the limits.
    Limit,
    /// It is not what its reader needs.
    Content,
}

impl Error {
    /// An error at `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            kind: ErrorKind::Content,
        }
    }

    pub(crate) fn syntax(span: Span, cause: impl std::fmt::Display) -> Self {
        Self {
            kind: ErrorKind::Syntax,
            ..Self::new(span, format!("invalid YAML: {cause}"))
        }
    }

    fn limit(span: Span, message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Limit,
            ..Self::new(span, message)
        }
    }
}
