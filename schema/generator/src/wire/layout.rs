//! Tables that say what each loader expects, for checking files that may not decode.

use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use serde_json::Value;

use super::{Body, Definition, Field, Variant};
use crate::json::{one_or_many, reference};

const FORMATS: [&str; 2] = ["2024-10", "2026"];

/// Whether each format has a key or a name.
pub fn known(schema: &Value) -> [bool; 2] {
    FORMATS.map(|format| schema.get("x-only-in").is_none_or(|only| only == format))
}

fn ident(definition: &str) -> Ident {
    format_ident!("{}", definition.to_shouty_snake_case())
}

/// A reference to the layout of a value.
pub fn of(schema: &Value) -> TokenStream {
    if let Some(name) = reference(schema) {
        let name = ident(name);
        return quote!(&#name);
    }
    let per_format = |key: &str, usual: &str| {
        [0, 1].map(|format| schema[key].get(format).unwrap_or(&schema[usual]))
    };
    match one_or_many(&schema["type"]).last().and_then(Value::as_str) {
        Some("boolean") => quote!(&Layout::Bool),
        Some("number") => quote!(&Layout::Number),
        Some("string") => quote!(&Layout::Str),
        Some("integer") => {
            let types = per_format("x-formats", "format")
                .map(|name| ident(name.as_str().unwrap_or_default()));
            quote!(&Layout::Int([#(Int::#types),*]))
        }
        Some("array") => {
            let items = of(&schema["items"]);
            match per_format("x-lengths", "maxItems")
                .map(|length| length.as_u64().map(Literal::u64_unsuffixed))
            {
                [Some(old), Some(new)] => quote!(&Layout::List(#items, Some([#old, #new]))),
                _ => quote!(&Layout::List(#items, None)),
            }
        }
        Some("object") => {
            let values = of(&schema["additionalProperties"]);
            quote!(&Layout::Map(#values))
        }
        _ => panic!("the library has no layout for {schema}"),
    }
}

fn formats(known: [bool; 2]) -> TokenStream {
    match known {
        [true, true] => quote!(BOTH),
        [true, false] => quote!(OLD),
        _ => quote!(NEW),
    }
}

fn record(name: &str, known: [bool; 2], fields: &[Field]) -> TokenStream {
    let keys = fields.iter().map(|field| {
        let (key, layout, known) = (&field.key, &field.layout, formats(field.known));
        let constructor = if field.required_there {
            quote!(required)
        } else {
            quote!(optional)
        };
        quote!(Key::#constructor(#key, #layout, #known))
    });
    let known = formats(known);
    quote!(Record::new(#name, #known, &[#(#keys),*]))
}

pub fn emit(definitions: &[Definition]) -> TokenStream {
    let records = |variants: &[Variant]| {
        let records = variants
            .iter()
            .map(|variant| record(&variant.tag, variant.known, &variant.fields));
        quote!(&[#(#records),*])
    };
    let statics = definitions.iter().map(|Definition { name, body, .. }| {
        let layout = match body {
            Body::Record(fields) => {
                let record = record(name, [true; 2], fields);
                quote!(Layout::Record(#record))
            }
            Body::Names(variants) => {
                let names = records(variants);
                quote!(Layout::Names(#names))
            }
            Body::Tagged(variants) => {
                let variants = records(variants);
                quote!(Layout::Tagged(#variants))
            }
        };
        let name = ident(name);
        quote!(pub static #name: Layout = #layout;)
    });
    quote! {
        /// What each loader expects of each record.
        #[allow(missing_docs)]
        pub mod layouts {
            use crate::msgpack::layout::{BOTH, Int, Key, Layout, NEW, OLD, Record};
            #(#statics)*
        }
    }
}
