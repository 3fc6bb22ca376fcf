//! Records and msgpack codecs for the library format.

mod differences;
mod emit;
mod layout;
mod lower;

use gemmsmith_target::FormatSet;

pub use emit::emit;
pub use lower::lower;

pub struct Definition {
    name: String,
    doc: String,
    body: Body,
}

enum Body {
    /// A map with fixed keys.
    Record(Vec<Field>),
    /// A string out of a fixed set.
    Names(Vec<Variant>),
    /// A map whose `type` key decides its other keys.
    Tagged(Vec<Variant>),
}

struct Variant {
    tag: String,
    doc: String,
    fields: Vec<Field>,
    /// How many of them are written before the tag.
    tag_position: usize,
    known: FormatSet,
}

struct Field {
    key: String,
    doc: Option<String>,
    required: bool,
    rust_type: syn::Type,
    known: FormatSet,
    /// Whether the loaders that know the key require it.
    required_there: bool,
    layout: proc_macro2::TokenStream,
    /// The loaders' types for an int, if they differ.
    int_types: Option<proc_macro2::TokenStream>,
}
