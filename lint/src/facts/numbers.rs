//! A short list of ints, such as a work group or a matrix instruction.

use std::ops::Deref;

use gemmsmith_schema::yaml::Node;

use super::int;

/// More than any such list has.
const CAPACITY: usize = 12;

/// Reading one takes a bounded time, however long the list: a longer one is cut at a length that no
/// rule accepts.
#[derive(Clone, Copy)]
pub(crate) struct Numbers {
    items: [i64; CAPACITY],
    length: usize,
}

impl Numbers {
    #[inline]
    pub fn read(list: Node<'_>) -> Option<Self> {
        let mut numbers = Self {
            items: [0; CAPACITY],
            length: 0,
        };
        for item in list.items()?.take(CAPACITY) {
            numbers.items[numbers.length] = int(item)?;
            numbers.length += 1;
        }
        Some(numbers)
    }

    /// The length of the list, in words.
    pub fn count(&self) -> String {
        match self.length {
            CAPACITY => format!("{CAPACITY} or more"),
            length => length.to_string(),
        }
    }

    pub fn exactly<const N: usize>(self) -> Option<[i64; N]> {
        self[..].try_into().ok()
    }
}

impl Deref for Numbers {
    type Target = [i64];

    fn deref(&self) -> &[i64] {
        &self.items[..self.length]
    }
}
