//! Kinds of value that Rust has no type for.
//!
//! JSON Schema's `number` stands for YAML's float alone here: a key that takes either lists
//! `integer` too. `x-reads-as` names the Rust type where the JSON types leave it open.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::json;

use crate::formats::{Since, Until};

macro_rules! value {
    ($(#[$doc:meta])* $name:ident $(<$inner:ident>)?, |$generator:pat_param| $schema:expr) => {
        $(#[$doc])*
        pub(crate) struct $name $(<$inner>(PhantomData<$inner>))?;

        impl $(<$inner: JsonSchema>)? JsonSchema for $name $(<$inner>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

value! {
    /// Not checked.
    Anything, |_| json_schema!({})
}

value! {
    /// An int or a float.
    Number, |_| json_schema!({ "type": ["integer", "number"] })
}

value! {
    /// An int, with true and false as accepted spellings of 1 and 0.
    BoolOrInt, |_| json_schema!({ "type": ["boolean", "integer"], "x-reads-as": "integer" })
}

value! {
    /// A data type, as its number, its letters or its name.
    DataTypeCode, |_| json_schema!({ "type": ["integer", "string"], "x-reads-as": "data-type" })
}

value! {
    /// One value or a list of them.
    OneOrMany<T>, |generator| {
        let one = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [one, { "type": "array", "items": one }] })
    }
}

value! {
    /// One size in Tensile's libraries, and a list in TensileLite's.
    SizeOrList<T>, |generator| {
        let (mut one, mut list) = (generator.subschema_for::<u64>(), generator.subschema_for::<T>());
        Until("rocblas").transform(&mut one);
        Since("2024-10").transform(&mut list);
        json_schema!({ "anyOf": [one, list] })
    }
}

value! {
    /// A value that upstream gives no type. Python computes with bools, ints and floats alike, so
    /// each is accepted for the others, and null for anything.
    Unchecked<T>, |generator| {
        let mut schema = generator.subschema_for::<T>();
        RecursiveTransform(widen).transform(&mut schema);
        schema
    }
}

fn widen(schema: &mut Schema) {
    let Some(types) = schema.get("type") else {
        return;
    };
    let usual = types
        .as_array()
        .and_then(|types| types.iter().rfind(|&name| name != "null"));
    let usual = usual.unwrap_or(types).clone();
    let accepted = match usual.as_str() {
        Some("boolean" | "integer" | "number") => json!(["boolean", "integer", "number", "null"]),
        _ => json!([usual, "null"]),
    };
    schema.remove("format");
    schema.insert("type".into(), accepted);
    schema.insert("x-reads-as".into(), usual);
    schema.insert("x-unchecked".into(), true.into());
}
