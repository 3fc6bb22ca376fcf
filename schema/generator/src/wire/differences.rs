//! What a builder asks of the model, so that it need not know which format has what.

use gemmsmith_target::FormatSet;
use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Body, Field, Variant};
use crate::formats;
use crate::json::doc_comment;

pub fn emit(name: &Ident, body: &Body) -> Option<TokenStream> {
    let items = match body {
        Body::Record(fields) => of_record(fields),
        Body::Names(variants) | Body::Tagged(variants) => of_variants(variants),
    };
    (!items.is_empty()).then(|| quote!(impl #name { #items }))
}

fn of_record(fields: &[Field]) -> TokenStream {
    let (mut items, mut removals) = (TokenStream::new(), TokenStream::new());
    for field in fields {
        let name = format_ident!("{}", field.key.to_shouty_snake_case());
        if let Some(types) = &field.int_types {
            let name = format_ident!("{name}_TYPES");
            let doc = doc_comment(&format!("Each loader's type for `{}`.", field.key));
            items.extend(quote!(#doc pub const #name: ByFormat<'static, Int> = #types;));
        }
        if field.known != FormatSet::ALL {
            let (ident, known) = (field.ident(), formats::set(field.known));
            let doc = doc_comment(&format!("The formats that have `{}`.", field.key));
            items.extend(quote!(#doc pub const #name: FormatSet = #known;));
            removals.extend(quote!(if !format.knows(Self::#name) { self.#ident = None; }));
        }
    }
    if !removals.is_empty() {
        items.extend(quote! {
            /// Without the keys that `format` does not have.
            #[must_use]
            pub fn known_to(mut self, format: Format) -> Self { #removals self }
        });
    }
    items
}

fn of_variants(variants: &[Variant]) -> TokenStream {
    let arm = |variant: &Variant| {
        let (ident, known) = (variant.ident(), formats::set(variant.known));
        let fields = (!variant.fields.is_empty()).then(|| quote!({ .. }));
        quote!(Self::#ident #fields => const { #known },)
    };
    let marked = variants.iter().filter(|each| each.known != FormatSet::ALL);
    let arms: TokenStream = marked.map(arm).collect();
    if arms.is_empty() {
        return arms;
    }
    quote! {
        /// The formats that have this.
        pub fn formats(&self) -> FormatSet {
            match self { #arms _ => FormatSet::ALL }
        }
    }
}
