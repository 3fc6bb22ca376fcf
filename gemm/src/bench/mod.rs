//! One harness for every back end: the same data, the same check, the same timer.

mod backend;
mod buffer;
mod end_to_end;
mod host;
mod operands;
mod registry;
mod statistics;
mod timer;
mod verify;

pub use backend::{Backend, Job};
pub use buffer::HostBuffer;
pub use end_to_end::{EndToEnd, Phase};
pub use operands::Operands;
pub use registry::{BACKENDS, BackendOptions, open_backend};
pub use statistics::{Average, Samples, geometric_mean};
pub use timer::{Timer, Verdict};
pub use verify::{Mismatch, Verifier};
