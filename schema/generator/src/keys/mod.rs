//! Key tables and typed keys for the YAML formats.

mod emit;
mod lower;

use std::collections::{BTreeMap, BTreeSet};

use gemmsmith_target::FormatSet;
use serde_json::Value;

pub use emit::emit;
pub use lower::lower;

pub struct Tables {
    /// Each format's title and shape.
    roots: Vec<(String, Shape)>,
    scopes: BTreeMap<String, Scope>,
}

/// All alternatives of a schema, folded into one description of a value.
#[derive(Clone, Default)]
struct Shape {
    types: BTreeSet<String>,
    leading_items: Vec<(String, Shape)>,
    items: Option<Box<Shape>>,
    length: Option<u64>,
    scope: Option<String>,
    values: Option<Box<Shape>>,
    allowed: Vec<Allowed>,
    unchecked: bool,
    wrong_type: Option<String>,
    throws_in: Option<FormatSet>,
    reads_as: Option<String>,
}

#[derive(Clone)]
enum Allowed {
    Value(Value),
    Range {
        first: f64,
        last: f64,
        step: Option<i64>,
    },
}

#[derive(Default)]
struct Scope {
    doc: String,
    has_record: bool,
    fields: Vec<Field>,
}

struct Field {
    name: String,
    doc: String,
    shape: Shape,
    required: bool,
    derived: bool,
    known: FormatSet,
    role: Option<String>,
    defaults: Vec<(FormatSet, Value)>,
}
