//! The parameters that a name may list.

use std::sync::LazyLock;

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::{Field, Keys};

use crate::builder::Runtime;

/// When a parameter appears in a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Listed {
    IfItVaries,
    /// Whenever the solution has a value for it.
    Always,
    /// A launch setting: in every solution's name, and in no kernel's.
    InSolutionName,
}

pub(super) struct Candidate {
    pub field: usize,
    pub letters: String,
    pub listed: Listed,
}

const LAUNCH_SETTINGS: &str = "GlobalSplitU GlobalSplitUCoalesced \
    GlobalSplitUWorkGroupMappingRoundRobin StaggerU StaggerUMapping StaggerUStride \
    WorkGroupMapping WorkGroupMappingXCC WorkGroupMappingXCCGroup";

/// What every name of 2026 lists. A `*` stands for any ending.
const FIXED: &str = "1LDSBuffer ActivationFuncCall AdaptiveGemm* AssertFree0ElementMultiple \
    AssertFree1ElementMultiple AssertSummationElementMultiple BufferLoad BufferStore ClusterDim \
    ClusterLocalRead CompactLoopStore ConvertAfterDS DirectToLdsA DirectToLdsB DirectToLdsMetadata \
    DirectToVgprA DirectToVgprB DirectToVgprMXSA DirectToVgprMXSB DirectToVgprSparseMetadata \
    DtlPlusLdsBuf ExpandPointerSwap ExtraLatencyForLR ExtraMiLatencyLeft ForceDisableShadowInit \
    GlobalReadPerMfma GlobalReadVectorWidthA GlobalReadVectorWidthB GlobalSplitUAlgorithm \
    GroupLoadStore HalfPLR ISA InitCIterWmma InnerUnroll Kernel LDSSegmentInterleave LDSTrInst \
    LdsBlockSizePerPadA LdsBlockSizePerPadB LdsBlockSizePerPadM* LdsPad* LocalReadVectorWidth \
    LocalWritePerMfma MIArchVgpr MIWaveTile MXLoadInst MXScaleFormat MaxOccupancy MinGRIncPerMfma \
    NonTemporal* NonVolatile* NumElementsPerBatchStore NumLoadsCoalescedA NumLoadsCoalescedB \
    OptNoLoadLoop PersistentXCCMapping PrefetchAcrossPersistent PrefetchGL2 PrefetchGlobalRead* \
    PrefetchLocalRead PreloadKernArgs ReuseAcrossPersistent ScheduleGROverBarrier ScheduleIterAlg \
    SourceSwap SpaceFillingAlgo StorePriorityOpt StoreRemapVectorWidth StoreSyncOpt \
    StoreVectorWidth StreamKFixupTreeReduction SuppressNoLoadLoop SwInstructionPrefetch \
    SwapGlobalReadOrder TDMFuse TDMInst TDMIterateMode TDMLoadWaveSync TDMPlusLdsBuf TDMSplit \
    TailloopInNll TemporalHint* ThreadTile TileProcessingStrategy TransposeLDS* \
    UnrollLoopSwapGlobalReadOrder Use64bShadowLimit* UseDualFMAC UseInstOffsetForGRO UsePLRPack \
    UseSgprForGRO UseSubtileImpl VectorStore VectorWidthA VectorWidthB WaveSeparateGlobalReadA \
    WaveSeparateGlobalReadB WavefrontSize WorkAssignment WorkGroup WorkGroupMappingXCC \
    WorkQueueStealing";

/// In the order in which a name has them.
pub(super) fn of(runtime: Runtime) -> &'static [Candidate] {
    static OF_2024_10: LazyLock<Vec<Candidate>> = LazyLock::new(|| collect(in_2024_10));
    static OF_2026: LazyLock<Vec<Candidate>> = LazyLock::new(|| collect(in_2026));
    match runtime {
        Runtime::V2024_10 => &OF_2024_10,
        Runtime::V2026 => &OF_2026,
    }
}

fn in_2024_10(field: &Field) -> Option<Listed> {
    match field.name {
        "Kernel" | "MIWaveTile" | "ThreadTile" => Some(Listed::Always),
        "CustomKernelName" | "DepthU" | "MatrixInstruction" | "WaveSeparateGlobalReadMetadata" => {
            None
        }
        name if is_among(LAUNCH_SETTINGS, name) => Some(Listed::InSolutionName),
        name => (field.default_2024_10.is_some() || name == "ISA").then_some(Listed::IfItVaries),
    }
}

fn in_2026(field: &Field) -> Option<Listed> {
    match field.name {
        name if is_among(FIXED, name) => Some(Listed::Always),
        name => is_among(LAUNCH_SETTINGS, name).then_some(Listed::InSolutionName),
    }
}

fn is_among(patterns: &str, name: &str) -> bool {
    let matches = |pattern: &str| {
        pattern
            .strip_suffix('*')
            .map_or(pattern == name, |start| name.starts_with(start))
    };
    patterns.split(' ').any(matches)
}

fn collect(listed: fn(&Field) -> Option<Listed>) -> Vec<Candidate> {
    let candidate = |(index, field): (usize, &Field)| {
        Some(Candidate {
            field: index,
            letters: super::capitals(field.name).collect(),
            listed: listed(field)?,
        })
    };
    Solution::scope()
        .fields
        .iter()
        .enumerate()
        .filter_map(candidate)
        .collect()
}
