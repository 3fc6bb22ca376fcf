//! From bytes to text, and from offsets to lines and columns.

use super::{Error, MAX_BYTES, Span};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Checks that `bytes` are UTF-8. A byte order mark stays, so that offsets are the file's own.
pub fn decode(bytes: &[u8]) -> Result<&str, Error> {
    let refuse = |cause: &str| Err(Error::new(Span::default(), cause));
    match bytes {
        _ if bytes.len() > MAX_BYTES => Err(Error::limit(
            Span::default(),
            "the file is larger than the limit of 2 GiB",
        )),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            refuse("the file is UTF-32; save it as UTF-8")
        }
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [1..=127, 0, 1..=127, 0, ..]
        | [0, 1..=127, 0, 1..=127, ..] => refuse("the file is UTF-16; save it as UTF-8"),
        _ => simdutf8::compat::from_utf8(bytes).map_err(|error| {
            let at = error.valid_up_to();
            let cause = format!(
                "byte 0x{:02x} is not UTF-8; save the file as UTF-8",
                bytes[at]
            );
            Error::new(Span::new(at, at), cause)
        }),
    }
}

/// As [`decode`] without the byte order mark, for a reader that has no use for offsets.
pub fn decode_unmarked(bytes: &[u8]) -> Result<&str, Error> {
    decode(bytes).map(unmarked)
}

/// `text` without its byte order mark.
pub fn unmarked(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// Whether the byte at `offset` is the first of a line.
pub fn begins_line(text: &str, offset: usize) -> bool {
    let before = unmarked(&text[..offset]);
    before.is_empty() || before.ends_with(['\n', '\r'])
}

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl Position {
    /// Where `text` ends if it begins here.
    #[must_use]
    pub fn after(self, text: &[u8]) -> Self {
        let mut lines = Lines::new(text);
        lines.position = self;
        lines.position(text.len())
    }
}

/// Finds the positions of offsets. Ascending offsets cost one pass over the text in all.
pub struct Lines<'t> {
    bytes: &'t [u8],
    offset: usize,
    position: Position,
    has_lone_returns: bool,
}

impl<'t> Lines<'t> {
    /// Starts at the top of `bytes`.
    pub fn new(bytes: &'t [u8]) -> Self {
        let mark = BYTE_ORDER_MARK.as_bytes();
        let offset = if bytes.starts_with(mark) {
            mark.len()
        } else {
            0
        };
        let first_break = memchr::memchr2(b'\r', b'\n', bytes);
        let has_lone_returns =
            first_break.is_some_and(|at| bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        Self {
            bytes,
            offset,
            position: Position { line: 1, column: 1 },
            has_lone_returns,
        }
    }

    /// The position of the byte at `offset`.
    pub fn position(&mut self, offset: usize) -> Position {
        if offset < self.offset {
            *self = Self::new(self.bytes);
        }
        let offset = offset.clamp(self.offset, self.bytes.len());
        let mut passed = &self.bytes[self.offset..offset];
        let line_break = if self.has_lone_returns { b'\r' } else { b'\n' };
        if let Some(last_break) = memchr::memrchr(line_break, passed) {
            self.position.line += bytecount::count(passed, line_break);
            self.position.column = 1;
            passed = &passed[last_break + 1..];
        }
        self.position.column += passed.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        self.offset = offset;
        self.position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_and_skip_the_byte_order_mark() {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = format!("\u{feff}a: 1{line_end}é: 2{line_end}");
            let mut lines = Lines::new(text.as_bytes());
            let mut position = |needle| lines.position(text.find(needle).unwrap());
            assert_eq!(position("2"), Position { line: 2, column: 4 });
            let one = position("1");
            assert_eq!(one, Position { line: 1, column: 4 });
            let rest = format!("1{line_end}é: 2");
            assert_eq!(one.after(rest.as_bytes()), Position { line: 2, column: 5 });
        }
    }

    #[test]
    fn other_encodings_are_refused_by_name() {
        assert!(
            decode(b"\xff\xfea\0:\0")
                .unwrap_err()
                .message
                .contains("UTF-16")
        );
        assert!(decode(b"a\0:\0").unwrap_err().message.contains("UTF-16"));
        assert_eq!(decode(b"a: caf\xe9").unwrap_err().span.start(), 6);
    }
}
