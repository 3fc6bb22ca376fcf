//! Tables that say what each loader expects, for checking files that may not decode.

use gemmsmith_target::FormatSet;
use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use serde_json::Value;

use super::{Body, Definition, Field, Variant};
use crate::formats;
use crate::json::{one_or_many, reference};

fn ident(definition: &str) -> Ident {
    format_ident!("{}", definition.to_shouty_snake_case())
}

/// A reference to the layout of a value.
pub fn of(schema: &Value) -> TokenStream {
    if let Some(name) = reference(schema) {
        let name = ident(name);
        return quote!(&#name);
    }
    if let [one, list] = one_or_many(&schema["anyOf"]) {
        let (with_one, one, list) = (formats::set(formats::known(one)), of(one), of(list));
        return quote!(&Layout::OneOrList { with_one: #with_one, one: #one, list: #list });
    }
    match one_or_many(&schema["type"]).last().and_then(Value::as_str) {
        Some("boolean") => quote!(&Layout::Bool),
        Some("number") => quote!(&Layout::Number),
        Some("string") => quote!(&Layout::Str),
        Some("integer") => {
            let types = int_types(schema);
            quote!(&Layout::Int(#types))
        }
        Some("array") => {
            let items = of(&schema["items"]);
            let length = |(formats, length): (FormatSet, &Value)| {
                let length = Literal::u64_unsuffixed(length.as_u64().expect("a length is a count"));
                (formats, quote!(#length))
            };
            let lengths = formats::by_format(
                differing_or(schema, "x-length", "maxItems")
                    .into_iter()
                    .map(length),
            );
            quote!(&Layout::List(#items, #lengths))
        }
        Some("object") => {
            let values = of(&schema["additionalProperties"]);
            quote!(&Layout::Map(#values))
        }
        _ => panic!("the library has no layout for {schema}"),
    }
}

/// The values of `keyword`, or else the one that schemars gave every format.
fn differing_or<'s>(schema: &'s Value, keyword: &str, usual: &str) -> Vec<(FormatSet, &'s Value)> {
    if schema.get(keyword).is_some() {
        return formats::values(schema, keyword);
    }
    Vec::from_iter(schema.get(usual).map(|value| (FormatSet::ALL, value)))
}

/// Each loader's type for an int.
pub fn int_types(schema: &Value) -> TokenStream {
    let int_type = |(formats, name): (FormatSet, &Value)| {
        let name = ident(name.as_str().unwrap_or_default());
        (formats, quote!(Int::#name))
    };
    formats::by_format(
        differing_or(schema, "x-int", "format")
            .into_iter()
            .map(int_type),
    )
}

fn record(name: &str, known: FormatSet, fields: &[Field]) -> TokenStream {
    let keys = fields.iter().map(|field| {
        let (key, layout, known) = (&field.key, &field.layout, formats::set(field.known));
        let constructor = if field.required_there {
            quote!(required)
        } else {
            quote!(optional)
        };
        quote!(Key::#constructor(#key, #layout, #known))
    });
    let known = formats::set(known);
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
                let record = record(name, FormatSet::ALL, fields);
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
            use crate::msgpack::layout::{Int, Key, Layout, Record};
            use crate::{ByFormat, FormatSet};
            #(#statics)*
        }
    }
}
