//! YAML values as JSON, and equality that looks past types.

use std::hash::{Hash, Hasher};

use gemmsmith_schema::yaml::{Node, Scalar};
use gemmsmith_schema::{Field, Literal};
use serde_json::{Map, Number, Value};

pub(crate) fn to_json(node: Node<'_>) -> Value {
    match (node.scalar(), node.items()) {
        (Some(Scalar::Null), _) => Value::Null,
        (Some(Scalar::Bool(value)), _) => value.into(),
        (Some(Scalar::Int(value)), _) => value.into(),
        (Some(Scalar::Float(value)), _) if value.is_finite() => value.into(),
        (Some(_), _) => node.text().into(),
        (None, Some(items)) => items.map(to_json).collect(),
        (None, None) => {
            let mut object = Map::new();
            node.for_each_entry(&mut |key, _, value| {
                drop(object.insert(key.to_owned(), to_json(value)))
            });
            object.into()
        }
    }
}

/// A bool or a number as the number it is, so that `true`, `1` and `1.0` are one value.
fn numeric(value: &Value) -> Option<Number> {
    let scalar = match value {
        Value::Bool(flag) => Scalar::Bool(*flag),
        Value::Number(number) => number
            .as_i64()
            .map(Scalar::Int)
            .or(number.as_f64().map(Scalar::Float))?,
        Value::String(text)
            if matches!(
                text.as_bytes().first(),
                Some(b'y' | b'Y' | b'n' | b'N' | b'o' | b'O')
            ) =>
        {
            Scalar::Str(text)
        }
        _ => return None,
    };
    scalar
        .to_int()
        .map(Number::from)
        .or_else(|| value.as_number().cloned())
}

/// Whether two values differ in nothing but their types.
pub(crate) fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b || numeric(a).is_some_and(|a| numeric(b) == Some(a)),
    }
}

/// Whether every builder that has a default for `field` would fill in this very value.
pub(crate) fn is_default(value: &Value, field: &Field) -> bool {
    let mut defaults = field.defaults.values();
    !field.defaults.0.is_empty() && defaults.all(|&default| is_literal(value, default))
}

fn is_literal(value: &Value, literal: Literal) -> bool {
    match (value, literal) {
        (Value::Array(items), Literal::List(own)) => {
            items.len() == own.len()
                && items
                    .iter()
                    .zip(own)
                    .all(|(item, &own)| is_literal(item, own))
        }
        (Value::Object(entries), Literal::EmptyMap) => entries.is_empty(),
        (_, Literal::Str(text)) => value == text,
        _ => literal
            .scalar()
            .and_then(Scalar::to_float)
            .is_some_and(|own| numeric(value).and_then(|number| number.as_f64()) == Some(own)),
    }
}

/// Hashes alike what [`is_same`] holds the same.
pub(crate) fn hash(value: &Value, hasher: &mut impl Hasher) {
    match (numeric(value), value) {
        (Some(number), _) => number.hash(hasher),
        (_, Value::Array(items)) => {
            items.len().hash(hasher);
            items.iter().for_each(|item| hash(item, hasher));
        }
        (_, Value::Object(entries)) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            entries.len().hash(hasher);
            for (key, value) in entries {
                key.hash(hasher);
                hash(value, hasher);
            }
        }
        _ => value.hash(hasher),
    }
}

/// Hashes alike only what is equal. JSON's own hash takes `0` for `0.0`.
pub(crate) fn hash_with_types(value: &Value, hasher: &mut impl Hasher) {
    match value {
        Value::Array(items) => {
            (b'[', items.len()).hash(hasher);
            items.iter().for_each(|item| hash_with_types(item, hasher));
        }
        Value::Object(entries) => {
            (b'{', entries.len()).hash(hasher);
            for (key, value) in entries {
                key.hash(hasher);
                hash_with_types(value, hasher);
            }
        }
        _ => (value.is_f64(), value.is_u64(), value).hash(hasher),
    }
}

/// Strings without their quotes.
pub(crate) fn plain(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}
