//! A msgpack value that is read where it lies, whatever its keys.

use std::borrow::Cow;

use gemmsmith_schema::msgpack::{Cause, MAX_DEPTH, Reader, Token};
use serde::{Serialize, Serializer};

/// The bytes of one whole value, no deeper than [`MAX_DEPTH`]. Two are equal if their bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<'b>(&'b [u8]);

/// How many values follow a token as parts of it.
fn length(token: Token<'_>) -> usize {
    match token {
        Token::List(items) => items,
        Token::Map(entries) => entries.saturating_mul(2),
        _ => 0,
    }
}

impl<'b> Value<'b> {
    /// The value at the start of `bytes`. No length in them is trusted with memory.
    pub(super) fn first_of(bytes: &'b [u8]) -> Result<Self, String> {
        let mut input = Reader::new(bytes);
        let mut pending_above = Vec::new();
        let mut pending = 1;
        loop {
            while pending > 0 {
                pending -= 1;
                let below = length(input.token().map_err(|error| error.to_string())?);
                if below == 0 {
                    continue;
                }
                pending_above.push(std::mem::replace(&mut pending, below));
                if pending_above.len() > MAX_DEPTH {
                    let offset = bytes.len() - input.rest().len();
                    return Err(format!("{} (byte {offset})", Cause::TooDeep));
                }
            }
            match pending_above.pop() {
                Some(above) => pending = above,
                None => return Ok(Self(&bytes[..bytes.len() - input.rest().len()])),
            }
        }
    }

    /// `bytes` were a value before, or were written as one.
    pub(crate) fn of_checked(bytes: &'b [u8]) -> Self {
        Self(bytes)
    }

    /// Its msgpack.
    pub fn bytes(self) -> &'b [u8] {
        self.0
    }

    /// A scalar, or the kind and length of a collection.
    pub fn token(self) -> Token<'b> {
        Reader::new(self.0).token().unwrap_or(Token::Nil)
    }

    /// The bytes of a scalar, or those before a collection's contents.
    pub(super) fn head(self) -> &'b [u8] {
        let mut input = Reader::new(self.0);
        let _ = input.token();
        &self.0[..self.0.len() - input.rest().len()]
    }

    /// The items of a list, or the keys and values of a map by turns.
    pub(super) fn contents(self) -> impl Iterator<Item = Self> {
        let mut input = Reader::new(self.0);
        let count = input.token().map_or(0, length);
        (1..=count).map(move |number| {
            let start = input.rest();
            // The last one ends where its collection does, and is often most of the file.
            if number == count {
                return Self(start);
            }
            let _ = input.skip();
            Self(&start[..start.len() - input.rest().len()])
        })
    }

    /// The items, if it is a list.
    pub fn items(self) -> Option<impl Iterator<Item = Self>> {
        matches!(self.token(), Token::List(_)).then(|| self.contents())
    }

    /// The keys and values, if it is a map.
    pub fn entries(self) -> Option<impl Iterator<Item = (Self, Self)>> {
        let mut contents = self.contents();
        let entries = std::iter::from_fn(move || contents.next().zip(contents.next()));
        matches!(self.token(), Token::Map(_)).then_some(entries)
    }

    /// The value of a map's key. Of a repeated key the last counts.
    pub fn get(self, key: &str) -> Option<Self> {
        let found = self.entries()?.filter(|(each, _)| each.is(key));
        found.last().map(|(_, value)| value)
    }

    /// Whether it is this string.
    pub fn is(self, text: &str) -> bool {
        self.token() == Token::Str(text.as_bytes())
    }

    /// The number, if it is an int that fits.
    pub fn int(self) -> Option<i64> {
        match self.token() {
            Token::Int(value) => value.try_into().ok(),
            _ => None,
        }
    }

    /// A string without its quotes, and anything else as JSON.
    pub fn text(self) -> Cow<'b, str> {
        match self.token() {
            Token::Str(text) => match str::from_utf8(text) {
                Ok(text) => text.into(),
                Err(_) => text.escape_ascii().to_string().into(),
            },
            _ => serde_json::to_string(&self).unwrap_or_default().into(),
        }
    }

    /// A key as a string. A collection is given in hexadecimal: as JSON, each level of keys within keys
    /// would double the escapes.
    pub fn key_text(self) -> Cow<'b, str> {
        match self.token() {
            Token::List(_) | Token::Map(_) => hexadecimal(self.0).into(),
            _ => self.text(),
        }
    }

    /// The value as [`Serialize`] gives it.
    pub fn to_json(self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    let digits = bytes.iter().map(|byte| format!("{byte:02x}"));
    ["0x".to_owned()].into_iter().chain(digits).collect()
}

/// What JSON has no form for becomes a string: keys, binary data, and floats that are not finite.
impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.token() {
            Token::Nil => out.serialize_unit(),
            Token::Bool(value) => out.serialize_bool(value),
            Token::Int(value @ 0..) => out.serialize_u64(value as u64),
            Token::Int(value) => out.serialize_i64(value as i64),
            Token::Float(value) if value.is_finite() => out.serialize_f64(value),
            Token::Float(f64::INFINITY) => out.serialize_str(".inf"),
            Token::Float(f64::NEG_INFINITY) => out.serialize_str("-.inf"),
            Token::Float(_) => out.serialize_str(".nan"),
            Token::Str(_) => out.serialize_str(&self.text()),
            Token::Binary(bytes) => out.serialize_str(&hexadecimal(bytes)),
            Token::List(_) => out.collect_seq(self.contents()),
            Token::Map(_) => {
                let entries = self.entries().into_iter().flatten();
                out.collect_map(entries.map(|(key, value)| (key.key_text(), value)))
            }
        }
    }
}
