//! Reading the model's marks for what differs between formats.

use gemmsmith_target::{Format, FormatSet};
use proc_macro2::TokenStream;
use quote::quote;
use serde_json::Value;

use crate::json::entries;

/// The formats that have a key or a name.
pub fn known(schema: &Value) -> FormatSet {
    let bound = |keyword: &str| schema[keyword].as_str();
    let run = bound("x-since").map_or(FormatSet::ALL, FormatSet::since)
        & bound("x-until").map_or(FormatSet::ALL, FormatSet::until);
    bound("x-also-in").map_or(run, |name| run | FormatSet::between(name, name))
}

/// The values of a keyword such as `default`, each with its formats, oldest first.
pub fn values<'s>(schema: &'s Value, keyword: &str) -> Vec<(FormatSet, &'s Value)> {
    let older = entries(&schema[format!("x-{}-until", keyword.trim_start_matches("x-"))]);
    let older = older.map(|(last, value)| (FormatSet::until(last), value));
    let newest = schema.get(keyword).map(|value| (FormatSet::ALL, value));
    let mut left = known(schema);
    let mut values = Vec::new();
    for (formats, value) in older.chain(newest) {
        assert!(
            !(formats & left).is_empty(),
            "no format has the {keyword} {value}; list older values first"
        );
        values.push((formats & left, value));
        left = left & !formats;
    }
    values
}

/// An expression for some formats.
pub fn set(formats: FormatSet) -> TokenStream {
    let first = formats
        .oldest()
        .expect("`Since` names a later format than `Until`");
    let last = FormatSet::since(first.name)
        .iter()
        .take_while(|format| format.knows(formats))
        .last()
        .unwrap_or(first);
    let run = run(first, last);
    let rest = formats & !FormatSet::until(last.name);
    if rest.is_empty() {
        return run;
    }
    let rest = set(rest);
    quote!(#run.union(#rest))
}

fn run(first: Format, last: Format) -> TokenStream {
    let (since, until) = (first.name, last.name);
    match (
        Some(first) == FormatSet::ALL.oldest(),
        last == Format::NEWEST,
    ) {
        (true, true) => quote!(FormatSet::ALL),
        (true, false) => quote!(FormatSet::until(#until)),
        (false, true) => quote!(FormatSet::since(#since)),
        (false, false) => quote!(FormatSet::between(#since, #until)),
    }
}

/// An expression for a `ByFormat` of `values`.
pub fn by_format(values: impl IntoIterator<Item = (FormatSet, TokenStream)>) -> TokenStream {
    let pair = |(formats, value)| {
        let formats = set(formats);
        quote!((#formats, #value))
    };
    let pairs = values.into_iter().map(pair);
    quote!(ByFormat(&[#(#pairs),*]))
}
