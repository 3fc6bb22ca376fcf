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

use crate::facts::architecture::{CHIP_ID_ARCHITECTURE, ROOT_CHIP, VARIANT_CHIPS};
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Header, Role, Rule};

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
    // With no known chip at all, each file has an error of its own.
    if first.facts.header.architecture_name() != Some(CHIP_ID_ARCHITECTURE)
        || is_listed(ROOT_CHIP)
        || !VARIANT_CHIPS.into_iter().any(is_listed)
    {
        return;
    }
    let unserved: Vec<_> = [ROOT_CHIP]
        .into_iter()
        .chain(VARIANT_CHIPS)
        .filter(|chip| !is_listed(chip))
        .collect();
    let diagnosis = Diagnosis::warning(Rule::ChipCoverage, "some gfx950 chips reach no logic")
        .detail(format!("no file lists {}", unserved.join(", ")))
        .so("they find no solution for any problem");
    report.insist(first, first.facts.header.devices_span, diagnosis);
}
