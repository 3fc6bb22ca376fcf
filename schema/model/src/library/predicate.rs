//! Conditions on a device or a problem.

use schemars::JsonSchema;

use super::names::{Activation, DataType};
use crate::formats::{AlsoIn, Since, Until, required_there};
use crate::values::{Number, SizeOrList};

/// A condition on a device or a problem.
#[derive(JsonSchema)]
#[schemars(tag = "type")]
pub(super) enum Predicate {
    /// Always holds.
    TruePred,
    /// Never holds.
    FalsePred,
    /// All of these hold.
    And { value: Vec<Predicate> },
    /// One of these holds.
    Or { value: Vec<Predicate> },
    /// This does not hold.
    Not { value: Box<Predicate> },

    /// The device is a GPU for which this holds.
    AMDGPU { value: Box<Predicate> },
    /// The GPU has this architecture.
    Processor { value: String },
    /// The GPU has this many compute units.
    CUCount { value: i32 },
    /// The GPU shares its memory with the CPU (1), or does not (0).
    #[schemars(transform = Until("rocblas"))]
    IsAPU { value: i32 },
    /// The GPU has this PCI id, or one that falls back to it.
    #[schemars(transform = Since("2026"))]
    PciChipId { value: i32 },
    /// The GPU runs kernels of this architecture.
    TargetProcessor { value: String },

    /// Always holds; marks a table of exact sizes.
    EqualityMatching,
    /// Always holds; marks solutions without a table.
    #[schemars(transform = Since("2024-10"))]
    FreeSizeMatching,
    /// The caller asks for efficiency per compute unit, or the problem is small.
    CUEfficiency,
    /// The caller asks for experimental solutions.
    #[schemars(transform = Since("2024-10"), transform = Until("2024-10"))]
    Experimental,
    /// The caller asks for selection by decision trees.
    #[schemars(transform = Since("rocm-6.4"), transform = Until("rocm-6.4"))]
    #[schemars(transform = AlsoIn("rocblas"))]
    ExperimentalDTree,
    /// The caller asks for selection on a grid of sizes.
    #[schemars(transform = Until("rocblas"))]
    ExperimentalGrid,
    /// The caller asks for selection by a neural network.
    #[schemars(transform = Since("rocm-7.1"))]
    ExperimentalMLP,
    /// The caller asks for experimental Stream-K solutions.
    #[schemars(transform = Since("rocm-6.4"))]
    ExperimentalStreamK,
    /// Always holds; marks a table of ranges of sizes.
    #[schemars(transform = Since("rocm-7.1"))]
    RangeMatching,
    /// Always holds; marks solutions that a model ranks.
    #[schemars(transform = Since("2026"))]
    PredictionMatching,
    /// Always holds; marks a table that is searched for the nearest size.
    #[schemars(transform = Since("2026"))]
    GridBasedMatching,

