//! ## What it does
//! Reports logic files that share a name, schedule, architecture, CU count and chip folder, but list
//! different devices.
//!
//! ## Why
//! Such files are the tables of one library. When their devices differ, the build makes two libraries
//! with one file name, and one of them is lost.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx942/Equality/logic.yaml
//! DeviceNames: [Device 74a0]
//! LibraryType: Equality
//! ```
//! ```yaml,logic
//! # gfx942/GridBased/logic.yaml
//! DeviceNames: [Device 74a0, Device 74a1]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx942/Equality/logic.yaml
//! DeviceNames: [Device 74a1, Device 74a0]
//! LibraryType: Equality
//! ```
//! ```yaml,logic
//! # gfx942/GridBased/logic.yaml
//! DeviceNames: [Device 74a0, Device 74a1]
//! ```

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::report::name;
use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Role, Rule};

pub(super) const ABOUT: About = About::new(
    "sibling-devices",
    "Files of one name list different devices",
);

/// `members` share an architecture.
pub(crate) fn check(members: &[&Member], report: &mut TreeReport<'_>) {
    let mut groups: BTreeMap<_, Vec<&Member>> = BTreeMap::new();
    for member in members {
        let header = &member.facts.header;
        let key = (
            member.path.file_stem(),
            header.schedule_name(),
            header.units(),
            &member.placement.chip,
        );
        groups.entry(key).or_default().push(member);
    }
    for group in groups.values() {
        let mut votes: HashMap<&[String], usize> = HashMap::new();
        group
            .iter()
            .for_each(|member| *votes.entry(devices(member)).or_default() += 1);
        // The list that most files have is taken as right; in a tie, that of a file that is not being checked.
        let usual = group.iter().min_by_key(|member| {
            (
                Reverse(votes[devices(member)]),
                member.role != Role::Context,
                Reverse(devices(member).len()),
            )
        });
        let Some(usual) = usual else { continue };
        let (others, same): (Vec<&Member>, Vec<&Member>) = group
            .iter()
            .partition(|member| devices(member) != devices(usual));
        others.iter().for_each(|member| add(member, usual, report));
        if let Some(other) = others
            .first()
            .filter(|_| others.iter().all(|member| member.role == Role::Context))
        {
            same.iter().for_each(|member| add(member, other, report));
        }
    }
}

fn devices(member: &Member) -> &[String] {
    &member.facts.header.devices
}

fn add(member: &Member, sibling: &Member, report: &mut TreeReport<'_>) {
    let list = |member| name(&devices(member).join(", "));
    let diagnosis = Diagnosis::error(
        Rule::SiblingDevices,
        "files of one name list different devices",
    )
    .detail(format!(
        "this has [{}], but {} has [{}]",
        list(member),
        sibling.label(),
        list(sibling)
    ))
    .so("the build can lose one of their libraries");
    report.add(member, member.facts.header.devices_span, diagnosis);
}
