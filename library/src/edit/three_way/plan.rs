//! The patch that brings their changes into our text.

use gemmsmith_schema::yaml::Error;

use super::Merger;
use super::lineage::{Lineage, Side};
use crate::edit::patch::Patch;

pub(super) struct Plan<'l, 'd> {
    pub lineage: &'l Lineage<'d>,
    pub merger: Merger<'l>,
    /// The side that wins a conflict.
    pub preferred: Side,
    pub patch: Patch<'d>,
    pub conflicts: Vec<String>,
    pub notes: Vec<String>,
    /// For each family, whether a row of the result names it, or a side of a conflict does.
    pub is_used: Vec<bool>,
}

impl<'l, 'd> Plan<'l, 'd> {
    pub fn make(
        lineage: &'l Lineage<'d>,
        preferred: Side,
        merger: Merger<'l>,
    ) -> Result<Self, Error> {
        let mut plan = Self {
            lineage,
            merger,
            preferred,
            patch: Patch::default(),
            conflicts: Vec::new(),
            notes: Vec::new(),
            is_used: vec![false; lineage.families.len()],
        };
        let defaults = plan.merge_header();
        let winners = plan.choose_winners();
        let positions = plan.merge_solutions(&defaults, &winners)?;
        plan.note_missed_changes(Side::Ours);
        plan.note_missed_changes(Side::Theirs);
        plan.write_rows(&winners, &positions)?;
        Ok(plan)
    }
}
