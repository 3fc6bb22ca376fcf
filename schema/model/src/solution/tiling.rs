//! How a problem is divided among work groups, waves and threads.

use schemars::JsonSchema;

use crate::annotations::{Allowed, Role, WrongType, all_optional};
use crate::formats::Since;

/// How a problem is divided among work groups, waves and threads.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct Tiling {
    /// Parts into which a fused all-to-all and GEMM divides each peer's share of K.
    #[schemars(transform = Allowed("1, 2, 4"), extend("default" = 1))]
    #[schemars(transform = Since("2026"))]
    A2ASubRounds: i64,
    /// Lets the kernel choose its store path at run time.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    AdaptiveGemm: i64,
    /// Lets the kernel choose its split-K algorithm at run time.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    AdaptiveGemmGSUA: i64,
    /// Lets the kernel choose non-temporal loads of A and B at run time.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    AdaptiveGemmNTAB: i64,
    /// Places clusters on the chip's two dies so that each die's L2 reads one input once: -2 on, -1
    /// off.
    #[schemars(transform = Allowed("-2, -1"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    ClusterAIDMapping: i64,
    /// Work groups in a cluster, in x and y; at most 16 in all.
    #[schemars(length(equal = 2), extend("default" = [1, 1]))]
    #[schemars(transform = Since("2026"))]
    ClusterDim: Vec<i64>,
    /// Debugging aid: the persistent loop never ends.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    DebugPersistentKernelLoopForever: bool,
    /// Debugging aid: leaves out parts of Stream-K.
    #[schemars(transform = Allowed("0..3"))]
    #[schemars(extend("default" = 0))]
    DebugStreamK: i64,
    /// Elements of K consumed by one pass of the main loop; -1 picks it.
    #[schemars(transform = Allowed("-1, 2..1024"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = -1, "x-default-until" = {"rocm-6.4": 16}))]
    DepthU: i64,
    /// Work groups that share the K range of one tile (split-K).
    #[schemars(transform = Allowed("-1..1024"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 1))]
    #[schemars(transform = Role::Launch)]
    GlobalSplitU: i64,
    /// How the partial results of split-K are added up.
    #[schemars(extend("enum" = ["SingleBuffer", "MultipleBuffer", "MultipleBufferSingleKernel", "AtomicDest"]))]
    #[schemars(extend("default" = "MultipleBuffer"))]
    GlobalSplitUAlgorithm: String,
    /// Gives each split-K work group a contiguous part of K.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    #[schemars(transform = Role::Launch)]
    GlobalSplitUCoalesced: bool,
    /// Deals out split-K work groups in turn.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    #[schemars(transform = Role::Launch)]
    GlobalSplitUWorkGroupMappingRoundRobin: bool,
    /// Rows and columns of D that one work group computes.
    #[schemars(length(equal = 2))]
    MacroTile: Vec<i64>,
    /// M, N, K and blocks of the matrix instruction; five more numbers may give the wave layout.
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = []))]
    MatrixInstruction: Vec<i64>,
    /// Most work groups resident on one compute unit.
    #[schemars(transform = Allowed("1..64"))]
    #[schemars(extend("default" = 64, "x-default-until" = {"rocm-7.1": 40}))]
    MaxOccupancy: i64,
    /// Order in which single-kernel split-K fetches partial results: 0 work groups first, 1
    /// elements first; -1 decides.
    #[schemars(transform = Allowed("-1..1"), transform = Since("rocm-7.1"))]
    #[schemars(extend("default" = -1, "x-default-until" = {"rocm-7.1": 0}))]
    MbskPrefetchMethod: i64,
    /// Chiplets over which a persistent grid is regrouped; 0 is off.
    #[schemars(transform = Allowed("0, 2..8"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    PersistentXCCMapping: i64,
    /// Keeps A in registers across the tiles of a persistent kernel.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    ReuseAcrossPersistent: i64,
    /// Grid of each level of the space-filling tile order.
    #[schemars(extend("default" = [[1, 1], [1, 1]]), transform = Since("2026"))]
    #[schemars(transform = Role::Launch)]
    SFCWGM: Vec<Vec<i64>>,
    /// The curve at each level of the tile order.
    #[schemars(extend("default" = []), transform = Since("2026"))]
    SpaceFillingAlgo: Vec<i64>,
    /// Most strides by which work groups offset their start in K.
    #[schemars(transform = Allowed("0, 2, 4, 8, 16, 32, 64"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 32))]
    #[schemars(transform = Role::Launch)]
    StaggerU: i64,
    /// Which work-group coordinate sets the stagger.
    #[schemars(transform = Allowed("0..4"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 0))]
    #[schemars(transform = Role::Launch)]
    StaggerUMapping: i64,
    /// Bytes in one stagger stride; -1 is one pass of the main loop.
    #[schemars(transform = Allowed("-1, 0, 16, 32, 64, 128, 256, 512, 1024, 2048"))]
    #[schemars(extend("default" = 256))]
    #[schemars(transform = Role::Launch)]
    StaggerUStride: i64,
    /// The Stream-K variant; 0 is off. Later spelt TileProcessingStrategy and WorkAssignment.
    #[schemars(transform = Allowed("0, 3, 4, 5"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("x-default-until" = {"rocm-7.1": 0}))]
    StreamK: i64,
    /// Adds up partial Stream-K tiles with atomics instead of a workspace.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 0))]
    StreamKAtomic: i64,
    /// Adds up partial Stream-K tiles as a tree.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("rocm-7.1"))]
    StreamKFixupTreeReduction: i64,
    /// Earlier spelling of TileProcessingStrategy DataParallel.
    #[schemars(transform = Allowed("0, 1"))]
    StreamKForceDPOnly: i64,
    /// Earlier spelling of WorkQueueStealing.
    #[schemars(transform = Allowed("0, 1"))]
    StreamKWorkStealing: i64,
    /// Earlier spelling of PersistentXCCMapping.
    #[schemars(transform = Allowed("0, 2..8"), extend("x-default-until" = {"rocm-7.1": 0}))]
    StreamKXCCMapping: i64,
    /// Rows and columns of D that one thread computes.
    #[schemars(length(equal = 2))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = [4, 4]))]
    ThreadTile: Vec<i64>,
    /// How a persistent kernel divides the tiles.
    #[schemars(extend("enum" = ["None", "DataParallel", "StreamK"]))]
    #[schemars(extend("default" = "None"), transform = Since("2026"))]
    TileProcessingStrategy: String,
    /// Neighbouring elements of A's free dimension that one thread holds; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2, 3, 4, 6, 8"))]
    #[schemars(transform = WrongType::ThrowsSince("2026"))]
    #[schemars(extend("default" = -1))]
    VectorWidthA: i64,
    /// Neighbouring elements of B's free dimension that one thread holds; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2, 3, 4, 6, 8"))]
    #[schemars(transform = WrongType::ThrowsSince("2026"))]
    #[schemars(extend("default" = -1))]
    VectorWidthB: i64,
    /// Splits K among the lanes of a wave.
    #[schemars(extend("default" = false), transform = Since("rocm-7.1"))]
    WaveSplitK: bool,
    /// Lanes in a wave; -1 takes the chip's.
    #[schemars(transform = Allowed("-1, 32, 64"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = -1, "x-default-until" = {"rocm-7.1": 64}))]
    WavefrontSize: i64,
    /// How tiles are handed to the work groups of a persistent kernel.
    #[schemars(extend("enum" = ["StaticGrid", "DynamicWorkQueue", "Hybrid"]))]
    #[schemars(extend("default" = "StaticGrid"), transform = Since("2026"))]
    WorkAssignment: String,
    /// Threads along M, along N and along K.
    #[schemars(length(equal = 3))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = [16, 16, 1]))]
    WorkGroup: Vec<i64>,
    /// Height of the bands in which tiles are visited, for cache reuse.
    #[schemars(transform = Allowed("-1024..1024"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 8))]
    #[schemars(transform = Role::Launch)]
    WorkGroupMapping: i64,
    /// Chiplets over which work groups are regrouped: a power of two, or -1 to decide at run time.
    #[schemars(transform = Allowed("-1, 1, 2, 4, 8, 16, 32"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 1))]
    #[schemars(transform = Role::Launch)]
    WorkGroupMappingXCC: i64,
    /// Work groups in one regrouping; -1 is the number of compute units.
    #[schemars(transform = Allowed("-1..1023"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = -1))]
    #[schemars(transform = Role::Launch)]
    WorkGroupMappingXCCGroup: i64,
    /// Reduces across work groups inside the kernel.
    #[schemars(extend("enum" = [false]))]
    #[schemars(extend("default" = false))]
    WorkGroupReduction: bool,
    /// Lets a work group whose queue is empty try the next chiplet's queue once.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    WorkQueueStealing: i64,
}
