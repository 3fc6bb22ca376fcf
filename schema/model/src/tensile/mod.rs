//! The logic of classic Tensile, which rocBLAS is built from.
//!
//! Tensile checks no type in logic, and Python computes with bools and ints alike. A key has a strict
//! type here only if a value of another type stops the builder or reaches the library.

mod derived;
mod generation;
mod logic;
mod memory;
mod problem_type;
mod requirements;
mod tiling;

use schemars::JsonSchema;

pub(crate) use logic::TensileLogic;

/// A kernel of classic Tensile: its parameters, and the keys derived from them.
#[derive(JsonSchema)]
struct TensileSolution {
    #[schemars(flatten)]
    requirements: requirements::Requirements,
    #[schemars(flatten)]
    tiling: tiling::Tiling,
    #[schemars(flatten)]
    memory: memory::Memory,
    #[schemars(flatten)]
    generation: generation::Generation,
    #[schemars(flatten)]
    derived: derived::Derived,
    #[schemars(flatten)]
    retired: derived::Retired,
}
