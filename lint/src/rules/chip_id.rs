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

use crate::facts::architecture::{CHIP_ID_ARCHITECTURE, ROOT_CHIP, VARIANT_CHIPS};
use crate::facts::placement::Placement;
use crate::report::{Report, name};
use crate::{Diagnosis, Header, Rule};

pub(crate) fn check(header: &Header, placement: &Placement, report: &mut Report<'_>) {
    if header.architecture_name() != Some(CHIP_ID_ARCHITECTURE) {
        return;
    }
    let lists = |chip: &str| header.devices.iter().any(|each| each == chip);
    let foreign = header
        .devices
        .iter()
        .find(|id| *id != ROOT_CHIP && !VARIANT_CHIPS.contains(&id.as_str()));
    let headline = match (foreign, &placement.chip) {
        _ if header.devices.is_empty() => "gfx950 logic names no device".to_owned(),
        (Some(id), _) => format!("the device `{}` is not a gfx950 chip", name(id)),
        (_, Some((id, false))) => {
            format!("the folder of the chip `{id}` must be spelt `gfx950_id{id}`")
        }
        (_, Some((id, _))) if !VARIANT_CHIPS.contains(&id.as_str()) => {
            format!("`{id}` is not a chip that can have a folder of its own")
        }
        (_, Some((id, _))) if !lists(id) => {
            format!("logic in the folder of the chip `{id}` does not list it")
        }
        (_, Some((id, _))) if lists(ROOT_CHIP) => format!(
            "logic in the folder of the chip `{id}` lists `{ROOT_CHIP}`, which all chips fall back to"
        ),
        _ if header.has_odd_device => "a device is not written as `Device 75a0` is".to_owned(),
        _ => return,
    };
    let diagnosis = Diagnosis::error(Rule::ChipId, headline)
        .detail(format!(
            "the chips are {ROOT_CHIP} and its variants {}",
            VARIANT_CHIPS.join(", ")
        ))
        .so("the logic does not reach the chips that it is meant for");
    report.add(header.devices_span, diagnosis);
}
