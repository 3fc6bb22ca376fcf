//! Built libraries as they lie on a machine: what their files are called, where they are found, and
//! what they hold.
//!
//! [`wire::Library`](crate::wire::Library) is a view for selecting: it drops the keys that the model
//! lacks, so it is never written back. What shows, compares or edits a library reads a [`File`].

mod code_object;
mod draft;
mod elf;
mod file;
mod indexed;
mod installation;
pub mod name;
pub(crate) mod packing;
mod value;

pub use code_object::{CodeObject, CodeObjectReader, Image};
pub use draft::{Draft, Part};
pub use file::{File, Kind};
pub use installation::Installation;
pub use value::Value;
