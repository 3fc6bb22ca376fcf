//! Reading the parts of a JSON Schema that both halves of the generator need.

use proc_macro2::TokenStream;
use quote::quote;
use serde_json::Value;

/// The definition that a schema refers to, directly or through an `allOf` of one.
pub fn reference(schema: &Value) -> Option<&str> {
    let target = schema
        .get("$ref")
        .or_else(|| schema["allOf"][0].get("$ref"))?;
    target.as_str()?.strip_prefix("#/definitions/")
}

/// The items of a list, or a lone value as a list of one.
pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

pub fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str(), value))
}

pub fn is_required(object: &Value, key: &str) -> bool {
    one_or_many(&object["required"])
        .iter()
        .any(|name| name == key)
}

pub fn description(schema: &Value) -> Option<String> {
    schema["description"].as_str().map(str::to_owned)
}

pub fn doc_comment(text: &str) -> TokenStream {
    let lines = text.lines().map(|line| format!(" {line}"));
    quote!(#(#[doc = #lines])*)
}
