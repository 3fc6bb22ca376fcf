//! The devices that a logic file serves.

use std::cmp::Reverse;

use gemmsmith_schema::FALLBACK;
use gemmsmith_schema::wire::Predicate;
use gemmsmith_schema::yaml::Error;
use gemmsmith_target::{Target, name};

use super::super::hardware::{architecture, compute_units};
use super::super::predicates::all;
use crate::logic::View;

pub(super) struct Device {
    /// Or [`FALLBACK`].
    pub architecture: String,
    compute_units: Option<i32>,
    is_apu: Option<i32>,
    /// The row that gives its traits.
    pub like: Option<&'static Target>,
}

impl Device {
    pub fn read(view: &View<'_>) -> Result<Self, Error> {
        let header = &view.header;
        let architecture = if header.is_fallback() {
            FALLBACK
        } else {
            architecture(view)?
        };
        if let Some((_, span)) = header.architecture
            && architecture != FALLBACK
            && name::isa(architecture).is_none()
        {
            return Err(Error::new(
                span,
                format!("{architecture} is not one of AMD's architectures"),
            ));
        }
        let is_apu = |(flag, span)| match flag {
            0 | 1 => Ok(flag as i32),
            _ => Err(Error::new(span, "`IsAPU` must be 0 or 1")),
        };
        Ok(Self {
            architecture: architecture.to_owned(),
            compute_units: header.cu_count.map(compute_units).transpose()?,
            is_apu: header.is_apu.map(is_apu).transpose()?,
            like: Target::nearest(architecture),
        })
    }

    pub fn is_fallback(&self) -> bool {
        self.architecture == FALLBACK
    }

    /// As kernels' names spell it.
    pub fn isa(&self) -> &str {
        name::in_kernel_names(&self.architecture)
    }

    /// Each architecture counts on from its own digits, so that one process can load several.
    pub fn first_index(&self) -> i64 {
        i64::from_str_radix(self.isa(), 16).map_or(0, |digits| digits << 18)
    }

    pub fn predicate(&self) -> Predicate {
        if self.is_fallback() {
            return Predicate::TruePred;
        }
        let value = self.architecture.clone();
        let mut each = vec![Predicate::Processor { value }];
        each.extend(self.compute_units.map(|value| Predicate::CUCount { value }));
        each.extend(self.is_apu.map(|value| Predicate::IsAPU { value }));
        Predicate::AMDGPU {
            value: Box::new(all(each)),
        }
    }

    /// The more particular comes first.
    pub fn order(&self) -> impl Ord + use<'_> {
        let name = self.compute_units.is_none().then_some(&self.architecture);
        (
            self.is_fallback(),
            Reverse((self.is_apu, self.compute_units)),
            name,
        )
    }

    /// How the names of its lazy files end.
    pub fn suffix(&self) -> String {
        let units = self.compute_units.map(|count| format!("_CU{count}"));
        let kind = self
            .is_apu
            .map(|flag| if flag == 1 { "_APU" } else { "_XPU" });
        format!(
            "{}{}_{}",
            units.unwrap_or_default(),
            kind.unwrap_or_default(),
            self.architecture
        )
    }
}
