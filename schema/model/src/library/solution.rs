//! A solution as the runtime holds it.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use super::names::{Activation, DataType};
use super::predicate::Predicate;

/// A kernel, when it may run, and how to launch it.
#[derive(JsonSchema)]
pub(super) struct Solution {
    /// The kernel's name with its launch settings.
    name: String,
    /// The kernel's symbol in its code object.
    kernelName: String,
    /// What it computes.
    problemType: ProblemType,
    /// The devices that it runs on.
    hardwarePredicate: Predicate,
    /// The problems that it solves.
    problemPredicate: Predicate,
    /// How a problem maps to its grid.
    sizeMapping: SizeMapping,
    /// The arguments that it understands.
    internalArgsSupport: InternalArgsSupport,
    /// Whether it writes debugging output.
    debugKernel: bool,
    /// Its SolutionIndex in the logic file, or -1.
    libraryLogicIndex: Option<i32>,
    /// Its number among the solutions of its architecture.
    index: i32,
    /// Speeds by K, for selection by granularity.
    ideals: Option<BTreeMap<String, f64>>,
    /// A model of its run time.
    linearModel: Option<BTreeMap<String, f64>>,
}

/// What a solution computes.
#[derive(JsonSchema)]
struct ProblemType {
    /// The index pattern.
    operationIdentifier: String,
    /// Whether A is transposed.
    transA: bool,
    /// Whether B is transposed.
    transB: bool,
    /// Type that the inputs are multiplied in.
    computeInputType: DataType,
    /// Type of A.
    aType: DataType,
    /// Type of B.
    bType: DataType,
    /// Type of C.
    cType: DataType,
    /// Type of D.
    dType: DataType,
    /// Type of the auxiliary tensor.
    eType: Option<DataType>,
    /// Type of alpha, beta and the accumulators.
    computeType: DataType,
    /// Whether beta may be other than 0.
    useBeta: bool,
    /// Dimensions along which a bias may run.
    useBias: Option<i32>,
    /// Tensors that a bias may belong to.
    biasSrcWhiteList: Option<Vec<i32>>,
    /// Whether there is an auxiliary tensor.
    useE: Option<bool>,
    /// How A and B are scaled.
    useScaleAB: Option<String>,
    /// Whether C and D are scaled.
    useScaleCD: Option<bool>,
    /// Dimensions along which a vector of alphas may run.
    useScaleAlphaVec: Option<i32>,
    /// Types that a bias may have.
    biasDataTypeWhiteList: Option<Vec<DataType>>,
    /// Whether it accumulates in a wider type.
    highPrecisionAccumulate: bool,
    /// Whether it takes the first strides of A and B.
    useInitialStridesAB: Option<bool>,
    /// Whether it takes the first strides of C and D.
    useInitialStridesCD: Option<bool>,
    /// Whether a batch is one strided buffer.
    stridedBatched: Option<bool>,
    /// Whether it solves groups.
    groupedGemm: Option<bool>,
    /// Whether it computes gradients.
    useGradient: Option<bool>,
    /// The activations compiled in.
    activationType: Option<Activation>,
    /// Arguments of the activation.
    activationArgLength: Option<i32>,
    /// Type that the activation is computed in.
    activationComputeDataType: Option<DataType>,
    /// Whether the activation's gradient goes unguarded.
    activationNoGuard: Option<bool>,
    /// Which input is sparse.
    sparse: Option<i32>,
    /// Type in which f32 inputs are multiplied.
    f32XdlMathOp: Option<DataType>,
    /// Whether a group's arguments may lie in device memory.
    supportDeviceUserArguments: Option<bool>,
    /// Whether it writes the absolute maximum of D.
    outputAmaxD: Option<bool>,
}

/// How a problem maps to a solution's grid.
#[derive(JsonSchema)]
struct SizeMapping {
    /// Waves in a work group.
    waveNum: u64,
    /// Threads along M, N and K.
    workGroup: Vec<u64>,
    /// A work group's tile: M, N and 1.
    macroTile: Vec<u64>,
    /// A thread's tile.
    threadTile: Vec<u64>,
    /// M, N, K and blocks of the matrix instruction; empty without one.
    matrixInstruction: Vec<i32>,
    /// Elements in one read of A.
    grvwA: u64,
    /// Elements in one read of B.
    grvwB: u64,
    /// Elements in one read of C.
    gwvwC: u64,
    /// Elements in one write of D.
    gwvwD: u64,
    /// Elements of K in one pass of the main loop.
    depthU: u64,
    /// Most strides by which work groups offset their start in K.
    staggerU: u64,
    /// Which work-group coordinate sets the stagger.
    staggerUMapping: u64,
    /// Partial results that the split-K reduction reads at once.
    globalSplitUPGR: u64,
    /// The split-K factor.
    globalSplitU: u64,
    /// Log2 of the main-loop passes in one stagger stride.
    staggerStrideShift: u64,
    /// Height of the bands in which tiles are visited.
    workGroupMapping: i32,
    /// Batch dimensions packed into free ones.
    packBatchDims: Option<u64>,
    /// The algorithm for division by multiplication.
    magicDivAlg: Option<i32>,
    /// The Stream-K variant.
    streamK: Option<i32>,
    /// Whether Stream-K adds with atomics.
    streamKAtomic: Option<i32>,
    /// Whether the kernel was compiled from source.
    sourceKernel: bool,
    /// How partial results are added: 1 one buffer, 2 several, 3 several in one kernel, 4 Stream-K.
    globalAccumulation: i32,
    /// Workspace bytes for each element of C.
    workspaceSizePerElemC: u64,
    /// Workspace bytes for each element of the bias gradient.
    workspaceSizePerElemBias: u64,
    /// Whether the activation is inside the kernel.
    activationFused: Option<bool>,
    /// The hand-written kernel, or empty.
    CustomKernelName: Option<String>,
    /// Chiplets over which work groups are regrouped.
    workGroupMappingXCC: i32,
    /// Work groups in one regrouping.
    workGroupMappingXCCGroup: i32,
    /// Whether split-K parts are contiguous.
    globalSplitUCoalesced: bool,
    /// Whether split-K work groups are dealt out in turn.
    globalSplitUWorkGroupMappingRoundRobin: bool,
}

/// The run-time arguments that a kernel understands.
#[derive(JsonSchema)]
struct InternalArgsSupport {
    /// Layout of the arguments.
    version: i32,
    /// Whether the split-K factor can be set.
    gsu: bool,
    /// Whether the tile order can be set.
    wgm: bool,
    /// Whether the stagger can be set.
    staggerU: bool,
    /// Whether plain and grouped GEMM share one layout.
    useUniversalArgs: bool,
}
