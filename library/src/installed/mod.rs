//! Built libraries as they lie on a machine: what their files are called, where they are found, and
//! what they hold.

mod indexed;
mod installation;
pub mod name;
pub(crate) mod packing;

pub use installation::Installation;
