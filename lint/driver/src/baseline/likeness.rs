//! Telling whether a file is one that a baseline knows under another path.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

use crate::mark;

const LETTERS: usize = 16;
/// The letters that a file under another name must share: more than half.
const RENAMED: usize = 9;

/// A MinHash of a file's lines. Two files share about as much of their sketches as of their lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Sketch([u8; LETTERS]);

impl Sketch {
    /// `None` for a file without text.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let factors: [u32; LETTERS] = std::array::from_fn(|at| xxh3_64(&[at as u8]) as u32 | 1);
        let (mut least, mut start) = ([u32::MAX; LETTERS], 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
            let line = bytes[start..end].trim_ascii();
            start = end + 1;
            if !line.is_empty() {
                let hash = xxh3_64(line) as u32;
                for (least, factor) in least.iter_mut().zip(factors) {
                    *least = hash.wrapping_mul(factor).min(*least);
                }
            }
        }
        let letter = |least: u32| mark::letter(xxh3_64(&least.to_le_bytes())) as u8;
        (least != [u32::MAX; LETTERS]).then(|| Self(least.map(letter)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let letters = text.as_bytes().try_into().ok();
        letters.filter(|_| text.is_ascii()).map(Self)
    }
}

impl fmt::Display for Sketch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

/// The greater, the likelier it is that two files are one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness {
    has_same_name: bool,
    letters: usize,
    /// The bytes that the two paths have in common at their ends.
    path_bytes: usize,
}

impl Likeness {
    /// `None` unless they have the same name or mostly the same lines.
    pub fn between(old: (&str, Option<Sketch>), new: (&str, Option<Sketch>)) -> Option<Self> {
        let has_same_name = old.0.rsplit('/').next() == new.0.rsplit('/').next();
        let letters = old.1.zip(new.1).map_or(0, |(old, new)| {
            old.0.iter().zip(new.0).filter(|(a, b)| *a == b).count()
        });
        let (old, new) = (old.0.bytes(), new.0.bytes());
        let is_equal = |(a, b): &(u8, u8)| a == b;
        (has_same_name || letters >= RENAMED).then(|| Self {
            has_same_name,
            letters,
            path_bytes: old.clone().zip(new.clone()).take_while(is_equal).count()
                + old.rev().zip(new.rev()).take_while(is_equal).count(),
        })
    }
}
