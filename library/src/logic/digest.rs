//! 64-bit stand-ins for values. They are equal for values that Python takes as equal, such as
//! `1`, `1.0` and `true`, and for maps whatever the order of their keys.

use gemmsmith_schema::Literal;
use gemmsmith_schema::yaml::{Node, Scalar};

/// The digest of an absent key, and of null.
pub const ABSENT: u64 = 0x6a09_e667_f3bc_c908;
/// That of 0 and of false.
pub const ZERO: u64 = 0;
/// What a list's items are mixed into.
pub const EMPTY_LIST: u64 = 0xbb67_ae85_84ca_a73b;
/// What a map's entries are added to.
pub const EMPTY_MAP: u64 = 0x3c6e_f372_fe94_f82b;

/// One digest of two, in their order.
#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0xa076_1d64_78bd_642f) * u128::from(b ^ 0xe703_7ed1_a0b4_28db);
    (product >> 64) as u64 ^ product as u64
}

/// That of a string.
pub fn text(text: &str) -> u64 {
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

/// That of a scalar.
#[inline(always)]
pub fn scalar(value: Scalar<'_>) -> u64 {
    match value {
        Scalar::Null | Scalar::HugeInt => ABSENT,
        Scalar::Bool(value) => value.into(),
        Scalar::Int(value) => value as u64,
        Scalar::Float(float) => value
            .to_int()
            .map_or(mix(float.to_bits(), 0), |whole| whole as u64),
        // The build reads `yes` and `off` as bools.
        Scalar::Str(word)
            if word.len() <= 3
                && word.starts_with(['y', 'Y', 'n', 'N', 'o', 'O'])
                && let Some(flag) = value.to_bool() =>
        {
            flag.into()
        }
        Scalar::Str(word) => text(word),
    }
}

/// A map's digest with one more entry.
#[inline]
pub fn with_entry(map: u64, key: &str, value: u64) -> u64 {
    map.wrapping_add(mix(text(key), value))
}

/// That of any value.
#[inline]
pub fn node(value: Node<'_>) -> u64 {
    value
        .common_int()
        .map_or_else(|| uncommon(value), i64::cast_unsigned)
}

fn uncommon(value: Node<'_>) -> u64 {
    match value.scalar() {
        Some(Scalar::HugeInt) => return text(value.source()),
        Some(value) => return scalar(value),
        None => {}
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

/// That of one of the model's values.
pub fn literal(value: Literal) -> u64 {
    match value {
        Literal::List(items) => items.iter().copied().map(literal).fold(EMPTY_LIST, mix),
        other => other.scalar().map_or(EMPTY_MAP, scalar),
    }
}
