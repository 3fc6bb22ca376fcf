//! Built libraries as they lie on a machine: what their files are called, where they are found, and
//! what they hold.
//!
//! [`wire::Library`](crate::wire::Library) is a view for selecting: it drops the keys that the model
//! lacks, so it is never written back. What shows, compares or edits a library reads a [`File`].

mod draft;
mod file;
mod indexed;
mod installation;
pub mod name;
pub(crate) mod packing;
mod value;

pub use draft::{Draft, Part};
pub use file::{File, Kind};
pub use installation::Installation;
pub use value::Value;

/// What a file of machine code is, by its first bytes.
pub(crate) fn describe_code_object(bytes: &[u8]) -> Option<&'static str> {
    const MAGIC: [(&[u8], &str); 3] = [
        (b"\x7fELF", "a code object or another ELF file"),
        (b"__CLANG_OFFLOAD_BUNDLE__", "a bundle of code objects"),
        (b"CCOB", "a compressed bundle of code objects"),
    ];
    let found = MAGIC.iter().find(|(magic, _)| bytes.starts_with(magic));
    found.map(|&(_, description)| description)
}
