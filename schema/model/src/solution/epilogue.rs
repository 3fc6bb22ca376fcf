//! What happens after the main loop: the activation and the stores.

use schemars::JsonSchema;

use crate::annotations::{Allowed, WrongType, all_optional};
use crate::formats::Since;

/// What happens after the main loop: the activation and the stores.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct Epilogue {
    /// Uses the alternative form of the activation.
    #[schemars(extend("default" = false))]
    ActivationAlt: bool,
    /// Calls the activation as a function instead of inlining it.
    #[schemars(extend("default" = true))]
    ActivationFuncCall: bool,
    /// Applies the activation inside the GEMM kernel.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("enum" = [true], "default" = true))]
    ActivationFused: bool,
    /// Writes global memory with buffer instructions, whose offsets have 32 bits.
    #[schemars(extend("default" = true))]
    BufferStore: bool,
    /// Writes the store phase as a loop, for smaller code.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    CompactLoopStore: bool,
    /// Groups the loads of C with the stores of D.
    #[schemars(extend("default" = false))]
    GroupLoadStore: bool,
    /// Interleaves the multiplication by alpha with the stores.
    #[schemars(transform = Allowed("0..2"))]
    #[schemars(extend("default" = 0))]
    InterleaveAlpha: i64,
    /// Elements that a thread stores in one batch; 0 sets no limit.
    #[schemars(transform = Allowed("-1..255"))]
    #[schemars(extend("default" = 0))]
    NumElementsPerBatchStore: i64,
    /// Begins the stores inside the last iteration.
    #[schemars(extend("default" = true), transform = Since("2026"))]
    PostLoopStoreInNll: bool,
    /// Swaps the operands of the matrix instruction, for wider stores.
    #[schemars(extend("default" = false))]
    SourceSwap: bool,
    /// Lowers a wave's priority while it stores.
    #[schemars(extend("default" = false))]
    StorePriorityOpt: bool,
    /// Width of stores rearranged through LDS; 0 is off.
    #[schemars(transform = Allowed("-1, 0, 1, 2, 4, 8"))]
    #[schemars(extend("default" = 0))]
    StoreRemapVectorWidth: i64,
    /// Waits and barriers between batches of stores.
    #[schemars(transform = Allowed("0..255"))]
    #[schemars(extend("default" = 0))]
    StoreSyncOpt: i64,
    /// Elements in one store; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2, 3, 4, 6, 8"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = -1))]
    StoreVectorWidth: i64,
    /// Stores vectors instead of single elements; -1 decides.
    #[schemars(transform = Allowed("-1..1"))]
    #[schemars(extend("default" = -1))]
    VectorStore: i64,
}
