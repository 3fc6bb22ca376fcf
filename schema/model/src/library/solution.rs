//! A solution as the runtime holds it.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use super::custom_kernel::CustomKernel;
use super::names::{Activation, DataType};
use super::predicate::Predicate;
use super::size_mapping::SizeMapping;
use crate::formats::{AlsoIn, Since, Until, required_there};
use crate::values::Number;

/// A kernel, when it may run, and how to launch it.
#[derive(JsonSchema)]
pub(super) struct Solution {
    /// The kernel's name with its launch settings. In Tensile's libraries it is the symbol too.
    name: String,
    /// The kernel's symbol in its code object.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    kernelName: Option<String>,
    /// What it computes.
    problemType: ProblemType,
    /// The devices that it runs on.
    hardwarePredicate: Predicate,
    /// The problems that it solves.
    problemPredicate: Predicate,
    /// The launches that it can make.
    #[schemars(transform = Since("rocm-7.1"), transform = required_there)]
    #[schemars(transform = AlsoIn("rocblas"))]
    taskPredicate: Option<Predicate>,
    /// How a problem maps to its grid.
    sizeMapping: SizeMapping,
    /// How to launch it, if it was not generated.
    #[schemars(transform = Since("2026"))]
    customKernel: Option<CustomKernel>,
    /// The arguments that it understands.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    internalArgsSupport: Option<InternalArgsSupport>,
    /// Whether it writes debugging output.
    debugKernel: bool,
    /// Its SolutionIndex in the logic file, or -1.
    libraryLogicIndex: Option<i32>,
    /// Its number among the solutions of its architecture.
    index: i32,
    /// Speeds by K, for selection by granularity.
    ideals: Option<BTreeMap<String, f64>>,
    /// A model of its run time.
    linearModel: Option<BTreeMap<String, Number>>,
}

/// What a solution computes.
#[derive(JsonSchema)]
struct ProblemType {
    /// The index pattern.
    operationIdentifier: String,
    /// Whether A is transposed.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    transA: Option<bool>,
    /// Whether B is transposed.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    transB: Option<bool>,
    /// Type that the inputs are multiplied in.
    #[schemars(transform = Since("2024-10"), transform = Until("rocm-7.1"), transform = required_there)]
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
    #[schemars(transform = Since("2024-10"))]
    eType: Option<DataType>,
    /// Type of alpha, beta and the accumulators.
    #[schemars(transform = Since("2024-10"), transform = required_there)]
    computeType: Option<DataType>,
    /// Whether beta may be other than 0.
    useBeta: bool,
    /// Dimensions along which a bias may run.
    #[schemars(transform = Since("2024-10"))]
    useBias: Option<i32>,
    /// Tensors that a bias may belong to.
    #[schemars(transform = Since("2024-10"))]
    biasSrcWhiteList: Option<Vec<i32>>,
    /// Whether there is an auxiliary tensor.
    #[schemars(transform = Since("2024-10"))]
    useE: Option<bool>,
    /// Whether it gates the result and adds a residual.
    #[schemars(transform = Since("2026"))]
    useGateResidual: Option<bool>,
    /// Types that a gate may have.
    #[schemars(transform = Since("2026"))]
    gateResidualDataTypeWhiteList: Option<Vec<DataType>>,
    /// How A and B are scaled.
    #[schemars(transform = Since("2024-10"))]
    useScaleAB: Option<String>,
    /// Whether C and D are scaled.
    #[schemars(transform = Since("2024-10"))]
    useScaleCD: Option<bool>,
    /// Dimensions along which a vector of alphas may run.
    #[schemars(transform = Since("2024-10"))]
    useScaleAlphaVec: Option<i32>,
    /// Types that a bias may have.
    #[schemars(transform = Since("2024-10"))]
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
    #[schemars(transform = Since("2024-10"))]
    groupedGemm: Option<bool>,
    /// Whether it computes gradients.
    #[schemars(transform = Since("2024-10"))]
    useGradient: Option<bool>,
    /// The activations compiled in.
    #[schemars(transform = Since("2024-10"))]
    activationType: Option<Activation>,
    /// Arguments of the activation.
    #[schemars(transform = Since("2024-10"))]
    activationArgLength: Option<i32>,
    /// Type that the activation is computed in.
    #[schemars(transform = Since("2024-10"))]
    activationComputeDataType: Option<DataType>,
    /// Whether the activation's gradient goes unguarded.
    #[schemars(transform = Since("2024-10"))]
    activationNoGuard: Option<bool>,
    /// Which input is sparse.
    #[schemars(transform = Since("2024-10"))]
    sparse: Option<i32>,
    /// Type in which f32 inputs are multiplied.
    f32XdlMathOp: Option<DataType>,
    /// Whether results are rounded to 8-bit floats at random.
    #[schemars(transform = Until("rocblas"))]
    stochasticRounding: Option<bool>,
    /// Whether it keeps halves in the range of bfloat16. No builder writes this.
    #[schemars(transform = Until("rocblas"))]
    fp16AltImpl: Option<bool>,
    /// Whether it rounds when it does. No builder writes this.
    #[schemars(transform = Until("rocblas"))]
    fp16AltImplRound: Option<bool>,
    /// Whether a group's arguments may lie in device memory.
    #[schemars(transform = Since("2024-10"))]
    supportDeviceUserArguments: Option<bool>,
    /// Whether it writes the absolute maximum of D.
    #[schemars(transform = Since("2024-10"))]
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
