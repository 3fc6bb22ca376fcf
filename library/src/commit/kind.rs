//! Telling whether a file is of the sort that a command writes.

use std::io;
use std::path::Path;

use gemmsmith_schema::{File, yaml};

use crate::read_source;

/// A sort of file, known by its content. A file is only replaced by one of its own kind.
#[derive(Clone, Copy)]
pub struct Kind {
    name: &'static str,
    recognises: Option<fn(&[u8]) -> bool>,
}

impl Kind {
    /// For a name that gemmsmith chose, not the user: whatever has that name is its own, even if
    /// it is damaged.
    pub const ANY: Self = Self {
        name: "",
        recognises: None,
    };

    /// Library logic, in either layout.
    pub const LOGIC: Self = Self::new("library logic", |bytes| {
        let file = yaml::decode(bytes).and_then(File::yaml);
        file.is_ok_and(|file| file.kind.is_logic())
    });

    /// `name` completes "it is not ...".
    pub const fn new(name: &'static str, recognises: fn(&[u8]) -> bool) -> Self {
        Self {
            name,
            recognises: Some(recognises),
        }
    }

    /// Whether `bytes` are a file of this kind.
    pub fn recognises(self, bytes: &[u8]) -> bool {
        self.recognises.is_none_or(|recognises| recognises(bytes))
    }

    /// Refuses a file of another kind at `path`. An empty one has nothing to lose.
    pub(super) fn check_existing(self, path: &Path) -> io::Result<()> {
        if self.recognises.is_none() || !path.exists() {
            return Ok(());
        }
        let bytes = read_source(path)?;
        if bytes.trim_ascii().is_empty() || self.recognises(&bytes) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "it is not {}; remove it first, or name another file",
            self.name
        )))
    }

    pub(super) fn check_result(self, bytes: &[u8]) -> io::Result<()> {
        if self.recognises(bytes) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "the result would not be read as {}",
            self.name
        )))
    }
}
