//! The element types of `hip/types.h`.

/// An element type of the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Scalar {
    F16,
    BF16,
    E4M3,
    E5M2,
    E4M3Fnuz,
    E5M2Fnuz,
    I8,
    I32,
    F32,
    F64,
}

impl Scalar {
    /// The types that some architecture multiplies.
    pub const INPUTS: &[Self] = &[
        Self::F16,
        Self::BF16,
        Self::E4M3,
        Self::E5M2,
        Self::E4M3Fnuz,
        Self::E5M2Fnuz,
        Self::I8,
        Self::F32,
        Self::F64,
    ];

    /// Bytes in one element.
    pub fn size(self) -> u32 {
        match self {
            Self::F64 => 8,
            Self::F32 | Self::I32 => 4,
            Self::F16 | Self::BF16 => 2,
            _ => 1,
        }
    }

    /// Whether it is one of the 8-bit floats.
    pub fn is_float8(self) -> bool {
        self.size() == 1 && self != Self::I8
    }

    /// The type in which its products are summed.
    pub fn accumulator(self) -> Self {
        match self {
            Self::I8 | Self::I32 => Self::I32,
            Self::F64 => Self::F64,
            _ => Self::F32,
        }
    }

    /// The types that a product of this type can be stored as, the usual one first.
    pub fn outputs(self) -> &'static [Self] {
        match self {
            Self::F16 => &[Self::F16, Self::F32],
            Self::BF16 => &[Self::BF16, Self::F32],
            Self::I8 | Self::I32 => &[Self::I32],
            Self::F32 => &[Self::F32],
            Self::F64 => &[Self::F64],
            _ => &[Self::BF16, Self::F16, Self::F32],
        }
    }

    /// Its name within a kernel's name.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    pub(crate) fn cpp_name(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::F16 => ("f16", "gs::F16"),
            Self::BF16 => ("bf16", "gs::BF16"),
            Self::E4M3 => ("e4m3", "gs::E4M3"),
            Self::E5M2 => ("e5m2", "gs::E5M2"),
            Self::E4M3Fnuz => ("e4m3fnuz", "gs::E4M3Fnuz"),
            Self::E5M2Fnuz => ("e5m2fnuz", "gs::E5M2Fnuz"),
            Self::I8 => ("i8", "gs::i8"),
            Self::I32 => ("i32", "gs::i32"),
            Self::F32 => ("f32", "float"),
            Self::F64 => ("f64", "double"),
        }
    }
}
