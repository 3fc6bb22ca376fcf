//! ## What it does
//! Reports two files of rocBLAS's logic that build into one table and cannot share it: they name
//! different distances, or have decision trees for the same region. Files share a table if their
//! hardware, metric, `Fp16AltImpl` marks, operation and types are the same; `Equality` has its own.
//!
//! ## Why
//! Tensile's builder stops with an assertion that names neither file.
//!
//! ## Bad
//! ```yaml,tensile
//! # hip_nearest.yaml
//! Library: {indexOrder: [2, 3, 0, 1], distance: Euclidean, table: [[[8, 8, 1, 8], [0, 0.4]]]}
//! ```
//! ```yaml,tensile
//! # hip_ratio.yaml
//! Library: {indexOrder: [2, 3, 0, 1], distance: Ratio, table: [[[9, 9, 1, 9], [0, 0.4]]]}
//! ```
//!
//! ## Good
//! ```yaml,tensile
//! # hip_nearest.yaml
//! Library: {indexOrder: [2, 3, 0, 1], distance: Euclidean, table: [[[8, 8, 1, 8], [0, 0.4]]]}
//! ```
//! ```yaml,tensile
//! # hip_exact.yaml
//! Library: {indexOrder: [2, 3, 0, 1], distance: Equality, table: [[[9, 9, 1, 9], [0, 0.4]]]}
//! ```

use foldhash::HashMap;
use gemmsmith_library::logic::TableKind;

use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Role, Rule};

pub(super) const ABOUT: About = About::new(
    "table-clash",
    "Two files build into one table, and cannot be merged",
);

/// `members` share an architecture.
pub(crate) fn check(members: &[&Member], report: &mut TreeReport<'_>) {
    let mut members = members.to_vec();
    // Of two files, the later is blamed, so that must be a checked one.
    members.sort_by_key(|member| (member.role != Role::Context, member.path.as_os_str()));
    let (mut tables, mut regions) = (HashMap::default(), HashMap::default());
    for member in members {
        let header = &member.facts.header;
        let (Some(place), Some((_, span))) = (&header.tensile_place, &header.library_type) else {
            continue;
        };
        let mut add = |other: &Member, cause: &str| {
            let diagnosis =
                Diagnosis::error(Rule::TableClash, "another file builds into the same table")
                    .detail(format!("{} {cause}", other.label()))
                    .so("Tensile's builder stops on it");
            report.add(member, *span, diagnosis);
        };
        let mut owners = place
            .regions
            .iter()
            .map(|region| *regions.entry((place.table, region)).or_insert(member));
        if let Some(other) = owners.find(|other| other.path != member.path) {
            add(other, "has decision trees for the same region");
        }
        if let Some(kind) = header
            .table_kind()
            .filter(|&kind| kind != TableKind::Equality)
        {
            let (other, its_kind) = *tables.entry(place.table).or_insert((member, kind));
            if its_kind != kind {
                add(
                    other,
                    &format!("has the distance `{its_kind}`, not `{kind}`"),
                );
            }
        }
    }
}
