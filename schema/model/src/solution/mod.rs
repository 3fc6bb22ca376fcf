//! A solution: one kernel with the settings it is launched with.

mod derived;
mod epilogue;
mod generation;
mod memory;
mod requirements;
mod retired;
mod support;
mod tiling;

use schemars::JsonSchema;

pub(crate) use support::InternalSupportParams;

/// The parameters that tuning chooses.
#[derive(JsonSchema)]
pub(crate) struct Parameters {
    #[schemars(flatten)]
    requirements: requirements::Requirements,
    #[schemars(flatten)]
    tiling: tiling::Tiling,
    #[schemars(flatten)]
    memory: memory::Memory,
    #[schemars(flatten)]
    generation: generation::Generation,
    #[schemars(flatten)]
    epilogue: epilogue::Epilogue,
}

/// A kernel's parameters, with the keys derived from them. A value is taken from the custom
/// kernel's `custom.config`, the solution, the file's DefaultSolution or the default, in that order.
#[derive(JsonSchema)]
pub(crate) struct Solution {
    #[schemars(flatten)]
    parameters: Parameters,
    #[schemars(flatten)]
    derived: derived::Derived,
    #[schemars(flatten)]
    retired: retired::Retired,
}
