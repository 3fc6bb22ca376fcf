//! What a kernel's argument list can do.

use schemars::JsonSchema;

use crate::annotations::{WrongType, all_optional};

/// Which run-time arguments a kernel understands.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct InternalSupportParams {
    /// Layout of the kernel's arguments.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 3, "x-default-2024-10" = 2))]
    KernArgsVersion: i64,
    /// Layout of the persistent loop's arguments.
    #[schemars(extend("default" = 0))]
    PersistentLoopArgsVersion: i64,
    /// Whether StaggerU can be set at run time.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true, "x-default-2024-10" = true))]
    SupportCustomStaggerU: bool,
    /// Whether WorkGroupMapping can be set at run time.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true, "x-default-2024-10" = true))]
    SupportCustomWGM: bool,
    /// Whether the kernel can report its occupancy.
    #[schemars(extend("default" = false))]
    SupportOccupancyProbe: bool,
    /// Whether Stream-K can spread extra iterations tile by tile.
    #[schemars(extend("default" = false))]
    SupportStreamKPerTileExtraIters: bool,
    /// Whether GlobalSplitU can be set at run time.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true, "x-default-2024-10" = true))]
    SupportUserGSU: bool,
    /// Whether tiles follow a space-filling curve.
    #[schemars(transform = WrongType::ThrowsSince2026, extend("default" = false))]
    UseSFC: bool,
    /// Whether plain and grouped GEMM share one argument layout.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true, "x-default-2024-10" = true))]
    UseUniversalArgs: bool,
}
