//! Parameters that a user adds or retypes, each as a JSON Schema.

use std::collections::BTreeMap;

use gemmsmith_schema::keys::{GlobalParameters, InternalSupportParams, ProblemType, Solution};
use gemmsmith_schema::{Field, Keys, Scope, Shape, Type};
use jsonschema::Validator;
use serde_json::{Value, json};

use crate::facts::scopes;

const VERSION: u64 = 1;

const TYPES: [(&str, Type); 7] = [
    ("boolean", Type::Bool),
    ("integer", Type::Int),
    // As in the exported schemas, a key that takes ints too lists both.
    ("number", Type::Float),
    ("string", Type::Str),
    ("array", Type::List),
    ("object", Type::Map),
    ("null", Type::Null),
];

/// Parameters that the model lacks, or types otherwise.
#[derive(Default)]
pub struct Overlay {
    by_name: BTreeMap<String, Vec<Parameter>>,
}

pub(crate) struct Parameter {
    scope: &'static Scope,
    single: &'static Field,
    /// As a config's list of candidates.
    candidates: &'static Field,
    /// As a member of a config's `Groups`: a value or a list of them.
    either: &'static Field,
    pub validator: Validator,
}

fn open_scopes() -> [&'static Scope; 4] {
    [
        Solution::scope(),
        ProblemType::scope(),
        InternalSupportParams::scope(),
        GlobalParameters::scope(),
    ]
}

/// What an overlay has to look like, beyond each parameter being a valid schema.
fn overlay_schema() -> Value {
    let type_name = json!({ "enum": TYPES.map(|(name, _)| name) });
    let parameter = json!({
        "type": "object",
        "required": ["type"],
        "properties": { "type": { "anyOf": [type_name, { "type": "array", "minItems": 1, "items": type_name }] } },
        "propertyNames": { "enum": [
            "type", "enum", "const", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
            "minLength", "maxLength", "pattern", "items", "prefixItems", "minItems", "maxItems", "uniqueItems",
            "properties", "additionalProperties", "required", "anyOf", "oneOf", "allOf", "not",
            "title", "description", "default", "$comment",
        ] },
    });
    let mut schema = json!({
        "type": "object",
        "properties": { "version": { "const": VERSION } },
        "additionalProperties": false,
    });
    for scope in open_scopes() {
        schema["properties"][scope.name] =
            json!({ "type": "object", "additionalProperties": parameter });
    }
    schema
}

impl Overlay {
    /// Adds the parameters of `overlay`, which maps scopes to names to schemas.
    ///
    /// The tables that this builds live as long as the model's: until the process ends.
    pub fn add(&mut self, overlay: &Value) -> Result<(), String> {
        jsonschema::validate(&overlay_schema(), overlay).map_err(|error| {
            match error.instance_path().as_str() {
                "" => error.to_string(),
                place => format!("{}: {error}", place[1..].replace('/', ".")),
            }
        })?;
        for scope in open_scopes() {
            for (name, schema) in overlay[scope.name].as_object().into_iter().flatten() {
                let parameter = Parameter::new(scope, name, schema)
                    .map_err(|cause| format!("{}.{name}: {cause}", scope.name))?;
                self.by_name
                    .entry(name.clone())
                    .or_default()
                    .insert(0, parameter);
            }
        }
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    #[inline]
    pub(crate) fn find(&self, scope: &Scope, name: &str) -> Option<&Parameter> {
        self.by_name
            .get(name)?
            .iter()
            .find(|parameter| parameter.belongs_to(scope))
    }

    pub(crate) fn names_in(&self, scope: &Scope) -> impl Iterator<Item = &'static str> {
        self.by_name
            .values()
            .flatten()
            .filter(|each| each.belongs_to(scope))
            .map(|each| each.single.name)
    }
}

impl Parameter {
    fn new(scope: &'static Scope, name: &str, schema: &Value) -> Result<Self, String> {
        let validator = jsonschema::draft202012::new(schema).map_err(|error| error.to_string())?;
        let name: &'static str = name.to_owned().leak();
        let field =
            |shape: Shape| &*Box::leak(Box::new(Field::new(name, Box::leak(Box::new(shape)))));
        let single = field(shape(schema));
        let list_of = |types: &[Type]| Shape {
            items: Some(single.shape),
            ..Shape::of(types)
        };
        let with_list: Vec<_> = single.shape.types.iter().chain([Type::List]).collect();
        // A list of lists cannot be told from one list by its shape.
        let either = if single.shape.types.contains(Type::List) {
            Shape::of(&with_list)
        } else {
            list_of(&with_list)
        };
        Ok(Self {
            scope,
            single,
            candidates: field(list_of(&[Type::List])),
            either: field(either),
            validator,
        })
    }

    fn belongs_to(&self, scope: &Scope) -> bool {
        self.scope.name == scope.name
            || (self.scope.name == Solution::scope().name && scopes::holds_parameters(scope))
    }

    pub fn field_in(&self, scope: &Scope) -> &'static Field {
        match scope.name {
            scopes::CANDIDATES => self.candidates,
            scopes::GROUP_MEMBER => self.either,
            _ => self.single,
        }
    }

    pub fn single(&self) -> &'static Field {
        self.single
    }
}

fn shape(schema: &Value) -> Shape {
    let stated = &schema["type"];
    let is_stated = |name: &str| {
        stated.is_null()
            || stated == name
            || stated
                .as_array()
                .is_some_and(|names| names.iter().any(|each| each == name))
    };
    let types: Vec<_> = TYPES
        .iter()
        .filter(|(name, _)| is_stated(name))
        .map(|&(_, each)| each)
        .collect();
    let items = schema
        .get("items")
        .filter(|items| items.is_object() && schema.get("prefixItems").is_none());
    Shape {
        items: items.map(|items| &*Box::leak(Box::new(shape(items)))),
        ..Shape::of(&types)
    }
}
