//! How a kernel moves data: global reads, LDS and cache hints.

use schemars::JsonSchema;

use crate::annotations::{Allowed, WrongType, all_optional};
use crate::formats::Since;
use crate::values::Unchecked;

/// How a kernel moves data: global reads, LDS and cache hints.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct Memory {
    /// Keeps one LDS buffer although global reads are prefetched; -1 decides by LDS size.
    #[schemars(rename = "1LDSBuffer")]
    #[schemars(transform = Allowed("-1..1"))]
    #[schemars(extend("default" = 0))]
    OneLDSBuffer: i64,
    /// Reads global memory with buffer instructions, whose offsets have 32 bits.
    #[schemars(extend("default" = true))]
    BufferLoad: bool,
    /// Converts mixed-precision inputs after the LDS read, not before the write.
    #[schemars(extend("default" = false))]
    ConvertAfterDS: bool,
    /// Loads straight into LDS: 1 both inputs, 2 only A, 3 only B.
    #[schemars(transform = Allowed("0..3"))]
    #[schemars(extend("default" = 0))]
    DirectToLds: i64,
    /// Loads the sparsity metadata straight into LDS.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 1))]
    #[schemars(transform = Since("2026"))]
    DirectToLdsMetadata: i64,
    /// Loads A straight into registers, bypassing LDS.
    #[schemars(transform = WrongType::ThrowsSince("2026"))]
    #[schemars(extend("default" = false))]
    DirectToVgprA: bool,
    /// Loads B straight into registers, bypassing LDS.
    #[schemars(transform = WrongType::ThrowsSince("2026"))]
    #[schemars(extend("default" = false))]
    DirectToVgprB: bool,
    /// Loads A's block scales straight into registers, bypassing LDS.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    DirectToVgprMXSA: bool,
    /// Loads B's block scales straight into registers, bypassing LDS.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    DirectToVgprMXSB: bool,
    /// Loads the sparsity metadata straight into registers, bypassing LDS.
    #[schemars(extend("default" = false))]
    DirectToVgprSparseMetadata: bool,
    /// Adds an LDS buffer for DirectToLds; -1 decides.
    #[schemars(transform = Allowed("-1..1"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    DtlPlusLdsBuf: i64,
    /// Elements of A in one global read; negative values pick it.
    #[schemars(transform = Allowed("-2, -1, 1, 2, 3, 4, 6, 8, 16, 32"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = -1))]
    GlobalReadVectorWidthA: i64,
    /// Elements of B in one global read; negative values pick it.
    #[schemars(transform = Allowed("-2, -1, 1, 2, 3, 4, 6, 8, 16, 32"))]
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = -1))]
    GlobalReadVectorWidthB: i64,
    /// With LDSSegmentInterleave, has odd waves read B's two halves in the opposite order.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    LDSSegmentBRotate: i64,
    /// Spreads an input over two 64 KiB segments of LDS, so that the read ports do not collide; -1
    /// decides.
    #[schemars(transform = Allowed("-1..1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    LDSSegmentInterleave: i64,
    /// Reads LDS with the transposing instructions.
    #[schemars(extend("default" = false), transform = Since("rocm-7.1"))]
    LDSTrInst: bool,
    /// Reorders accumulators before the stores, which allows a VectorWidthA above 1 with
    /// transposing LDS reads; 2 pipelines it.
    #[schemars(transform = Allowed("0..2"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    LDSTrStoreShuffle: i64,
    /// Bytes of A in LDS between two pads; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 16, 32, 64, 96, 128..2048/64, 2176..4096/128, 4352..5632/256, 6144..8192/512"))]
    #[schemars(extend("default" = -1))]
    LdsBlockSizePerPadA: i64,
    /// Bytes of B in LDS between two pads; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 16, 32, 64, 96, 128..2048/64, 2176..4096/128, 4352..5632/256, 6144..8192/512"))]
    #[schemars(extend("default" = -1))]
    LdsBlockSizePerPadB: i64,
    /// Bytes of A's block scales in LDS between two pads; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 64, 128, 256, 512, 1024, 2048"))]
    #[schemars(extend("default" = -1), transform = Since("2026"))]
    LdsBlockSizePerPadMXSA: i64,
    /// Bytes of B's block scales in LDS between two pads; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 64, 128, 256, 512, 1024, 2048"))]
    #[schemars(extend("default" = -1), transform = Since("2026"))]
    LdsBlockSizePerPadMXSB: i64,
    /// Bytes of the sparsity metadata in LDS between two pads; -1 picks it.
    #[schemars(transform = Allowed("-1, 0, 64, 128, 256, 512, 1024, 2048"))]
    #[schemars(extend("default" = -1, "x-default-until" = {"rocm-7.1": 0}))]
    LdsBlockSizePerPadMetadata: i64,
    /// Elements of padding for A in LDS, against bank conflicts; -1 picks it.
    #[schemars(transform = Allowed("-1..4, 8, 16, 32, 48, 64"))]
    #[schemars(extend("default" = -1))]
    LdsPadA: i64,
    /// Elements of padding for B in LDS, against bank conflicts; -1 picks it.
    #[schemars(transform = Allowed("-1..4, 8, 16, 32, 48, 64"))]
    #[schemars(extend("default" = -1))]
    LdsPadB: i64,
    /// Elements of padding for A's block scales in LDS, against bank conflicts; -1 picks it.
    #[schemars(transform = Allowed("-1..4, 8, 16, 32, 48, 64"))]
    #[schemars(extend("default" = -1), transform = Since("2026"))]
    LdsPadMXSA: i64,
    /// Elements of padding for B's block scales in LDS, against bank conflicts; -1 picks it.
    #[schemars(transform = Allowed("-1..4, 8, 16, 32, 48, 64"))]
    #[schemars(extend("default" = -1), transform = Since("2026"))]
    LdsPadMXSB: i64,
    /// Elements of padding for the sparsity metadata in LDS, against bank conflicts; -1 picks it.
    #[schemars(transform = Allowed("-1..4, 8"))]
    #[schemars(extend("default" = -1, "x-default-until" = {"rocm-7.1": 0}))]
    LdsPadMetadata: i64,
    /// Elements in one LDS read; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2, 4, 8, 16, 32"))]
    #[schemars(extend("default" = -1))]
    LocalReadVectorWidth: i64,
    /// Elements of A in one LDS read; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2, 4, 8, 16, 32"))]
    #[schemars(extend("default" = -1), transform = Since("2026"))]
    LocalReadVectorWidthA: i64,
    /// Elements of B in one LDS read; -1 picks it.
    #[schemars(transform = Allowed("-1, 1, 2, 4, 8, 16, 32"))]
    #[schemars(extend("default" = -1), transform = Since("2026"))]
    LocalReadVectorWidthB: i64,
    /// The instruction that loads block scales.
    #[schemars(extend("enum" = ["Auto", "TDM", "BufferLoad", "GlobalLoad"]))]
    #[schemars(extend("default" = "Auto"), transform = Since("2026"))]
    MXLoadInst: String,
    /// The memory layout of block scales.
    #[schemars(extend("enum" = ["Auto", "NoSwizzle", "HostPreSwizzle", "InMemorySwizzle", "HostPreSwizzle128x4"]))]
    #[schemars(extend("default" = "Auto"), transform = Since("2026"))]
    MXScaleFormat: String,
    /// Bytes of LDS that the kernel may use; -1 takes the chip's.
    #[schemars(transform = Allowed("-1, 65536, 163840, 327680"))]
    #[schemars(extend("default" = -1), transform = Since("rocm-7.1"))]
    MaxLDS: i64,
    /// Cache-control bits for every tensor; -1 leaves them to the tensors' own keys.
    #[schemars(transform = Allowed("-1..7"))]
    #[schemars(extend("default" = -1))]
    NonTemporal: i64,
    /// Cache-control bits for A.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(transform = WrongType::ThrowsSince("2026"))]
    #[schemars(extend("default" = 0))]
    NonTemporalA: i64,
    /// Cache-control bits for B.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(transform = WrongType::ThrowsSince("2026"))]
    #[schemars(extend("default" = 0))]
    NonTemporalB: i64,
    /// Cache-control bits for C.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalC: i64,
    /// Cache-control bits for D.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalD: i64,
    /// Cache-control bits for E.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalE: i64,
    /// Cache-control bits for the gate.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonTemporalGate: i64,
    /// Cache-control bits for A's block scales.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonTemporalMXSA: i64,
    /// Cache-control bits for B's block scales.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonTemporalMXSB: i64,
    /// Cache-control bits for the sparsity metadata.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalMetadata: i64,
    /// Cache-control bits for the workspace.
    #[schemars(transform = Allowed("0..7"))]
    #[schemars(extend("default" = 0))]
    NonTemporalWS: i64,
    /// The non-volatile bit for every tensor; -1 leaves it to the tensors' own keys.
    #[schemars(transform = Allowed("-1..1"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    NonVolatile: i64,
    /// The non-volatile bit for A.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileA: i64,
    /// The non-volatile bit for B.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileB: i64,
    /// The non-volatile bit for C.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileC: i64,
    /// The non-volatile bit for D.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileD: i64,
    /// The non-volatile bit for E.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileE: i64,
    /// The non-volatile bit for the gate.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileGate: i64,
    /// The non-volatile bit for A's block scales.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileMXSA: i64,
    /// The non-volatile bit for B's block scales.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileMXSB: i64,
    /// The non-volatile bit for the sparsity metadata.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileMetadata: i64,
    /// The non-volatile bit for the workspace.
    #[schemars(transform = Allowed("0, 1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    NonVolatileWS: i64,
    /// Loads of A along its contiguous dimension; -1 takes the most.
    #[schemars(transform = Allowed("-1..64"))]
    #[schemars(extend("default" = 1))]
    NumLoadsCoalescedA: i64,
    /// Loads of B along its contiguous dimension; -1 takes the most.
    #[schemars(transform = Allowed("-1..64"))]
    #[schemars(extend("default" = 1))]
    NumLoadsCoalescedB: i64,
    /// Which inputs and block scales share a descriptor of the tensor data mover; 0 leaves it to
    /// the generator.
    #[schemars(transform = Allowed("0..3"))]
    TDMFuse: i64,
    /// Which inputs the tensor data mover loads: 1 A, 2 B, 3 both.
    #[schemars(transform = Allowed("0..3"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TDMInst: i64,
    /// Which transfers use the tensor data mover's iterate mode; -1 decides.
    #[schemars(transform = Allowed("-1..3"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TDMIterateMode: i64,
    /// Puts a barrier between the tensor data mover's urgent loads and those that can wait.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    TDMLoadWaveSync: bool,
    /// Uses a third LDS buffer with the tensor data mover and PrefetchGlobalRead 2; -1 if it fits.
    #[schemars(transform = Allowed("-1..1"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TDMPlusLdsBuf: i64,
    /// Loads each tile of A and B through the tensor data mover in two halves.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    TDMSplit: bool,
    /// Which tiles of D the tensor data mover stores: 1 those at M's edge, 2 all edge tiles, 3 all.
    #[schemars(transform = Allowed("0..3"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TDMStoreInst: i64,
    /// The temporal cache hint for every tensor; -1 leaves it to the tensors' own keys.
    #[schemars(transform = Allowed("-1..7"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    TemporalHint: i64,
    /// The temporal cache hint for A.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintA: i64,
    /// The temporal cache hint for B.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintB: i64,
    /// The temporal cache hint for C.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintC: i64,
    /// The temporal cache hint for D.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintD: i64,
    /// The temporal cache hint for E.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintE: i64,
    /// The temporal cache hint for the gate.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintGate: i64,
    /// The temporal cache hint for A's block scales.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintMXSA: i64,
    /// The temporal cache hint for B's block scales.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintMXSB: i64,
    /// The temporal cache hint for the sparsity metadata.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintMetadata: i64,
    /// The temporal cache hint for the workspace.
    #[schemars(transform = Allowed("0..7"), extend("default" = 0))]
    #[schemars(transform = Since("2026"))]
    TemporalHintWS: i64,
    /// Which inputs lie in LDS with K contiguous; -1 decides.
    #[schemars(transform = Allowed("-1..2"))]
    #[schemars(extend("default" = -1))]
    TransposeLDS: i64,
    /// Whether the sparsity metadata lies in LDS with K contiguous; -1 decides.
    #[schemars(transform = Allowed("-1..1"), extend("default" = -1))]
    #[schemars(transform = Since("2026"))]
    TransposeLDSMetadata: i64,
    /// Tracks the end of a buffer in 64 bits.
    #[schemars(extend("default" = true))]
    Use64bShadowLimit: bool,
    /// Tracks the end of the block scales in 64 bits.
    #[schemars(extend("default" = false), transform = Since("2026"))]
    Use64bShadowLimitMX: bool,
    /// Puts global read offsets into the instructions; -1 decides.
    #[schemars(transform = Allowed("-1..1"))]
    #[schemars(extend("default" = 0))]
    UseInstOffsetForGRO: i64,
    /// Keeps global read offsets in scalar registers; -1 decides.
    #[schemars(transform = Allowed("-1..1"))]
    #[schemars(extend("default" = -1))]
    UseSgprForGRO: i64,
    /// How the reads of A are divided among the waves.
    #[schemars(transform = Allowed("0..2"))]
    #[schemars(extend("default" = 0))]
    WaveSeparateGlobalReadA: i64,
    /// How the reads of B are divided among the waves.
    #[schemars(transform = Allowed("0..2"))]
    #[schemars(extend("default" = 0))]
    WaveSeparateGlobalReadB: i64,
    /// How the reads of the sparsity metadata are divided among the waves.
    #[schemars(extend("default" = 0))]
    WaveSeparateGlobalReadMetadata: Unchecked<i64>,
}
