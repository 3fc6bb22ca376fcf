//! The operation that all solutions of a logic file compute.

use schemars::JsonSchema;

use crate::annotations::{WrongType, all_optional, derived};
use crate::formats::Since;
use crate::values::{Anything, DataTypeCode, Unchecked};

/// Data types, transposes and epilogue of a GEMM.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct ProblemType {
    /// Whether an activation can follow the product.
    #[schemars(extend("default" = false))]
    Activation: bool,
    /// Type that the activation is computed in.
    #[schemars(transform = WrongType::StopsBuild)]
    ActivationComputeDataType: DataTypeCode,
    /// Leaves out the activation gradient's guard against overflow.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    ActivationNoGuard: bool,
    /// The activations compiled in: `none`, `all` or `hipblaslt_all`.
    ActivationType: Unchecked<String>,
    /// Allows an input without a free dimension.
    #[schemars(extend("default" = false))]
    AllowNoFreeDims: bool,
    /// Whether the problem has a batch dimension.
    #[schemars(extend("default" = false))]
    Batched: bool,
    /// Types that the bias may have.
    #[schemars(transform = WrongType::StopsBuild)]
    BiasDataTypeList: Vec<DataTypeCode>,
    /// The tensor that the bias, or its gradient, belongs to.
    #[schemars(extend("default" = "D"))]
    BiasSrc: String,
    /// Conjugates A.
    #[schemars(extend("default" = false))]
    ComplexConjugateA: bool,
    /// Conjugates B.
    #[schemars(extend("default" = false))]
    ComplexConjugateB: bool,
    /// Type of alpha, beta and the accumulators.
    #[schemars(transform = WrongType::StopsBuild)]
    ComputeDataType: DataTypeCode,
    /// Type that the inputs are multiplied in.
    #[schemars(transform = WrongType::StopsBuild)]
    DataType: DataTypeCode,
    /// Type of A in memory.
    #[schemars(transform = WrongType::StopsBuild)]
    DataTypeA: DataTypeCode,
    /// Type of the output's absolute maximum.
    #[schemars(transform = WrongType::StopsBuild)]
    DataTypeAmaxD: DataTypeCode,
    /// Type of B in memory.
    #[schemars(transform = WrongType::StopsBuild)]
    DataTypeB: DataTypeCode,
    /// Type of E in memory.
    #[schemars(transform = WrongType::StopsBuild)]
    DataTypeE: DataTypeCode,
    /// Type of A's block scales in memory.
    DataTypeMXSA: DataTypeCode,
    /// Type of B's block scales in memory.
    DataTypeMXSB: DataTypeCode,
    /// Type of C and D.
    #[schemars(transform = WrongType::StopsBuild)]
    DestDataType: DataTypeCode,
    /// Type in which matrix instructions multiply f32 inputs.
    #[schemars(transform = WrongType::StopsBuild)]
    F32XdlMathOp: DataTypeCode,
    /// Whether an all-to-all exchange is fused before or after the product.
    #[schemars(extend("enum" = ["Disabled", "GemmA2A", "A2AGemm"]))]
    #[schemars(extend("default" = "Disabled"), transform = Since("2026"))]
    FusedA2A: String,
    /// Earlier spelling of FusedA2A.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    FusedGemmA2A: bool,
    /// Types that the gate may have.
    #[schemars(transform = WrongType::StopsBuild)]
    GateResidualDataTypeList: Vec<DataTypeCode>,
    /// Whether the epilogue computes gradients.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    Gradient: bool,
    /// Whether one launch serves problems of several sizes.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    GroupedGemm: bool,
    /// Accumulates in a wider type than the inputs'.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    HighPrecisionAccumulate: bool,
    /// The index of each dimension of A.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = [0, 2]))]
    IndexAssignmentsA: Vec<i64>,
    /// The index of each dimension of B.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = [1, 2]))]
    IndexAssignmentsB: Vec<i64>,
    /// Positions of the leading dimensions in a size.
    #[schemars(extend("default" = [3, 4, 5, 6]))]
    IndexAssignmentsLD: Vec<i64>,
    /// How A's 4-bit integers are encoded.
    #[schemars(extend("default" = "Signed"), transform = Since("2026"))]
    Int4EncodingA: String,
    /// Elements of A along K that share a block scale; 0 is none.
    #[schemars(extend("default" = 0), transform = Since("2026"))]
    MXBlockA: i64,
    /// Elements of B along K that share a block scale; 0 is none.
    #[schemars(extend("default" = 0), transform = Since("2026"))]
    MXBlockB: i64,
    /// Elements of A's free dimension that share a block scale.
    #[schemars(extend("default" = 1), transform = Since("2026"))]
    MXBlockFreeA: i64,
    /// Elements of B's free dimension that share a block scale.
    #[schemars(extend("default" = 1), transform = Since("2026"))]
    MXBlockFreeB: i64,
    /// Type in which A enters the multiplication.
    MacDataTypeA: DataTypeCode,
    /// Type in which B enters the multiplication.
    MacDataTypeB: DataTypeCode,
    /// Layout of the sparsity metadata.
    #[schemars(extend("default" = 0), transform = Since("2026"))]
    MetadataLayout: i64,
    /// Indices along which A is read backwards.
    #[schemars(extend("default" = []))]
    MirrorDimsA: Vec<i64>,
    /// Indices along which B is read backwards.
    #[schemars(extend("default" = []))]
    MirrorDimsB: Vec<i64>,
    /// Indices along which A's block scales is read backwards.
    #[schemars(extend("default" = []), transform = Since("2026"))]
    MirrorDimsMXSA: Vec<i64>,
    /// Indices along which B's block scales is read backwards.
    #[schemars(extend("default" = []), transform = Since("2026"))]
    MirrorDimsMXSB: Vec<i64>,
    /// Indices along which the sparsity metadata is read backwards.
    #[schemars(extend("default" = []))]
    MirrorDimsMetadata: Vec<i64>,
    /// Dimensions of C.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = 2))]
    NumIndicesC: i64,
    /// Leading dimensions in a size.
    #[schemars(extend("default" = 4))]
    NumIndicesLD: i64,
    /// The kind of operation.
    #[schemars(extend("enum" = ["GEMM"]))]
    #[schemars(extend("default" = "GEMM"))]
    OperationType: String,
    /// Also writes the absolute maximum of D.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    OutputAmaxD: bool,
    /// Writes D to peer devices.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    OutputPeerD: bool,
    /// Sizes of the blocks of A that share a scale.
    #[schemars(extend("default" = []), transform = Since("2026"))]
    ScaleBlockSizesA: Vec<Anything>,
    /// The one of those sizes that a kernel is generated for.
    ScaleBlockSizeA: Unchecked<i64>,
    /// Whether A's block scales come with zero points.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    ScaleZeroPointA: bool,
    /// Pairs of an index and the fixed stride of A along it.
    #[schemars(extend("default" = []))]
    SetConstStrideA: Vec<Vec<i64>>,
    /// Pairs of an index and the fixed stride of B along it.
    #[schemars(extend("default" = []))]
    SetConstStrideB: Vec<Vec<i64>>,
    /// Pairs of an index and the fixed stride of the bias along it.
    #[schemars(extend("default" = []))]
    SetConstStrideBias: Vec<Vec<i64>>,
    /// Pairs of an index and the fixed stride of the gate along it.
    #[schemars(extend("default" = []), transform = Since("2026"))]
    SetConstStrideGate: Vec<Vec<i64>>,
    /// Keeps HighPrecisionAccumulate out of names.
    #[schemars(extend("default" = false))]
    SilentHighPrecisionAccumulate: bool,
    /// Which input is 2:4 sparse: 1 A, 2 B.
    #[schemars(extend("default" = 0))]
    Sparse: i64,
    /// Rounds 8-bit results stochastically.
    #[schemars(extend("default" = false))]
    StochasticRounding: bool,
    /// Whether a batch is one strided buffer, not an array of pointers.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    StridedBatched: bool,
    /// Whether grouped arguments may lie in device memory.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    SupportUserArgs: bool,
    /// Whether A is stored pre-swizzled.
    #[schemars(transform = WrongType::ThrowsSince("rocm-6.4"), extend("default" = false))]
    #[schemars(transform = Since("rocm-6.4"))]
    SwizzleTensorA: bool,
    /// Whether B is stored pre-swizzled.
    #[schemars(transform = WrongType::ThrowsSince("rocm-6.4"), extend("default" = false))]
    #[schemars(transform = Since("rocm-6.4"))]
    SwizzleTensorB: bool,
    /// Enables selection by tile granularity.
    #[schemars(extend("default" = false))]
    TileAwareSelection: bool,
    /// Whether A is transposed.
    #[schemars(extend("default" = false))]
    TransposeA: bool,
    /// Whether B is transposed.
    #[schemars(extend("default" = true))]
    TransposeB: bool,
    /// Whether beta may be other than 0.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    UseBeta: bool,
    /// Dimensions along which a bias may run: 1 M, 2 N, 3 either.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 0))]
    UseBias: i64,
    /// Whether the result before the activation is written to, or read from, E.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    UseE: bool,
    /// Whether the epilogue applies a gate and a residual.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    UseGateResidual: bool,
    /// Whether the first strides of A and B may be other than 1.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    UseInitialStridesAB: bool,
    /// Whether the first strides of C and D may be other than 1.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    UseInitialStridesCD: bool,
    /// How A and B are scaled: empty, `Scalar` or `Vector`.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = ""))]
    UseScaleAB: String,
    /// Dimensions along which a vector of alphas may run: 1 M, 2 N, 3 either.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = 0))]
    UseScaleAlphaVec: i64,
    /// Whether C and D are scaled.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    UseScaleCD: bool,
    /// Whether A and B have different types.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    isMixMode: bool,
    #[schemars(flatten)]
    derived: DerivedIndices,
}

