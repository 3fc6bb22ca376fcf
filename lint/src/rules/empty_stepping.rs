//! ## What it does
//! Reports a folder `gfx1250v0` that lies beside the folder `gfx1250` and holds no YAML file.
//!
//! ## Why
//! A build for that stepping takes only the logic of its folder. It succeeds, and writes a library without
//! solutions.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx1250/GridBased/logic.yaml
//! ScheduleName: gfx1250
//! ArchitectureName: gfx1250
//! ```
//! ```yaml
//! # gfx1250v0/README
//! Logic for the first stepping goes here.
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx1250/GridBased/logic.yaml
//! ScheduleName: gfx1250
//! ArchitectureName: gfx1250
//! ```
//! ```yaml,logic
//! # gfx1250v0/GridBased/logic.yaml
//! ScheduleName: gfx1250v0
//! ArchitectureName: gfx1250
//! ```

use std::collections::HashSet;
use std::path::Path;

use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Role, Rule, is_yaml};

pub(super) const ABOUT: About = About::new(
    "empty-stepping",
    "The folder of a chip's stepping holds no logic",
);

/// A variant, a library type and its subfolder.
const LEVELS: usize = 3;

/// `members` share an architecture.
pub(crate) fn check(members: &[&Member], report: &mut TreeReport<'_>) {
    let mut seen = HashSet::new();
    for member in members.iter().filter(|member| member.role == Role::Found) {
        let (Some((_, span)), Some(folder)) = (
            &member.facts.header.architecture,
            &member.placement.neighbourhood,
        ) else {
            continue;
        };
        let first = member
            .facts
            .header
            .architecture()
            .and_then(|target| target.first_stepping);
        let Some(first) = first.filter(|_| seen.insert(folder)) else {
            continue;
        };
        let stepping = folder.with_file_name(first);
        if stepping.is_dir() && !holds_yaml(&stepping, LEVELS) {
            let diagnosis = Diagnosis::error(
                Rule::EmptyStepping,
                format!("the folder `{first}` beside this logic's holds none"),
            )
            .so("a build for that stepping writes a library without solutions");
            report.add(member, *span, diagnosis);
        }
    }
}

fn holds_yaml(folder: &Path, levels: usize) -> bool {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .any(|path| is_yaml(&path) || levels > 0 && holds_yaml(&path, levels - 1))
}
