//! A solution's parameters, which deriving changes in place.

use std::borrow::Cow;

use gemmsmith_schema::keys::TensileSolution;
use gemmsmith_schema::yaml::{Error, Node, Scalar};
use gemmsmith_schema::{Field, Key, Keys, Literal, Readable, Record, Role, Type};

/// A parameter's value. Upstream does not tell a bool from an int.
#[derive(Clone, Debug)]
pub(super) enum Value<'d> {
    Absent,
    Int(i64),
    Float(f64),
    Text(Cow<'d, str>),
    List(Vec<i64>),
    /// In the order of insertion, which names and predicates keep.
    Map(Vec<(i64, i64)>),
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) => true,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Int(int), Self::Float(float)) | (Self::Float(float), Self::Int(int)) => {
                *int as f64 == *float
            }
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => {
                a.len() == b.len() && a.iter().all(|entry| b.contains(entry))
            }
            _ => false,
        }
    }
}

/// No list or mapping of a real solution has more than nine entries.
const MAX_ENTRIES: usize = 64;

impl<'d> Value<'d> {
    pub fn to_owned(&self) -> Value<'static> {
        match self {
            Self::Absent => Value::Absent,
            Self::Int(int) => Value::Int(*int),
            Self::Float(float) => Value::Float(*float),
            Self::Text(text) => Value::Text(text.to_string().into()),
            Self::List(items) => Value::List(items.clone()),
            Self::Map(entries) => Value::Map(entries.clone()),
        }
    }

    fn of_literal(literal: Literal) -> Self {
        match literal {
            Literal::Null => Self::Absent,
            Literal::Bool(flag) => Self::Int(flag.into()),
            Literal::Int(int) => Self::Int(int),
            Literal::Float(float) => Self::Float(float),
            Literal::Str(text) => Self::Text(text.into()),
            Literal::List(_) => Self::List(Vec::<i64>::from_literal(literal).unwrap_or_default()),
            Literal::EmptyMap => Self::Map(Vec::new()),
        }
    }

    /// `None` if `field` cannot have this value.
    fn read(node: Node<'d>, field: &Field) -> Option<Self> {
        let takes = |wanted| field.shape.types.contains(wanted);
        let takes_numbers = || takes(Type::Int) || takes(Type::Bool) || takes(Type::Float);
        // This bound keeps products from overflowing.
        let small = |scalar: Scalar<'_>| Some(i32::try_from(scalar.to_int()?).ok()?.into());
        let item = |node: Node<'_>| small(node.scalar()?);
        match node.scalar() {
            Some(Scalar::Str(text)) if takes(Type::Str) => Some(Self::Text(text.into())),
            Some(Scalar::Float(float)) if takes(Type::Float) || field.shape.unchecked => {
                (float.abs() <= i32::MAX.into()).then_some(Self::Float(float))
            }
            Some(scalar) => small(scalar).filter(|_| takes_numbers()).map(Self::Int),
            None if takes(Type::List) => {
                let items: Vec<_> = node.items()?.map(item).collect::<Option<_>>()?;
                (items.len() <= MAX_ENTRIES).then_some(Self::List(items))
            }
            None if takes(Type::Map) && node.entries()?.count() <= MAX_ENTRIES => {
                let mut entries = Vec::new();
                for (key, value) in node.entries()? {
                    insert(&mut entries, item(key)?, item(value)?);
                }
                Some(Self::Map(entries))
            }
            None => None,
        }
    }
}

fn insert(entries: &mut Vec<(i64, i64)>, key: i64, value: i64) {
    match entries.iter_mut().find(|(existing, _)| *existing == key) {
        Some(entry) => entry.1 = value,
        None => entries.push((key, value)),
    }
}

/// A parameter, of any type.
pub(super) trait Parameter: Copy {
    fn position(self) -> usize;

    fn name(self) -> &'static str {
        TensileSolution::scope().fields[self.position()].name
    }
}

impl<T: Readable> Parameter for Key<TensileSolution, T> {
    fn position(self) -> usize {
        self.index()
    }
}

impl Parameter for usize {
    fn position(self) -> usize {
        self
    }
}

/// A value for each field of the model. Those that upstream derives are absent.
pub(super) struct Values<'d>(pub Vec<Value<'d>>);

impl<'d> Values<'d> {
    /// What `own` states, over Tensile's defaults. Adds the values that Tensile would have written with a
    /// wrong type to `conversions`.
    pub fn read(own: &Record<'d, TensileSolution>, conversions: &mut u64) -> Result<Self, Error> {
        let fields = TensileSolution::scope().fields;
        let mut values = Vec::with_capacity(fields.len());
        for (position, field) in fields.iter().enumerate() {
            values.push(match own.node_at(position) {
                _ if field.derived || field.role == Role::Header => Value::Absent,
                Some(node) => {
                    let is_right = field.shape.unchecked || is_of_its_type(node, field);
                    *conversions += u64::from(!is_right);
                    Value::read(node, field).ok_or_else(|| wrong(node, field))?
                }
                None => field.default().map_or(Value::Absent, Value::of_literal),
            });
        }
        Ok(Self(values))
    }

    pub fn value(&self, key: impl Parameter) -> &Value<'d> {
        &self.0[key.position()]
    }

    /// A number without its fraction; 0 for anything else.
    pub fn int(&self, key: impl Parameter) -> i64 {
        match *self.value(key) {
            Value::Int(int) => int,
            Value::Float(float) => float as i64,
            _ => 0,
        }
    }

    pub fn float(&self, key: impl Parameter) -> f64 {
        match *self.value(key) {
            Value::Float(float) => float,
            _ => self.int(key) as f64,
        }
    }

    pub fn is(&self, key: impl Parameter) -> bool {
        self.int(key) != 0
    }

    pub fn text(&self, key: impl Parameter) -> &str {
        match self.value(key) {
            Value::Text(text) => text,
            _ => "",
        }
    }

    pub fn list(&self, key: impl Parameter) -> &[i64] {
        match self.value(key) {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self, key: impl Parameter) -> &[(i64, i64)] {
        match self.value(key) {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, key: impl Parameter, index: i64) -> Option<i64> {
        let found = self.entries(key).iter().find(|(own, _)| *own == index);
        found.map(|&(_, value)| value)
    }

    pub fn put(&mut self, key: impl Parameter, value: Value<'d>) {
        self.0[key.position()] = value;
    }

    pub fn set(&mut self, key: impl Parameter, value: impl Into<i64>) {
        self.put(key, Value::Int(value.into()));
    }

    /// Gives `key` this value if it has -1, which leaves the choice to the builder.
    pub fn choose(&mut self, key: impl Parameter, value: impl Into<i64>) {
        if self.int(key) == -1 {
            self.set(key, value);
        }
    }

    pub fn set_entry(&mut self, key: impl Parameter, index: i64, value: i64) {
        if let Value::Map(entries) = &mut self.0[key.position()] {
            insert(entries, index, value);
        }
    }
}

fn is_of_its_type(node: Node<'_>, field: &Field) -> bool {
    node.value_type()
        .is_some_and(|own| field.shape.types.contains(own))
}

fn wrong(node: Node<'_>, field: &Field) -> Error {
    let (name, types) = (field.name, field.shape.types);
    node.error(match node.scalar() {
        Some(Scalar::Null) => format!("`{name}` has no value"),
        _ if !is_of_its_type(node, field) => format!("`{name}` must be {types}"),
        Some(_) => format!("`{name}` takes no number beyond 32 bits"),
        None => format!(
            "`{name}` takes no more than {MAX_ENTRIES} numbers, each a whole one of 32 bits"
        ),
    })
}
