//! Settings for the logic that a tuning run writes.

use schemars::JsonSchema;

use crate::annotations::all_optional;
use crate::values::OneOrMany;

/// The header and kind of the logic to write.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct LibraryLogic {
    /// The architecture for the logic's header.
    #[schemars(extend("default" = "gfx000"))]
    ArchitectureName: String,
    /// The devices for the logic's header.
    #[schemars(extend("default" = "fallback"))]
    DeviceNames: OneOrMany<String>,
    /// The kind of table to write.
    #[schemars(extend("default" = "GridBased"))]
    LibraryType: String,
    /// The schedule for the logic's header.
    #[schemars(extend("default" = "Tensile"))]
    ScheduleName: String,
    /// Solutions that save a smaller share of the time are dropped.
    #[schemars(extend("default" = 0.01))]
    SolutionImportanceMin: f64,
}
