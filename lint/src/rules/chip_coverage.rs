//! ## What it does
//! Reports a folder of gfx950 logic in which some known chip finds nothing, neither under its own id nor
//! under 75a0, which it falls back to.
//!
//! ## Why
//! On such a chip every query answers that there are no solutions.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx950/gfx950_id75a3/GridBased/logic.yaml
//! ScheduleName: gfx950
//! ArchitectureName: gfx950
//! DeviceNames: [Device 75a3]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx950/gfx950_id75a3/GridBased/logic.yaml
//! ScheduleName: gfx950
//! ArchitectureName: gfx950
//! DeviceNames: [Device 75a3]
//! ```
//! ```yaml,logic
//! # gfx950/gfx950/GridBased/logic.yaml
//! ScheduleName: gfx950
//! ArchitectureName: gfx950
//! DeviceNames: [Device 75a0]
//! ```

use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Header, Role, Rule};

pub(super) const ABOUT: About = About::new("chip-coverage", "A known gfx950 chip reaches no logic");

/// `members` and `deleted` share an architecture.
pub(crate) fn check(members: &[&Member], deleted: &[&Header], report: &mut TreeReport<'_>) {
    let is_listed = |chip: &str| {
        members
            .iter()
            .any(|member| member.facts.header.devices.iter().any(|id| id == chip))
    };
    let has_lost_a_chip = || {
        let mut chips = deleted.iter().flat_map(|header| &header.devices);
        chips.any(|chip| !is_listed(chip))
    };
    let found = members.iter().find(|member| member.role == Role::Found);
    let Some(first) = found.or_else(|| members.first().filter(|_| has_lost_a_chip())) else {
        return;
    };
    let Some(target) = first.facts.header.architecture() else {
        return;
    };
    let Some(chips) = target.chips else {
        return;
    };
    let ids = chips.ids().map(|id| format!("{id:04x}"));
    let (served, unserved): (Vec<_>, Vec<_>) = ids.partition(|id| is_listed(id));
    // With no known chip at all, each file has an error of its own.
    if served.is_empty()
        || members
            .iter()
            .any(|member| member.facts.header.lists(chips.base))
    {
        return;
    }
    let diagnosis = Diagnosis::warning(
        Rule::ChipCoverage,
        format!("some {target} chips reach no logic"),
    )
    .detail(format!("no file lists {}", unserved.join(", ")))
    .so("they find no solution for any problem");
    report.insist(first, first.facts.header.devices_span, diagnosis);
}
