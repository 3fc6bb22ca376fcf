//! YAML about to be written, made of parts that were read and parts made in code.

use std::collections::HashSet;

use gemmsmith_schema::Literal;
use gemmsmith_schema::yaml::{Dialect, Node, Scalar};
use serde_json::Value;

#[derive(Clone)]
pub(super) enum Piece<'d> {
    Read(Node<'d>),
    /// YAML for one line.
    Text(String),
    List(Vec<Piece<'d>>),
    Map(Vec<Entry<'d>>),
    /// A list with at least one item, each of which is only made when it is written.
    Deferred(LongList),
}

#[derive(Clone, Copy)]
pub(super) enum LongList {
    Solutions,
    Rows,
}

#[derive(Clone)]
pub(super) struct Entry<'d> {
    pub name: &'d str,
    /// The key as it was read, for its spelling and its comments.
    pub key: Option<Node<'d>>,
    pub value: Piece<'d>,
}

impl<'d> Entry<'d> {
    pub fn new(name: &'d str, value: Piece<'d>) -> Self {
        Self {
            name,
            key: None,
            value,
        }
    }
}

impl<'d> Piece<'d> {
    pub fn null() -> Self {
        Self::Text("null".to_owned())
    }

    pub fn literal(literal: Literal) -> Self {
        Self::Text(match literal {
            Literal::Null => return Self::null(),
            Literal::Bool(value) => value.to_string(),
            Literal::Int(value) => value.to_string(),
            Literal::Float(value) => format!("{value:?}"),
            Literal::Str(text) => format!("'{text}'"),
            Literal::List(items) => {
                return Self::List(items.iter().map(|&item| Self::literal(item)).collect());
            }
            Literal::EmptyMap => return Self::Map(Vec::new()),
        })
    }

    pub fn json(value: &'d Value) -> Self {
        match value {
            Value::String(text) => Self::Text(spell(text)),
            Value::Array(items) => Self::List(items.iter().map(Self::json).collect()),
            Value::Object(map) => {
                let entry = |(key, value): (&'d String, _)| Entry::new(key, Self::json(value));
                Self::Map(map.iter().map(entry).collect())
            }
            scalar => Self::Text(scalar.to_string()),
        }
    }

    pub fn node(&self) -> Option<Node<'d>> {
        match self {
            Self::Read(node) => Some(*node),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<Vec<Entry<'d>>> {
        match self {
            Self::Read(node) => node.entries().map(|_| entries(*node)),
            Self::Map(entries) => Some(entries.clone()),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<Vec<Self>> {
        match self {
            Self::Read(node) => Some(node.items()?.map(Self::Read).collect()),
            Self::List(items) => Some(items.clone()),
            _ => None,
        }
    }

    pub fn is_written_as(&self, wanted: &str) -> bool {
        match self {
            Self::Read(node) => node.source() == wanted,
            Self::Text(text) => text == wanted,
            _ => false,
        }
    }
}

/// A map's entries; of a repeated key, the one that counts.
pub(super) fn entries(map: Node<'_>) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    map.for_each_entry(&mut |name, key, value| {
        entries.push(Entry {
            name,
            key: Some(key),
            value: Piece::Read(value),
        })
    });
    if !entries.is_sorted_by(|a, b| a.name < b.name) {
        let mut seen = HashSet::with_capacity(entries.len());
        entries.reverse();
        entries.retain(|entry| seen.insert(entry.name));
        entries.reverse();
    }
    entries
}

/// Gives `name` this value, at the end if the map lacks it.
pub(super) fn set<'d>(map: &mut Vec<Entry<'d>>, name: &'d str, value: Piece<'d>) {
    match map.iter_mut().find(|entry| entry.name == name) {
        Some(entry) => entry.value = value,
        None => map.push(Entry::new(name, value)),
    }
}

/// `text` as a scalar that is safe anywhere.
pub(super) fn spell(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|each| each.is_ascii_alphanumeric() || " _.-".contains(each))
        && [Dialect::Build, Dialect::PyYaml]
            .iter()
            .all(|dialect| dialect.plain(text) == Scalar::Str(text));
    if is_plain {
        text.to_owned()
    } else {
        Value::from(text).to_string()
    }
}
