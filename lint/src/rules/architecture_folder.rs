//! ## What it does
//! Reports logic whose architecture is not the one that its folder names, as `gfx941`, `gfx942_80cu`
//! or `navi31` do. Above a folder such as `Equality`, any name that begins with an architecture counts.
//!
//! ## Why
//! The build chooses files by their header. The folder's target goes without this logic, and the other
//! gets it twice.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx941/GridBased/logic.yaml
//! ArchitectureName: gfx942
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx942/GridBased/logic.yaml
//! ArchitectureName: gfx942
//! ```

use crate::facts::placement::Placement;
use crate::report::{Report, name};
use crate::rule::About;
use crate::{Diagnosis, Header, Rule};

pub(super) const ABOUT: About = About::new(
    "architecture-folder",
    "The architecture is not the folder's",
);

pub(crate) fn check(header: &Header, placement: &Placement, report: &mut Report<'_>) {
    let (Some((architecture, span)), Some(folder)) =
        (&header.architecture, &placement.target_folder)
    else {
        return;
    };
    let base = architecture
        .split([':', 'v'])
        .next()
        .unwrap_or(architecture);
    if !header.is_fallback() && !placement.architectures.iter().any(|each| each == base) {
        let headline = format!(
            "logic for `{}` lies in the folder `{folder}`",
            name(architecture)
        );
        report.add(
            *span,
            Diagnosis::error(Rule::ArchitectureFolder, headline)
                .so("the build goes by the header, so the folder's target does not get it"),
        );
    }
}
