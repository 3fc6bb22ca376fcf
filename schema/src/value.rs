//! Reading YAML values as Rust values, converting only without loss.

use crate::Literal;
use crate::yaml::{Dialect, Node, Scalar};

/// A type that a key's value is read as.
pub trait Readable {
    /// What reading gives.
    type Value<'d>;
    /// The type in words, for messages.
    const WANTED: &'static str;

    /// Reads `node`, or gives the part of it that has no lossless form in this type.
    fn read(node: Node<'_>) -> Result<Self::Value<'_>, Node<'_>>;

    /// The value of one of the model's defaults.
    fn from_literal<'d>(literal: Literal) -> Option<Self::Value<'d>>;
}

/// Stands for `&str` in the type of a key.
pub enum Text {}

/// Stands for a [`Node`] in the type of a key.
pub enum Untyped {}

/// The largest int up to which every int is a float.
const EXACT_IN_FLOAT: i64 = 1 << f64::MANTISSA_DIGITS;

impl Scalar<'_> {
    /// The value as a bool, if nothing is lost.
    #[inline]
    pub fn to_bool(self) -> Option<bool> {
        self.to_int()
            .filter(|value| matches!(value, 0 | 1))
            .map(|value| value == 1)
    }

    /// The value as an int, if nothing is lost.
    #[inline]
    pub fn to_int(self) -> Option<i64> {
        match self.meant()? {
            Scalar::Int(value) => Some(value),
            Scalar::Bool(value) => Some(value.into()),
            Scalar::Float(value) if value.fract() == 0.0 && value.abs() < EXACT_IN_FLOAT as f64 => {
                Some(value as i64)
            }
            _ => None,
        }
    }

    /// The value as a finite float, if nothing is lost.
    #[inline]
    pub fn to_float(self) -> Option<f64> {
        match self.meant()? {
            Scalar::Float(value) => value.is_finite().then_some(value),
            other => other
                .to_int()
                .filter(|value| value.unsigned_abs() <= EXACT_IN_FLOAT as u64)
                .map(|value| value as f64),
        }
    }

    #[inline(always)]
    fn meant(self) -> Option<Self> {
        match self {
            Scalar::Str(text) => meant_by(text),
            _ => Some(self),
        }
    }
}

/// A string such as `"4"`, `yes` or `1e-3` means what the loaders that see a value in it make of
/// it, provided that they agree.
#[cold]
fn meant_by(text: &str) -> Option<Scalar<'_>> {
    match (Dialect::Build.plain(text), Dialect::PyYaml.plain(text)) {
        (Scalar::Str(_), value) | (value, Scalar::Str(_)) => Some(value),
        (one, other) => (one == other).then_some(one),
    }
}

macro_rules! readable_scalar {
    ($type:ty, $wanted:literal, $convert:ident) => {
        impl Readable for $type {
            type Value<'d> = Self;
            const WANTED: &'static str = $wanted;

            #[inline(always)]
            fn read(node: Node<'_>) -> Result<Self, Node<'_>> {
                #[cold]
                fn uncommon(node: Node<'_>) -> Option<$type> {
                    node.scalar()?.$convert()
                }
                let value = match node.common_int() {
                    Some(int) => Scalar::Int(int).$convert(),
                    None => uncommon(node),
                };
                value.ok_or(node)
            }

            fn from_literal<'d>(literal: Literal) -> Option<Self::Value<'d>> {
                literal.scalar()?.$convert()
            }
        }
    };
}

readable_scalar!(bool, "a bool", to_bool);
readable_scalar!(i64, "an int", to_int);
readable_scalar!(f64, "a number", to_float);

impl Literal {
    /// The literal as a scalar, unless it is a collection.
    pub fn scalar(self) -> Option<Scalar<'static>> {
        Some(match self {
            Self::Null => Scalar::Null,
            Self::Bool(value) => Scalar::Bool(value),
            Self::Int(value) => Scalar::Int(value),
            Self::Float(value) => Scalar::Float(value),
            Self::Str(value) => Scalar::Str(value),
            Self::List(_) | Self::EmptyMap => return None,
        })
    }
}

impl Readable for Text {
    type Value<'d> = &'d str;
    const WANTED: &'static str = "a string";

    fn read(node: Node<'_>) -> Result<&str, Node<'_>> {
        match node.scalar() {
            Some(Scalar::Str(text)) => Ok(text),
            _ => Err(node),
        }
    }

    fn from_literal<'d>(literal: Literal) -> Option<Self::Value<'d>> {
        if let Literal::Str(text) = literal {
            Some(text)
        } else {
            None
        }
    }
}

impl Readable for Untyped {
    type Value<'d> = Node<'d>;
    const WANTED: &'static str = "a value";

    fn read(node: Node<'_>) -> Result<Node<'_>, Node<'_>> {
        Ok(node)
    }

    fn from_literal<'d>(_: Literal) -> Option<Self::Value<'d>> {
        None
    }
}

impl<T: Readable> Readable for Vec<T> {
    type Value<'d> = Vec<T::Value<'d>>;
    const WANTED: &'static str = "a list of one kind of value";

    fn read(node: Node<'_>) -> Result<Self::Value<'_>, Node<'_>> {
        node.items().ok_or(node)?.map(T::read).collect()
    }

    fn from_literal<'d>(literal: Literal) -> Option<Self::Value<'d>> {
        let Literal::List(items) = literal else {
            return None;
        };
        items.iter().map(|&item| T::from_literal(item)).collect()
    }
}