    /// M is a multiple of this.
    Free0SizeMultiple { index: u64, value: u64 },
    /// N is a multiple of this.
    Free1SizeMultiple { index: u64, value: u64 },
    /// K is a multiple of this.
    BoundSizeMultiple { index: i64, value: u64 },
    /// The batch count is this.
    BatchSizeEqual { index: u64, value: u64 },
    /// The batch count is a multiple of this.
    BatchSizeMultiple { index: u64, value: u64 },
    /// The size at the index, of M, N, batch and K, is this.
    SizeEqual { index: u64, value: u64 },
    /// The size at the index is above this.
    SizeGreaterThan { index: u64, value: u64 },
    /// The size at the index is below this.
    SizeLessThan { index: u64, value: u64 },
    /// The size at the index is a multiple of this.
    SizeMultiple { index: u64, value: u64 },
    /// The size at the index lies in this range.
    SizeInRange { index: u64, value: SizeRange },
    /// M, N or K is above this.
    MaxProblemSizeGreaterThan { value: u64 },
    /// The stride of A at the index is this.
    StrideAEqual { index: u64, value: u64 },
    /// The stride of B at the index is this.
    StrideBEqual { index: u64, value: u64 },
    /// The stride of C at the index is this.
    StrideCEqual { index: u64, value: u64 },
    /// The stride of D at the index is this.
    StrideDEqual { index: u64, value: u64 },
    /// M is at least this.
    LeadingFree0SizesGreaterOrEqual { value: u64 },
    /// N is at least this.
    LeadingFree1SizesGreaterOrEqual { value: u64 },
    /// The arithmetic intensity is at least this.
    AIGreaterThanEqual { value: Number },
    /// The arithmetic intensity is at most this.
    AILessThanEqual { value: Number },
    /// The workspace suffices: bytes per element of C and of the bias, and the split-K factor. In
    /// rocBLAS and from ROCm 7.1 on, the runtime takes these from the solution.
    WorkspaceCheck {
        #[schemars(transform = Since("2024-10"), transform = Until("rocm-6.4"))]
        #[schemars(transform = required_there)]
        index: Option<u64>,
        #[schemars(transform = Since("2024-10"), transform = Until("rocm-6.4"))]
        #[schemars(transform = required_there)]
        value: Option<[i32; 3]>,
    },
    /// The grid has fewer than 2^32 threads.
    #[schemars(transform = Since("2026"))]
    LaunchLimits,
    /// The grid has at most 2^24 work groups: the tile's M and N, and the split-K factor.
    #[schemars(transform = Since("rocm-6.4"))]
    WorkgroupNumberCheck { index: u64, value: [i32; 3] },
    /// The grid divides into clusters; the shape of one is not held here.
    #[schemars(transform = Since("2026"))]
    ClusterDimCheck,
    /// The synchroniser suffices: the tile's M and N, wave tiles, store batches and threads; from
    /// ROCm 7.1 on, waves instead of threads, and the split-K factor.
    #[schemars(transform = Since("2024-10"))]
    SynchronizerSizeCheck {
        index: u64,
        #[schemars(extend("x-length" = 6, "x-length-until" = {"rocm-6.4": 5}))]
        value: Vec<i32>,
    },
    /// K is long enough to split: the least K of a part, and the split-K factor; or their product.
    GlobalSplitUCheckMinK { value: SizeOrList<[i32; 2]> },
    /// The chiplet count is a power of two that divides the group.
    #[schemars(transform = Since("2024-10"))]
    WorkgroupMappingXCCCheck { value: [i32; 2] },
    /// Offsets into A and B fit 32 bits.
    BufferLoadOffsetLimitCheck { value: LoadExtent },
    /// Offsets into this many columns of C fit 32 bits.
    #[schemars(rename = "BufferLoadOffsetLimitCheck_Beta")]
    #[schemars(transform = Since("2024-10"))]
    BufferLoadOffsetLimitCheckBeta { value: u64 },
    /// Offsets into this many columns of D fit 32 bits.
    BufferStoreOffsetLimitCheck { value: u64 },
    /// C and D have the same strides.
    CDStridesEqual,
    /// C and D have the same leading dimension.
    LDCEqualsLDD,
    /// C and D are the same memory.
    CEqualsD,
    /// The problem has enough tiles for a persistent kernel.
    PersistentKernelCheck,

