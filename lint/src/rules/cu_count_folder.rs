//! ## What it does
//! Reports logic in a folder such as `gfx942_80cu` or `104CU` that has another `CUCount` (an error) or
//! none (a warning). The full chip's folder needs none.
//!
//! ## Why
//! Only the count sets a variant's logic apart. Without it the rows merge into those of the full chip,
//! which then runs kernels that were tuned for a smaller one.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx942_80cu/GridBased/logic.yaml
//! CUCount: null
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx942_80cu/GridBased/logic.yaml
//! CUCount: 80
//! ```

use crate::facts::placement::Placement;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Header, Rule};

pub(super) const ABOUT: About = About::new("cu-count-folder", "The CU count is not the folder's");

pub(crate) fn check(header: &Header, placement: &Placement, report: &mut Report<'_>) {
    let (Some(wanted), Some((_, architecture))) = (placement.cu_count, &header.architecture) else {
        return;
    };
    match header.cu_count {
        Some((count, span)) if count != wanted => {
            let headline =
                format!("logic for {count} compute units lies in the folder for {wanted}");
            report.add(
                span,
                Diagnosis::error(Rule::CuCountFolder, headline)
                    .so("the runtime goes by the header, so the folder's chip does not get it"),
            );
        }
        None if header.architecture().and_then(|chip| chip.compute_units) != Some(wanted) => {
            let headline =
                format!("logic in the folder for {wanted} compute units has no `CUCount`");
            report.add(
                *architecture,
                Diagnosis::warning(Rule::CuCountFolder, headline)
                    .so("every chip of this architecture gets its rows"),
            );
        }
        _ => {}
    }
}
