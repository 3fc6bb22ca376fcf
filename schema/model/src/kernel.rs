//! The YAML inside a kernel's assembly file.

use schemars::JsonSchema;

use crate::annotations::{all_optional, without_record};
use crate::solution::Solution;
use crate::values::{Anything, Unchecked};

/// The document between `---` and `...` in an `.amdgpu_metadata` block.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct KernelMetadata {
    /// What TensileLite needs to know; plain compiler output has none.
    #[schemars(rename = "custom.config")]
    config: CustomConfig,
    /// Version of the metadata format.
    #[schemars(rename = "amdhsa.version")]
    version: Vec<i64>,
    /// The kernels of this file.
    #[schemars(rename = "amdhsa.kernels")]
    kernels: Vec<KernelInfo>,
}

/// Solution keys that override those of any solution that names this kernel.
#[derive(JsonSchema)]
#[schemars(transform = all_optional, transform = without_record)]
struct CustomConfig {
    #[schemars(flatten)]
    solution: Solution,
    /// Where a kernel from outside TensileLite comes from.
    Source: Anything,
    /// The version of a kernel from outside TensileLite.
    Version: Anything,
    /// What a kernel from outside TensileLite supports.
    Features: Anything,
}

/// The launch of a hand-written kernel.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct CustomKernel {
    /// The file stem of the kernel.
    name: Unchecked<String>,
    /// The arguments in order, each with its `type` and `semantic`.
    args: Vec<Anything>,
    /// The tile of one work group: M, N and K.
    macrotile: Vec<i64>,
    /// Threads of a work group in x, y and z.
    threads: Vec<i64>,
    /// How each dimension of the grid is computed.
    grid: Vec<Anything>,
}

/// What the runtime needs to know to launch a kernel.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
struct KernelInfo {
    /// The kernel's name.
    #[schemars(rename = ".name")]
    name: Unchecked<String>,
    /// The symbol of its descriptor: the name and `.kd`.
    #[schemars(rename = ".symbol")]
    symbol: Unchecked<String>,
    /// Its arguments, by ascending offset.
    #[schemars(rename = ".args")]
    args: Option<Vec<KernelArgument>>,
    /// Bytes of arguments.
    #[schemars(rename = ".kernarg_segment_size")]
    kernarg_segment_size: i64,
    /// Alignment of the arguments.
    #[schemars(rename = ".kernarg_segment_align")]
    kernarg_segment_align: i64,
    /// Bytes of LDS.
    #[schemars(rename = ".group_segment_fixed_size")]
    group_segment_fixed_size: i64,
    /// Bytes of scratch memory for each thread.
    #[schemars(rename = ".private_segment_fixed_size")]
    private_segment_fixed_size: i64,
    /// Most threads in a work group.
    #[schemars(rename = ".max_flat_workgroup_size")]
    max_flat_workgroup_size: i64,
    /// Lanes in a wave.
    #[schemars(rename = ".wavefront_size")]
    wavefront_size: i64,
    /// Scalar registers.
    #[schemars(rename = ".sgpr_count")]
    sgpr_count: i64,
    /// Vector registers.
    #[schemars(rename = ".vgpr_count")]
    vgpr_count: i64,
    /// Spills of scalar registers.
    #[schemars(rename = ".sgpr_spill_count")]
    sgpr_spill_count: i64,
    /// Spills of vector registers.
    #[schemars(rename = ".vgpr_spill_count")]
    vgpr_spill_count: i64,
}

/// One argument of a kernel.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
struct KernelArgument {
    /// Its name.
    #[schemars(rename = ".name")]
    name: Anything,
    /// Where it begins, in bytes.
    #[schemars(rename = ".offset")]
    offset: i64,
    /// Its bytes.
    #[schemars(rename = ".size")]
    size: i64,
    /// How it is passed, such as `by_value` or `global_buffer`.
    #[schemars(rename = ".value_kind")]
    value_kind: Unchecked<String>,
}
