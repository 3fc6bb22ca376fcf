//! Turns hipblaslt-bench's flags, and the files that hold them, into problems.
//!
//! A reader finds [`ProblemFlags`] in a file. [`Problem::resolve`] alone says what they mean, and
//! each command starts from its result.

mod data_type;
mod epilogue;
mod flags;
mod input;
mod problem;
mod query;
mod readers;
mod run_flags;

pub use data_type::{UnknownType, parse_type, type_name};
pub use epilogue::{Bias, BiasSource, Features, Scale};
pub use flags::{ProblemFlags, parse_transpose};
pub use input::Input;
pub use problem::{Compute, Defaults, Operand, Problem};
pub use readers::{Command, Entry, read};
pub use run_flags::RunFlags;
