//! Records and msgpack codecs for the library format.

mod emit;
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
}

struct Field {
    key: String,
    doc: Option<String>,
    required: bool,
    rust_type: syn::Type,
}
