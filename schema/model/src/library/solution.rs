//! A solution as the runtime holds it.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use super::custom_kernel::CustomKernel;
use super::names::{Activation, DataType};
use super::predicate::Predicate;
use super::size_mapping::SizeMapping;
use crate::formats::{Since, Until, required_there};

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
    /// The launches that it can make.
    #[schemars(transform = Since("rocm-7.1"), transform = required_there)]
    taskPredicate: Option<Predicate>,
    /// How a problem maps to its grid.
    sizeMapping: SizeMapping,
    /// How to launch it, if it was not generated.
    #[schemars(transform = Since("2026"))]
    customKernel: Option<CustomKernel>,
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
    #[schemars(transform = Until("rocm-7.1"), transform = required_there)]
    computeInputType: Option<DataType>,
    /// Type that A is multiplied in.
    #[schemars(transform = Since("2026"), transform = required_there)]
    computeInputTypeA: Option<DataType>,
    /// Type that B is multiplied in.
    #[schemars(transform = Since("2026"), transform = required_there)]
    computeInputTypeB: Option<DataType>,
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
    /// Whether it gates the result and adds a residual.
    #[schemars(transform = Since("2026"))]
    useGateResidual: Option<bool>,
    /// Types that a gate may have.
    #[schemars(transform = Since("2026"))]
    gateResidualDataTypeWhiteList: Option<Vec<DataType>>,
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
    /// Whether A is stored in the order of the matrix instruction.
    #[schemars(transform = Since("rocm-6.4"))]
    swizzleTensorA: Option<bool>,
    /// Whether B is stored in that order.
    #[schemars(transform = Since("rocm-6.4"))]
    swizzleTensorB: Option<bool>,
    /// How the metadata of a sparse input is laid out.
    #[schemars(transform = Since("2026"))]
    metadataLayout: Option<i32>,
    /// Elements of A that share a scale; 0 without block scales.
    #[schemars(transform = Since("2026"))]
    mxBlockA: Option<i32>,
    /// Elements of B that share a scale.
    #[schemars(transform = Since("2026"))]
    mxBlockB: Option<i32>,
    /// Type of the block scales of A.
    #[schemars(transform = Since("2026"))]
    mxTypeA: Option<DataType>,
    /// Type of the block scales of B.
    #[schemars(transform = Since("2026"))]
    mxTypeB: Option<DataType>,
    /// How block scales are laid out: 0 plainly, 1 swizzled by the host, 2 swizzled in memory.
    #[schemars(transform = Since("2026"))]
    mxScaleFormat: Option<i32>,
    /// Whether it is fused with an exchange between devices.
    #[schemars(transform = Since("2026"))]
    fusedGemmA2A: Option<bool>,
}

/// The run-time arguments that a kernel understands.
#[derive(JsonSchema)]
struct InternalArgsSupport {
    /// Layout of the arguments.
    version: i32,
    /// Layout of a persistent kernel's arguments.
    #[schemars(transform = Since("2026"))]
    persistentLoopArgsVersion: Option<i32>,
    /// Whether the split-K factor can be set.
    gsu: bool,
    /// Whether the tile order can be set.
    wgm: bool,
    /// Whether the stagger can be set.
    staggerU: bool,
    /// Whether Stream-K's spare passes can be given to each tile.
    #[schemars(transform = Since("2026"))]
    perTileExtraIters: Option<bool>,
    /// Whether plain and grouped GEMM share one layout.
    useUniversalArgs: bool,
    /// Whether tiles are visited along a space-filling curve.
    #[schemars(transform = Since("2026"), transform = required_there)]
    useSFC: Option<bool>,
}
