//! ## What it does
//! Reports an `Equality` or `Range` table whose problems no `GridBased`, `Euclidean` or `Prediction`
//! table serves on the same chip. As in the runtime, a table with a bias, an activation or scaling also
//! serves problems without, and logic without a `CUCount` serves every variant. `FreeSize` serves none.
//!
//! ## Why
//! The sizes that were tuned work, and every other size of that type is refused as not supported.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx942/Equality/logic.yaml
//! LibraryType: Equality
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx942/Equality/logic.yaml
//! LibraryType: Equality
//! ```
//! ```yaml,logic
//! # gfx942/GridBased/with_bias.yaml
//! ProblemType: {OperationType: GEMM, DataType: 4, ComputeDataType: 0, UseBias: 1}
//! LibraryType: GridBased
//! ```

use std::collections::HashMap;

use crate::facts::architecture::{CHIP_ID_ARCHITECTURE, ROOT_CHIP};
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Header, Role, Rule};

/// `members` share an architecture.
pub(crate) fn check(members: &[&Member], report: &mut TreeReport<'_>) {
    let mut general: HashMap<_, Vec<&Header>> = HashMap::new();
    for header in members.iter().map(|member| &member.facts.header) {
        let answers_any_size = matches!(
            header.library_type(),
            Some("GridBased" | "Euclidean" | "Prediction" | "MLPClassification")
        );
        if let Some(problem) = header.problem.as_ref().filter(|_| answers_any_size) {
            general
                .entry((&problem.core, problem.math_op))
                .or_default()
                .push(header);
        }
    }
    for member in members {
        let header = &member.facts.header;
        let (Some((kind, span)), Some(problem)) = (&header.library_type, &header.problem) else {
            continue;
        };
        // A file on its own says nothing about the tree that it will join.
        let is_in_tree = !general.is_empty()
            || (member.role == Role::Found && member.placement.library_type.is_some());
        if !matches!(kind.as_str(), "Equality" | "Range") || member.facts.is_own || !is_in_tree {
            continue;
        }
        let serves = |other: &&Header| {
            reaches(other, header)
                && other
                    .problem
                    .as_ref()
                    .is_some_and(|offer| offer.lacks(problem).is_none())
        };
        if !general
            .get(&(&problem.core, problem.math_op))
            .is_some_and(|tables| tables.iter().any(serves))
        {
            let diagnosis = Diagnosis::warning(
                Rule::ExactOnly,
                "only the listed sizes of this problem type have a solution",
            )
            .detail("no GridBased or Prediction logic serves it on this chip")
            .so("any other size is refused");
            report.add(member, *span, diagnosis);
        }
    }
}

/// Whether the chips that `exact` is for also get `general`.
fn reaches(general: &Header, exact: &Header) -> bool {
    let count = |header: &Header| header.cu_count.map(|(count, _)| count);
    let has_chips = general.architecture_name() != Some(CHIP_ID_ARCHITECTURE)
        || general.devices.iter().any(|id| id == ROOT_CHIP)
        || exact.devices.iter().all(|id| general.devices.contains(id));
    has_chips && (count(general).is_none() || count(general) == count(exact))
}
