//! What the generated tables say about values and keys.

use std::fmt;
use std::sync::OnceLock;

use crate::{ByFormat, Format, FormatSet};

/// The type of a YAML value. Bool, int and float are all different.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Type {
    Bool,
    Int,
    Float,
    Str,
    List,
    Map,
    Null,
}

impl Type {
    const ALL: [Self; 7] = [
        Self::Bool,
        Self::Int,
        Self::Float,
        Self::Str,
        Self::List,
        Self::Map,
        Self::Null,
    ];
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "a bool",
            Self::Int => "an int",
            Self::Float => "a float",
            Self::Str => "a string",
            Self::List => "a list",
            Self::Map => "a mapping",
            Self::Null => "null",
        })
    }
}

/// A set of types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Types(u8);

impl Types {
    /// Whether `wanted` is one of these.
    #[inline]
    pub fn contains(self, wanted: Type) -> bool {
        self.0 & (1 << wanted as u8) != 0
    }

    /// The types, scalars first.
    pub fn iter(self) -> impl Iterator<Item = Type> {
        Type::ALL
            .into_iter()
            .filter(move |&each| self.contains(each))
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.iter().count();
        self.iter()
            .enumerate()
            .try_for_each(|(index, each)| match index {
                0 => write!(f, "{each}"),
                _ if index + 1 == count => write!(f, " or {each}"),
                _ => write!(f, ", {each}"),
            })
    }
}

/// A value that the model states: a default, or one that is allowed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'static str),
    List(&'static [Literal]),
    EmptyMap,
}

/// Some of the values that a parameter may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Allowed {
    /// This value.
    Is(Literal),
    /// From the first number to the second, both included; multiples of the third unless it is 0.
    Between(f64, f64, i64),
}

/// What upstream does with a value of the wrong type, where it does not convert or drop it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WrongType {
    /// The value is written to the library as it is, and the loader throws.
    Throws,
    /// A bool is absorbed by arithmetic; a float reaches the library, and the loader throws.
    FloatThrows,
    /// As `Throws`, in the formats that hold the key.
    ThrowsIn(FormatSet),
    /// The builder stops with a Python error.
    StopsBuild,
}

/// What a value may be.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Its types.
    pub types: Types,
    /// The names and shapes of a list's first items.
    pub leading_items: &'static [(&'static str, &'static Shape)],
    /// The shape of a list's other items.
    pub items: Option<&'static Shape>,
    /// A list's length, where only one is right.
    pub length: Option<usize>,
    /// A map's known keys.
    pub scope: Option<&'static Scope>,
    /// The shape of a map's other values.
    pub values: Option<&'static Shape>,
    /// Its values; empty where any will do.
    pub allowed: &'static [Allowed],
    /// Whether upstream gives the value no type, so that `types` only tells what is usual.
    pub unchecked: bool,
    /// What a wrong type here, or in a list here, leads to.
    pub wrong_type: Option<WrongType>,
}

impl Shape {
    /// A value of one of `types`, and nothing more.
    pub const fn of(mut types: &[Type]) -> Self {
        let mut set = 0;
        while let [first, rest @ ..] = types {
            set |= 1 << *first as u8;
            types = rest;
        }
        Self {
            types: Types(set),
            leading_items: &[],
            items: None,
            length: None,
            scope: None,
            values: None,
            allowed: &[],
            unchecked: false,
            wrong_type: None,
        }
    }

    pub(crate) const fn leading(
        self,
        leading_items: &'static [(&'static str, &'static Shape)],
    ) -> Self {
        Self {
            leading_items,
            ..self
        }
    }

    pub(crate) const fn each(self, items: &'static Shape) -> Self {
        Self {
            items: Some(items),
            ..self
        }
    }

    pub(crate) const fn exactly(self, length: usize) -> Self {
        Self {
            length: Some(length),
            ..self
        }
    }

    pub(crate) const fn keyed(self, scope: &'static Scope) -> Self {
        Self {
            scope: Some(scope),
            ..self
        }
    }

    pub(crate) const fn valued(self, values: &'static Shape) -> Self {
        Self {
            values: Some(values),
            ..self
        }
    }

    pub(crate) const fn allowing(self, allowed: &'static [Allowed]) -> Self {
        Self { allowed, ..self }
    }

    pub(crate) const fn unchecked(self) -> Self {
        Self {
            unchecked: true,
            ..self
        }
    }

    pub(crate) const fn if_wrong(self, effect: WrongType) -> Self {
        Self {
            wrong_type: Some(effect),
            ..self
        }
    }
}

