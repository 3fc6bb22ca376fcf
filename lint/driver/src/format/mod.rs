//! The ways to print findings, one in each file.

mod concise;
mod fold;
mod github;
mod json;
mod junit;
mod patch;
mod sarif;
mod statistics;
mod text;

use std::io::{self, Write};

use crate::check::Checked;

/// What a run writes.
#[derive(Clone, Copy)]
pub enum Output {
    /// Source excerpts, with repeats grouped.
    Text {
        /// Whether they have a terminal's colours.
        is_coloured: bool,
    },
    /// A line for each finding.
    Concise,
    /// One array with an object for each finding.
    Json,
    /// SARIF 2.1.0.
    Sarif,
    /// Annotations for GitHub Actions.
    Github {
        /// The most that are written.
        limit: usize,
    },
    /// JUnit XML.
    Junit,
    /// A table of how many findings each rule has.
    Statistics,
    /// That table as JSON.
    JsonStatistics,
    /// The repairs of [`Repairs::Show`](crate::Repairs::Show).
    Patch,
}

pub(crate) trait Printer {
    /// Takes each file in turn. One with findings of the rules across files comes again at the end.
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()>;

    fn finish(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

impl Output {
    pub(crate) fn printer(self) -> Box<dyn Printer> {
        match self {
            Self::Text { is_coloured } => Box::new(text::Text::new(is_coloured)),
            Self::Concise => Box::new(concise::Concise),
            Self::Json => Box::<json::Json>::default(),
            Self::Sarif => Box::<sarif::Sarif>::default(),
            Self::Github { limit } => Box::new(github::Github::new(limit)),
            Self::Junit => Box::<junit::Junit>::default(),
            Self::Statistics => Box::<statistics::Statistics>::default(),
            Self::JsonStatistics => Box::new(statistics::Statistics::as_json()),
            Self::Patch => Box::new(patch::Patch),
        }
    }
}

/// A path that cannot break a line or steer a terminal.
fn printable(path: &std::path::Path) -> String {
    gemmsmith_text::printable(&path.to_string_lossy())
}
