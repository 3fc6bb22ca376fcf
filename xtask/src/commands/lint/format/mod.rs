//! The ways to print findings, one in each file.

mod concise;
mod github;
mod json;
mod junit;
mod patch;
mod sarif;
mod statistics;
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
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, with a suite for each file
    Junit,
}

pub(super) trait Printer {
    /// Takes each file in turn. One with findings of the rules across files comes again at the end.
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
            Self::Sarif => Box::<sarif::Sarif>::default(),
            Self::Github => Box::new(github::Github),
            Self::Junit => Box::<junit::Junit>::default(),
        }
    }
}

pub(super) fn statistics(format: Format) -> anyhow::Result<Box<dyn Printer>> {
    match format {
        Format::Text | Format::Concise => Ok(Box::<statistics::Statistics>::default()),
        Format::Json => Ok(Box::new(statistics::Statistics::as_json())),
        _ => anyhow::bail!("`--statistics` is printed as text or as JSON"),
    }
}

pub(super) fn patch() -> Box<dyn Printer> {
    Box::new(patch::Patch)
}

/// A path that cannot break a line or steer a terminal.
fn printable(path: &std::path::Path) -> String {
    crate::wording::printable(&path.to_string_lossy())
}
