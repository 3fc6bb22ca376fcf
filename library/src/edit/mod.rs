//! Writing logic: converting between its layouts, and merging tuning results into it.
//!
//! Values are copied as they were written, with the comments above and beside their keys.

mod convert;
mod draft;
mod emit;
mod merge;
mod sameness;

pub use convert::convert;
pub use draft::LogicLayout;
pub use merge::{MergeReport, Preference, merge};
