//! The names that users give to types.

use std::fmt;

use gemmsmith_schema::wire::DataType;

/// hipblaslt-bench's name, then the other spellings.
const TYPES: [(&str, &[&str], DataType); 16] = [
    ("f32_r", &["s", "float"], DataType::Float),
    ("f64_r", &["d", "double"], DataType::Double),
    ("f16_r", &["h", "half"], DataType::Half),
    ("bf16_r", &[], DataType::BFloat16),
    ("i8_r", &[], DataType::Int8),
    ("i32_r", &["i"], DataType::Int32),
    ("f8_r", &[], DataType::Float8),
    ("bf8_r", &[], DataType::BFloat8),
    ("f8_fnuz_r", &[], DataType::Float8Fnuz),
    ("bf8_fnuz_r", &[], DataType::BFloat8Fnuz),
    ("f6_r", &[], DataType::Float6),
    ("bf6_r", &[], DataType::BFloat6),
    ("f4_r", &[], DataType::Float4),
    ("i4_r", &[], DataType::Int4),
    ("f32_c", &["c"], DataType::ComplexFloat),
    ("f64_c", &["z"], DataType::ComplexDouble),
];

/// What logs give for a type that a call did not set.
const UNSET: [&str; 3] = ["default", "invalid", "non-supported"];

/// A word that names no type.
#[derive(Debug)]
pub struct UnknownType(pub String);

impl fmt::Display for UnknownType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let choices = TYPES.map(|(name, ..)| name).join(", ");
        write!(
            f,
            "unknown data type `{}`; the choices are {choices}",
            self.0
        )
    }
}

impl std::error::Error for UnknownType {}

/// hipblaslt-bench's name of a type.
pub fn type_name(data_type: DataType) -> &'static str {
    let known = TYPES.iter().find(|(.., each)| *each == data_type);
    known.map_or(data_type.name(), |&(name, ..)| name)
}

/// The type that the libraries themselves know by this word: its name, or its letter in BLAS.
pub fn exact_type(word: &str) -> Option<DataType> {
    let is_letter = word.len() == 1;
    let mut types = TYPES.iter();
    let known =
        types.find(|(name, others, _)| *name == word || is_letter && others.contains(&word));
    known.map(|&(.., data_type)| data_type)
}

/// The type that a flag names, in either case and with or without `_r`. `None` if it is unset.
pub fn parse_type(flag: Option<&str>) -> Result<Option<DataType>, UnknownType> {
    let Some(text) = flag.filter(|text| !UNSET.contains(text)) else {
        return Ok(None);
    };
    let lower = text.to_ascii_lowercase();
    let stem = lower.trim_end_matches("_r");
    let known = TYPES
        .iter()
        .find(|(name, others, _)| name.trim_end_matches("_r") == stem || others.contains(&stem));
    match known {
        Some(&(.., data_type)) => Ok(Some(data_type)),
        None => Err(UnknownType(text.to_owned())),
    }
}
