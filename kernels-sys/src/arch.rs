//! The architectures, and what each can do.

use std::fmt;
use std::str::FromStr;

use crate::element::TYPES;
use crate::{DataType, Error, KernelType, Result};

/// A GPU architecture that the kernels are written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Arch {
    /// CDNA 2: MI200.
    Gfx90a,
    /// CDNA 3: MI300.
    Gfx942,
    /// CDNA 4: MI350.
    Gfx950,
    /// RDNA 3: Radeon RX 7900.
    Gfx1100,
    /// RDNA 3.5: Strix Halo.
    Gfx1151,
    /// RDNA 4: Radeon RX 9070.
    Gfx1201,
    /// MI450.
    Gfx1250,
    /// Hopper: H100 and H200.
    Sm90,
}

/// The shape of `Mma<T>` in `hip/mma/`, which static assertions there hold equal.
#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub(crate) m: u32,
    pub(crate) n: u32,
    /// The depth of one matrix instruction, or `None` for plain multiply-adds.
    pub(crate) k: Option<u32>,
    /// The bytes of K that one read of the fragments covers.
    pub(crate) slice_bytes: u32,
    /// The 32-bit registers that a lane needs for one fragment.
    pub(crate) fragment_registers: u32,
}

impl Arch {
    /// Every architecture.
    pub const ALL: &[Self] = &[
        Self::Gfx90a,
        Self::Gfx942,
        Self::Gfx950,
        Self::Gfx1100,
        Self::Gfx1151,
        Self::Gfx1201,
        Self::Gfx1250,
        Self::Sm90,
    ];

    /// The name that compilers and library logic use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gfx90a => "gfx90a",
            Self::Gfx942 => "gfx942",
            Self::Gfx950 => "gfx950",
            Self::Gfx1100 => "gfx1100",
            Self::Gfx1151 => "gfx1151",
            Self::Gfx1201 => "gfx1201",
            Self::Gfx1250 => "gfx1250",
            Self::Sm90 => "sm_90",
        }
    }

    /// Whether its runtime is HIP and not CUDA.
    pub fn is_amd(self) -> bool {
        self != Self::Sm90
    }

    pub(crate) fn is_cdna(self) -> bool {
        matches!(self, Self::Gfx90a | Self::Gfx942 | Self::Gfx950)
    }

    /// Whether it has Hopper's warpgroup instructions, and with them TMA and clusters.
    pub(crate) fn has_wgmma(self) -> bool {
        self == Self::Sm90
    }

    /// Lanes in a wave.
    pub fn wave_size(self) -> u32 {
        if self.is_cdna() { 64 } else { 32 }
    }

    /// The shared memory (LDS) that one block may have, in bytes.
    pub fn shared_bytes(self) -> u32 {
        let kibibytes = match self {
            Self::Gfx950 => 160,
            Self::Gfx1250 => 320,
            Self::Sm90 => 227,
            _ => 64,
        };
        kibibytes << 10
    }

    /// The types that it multiplies.
    pub fn inputs(self) -> impl Iterator<Item = DataType> {
        let inputs = TYPES.iter().map(|row| row.data_type);
        inputs.filter(move |&input| self.check_input(input).is_ok())
    }

    /// Fails, saying why, if it cannot multiply this type.
    pub fn check_input(self, input: DataType) -> Result<()> {
        let is_fnuz = matches!(input, DataType::F8E4M3Fnuz | DataType::F8E5M2Fnuz);
        let reason = match self {
            _ if input == DataType::I32 => "multiplies no 32-bit integers",
            _ if !input.is_float8() => return Ok(()),
            Self::Gfx90a | Self::Gfx1100 | Self::Gfx1151 => "has no 8-bit floats",
            Self::Gfx942 if !is_fnuz => "has only the fnuz 8-bit floats (f8_fnuz_r, bf8_fnuz_r)",
            _ if is_fnuz && self != Self::Gfx942 => "has only OCP's 8-bit floats (f8_r, bf8_r)",
            _ => return Ok(()),
        };
        Err(Error::Unsupported(format!("{self} {reason}")))
    }

    /// The macro that selects its matrix instructions.
    pub(crate) fn family_macro(self) -> &'static str {
        match self {
            Self::Gfx90a => "GS_CDNA 2",
            Self::Gfx942 => "GS_CDNA 3",
            Self::Gfx950 => "GS_CDNA 4",
            Self::Gfx1100 | Self::Gfx1151 => "GS_WMMA 1",
            Self::Gfx1201 => "GS_WMMA 2",
            Self::Gfx1250 => "GS_WMMA 3",
            Self::Sm90 => "GS_NVIDIA 1",
        }
    }

    /// What the tiled kernel multiplies with.
    pub(crate) fn instruction(self, input: DataType) -> Instruction {
        let size = input.bytes();
        let (k, slice_bytes, chunks) = match (self, input) {
            (Self::Gfx950, _) if input.is_float8() => (128, 128, 2),
            (_, DataType::F32 | DataType::F64) if self.is_cdna() => (4, 64, 1),
            (Self::Gfx90a, _) => (16, 64, 1),
            (Self::Gfx942, _) => (32 / size, 64, 1),
            (Self::Gfx950, _) => (64 / size, 64, 1),
            (Self::Sm90, DataType::F64) => (8, 64, 2),
            (Self::Gfx1250, DataType::F32) => (4, 32, 1),
            (_, DataType::F32 | DataType::F64) => {
                return Instruction {
                    m: 8,
                    n: 4,
                    k: None,
                    slice_bytes: 16,
                    fragment_registers: 4,
                };
            }
            (Self::Gfx1100 | Self::Gfx1151, _) => (16, 16 * size, size),
            (Self::Gfx1201, _) => (16, 32, 1),
            (Self::Gfx1250, _) if input.is_float8() => (128, 128, 4),
            (Self::Gfx1250, _) => (64 / size, 64, 2),
            (Self::Sm90, _) => (32 / size, 64, 2),
        };
        Instruction {
            m: 16,
            n: 16,
            k: Some(k),
            slice_bytes,
            fragment_registers: 4 * chunks,
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Arch {
    type Err = Error;

    /// Also reads `sm_90a`, and names with features such as `gfx942:sramecc+:xnack-`.
    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let name = match lower.split(':').next().unwrap_or_default() {
            "sm_90a" | "sm90" => "sm_90",
            name => name,
        };
        let known = Self::ALL.iter().copied().find(|arch| arch.name() == name);
        known.ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|arch| arch.name()).collect();
            Error::Unsupported(format!(
                "there are no kernels for `{text}`; the architectures are {}",
                names.join(", ")
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_runtimes_report_them() {
        assert_eq!("gfx942:sramecc+:xnack-".parse(), Ok(Arch::Gfx942));
        assert_eq!("sm_90a".parse(), Ok(Arch::Sm90));
        assert!("gfx906".parse::<Arch>().is_err());
    }

    #[test]
    fn each_chip_takes_only_its_own_float8_encoding() {
        assert!(Arch::Gfx942.check_input(DataType::F8E4M3Fnuz).is_ok());
        assert!(Arch::Gfx942.check_input(DataType::F8E4M3).is_err());
        assert!(Arch::Gfx950.check_input(DataType::F8E4M3Fnuz).is_err());
        assert!(Arch::Gfx1100.check_input(DataType::F8E4M3).is_err());
    }
}
