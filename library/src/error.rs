//! Errors that name a file.

use std::fmt;
use std::path::{Path, PathBuf};

use gemmsmith_schema::yaml::{self, Lines, Position};

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The place in it, if one is to blame.
    pub position: Option<Position>,
    /// The cause.
    pub message: String,
}

impl Error {
    /// An error about the whole of a file.
    pub fn about(path: &Path, cause: impl fmt::Display) -> Self {
        Self {
            path: path.to_owned(),
            position: None,
            message: cause.to_string(),
        }
    }

    /// An error at a place in `bytes`, which are those of `path`.
    pub fn within(path: &Path, bytes: &[u8], error: yaml::Error) -> Self {
        let position = Lines::new(bytes).position(error.span.start());
        Self {
            path: path.to_owned(),
            position: Some(position),
            message: error.message,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(Position { line, column }) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.message)
    }
}
