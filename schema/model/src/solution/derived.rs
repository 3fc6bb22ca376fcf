//! Keys that upstream computes from the parameters and stores beside them.

use schemars::JsonSchema;

use crate::annotations::{Role, WrongType, all_optional, derived};
use crate::problem_type::ProblemType;
use crate::solution::InternalSupportParams;
use crate::values::{Anything, Unchecked};

/// Keys that the generator computes.
#[derive(JsonSchema)]
#[schemars(transform = all_optional, transform = derived)]
pub(crate) struct Derived {
    /// Whether the derived keys were filled in when the file was written.
    AssignedDerivedParameters: Unchecked<bool>,
    /// Whether the tile's derived keys were filled in when the file was written.
    AssignedProblemIndependentDerivedParameters: Unchecked<bool>,
    /// Stem of the generated assembly file.
    #[schemars(transform = Role::Label)]
    BaseName: Unchecked<Option<String>>,
    /// The only batch count that the kernel accepts.
    BatchSizeEqual: Unchecked<i64>,
    /// Compute units; the build takes it from the file's header.
    CUCount: Unchecked<Option<i64>>,
    /// Work groups resident on one compute unit, as the generator found.
    CUOccupancy: Unchecked<i64>,
    /// Version of the code object format.
    CodeObjectVersion: Anything,
    /// Marks a kernel that writes debugging output.
    #[schemars(transform = WrongType::Throws)]
    DebugKernel: bool,
    /// Whether A is loaded straight into LDS.
    DirectToLdsA: Unchecked<bool>,
    /// Whether B is loaded straight into LDS.
    DirectToLdsB: Unchecked<bool>,
    /// How partial tiles are read.
    EdgeType: Unchecked<String>,
    /// Whether f32 inputs go through reduced-precision matrix instructions.
    EnableF32XdlMathOp: Unchecked<bool>,
    /// Whether the kernel uses matrix instructions.
    EnableMatrixInstruction: Unchecked<bool>,
    /// Elements in one write of D.
    GlobalWriteVectorWidth: Unchecked<i64>,
    /// Whether no vector read of A can cross an edge.
    GuaranteeNoPartialA: Unchecked<bool>,
    /// Whether no vector read of B can cross an edge.
    GuaranteeNoPartialB: Unchecked<bool>,
    /// Whether no vector read of the sparsity metadata can cross an edge.
    GuaranteeNoPartialMetadata: Unchecked<bool>,
    /// Which run-time arguments the kernel understands.
    InternalSupportParams: InternalSupportParams,
    /// Tells kernels from solutions in names.
    Kernel: Unchecked<bool>,
    /// The kernel's name when it was tuned.
    #[schemars(transform = Role::Label)]
    KernelNameMin: Unchecked<String>,
    /// Elements of A that one round of loads covers along the contiguous dimension.
    LSCA: Unchecked<i64>,
    /// Elements of B that one round of loads covers along the contiguous dimension.
    LSCB: Unchecked<i64>,
    /// Elements of A that one round of loads covers across the contiguous dimension.
    LSPA: Unchecked<i64>,
    /// Elements of B that one round of loads covers across the contiguous dimension.
    LSPB: Unchecked<i64>,
    /// Vectors of A that one round of loads covers along the contiguous dimension.
    LVCA: Unchecked<i64>,
    /// Vectors of B that one round of loads covers along the contiguous dimension.
    LVCB: Unchecked<i64>,
    /// Vectors of A that one round of loads covers across the contiguous dimension.
    LVPA: Unchecked<i64>,
    /// Vectors of B that one round of loads covers across the contiguous dimension.
    LVPB: Unchecked<i64>,
    /// Bytes of LDS without the part for the output's maximum.
    LdsBytesNoAmax: Unchecked<i64>,
    /// Whether accumulators are cleared through LDS.
    LdsInitCVgprs: Unchecked<bool>,
    /// Bytes of LDS.
    LdsNumBytes: Unchecked<i64>,
    /// Elements of LDS.
    LdsNumElements: Unchecked<i64>,
    /// LDS taken by A, aligned.
    LdsNumElementsAlignedA: Unchecked<i64>,
    /// LDS taken by B, aligned.
    LdsNumElementsAlignedB: Unchecked<i64>,
    /// LDS taken by the sparsity metadata, aligned.
    LdsNumElementsAlignedMetadata: Unchecked<i64>,
    /// Where A begins in LDS.
    LdsOffsetA: Unchecked<i64>,
    /// Where the second buffer of A begins in LDS.
    LdsOffsetA_Blk: Unchecked<i64>,
    /// Where B begins in LDS.
    LdsOffsetB: Unchecked<i64>,
    /// Where the second buffer of B begins in LDS.
    LdsOffsetB_Blk: Unchecked<i64>,
    /// Where the bias begins in LDS.
    LdsOffsetBias: Unchecked<i64>,
    /// Where the bias begins in LDS with split-K.
    LdsOffsetBiasGSU: Unchecked<i64>,
    /// Where the bias begins in LDS without split-K.
    LdsOffsetBiasNonGSU: Unchecked<i64>,
    /// Where the sparsity metadata begins in LDS.
    LdsOffsetMetadata: Unchecked<i64>,
    /// Where the second buffer of the sparsity metadata begins in LDS.
    LdsOffsetMetadata_Blk: Unchecked<i64>,
    /// Parts into which a work group splits K.
    LocalSplitU: Unchecked<i64>,
    /// Whether A's LDS write address is in a scalar register.
    LocalWriteUseSgprA: Unchecked<bool>,
    /// Whether B's LDS write address is in a scalar register.
    LocalWriteUseSgprB: Unchecked<bool>,
    /// Matrix-instruction steps in one pass of the main loop.
    LoopIters: Unchecked<i64>,
    /// Elements of K that one thread covers in one pass of the main loop.
    LoopUnroll: Unchecked<i64>,
    /// Whether the 1K variant of the bf16 matrix instruction is used.
    MFMA_BF16_1K: Unchecked<bool>,
    /// M, N, K and blocks of the matrix instruction, then its blocks along M and N.
    #[schemars(length(equal = 6), transform = WrongType::FloatThrows)]
    MIBlock: Vec<i64>,
    /// Input elements that a lane gives to one matrix instruction.
    MIInputPerThread: Unchecked<i64>,
    /// Elements of A that a lane gives to one matrix instruction.
    MIInputPerThreadA: Unchecked<i64>,
    /// Elements of B that a lane gives to one matrix instruction.
    MIInputPerThreadB: Unchecked<i64>,
    /// Elements of the sparsity metadata that a lane gives to one matrix instruction.
    MIInputPerThreadMetadata: Unchecked<i64>,
    /// Neighbouring results that a lane holds.
    MIOutputVectorWidth: Unchecked<i64>,
    /// Registers for one result.
    MIRegPerOut: Unchecked<i64>,
    /// Waves along M and N.
    #[schemars(length(equal = 2), transform = WrongType::FloatThrows)]
    MIWaveGroup: Vec<i64>,
    /// Matrix instructions of one wave along M and N.
    #[schemars(length(equal = 2), transform = WrongType::FloatThrows)]
    MIWaveTile: Vec<i64>,
    /// Matrix instructions of one wave along the free dimension of A.
    MIWaveTileA: Unchecked<i64>,
    /// Matrix instructions of one wave along the free dimension of B.
    MIWaveTileB: Unchecked<i64>,
    /// Matrix instructions of one wave along the free dimension of the sparsity metadata.
    MIWaveTileMetadata: Unchecked<i64>,
    /// Rows of D that one work group computes.
    MacroTile0: Unchecked<i64>,
    /// Columns of D that one work group computes.
    MacroTile1: Unchecked<i64>,
    /// The work group's tile along the free dimension of A.
    MacroTileA: Unchecked<i64>,
    /// The work group's tile along the free dimension of B.
    MacroTileB: Unchecked<i64>,
    /// Cycles of one pass of the main loop, as the generator found.
    MathClocksUnrolledLoop: Unchecked<i64>,
    /// Blocks of the matrix instruction.
    MatrixInstB: Unchecked<i64>,
    /// Blocks of the matrix instruction along M.
    MatrixInstBM: Unchecked<i64>,
    /// Blocks of the matrix instruction along N.
    MatrixInstBN: Unchecked<i64>,
    /// K of the matrix instruction.
    MatrixInstK: Unchecked<i64>,
    /// M of the matrix instruction.
    MatrixInstM: Unchecked<i64>,
    /// N of the matrix instruction.
    MatrixInstN: Unchecked<i64>,
    /// Most vector registers that the kernel may use.
    #[schemars(extend("x-default-until" = {"2024-10": 256}))]
    MaxVgprNumber: Unchecked<i64>,
    /// Fewest vector registers that the kernel may use.
    #[schemars(extend("x-default-until" = {"2024-10": 0}))]
    MinVgprNumber: Unchecked<i64>,
    /// Whether the kernel needs no LDS writes.
    NoLdsWriteCode: Unchecked<bool>,
    /// Whether K never leaves a remainder.
    NoTailLoop: Unchecked<bool>,
    /// Results that one thread holds.
    NumElementsPerThread: Unchecked<i64>,
    /// Vector writes of one thread.
    NumGlobalWriteVectorsPerThread: Unchecked<i64>,
    /// Global reads of A by one thread in one pass.
    NumLoadsA: Unchecked<i64>,
    /// Global reads of B by one thread in one pass.
    NumLoadsB: Unchecked<i64>,
    /// Loads of A across its contiguous dimension.
    NumLoadsPerpendicularA: Unchecked<i64>,
    /// Loads of B across its contiguous dimension.
    NumLoadsPerpendicularB: Unchecked<i64>,
    /// Threads in a work group.
    NumThreads: Unchecked<i64>,
    /// Letters of the indices packed into dimension 0 of C.
    PackedC0IdxChars: Unchecked<Vec<String>>,
    /// Indices packed into dimension 0 of C.
    PackedC0IndicesX: Unchecked<Vec<i64>>,
    /// Letters of the indices packed into dimension 1 of C.
    PackedC1IdxChars: Unchecked<Vec<String>>,
    /// Indices packed into dimension 1 of C.
    PackedC1IndicesX: Unchecked<Vec<i64>>,
    /// A copy of the file's problem type.
    #[schemars(transform = Role::Header)]
    ProblemType: ProblemType,
    /// The solution's number. Table rows refer to its position, not to this.
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(transform = Role::Label)]
    SolutionIndex: i64,
    /// The solution's name when it was tuned.
    #[schemars(transform = Role::Label)]
    SolutionNameMin: Unchecked<String>,
    /// An identifier that survives renumbering.
    #[schemars(transform = Role::Label)]
    SolutionUID: Anything,
    /// Threads along dimension 0 of the tile.
    SubGroup0: Unchecked<i64>,
    /// Threads along dimension 1 of the tile.
    SubGroup1: Unchecked<i64>,
    /// Threads along the free dimension of A.
    SubGroupA: Unchecked<i64>,
    /// Threads along the free dimension of B.
    SubGroupB: Unchecked<i64>,
    /// Present when the kernel needs the synchroniser buffer.
    SynchronizerSizeCheck: Unchecked<i64>,
    /// Results of one thread along dimension 0 of the tile.
    ThreadTile0: Unchecked<i64>,
    /// Results of one thread along dimension 1 of the tile.
    ThreadTile1: Unchecked<i64>,
    /// Results of one thread along the free dimension of A.
    ThreadTileA: Unchecked<i64>,
    /// Results of one thread along the free dimension of B.
    ThreadTileB: Unchecked<i64>,
    /// Vector and accumulator registers together.
    #[schemars(extend("x-default-until" = {"2024-10": 512}))]
    TotalVgprNumber: Unchecked<i64>,
    /// Whether alternating the read order doubles the staging registers.
    ULSGRODoubleG2L: Unchecked<i64>,
    /// Whether A lies in LDS with K contiguous.
    UnrollMajorLDSA: Unchecked<bool>,
    /// Whether B lies in LDS with K contiguous.
    UnrollMajorLDSB: Unchecked<bool>,
    /// Whether the sparsity metadata lies in LDS with K contiguous.
    UnrollMajorLDSMetadata: Unchecked<bool>,
    /// Whether xf32 is emulated with bf16 instructions.
    UseF32XEmulation: Unchecked<bool>,
    /// Whether the generator accepted the solution.
    Valid: Unchecked<bool>,
    /// Workspace bytes for each element of C and of the bias, and the split-K factor.
    WorkspaceCheck: Unchecked<Vec<i64>>,
    /// DepthU as resolved.
    _DepthU: Unchecked<i64>,
    /// DepthU as resolved for A.
    _DepthUA: Unchecked<i64>,
    /// DepthU as resolved for B.
    _DepthUB: Unchecked<i64>,
    /// DepthU as resolved for the sparsity metadata.
    _DepthUMetadata: Unchecked<i64>,
    /// How partial results are added up, as resolved.
    _GlobalAccumulation: Unchecked<Option<String>>,
    /// UseSgprForGRO as resolved.
    _UseSgprForGRO: Unchecked<i64>,
    /// VectorStore as resolved.
    _VectorStore: Unchecked<i64>,
    /// Workspace bytes for each element of the bias gradient.
    _WorkspaceSizePerElemBias: Unchecked<i64>,
    /// Workspace bytes for each element of C.
    _WorkspaceSizePerElemC: Unchecked<i64>,
    /// Log2 of the main-loop passes in one stagger stride.
    _staggerStrideShift: Unchecked<i64>,
}
