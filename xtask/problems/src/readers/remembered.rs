//! What lines were found to hold. Logs repeat them endlessly, and parsing is most of the work.

use std::rc::Rc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::Found;
use crate::Call;

const MAX_BYTES: usize = 64 << 20;

/// What each call of a line holds, or why it is not used.
pub(super) type Parsed = Rc<[Result<Found, String>]>;

/// What is kept of a line.
#[derive(Clone)]
pub(super) enum Known {
    Parsed(Parsed),
    /// It stands for this many calls, which the visitor counts under this number.
    Counted {
        counter: usize,
        calls: u64,
    },
}

/// A text's hash, which is wide enough to stand for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u128);

impl Key {
    pub fn of(text: &str) -> Self {
        Self(xxh3_128(text.as_bytes()))
    }
}

#[derive(Default)]
pub(super) struct Remembered {
    lines: HashMap<Key, Known>,
    bytes: usize,
    /// How often room was made.
    thinnings: u32,
}

impl Remembered {
    pub fn get(&self, key: Key) -> Option<Known> {
        self.lines.get(&key).cloned()
    }

    pub fn insert(&mut self, key: Key, known: Known) {
        self.bytes += bytes(&known);
        while self.bytes > MAX_BYTES && !self.lines.is_empty() {
            self.thin();
        }
        self.lines.insert(key, known);
    }

    /// Forgets an eighth, by their hashes. Forgetting all, or the oldest, would lose every line of a
    /// loop that is just too long.
    fn thin(&mut self) {
        self.thinnings = self.thinnings.wrapping_add(1);
        let (bits, value) = (self.thinnings / 8 % 40 * 3, u128::from(self.thinnings % 8));
        self.lines.retain(|key, known| {
            let stays = key.0.rotate_right(bits) % 8 != value;
            self.bytes -= if stays { 0 } else { bytes(known) };
            stays
        });
    }
}

/// About what it takes, with its place in a map that is half full.
fn bytes(known: &Known) -> usize {
    let parts = match known {
        Known::Parsed(parsed) => &parsed[..],
        Known::Counted { .. } => &[],
    };
    let each = parts.iter().map(|part| match part {
        Ok(Found::NoGemm(text)) | Err(text) => size_of_val(part) + text.len(),
        Ok(found) => size_of_val(part) + found.len() * size_of::<Call>() * 3 / 2,
    });
    2 * size_of::<(Key, Known)>() + each.sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_that_is_just_too_long_keeps_most_of_its_lines() {
        let large = Known::Parsed(Rc::new([Err("x".repeat(MAX_BYTES / 100))]));
        let keys = Vec::from_iter((0..110).map(|line| Key::of(&line.to_string())));
        let mut remembered = Remembered::default();
        let mut found = 0;
        for &key in keys.iter().cycle().take(10 * keys.len()) {
            match remembered.get(key) {
                Some(_) => found += 1,
                None => remembered.insert(key, large.clone()),
            }
            assert!(remembered.lines.len() < 100);
        }
        assert!(found > 5 * keys.len(), "{found}");
    }
}
