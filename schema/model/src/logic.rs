//! Library logic: tuned solutions, and the table that maps sizes to them.

use schemars::JsonSchema;

use crate::annotations::{WrongType, all_optional};
use crate::problem_type::ProblemType;
use crate::solution::Solution;
use crate::values::{Anything, Number, OneOrMany};

/// A TensileLite library logic file.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(crate) enum Logic {
    List(Box<LogicList>),
    Dict(Box<LogicDict>),
}

/// The list layout. Upstream also reads its first four items as lines 1 to 4 of the text.
#[derive(JsonSchema)]
#[schemars(extend("minItems" = 12))]
pub(crate) struct LogicList(
    #[schemars(title = "version")] Version,
    #[schemars(title = "ScheduleName")] String,
    #[schemars(title = "architecture")] Architecture,
    #[schemars(title = "DeviceNames")] Option<OneOrMany<String>>,
    #[schemars(title = "ProblemType")] ProblemType,
    #[schemars(title = "Solutions")] Vec<Solution>,
    #[schemars(title = "IndexOrder")] Option<Vec<i64>>,
    #[schemars(title = "ExactLogic")] Option<Vec<TableRow>>,
    #[schemars(title = "RangeLogic")] Anything,
    #[schemars(title = "TileSelectionIndices")] Anything,
    #[schemars(title = "PerfMetric")] Option<String>,
    #[schemars(title = "LibraryType")] String,
    #[schemars(title = "DefaultSolution")] Option<LastItem>,
);

/// The dict layout. Its keys come in any order.
#[derive(JsonSchema)]
#[schemars(extend("required" = ["ArchitectureName", "ProblemType", "Solutions", "LibraryType"]))]
pub(crate) struct LogicDict {
    /// The oldest TensileLite that reads this file.
    MinimumRequiredVersion: Anything,
    /// The chip's code name.
    ScheduleName: String,
    /// The target, such as `gfx942`.
    ArchitectureName: String,
    /// Compute units of the variant that this logic is for; null for all.
    #[schemars(transform = WrongType::Throws)]
    CUCount: Option<i64>,
    /// PCI device ids, each as `Device 75a0`.
    DeviceNames: Option<OneOrMany<String>>,
    /// The operation that every solution computes.
    ProblemType: ProblemType,
    /// The kernels to choose from.
    Solutions: Vec<Solution>,
    /// The meaning of each number of a size.
    IndexOrder: Option<Vec<i64>>,
    /// The size table.
    ExactLogic: Option<Vec<TableRow>>,
    /// Not used.
    RangeLogic: Anything,
    /// Not used.
    TileSelectionIndices: Anything,
    /// What tuning maximised; normally `DeviceEfficiency`.
    PerfMetric: Option<String>,
    /// How the table is searched: `Equality`, `GridBased`, `Euclidean`, `Range`, `FreeSize` or
    /// `Prediction`; or `Matching`, with `Library`.
    LibraryType: String,
    /// Values for the keys that a solution leaves out.
    DefaultSolution: Option<Solution>,
    /// The table, for the library type `Matching`.
    Library: Option<ExplicitTable>,
}

/// The first item of the list layout.
#[derive(JsonSchema)]
pub(crate) struct Version {
    /// The oldest builder that reads this file.
    MinimumRequiredVersion: Anything,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Architecture {
    Name(String),
    Variant(ChipVariant),
}

/// Upstream ignores a 13th item that is no mapping, and some of hipSPARSELt's files repeat their
/// library type there.
#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum LastItem {
    Defaults(Box<Solution>),
    Ignored(String),
}

/// A chip with a particular number of compute units.
#[derive(JsonSchema)]
pub(crate) struct ChipVariant {
    /// The target, such as `gfx942`.
    Architecture: String,
    /// Its compute units.
    #[schemars(transform = WrongType::Throws)]
    CUCount: Option<i64>,
}

/// A size and the solution for it.
#[derive(JsonSchema)]
pub(crate) struct TableRow(
    /// M, N, batch and K, perhaps followed by four leading dimensions; in a Range table, a pair of
    /// bounds for each of the four.
    #[schemars(title = "size", transform = WrongType::Throws)]
    Vec<i64>,
    #[schemars(title = "winner")] Winner,
);

/// The fastest solution for a size.
#[derive(JsonSchema)]
struct Winner(
    /// A position in the list of solutions, from 0; not a SolutionIndex.
    #[schemars(title = "solution", transform = WrongType::StopsBuild)]
    i64,
    /// Its measured speed.
    #[schemars(title = "speed", transform = WrongType::Throws)]
    Number,
);

/// A table that names its own search.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct ExplicitTable {
    /// The meaning of each number of a size.
    indexOrder: Option<Vec<i64>>,
    /// The rows.
    table: Anything,
    /// How the table is searched.
    distance: Option<String>,
}
