//! What the runtime needs to launch a generated kernel.

use schemars::JsonSchema;

use crate::formats::{Since, Until, required_there};

/// How a problem maps to a solution's grid.
#[derive(JsonSchema)]
pub(super) struct SizeMapping {
    /// Waves in a work group.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    waveNum: Option<u64>,
    /// Threads in a wave.
    #[schemars(transform = Since("2026"))]
    WavefrontSize: Option<i32>,
    /// Threads along M, N and K.
    workGroup: Vec<u64>,
    /// A work group's tile: M, N and 1.
    macroTile: Vec<u64>,
    /// A thread's tile.
    threadTile: Vec<u64>,
    /// M, N, K and blocks of the matrix instruction; empty without one.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    matrixInstruction: Option<Vec<i32>>,
    /// Elements in one read of A.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    grvwA: Option<u64>,
    /// Elements in one read of B.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    grvwB: Option<u64>,
    /// Elements in one read of C.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    gwvwC: Option<u64>,
    /// Elements in one write of D.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    gwvwD: Option<u64>,
    /// Elements of K in one pass of the main loop.
    depthU: u64,
    /// Most strides by which work groups offset their start in K.
    staggerU: u64,
    /// Which work-group coordinate sets the stagger.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    staggerUMapping: Option<u64>,
    /// Partial results that the split-K reduction reads at once.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    globalSplitUPGR: Option<u64>,
    /// The split-K factor; -1 where the runtime chooses it.
    #[schemars(extend("x-int" = "int16", "x-int-until" = {"rocm-6.4": "uint64"}))]
    globalSplitU: i64,
    /// Log2 of the main-loop passes in one stagger stride.
    staggerStrideShift: u64,
    /// Height of the bands in which tiles are visited.
    workGroupMapping: i32,
    /// Whether several summed dimensions are walked as one.
    #[schemars(transform = Until("rocblas"))]
    packSummationDims: Option<i32>,
    /// Batch dimensions packed into free ones.
    packBatchDims: Option<u64>,
    /// The algorithm for division by multiplication.
    magicDivAlg: Option<i32>,
    /// The Stream-K variant.
    streamK: Option<i32>,
    /// Whether a Stream-K kernel only ever takes whole tiles.
    #[schemars(transform = Since("2026"))]
    streamKForceDPOnly: Option<i32>,
    /// The newer spelling of those two: None, DataParallel or StreamK.
    #[schemars(transform = Since("2026"))]
    tileProcessingStrategy: Option<String>,
    /// How a persistent kernel's work groups get their tiles.
    #[schemars(transform = Since("2026"))]
    workAssignment: Option<String>,
    /// Whether Stream-K adds with atomics.
    streamKAtomic: Option<i32>,
    /// Whether a persistent kernel prefetches its next tile.
    #[schemars(transform = Since("2026"))]
    prefetchAcrossPersistent: Option<i32>,
    /// Work groups for each compute unit that loop over the tiles; -1 picks it, 0 is one for each tile.
    #[schemars(transform = Until("rocblas"), transform = required_there)]
    persistentKernel: Option<i32>,
    /// Whether they loop over the batch too.
    #[schemars(transform = Until("rocblas"), transform = required_there)]
    persistentKernelAlongBatch: Option<bool>,
    /// Whether the kernel was compiled from source.
    sourceKernel: bool,
    /// How partial results are added: 1 one buffer, 2 several, 3 several in one kernel, 4 Stream-K.
    /// Tensile's 3 is Stream-K.
    globalAccumulation: i32,
    /// Whether the runtime chooses how they are added.
    #[schemars(transform = Since("2026"))]
    adaptiveGemmGSUA: Option<i32>,
    /// Workspace bytes for each element of C.
    workspaceSizePerElemC: u64,
    /// Whether the arguments are loaded into registers before the kernel starts.
    #[schemars(transform = Until("rocblas"))]
    preloadKernargs: Option<i32>,
    /// Workspace bytes for each element of the bias gradient.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    workspaceSizePerElemBias: Option<u64>,
    /// Whether the activation is inside the kernel.
    #[schemars(transform = Since("2024-10"))]
    activationFused: Option<bool>,
    /// The hand-written kernel, or empty.
    #[schemars(transform = Since("2024-10"))]
    CustomKernelName: Option<String>,
    /// Chiplets over which work groups are regrouped.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    workGroupMappingXCC: Option<i32>,
    /// Work groups in one regrouping.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    workGroupMappingXCCGroup: Option<i32>,
    /// Whether split-K parts are contiguous.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    globalSplitUCoalesced: Option<bool>,
    /// Whether split-K work groups are dealt out in turn.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    globalSplitUWorkGroupMappingRoundRobin: Option<bool>,
    /// Work groups that fit a compute unit; -1 if unknown.
    #[schemars(transform = Since("rocm-7.1"), transform = required_there)]
    CUOccupancy: Option<i32>,
    /// Passes of the main loop that reads run ahead.
    #[schemars(transform = Since("rocm-7.1"), transform = required_there)]
    PrefetchGlobalRead: Option<i32>,
    /// Clocks of arithmetic in one pass of the main loop.
    #[schemars(transform = Since("rocm-7.1"), transform = required_there)]
    MathClocksUnrolledLoop: Option<i32>,
    /// Synchroniser words for each work group.
    #[schemars(transform = Since("rocm-7.1"), transform = required_there)]
    synchronizerSizePerWG: Option<u64>,
    /// Cache bits of the reads of A.
    #[schemars(transform = Since("rocm-7.1"), transform = required_there)]
    nonTemporalA: Option<i32>,
    /// Cache bits of the reads of B.
    #[schemars(transform = Since("rocm-7.1"), transform = required_there)]
    nonTemporalB: Option<i32>,
    /// The cache hint of the reads of A.
    #[schemars(transform = Since("2026"))]
    temporalHintA: Option<i32>,
    /// The cache hint of the reads of B.
    #[schemars(transform = Since("2026"))]
    temporalHintB: Option<i32>,
    /// Whether the chip takes hints instead of cache bits.
    #[schemars(transform = Since("2026"))]
    hasTemporalHint: Option<bool>,
    /// Whether the runtime chooses the cache bits.
    #[schemars(transform = Since("2026"))]
    adaptiveGemmNTAB: Option<i32>,
    /// Whether the main loop is scheduled by hand.
    #[schemars(transform = Since("2026"), transform = required_there)]
    customMainLoopScheduling: Option<i32>,
    /// Whether the kernel works in subtiles.
    #[schemars(transform = Since("2026"))]
    useSubtileImpl: Option<bool>,
    /// Cache bits of the writes of D.
    #[schemars(transform = Since("2026"), transform = required_there)]
    NonTemporalD: Option<i32>,
    /// Whether each wave reads its own part of A.
    #[schemars(transform = Since("2026"), transform = required_there)]
    WaveSeparateGlobalReadA: Option<i32>,
    /// Whether each wave reads its own part of B.
    #[schemars(transform = Since("2026"), transform = required_there)]
    WaveSeparateGlobalReadB: Option<i32>,
    /// Whether A and B take turns at being read first.
    #[schemars(transform = Since("2026"), transform = required_there)]
    UnrollLoopSwapGlobalReadOrder: Option<i32>,
    /// Whether A is read straight into registers.
    #[schemars(transform = Since("2026"), transform = required_there)]
    DirectToVgprA: Option<bool>,
    /// Whether B is read straight into registers.
    #[schemars(transform = Since("2026"), transform = required_there)]
    DirectToVgprB: Option<bool>,
    /// Reads of A along its contiguous dimension.
    #[schemars(transform = Since("2026"), transform = required_there)]
    NumLoadsCoalescedA: Option<i32>,
    /// Reads of B along its contiguous dimension.
    #[schemars(transform = Since("2026"), transform = required_there)]
    NumLoadsCoalescedB: Option<i32>,
    /// Waves along M and N.
    #[schemars(transform = Since("2026"), transform = required_there)]
    WaveGroup: Option<[i32; 2]>,
    /// Neighbouring rows of a thread.
    #[schemars(transform = Since("2026"), transform = required_there)]
    VectorWidthA: Option<i32>,
    /// Neighbouring columns of a thread.
    #[schemars(transform = Since("2026"), transform = required_there)]
    VectorWidthB: Option<i32>,
    /// Parts of K inside a work group.
    #[schemars(transform = Since("2026"), transform = required_there)]
    LocalSplitU: Option<i32>,
    /// Whether A is read straight into shared memory.
    #[schemars(transform = Since("2026"), transform = required_there)]
    DirectToLdsA: Option<bool>,
    /// Whether B is read straight into shared memory.
    #[schemars(transform = Since("2026"), transform = required_there)]
    DirectToLdsB: Option<bool>,
    /// Whether the matrix instruction's operands are swapped.
    #[schemars(transform = Since("2026"))]
    SourceSwap: Option<bool>,
    /// The scheduling mode that the kernel sets.
    #[schemars(transform = Since("2026"))]
    ExpertSchedulingMode: Option<i32>,
    /// Work groups in a cluster.
    #[schemars(transform = Since("2026"))]
    clusterDim: Option<Vec<u64>>,
    /// Whether reads use 32-bit offsets.
    #[schemars(transform = Since("2026"))]
    BufferLoad: Option<bool>,
    /// Whether writes use 32-bit offsets.
    #[schemars(transform = Since("2026"))]
    BufferStore: Option<bool>,
}
