//! From the library's JSON Schema to definitions of Rust types.

use proc_macro2::Literal;
use quote::format_ident;
use serde_json::Value;
use syn::{Type, parse_quote};

use super::{Body, Definition, Field, Variant, layout};
use crate::formats;
use crate::json::{description, entries, is_required, one_or_many, reference};

pub fn lower(schema: &Value) -> Vec<Definition> {
    let root = (
        schema["title"].as_str().expect("a root schema has a title"),
        schema,
    );
    let named = std::iter::once(root).chain(entries(&schema["definitions"]));
    named
        .map(|(name, schema)| definition(name, schema))
        .collect()
}

fn definition(name: &str, schema: &Value) -> Definition {
    let variant = |schema: &Value| {
        let tag = schema
            .get("const")
            .unwrap_or(&schema["properties"]["type"]["const"]);
        let tag = tag
            .as_str()
            .unwrap_or_else(|| panic!("a variant of {name} has no doc comment or no tag"));
        let mut fields = fields(name, schema);
        fields.retain(|field| field.key != "type");
        let before_tag = |field: &&Field| schema["x-sorted-tag"] == true && *field.key < *"type";
        Variant {
            tag_position: fields.iter().take_while(before_tag).count(),
            tag: tag.to_owned(),
            doc: description(schema).unwrap_or_default(),
            fields,
            known: formats::known(schema),
        }
    };
    let body = match one_or_many(&schema["oneOf"]) {
        [] => Body::Record(fields(name, schema)),
        choices if choices[0]["type"] == "string" => {
            Body::Names(choices.iter().map(variant).collect())
        }
        choices => Body::Tagged(choices.iter().map(variant).collect()),
    };
    Definition {
        name: name.to_owned(),
        doc: description(schema).unwrap_or_default(),
        body,
    }
}

fn fields(owner: &str, schema: &Value) -> Vec<Field> {
    let field = |(key, property): (&str, &Value)| {
        let plain = rust_type(property);
        let recursive = reference(property) == Some(owner);
        Field {
            key: key.to_owned(),
            doc: description(property),
            required: is_required(schema, key),
            known: formats::known(property),
            required_there: is_required(schema, key) || property["x-required-there"] == true,
            layout: layout::of(property),
            int_types: property.get("x-int").map(|_| layout::int_types(property)),
            rust_type: if recursive {
                parse_quote!(Box<#plain>)
            } else {
                plain
            },
        }
    };
    entries(&schema["properties"]).map(field).collect()
}

fn rust_type(schema: &Value) -> Type {
    if let Some(name) = reference(schema) {
        let name = format_ident!("{name}");
        return parse_quote!(#name);
    }
    if let [one, list] = one_or_many(&schema["anyOf"]) {
        let (one, list) = (rust_type(one), rust_type(list));
        return parse_quote!(OneOrList<#one, #list>);
    }
    let types: Vec<_> = one_or_many(&schema["type"])
        .iter()
        .filter_map(Value::as_str)
        .collect();
    match (types.as_slice(), schema["format"].as_str()) {
        (["boolean"], _) => parse_quote!(bool),
        (["integer"], Some("int32")) => parse_quote!(i32),
        (["integer"], Some("int64")) => parse_quote!(i64),
        (["integer"], Some("uint64")) => parse_quote!(u64),
        (["number"], _) => parse_quote!(f64),
        (["integer", "number"], _) => parse_quote!(Number),
        (["string"], _) => parse_quote!(String),
        (["array"], _) => {
            let item = rust_type(&schema["items"]);
            match schema["maxItems"]
                .as_u64()
                .filter(|&most| schema["minItems"] == most)
            {
                Some(length) => {
                    let length = Literal::u64_unsuffixed(length);
                    parse_quote!([#item; #length])
                }
                None => parse_quote!(Vec<#item>),
            }
        }
        (["object"], _) => {
            let value = rust_type(&schema["additionalProperties"]);
            parse_quote!(Map<#value>)
        }
        _ => panic!("the library has no wire type for {schema}"),
    }
}
