//! OpenBLAS's real level 3 routines, loaded at run time. Matrices are column-major.
#![allow(unsafe_code)]

mod load;
mod routines;

pub use load::{LoadError, OpenBlas};
pub use routines::{BadArgument, Matrix, Options, Real, Routines};
