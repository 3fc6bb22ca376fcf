//! ## What it does
//! Reports an `Equality` or `Range` table whose problems no `GridBased`, `Euclidean` or `Prediction`
//! table serves on the same chip. As in the runtime, a table with a bias, an activation or scaling also
//! serves problems without, and logic without a `CUCount` serves every variant. `FreeSize` serves none.
//!
//! ## Why
//! The tables answer only for the sizes that were tuned. For any other, hipBLASLt falls back on a slow scan
//! of all solutions, and takes an untuned one that accepts the problem; it refuses the size if there is none.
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

use gemmsmith_library::logic::TableKind;

use crate::facts::data_types::Element;
use crate::facts::problem::{Core, Problem};
use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Header, Role, Rule};

pub(super) const ABOUT: About = About::new(
    "exact-only",
    "Exact sizes have no general table behind them",
);

/// `members` and `deleted` share an architecture.
pub(crate) fn check(members: &[&Member], deleted: &[&Header], report: &mut TreeReport<'_>) {
    let present = General::among(members.iter().map(|member| &member.facts.header));
    let deleted = General::among(deleted.iter().copied());
    for member in members {
        let header = &member.facts.header;
        let (Some((_, span)), Some(problem)) = (&header.library_type, &header.problem) else {
            continue;
        };
        if !header
            .table_kind()
            .is_some_and(|kind| kind.has_sizes() && !kind.answers_any_size())
            || member.facts.is_own
            || present.serves(header, problem)
        {
            continue;
        }
        let diagnosis = |detail| {
            Diagnosis::warning(
                Rule::ExactOnly,
                "only the listed sizes of this problem type have a solution",
            )
            .detail(detail)
            .so("any other size gets an untuned solution from a slow scan, or none")
        };
        // A file on its own says nothing about the tree that it will join.
        let is_in_tree = !present.0.is_empty()
            || (member.role == Role::Found && member.placement.library_type.is_some());
        if deleted.serves(header, problem) {
            let diagnosis = diagnosis("the logic that served the others is deleted");
            report.insist(member, *span, diagnosis);
        } else if is_in_tree {
            let diagnosis = diagnosis("no GridBased or Prediction logic serves it on this chip");
            report.add(member, *span, diagnosis);
        }
    }
}

/// The tables that answer for any size, by what a problem must match exactly.
struct General<'h>(HashMap<(&'h Core, Element), Vec<(&'h Header, &'h Problem)>>);

impl<'h> General<'h> {
    fn among(headers: impl Iterator<Item = &'h Header>) -> Self {
        let mut tables: HashMap<_, Vec<_>> = HashMap::new();
        for header in headers {
            let answers_any_size = header.table_kind().is_some_and(TableKind::answers_any_size);
            if let Some(problem) = header.problem.as_ref().filter(|_| answers_any_size) {
                let key = (&problem.core, problem.math_op);
                tables.entry(key).or_default().push((header, problem));
            }
        }
        Self(tables)
    }

    fn serves(&self, exact: &Header, problem: &'h Problem) -> bool {
        let tables = self.0.get(&(&problem.core, problem.math_op));
        tables
            .into_iter()
            .flatten()
            .any(|(header, offer)| header.reaches(exact) && offer.lacks(problem).is_none())
    }
}
