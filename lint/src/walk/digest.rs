//! 64-bit stand-ins for values. They are equal for values that Python takes as equal, such as
//! `1`, `1.0` and `true`, and for maps whatever the order of their keys.

use gemmsmith_schema::Literal;
use gemmsmith_schema::yaml::{Node, Scalar};

/// The digest of an absent key, and of null.
pub(crate) const ABSENT: u64 = 0x6a09_e667_f3bc_c908;
pub(crate) const EMPTY_LIST: u64 = 0xbb67_ae85_84ca_a73b;
pub(crate) const EMPTY_MAP: u64 = 0x3c6e_f372_fe94_f82b;

#[inline]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0xa076_1d64_78bd_642f) * u128::from(b ^ 0xe703_7ed1_a0b4_28db);
    (product >> 64) as u64 ^ product as u64
}

pub(crate) fn text(text: &str) -> u64 {
    let (words, rest) = text.as_bytes().as_chunks();
    let tail = rest
        .iter()
        .fold(0, |word, &byte| word << 8 | u64::from(byte));
    words
        .iter()
        .fold(mix(text.len() as u64, tail), |digest, &word| {
            mix(digest, u64::from_le_bytes(word))
        })
}

#[inline]
pub(crate) fn scalar(value: Scalar<'_>) -> u64 {
    match value {
        Scalar::Null | Scalar::HugeInt => ABSENT,
        Scalar::Bool(value) => value.into(),
        Scalar::Int(value) => value as u64,
        Scalar::Float(float) => value
            .to_int()
            .map_or(mix(float.to_bits(), 0), |whole| whole as u64),
        Scalar::Str(value) => text(value),
    }
}

/// A map's digest with one more entry.
#[inline]
pub(crate) fn with_entry(map: u64, key: &str, value: u64) -> u64 {
    map.wrapping_add(mix(text(key), value))
}

pub(crate) fn node(value: Node<'_>) -> u64 {
    if let Some(value) = value.scalar() {
        return scalar(value);
    }
    if let Some(items) = value.items() {
        return items.map(node).fold(EMPTY_LIST, mix);
    }
    if value.entries().is_none() {
        return text(value.source());
    }
    let mut digest = EMPTY_MAP;
    value.for_each_entry(&mut |key, _, value| digest = with_entry(digest, key, node(value)));
    digest
}

pub(crate) fn literal(value: Literal) -> u64 {
    match value {
        Literal::List(items) => items.iter().copied().map(literal).fold(EMPTY_LIST, mix),
        other => other.scalar().map_or(EMPTY_MAP, scalar),
    }
}
