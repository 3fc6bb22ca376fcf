//! The type check, shared by the linter and the library build.

mod walk;

use std::fmt;

use crate::keys::{LogicDict, Solution};
use crate::overlay::Overlay;
use crate::yaml::{Dialect, Node, Scalar};
use crate::{Field, Keys, Literal, Scope, Shape, Type, WrongType};
pub use walk::{Visitor, Walk};

/// A value whose type is not one that its place allows.
#[derive(Clone, Copy)]
pub struct Mismatch<'d> {
    /// The value.
    pub node: Node<'d>,
    /// Its type.
    pub found: Type,
    /// What its place allows.
    pub shape: &'static Shape,
    /// Its place.
    pub place: Place,
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub struct Place {
    /// The innermost key or named item above the value; empty at the root.
    pub name: &'static str,
    /// That key's entry in the tables.
    pub field: Option<&'static Field>,
    /// The name of the innermost scope.
    pub scope: &'static str,
    /// Whether the value is inside a list or map under `name`, and not the value of `name` itself.
    pub is_item: bool,
    /// What a wrong type leads to here.
    pub wrong_type: Option<WrongType>,
}

impl Place {
    /// The root of a document.
    const ROOT: Self = Self {
        name: "",
        field: None,
        scope: "",
        is_item: false,
        wrong_type: None,
    };

    /// The value of a key.
    #[inline]
    fn of(field: &'static Field, scope: &'static Scope) -> Self {
        Self {
            name: field.name,
            field: Some(field),
            scope: scope.name,
            ..Self::ROOT
        }
    }

    /// An item of the list, or a value of the map, that stands here.
    #[inline]
    fn item(self) -> Self {
        Self {
            is_item: true,
            ..self
        }
    }

    /// An item of the list here that has a meaning of its own.
    #[inline]
    fn named_item(self, name: &'static str) -> Self {
        Self {
            name,
            field: None,
            is_item: false,
            ..self
        }
    }

    /// Whether a value of this shape here is one of a logic file's solutions.
    pub fn is_solution(&self, shape: &Shape) -> bool {
        self.is_solution_with::<Solution>(shape)
    }

    /// As [`Self::is_solution`], for the family whose solutions have the keys `K`.
    pub fn is_solution_with<K: Keys>(&self, shape: &Shape) -> bool {
        self.is_item
            && shape
                .scope
                .is_some_and(|scope| std::ptr::eq(scope, K::scope()))
            && self.name == LogicDict::Solutions.field().name
    }

    /// This place, with what `shape` says of a wrong type.
    #[inline]
    fn shaped(self, shape: &Shape) -> Self {
        Self {
            wrong_type: shape.wrong_type.or(self.wrong_type),
            ..self
        }
    }
}

/// Reports every mismatch at or below `root`, in the order of the text but for aliases.
pub fn mismatches<'d>(
    root: Node<'d>,
    shape: &'static Shape,
    overlay: &Overlay,
    report: &mut impl FnMut(Mismatch<'d>),
) {
    let visitor = OnlyMismatches(report);
    Walk { overlay, visitor }.document(root, shape);
}

struct OnlyMismatches<F>(F);

impl<'d, F: FnMut(Mismatch<'d>)> Visitor<'d> for OnlyMismatches<F> {
    type Digest = ();

    fn mismatch(&mut self, mismatch: Mismatch<'d>) {
        self.0(mismatch);
    }
}

impl<'d> Mismatch<'d> {
    /// The same value in a type that is allowed, if there is one.
    pub fn converted(&self) -> Option<Scalar<'d>> {
        let value = self.node.scalar()?;
        self.shape.types.iter().find_map(|wanted| match wanted {
            Type::Bool if !self.shape.types.contains(Type::Int) => {
                value.to_bool().map(Scalar::Bool)
            }
            Type::Int if self.found != Type::Bool || !self.shape.types.contains(Type::Str) => {
                value.to_int().map(Scalar::Int)
            }
            Type::Float => value.to_float().map(Scalar::Float),
            Type::Str if self.is_unquoted_version() => self.node.text().map(Scalar::Str),
            _ => None,
        })
    }

    /// A number only makes sense as text for a key whose own default is one, such as `"4"`.
    fn is_unquoted_version(&self) -> bool {
        let default = self.place.field.and_then(Field::default);
        matches!(default, Some(Literal::Str(text)) if text.starts_with(|first: char| first.is_ascii_digit()))
            && matches!(self.found, Type::Int | Type::Float)
            && self.node.dialect() != Dialect::Build
    }
}

/// What was found and what is wanted, without the value, so that repeats read alike.
impl fmt::Display for Mismatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place { name: "", .. } => write!(f, "the document")?,
            Place {
                name,
                is_item: true,
                ..
            } => write!(f, "an item of `{name}`")?,
            Place { name, .. } => write!(f, "`{name}`")?,
        }
        write!(f, " is {}, but {} is wanted", self.found, self.shape.types)
    }
}
