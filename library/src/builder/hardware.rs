//! The devices that a logic file serves.

use std::cmp::Reverse;

use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::wire::Predicate;
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Format, Record};
use gemmsmith_target::{Chips, Target, name};

#[derive(Clone)]
pub(super) struct Hardware {
    pub architecture: String,
    /// The library that it belongs to: the architecture, or an early stepping of it.
    pub target: String,
    pub compute_units: Option<i32>,
    /// The PCI ids as written, where the runtime tells chips apart.
    pub device_ids: Vec<String>,
    /// The row that gives its traits.
    pub like: Option<&'static Target>,
}

impl Hardware {
    pub fn read(parts: &Record<'_, LogicDict>, runtime: Format) -> Result<Self, Error> {
        let architecture = architecture(parts)?;
        let known = Target::named(architecture);
        let stepping = parts
            .get(LogicDict::ScheduleName)
            .ok()
            .flatten()
            .filter(|schedule| {
                runtime.has_target_folders
                    && known.is_some_and(|known| known.first_stepping == Some(schedule))
            });
        let names = parts.node(LogicDict::DeviceNames).filter(|names| {
            runtime.knows(Predicate::PciChipId { value: 0 }.formats())
                && known.is_some_and(|known| known.chips.is_some())
                && !names.is_null()
        });
        let names = names.map_or(Vec::new(), |names| {
            names.items().map_or(vec![names], Iterator::collect)
        });
        Ok(Self {
            architecture: architecture.to_owned(),
            target: stepping.unwrap_or(architecture).to_owned(),
            compute_units: compute_units(parts)?,
            device_ids: names.into_iter().map(device_id).collect::<Result<_, _>>()?,
            like: Target::nearest(architecture),
        })
    }

    fn chips(&self) -> Option<Chips> {
        self.like?.chips
    }

    /// Upstream passes over ids that it does not know.
    fn chip_ids(&self) -> impl Iterator<Item = u16> {
        let ids = self
            .device_ids
            .iter()
            .filter_map(|id| u16::from_str_radix(id, 16).ok());
        ids.filter(|id| self.chips().is_some_and(|chips| chips.contains(*id)))
    }

    pub fn predicate(&self) -> Predicate {
        let mut all = vec![Predicate::Processor {
            value: name::processor(&self.architecture).to_owned(),
        }];
        all.extend(self.compute_units.map(|value| Predicate::CUCount { value }));
        let chips: Vec<_> = self
            .chip_ids()
            .map(|id| Predicate::PciChipId { value: id.into() })
            .collect();
        all.extend((!chips.is_empty()).then(|| super::predicates::any(chips)));
        Predicate::AMDGPU {
            value: Box::new(super::predicates::all(all)),
        }
    }

    /// The more particular comes first: a variant of a chip before the chip that it falls back to,
    /// and more compute units before fewer.
    pub fn order(&self) -> impl Ord + use<'_> {
        let base = self.chips().map(|chips| chips.base);
        let mut chips: Vec<_> = self.chip_ids().map(|id| (Some(id) != base, id)).collect();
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
    if name::is_plausible(name) {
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
