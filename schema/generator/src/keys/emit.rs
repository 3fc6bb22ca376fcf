//! From shapes and scopes to static tables and typed keys.

use std::collections::BTreeMap;

use gemmsmith_target::FormatSet;
use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use serde_json::Value;

use super::{Allowed, Field, Scope, Shape, Tables};
use crate::formats;
use crate::json::doc_comment;

pub fn emit(tables: &Tables) -> TokenStream {
    let mut shapes = Shapes::default();
    let mut items = TokenStream::new();
    for (title, shape) in &tables.roots {
        let (name, shape) = (
            format_ident!("{}", title.to_shouty_snake_case()),
            shapes.intern(shape),
        );
        let doc = doc_comment(&format!("The shape of a whole `{title}` document."));
        items.extend(quote!(#doc pub static #name: &Shape = &#shape;));
    }
    for (name, scope) in &tables.scopes {
        if scope.has_record {
            items.extend(record(name, scope));
        }
        let table = scope_static(name);
        let fields: Vec<_> = scope
            .fields
            .iter()
            .map(|field| shapes.field(field))
            .collect();
        items.extend(quote!(static #table: Scope = Scope::new(#name, &[#(#fields),*]);));
    }
    items.extend(shapes.definitions.into_values());
    items
}

fn scope_static(name: &str) -> Ident {
    format_ident!("{}_KEYS", name.to_shouty_snake_case())
}

fn record(name: &str, scope: &Scope) -> TokenStream {
    let (marker, table) = (format_ident!("{name}"), scope_static(name));
    let (doc, count) = (
        doc_comment(&scope.doc),
        Literal::usize_unsuffixed(scope.fields.len()),
    );
    let keys = scope.fields.iter().enumerate().map(|(index, field)| {
        let (doc, key) = (doc_comment(&field.doc), key_ident(&field.name));
        let (value, index) = (value_type(&field.shape), Literal::usize_unsuffixed(index));
        quote!(#doc pub const #key: Key<Self, #value> = Key::new(#index);)
    });
    quote! {
        #doc
        #[derive(Clone, Copy, Debug)]
        pub enum #marker {}
        impl Keys for #marker {
            type Slots = [u32; #count];
            const EMPTY: Self::Slots = [0; #count];
            fn scope() -> &'static Scope { &#table }
        }
        impl #marker { #(#keys)* }
    }
}

fn key_ident(key: &str) -> Ident {
    let name = key.trim_start_matches('.').replace('.', "_");
    let prefix = if name.starts_with(|first: char| first.is_ascii_digit()) {
        "_"
    } else {
        ""
    };
    format_ident!("{prefix}{name}")
}

/// The Rust type that a key is read as. Null counts as absent, so it takes no part.
fn value_type(shape: &Shape) -> TokenStream {
    let mut types: Vec<&str> = shape
        .types
        .iter()
        .map(String::as_str)
        .filter(|&name| name != "null")
        .collect();
    if let Some(reads_as) = &shape.reads_as {
        types = vec![reads_as];
    }
    match (types.as_slice(), &shape.items, &shape.scope) {
        (["boolean"], ..) => quote!(bool),
        (["integer"], ..) => quote!(i64),
        (["number"] | ["integer", "number"], ..) => quote!(f64),
        (["string"], ..) => quote!(Text),
        (["data-type"], ..) => quote!(DataTypeCode<'static>),
        (["array"], Some(item), _) if shape.leading_items.is_empty() && item.scope.is_none() => {
            let item = value_type(item);
            quote!(Vec<#item>)
        }
        _ => quote!(Untyped),
    }
}

/// Gives each distinct shape one static, named after its content so that an edit of the model
/// changes few lines.
#[derive(Default)]
struct Shapes {
    definitions: BTreeMap<String, TokenStream>,
}

impl Shapes {
    fn field(&mut self, field: &Field) -> TokenStream {
        let (name, shape) = (&field.name, self.intern(&field.shape));
        let mut tokens = quote!(Field::new(#name, &#shape));
        tokens.extend(field.required.then(|| quote!(.required())));
        tokens.extend(field.derived.then(|| quote!(.derived())));
        if field.known != FormatSet::ALL {
            let known = formats::set(field.known);
            tokens.extend(quote!(.known_to(#known)));
        }
        if let Some(role) = &field.role {
            let role = format_ident!("{role}");
            tokens.extend(quote!(.serving_as(Role::#role)));
        }
        if !field.defaults.is_empty() {
            let defaults = field.defaults.iter();
            let defaults =
                formats::by_format(defaults.map(|(formats, value)| (*formats, literal(value))));
            tokens.extend(quote!(.or(#defaults)));
        }
        tokens
    }

    fn intern(&mut self, shape: &Shape) -> Ident {
        let types: Vec<_> = shape.types.iter().map(|name| type_variant(name)).collect();
        let mut tokens = quote!(Shape::of(&[#(Type::#types),*]));
        if !shape.leading_items.is_empty() {
            let titles = shape.leading_items.iter().map(|(title, _)| title);
            let items: Vec<_> = shape
                .leading_items
                .iter()
                .map(|(_, item)| self.intern(item))
                .collect();
            tokens.extend(quote!(.leading(&[#((#titles, &#items)),*])));
        }
        tokens.extend(
            shape
                .items
                .as_ref()
                .map(|items| self.intern(items))
                .map(|items| quote!(.each(&#items))),
        );
        tokens.extend(
            shape
                .length
                .map(Literal::u64_unsuffixed)
                .map(|length| quote!(.exactly(#length))),
        );
        tokens.extend(
            shape
                .scope
                .as_deref()
                .map(scope_static)
                .map(|scope| quote!(.keyed(&#scope))),
        );
        tokens.extend(
            shape
                .values
                .as_ref()
                .map(|values| self.intern(values))
                .map(|values| quote!(.valued(&#values))),
        );
        if !shape.allowed.is_empty() {
            let allowed = shape.allowed.iter().map(allowed);
            tokens.extend(quote!(.allowing(&[#(#allowed),*])));
        }
        tokens.extend(shape.unchecked.then(|| quote!(.unchecked())));
        if let Some(throwing) = shape.throws_in.map(formats::set) {
            tokens.extend(quote!(.if_wrong(WrongType::ThrowsIn(#throwing))));
        } else if let Some(effect) = &shape.wrong_type {
            let effect = format_ident!("{effect}");
            tokens.extend(quote!(.if_wrong(WrongType::#effect)));
        }
        let kind = match types.as_slice() {
            [only] => only.to_string().to_uppercase(),
            _ => "MIXED".to_owned(),
        };
        let name = format_ident!("{kind}_{:08X}", fnv1a(&tokens.to_string()));
        let definition = quote!(static #name: Shape = #tokens;);
        if let Some(earlier) = self
            .definitions
            .insert(name.to_string(), definition.clone())
        {
            assert_eq!(
                earlier.to_string(),
                definition.to_string(),
                "two shapes share a name"
            );
        }
        name
    }
}

fn fnv1a(text: &str) -> u32 {
    let significant = text.bytes().filter(|&byte| byte != b' ');
    significant.fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

fn type_variant(json_type: &str) -> Ident {
    format_ident!(
        "{}",
        match json_type {
            "null" => "Null",
            "boolean" => "Bool",
            "integer" => "Int",
            "number" => "Float",
            "string" => "Str",
            "array" => "List",
            "object" => "Map",
            other => panic!("`{other}` is no JSON type"),
        }
    )
}

fn allowed(allowed: &Allowed) -> TokenStream {
    match allowed {
        Allowed::Value(value) => {
            let value = literal(value);
            quote!(Is(#value))
        }
        Allowed::Range { first, last, step } => {
            let (first, last) = (
                Literal::f64_unsuffixed(*first),
                Literal::f64_unsuffixed(*last),
            );
            let step = Literal::i64_unsuffixed(step.unwrap_or(0));
            quote!(Between(#first, #last, #step))
        }
    }
}

fn literal(value: &Value) -> TokenStream {
    match value {
        Value::Null => quote!(Null),
        Value::Bool(value) => quote!(Bool(#value)),
        Value::Number(number) => {
            let digits: TokenStream = number
                .to_string()
                .parse()
                .expect("a JSON number is a Rust literal");
            if number.is_f64() {
                quote!(Float(#digits))
            } else {
                quote!(Int(#digits))
            }
        }
        Value::String(text) => quote!(Str(#text)),
        Value::Array(items) => {
            let items = items.iter().map(literal);
            quote!(List(&[#(#items),*]))
        }
        Value::Object(entries) if entries.is_empty() => quote!(EmptyMap),
        Value::Object(_) => panic!("the default {value} is a mapping with entries"),
    }
}
