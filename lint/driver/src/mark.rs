//! Short names made of hashes. Users store them, so none may ever change.

use xxhash_rust::xxh3::xxh3_64;

/// Those of Base64 for URLs.
const LETTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// The letter for the lowest six bits.
pub fn letter(bits: u64) -> char {
    LETTERS[(bits % 64) as usize].into()
}

/// `length` letters, at most ten, that stand for `text`.
pub fn of(text: &str, length: usize) -> String {
    let hash = xxh3_64(text.as_bytes());
    (0..length).map(|at| letter(hash >> (6 * at))).collect()
}
