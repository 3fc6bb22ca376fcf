//! From JSON Schemas to shapes and scopes.

use std::collections::BTreeMap;

use gemmsmith_target::FormatSet;
use serde_json::Value;

use super::{Allowed, Field, Scope, Shape, Tables};
use crate::formats;
use crate::json::{description, entries, is_required, one_or_many, reference};

const ALL_TYPES: [&str; 7] = [
    "null", "boolean", "integer", "number", "string", "array", "object",
];

pub fn lower(schemas: &[&Value]) -> Tables {
    let mut scopes = BTreeMap::new();
    let mut roots = Vec::new();
    for schema in schemas {
        let title = schema["title"].as_str().expect("a root schema has a title");
        let mut lowering = Lowering {
            definitions: &schema["definitions"],
            scopes: &mut scopes,
        };
        roots.push((title.to_owned(), lowering.shape(schema, Some(title))));
    }
    Tables { roots, scopes }
}

struct Lowering<'a> {
    definitions: &'a Value,
    scopes: &'a mut BTreeMap<String, Scope>,
}

impl Lowering<'_> {
    fn shape(&mut self, schema: &Value, name: Option<&str>) -> Shape {
        let mut shape = if let Some(target) = reference(schema) {
            self.shape(&self.definitions[target], Some(target))
        } else if schema.get("type").is_some() {
            self.typed_shape(schema, name)
        } else if let Some(choices) = schema["anyOf"].as_array() {
            let choices = choices.iter().map(|choice| self.shape(choice, None));
            choices.reduce(union).unwrap_or_default()
        } else {
            Shape {
                types: ALL_TYPES.map(str::to_owned).into(),
                ..Shape::default()
            }
        };
        shape.wrong_type = text(&schema["x-wrong-type"]).or(shape.wrong_type);
        shape.throws_in = schema["x-throws-since"]
            .as_str()
            .map(FormatSet::since)
            .or(shape.throws_in);
        shape
    }

    fn typed_shape(&mut self, schema: &Value, name: Option<&str>) -> Shape {
        let mut shape = Shape {
            types: one_or_many(&schema["type"])
                .iter()
                .filter_map(text)
                .collect(),
            allowed: allowed(schema),
            unchecked: schema["x-unchecked"] == true,
            reads_as: text(&schema["x-reads-as"]),
            length: schema["minItems"]
                .as_u64()
                .filter(|&least| schema["maxItems"] == least),
            ..Shape::default()
        };
        let mut other_items = &schema["items"];
        if let Some(items) = other_items.as_array() {
            let titled = |item: &Value| {
                (
                    text(&item["title"]).unwrap_or_default(),
                    self.shape(item, None),
                )
            };
            shape.leading_items = items.iter().map(titled).collect();
            other_items = &schema["additionalItems"];
        }
        shape.items = self.nested(other_items);
        let patterned = entries(&schema["patternProperties"])
            .next()
            .map(|(_, values)| values);
        shape.values = self.nested(patterned.unwrap_or(&schema["additionalProperties"]));
        if schema.get("properties").is_some() {
            let name = name.expect("a mapping with keys is a named struct of the model");
            self.define_scope(name, schema);
            shape.scope = Some(name.to_owned());
        }
        shape
    }

    fn nested(&mut self, schema: &Value) -> Option<Box<Shape>> {
        schema
            .is_object()
            .then(|| Box::new(self.shape(schema, None)))
    }

    fn define_scope(&mut self, name: &str, schema: &Value) {
        if self.scopes.contains_key(name) {
            return;
        }
        // Entered before its fields, which may refer back to it.
        self.scopes.insert(name.to_owned(), Scope::default());
        let mut fields: Vec<Field> = entries(&schema["properties"])
            .map(|(key, property)| Field {
                name: key.to_owned(),
                doc: description(property).unwrap_or_else(|| "No longer read.".to_owned()),
                shape: self.shape(property, None),
                required: is_required(schema, key),
                derived: property["x-derived"] == true,
                known: formats::known(property),
                role: text(&property["x-role"]),
                defaults: formats::values(property, "default")
                    .into_iter()
                    .map(|(formats, value)| (formats, value.clone()))
                    .collect(),
            })
            .collect();
        // Kernel names list parameters in byte order, and the tables promise that order.
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        let doc = description(schema).unwrap_or_default();
        let has_record = schema["x-record"] != false;
        self.scopes.insert(
            name.to_owned(),
            Scope {
                doc,
                has_record,
                fields,
            },
        );
    }
}

fn allowed(schema: &Value) -> Vec<Allowed> {
    let mut found: Vec<_> = one_or_many(&schema["enum"])
        .iter()
        .cloned()
        .map(Allowed::Value)
        .collect();
    if let (Some(first), Some(last)) = (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
        found.push(Allowed::Range {
            first,
            last,
            step: schema["multipleOf"].as_i64(),
        });
    }
    found.extend(one_or_many(&schema["anyOf"]).iter().flat_map(allowed));
    found
}

fn union(a: Shape, b: Shape) -> Shape {
    let nested = |a: Option<Box<Shape>>, b: Option<Box<Shape>>| match (a, b) {
        (Some(a), Some(b)) => Some(Box::new(union(*a, *b))),
        (a, b) => a.or(b),
    };
    let both_lists = a.types.contains("array") && b.types.contains("array");
    assert!(
        a.scope.is_none() || b.scope.is_none(),
        "two mappings are alternatives of one value"
    );
    Shape {
        types: &a.types | &b.types,
        leading_items: [a.leading_items, b.leading_items].concat(),
        items: nested(a.items, b.items),
        length: a.length.or(b.length).filter(|_| !both_lists),
        scope: a.scope.or(b.scope),
        values: nested(a.values, b.values),
        allowed: [a.allowed, b.allowed].concat(),
        unchecked: a.unchecked || b.unchecked,
        wrong_type: a.wrong_type.or(b.wrong_type),
        throws_in: a.throws_in.or(b.throws_in),
        reads_as: a.reads_as.or(b.reads_as),
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
