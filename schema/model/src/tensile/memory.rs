//! How inputs reach the registers, and results leave them.

use schemars::JsonSchema;

use crate::annotations::{Allowed, WrongType, all_optional};
use crate::values::{Anything, BoolOrInt, Unchecked};

/// How inputs reach the registers, and results leave them.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(super) struct Memory {
    /// Prefetches with one LDS buffer instead of two; -1 does so where two do not fit.
    #[schemars(rename = "1LDSBuffer")]
    #[schemars(transform = Allowed("-1, 0, 1"))]
    #[schemars(extend("default" = 0))]
    OneLDSBuffer: Unchecked<i64>,
    /// Adds into C with atomics where beta is 1 and D is C.
    #[schemars(extend("default" = false))]
    AtomicAddC: Unchecked<bool>,
    /// Loads through buffer descriptors, which check bounds, instead of flat addresses.
    #[schemars(extend("default" = true))]
    BufferLoad: Unchecked<bool>,
    /// Stores through buffer descriptors instead of flat addresses.
    #[schemars(extend("default" = true))]
    BufferStore: Unchecked<bool>,
    /// Issues the wide LDS reads of several steps together.
    #[schemars(extend("default" = false))]
    ClusterLocalRead: Unchecked<bool>,
    /// Loads A into LDS without passing through registers.
    #[schemars(extend("default" = false))]
    DirectToLdsA: Unchecked<bool>,
    /// Loads B into LDS without passing through registers.
    #[schemars(extend("default" = false))]
    DirectToLdsB: Unchecked<bool>,
    /// Keeps A in registers, and out of LDS.
    #[schemars(extend("default" = false))]
    DirectToVgprA: Unchecked<bool>,
    /// Keeps B in registers, and out of LDS.
    #[schemars(extend("default" = false))]
    DirectToVgprB: Unchecked<bool>,
    /// How a tile that overhangs the matrix is loaded.
    #[schemars(extend("enum" = ["Branch", "ShiftPtr", "None"]))]
    #[schemars(extend("default" = "Branch"))]
    EdgeType: Unchecked<String>,
    /// Sets the SC1 cache bit on stores; `Auto` leaves it to the chip.
    #[schemars(extend("default" = "Auto"))]
    ForceStoreSC1: Anything,
    /// Allows a last load in which only some threads take part.
    #[schemars(transform = Allowed("0, 1, 2"))]
    #[schemars(extend("default" = 0))]
    FractionalLoad: Unchecked<i64>,
    /// Elements of A in one load; -1 takes `GlobalReadVectorWidth`.
    #[schemars(transform = Allowed("-1, 1..4, 6, 8, 16"))]
    #[schemars(extend("default" = -1))]
    #[schemars(transform = WrongType::FloatThrows)]
    GlobalLoadVectorWidthA: BoolOrInt,
    /// Elements of B in one load; -1 takes `GlobalReadVectorWidth`.
    #[schemars(transform = Allowed("-1, 1..4, 6, 8, 16"))]
    #[schemars(extend("default" = -1))]
    #[schemars(transform = WrongType::FloatThrows)]
    GlobalLoadVectorWidthB: BoolOrInt,
    /// Pairs the loads of A in a source kernel.
    #[schemars(extend("default" = true))]
    GlobalRead2A: Unchecked<bool>,
    /// Pairs the loads of B in a source kernel.
    #[schemars(extend("default" = true))]
    GlobalRead2B: Unchecked<bool>,
    /// Neighbouring threads load neighbouring vectors of A.
    #[schemars(extend("default" = true))]
    GlobalReadCoalesceGroupA: Unchecked<bool>,
    /// Neighbouring threads load neighbouring vectors of B.
    #[schemars(extend("default" = true))]
    GlobalReadCoalesceGroupB: Unchecked<bool>,
    /// A loaded vector of A lies along its contiguous dimension.
    #[schemars(extend("default" = true))]
    GlobalReadCoalesceVectorA: Unchecked<bool>,
    /// A loaded vector of B lies along its contiguous dimension.
    #[schemars(extend("default" = true))]
    GlobalReadCoalesceVectorB: Unchecked<bool>,
    /// Elements in one load of either input; -1 picks it.
    #[schemars(transform = Allowed("-1, 1..4, 6, 8, 16"))]
    #[schemars(extend("default" = -1))]
    #[schemars(transform = WrongType::FloatThrows)]
    GlobalReadVectorWidth: BoolOrInt,
    /// Loads all of a batch of C before it stores any of D.
    #[schemars(extend("default" = false))]
    GroupLoadStore: Unchecked<bool>,
    /// Uses one address for an element of C and of D.
    #[schemars(extend("default" = false))]
    LdcEqualsLdd: Unchecked<bool>,
    /// Bytes of A in LDS between two paddings; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 64, 128, 256, 512, 1024, 2048, 4096"))]
    #[schemars(extend("default" = -1))]
    LdsBlockSizePerPadA: Unchecked<i64>,
    /// Bytes of B in LDS between two paddings; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 64, 128, 256, 512, 1024, 2048, 4096"))]
    #[schemars(extend("default" = -1))]
    LdsBlockSizePerPadB: Unchecked<i64>,
    /// Elements of padding for A in LDS, against bank conflicts; -1 picks it.
    #[schemars(transform = Allowed("-1..127"))]
    #[schemars(extend("default" = -1))]
    LdsPadA: Unchecked<i64>,
    /// Elements of padding for B in LDS, against bank conflicts; -1 picks it.
    #[schemars(transform = Allowed("-1..127"))]
    #[schemars(extend("default" = -1))]
    LdsPadB: Unchecked<i64>,
    /// Reads two addresses of A from LDS with one instruction.
    #[schemars(extend("default" = true))]
    LocalRead2A: Unchecked<bool>,
    /// Reads two addresses of B from LDS with one instruction.
    #[schemars(extend("default" = true))]
    LocalRead2B: Unchecked<bool>,
    /// Elements in one read of LDS; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2, 4, 8, 16"))]
    #[schemars(extend("default" = -1))]
    LocalReadVectorWidth: Unchecked<i64>,
    /// Writes two addresses of A to LDS with one instruction.
    #[schemars(extend("default" = true))]
    LocalWrite2A: Unchecked<bool>,
    /// Writes two addresses of B to LDS with one instruction.
    #[schemars(extend("default" = true))]
    LocalWrite2B: Unchecked<bool>,
    /// The spelling of cache bits in assembly; empty picks the chip's.
    #[schemars(extend("enum" = ["GLC", "SC0", ""]))]
    #[schemars(extend("default" = ""))]
    MemoryModifierFormat: Unchecked<String>,
    /// The cache bits of accesses to A.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalA: Unchecked<i64>,
    /// The cache bits of accesses to B.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalB: Unchecked<i64>,
    /// The cache bits of accesses to C.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalC: Unchecked<i64>,
    /// The cache bits of accesses to D.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalD: Unchecked<i64>,
    /// Caps the elements that are stored in one batch; 0 sets no cap.
    #[schemars(transform = Allowed("0..255"))]
    #[schemars(extend("default" = 0))]
    NumElementsPerBatchStore: Unchecked<i64>,
    /// A thread's loads along the contiguous dimension of A; -1 takes as many as it can.
    #[schemars(transform = Allowed("-1..64"))]
    #[schemars(extend("default" = 1))]
    NumLoadsCoalescedA: Unchecked<i64>,
    /// A thread's loads along the contiguous dimension of B; -1 takes as many as it can.
    #[schemars(transform = Allowed("-1..64"))]
    #[schemars(extend("default" = 1))]
    NumLoadsCoalescedB: Unchecked<i64>,
    /// Stores the last tile of a persistent kernel during the next one's main loop.
    #[schemars(extend("default" = false))]
    StoreCInUnroll: Unchecked<bool>,
    /// Assumes that the main loop has just the passes that those stores need.
    #[schemars(extend("default" = false))]
    StoreCInUnrollExact: Unchecked<bool>,
    /// Passes between two of those stores.
    #[schemars(transform = Allowed("1..15"))]
    #[schemars(extend("default" = 1))]
    StoreCInUnrollInterval: Unchecked<i64>,
    /// Adds a loop for the stores that a short K left over.
    #[schemars(extend("default" = false))]
    StoreCInUnrollPostLoop: Unchecked<bool>,
    /// Gives the main loop priority over other waves' stores.
    #[schemars(extend("default" = false))]
    StorePriorityOpt: Unchecked<bool>,
    /// Elements in a store after results are reordered through LDS; 0 is off, -1 picks it.
    #[schemars(transform = Allowed("-1..2, 4, 8, 16"))]
    #[schemars(extend("default" = 0))]
    StoreRemapVectorWidth: Unchecked<i64>,
    /// Sleeps this long, and meets at a barrier, between batches of stores.
    #[schemars(transform = Allowed("0..255"))]
    #[schemars(extend("default" = 0))]
    StoreSyncOpt: Unchecked<i64>,
    /// Elements in one store; -1 picks it.
    #[schemars(transform = Allowed("-1, 1..4, 6, 8, 16"))]
    #[schemars(extend("default" = -1))]
    StoreVectorWidth: Unchecked<i64>,
    /// Splits the threads that load A into groups along K.
    #[schemars(transform = Allowed("0, 1, 2, 4"))]
    #[schemars(extend("default" = 0))]
    ThreadSeparateGlobalReadA: Unchecked<i64>,
    /// Splits the threads that load B into groups along K.
    #[schemars(transform = Allowed("0, 1, 2, 4"))]
    #[schemars(extend("default" = 0))]
    ThreadSeparateGlobalReadB: Unchecked<i64>,
    /// Keeps K contiguous in LDS where it is so in memory.
    #[schemars(transform = Allowed("-1, 0, 1"))]
    #[schemars(extend("default" = 0))]
    TransposeLDS: Unchecked<i64>,
    /// Lays A out in LDS with K contiguous.
    #[schemars(extend("default" = false))]
    UnrollMajorLDSA: Unchecked<bool>,
    /// Lays B out in LDS with K contiguous.
    #[schemars(extend("default" = false))]
    UnrollMajorLDSB: Unchecked<bool>,
    /// Tracks the end of an input in 64 bits.
    #[schemars(extend("default" = 1))]
    Use64bShadowLimit: Unchecked<bool>,
    /// Puts the offsets of loads into the instructions; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 1"))]
    #[schemars(extend("default" = 0))]
    UseInstOffsetForGRO: Unchecked<i64>,
    /// Keeps the offsets of loads in scalar registers; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 1"))]
    #[schemars(extend("default" = -1))]
    UseSgprForGRO: Unchecked<i64>,
    /// Elements in one atomic operation; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2"))]
    #[schemars(extend("default" = -1))]
    VectorAtomicWidth: Unchecked<i64>,
    /// Whether results are stored as vectors; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 1"))]
    #[schemars(extend("default" = -1))]
    VectorStore: Unchecked<i64>,
    /// Neighbouring outputs of one thread; -1 picks it.
    #[schemars(transform = Allowed("-1, 1..4, 6, 8, 16"))]
    #[schemars(extend("default" = -1))]
    VectorWidth: Unchecked<i64>,
    /// The same along dimension 1; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2, 4, 8, 16"))]
    #[schemars(extend("default" = -1))]
    VectorWidthB: Unchecked<i64>,
    /// Spends registers on packing narrow elements that come from LDS.
    #[schemars(extend("default" = false))]
    VgprForLocalReadPacking: Unchecked<bool>,
    /// Gives each wave a block of A of its own to load.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 0))]
    WaveSeparateGlobalReadA: Unchecked<i64>,
    /// Gives each wave a block of B of its own to load.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 0))]
    WaveSeparateGlobalReadB: Unchecked<i64>,
}
