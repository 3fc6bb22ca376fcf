//! ## What it does
//! Reports logic whose library type is not the one that its folder names. `Origami` holds `Prediction`.
//!
//! ## Why
//! The build goes by the file. Sizes that were tuned as exact matches then act as a grid for all other
//! sizes, or a grid answers only its own points.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx942/Equality/logic.yaml
//! LibraryType: GridBased
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx942/GridBased/logic.yaml
//! LibraryType: GridBased
//! ```

use gemmsmith_library::logic::TableKind;

use crate::facts::placement::Placement;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Header, Rule};

pub(super) const ABOUT: About = About::new(
    "library-type-folder",
    "The library type is not the folder's",
);

pub(crate) fn check(header: &Header, placement: &Placement, report: &mut Report<'_>) {
    let (Some((kind, span)), Some((folder, wanted))) =
        (&header.library_type, placement.library_type)
    else {
        return;
    };
    if header
        .table_kind()
        .map_or(kind == TableKind::EXPLICIT, |own| own != wanted)
    {
        let headline = format!("logic of the type `{kind}` lies in the folder `{folder}`");
        report.add(
            *span,
            Diagnosis::warning(Rule::LibraryTypeFolder, headline)
                .so("the runtime searches it by the type in the file"),
        );
    }
}
