//! The GPUs that a library tells apart.

use gemmsmith_schema::wire::Predicate;
use gemmsmith_target::{Product, Target};

use crate::select::Device;

/// Of an architecture that has no known product. The count only bears on split-K and on estimates.
const ASSUMED_UNITS: u32 = 64;

/// The GPUs that one row of a library is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Chip {
    /// Their architecture.
    pub architecture: String,
    /// Their compute units; `None` for any count that has no row of its own.
    pub compute_units: Option<u32>,
    /// Their PCI id, if the row asks. Of several, the first.
    pub chip_id: Option<u16>,
    /// Whether the row is for those that share their memory with the CPU.
    pub is_apu: bool,
}

impl Chip {
    /// What `predicates` ask for. `architecture` counts if they name none.
    pub(crate) fn of<'p>(
        predicates: impl IntoIterator<Item = &'p Predicate>,
        architecture: &str,
    ) -> Self {
        let mut chip = Self {
            architecture: architecture.to_owned(),
            compute_units: None,
            chip_id: None,
            is_apu: false,
        };
        predicates.into_iter().for_each(|each| chip.narrow(each));
        chip
    }

    /// Those that are like `device`.
    pub fn one(device: &Device<'_>) -> Self {
        Self {
            architecture: device.architecture.to_owned(),
            compute_units: Some(device.compute_units),
            chip_id: device.chip_id,
            is_apu: device.is_apu,
        }
    }

    fn narrow(&mut self, predicate: &Predicate) {
        match predicate {
            Predicate::AMDGPU { value } => self.narrow(value),
            Predicate::And { value } => value.iter().for_each(|each| self.narrow(each)),
            Predicate::Or { value } => value.iter().take(1).for_each(|each| self.narrow(each)),
            Predicate::Processor { value } => self.architecture.clone_from(value),
            Predicate::CUCount { value } => self.compute_units = Some(value.unsigned_abs()),
            Predicate::PciChipId { value } => self.chip_id = u16::try_from(*value).ok(),
            Predicate::IsAPU { value } => self.is_apu = *value != 0,
            _ => {}
        }
    }

    /// The units of one such GPU, among the `others` of its library. `None` if no product is known.
    pub fn usual_units(&self, others: &[Self]) -> Option<u32> {
        let products = Product::ALL.iter();
        let sold = products.filter(|each| each.architecture == self.architecture);
        let of_kernels = Target::named(&self.architecture).and_then(|target| target.kernels);
        let mut known = (sold.map(|each| each.compute_units))
            .chain(of_kernels.map(|kernels| kernels.compute_units));
        (self.compute_units).or_else(|| known.find(|&units| !self.is_taken(units, others)))
    }

    /// One such GPU, among the `others` of its library.
    pub fn device(&self, others: &[Self]) -> Device<'_> {
        let mut assumed = (1..).map(|multiple| ASSUMED_UNITS * multiple);
        let units = (self.usual_units(others))
            .or_else(|| assumed.find(|&units| !self.is_taken(units, others)));
        Device {
            chip_id: self.chip_id,
            is_apu: self.is_apu,
            ..Device::new(&self.architecture, units.unwrap_or(ASSUMED_UNITS))
        }
    }

    fn is_taken(&self, units: u32, others: &[Self]) -> bool {
        let mut siblings = others
            .iter()
            .filter(|other| other.architecture == self.architecture);
        siblings.any(|other| other.compute_units == Some(units))
    }
}
