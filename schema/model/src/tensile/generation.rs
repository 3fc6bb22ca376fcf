//! How the code of the kernel is written and scheduled.

use schemars::JsonSchema;

use crate::annotations::{Allowed, Role, WrongType, all_optional};
use crate::values::{Anything, BoolOrInt, Number, Unchecked};

/// How the code of the kernel is written and scheduled.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(super) struct Generation {
    /// How much the kernel raises its priority around multiplications.
    #[schemars(transform = Allowed("0, 1, 2"))]
    #[schemars(extend("default" = 1))]
    AggressivePerfMode: Unchecked<i64>,
    /// The assembly file that stands in for a generated kernel; empty for none.
    #[schemars(extend("default" = ""))]
    CustomKernelName: Unchecked<String>,
    /// Loads the arguments that were not preloaded only after the first loads are issued.
    DelayRemainingArguments: Unchecked<bool>,
    /// Does not retry a failed compare-and-swap; for measuring only.
    #[schemars(extend("default" = 0))]
    DisableAtomicFail: Unchecked<bool>,
    /// Leaves parts of the kernel out; for measuring only.
    #[schemars(transform = Allowed("-18..9"))]
    #[schemars(extend("default" = 0))]
    DisableKernelPieces: Unchecked<i64>,
    /// Never uses a register for two purposes.
    #[schemars(extend("default" = false))]
    DisableVgprOverlapping: Unchecked<bool>,
    /// Writes the main loop twice, once for each LDS buffer.
    #[schemars(extend("default" = true))]
    ExpandPointerSwap: Unchecked<bool>,
    /// Moves the wait for reads of LDS; a negative value is a percentage.
    #[schemars(transform = Allowed("-80, -70, -60, -50, -40, -30, -20, -10, 0, 2, 4, 6, 8, 10, 12, 14, 16"))]
    #[schemars(extend("default" = 0))]
    ExtraLatencyForLR: Unchecked<i64>,
    /// Lets more instructions in between two matrix instructions.
    #[schemars(transform = Allowed("0, 2, 4, 6, 8"))]
    #[schemars(extend("default" = 0))]
    ExtraMiLatencyLeft: Unchecked<i64>,
    /// Loads that are issued for each matrix instruction.
    #[schemars(transform = Allowed("0.01..31.99"))]
    #[schemars(extend("default" = 1))]
    GlobalReadPerMfma: Unchecked<Number>,
    /// The chip's version; the build takes it from the file's header.
    #[schemars(transform = Role::Header)]
    ISA: Anything,
    /// Multiplies by alpha between the stores, instead of before them.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 0))]
    InterleaveAlpha: Unchecked<i64>,
    /// Whether the kernel is generated as assembly or as HIP source.
    #[schemars(extend("enum" = ["Assembly", "Source"]))]
    #[schemars(transform = WrongType::StopsBuild)]
    #[schemars(extend("default" = "Source"))]
    KernelLanguage: String,
    /// Writes to LDS that are issued for each matrix instruction; -1 picks it.
    #[schemars(transform = Allowed("-1, 0.01..31.99"))]
    #[schemars(extend("default" = -1))]
    LocalWritePerMfma: Unchecked<Number>,
    /// Tests the main loop's condition at its end, in a source kernel.
    #[schemars(extend("default" = false))]
    LoopDoWhile: Unchecked<bool>,
    /// Has a loop for the part of K that fills no whole pass.
    #[schemars(extend("default" = true))]
    LoopTail: Unchecked<bool>,
    /// The multiply-add of a kernel without a matrix instruction. `MAC` is the old name of `MAD`.
    #[schemars(extend("enum" = ["MAD", "MAC", "FMA"]))]
    #[schemars(extend("default" = "FMA"))]
    MACInstruction: Unchecked<String>,
    /// Accumulates in ordinary vector registers instead of accumulator registers.
    #[schemars(extend("default" = false))]
    MIArchVgpr: Unchecked<bool>,
    /// A kernel that needs more vector registers is rejected.
    #[schemars(transform = Allowed("0..256"))]
    #[schemars(extend("default" = 256))]
    MaxVgprNumber: Unchecked<i64>,
    /// A kernel that needs fewer vector registers is rejected.
    #[schemars(transform = Allowed("0..255"))]
    #[schemars(extend("default" = 0))]
    MinVgprNumber: Unchecked<i64>,
    /// Keeps the solution whatever the generator has against it.
    #[schemars(extend("default" = false))]
    NoReject: Unchecked<bool>,
    /// Adds a quicker last pass for whole tiles with alpha 1 and beta 0.
    #[schemars(transform = Allowed("0, 1, 2"))]
    #[schemars(extend("default" = 1))]
    OptNoLoadLoop: Unchecked<i64>,
    /// Lets a persistent kernel begin a tile before the last one's stores are done.
    #[schemars(extend("default" = true))]
    OptPreLoopVmcnt: Unchecked<bool>,
    /// The multiplication after which a barrier is put, for measuring; -1 is none.
    #[schemars(transform = Allowed("-1..256"))]
    #[schemars(extend("default" = -1))]
    PerformanceSyncLocation: Unchecked<i64>,
    /// The reads of LDS that the measuring wait leaves pending.
    #[schemars(transform = Allowed("-1..15"))]
    #[schemars(extend("default" = -1))]
    PerformanceWaitCount: Unchecked<i64>,
    /// The multiplication after which a wait is put, for measuring; -1 is none.
    #[schemars(transform = Allowed("-1..256"))]
    #[schemars(extend("default" = -1))]
    PerformanceWaitLocation: Unchecked<i64>,
    /// Loads the next tile's first pass before this tile is stored.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 0))]
    PrefetchAcrossPersistent: Unchecked<i64>,
    /// Whether those loads are issued before the last pass or within it.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 0))]
    PrefetchAcrossPersistentMode: Unchecked<i64>,
    /// Passes by which loads run ahead.
    #[schemars(transform = Allowed("0, 1, 2"))]
    #[schemars(extend("default" = 1))]
    PrefetchGlobalRead: Unchecked<i64>,
    /// Steps by which reads of LDS run ahead.
    #[schemars(transform = Allowed("0..128"))]
    #[schemars(extend("default" = 1))]
    PrefetchLocalRead: Unchecked<i64>,
    /// Has the hardware put the first arguments into registers; -1 does so where it can.
    #[schemars(transform = Allowed("-1, 0, 1"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 0))]
    PreloadKernelArguments: BoolOrInt,
    /// Takes a prepared kernel of the same name, if there is one.
    #[schemars(extend("default" = false))]
    ReplacementKernel: Unchecked<bool>,
    /// Spreads loads over the main loop.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 1))]
    ScheduleGlobalRead: Unchecked<i64>,
    /// The way in which instructions are ordered within a pass.
    #[schemars(transform = Allowed("0..3"))]
    #[schemars(extend("default" = 1))]
    ScheduleIterAlg: Unchecked<i64>,
    /// Spreads writes to LDS over the main loop.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 1))]
    ScheduleLocalWrite: Unchecked<i64>,
    /// Has no separate last pass, and loads past the end instead.
    #[schemars(extend("default" = false))]
    SuppressNoLoadLoop: Unchecked<bool>,
    /// Counts the main loop in elements of K instead of in passes.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 0))]
    UnrollIncIsDepthU: Unchecked<i64>,
    /// Puts a memory fence between the steps of a source kernel.
    #[schemars(extend("default" = false))]
    UnrollMemFence: Unchecked<bool>,
}
