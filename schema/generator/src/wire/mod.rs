//! Records and msgpack codecs for the library format.

mod emit;
mod layout;
mod lower;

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
    /// Whether the 2024-10 and the 2026 loader know it.
    known: [bool; 2],
}

struct Field {
    key: String,
    doc: Option<String>,
    required: bool,
    rust_type: syn::Type,
    known: [bool; 2],
    /// Whether the loaders that know the key require it.
    required_there: bool,
    layout: proc_macro2::TokenStream,
}
