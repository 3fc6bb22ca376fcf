//! The contraction that the solutions of a file compute.

use schemars::JsonSchema;

use crate::annotations::{WrongType, all_optional, derived};
use crate::values::{Anything, DataTypeCode, Unchecked};

/// Indices and data types of a contraction.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(super) struct TensileProblemType {
    /// Lets a batch index stand in for an input's free one.
    #[schemars(extend("default" = false))]
    AllowNoFreeDims: Unchecked<bool>,
    /// Whether a GEMM has a third index for the batch.
    #[schemars(extend("default" = false))]
    Batched: Unchecked<bool>,
    /// Takes the conjugate of A.
    #[schemars(extend("default" = false))]
    ComplexConjugateA: Unchecked<bool>,
    /// Takes the conjugate of B.
    #[schemars(extend("default" = false))]
    ComplexConjugateB: Unchecked<bool>,
    /// Type of alpha, beta and the sums; without it, that of D.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = 0))]
    ComputeDataType: DataTypeCode,
    /// The shape of a convolution.
    #[schemars(extend("default" = []))]
    ConvolutionConfig: Anything,
    /// Type of A and B.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = 0))]
    DataType: DataTypeCode,
    /// Type of C and D; without it, that of A and B.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = 0))]
    DestDataType: DataTypeCode,
    /// The narrower type in which f32 inputs may be multiplied.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = 0))]
    F32XdlMathOp: DataTypeCode,
    /// Whether f16 inputs are multiplied as bf16.
    #[schemars(extend("default" = false))]
    Fp16AltImpl: Unchecked<bool>,
    /// Whether they are rounded on the way.
    #[schemars(extend("default" = false))]
    Fp16AltImplRound: Unchecked<bool>,
    /// Clamps results before they are narrowed to 8 bits.
    #[schemars(extend("default" = true))]
    Fp32toFp8SWClip: Unchecked<bool>,
    /// Widens floats of 8 bits one at a time.
    #[schemars(extend("default" = false))]
    Fp8NoPackUpConversion: Unchecked<bool>,
    /// Whether sums are kept in a wider type than A and B have.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    HighPrecisionAccumulate: bool,
    /// The indices of A, the contiguous one first. A GEMM's follow from its transposes.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = [0, 2]))]
    IndexAssignmentsA: Vec<i64>,
    /// The indices of B, the contiguous one first. A GEMM's follow from its transposes.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = [1, 2]))]
    IndexAssignmentsB: Vec<i64>,
    /// Where in a size the leading dimensions of D, C, A and B stand.
    #[schemars(extend("default" = [3, 4, 5, 6]))]
    IndexAssignmentsLD: Unchecked<Vec<i64>>,
    /// Summed indices along which A is walked from its end.
    #[schemars(extend("default" = []))]
    MirrorDimsA: Unchecked<Vec<i64>>,
    /// Summed indices along which B is walked from its end.
    #[schemars(extend("default" = []))]
    MirrorDimsB: Unchecked<Vec<i64>>,
    /// The dimensions of C, which take the first indices.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = 2))]
    NumIndicesC: i64,
    /// How many leading dimensions may follow a size.
    #[schemars(extend("default" = 4))]
    NumIndicesLD: Unchecked<i64>,
    /// `GEMM`, `TensorContraction` or a kind of convolution.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = "GEMM"))]
    OperationType: String,
    /// Pairs of an index of A and the stride that tuning gives it.
    #[schemars(extend("default" = []))]
    SetConstStrideA: Unchecked<Vec<Vec<i64>>>,
    /// Pairs of an index of B and the stride that tuning gives it.
    #[schemars(extend("default" = []))]
    SetConstStrideB: Unchecked<Vec<Vec<i64>>>,
    /// Leaves the wider sums out of names.
    #[schemars(extend("default" = false))]
    SilentHighPrecisionAccumulate: Unchecked<bool>,
    /// Rounds results of 8 bits at random.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    StochasticRounding: bool,
    /// Whether a batch is one buffer, instead of a list of pointers.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    StridedBatched: bool,
    /// Whether tuning also measures each tile's best speed.
    #[schemars(extend("default" = false))]
    TileAwareSelection: Unchecked<bool>,
    /// Whether a GEMM reads A transposed.
    #[schemars(extend("default" = false))]
    TransposeA: Unchecked<bool>,
    /// Whether a GEMM reads B transposed.
    #[schemars(extend("default" = true))]
    TransposeB: Unchecked<bool>,
    /// Whether C is read at all.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = true))]
    UseBeta: bool,
    /// Whether A and B may have a first stride other than 1.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    UseInitialStridesAB: bool,
    /// Whether C and D may have a first stride other than 1.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = false))]
    UseInitialStridesCD: bool,
    /// Padding of A: lists of a free index, a summed index, and the zeros before and after.
    #[schemars(extend("default" = []))]
    ZeroPadA: Unchecked<Vec<Vec<i64>>>,
    /// Padding of B: lists of a free index, a summed index, and the zeros before and after.
    #[schemars(extend("default" = []))]
    ZeroPadB: Unchecked<Vec<Vec<i64>>>,
    #[schemars(flatten)]
    derived: DerivedIndices,
}

/// What follows from the indices of A and B.
#[derive(JsonSchema)]
#[schemars(transform = all_optional, transform = derived)]
pub(super) struct DerivedIndices {
    /// Whether the writer had derived the other keys.
    AssignedDerivedParameters: Unchecked<bool>,
    /// The index that runs along side 0 of the tile.
    Index0: Unchecked<i64>,
    /// The index of A that runs along the tile.
    Index01A: Unchecked<i64>,
    /// The index of B that runs along the tile.
    Index01B: Unchecked<i64>,
    /// The index that runs along side 1 of the tile.
    Index1: Unchecked<i64>,
    IndexAssignmentLDA: Unchecked<i64>,
    IndexAssignmentLDB: Unchecked<i64>,
    IndexAssignmentLDC: Unchecked<i64>,
    /// The last summed index, which the main loop takes.
    IndexUnroll: Unchecked<i64>,
    /// The dimension of A that has that index.
    IndexUnrollA: Unchecked<i64>,
    /// The dimension of B that has that index.
    IndexUnrollB: Unchecked<i64>,
    /// The indices of C that both inputs have.
    IndicesBatch: Unchecked<Vec<i64>>,
    /// The indices of C that one input has.
    IndicesFree: Unchecked<Vec<i64>>,
    /// The indices that C lacks.
    #[schemars(transform = WrongType::StopsBuild)]
    IndicesSummation: Vec<i64>,
    /// How many indices of C both inputs have.
    NumIndicesBatch: Unchecked<i64>,
    NumIndiciesLD: Anything,
    /// How many one input has.
    NumIndicesFree: Unchecked<i64>,
    /// How many C lacks.
    NumIndicesSummation: Unchecked<i64>,
    /// Whether the tile's index comes before the main loop's in A.
    TLUA: Unchecked<bool>,
    /// Whether the tile's index comes before the main loop's in B.
    TLUB: Unchecked<bool>,
    /// The input that runs along side 0 of the tile: 0 for A, 1 for B.
    Tensor0: Unchecked<i64>,
    /// The input that runs along side 1 of the tile: 0 for A, 1 for B.
    Tensor1: Unchecked<i64>,
    /// The side of the tile that A runs along.
    TileA: Unchecked<i64>,
    /// The side of the tile that B runs along.
    TileB: Unchecked<i64>,
    /// How many indices there are.
    #[schemars(transform = WrongType::StopsBuild)]
    TotalIndices: i64,
    UseInitialStrides: Unchecked<bool>,
}
