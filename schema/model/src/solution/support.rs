//! What a kernel's argument list can do.

use schemars::JsonSchema;

use crate::annotations::{WrongType, all_optional};
use crate::formats::Since;

/// Which run-time arguments a kernel understands.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct InternalSupportParams {
    /// Layout of the kernel's arguments.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 3, "x-default-until" = {"rocm-7.1": 2}))]
    KernArgsVersion: i64,
    /// Layout of the persistent loop's arguments.
    #[schemars(extend("default" = 0), transform = Since("2026"))]
    PersistentLoopArgsVersion: i64,
    /// Whether StaggerU can be set at run time.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    SupportCustomStaggerU: bool,
    /// Whether WorkGroupMapping can be set at run time.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    SupportCustomWGM: bool,
    /// Whether the kernel can report its occupancy.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    SupportOccupancyProbe: bool,
    /// Whether Stream-K can spread extra iterations tile by tile.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    SupportStreamKPerTileExtraIters: bool,
    /// Whether GlobalSplitU can be set at run time.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    SupportUserGSU: bool,
    /// Whether tiles follow a space-filling curve.
    #[schemars(transform = WrongType::ThrowsSince("2026"), extend("default" = false))]
    #[schemars(transform = Since("2026"))]
    UseSFC: bool,
    /// Whether plain and grouped GEMM share one argument layout.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    UseUniversalArgs: bool,
}
