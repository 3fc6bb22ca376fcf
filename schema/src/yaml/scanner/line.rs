//! Recognising and comparing lines such as `Key: word`, nine in ten of logic, without a branch for each byte.

use wide::i8x16;

/// The bytes that are looked at; longer lines take the scanner's usual way.
pub(super) const WINDOW: usize = 48;

/// Offsets from the start of a line.
pub(super) struct SimpleLine {
    pub key_end: usize,
    pub value_end: usize,
}

/// One bit for each byte of the window.
#[derive(Default)]
struct Masks {
    spaces: u64,
    words: u64,
}

#[inline(always)]
fn lanes(chunk: &[u8; 16]) -> i8x16 {
    i8x16::from_array(chunk.map(u8::cast_signed))
}

#[inline(always)]
fn all(byte: u8) -> i8x16 {
    i8x16::splat(byte.cast_signed())
}

/// A bit for each letter, digit and `_-./`.
#[inline(always)]
fn word_bytes(bytes: i8x16) -> u32 {
    let within = |bytes: i8x16, first: u8, last: u8| {
        bytes.simd_gt(all(first - 1)) & all(last + 1).simd_gt(bytes)
    };
    let words = within(bytes | all(0x20), b'a', b'z')
        | within(bytes, b'-', b'9')
        | bytes.simd_eq(all(b'_'));
    words.to_bitmask()
}

#[inline(always)]
fn classify(window: &[u8; WINDOW]) -> Masks {
    let mut masks = Masks::default();
    for (index, chunk) in window.as_chunks::<16>().0.iter().enumerate() {
        let bytes = lanes(chunk);
        masks.spaces |= u64::from(bytes.simd_eq(all(b' ')).to_bitmask()) << (16 * index);
        masks.words |= u64::from(word_bytes(bytes)) << (16 * index);
    }
    masks
}

/// The number of spaces that `bytes` begin with, or fewer.
#[inline(always)]
pub(super) fn leading_spaces(bytes: &[u8]) -> usize {
    let spaces = |chunk| lanes(chunk).simd_eq(all(b' ')).to_bitmask().trailing_ones();
    bytes.first_chunk().map_or(0, spaces) as usize
}

/// The number of bytes that both begin with.
#[inline(always)]
pub(super) fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    let length = one.len().min(other.len());
    let (one, other, mut same) = (&one[..length], &other[..length], 0);
    while let (Some(one), Some(other)) = (
        one[same..].first_chunk::<64>(),
        other[same..].first_chunk::<64>(),
    ) {
        let (one, other) = (one.as_chunks().0, other.as_chunks().0);
        let equal: [i8x16; 4] =
            std::array::from_fn(|at| lanes(&one[at]).simd_eq(lanes(&other[at])));
        if !(equal[0] & equal[1] & equal[2] & equal[3]).all() {
            let bits = |bits: u64, equal: &i8x16| bits << 16 | u64::from(equal.to_bitmask());
            return same + equal.iter().rev().fold(0, bits).trailing_ones() as usize;
        }
        same += 64;
    }
    let rest = one[same..].iter().zip(&other[same..]);
    same + rest.take_while(|(one, other)| one == other).count()
}

/// Matches a space, a value as in [`simple_line`] but of any length, and a line feed.
#[inline(always)]
pub(super) fn simple_value(bytes: &[u8]) -> Option<&[u8]> {
    let (bytes, mut length) = (bytes.strip_prefix(b" ")?, 0);
    for chunk in bytes.as_chunks().0 {
        let words = word_bytes(lanes(chunk)).trailing_ones() as usize;
        length += words;
        if words < chunk.len() {
            break;
        }
    }
    let value = &bytes[..length];
    let is_simple =
        bytes.get(length) == Some(&b'\n') && *value.last()? >= b'0' && !value.starts_with(b"--");
    is_simple.then_some(value)
}

/// Matches `indent` spaces, a key, `: `, a value and a line feed. Key and value hold only letters,
/// digits and `_-./`; the key does not begin with `-` or `.`, and the value ends in a letter or digit.
#[inline(always)]
pub(super) fn simple_line(window: &[u8; WINDOW], indent: usize) -> Option<SimpleLine> {
    let Masks { spaces, words } = classify(window);
    let key_start = spaces.trailing_ones() as usize;
    let stops = !(words | ((1 << key_start) - 1));
    let key_end = stops.trailing_zeros() as usize;
    let after_colon = stops & (stops - 1);
    let value_end = (after_colon & (after_colon - 1)).trailing_zeros() as usize;
    let is_simple = key_start == indent
        && key_start < key_end
        && key_end + 2 < value_end
        && window.get(value_end) == Some(&b'\n')
        && window[key_end..key_end + 2] == *b": "
        && window[key_start] >= b'0'
        && window[value_end - 1] >= b'0'
        && window[key_end + 2..key_end + 4] != *b"--";
    is_simple.then_some(SimpleLine { key_end, value_end })
}
