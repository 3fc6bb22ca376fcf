//! Reading msgpack. No length in the input is trusted with memory.

use std::fmt;

use rmp::Marker;

use super::{MAX_DEPTH, Number, Wire};

/// Why a library cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Cause {
    #[error("{found} where {wanted} is wanted")]
    WrongType {
        wanted: &'static str,
        found: &'static str,
    },
    #[error("{found} items where {wanted} are wanted")]
    WrongLength { wanted: usize, found: usize },
    #[error("the key `{0}` is missing")]
    MissingKey(&'static str),
    #[error("the name {0:?} is unknown")]
    UnknownName(String),
    #[error("the file ends early")]
    Truncated,
    #[error("this is not msgpack")]
    Malformed,
    #[error("nesting is deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
}

/// A [`Cause`] with its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct DecodeError(Box<(Cause, usize, String)>);

impl DecodeError {
    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.0
    }

    /// How far reading had come, in bytes.
    pub fn offset(&self) -> usize {
        self.0.1
    }

    /// The way to the value, as in `.solutions[3].index`.
    pub fn path(&self) -> &str {
        &self.0.2
    }

    pub(crate) fn under_key(mut self, key: &str) -> Self {
        self.0.2.insert_str(0, &format!(".{}", key.escape_debug()));
        self
    }

    fn under_index(mut self, index: usize) -> Self {
        self.0.2.insert_str(0, &format!("[{index}]"));
        self
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            "" => write!(f, "{} (byte {})", self.cause(), self.offset()),
            path => write!(f, "{path}: {} (byte {})", self.cause(), self.offset()),
        }
    }
}

/// One step through the input. A collection's contents follow it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Token<'b> {
    Nil,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(&'b [u8]),
    Binary(&'b [u8]),
    List(usize),
    Map(usize),
}

impl Token<'_> {
    /// Its kind, with an article.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Bool(_) => "a bool",
            Self::Int(_) => "an int",
            Self::Float(_) => "a float",
            Self::Str(_) => "a string",
            Self::Binary(_) => "binary data",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }
}

/// A place in a msgpack file.
#[derive(Clone)]
pub struct Reader<'b> {
    bytes: &'b [u8],
    at: usize,
    depth: usize,
}

impl<'b> Reader<'b> {
    /// Starts at the top of `bytes`.
    #[inline]
    pub fn new(bytes: &'b [u8]) -> Self {
        Self {
            bytes,
            at: 0,
            depth: 0,
        }
    }

    #[cold]
    pub(super) fn error(&self, cause: Cause) -> DecodeError {
        DecodeError(Box::new((cause, self.at, String::new())))
    }

    fn wrong_type(&self, wanted: &'static str, found: Token<'_>) -> DecodeError {
        self.error(Cause::WrongType {
            wanted,
            found: found.name(),
        })
    }

    pub(crate) fn unknown_name(&self, name: &str) -> DecodeError {
        self.error(Cause::UnknownName(name.chars().take(80).collect()))
    }

