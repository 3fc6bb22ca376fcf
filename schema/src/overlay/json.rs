//! Reading an overlay, which gives each parameter a JSON Schema, and holding values to those.

use serde_json::{Value, json};

use super::{Overlay, Parameter};
use crate::keys::{GlobalParameters, InternalSupportParams, ProblemType, Solution};
use crate::yaml::{Node, Scalar};
use crate::{Field, Keys, Scope, Shape, Type, scopes};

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
                    .entry(parameter.name())
                    .or_default()
                    .insert(0, Box::leak(Box::new(parameter)));
            }
        }
        Ok(())
    }

    /// The scope, the key and the value of each `default`. Of two for one key, the last counts.
    pub fn defaults(&self) -> impl Iterator<Item = (&'static str, &'static str, &Value)> {
        let all = self.by_name.values().flat_map(|same| same.iter().rev());
        all.filter_map(|each| Some((each.scope.name, each.name(), each.default.as_ref()?)))
    }
}

impl Parameter {
    fn new(scope: &'static Scope, name: &str, schema: &Value) -> Result<Self, String> {
        let validator = jsonschema::draft202012::new(schema).map_err(|error| error.to_string())?;
        let name: &'static str = name.to_owned().leak();
        let field = |shape: Shape| Field::new(name, Box::leak(Box::new(shape)));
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
            default: schema.get("default").cloned(),
        })
    }

    /// What breaks the parameter's schema in `value`, a value of `scope`, and why. Wrong types are
    /// left to the type check.
    pub fn violations<'d>(&self, value: Node<'d>, scope: &Scope) -> Vec<(Node<'d>, String)> {
        let is_several = match scope.name {
            scopes::CANDIDATES => true,
            scopes::GROUP_MEMBER => {
                value.items().is_some()
                    && !self.validator.is_valid(&to_json(value))
                    && !self.single.shape.types.contains(Type::List)
            }
            _ => false,
        };
        let violation = |value| Some((value, self.violation(value)?));
        if is_several {
            return value
                .items()
                .into_iter()
                .flatten()
                .filter_map(violation)
                .collect();
        }
        Vec::from_iter(violation(value))
    }

    fn violation(&self, value: Node<'_>) -> Option<String> {
        if !self.single.shape.types.contains(value.value_type()?) {
            return None;
        }
        let json = to_json(value);
        let mut errors = self.validator.iter_errors(&json);
        errors
            .find(|error| !matches!(error.schema_path().as_str(), "/type" | "/items/type"))
            .map(|error| error.to_string())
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

fn to_json(node: Node<'_>) -> Value {
    match (node.scalar(), node.items(), node.entries()) {
        (Some(Scalar::Bool(value)), ..) => value.into(),
        (Some(Scalar::Int(value)), ..) => value.into(),
        (Some(Scalar::Float(value)), ..) => value.into(),
        (Some(Scalar::Str(value)), ..) => value.into(),
        (_, Some(items), _) => items.map(to_json).collect(),
        (.., Some(entries)) => entries
            .filter_map(|(key, value)| Some((key.text()?, to_json(value))))
            .collect(),
        _ => Value::Null,
    }
}
