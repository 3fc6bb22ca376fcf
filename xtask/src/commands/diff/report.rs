//! The result of a comparison, as `--format json` prints it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gemmsmith_library::catalog::Summary;
use gemmsmith_library::diff::Diff;
use serde::Serialize;

use super::impact::report::Impact;

#[derive(Default, Serialize)]
pub struct Report {
    pub behaviour_changed: bool,
    pub type_repairs: BTreeMap<String, u64>,
    pub files_with_type_repairs: usize,
    /// The files in which more than types differ.
    pub files: Vec<FileReport>,
    /// Logic in which only the path does. That sets its turn in a build, and so who wins a tie.
    #[serde(skip)]
    pub moved: Vec<FileReport>,
    /// Why some files could not be compared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impact: Option<Impact>,
    /// How many of the errors are about a whole library's impact.
    #[serde(skip)]
    pub unknown_impacts: usize,
}

#[derive(Serialize)]
pub struct FileReport {
    pub path: String,
    pub moved_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copied_from: Option<String>,
    /// Whether a build passes over it now, if a move has changed that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<bool>,
    pub status: Status,
    /// For a changed file, or a copy against its original.
    pub changes: Option<Diff>,
    /// For an added or removed file.
    pub summary: Option<Summary>,
    /// The logic that names a custom kernel.
    #[serde(
        rename = "named_in",
        skip_serializing_if = "Vec::is_empty",
        serialize_with = "shown"
    )]
    pub users: Vec<PathBuf>,
    #[serde(skip)]
    pub content: Content,
    /// Its name on each side that has it.
    #[serde(skip)]
    pub names: [Option<PathBuf>; 2],
}

/// The header values of a code object are its kernels, and those of an overlay its defaults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Logic,
    Library,
    CodeObject,
    CustomKernel,
    Overlay,
    Other,
}

fn shown<S: serde::Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}

impl FileReport {
    pub fn new(path: &str, content: Content, status: Status, changes: Option<Diff>) -> Self {
        Self {
            path: path.to_owned(),
            moved_from: None,
            copied_from: None,
            left_out: None,
            status,
            changes,
            summary: None,
            users: Vec::new(),
            content,
            names: [None, None],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
}

impl Report {
    /// A file that differs and cannot be read must not pass for one that behaves as before.
    pub fn add_failure(&mut self, error: String) {
        self.behaviour_changed = true;
        self.errors.push(error);
    }

    pub fn add(&mut self, file: FileReport) {
        if let Some(diff) = &file.changes {
            self.files_with_type_repairs += usize::from(!diff.type_repairs.is_empty());
            for (conversion, count) in &diff.type_repairs {
                *self.type_repairs.entry(conversion.clone()).or_default() += count;
            }
        }
        let changes = (file.changes.as_ref()).filter(|_| file.status == Status::Changed);
        let changes = changes.filter(|_| file.left_out.is_none());
        self.behaviour_changed |= changes.is_none_or(Diff::changes_behaviour);
        if changes.is_none_or(Diff::has_changes) {
            self.files.push(file);
        } else if file.content == Content::Logic && file.moved_from.is_some() {
            self.moved.push(file);
        }
    }
}
