//! Data types as YAML writes them and as names spell them.

use crate::wire::{DataType, ProblemType, Solution};
use crate::yaml::{Node, Scalar};
use crate::{Family, Format, FormatSet, Literal, Readable};

/// A data type in YAML. What a number means depends on the version of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataTypeCode<'d> {
    /// A number, as logic has it.
    Number(i64),
    /// Letters such as `f8` or a name such as `half`, in any case.
    Name(&'d str),
}

/// The types by their numbers where FNUZ has names of its own. The numbers 11 to 14 kept their
/// meaning on gfx942, but took those names.
const NUMBERED_WITH_FNUZ: [DataType; 25] = {
    use DataType::*;
    [
        Float,
        Double,
        ComplexFloat,
        ComplexDouble,
        Half,
        Int8x4,
        Int32,
        BFloat16,
        Int8,
        Int64,
        XFloat32,
        Float8Fnuz,
        BFloat8Fnuz,
        Float8BFloat8Fnuz,
        BFloat8Float8Fnuz,
        Float8,
        BFloat8,
        Float8BFloat8,
        BFloat8Float8,
        Float6,
        BFloat6,
        Float4,
        E8,
        E5M3,
        Int4,
    ]
};

/// The types of classic Tensile by their numbers. It has no `Int64`.
const NUMBERED_IN_TENSILE: [DataType; 14] = {
    use DataType::*;
    [
        Float,
        Double,
        ComplexFloat,
        ComplexDouble,
        Half,
        Int8x4,
        Int32,
        BFloat16,
        Int8,
        XFloat32,
        Float8,
        BFloat8,
        Float8BFloat8,
        BFloat8Float8,
    ]
};

impl DataTypeCode<'_> {
    /// The type that classic Tensile means by this.
    pub fn in_tensile(self) -> Option<DataType> {
        self.among(&NUMBERED_IN_TENSILE)
    }

    /// The type that the builder of `format` means by this.
    pub fn in_format(self, format: Format) -> Option<DataType> {
        if format.family == Family::Tensile {
            return self.in_tensile();
        }
        let numbered = if format.splits_fp8_names {
            &NUMBERED_WITH_FNUZ
        } else {
            DataType::ALL
        };
        self.among(numbered)
            .filter(|known| format.knows(known.formats()))
    }

    /// The type that the oldest TensileLite that knows this means by it. Those only disagree on the
    /// encoding of 8-bit floats.
    pub fn in_any_format(self) -> Option<DataType> {
        FormatSet::ALL
            .iter()
            .filter(|format| format.family == Family::TensileLite)
            .find_map(|format| self.in_format(format))
    }

    fn among(self, types: &[DataType]) -> Option<DataType> {
        match self {
            Self::Number(number) => types.get(usize::try_from(number).ok()?).copied(),
            Self::Name(name) => types.iter().copied().find(|known| {
                let python_name = match known {
                    DataType::Float => "single",
                    DataType::ComplexFloat => "complexSingle",
                    other => other.name(),
                };
                [known.letters(), known.name(), python_name]
                    .iter()
                    .any(|each| each.eq_ignore_ascii_case(name))
            }),
        }
    }
}

impl Readable for DataTypeCode<'static> {
    type Value<'d> = DataTypeCode<'d>;
    const WANTED: &'static str = "a data type";

    fn read(node: Node<'_>) -> Result<DataTypeCode<'_>, Node<'_>> {
        match node.scalar().ok_or(node)? {
            Scalar::Str(name) => Ok(DataTypeCode::Name(name)),
            other => other.to_int().map(DataTypeCode::Number).ok_or(node),
        }
    }

    fn from_literal<'d>(_: Literal) -> Option<Self::Value<'d>> {
        None
    }
}

impl DataType {
    /// The type's letters in the names of kernels and files.
    pub fn letters(self) -> &'static str {
        self.letters_and_bits().0
    }

    /// The bits of one element.
    pub fn bits(self) -> u64 {
        self.letters_and_bits().1
    }

    /// The bytes of one element, rounded up.
    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8)
    }

    /// The types of A and of B that this stands for: two for a mixed 8-bit type.
    pub fn operands(self) -> [Self; 2] {
        match self {
            Self::Float8BFloat8 => [Self::Float8, Self::BFloat8],
            Self::BFloat8Float8 => [Self::BFloat8, Self::Float8],
            Self::Float8BFloat8Fnuz => [Self::Float8Fnuz, Self::BFloat8Fnuz],
            Self::BFloat8Float8Fnuz => [Self::BFloat8Fnuz, Self::Float8Fnuz],
            plain => [plain; 2],
        }
    }

    /// Whether this is a float of 8 bits or fewer, which no kernel converts to another such.
    pub fn is_narrow_float(self) -> bool {
        self.bits() <= 8 && !matches!(self, Self::Int8 | Self::Int4)
    }

    fn letters_and_bits(self) -> (&'static str, u64) {
        match self {
            Self::Float => ("S", 32),
            Self::Double => ("D", 64),
            Self::ComplexFloat => ("C", 64),
            Self::ComplexDouble => ("Z", 128),
            Self::Half => ("H", 16),
            Self::Int8x4 => ("4xi8", 32),
            Self::Int32 => ("I", 32),
            Self::BFloat16 => ("B", 16),
            Self::Int8 => ("I8", 8),
            Self::Int64 => ("I64", 64),
            Self::XFloat32 => ("X", 32),
            Self::Float8 => ("F8", 8),
            Self::BFloat8 => ("B8", 8),
            Self::Float8BFloat8 => ("F8B8", 8),
            Self::BFloat8Float8 => ("B8F8", 8),
            Self::Float8Fnuz => ("F8N", 8),
            Self::BFloat8Fnuz => ("B8N", 8),
            Self::Float8BFloat8Fnuz => ("F8B8N", 8),
            Self::BFloat8Float8Fnuz => ("B8F8N", 8),
            Self::Float6 => ("F6", 6),
            Self::BFloat6 => ("B6", 6),
            Self::Float4 => ("F4", 4),
            Self::E8 => ("E8", 8),
            Self::E5M3 => ("E5M3", 8),
            Self::Int4 => ("I4", 4),
        }
    }
}

impl ProblemType {
    /// The types that A and B are multiplied in, whichever the format.
    pub fn compute_input_types(&self) -> [DataType; 2] {
        let both = self.compute_input_type.map(DataType::operands);
        let [a, b] = both.unwrap_or([self.a_type, self.b_type]);
        [
            self.compute_input_type_a.unwrap_or(a),
            self.compute_input_type_b.unwrap_or(b),
        ]
    }
}

impl Solution {
    /// The kernel's symbol in its code object, whichever the format.
    pub fn kernel(&self) -> &str {
        self.kernel_name.as_deref().unwrap_or(&self.name)
    }
}
