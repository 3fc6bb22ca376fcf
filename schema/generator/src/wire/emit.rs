//! From definitions to Rust types with their codecs.

use heck::ToSnakeCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Body, Definition, Field, Variant, differences};
use crate::json::doc_comment;

pub fn emit(definitions: &[Definition]) -> TokenStream {
    let item = |definition: &Definition| {
        let (name, doc) = (
            format_ident!("{}", definition.name),
            doc_comment(&definition.doc),
        );
        let body = match &definition.body {
            Body::Record(fields) => record(&name, fields),
            Body::Names(variants) => names(&name, variants),
            Body::Tagged(variants) => tagged(&name, variants),
        };
        let differences = differences::emit(&name, &definition.body);
        quote!(#doc #body #differences)
    };
    let items = definitions.iter().map(item);
    let layouts = super::layout::emit(definitions);
    quote!(#(#items)* #layouts)
}

fn record(name: &Ident, fields: &[Field]) -> TokenStream {
    let idents: Vec<_> = fields.iter().map(Field::ident).collect();
    let declarations = fields.iter().map(|field| field.declaration(quote!(pub)));
    let (encode, decode) = (encode(None, fields), decode(quote!(Self), fields));
    quote! {
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct #name { #(#declarations),* }
        impl Wire for #name {
            fn encode(&self, out: &mut Writer) {
                let Self { #(#idents),* } = self;
                #encode
            }
            fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> { #decode }
        }
    }
}

fn names(name: &Ident, variants: &[Variant]) -> TokenStream {
    let idents: Vec<_> = variants.iter().map(Variant::ident).collect();
    let tags: Vec<_> = variants.iter().map(|variant| &variant.tag).collect();
    let docs = variants.iter().map(|variant| doc_comment(&variant.doc));
    quote! {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum #name { #[default] #(#docs #idents),* }
        impl #name {
            /// Every value, in the order of the model.
            pub const ALL: &[Self] = &[#(Self::#idents),*];
            /// The name in a library.
            pub fn name(self) -> &'static str {
                match self { #(Self::#idents => #tags),* }
            }
        }
        impl Wire for #name {
            fn encode(&self, out: &mut Writer) { out.str(self.name()); }
            fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
                match input.str()? {
                    #(#tags => Ok(Self::#idents),)*
                    other => Err(input.unknown_name(other)),
                }
            }
        }
    }
}

fn tagged(name: &Ident, variants: &[Variant]) -> TokenStream {
    let idents: Vec<_> = variants.iter().map(Variant::ident).collect();
    let tags: Vec<_> = variants.iter().map(|variant| &variant.tag).collect();
    let declarations = variants.iter().map(|variant| {
        let (doc, ident) = (doc_comment(&variant.doc), variant.ident());
        let fields = variant.braced(|field| field.declaration(quote!()));
        quote!(#doc #ident #fields)
    });
    let encoders = variants.iter().map(|variant| {
        let (ident, bindings) = (variant.ident(), variant.braced(Field::binding));
        let body = encode(Some(variant), &variant.fields);
        quote!(Self::#ident #bindings => { #body })
    });
    let decoders = variants.iter().map(|variant| {
        let (ident, tag) = (variant.ident(), &variant.tag);
        let body = decode(quote!(Self::#ident), &variant.fields);
        quote!(#tag => { #body })
    });
    let (first, blanks) = (
        &idents[0],
        variants[0].braced(|field| {
            let ident = field.ident();
            quote!(#ident: Default::default())
        }),
    );
    quote! {
        #[derive(Clone, Debug, PartialEq)]
        pub enum #name { #(#declarations),* }
        impl Default for #name {
            fn default() -> Self { Self::#first #blanks }
        }
        impl #name {
            /// The value of the `type` key.
            pub fn tag(&self) -> &'static str {
                match self { #(Self::#idents { .. } => #tags),* }
            }
        }
        impl Wire for #name {
            fn encode(&self, out: &mut Writer) {
                match self { #(#encoders)* }
            }
            fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
                match input.peek_tag()? {
                    #(#decoders)*
                    other => Err(input.unknown_name(other).under_key("type")),
                }
            }
        }
    }
}

fn encode(variant: Option<&Variant>, fields: &[Field]) -> TokenStream {
    let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.required);
    let always = Some(required.len() + usize::from(variant.is_some())).filter(|&count| count > 0);
    let always = always
        .map(Literal::usize_unsuffixed)
        .map(|count| quote!(#count));
    let optional = optional.iter().map(|field| field.ident());
    let counts = always
        .into_iter()
        .chain(optional.map(|ident| quote!(usize::from(#ident.is_some()))));
    let entries = fields.iter().map(|field| {
        let (key, ident) = (&field.key, field.ident());
        if field.required {
            quote!(out.entry(#key, #ident);)
        } else {
            quote!(out.optional(#key, #ident);)
        }
    });
    let mut entries: Vec<_> = entries.collect();
    if let Some(variant) = variant {
        let tag = &variant.tag;
        entries.insert(variant.tag_position, quote!(out.tag(#tag);));
    }
    quote! {
        out.map(#(#counts)+*);
        #(#entries)*
    }
}

fn decode(constructor: TokenStream, fields: &[Field]) -> TokenStream {
    if fields.is_empty() {
        return quote!(input.skip().map(|()| #constructor));
    }
    let keys = fields.iter().map(|field| &field.key);
    let idents: Vec<_> = fields.iter().map(Field::ident).collect();
    let values = fields.iter().map(|field| {
        let (key, ident) = (&field.key, field.ident());
        if field.required {
            quote!(#ident: input.required(#ident, #key)?)
        } else {
            quote!(#ident)
        }
    });
    quote! {
        #(let mut #idents = None;)*
        input.entries(|input, name_of_key| match name_of_key {
            #(#keys => input.fill(&mut #idents),)*
            _ => input.skip(),
        })?;
        Ok(#constructor { #(#values),* })
    }
}

impl Variant {
    pub(super) fn ident(&self) -> Ident {
        let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
        format_ident!(
            "{}",
            self.tag.split('_').map(capitalised).collect::<String>()
        )
    }

    fn braced(&self, field: impl Fn(&Field) -> TokenStream) -> Option<TokenStream> {
        let fields = self.fields.iter().map(field);
        (!self.fields.is_empty()).then(|| quote!({ #(#fields),* }))
    }
}

impl Field {
    pub(super) fn ident(&self) -> Ident {
        match self.key.as_str() {
            "type" => format_ident!("r#type"),
            key => format_ident!("{}", key.to_snake_case()),
        }
    }

    fn binding(&self) -> TokenStream {
        let ident = self.ident();
        quote!(#ident)
    }

    fn declaration(&self, visibility: TokenStream) -> TokenStream {
        let (ident, plain) = (self.ident(), &self.rust_type);
        let doc = doc_comment(
            &self
                .doc
                .clone()
                .unwrap_or_else(|| format!("The `{}` key.", self.key)),
        );
        let rust_type = if self.required {
            quote!(#plain)
        } else {
            quote!(Option<#plain>)
        };
        quote!(#doc #visibility #ident: #rust_type)
    }
}
