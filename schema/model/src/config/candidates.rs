//! A solution's parameters as a config writes them: lists of values to try.

use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use crate::annotations::{all_optional, properties, without_record};
use crate::solution::Parameters;

/// A parameter with the values to try for it.
#[derive(JsonSchema)]
#[schemars(transform = all_optional, transform = without_record)]
pub(super) struct Candidates {
    #[schemars(flatten)]
    parameters: Lists,
    /// Lists of settings that only make sense together; one of each list is tried at a time.
    Groups: Option<Vec<Vec<GroupMember>>>,
}

#[derive(JsonSchema)]
#[schemars(transform = lists)]
struct Lists {
    #[schemars(flatten)]
    parameters: Parameters,
}

/// Parameters that are set together, each to one value or to a list of candidates.
#[derive(JsonSchema)]
#[schemars(transform = values_or_lists, transform = without_record)]
struct GroupMember {
    #[schemars(flatten)]
    parameters: Parameters,
}

fn lists(schema: &mut Schema) {
    wrap_properties(schema, |value| json!({ "type": "array", "items": value }));
}

fn values_or_lists(schema: &mut Schema) {
    wrap_properties(
        schema,
        |value| json!({ "anyOf": [value, { "type": "array", "items": value }] }),
    );
}

fn wrap_properties(schema: &mut Schema, wrap: fn(Value) -> Value) {
    for property in properties(schema) {
        let Value::Object(mut value) = property.take() else {
            continue;
        };
        let description = value.shift_remove("description");
        value.retain(|keyword, _| {
            !keyword.contains("default") && !["x-since", "x-role"].contains(&keyword.as_str())
        });
        *property = wrap(value.into());
        property["description"] = description.unwrap_or_default();
    }
}
