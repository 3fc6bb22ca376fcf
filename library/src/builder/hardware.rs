//! The devices that a logic file serves.

use std::cmp::Reverse;

use gemmsmith_schema::Record;
use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::wire::Predicate;
use gemmsmith_schema::yaml::{Error, Node};

use super::Runtime;
use crate::chips;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Hardware {
    pub architecture: String,
    /// The library that it belongs to: the architecture, or an early stepping of it.
    pub target: String,
    pub compute_units: Option<i32>,
    /// The PCI ids as written, where the runtime tells chips apart.
    pub device_ids: Vec<String>,
}

impl Hardware {
    pub fn read(parts: &Record<'_, LogicDict>, runtime: Runtime) -> Result<Self, Error> {
        let architecture = architecture(parts)?;
        let stepping = parts
            .get(LogicDict::ScheduleName)
            .ok()
            .flatten()
            .filter(|schedule| {
                runtime == Runtime::V2026 && schedule.strip_suffix("v0") == Some(architecture)
            });
        let names = parts.node(LogicDict::DeviceNames).filter(|names| {
            runtime == Runtime::V2026 && architecture == chips::ARCHITECTURE && !names.is_null()
        });
        let names = names.map_or(Vec::new(), |names| {
            names.items().map_or(vec![names], Iterator::collect)
        });
        Ok(Self {
            architecture: architecture.to_owned(),
            target: stepping.unwrap_or(architecture).to_owned(),
            compute_units: compute_units(parts)?,
            device_ids: names.into_iter().map(device_id).collect::<Result<_, _>>()?,
        })
    }

    /// Upstream passes over ids that it does not know.
    fn chip_ids(&self) -> impl Iterator<Item = i32> {
        let ids = self
            .device_ids
            .iter()
            .filter_map(|id| i32::from_str_radix(id, 16).ok());
        ids.filter(|id| chips::IDS.contains(id))
    }

    pub fn predicate(&self) -> Predicate {
        let mut all = vec![Predicate::Processor {
            value: self.architecture.clone(),
        }];
        all.extend(self.compute_units.map(|value| Predicate::CUCount { value }));
        let chips: Vec<_> = self
            .chip_ids()
            .map(|value| Predicate::PciChipId { value })
            .collect();
        all.extend((!chips.is_empty()).then(|| super::predicates::any(chips)));
        Predicate::AMDGPU {
            value: Box::new(super::predicates::all(all)),
        }
    }

    /// The more particular comes first: a variant of a chip before the chip that it falls back to,
    /// and more compute units before fewer.
    pub fn order(&self) -> impl Ord + use<'_> {
        let mut chips: Vec<_> = self.chip_ids().map(|id| (id != chips::BASE, id)).collect();
        chips.sort_by_key(|&chip| Reverse(chip));
        chips.dedup();
        (
            Reverse(chips.first().map(|&(is_variant, _)| is_variant)),
            chips.len(),
            Reverse(chips),
            Reverse(self.compute_units),
            self.compute_units
                .is_none()
                .then_some(self.architecture.as_str()),
        )
    }
}

fn device_id(name: Node<'_>) -> Result<String, Error> {
    let id = name
        .text()
        .and_then(|name| name.trim().strip_prefix("Device "))
        .map(str::trim);
    let id = id.filter(|id| {
        (1..=4).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
    });
    id.map(str::to_owned)
        .ok_or_else(|| name.error("a device must be named as in `Device 75a0`"))
}

pub(super) fn complain<T>(
    parts: &Record<'_, LogicDict>,
    key: gemmsmith_schema::Key<LogicDict, T>,
    message: String,
) -> Error {
    parts.node(key).unwrap_or(parts.map()).error(message)
}

fn architecture<'d>(parts: &Record<'d, LogicDict>) -> Result<&'d str, Error> {
    let name = parts.require(LogicDict::ArchitectureName)?;
    // The name becomes part of file names.
    let model = name
        .strip_prefix("gfx")
        .or(name.strip_prefix("sm_"))
        .unwrap_or_default();
    if (1..=16).contains(&model.len()) && model.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(name);
    }
    Err(complain(
        parts,
        LogicDict::ArchitectureName,
        format!("{name:?} is not an architecture such as gfx942"),
    ))
}

fn compute_units(parts: &Record<'_, LogicDict>) -> Result<Option<i32>, Error> {
    let positive = |count: i64| {
        let fitted = i32::try_from(count).ok().filter(|&count| count > 0);
        fitted.ok_or_else(|| {
            complain(
                parts,
                LogicDict::CUCount,
                format!("no chip has {count} compute units"),
            )
        })
    };
    parts.get(LogicDict::CUCount)?.map(positive).transpose()
}