    #[inline]
    fn take(&mut self, count: usize) -> Result<&'b [u8], DecodeError> {
        let taken = self.bytes[self.at..]
            .get(..count)
            .ok_or_else(|| self.error(Cause::Truncated))?;
        self.at += count;
        Ok(taken)
    }

    #[inline]
    fn unsigned(&mut self, width: usize) -> Result<u64, DecodeError> {
        Ok(self
            .take(width)?
            .iter()
            .fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    fn sized(&mut self, width: usize, extra: usize) -> Result<&'b [u8], DecodeError> {
        let length = self.unsigned(width)? as usize;
        self.take(length.saturating_add(extra))
    }

    /// The bytes that have not been read.
    #[inline]
    pub fn rest(&self) -> &'b [u8] {
        &self.bytes[self.at..]
    }

    /// Reads a scalar, or the start of a collection.
    #[inline(always)]
    pub fn token(&mut self) -> Result<Token<'b>, DecodeError> {
        let first = self.take(1)?[0];
        // Each family of markers is numbered in the order of its widths.
        let width = |narrowest: Marker| 1_usize << (first - narrowest.to_u8());
        Ok(match Marker::from_u8(first) {
            Marker::FixStr(length) => Token::Str(self.take(length.into())?),
            Marker::FixPos(value) => Token::Int(value.into()),
            Marker::FixNeg(value) => Token::Int(value.into()),
            Marker::FixMap(length) => Token::Map(length.into()),
            Marker::FixArray(length) => Token::List(length.into()),
            Marker::Null => Token::Nil,
            Marker::True => Token::Bool(true),
            Marker::False => Token::Bool(false),
            Marker::U8 | Marker::U16 | Marker::U32 | Marker::U64 => {
                Token::Int(self.unsigned(width(Marker::U8))?.into())
            }
            Marker::I8 | Marker::I16 | Marker::I32 | Marker::I64 => {
                let unused_bits = 64 - 8 * width(Marker::I8);
                Token::Int(
                    (((self.unsigned(width(Marker::I8))? << unused_bits) as i64) >> unused_bits)
                        .into(),
                )
            }
            Marker::F32 => Token::Float(f32::from_bits(self.unsigned(4)? as u32).into()),
            Marker::F64 => Token::Float(f64::from_bits(self.unsigned(8)?)),
            Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                Token::Str(self.sized(width(Marker::Str8), 0)?)
            }
            Marker::Array16 | Marker::Array32 => {
                Token::List(self.unsigned(2 * width(Marker::Array16))? as usize)
            }
            Marker::Map16 | Marker::Map32 => {
                Token::Map(self.unsigned(2 * width(Marker::Map16))? as usize)
            }
            Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => {
                self.sized(width(Marker::Bin8), 0).map(Token::Binary)?
            }
            Marker::Ext8 | Marker::Ext16 | Marker::Ext32 => {
                self.sized(width(Marker::Ext8), 1).map(Token::Binary)?
            }
            Marker::FixExt1
            | Marker::FixExt2
            | Marker::FixExt4
            | Marker::FixExt8
            | Marker::FixExt16 => self.take(1 + width(Marker::FixExt1)).map(Token::Binary)?,
            Marker::Reserved => return Err(self.error(Cause::Malformed)),
        })
    }

    /// Passes over one value of any depth.
    pub fn skip(&mut self) -> Result<(), DecodeError> {
        self.skip_contents(Token::List(1))
    }

    /// Passes over what follows `start`, the token just read, as a part of it.
    pub fn skip_contents(&mut self, start: Token<'_>) -> Result<(), DecodeError> {
        let contents = |token: Token<'_>| match token {
            Token::List(items) => items,
            Token::Map(entries) => entries.saturating_mul(2),
            _ => 0,
        };
        let mut pending = contents(start);
        while pending > 0 {
            if pending > self.rest().len() {
                return Err(self.error(Cause::Truncated));
            }
            pending = (pending - 1).saturating_add(contents(self.token()?));
        }
        Ok(())
    }

    pub(super) fn bool(&mut self) -> Result<bool, DecodeError> {
        match self.token()? {
            Token::Bool(value) => Ok(value),
            other => Err(self.wrong_type("a bool", other)),
        }
    }

    pub(super) fn int<T: TryFrom<i128>>(&mut self, wanted: &'static str) -> Result<T, DecodeError> {
        match self.token()? {
            Token::Int(value) => T::try_from(value).map_err(|_| {
                self.error(Cause::WrongType {
                    wanted,
                    found: "an int out of range",
                })
            }),
            other => Err(self.wrong_type(wanted, other)),
        }
    }

    pub(super) fn number(&mut self) -> Result<Number, DecodeError> {
        match self.token()? {
            Token::Int(value) => {
                Ok(i64::try_from(value).map_or(Number::Float(value as f64), Number::Int))
            }
            Token::Float(value) => Ok(Number::Float(value)),
            other => Err(self.wrong_type("a number", other)),
        }
    }

    /// Reads a string.
    #[inline]
    pub fn str(&mut self) -> Result<&'b str, DecodeError> {
        match self.token()? {
            Token::Str(bytes) => str::from_utf8(bytes).map_err(|_| self.error(Cause::Malformed)),
            other => Err(self.wrong_type("a string", other)),
        }
    }

    fn enter(&mut self, values: usize) -> Result<(), DecodeError> {
        self.depth += 1;
        if values > self.bytes.len() - self.at {
            return Err(self.error(Cause::Truncated));
        }
        if self.depth > MAX_DEPTH {
            Err(self.error(Cause::TooDeep))
        } else {
            Ok(())
        }
    }

    pub(super) fn items<T: Wire>(&mut self) -> Result<Vec<T>, DecodeError> {
        let count = match self.token()? {
            Token::List(count) => count,
            other => return Err(self.wrong_type("a list", other)),
        };
        self.enter(count)?;
        let mut items = Vec::with_capacity(count.min(64));
        for index in 0..count {
            items.push(T::decode(self).map_err(|error| error.under_index(index))?);
        }
        self.depth -= 1;
        Ok(items)
    }

    fn map_length(&mut self) -> Result<usize, DecodeError> {
        match self.token()? {
            Token::Map(count) => Ok(count),
            other => Err(self.wrong_type("a map", other)),
        }
    }

    /// Reads a map. `value` is given each key, and must read or skip its value.
    pub fn entries(
        &mut self,
        mut value: impl FnMut(&mut Self, &'b str) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        let count = self.map_length()?;
        self.enter(count)?;
        for _ in 0..count {
            let key = self.str()?;
            value(self, key).map_err(|error| error.under_key(key))?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// The `type` of the map that comes next, which stays unread.
    pub fn peek_tag(&self) -> Result<&'b str, DecodeError> {
        let mut ahead = self.clone();
        for _ in 0..ahead.map_length()? {
            if ahead.str()? == "type" {
                return ahead.str().map_err(|error| error.under_key("type"));
            }
            ahead.skip()?;
        }
        Err(self.error(Cause::MissingKey("type")))
    }

    pub(crate) fn fill<T: Wire>(&mut self, slot: &mut Option<T>) -> Result<(), DecodeError> {
        T::decode(self).map(|value| *slot = Some(value))
    }

    pub(crate) fn required<T>(&self, slot: Option<T>, key: &'static str) -> Result<T, DecodeError> {
        slot.ok_or_else(|| self.error(Cause::MissingKey(key)))
    }
}
