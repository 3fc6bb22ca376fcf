//! Which code is generated, and how its main loop is scheduled.

use schemars::JsonSchema;

use crate::annotations::{Allowed, Role, WrongType, all_optional};
use crate::formats::Since;
use crate::kernel::CustomKernel;
use crate::values::{Anything, BoolOrInt, Number, Unchecked};

/// Which code is generated, and how its main loop is scheduled.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct Generation {
    /// Groups LDS reads, with registers for a whole unrolled iteration.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 1))]
    ClusterLocalRead: i64,
    /// How to launch a hand-written kernel.
    CustomKernel: CustomKernel,
    /// File stem of the hand-written kernel to use; empty for a generated one.
    #[schemars(extend("default" = ""))]
    CustomKernelName: Unchecked<String>,
    /// Unrolls the main loop twice so that LDS pointers need no swap.
    #[schemars(extend("default" = true))]
    ExpandPointerSwap: bool,
    /// Latency added when the scheduler counts matrix instructions between an LDS read and its
    /// wait.
    #[schemars(transform = Allowed("-80..-10/10, 0..16/2"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    ExtraLatencyForLR: i64,
    /// Cycles added to the scheduler's room after a matrix instruction.
    #[schemars(transform = Allowed("-1..4, 6, 8"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    ExtraMiLatencyLeft: i64,
    /// Keeps set-up work out of the shadow of the first global reads.
    #[schemars(extend("default" = false))]
    ForceDisableShadowInit: bool,
    /// Global reads issued for each matrix instruction.
    #[schemars(transform = Allowed("0.01..31.99/0.01"))]
    #[schemars(extend("default" = 1.0))]
    GlobalReadPerMfma: f64,
    /// Prefetches half of an iteration's LDS reads, to save registers: 1 for A, 2 for B, 3 for
    /// both.
    #[schemars(transform = Allowed("0..3"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    HalfPLR: i64,
    /// Target as major, minor and step; the build takes it from the file's header.
    #[schemars(transform = Role::Header)]
    ISA: Unchecked<Vec<i64>>,
    /// Starts the accumulators with a matrix instruction whose C is zero, instead of clearing them;
    /// -1 decides.
    #[schemars(transform = Allowed("-1..1"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    InitCIterWmma: i64,
    /// Steps of K between two rounds of LDS reads.
    #[schemars(transform = Allowed("1, 2, 4, 8, 16, 32, 64"))]
    #[schemars(extend("default" = 1))]
    InnerUnroll: i64,
    /// The language that the kernel is generated in.
    #[schemars(extend("enum" = ["Assembly"]))]
    #[schemars(extend("default" = "Assembly"))]
    KernelLanguage: String,
    /// LDS writes issued for each matrix instruction; -1 picks it.
    #[schemars(transform = Allowed("0.01..31.99/0.01, -1"))]
    #[schemars(extend("default" = -1))]
    LocalWritePerMfma: Number,
    /// Keeps accumulators in ordinary vector registers.
    #[schemars(extend("default" = false))]
    MIArchVgpr: bool,
    /// The algorithm for division by multiplication.
    #[schemars(transform = Allowed("0..2"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 2))]
    MagicDivAlg: i64,
    /// Fewest address increments scheduled for each matrix instruction.
    #[schemars(transform = Allowed("-1, 1..9"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    MinGRIncPerMfma: i64,
    /// Skips the generator's checks that would reject the solution.
    #[schemars(extend("default" = false))]
    NoReject: bool,
    /// Generates a fast last iteration for alpha 1, beta 0 and whole tiles.
    #[schemars(transform = Allowed("0..2"))]
    #[schemars(extend("default" = 1))]
    OptNoLoadLoop: i64,
    /// Issues the next tile's first global reads during a persistent kernel's last iteration.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    PrefetchAcrossPersistent: i64,
    /// Iterations by which prefetches into the L2 cache run ahead of PrefetchGlobalRead.
    #[schemars(transform = Allowed("0..2"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    PrefetchGL2: i64,
    /// Keeps the step between L2 prefetch addresses in 64 bits.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    PrefetchGL2Inc64Bit: bool,
    /// Addresses L2 prefetches from scalar registers.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    PrefetchGL2SAddr: bool,
    /// Iterations by which global reads run ahead.
    #[schemars(transform = Allowed("0..16"))]
    #[schemars(extend("default" = 1))]
    PrefetchGlobalRead: i64,
    /// Iterations by which global reads of A run ahead.
    #[schemars(transform = Allowed("-1..16"))]
    PrefetchGlobalReadA: i64,
    /// Iterations by which global reads of B run ahead.
    #[schemars(transform = Allowed("-1..16"))]
    PrefetchGlobalReadB: i64,
    /// Steps by which LDS reads run ahead.
    #[schemars(transform = Allowed("0..128"))]
    #[schemars(extend("default" = 1))]
    PrefetchLocalRead: i64,
    /// Has the first kernel arguments preloaded into scalar registers.
    #[schemars(extend("default" = true))]
    PreloadKernArgs: bool,
    /// Lets global reads be scheduled past the barrier; -1 decides.
    #[schemars(transform = Allowed("-1..1"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    ScheduleGROverBarrier: i64,
    /// Spreads global reads over the main loop.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 1))]
    ScheduleGlobalRead: i64,
    /// The algorithm that schedules the main loop.
    #[schemars(transform = Allowed("0..4"))]
    #[schemars(extend("default" = 3))]
    ScheduleIterAlg: i64,
    /// Spreads LDS writes over the main loop.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 1))]
    ScheduleLocalWrite: i64,
    /// Which input is 2:4 sparse: 1 A, 2 B.
    #[schemars(transform = Allowed("0..2"))]
    Sparse: i64,
    /// Settings of the StinkyTofu assembly optimiser.
    StinkyTofuParameters: Anything,
    /// Register allocation by the StinkyTofu optimiser: a level or a configuration.
    #[schemars(extend("default" = 0), transform = Since("2026"))]
    StinkyTofuRegisterAllocation: Anything,
    /// Leaves out the separate last iteration.
    #[schemars(extend("default" = false))]
    SuppressNoLoadLoop: bool,
    /// Prefetch of instructions: 0 off, 1 relative, 2 absolute, -1 decides; true means 1 and false
    /// 0.
    #[schemars(transform = Allowed("-1..2"), extend("default" = 1))]
    #[schemars(transform = Since("2026"))]
    SwInstructionPrefetch: BoolOrInt,
    /// Reads B before A.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    SwapGlobalReadOrder: i64,
    /// Handles the remainder of K inside the last iteration.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    TailloopInNll: bool,
    /// Alternates the order of A's and B's reads between iterations.
    #[schemars(transform = Allowed("0, 1"))]
    #[schemars(extend("default" = 0))]
    UnrollLoopSwapGlobalReadOrder: i64,
    /// Uses a hand-written schedule for the main loop; -1 where there is one.
    #[schemars(transform = Allowed("-1..1"))]
    #[schemars(transform = WrongType::ThrowsSince("2026"))]
    #[schemars(extend("default" = -1, "x-default-until" = {"rocm-7.1": 1}))]
    #[schemars(transform = Since("rocm-7.1"))]
    UseCustomMainLoopSchedule: i64,
    /// Pairs multiply-adds into dual-issue instructions.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    UseDualFMAC: bool,
    /// Prefetches the packing code of emulated xf32 along with the LDS reads.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    UsePLRPack: i64,
    /// Schedules an MX fp4 kernel for gfx950 by sub-tiles.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    UseSubtileImpl: bool,
}
