//! Writing logic: converting between its layouts, merging tuning results into it, and making it in
//! code.
//!
//! Values are copied as they were written, with the comments above and beside their keys. Input of
//! which a part would be dropped is refused, and each result is read again and must mean what was
//! planned. Solutions are restated one at a time, so no second copy of a file's tree is built.

mod convert;
mod draft;
mod emit;
mod frame;
mod loss;
mod meaning;
mod merge;
mod pairing;
mod piece;
mod rewrite;
mod rows;
mod source;

pub use crate::logic::Purpose;
pub use convert::{convert, fit};
pub use draft::{Draft, Heading, block_yaml, sizes};
pub use merge::{MergeReport, Preference, merge};
pub use pairing::Tree;
pub use source::LogicLayout;