/// What a key of a solution is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It shapes the kernel's code, or is derived from what does.
    Code,
    /// The runtime passes it at launch, so solutions that differ in it can share a kernel.
    Launch,
    /// It names or numbers the solution, and changes nothing else.
    Label,
    /// The build takes it from the file's header.
    Header,
}

/// A known key.
#[derive(Clone, Copy)]
pub struct Field {
    /// The key.
    pub name: &'static str,
    /// What its value may be.
    pub shape: &'static Shape,
    /// Whether it must be present.
    pub required: bool,
    /// Whether upstream computes it from other keys.
    pub derived: bool,
    /// The formats whose builders take it as a parameter.
    pub formats: FormatSet,
    /// What it is for.
    pub role: Role,
    /// What each builder fills in where it is absent.
    pub defaults: ByFormat<'static, Literal>,
}

impl Field {
    /// An optional key without a default.
    pub const fn new(name: &'static str, shape: &'static Shape) -> Self {
        Self {
            name,
            shape,
            required: false,
            derived: false,
            formats: FormatSet::ALL,
            role: Role::Code,
            defaults: ByFormat(&[]),
        }
    }

    /// Its default in the newest format, if that has one.
    pub fn default(&self) -> Option<Literal> {
        self.defaults.get(Format::NEWEST).copied()
    }

    pub(crate) const fn required(self) -> Self {
        Self {
            required: true,
            ..self
        }
    }

    pub(crate) const fn derived(self) -> Self {
        Self {
            derived: true,
            ..self
        }
    }

    pub(crate) const fn known_to(self, formats: FormatSet) -> Self {
        Self { formats, ..self }
    }

    pub(crate) const fn serving_as(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) const fn or(self, defaults: ByFormat<'static, Literal>) -> Self {
        Self { defaults, ..self }
    }
}

/// The known keys of one kind of map.
pub struct Scope {
    /// The name of the map's type in the model.
    pub name: &'static str,
    /// The keys, in byte order.
    pub fields: &'static [Field],
    /// An open-addressed table of field indices. A lookup runs for every line of every file.
    buckets: OnceLock<Box<[u16; BUCKETS]>>,
}

const BUCKETS: usize = 4096;
const EMPTY: u16 = u16::MAX;

impl Scope {
    pub(crate) const fn new(name: &'static str, fields: &'static [Field]) -> Self {
        assert!(fields.len() <= BUCKETS / 4);
        Self {
            name,
            fields,
            buckets: OnceLock::new(),
        }
    }

    /// The index in `fields` of a key.
    #[inline(always)]
    pub fn find(&self, key: &str) -> Option<usize> {
        let buckets = self.buckets.get_or_init(|| self.fill_buckets());
        let mut bucket = first_bucket(key);
        loop {
            let index = usize::from(buckets[bucket]);
            if is_same(self.fields.get(index)?.name.as_bytes(), key.as_bytes()) {
                return Some(index);
            }
            bucket = (bucket + 1) % BUCKETS;
        }
    }

    fn fill_buckets(&self) -> Box<[u16; BUCKETS]> {
        let mut buckets = Box::new([EMPTY; BUCKETS]);
        for (index, field) in self.fields.iter().enumerate() {
            let mut bucket = first_bucket(field.name);
            while buckets[bucket] != EMPTY {
                bucket = (bucket + 1) % BUCKETS;
            }
            buckets[bucket] = index as u16;
        }
        buckets
    }
}

/// Nearly all keys are short enough to be compared as two overlapping words, without a call.
#[inline(always)]
fn is_same(name: &[u8], key: &[u8]) -> bool {
    fn ends<const N: usize>(text: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (text.first_chunk(), text.last_chunk())
    }
    name.len() == key.len()
        && match key.len() {
            8..=16 => ends::<8>(name) == ends(key),
            17..=32 => ends::<16>(name) == ends(key),
            _ => name == key,
        }
}

/// Hashes the length and both ends, which tell nearly all keys apart.
#[inline]
fn first_bucket(key: &str) -> usize {
    let bytes = key.as_bytes();
    let ends = match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head)) << 32 | u64::from(u32::from_le_bytes(tail))
        }
        _ => bytes
            .iter()
            .fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let middle = u64::from(bytes.get(bytes.len() / 2).copied().unwrap_or(0));
    let hash = (ends ^ (middle << 8 | bytes.len() as u64).wrapping_mul(0x0100_0193_0101))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (hash >> (u64::BITS - BUCKETS.ilog2())) as usize
}