/// Keys that upstream computes from the rest.
#[derive(JsonSchema)]
#[schemars(transform = all_optional, transform = derived)]
pub(crate) struct DerivedIndices {
    /// Whether the derived keys were filled in when the file was written.
    AssignedDerivedParameters: Unchecked<bool>,
    /// Whether the kernel that only scales C adds the bias.
    BetaOnlyUseBias: Unchecked<bool>,
    /// Left over from convolutions.
    ConvolutionConfig: Anything,
    /// The index along dimension 0 of the tile.
    Index0: Unchecked<i64>,
    /// The free index of A.
    Index01A: Unchecked<i64>,
    /// The free index of B.
    Index01B: Unchecked<i64>,
    /// The index along dimension 1 of the tile.
    Index1: Unchecked<i64>,
    /// The index of each dimension of the sparsity metadata.
    IndexAssignmentsMetadata: Unchecked<Vec<i64>>,
    /// The index that the main loop runs over.
    IndexUnroll: Unchecked<i64>,
    /// Position of the unrolled index in A.
    IndexUnrollA: Unchecked<i64>,
    /// Position of the unrolled index in B.
    IndexUnrollB: Unchecked<i64>,
    /// Position of the unrolled index in the sparsity metadata.
    IndexUnrollM: Unchecked<i64>,
    /// The batch indices.
    IndicesBatch: Unchecked<Vec<i64>>,
    /// The free indices.
    IndicesFree: Unchecked<Vec<i64>>,
    /// The summed indices.
    #[schemars(transform = WrongType::StopsBuild)]
    IndicesSummation: Vec<i64>,
    /// Number of batch indices.
    NumIndicesBatch: Unchecked<i64>,
    /// Number of free indices.
    NumIndicesFree: Unchecked<i64>,
    /// Number of summed indices.
    NumIndicesSummation: Unchecked<i64>,
    /// Whether A's free dimension is the contiguous one.
    TLUA: Unchecked<bool>,
    /// Whether B's free dimension is the contiguous one.
    TLUB: Unchecked<bool>,
    /// The input along dimension 0 of the tile.
    Tensor0: Unchecked<i64>,
    /// The input along dimension 1 of the tile.
    Tensor1: Unchecked<i64>,
    /// The dimension of the tile that A lies along.
    TileA: Unchecked<i64>,
    /// The dimension of the tile that B lies along.
    TileB: Unchecked<i64>,
    /// Number of indices.
    #[schemars(transform = WrongType::StopsBuild)]
    TotalIndices: i64,
    /// Left over from convolutions: the padding of A.
    ZeroPadA: Anything,
    /// Left over from convolutions: the padding of B.
    ZeroPadB: Anything,
}
