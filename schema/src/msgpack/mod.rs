//! What the generated codecs are made of.
//!
//! Writing gives the bytes of Python's msgpack: shortest ints, 64-bit floats. Reading accepts for
//! each type what upstream's C++ loader does.

pub mod layout;
mod reader;
mod writer;

pub use reader::{Cause, DecodeError, Reader, Token};
pub use writer::Writer;

/// The deepest nesting that is read. Real libraries stay under 32.
pub const MAX_DEPTH: usize = 128;

/// A value with a msgpack form.
pub trait Wire: Sized {
    /// Appends the value.
    fn encode(&self, out: &mut Writer);

    /// Reads the next value.
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError>;

    /// The value as a file.
    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::default();
        self.encode(&mut out);
        out.into_bytes()
    }

    /// Reads a file. Like upstream's loader, this ignores bytes after the value.
    fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::decode(&mut Reader::new(bytes))
    }
}

/// A map with string keys, in the order written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map<T>(pub Vec<(String, T)>);

/// A number that keeps its type, where the loader takes either.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An int.
    Int(i64),
    /// A float.
    Float(f64),
}

impl Number {
    /// The value as the loader holds it.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl Default for Number {
    fn default() -> Self {
        Self::Int(0)
    }
}

/// One value in some formats, and a list in the others.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum OneOrList<One, List> {
    One(One),
    List(List),
}

impl<One: Wire, List: Wire> Wire for OneOrList<One, List> {
    fn encode(&self, out: &mut Writer) {
        match self {
            Self::One(one) => one.encode(out),
            Self::List(list) => list.encode(out),
        }
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        match input.clone().token()? {
            Token::List(_) => List::decode(input).map(Self::List),
            _ => One::decode(input).map(Self::One),
        }
    }
}

impl Wire for bool {
    fn encode(&self, out: &mut Writer) {
        out.bool(*self);
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        input.bool()
    }
}

macro_rules! wire_int {
    ($($type:ty: $name:literal),*) => {$(
        impl Wire for $type {
            fn encode(&self, out: &mut Writer) {
                out.int((*self).into());
            }

            fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
                input.int($name)
            }
        }
    )*};
}

wire_int!(i32: "an int32", i64: "an int64", u64: "a uint64");

impl Wire for Number {
    fn encode(&self, out: &mut Writer) {
        match *self {
            Self::Int(value) => out.int(value.into()),
            Self::Float(value) => out.float(value),
        }
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        input.number()
    }
}

impl Wire for f64 {
    fn encode(&self, out: &mut Writer) {
        out.float(*self);
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        input.number().map(Number::to_f64)
    }
}

impl Wire for String {
    fn encode(&self, out: &mut Writer) {
        out.str(self);
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        input.str().map(str::to_owned)
    }
}

impl<T: Wire> Wire for Box<T> {
    fn encode(&self, out: &mut Writer) {
        T::encode(self, out);
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        T::decode(input).map(Self::new)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn encode(&self, out: &mut Writer) {
        out.items(self);
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        input.items()
    }
}

impl<T: Wire, const LENGTH: usize> Wire for [T; LENGTH] {
    fn encode(&self, out: &mut Writer) {
        out.items(self);
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let wrong_length = |items: Vec<T>| Cause::WrongLength {
            wanted: LENGTH,
            found: items.len(),
        };
        input
            .items()?
            .try_into()
            .map_err(|items| input.error(wrong_length(items)))
    }
}

impl<T: Wire> Wire for Map<T> {
    fn encode(&self, out: &mut Writer) {
        out.map(self.0.len());
        self.0.iter().for_each(|(key, value)| out.entry(key, value));
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let mut entries = Vec::new();
        input.entries(|input, key| {
            T::decode(input).map(|value| entries.push((key.to_owned(), value)))
        })?;
        Ok(Self(entries))
    }
}
