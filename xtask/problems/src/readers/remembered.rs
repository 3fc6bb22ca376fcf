//! What lines were found to hold. Logs repeat them endlessly, and parsing is most of the work.

use std::rc::Rc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::Found;

/// A server that sees every number of tokens makes tens of thousands of distinct calls.
const MAX_CALLS: usize = 60_000;

/// What each call of a line holds, or why it is not used.
pub(super) type Parsed = Rc<[Result<Found, String>]>;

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
    lines: HashMap<Key, Parsed>,
    calls: usize,
    /// How often room was made.
    thinnings: u32,
}

impl Remembered {
    pub fn get(&self, key: Key) -> Option<Parsed> {
        self.lines.get(&key).cloned()
    }

    pub fn insert(&mut self, key: Key, parsed: Parsed) {
        self.calls += weight(&parsed);
        while self.calls > MAX_CALLS && !self.lines.is_empty() {
            self.thin();
        }
        self.lines.insert(key, parsed);
    }

    /// Forgets an eighth, by their hashes. Forgetting all, or the oldest, would lose every line of a
    /// loop that is just too long.
    fn thin(&mut self) {
        self.thinnings = self.thinnings.wrapping_add(1);
        let (bits, value) = (self.thinnings / 8 % 40 * 3, u128::from(self.thinnings % 8));
        self.lines.retain(|key, parsed| {
            let stays = key.0.rotate_right(bits) % 8 != value;
            self.calls -= if stays { 0 } else { weight(parsed) };
            stays
        });
    }
}

/// In calls. A cause may quote much of its line.
fn weight(parsed: &Parsed) -> usize {
    let each = parsed.iter().map(|each| match each {
        Ok(Found::NoGemm(text)) | Err(text) => 1 + text.len() / 1000,
        Ok(found) => found.len().max(1),
    });
    each.sum::<usize>().max(1)
}
