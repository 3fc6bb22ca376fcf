//! The file around the solutions: its header, and a size table or decision trees.

use schemars::JsonSchema;

use super::TensileSolution;
use super::problem_type::TensileProblemType;
use crate::annotations::WrongType;
use crate::logic::{TableRow, Version};
use crate::values::{Anything, Number};

/// A library logic file of classic Tensile.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(crate) enum TensileLogic {
    List(Box<TensileLogicList>),
    Dict(Box<TensileLogicDict>),
}

/// The list layout. Items 11 and 13 are on if they hold their own title.
#[derive(JsonSchema)]
#[schemars(extend("minItems" = 9))]
pub(crate) struct TensileLogicList(
    #[schemars(title = "version", transform = WrongType::StopsBuild)] Version,
    #[schemars(title = "ScheduleName")] Anything,
    #[schemars(title = "architecture", transform = WrongType::StopsBuild)] Architecture,
    #[schemars(title = "DeviceNames")] Anything,
    #[schemars(title = "ProblemType", transform = WrongType::StopsBuild)] TensileProblemType,
    #[schemars(title = "Solutions", transform = WrongType::StopsBuild)] Vec<TensileSolution>,
    #[schemars(title = "IndexOrder", transform = WrongType::StopsBuild)] Vec<i64>,
    #[schemars(title = "ExactLogic", transform = WrongType::StopsBuild)] Vec<TableRow>,
    #[schemars(title = "RangeLogic")] Anything,
    #[schemars(title = "TileSelectionIndices")] Anything,
    #[schemars(title = "PerfMetric")] Anything,
    #[schemars(title = "Fp16AltImpl")] Anything,
    #[schemars(title = "distance")] Anything,
    #[schemars(title = "Fp16AltImplRound")] Anything,
);

/// The dict layout of classic Tensile.
#[derive(JsonSchema)]
#[schemars(extend("required" = [
    "MinimumRequiredVersion", "ScheduleName", "ArchitectureName", "ProblemType", "Solutions",
    "LibraryType", "Library"
]))]
pub(crate) struct TensileLogicDict {
    /// The version of Tensile that wrote the file.
    #[schemars(transform = WrongType::StopsBuild)]
    MinimumRequiredVersion: String,
    /// The chip's code name, or `hip`.
    ScheduleName: Anything,
    /// The target, or `fallback` for source kernels that serve every target.
    #[schemars(transform = WrongType::StopsBuild)]
    ArchitectureName: String,
    /// Limits the logic to devices with so many compute units.
    #[schemars(transform = WrongType::Throws)]
    CUCount: Option<i64>,
    /// Limits the logic to APUs (1) or to the others (0).
    #[schemars(transform = WrongType::Throws)]
    IsAPU: Option<i64>,
    /// The devices that it was tuned on; the build does not read them.
    DeviceNames: Anything,
    /// The contraction.
    #[schemars(transform = WrongType::StopsBuild)]
    ProblemType: TensileProblemType,
    /// The kernels.
    #[schemars(transform = WrongType::StopsBuild)]
    Solutions: Vec<TensileSolution>,
    /// The metric that a caller must ask for, unless it is `DeviceEfficiency`.
    #[schemars(transform = WrongType::Throws)]
    PerfMetric: String,
    /// Limits the logic to calls that ask for f16 to be multiplied as bf16.
    Fp16AltImpl: Anything,
    /// Limits it to those that also ask for rounding.
    Fp16AltImplRound: Anything,
    /// `Matching` or `DecisionTree`.
    #[schemars(transform = WrongType::StopsBuild)]
    LibraryType: String,
    /// The size table, or the regions of the decision trees.
    #[schemars(transform = WrongType::StopsBuild)]
    Library: Library,
    /// A copy of the table's rows, for tools that retune them.
    ExactLogic: Anything,
    /// Not read any more.
    RangeLogic: Anything,
    /// Not read any more.
    TileSelectionIndices: Anything,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Architecture {
    Name(String),
    Variant(TensileChipVariant),
}

/// Some of the devices of a target.
#[derive(JsonSchema)]
struct TensileChipVariant {
    /// The target.
    Architecture: String,
    /// Their compute units.
    #[schemars(transform = WrongType::Throws)]
    CUCount: Option<i64>,
    /// Whether they are APUs: 1 or 0.
    #[schemars(transform = WrongType::Throws)]
    IsAPU: Option<i64>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Library {
    Matching(TensileTable),
    DecisionTree(Vec<DecisionRegion>),
}

/// The size table of the dict layout.
#[derive(JsonSchema)]
struct TensileTable {
    /// What each number of a size is: 2 for M, 3 for N, 0 for the batch and 1 for K.
    indexOrder: Vec<i64>,
    /// Sizes, each with its solution.
    table: Vec<TableRow>,
    /// `Euclidean`, `Equality` or another way to find a size's row.
    distance: String,
}

/// The trees for some problems. The first tree that accepts a problem gives its solution.
#[derive(JsonSchema)]
struct DecisionRegion {
    /// The predicates that those problems meet.
    region: Vec<Anything>,
    /// What the trees look at, such as a size or how well a tile fits.
    features: Vec<Anything>,
    /// One tree for each candidate.
    trees: Vec<DecisionTree>,
    /// The position of the solution for problems that no tree accepts.
    #[schemars(transform = WrongType::StopsBuild)]
    fallback: Option<i64>,
}

/// Whether a problem gets one solution.
#[derive(JsonSchema)]
struct DecisionTree {
    /// That solution's position.
    solution: i64,
    /// The nodes, the root first.
    #[schemars(transform = WrongType::Throws)]
    tree: Vec<DecisionNode>,
}

/// One comparison. As a next node, -1 refuses the problem and -2 accepts it.
#[derive(JsonSchema)]
struct DecisionNode {
    /// The position of the feature that is compared.
    featureIdx: i64,
    /// What it is compared with.
    threshold: Number,
    /// The next node if the feature is no greater.
    nextIdxLTE: i64,
    /// The next node if it is greater.
    nextIdxGT: i64,
}
