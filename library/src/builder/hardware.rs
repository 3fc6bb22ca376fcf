//! The devices that a logic file serves.

use std::cmp::Reverse;

use gemmsmith_schema::Format;
use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::wire::Predicate;
use gemmsmith_schema::yaml::{Error, Span};
use gemmsmith_target::{Chips, Target, name};

use crate::logic::{Header, View};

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
    pub fn read(view: &View<'_>, runtime: Format) -> Result<Self, Error> {
        let header = &view.header;
        let architecture = architecture(view)?;
        let stepping = header.stepping().filter(|_| runtime.has_target_folders);
        let tells_chips_apart = runtime.knows(Predicate::PciChipId { value: 0 }.formats())
            && header.target.is_some_and(|target| target.chips.is_some());
        let names = header.device_names.iter().filter(|_| tells_chips_apart);
        Ok(Self {
            architecture: architecture.to_owned(),
            target: stepping.unwrap_or(architecture).to_owned(),
            compute_units: header.cu_count.map(compute_units).transpose()?,
            device_ids: names.map(device_id).collect::<Result<_, _>>()?,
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

/// Upstream picks files by their architecture, so it never reads one whose mapping is in quotes.
pub(super) fn quoted_architecture(header: &Header) -> Option<Error> {
    let (name, span) = header.architecture.as_ref()?;
    let reason =
        "left out, as by upstream's builder: the quotes make this a name that no architecture has";
    (name.starts_with('{') && name.ends_with('}')).then(|| Error::new(*span, reason))
}

/// The name becomes part of file names.
pub(super) fn architecture<'d>(view: &View<'d>) -> Result<&'d str, Error> {
    let architecture = view.logic.parts.require(LogicDict::ArchitectureName)?;
    match view.header.architecture {
        Some((_, span)) if !name::is_plausible(architecture) => Err(Error::new(
            span,
            format!("{architecture:?} is not an architecture such as gfx942"),
        )),
        _ => Ok(architecture),
    }
}

fn device_id((name, span): &(String, Span)) -> Result<String, Error> {
    let is_hex =
        |id: &&str| (1..=4).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let id = Header::device_id(name).filter(is_hex);
    id.map(str::to_owned)
        .ok_or_else(|| Error::new(*span, "a device must be named as in `Device 75a0`"))
}

pub(super) fn compute_units((count, span): (i64, Span)) -> Result<i32, Error> {
    let fitted = i32::try_from(count).ok().filter(|&count| count > 0);
    fitted.ok_or_else(|| Error::new(span, format!("no chip has {count} compute units")))
}