    /// The problem has this index pattern.
    OperationIdentifierEqual { value: String },
    /// A, B, C, D and the multiplication have these types; in 2026 the multiplication has two, and in
    /// rocBLAS none.
    TypesEqual {
        #[schemars(extend("x-length" = 6, "x-length-until" = {"rocblas": 4, "rocm-7.1": 5}))]
        value: Vec<DataType>,
    },
    /// Whether the problem accumulates in a wider type.
    HighPrecisionAccumulate { value: bool },
    /// f32 inputs are multiplied in this type.
    F32XdlMathOp { value: DataType },
    /// The caller asks that halves be multiplied with the range of bfloat16.
    #[schemars(transform = Until("rocblas"))]
    Fp16AltImpl,
    /// The caller asks that they be rounded for that, and not cut.
    #[schemars(transform = Until("rocblas"))]
    Fp16AltImplRound,
    /// Whether the caller asks for rounding at random.
    #[schemars(transform = Until("rocblas"))]
    StochasticRounding { value: bool },
    /// The caller accepts kernels for this unit: `VALU` or `MFMA`.
    #[schemars(transform = Until("rocblas"))]
    ArithmeticUnitCompatible { value: String },
    /// Beta is 0.
    BetaZero,
    /// Beta is 1.
    BetaOne,
    /// Alpha is `1`, `-1` or `Any`.
    AlphaValue { value: String },
    /// Beta is `1`, `-1` or `Any`.
    BetaValue { value: String },
    /// The problem has no activation, or one that this covers.
    #[schemars(transform = Since("2024-10"))]
    Activation { value: Activation },
    /// An activation chosen at launch is one of these.
    #[schemars(transform = Since("2024-10"))]
    ActivationEnumWhiteList { value: Vec<Activation> },
    /// An activation is computed in this type.
    #[schemars(transform = Since("2024-10"))]
    ActivationComputeType { value: DataType },
    /// Whether the activation's gradient goes unguarded.
    #[schemars(transform = Since("2024-10"))]
    ActivationNoGuard { value: bool },
    /// Whether the problem computes gradients.
    #[schemars(transform = Since("2024-10"))]
    UseGradient { value: bool },
    /// The problem has no bias, or this is not 0.
    #[schemars(transform = Since("2024-10"))]
    UseBias { value: i32 },
    /// A bias has one of these types.
    #[schemars(transform = Since("2024-10"))]
    BiasDataTypeWhiteList { value: Vec<DataType> },
    /// A bias belongs to one of these tensors, from A as 0 to D as 3.
    #[schemars(transform = Since("2024-10"))]
    BiasSrcWhiteList { value: Vec<i32> },
    /// Whether the problem has an auxiliary tensor.
    #[schemars(transform = Since("2024-10"))]
    UseE { value: bool },
    /// Whether the problem asks for the absolute maximum of D.
    #[schemars(transform = Since("2024-10"))]
    AmaxDCheck { value: bool },
    /// A and B are not scaled, or in this way.
    #[schemars(transform = Since("2024-10"))]
    UseScaleAB { value: String },
    /// C and D are not scaled, or this is true.
    #[schemars(transform = Since("2024-10"))]
    UseScaleCD { value: bool },
    /// The problem has no vector of alphas, or one along a dimension in this mask.
    #[schemars(transform = Since("2024-10"))]
    UseScaleAlphaVec { value: i32 },
    /// Whether a batch is one strided buffer.
    StridedBatched { value: bool },
    /// Whether the problem is a group.
    #[schemars(transform = Since("2024-10"))]
    GroupedGemm { value: bool },
    /// Which input is sparse.
    #[schemars(transform = Since("2024-10"))]
    Sparse { value: i32 },
    /// A group's arguments are not in device memory, or this is true.
    #[schemars(transform = Since("2024-10"))]
    SupportDeviceUserArguments { value: bool },
    /// The caller accepts kernels in this language.
    KernelLanguageCompatible { value: String },
    /// Whether the caller asks for repeatable results.
    DeterministicMode { value: bool },
    /// An auxiliary tensor has this type.
    #[schemars(transform = Since("rocm-7.1"))]
    DataTypeE { value: DataType },
    /// Whether the epilogue gates the result and adds a residual.
    #[schemars(transform = Since("2026"))]
    UseGateResidual { value: bool },
    /// A gate has one of these types.
    #[schemars(transform = Since("2026"))]
    GateResidualDataTypeWhiteList { value: Vec<DataType> },
    /// Whether A is stored in the order of the matrix instruction.
    #[schemars(transform = Since("rocm-6.4"))]
    SwizzleTensorA { value: bool },
    /// Whether B is stored in that order.
    #[schemars(transform = Since("rocm-6.4"))]
    SwizzleTensorB { value: bool },
    /// This many elements of A share a scale; 0 without block scales.
    #[schemars(transform = Since("2026"))]
    MXBlockA { value: i32 },
    /// This many elements of B share a scale.
    #[schemars(transform = Since("2026"))]
    MXBlockB { value: i32 },
    /// The block scales of A have this type.
    #[schemars(transform = Since("2026"))]
    DataTypeMXSA { value: DataType },
    /// The block scales of B have this type.
    #[schemars(transform = Since("2026"))]
    DataTypeMXSB { value: DataType },
    /// This many 4-bit integers of A share a scale.
    #[schemars(transform = Since("2026"))]
    ScaleBlockSizeA { value: i32 },
    /// Whether those have a zero point too.
    #[schemars(transform = Since("2026"))]
    ScaleZeroPointA { value: bool },
    /// How 4-bit integers are stored.
    #[schemars(transform = Since("2026"))]
    Int4EncodingA { value: String },
    /// Whether the product is fused with an exchange between devices.
    #[schemars(transform = Since("2026"))]
    FusedGemmA2A { value: bool },
    /// That exchange divides into tiles of this M.
    #[schemars(transform = Since("2026"))]
    FusedA2ATileDivisible { value: u64 },
}

/// A range of sizes.
#[derive(JsonSchema)]
pub(super) struct SizeRange {
    /// The first size above the range.
    max: Option<u64>,
    /// The least size.
    min: Option<u64>,
}

/// How far one work group reads into A and B.
#[derive(JsonSchema)]
pub(super) struct LoadExtent {
    /// Elements that a read of B may reach past the tile.
    ShiftPtrElemB: u64,
    /// Elements that a read of A may reach past the tile.
    ShiftPtrElemA: u64,
    /// Columns of B in a tile.
    DUorMT1: u64,
    /// Columns of A in a tile.
    DUorMT0: u64,
}
