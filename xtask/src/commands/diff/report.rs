//! The result of a comparison, as `--format json` prints it.

use std::collections::BTreeMap;

use gemmsmith_library::Error;
use gemmsmith_library::catalog::Summary;
use gemmsmith_library::diff::Diff;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Report {
    pub behaviour_changed: bool,
    pub type_repairs: BTreeMap<String, u64>,
    pub files_with_type_repairs: usize,
    /// The files in which more than types differ.
    pub files: Vec<FileReport>,
    /// Why some files could not be compared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
}

#[derive(Serialize)]
pub struct FileReport {
    pub path: String,
    pub moved_from: Option<String>,
    pub status: Status,
    /// For a changed file.
    pub changes: Option<Diff>,
    /// For an added or removed file.
    pub summary: Option<Summary>,
    /// Its header values are then its kernels.
    #[serde(skip)]
    pub is_code_object: bool,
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
    pub fn add_failure(&mut self, error: &Error) {
        self.behaviour_changed = true;
        self.errors.push(error.to_string());
    }

    pub fn add(&mut self, file: Option<FileReport>) {
        let Some(file) = file else { return };
        if let Some(diff) = &file.changes {
            self.files_with_type_repairs += usize::from(!diff.type_repairs.is_empty());
            for (conversion, count) in &diff.type_repairs {
                *self.type_repairs.entry(conversion.clone()).or_default() += count;
            }
        }
        self.behaviour_changed |= file.changes.as_ref().is_none_or(Diff::changes_behaviour);
        if file.changes.as_ref().is_none_or(Diff::has_changes) {
            self.files.push(file);
        }
    }
}
