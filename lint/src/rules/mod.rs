//! The rules, one in each file.

pub(crate) mod type_mismatch;
pub(crate) mod unreadable;
pub(crate) mod yaml_syntax;

use std::str::FromStr;

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A file cannot be opened, or is not UTF-8.
    Unreadable,
    /// A file is not YAML.
    YamlSyntax,
    /// A value has the wrong type.
    TypeMismatch,
}

impl Rule {
    /// Every rule.
    pub const ALL: &[Self] = &[Self::Unreadable, Self::YamlSyntax, Self::TypeMismatch];

    /// The name in flags and output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::YamlSyntax => "yaml-syntax",
            Self::TypeMismatch => "type-mismatch",
        }
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .iter()
            .copied()
            .find(|rule| rule.name() == name)
            .ok_or_else(|| {
                let names: Vec<_> = Self::ALL.iter().map(|rule| rule.name()).collect();
                format!("there is no such rule; the rules are {}", names.join(", "))
            })
    }
}
