//! How the 2026 runtime launches a kernel that was not generated.

use schemars::JsonSchema;

/// A kernel's arguments and grid.
#[derive(JsonSchema)]
pub(super) struct CustomKernel {
    /// The kernel's symbol.
    name: Option<String>,
    /// Its arguments, in order.
    args: Option<Vec<CustomArgument>>,
    /// A work group's M, N and K.
    macrotile: Option<Vec<u64>>,
    /// A work group's threads.
    threads: Option<Vec<u64>>,
    /// What gives each dimension of the grid.
    grid: Option<Vec<String>>,
    /// What it uses workspace for.
    workspaceType: Option<String>,
    /// Workspace bytes for each element of C.
    workspaceSizePerElemC: Option<u64>,
    /// Workspace bytes for each element of the bias gradient.
    workspaceSizePerElemBias: Option<u64>,
    /// Whether upstream's generator wrote the kernel after all.
    generated: Option<bool>,
}

/// An argument of a kernel.
#[derive(JsonSchema)]
struct CustomArgument {
    /// Its type.
    r#type: String,
    /// What the runtime passes in it.
    semantic: String,
    /// Bytes to leave after it.
    padding: Option<u64>,
    /// Which of several values with that meaning.
    index: Option<u64>,
}
