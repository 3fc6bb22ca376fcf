//! The keys and values that a user names.

use std::fmt;
use std::str::FromStr;

use gemmsmith_schema::yaml::{Dialect, Document, Node};

use super::emit;
use super::patch::Member;
use super::piece::Piece;

/// A key, with the keys above it: `DepthU`, or `ProblemType.UseBias`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyPath(pub(super) Vec<String>);

/// `KEY=VALUE`, where the value is YAML.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Its key.
    pub key: KeyPath,
    /// On one line, and safe inside brackets.
    pub(super) value: String,
}

impl KeyPath {
    /// Whether one of the two is the other, or lies inside it.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own == other)
    }
}

impl FromStr for KeyPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_word = |word: &str| {
            !word.is_empty()
                && (word.chars()).all(|each| each.is_ascii_alphanumeric() || each == '_')
        };
        if !text.split('.').all(is_word) || text.split('.').count() > 2 {
            return Err("a key is a name such as `DepthU` or `ProblemType.UseBias`".to_owned());
        }
        Ok(Self(text.split('.').map(str::to_owned).collect()))
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, value) = text.split_once('=').ok_or("it must be KEY=VALUE")?;
        let value = if value.trim().is_empty() { "''" } else { value };
        let document = Document::parse(value).map_err(|error| error.message)?;
        match Vec::from_iter(document.roots())[..] {
            [root] if document.aliases().next().is_none() => Ok(Self {
                key: key.trim().parse()?,
                value: emit::one_line(&Member::Item(Piece::Read(root))),
            }),
            _ => Err("the value must be one value in YAML".to_owned()),
        }
    }
}

impl Setting {
    /// What `digest` makes of the value, as files of `dialect` type it.
    pub(super) fn digest(&self, dialect: Dialect, digest: fn(Node<'_>) -> u64) -> Option<u64> {
        let document = Document::parse(&self.value).ok()?.with_dialect(dialect);
        document.root().map(digest)
    }
}
