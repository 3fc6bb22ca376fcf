//! What the model says about a key beyond its Rust type.

use schemars::Schema;
use schemars::transform::Transform;
use serde_json::{Value, json};

/// The numbers that a parameter may have: single values and `first..last` or `first..last/step`
/// ranges, both ends included, between commas.
pub(crate) struct Allowed(pub &'static str);

impl Transform for Allowed {
    fn transform(&mut self, schema: &mut Schema) {
        let (mut singles, mut choices) = (Vec::new(), Vec::new());
        for part in self.0.split(", ") {
            let Some((first, rest)) = part.split_once("..") else {
                singles.push(number(part));
                continue;
            };
            let (last, step) = rest.split_once('/').unwrap_or((rest, "1"));
            let mut range = json!({ "minimum": number(first), "maximum": number(last) });
            // A fractional step is left out: validators test it in binary floating point.
            if let Some(step) = number(step).as_i64().filter(|&step| step > 1) {
                assert!(
                    number(first)
                        .as_i64()
                        .is_some_and(|first| first % step == 0),
                    "{part} starts off its step"
                );
                range["multipleOf"] = step.into();
            }
            choices.push(range);
        }
        if schema
            .get("type")
            .is_some_and(|types| types[0] == "boolean")
        {
            singles.extend([json!(false), json!(true)]);
        }
        if !singles.is_empty() {
            choices.insert(0, json!({ "enum": singles }));
        }
        match choices.as_slice() {
            [Value::Object(only)] => schema.ensure_object().extend(only.clone()),
            _ => drop(schema.insert("anyOf".into(), choices.into())),
        }
    }
}

fn number(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| panic!("`{text}` in Allowed(..) is no number"))
}

/// What upstream does with a value of the wrong type. A key without this is converted or dropped.
#[derive(Debug)]
pub(crate) enum WrongType {
    /// The value is written to the library as it is, and the loader throws.
    Throws,
    /// A bool is absorbed by arithmetic; a float reaches the library, and the loader throws.
    FloatThrows,
    /// As `Throws`, from the first format whose library holds the key.
    ThrowsSince(&'static str),
    /// The builder stops with a Python error.
    StopsBuild,
}

impl Transform for WrongType {
    fn transform(&mut self, schema: &mut Schema) {
        let effect = match self {
            Self::ThrowsSince(first) => {
                schema.insert("x-throws-since".into(), (*first).into());
                "Throws".to_owned()
            }
            other => format!("{other:?}"),
        };
        schema.insert("x-wrong-type".into(), effect.into());
    }
}

/// What a key of a solution is for. One without this shapes the kernel's code.
#[derive(Debug)]
pub(crate) enum Role {
    /// The runtime passes it at launch, so solutions that differ in it can share a kernel.
    Launch,
    /// It names or numbers the solution, and changes nothing else.
    Label,
    /// The build takes it from the file's header.
    Header,
}

impl Transform for Role {
    fn transform(&mut self, schema: &mut Schema) {
        schema.insert("x-role".into(), format!("{self:?}").into());
    }
}

/// Any key of this mapping may be absent.
pub(crate) fn all_optional(schema: &mut Schema) {
    schema.remove("required");
}

/// The keys of this mapping are computed by upstream, not chosen by the user.
pub(crate) fn derived(schema: &mut Schema) {
    for property in properties(schema) {
        if let Ok(property) = <&mut Schema>::try_from(property) {
            property.insert("x-derived".into(), true.into());
        }
    }
}

/// This mapping repeats the keys of another, whose generated record serves for both.
pub(crate) fn without_record(schema: &mut Schema) {
    schema.insert("x-record".into(), false.into());
}

/// In a library an optional key is left out; the loader throws on nil.
pub(crate) fn absent_not_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = types.as_slice() {
            let only = only.clone();
            schema.insert("type".into(), only);
        }
    }
    if let Some(Value::Array(choices)) = schema.get("anyOf")
        && let [only, null] = choices.as_slice()
        && null["type"] == "null"
    {
        schema.insert("allOf".into(), json!([only]));
        schema.remove("anyOf");
    }
}

pub(crate) fn properties(schema: &mut Schema) -> impl Iterator<Item = &mut Value> {
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    properties
        .into_iter()
        .flat_map(|properties| properties.values_mut())
}
