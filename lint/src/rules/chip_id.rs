//! ## What it does
//! Checks the `DeviceNames` of gfx950 logic: there is at least one, and each is a chip of that
//! architecture. A variant's folder is spelt `gfx950_id<chip>`; its files list that chip, and neither
//! it nor they name 75a0, which the variants fall back to.
//!
//! ## Why
//! On gfx950 the runtime picks a library by the PCI id. A placeholder or another GPU's id makes the
//! logic unreachable.
//!
//! ## Bad
//! ```yaml,logic
//! ScheduleName: gfx950
//! ArchitectureName: gfx950
//! DeviceNames: [Device 0049, Device 0050]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! ScheduleName: gfx950
//! ArchitectureName: gfx950
//! DeviceNames: [Device 75a0]
//! ```

use crate::facts::placement::Placement;
use crate::report::{Report, name};
use crate::rule::About;
use crate::{Diagnosis, Header, Rule};

pub(super) const ABOUT: About = About::new("chip-id", "A gfx950 device id is unknown or misplaced");

pub(crate) fn check(header: &Header, placement: &Placement, report: &mut Report<'_>) {
    let Some(target) = header.architecture() else {
        return;
    };
    let Some(chips) = target.chips else {
        return;
    };
    let base = format!("{:04x}", chips.base);
    let variants: Vec<_> = chips
        .variants
        .iter()
        .map(|id| format!("{id:04x}"))
        .collect();
    let lists = |chip: &str| header.devices.iter().any(|each| each == chip);
    let foreign = header
        .devices
        .iter()
        .find(|id| **id != base && !variants.contains(id));
    let headline = match (foreign, &placement.chip) {
        _ if header.devices.is_empty() => format!("{target} logic names no device"),
        (Some(id), _) => format!("the device `{}` is not a {target} chip", name(id)),
        (_, Some((id, false))) => {
            format!("the folder of the chip `{id}` must be spelt `{target}_id{id}`")
        }
        (_, Some((id, _))) if !variants.contains(id) => {
            format!("`{id}` is not a chip that can have a folder of its own")
        }
        (_, Some((id, _))) if !lists(id) => {
            format!("logic in the folder of the chip `{id}` does not list it")
        }
        (_, Some((id, _))) if lists(&base) => format!(
            "logic in the folder of the chip `{id}` lists `{base}`, which all chips fall back to"
        ),
        _ if header.has_odd_device() => format!("a device is not written as `Device {base}` is"),
        _ => return,
    };
    let diagnosis = Diagnosis::error(Rule::ChipId, headline)
        .detail(format!(
            "the chips are {base} and its variants {}",
            variants.join(", ")
        ))
        .so("the logic does not reach the chips that it is meant for");
    report.add(header.devices_span, diagnosis);
}
