//! How the product is divided among work groups and threads.

use schemars::JsonSchema;

use crate::annotations::{Allowed, WrongType, all_optional};
use crate::values::{BoolOrInt, Unchecked};

/// How the product is divided among work groups and threads.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(super) struct Tiling {
    /// Switches parts of stream-K off, to find faults.
    #[schemars(transform = Allowed("0..3"))]
    #[schemars(extend("default" = 0))]
    DebugStreamK: Unchecked<i64>,
    /// How much of K one pass of the main loop takes; a negative value picks it.
    #[schemars(transform = Allowed("-16..-1, 2..1024"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = -1))]
    DepthU: i64,
    /// The number of pieces in which a pass goes through LDS.
    #[schemars(transform = Allowed("1, 2, 4"))]
    #[schemars(extend("default" = 1))]
    #[schemars(transform = WrongType::FloatThrows)]
    DepthULdsDivisor: BoolOrInt,
    /// The number of work groups that share the sum of one tile.
    #[schemars(transform = Allowed("1..4096"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 1))]
    GlobalSplitU: i64,
    /// Whether partial sums meet in one buffer, or each has its own.
    #[schemars(extend("enum" = ["SingleBuffer", "MultipleBuffer"]))]
    #[schemars(extend("default" = "SingleBuffer"))]
    GlobalSplitUAlgorithm: Unchecked<String>,
    /// Adds partial sums with an atomic add instead of compare-and-swap.
    #[schemars(extend("default" = false))]
    GlobalSplitUAtomicAdd: Unchecked<bool>,
    /// Deals the passes of K out in turns, instead of in blocks.
    #[schemars(extend("default" = true))]
    GlobalSplitUSummationAssignmentRoundRobin: Unchecked<bool>,
    /// Puts the work groups of one tile far apart, instead of side by side.
    #[schemars(extend("default" = false))]
    GlobalSplitUWorkGroupMappingRoundRobin: Unchecked<bool>,
    /// How many steps of K lie between two reads of LDS.
    #[schemars(transform = Allowed("1, 2, 4, 8, 16, 32, 64"))]
    #[schemars(extend("default" = 1))]
    InnerUnroll: Unchecked<i64>,
    /// How many elements of K are packed together for a dot instruction.
    #[schemars(transform = Allowed("1, 2, 4, 8"))]
    #[schemars(extend("default" = 1))]
    LocalDotLayout: Unchecked<i64>,
    /// The tile of a work group, as one pair.
    MacroTile: Unchecked<Vec<i64>>,
    /// The most that the tile's long side may be, in short sides.
    #[schemars(transform = Allowed("1..512"))]
    #[schemars(extend("default" = 64))]
    MacroTileShapeMax: Unchecked<i64>,
    /// The least that the tile's long side may be, in short sides.
    #[schemars(transform = Allowed("1..512"))]
    #[schemars(extend("default" = 1))]
    MacroTileShapeMin: Unchecked<i64>,
    /// The way in which division by a size is turned into multiplication.
    #[schemars(transform = Allowed("0, 1, 2"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 2))]
    MagicDivAlg: i64,
    /// M, N, K and blocks of the matrix instruction, perhaps followed by the waves' layout; empty
    /// for none.
    #[schemars(extend("default" = []))]
    #[schemars(transform = WrongType::FloatThrows)]
    MatrixInstruction: Vec<i64>,
    /// Caps the work groups on a compute unit, by asking for more LDS.
    #[schemars(transform = Allowed("1..40"))]
    #[schemars(extend("default" = 40))]
    MaxOccupancy: Unchecked<i64>,
    /// Folds the batch into dimension 0 (1) or dimension 1 (2) of the tile.
    #[schemars(transform = Allowed("0, 1, 2"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 0))]
    PackBatchDims: i64,
    /// Folds all free dimensions of an input into one side of the tile.
    #[schemars(extend("default" = 1))]
    PackFreeDims: Unchecked<bool>,
    /// The level at which folded dimensions are taken apart.
    #[schemars(transform = Allowed("2"))]
    #[schemars(extend("default" = 2))]
    PackGranularity: Unchecked<i64>,
    /// Runs over all summed dimensions in one loop.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 0))]
    PackSummationDims: i64,
    /// Work groups for each compute unit that stay and take tile after tile; 0 is off, -1 picks it.
    #[schemars(transform = Allowed("-1..512"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 0))]
    PersistentKernel: i64,
    /// Lets persistent work groups move on to other matrices of the batch.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    PersistentKernelAlongBatch: bool,
    /// Hands A and B to the matrix instruction in the other order.
    #[schemars(extend("default" = false))]
    SourceSwap: Unchecked<bool>,
    /// The number of places in K at which work groups may start.
    #[schemars(transform = Allowed("0, 2, 4, 8, 16, 32, 64"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 32))]
    StaggerU: i64,
    /// The coordinate of a work group that picks its start.
    #[schemars(transform = Allowed("0..4"))]
    #[schemars(extend("default" = 0))]
    StaggerUMapping: Unchecked<i64>,
    /// Bytes between two such starts.
    #[schemars(transform = Allowed("0, 16, 32, 64, 128, 256, 512, 1024, 2048"))]
    #[schemars(extend("default" = 256))]
    StaggerUStride: Unchecked<i64>,
    /// The kind of stream-K, which shares passes rather than tiles evenly; 0 is off.
    #[schemars(transform = Allowed("0..3"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 0))]
    StreamK: i64,
    /// Joins stream-K's partial tiles with atomics instead of a workspace.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 0))]
    StreamKAtomic: i64,
    /// The number of chiplets that stream-K's work groups are renumbered for; 0 is off.
    #[schemars(transform = Allowed("0, 2..8"))]
    #[schemars(extend("default" = 0))]
    StreamKXCCMapping: Unchecked<i64>,
    /// The outputs of one thread; with a matrix instruction, the layout of one wave's.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = [4, 4]))]
    ThreadTile: Vec<i64>,
    /// Threads in a wave.
    #[schemars(transform = Allowed("32, 64"))]
    #[schemars(extend("default" = 64))]
    #[schemars(transform = WrongType::FloatThrows)]
    WavefrontSize: BoolOrInt,
    /// Threads along the tile's two sides, and along K.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = [16, 16, 1]))]
    WorkGroup: Vec<i64>,
    /// The height of the band in which work groups visit tiles.
    #[schemars(transform = Allowed("-1024..1024"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 8))]
    WorkGroupMapping: i64,
    /// Visits tiles in bands (`B`) or in Z order (`Z`).
    #[schemars(extend("enum" = ["B", "Z"]))]
    #[schemars(extend("default" = "B"))]
    WorkGroupMappingType: Unchecked<String>,
}
