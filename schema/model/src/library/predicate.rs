//! Conditions on a device or a problem.

use schemars::JsonSchema;

use super::names::{Activation, DataType};
use crate::values::Number;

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

    /// Always holds; marks a table of exact sizes.
    EqualityMatching,
    /// Always holds; marks solutions without a table.
    FreeSizeMatching,
    /// The caller asks for efficiency per compute unit, or the problem is small.
    CUEfficiency,
    /// The caller asks for experimental solutions.
    Experimental,

    /// M is a multiple of this.
    Free0SizeMultiple { index: u64, value: u64 },
    /// N is a multiple of this.
    Free1SizeMultiple { index: u64, value: u64 },
    /// K is a multiple of this.
    BoundSizeMultiple { index: i64, value: u64 },
    /// The batch count is this.
    BatchSizeEqual { index: u64, value: u64 },
    /// M is at least this.
    LeadingFree0SizesGreaterOrEqual { value: u64 },
    /// N is at least this.
    LeadingFree1SizesGreaterOrEqual { value: u64 },
    /// The arithmetic intensity is at least this.
    AIGreaterThanEqual { value: Number },
    /// The arithmetic intensity is at most this.
    AILessThanEqual { value: Number },
    /// The workspace suffices: bytes per element of C and of the bias, and the split-K factor.
    WorkspaceCheck { index: u64, value: [i32; 3] },
    /// The synchroniser suffices: the tile's M and N, wave tiles, store batches and threads.
    SynchronizerSizeCheck { index: u64, value: [i32; 5] },
    /// K is long enough to split: the least K of a part, and the split-K factor.
    GlobalSplitUCheckMinK { value: [i32; 2] },
    /// The chiplet count is a power of two that divides the group.
    WorkgroupMappingXCCCheck { value: [i32; 2] },
    /// Offsets into A and B fit 32 bits.
    BufferLoadOffsetLimitCheck { value: LoadExtent },
    /// Offsets into this many columns of C fit 32 bits.
    #[schemars(rename = "BufferLoadOffsetLimitCheck_Beta")]
    BufferLoadOffsetLimitCheckBeta { value: u64 },
    /// Offsets into this many columns of D fit 32 bits.
    BufferStoreOffsetLimitCheck { value: u64 },
    /// C and D have the same strides.
    CDStridesEqual,

    /// The problem has this index pattern.
    OperationIdentifierEqual { value: String },
    /// A, B, C, D and the multiplication have these types.
    TypesEqual { value: [DataType; 5] },
    /// Whether the problem accumulates in a wider type.
    HighPrecisionAccumulate { value: bool },
    /// f32 inputs are multiplied in this type.
    F32XdlMathOp { value: DataType },
    /// Beta is 0.
    BetaZero,
    /// The problem has no activation, or one that this covers.
    Activation { value: Activation },
    /// An activation chosen at launch is one of these.
    ActivationEnumWhiteList { value: Vec<Activation> },
    /// An activation is computed in this type.
    ActivationComputeType { value: DataType },
    /// Whether the activation's gradient goes unguarded.
    ActivationNoGuard { value: bool },
    /// Whether the problem computes gradients.
    UseGradient { value: bool },
    /// The problem has no bias, or this is not 0.
    UseBias { value: i32 },
    /// A bias has one of these types.
    BiasDataTypeWhiteList { value: Vec<DataType> },
    /// A bias belongs to one of these tensors, from A as 0 to D as 3.
    BiasSrcWhiteList { value: Vec<i32> },
    /// Whether the problem has an auxiliary tensor.
    UseE { value: bool },
    /// Whether the problem asks for the absolute maximum of D.
    AmaxDCheck { value: bool },
    /// A and B are not scaled, or in this way.
    UseScaleAB { value: String },
    /// C and D are not scaled, or this is true.
    UseScaleCD { value: bool },
    /// The problem has no vector of alphas, or one along a dimension in this mask.
    UseScaleAlphaVec { value: i32 },
    /// Whether a batch is one strided buffer.
    StridedBatched { value: bool },
    /// Whether the problem is a group.
    GroupedGemm { value: bool },
    /// Which input is sparse.
    Sparse { value: i32 },
    /// A group's arguments are not in device memory, or this is true.
    SupportDeviceUserArguments { value: bool },
    /// The caller accepts kernels in this language.
    KernelLanguageCompatible { value: String },
    /// Whether the caller asks for repeatable results.
    DeterministicMode { value: bool },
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
