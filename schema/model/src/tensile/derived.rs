//! Keys that Tensile computes from the parameters, and those of its earlier versions.

use schemars::JsonSchema;

use super::problem_type::TensileProblemType;
use crate::annotations::{Role, WrongType, all_optional, derived};
use crate::values::{Anything, Unchecked};

/// Keys that the generator computes or consults.
#[derive(JsonSchema)]
#[schemars(transform = all_optional, transform = derived)]
pub(super) struct Derived {
    /// Whether the writer had derived the other keys; the build derives them again.
    AssignedDerivedParameters: Unchecked<bool>,
    /// The same for the keys that do not depend on the problem type.
    AssignedProblemIndependentDerivedParameters: Unchecked<bool>,
    /// The code object version that the kernel is assembled for.
    CodeObjectVersion: Anything,
    /// Whether the runtime hands the kernel a buffer for debugging.
    #[schemars(transform = WrongType::Throws)]
    DebugKernel: bool,
    /// Earlier key for both `DirectToLdsA` and `DirectToLdsB`.
    DirectToLds: Unchecked<i64>,
    /// Whether f32 inputs are multiplied in the problem type's narrower type.
    EnableF32XdlMathOp: Unchecked<bool>,
    /// Whether `MatrixInstruction` is in use.
    EnableMatrixInstruction: Unchecked<bool>,
    /// Whether results are stored in a matrix instruction's layout.
    EnableMatrixInstructionStore: Unchecked<bool>,
    /// Partial sums that a pass of the joining kernel adds.
    GSUUnrollUnit: Unchecked<i64>,
    /// Elements in a store, after the split of K within a work group.
    GlobalWriteVectorWidth: Unchecked<i64>,
    /// Whether no loaded vector of A can overhang the matrix.
    GuaranteeNoPartialA: Unchecked<bool>,
    /// Whether no loaded vector of B can overhang the matrix.
    GuaranteeNoPartialB: Unchecked<bool>,
    /// The tile's best speed for each K.
    Ideals: Anything,
    /// Marks the copy of a solution that describes its kernel.
    Kernel: Unchecked<bool>,
    /// Elements of A that a work group's load covers along the contiguous dimension.
    LSCA: Unchecked<i64>,
    /// Elements of B that a work group's load covers along the contiguous dimension.
    LSCB: Unchecked<i64>,
    /// Elements of A that it covers across that dimension.
    LSPA: Unchecked<i64>,
    /// Elements of B that it covers across that dimension.
    LSPB: Unchecked<i64>,
    /// Threads that load A along the contiguous dimension.
    LVCA: Unchecked<i64>,
    /// Threads that load B along the contiguous dimension.
    LVCB: Unchecked<i64>,
    /// Vectors of A that are loaded across that dimension.
    LVPA: Unchecked<i64>,
    /// Vectors of B that are loaded across that dimension.
    LVPB: Unchecked<i64>,
    /// Earlier key for both `LdsBlockSizePerPadA` and `LdsBlockSizePerPadB`.
    LdsBlockSizePerPad: Unchecked<i64>,
    /// Whether the accumulators are cleared by reading LDS.
    LdsInitCVgprs: Unchecked<bool>,
    /// Elements of LDS in all.
    LdsNumElements: Unchecked<i64>,
    /// Elements of LDS for A, rounded up.
    LdsNumElementsAlignedA: Unchecked<i64>,
    /// Elements of LDS for B, rounded up.
    LdsNumElementsAlignedB: Unchecked<i64>,
    /// Where A begins in LDS.
    LdsOffsetA: Unchecked<i64>,
    /// Where the second buffer of A begins.
    LdsOffsetA_Blk: Unchecked<i64>,
    /// Where B begins in LDS.
    LdsOffsetB: Unchecked<i64>,
    /// Where the second buffer of B begins.
    LdsOffsetB_Blk: Unchecked<i64>,
    /// A line through the kernel's measured times.
    LinearModel: Anything,
    /// The threads of a work group that share one output's sum.
    LocalSplitU: Unchecked<i64>,
    /// Whether the LDS address of A is in a scalar register.
    LocalWriteUseSgprA: Unchecked<bool>,
    /// Whether the LDS address of B is in a scalar register.
    LocalWriteUseSgprB: Unchecked<bool>,
    /// Steps in a pass of the main loop.
    LoopIters: Unchecked<i64>,
    /// Elements of K that a thread takes in a pass.
    LoopUnroll: Unchecked<i64>,
    /// Whether the bf16 instruction of twice the depth is used.
    MFMA_BF16_1K: Unchecked<bool>,
    /// M, N, K and blocks of the matrix instruction, then its blocks along M and N.
    MIBlock: Unchecked<Vec<i64>>,
    /// Elements that a thread hands to a matrix instruction.
    MIInputPerThread: Unchecked<i64>,
    /// Neighbouring results that a thread gets from one.
    MIOutputVectorWidth: Unchecked<i64>,
    /// Registers for each such result.
    MIRegPerOut: Unchecked<i64>,
    /// Waves along the tile's two sides.
    MIWaveGroup: Unchecked<Vec<i64>>,
    /// A wave's matrix instructions along the tile's two sides.
    MIWaveTile: Unchecked<Vec<i64>>,
    /// A wave's matrix instructions along the side of A.
    MIWaveTileA: Unchecked<i64>,
    /// A wave's matrix instructions along the side of B.
    MIWaveTileB: Unchecked<i64>,
    /// Side 0 of a work group's tile.
    MacroTile0: Unchecked<i64>,
    /// Side 1 of a work group's tile.
    MacroTile1: Unchecked<i64>,
    /// The side of that tile that belongs to A.
    MacroTileA: Unchecked<i64>,
    /// The side of that tile that belongs to B.
    MacroTileB: Unchecked<i64>,
    /// Blocks of the matrix instruction.
    MatrixInstB: Unchecked<i64>,
    /// Its blocks along M.
    MatrixInstBM: Unchecked<i64>,
    /// Its blocks along N.
    MatrixInstBN: Unchecked<i64>,
    /// Its K.
    MatrixInstK: Unchecked<i64>,
    /// Its M.
    MatrixInstM: Unchecked<i64>,
    /// Its N.
    MatrixInstN: Unchecked<i64>,
    /// Whether neither input is written to LDS from registers.
    NoLdsWriteCode: Unchecked<bool>,
    /// Whether K always fills whole passes.
    NoTailLoop: Unchecked<bool>,
    /// Outputs of one thread.
    NumElementsPerThread: Unchecked<i64>,
    /// Stores of one thread.
    NumGlobalWriteVectorsPerThread: Unchecked<i64>,
    /// A thread's loads of A in a pass.
    NumLoadsA: Unchecked<i64>,
    /// A thread's loads of B in a pass.
    NumLoadsB: Unchecked<i64>,
    /// Those of them that lie across the contiguous dimension of A.
    NumLoadsPerpendicularA: Unchecked<i64>,
    /// Those of them that lie across the contiguous dimension of B.
    NumLoadsPerpendicularB: Unchecked<i64>,
    /// Threads in a work group.
    NumThreads: Unchecked<i64>,
    /// The letters of the indices that are folded into side 0 of the tile.
    PackedC0IdxChars: Unchecked<Vec<String>>,
    /// The indices that are folded into side 0.
    PackedC0IndicesX: Unchecked<Vec<i64>>,
    /// The letters of the indices that are folded into side 1 of the tile.
    PackedC1IdxChars: Unchecked<Vec<String>>,
    /// The indices that are folded into side 1.
    PackedC1IndicesX: Unchecked<Vec<i64>>,
    /// A copy of the file's problem type, or `derive`.
    #[schemars(transform = WrongType::StopsBuild)]
    ProblemType: ProblemTypeCopy,
    /// Threads of the joining kernel that share one output.
    Reduction: Unchecked<i64>,
    /// The solution's number in its file.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(transform = Role::Label)]
    SolutionIndex: i64,
    /// The name that tuning gave it; the build names it anew.
    #[schemars(transform = Role::Label)]
    SolutionNameMin: Anything,
    /// Threads along side 0 of the tile.
    SubGroup0: Unchecked<i64>,
    /// Threads along side 1 of the tile.
    SubGroup1: Unchecked<i64>,
    /// Threads along the side of A.
    SubGroupA: Unchecked<i64>,
    /// Threads along the side of B.
    SubGroupB: Unchecked<i64>,
    /// A thread's outputs along side 0 of the tile.
    ThreadTile0: Unchecked<i64>,
    /// A thread's outputs along side 1 of the tile.
    ThreadTile1: Unchecked<i64>,
    /// A thread's outputs along the side of A.
    ThreadTileA: Unchecked<i64>,
    /// A thread's outputs along the side of B.
    ThreadTileB: Unchecked<i64>,
    /// Whether the generator accepted the solution. The build writes it either way.
    Valid: Unchecked<bool>,
    /// `VectorWidth`, under the name that pairs with `VectorWidthB`.
    VectorWidthA: Unchecked<i64>,
    /// Elements of K that LDS holds at a time.
    _DepthULds: Unchecked<i64>,
    /// The kind of buffer that partial sums meet in; null for none.
    _GlobalAccumulation: Anything,
    /// Elements in one input of the matrix instruction.
    _NumElemPerMfmaInput: Unchecked<i64>,
    /// `UseSgprForGRO` as it was decided.
    _UseSgprForGRO: Unchecked<i64>,
    /// `VectorStore` as it was decided.
    _VectorStore: Unchecked<i64>,
    /// Bytes of workspace for each output.
    #[schemars(transform = WrongType::Throws)]
    _WorkspaceSizePerElemC: i64,
    /// Passes between two starts of the stagger, as a power of two.
    _staggerStrideShift: Unchecked<i64>,
    /// Whether wide reads of B from LDS go with a matrix instruction.
    allowLRVWBforTLUandMI: Unchecked<i64>,
    /// Whether wide reads of LDS go with a matrix instruction.
    allowLRVWforTLUandMI: Unchecked<bool>,
    /// The part of A that the last, fractional load covers.
    fractionalPerpOverhangA: Unchecked<i64>,
    /// The part of B that the last, fractional load covers.
    fractionalPerpOverhangB: Unchecked<i64>,
}

/// Keys that files still hold, and nothing reads.
#[derive(JsonSchema)]
#[schemars(transform = all_optional, transform = derived)]
pub(super) struct Retired {
    BenchmarkFork: Anything,
    GlobalReadWarmup: Anything,
    InstSplit: Anything,
    LdsPad: Anything,
    MIUseAccVgpr: Anything,
    MIWG0: Anything,
    MIWG1: Anything,
    MinGlobalWriteVectorWidth: Anything,
    PVA: Anything,
    PVB: Anything,
    PackedC0Indices: Anything,
    PackedC1Indices: Anything,
    PreciseBoundsCheck: Anything,
    SplitGlobalRead: Anything,
    SuppresssNoLoadLoop: Anything,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum ProblemTypeCopy {
    Copy(Box<TensileProblemType>),
    Derive(String),
}
