//! Data types as YAML writes them and as names spell them.

use crate::wire::DataType;
use crate::yaml::{Node, Scalar};
use crate::{Literal, Readable};

/// A data type in YAML. What a number means depends on the version of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataTypeCode<'d> {
    /// A number, as logic has it.
    Number(i64),
    /// Letters such as `f8` or a name such as `half`, in any case.
    Name(&'d str),
}

impl DataTypeCode<'_> {
    /// The type that the builder of October 2024 means by this.
    pub fn in_2024_10(self) -> Option<DataType> {
        match self {
            Self::Number(number) => DataType::ALL.get(usize::try_from(number).ok()?).copied(),
            Self::Name(name) => DataType::ALL.iter().copied().find(|known| {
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
        self.letters_and_bytes().0
    }

    /// The bytes of one element.
    pub fn bytes(self) -> u64 {
        self.letters_and_bytes().1
    }

    fn letters_and_bytes(self) -> (&'static str, u64) {
        match self {
            Self::Float => ("S", 4),
            Self::Double => ("D", 8),
            Self::ComplexFloat => ("C", 8),
            Self::ComplexDouble => ("Z", 16),
            Self::Half => ("H", 2),
            Self::Int8x4 => ("4xi8", 4),
            Self::Int32 => ("I", 4),
            Self::BFloat16 => ("B", 2),
            Self::Int8 => ("I8", 1),
            Self::Int64 => ("I64", 8),
            Self::XFloat32 => ("X", 4),
            Self::Float8 => ("F8", 1),
            Self::BFloat8 => ("B8", 1),
            Self::Float8BFloat8 => ("F8B8", 1),
            Self::BFloat8Float8 => ("B8F8", 1),
        }
    }
}
