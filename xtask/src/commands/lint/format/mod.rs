//! The ways to print findings, one in each file.

mod concise;
mod json;
mod patch;
mod text;

use std::io::{self, Write};

use super::Checked;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    /// Source excerpts, with repeats grouped
    #[default]
    Text,
    /// A line for each finding
    Concise,
    /// One array with an object for each finding
    Json,
}

pub(super) trait Printer {
    /// Takes each file in turn.
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()>;

    fn finish(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

impl Format {
    pub(super) fn printer(self) -> Box<dyn Printer> {
        match self {
            Self::Text => Box::<text::Text>::default(),
            Self::Concise => Box::new(concise::Concise),
            Self::Json => Box::<json::Json>::default(),
        }
    }
}

pub(super) fn patch() -> Box<dyn Printer> {
    Box::new(patch::Patch)
}

/// A path that cannot break a line or steer a terminal.
fn printable(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}
