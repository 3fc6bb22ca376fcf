//! ## What it does
//! Reports a file that is not YAML in a folder of logic, such as `Equality` or `GridBased`, or beside
//! those. Git's own files, a README, a licence and `CMakeLists.txt` are left alone.
//!
//! ## Why
//! The build passes over it. It is either debris, such as an editor's backup, or logic that has lost its
//! extension and is missing from the library.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx942/GridBased/logic.yaml.orig
//! LibraryType: GridBased
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx942/GridBased/logic.yaml
//! LibraryType: GridBased
//! ```

use std::path::Path;

use gemmsmith_schema::yaml::Span;

use crate::facts::placement::{Placement, holds_type_folders, type_folder};
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule, is_lintable};

pub(super) const ABOUT: About =
    About::new("stray-file", "A file that is not YAML lies among logic");

/// Whether a file that a search finds has no business in its folder.
pub fn is_stray(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_expected = [".git", "README", "LICENSE", "CMakeLists"]
        .iter()
        .any(|start| name.starts_with(start))
        && !name.contains(".yaml");
    let is_near_type = path
        .ancestors()
        .skip(1)
        .take(2)
        .any(|folder| type_folder(folder).is_some());
    // `Range` and `Equality` are common names; a chip's folder above them is not.
    let is_among_logic = || {
        is_near_type && Placement::of(path).neighbourhood.is_some()
            || path.parent().is_some_and(holds_type_folders)
    };
    !is_expected && !is_lintable(path) && is_among_logic()
}

pub(crate) fn report(report: &mut Report<'_>) {
    let diagnosis = Diagnosis::warning(
        Rule::StrayFile,
        "a file that is not named `*.yaml` lies among logic",
    )
    .so("the build passes over it");
    report.add(Span::default(), diagnosis);
}
