//! The table of formats. Which keys and names each has is said in the model.

use crate::hosts::{self, Host};

/// The program that wrote a library, and whose loader reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// That of hipBLASLt and hipSPARSELt.
    TensileLite,
    /// That of rocBLAS.
    Tensile,
}

/// Which parameters a kernel's name lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// Those that vary anywhere in the build.
    WhatVaries,
    /// Always the same. A `*` in this list stands for any ending.
    Fixed(&'static str),
}

/// The file that leads from an index to its lazy file. With one, each lazy file holds one run of
/// indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    /// There is none.
    None,
    /// One serves all architectures of a folder, so they must come from one build.
    Shared,
    /// Each architecture has its own.
    ForEachArchitecture,
}

/// What the synchroniser of a split-K kernel is sized by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Synchronizer {
    /// Threads.
    Threads,
    /// Waves and the split-K factor.
    Waves,
    /// As `Waves`, and each store counts even where stores are not batched.
    Stores,
}

/// How one release's builder and loader behave.
#[derive(Debug)]
#[non_exhaustive]
pub struct Traits {
    /// Its name after `--runtime`.
    pub name: &'static str,
    /// When it was current, in words.
    pub period: &'static str,
    /// Its family.
    pub family: Family,
    /// The major number of its logic's `MinimumRequiredVersion`.
    pub logic_version: u32,

    /// Each target's files lie in a folder of its name, and a first stepping is a target.
    pub has_target_folders: bool,
    /// The loader reads `.dat.zlib`.
    pub compresses: bool,
    /// Its Mapping.
    pub mapping: Mapping,
    /// The program around its loader, unless only the loader is known.
    pub host: Option<&'static Host>,
    /// That program opens no master of another layout than the lazy one.
    pub opens_only_lazy_masters: bool,
    /// The loader holds a matrix instruction in four numbers, and refuses more.
    pub bounds_matrix_instructions: bool,
    /// The runtime takes it for granted that a solution's hardware predicate is `AMDGPU`.
    pub assumes_gpu_predicates: bool,
    /// The search of an Equality table looks whether it has any row, instead of crashing.
    pub survives_empty_tables: bool,
    /// The builder leaves out folders named `Experimental`.
    pub skips_experimental_folders: bool,
    /// Of two lazy files for one place in the tree, the builder drops the second in silence.
    pub drops_shadowed_files: bool,

    /// The builder reads `DefaultSolution`, and a dict that names its table's search as its type.
    pub reads_default_solution: bool,
    /// FNUZ and OCP floats of 8 bits have names and numbers of their own.
    pub splits_fp8_names: bool,
    /// A bias may be a float of 8 bits unless the logic lists its types.
    pub has_fp8_biases: bool,
    /// The activations that `hipblaslt_all` stands for.
    pub offered_activations: &'static [&'static str],

    /// The builder derives each stored solution anew, instead of trusting what is stored.
    pub rederives_solutions: bool,
    /// Deriving leaves `PrefetchLocalRead` alone in a kernel without a matrix instruction.
    pub keeps_prefetch_without_matrix: bool,
    /// Deriving raises a stagger's stride to one pass of the main loop, instead of giving up.
    pub raises_short_staggers: bool,
    /// Deriving lets a kernel that reads straight into registers take only whole passes, where its
    /// tail loop is wrong.
    pub limits_direct_reads: bool,
    /// An input that is loaded straight into LDS may be padded there.
    pub pads_direct_loads: bool,
    /// Deriving takes the caller's split-K factor from every Stream-K kernel.
    pub keeps_split_from_stream_k: bool,
    /// The patch number of hipcc only decides on preloaded arguments within its version 6.
    pub knows_later_hipcc: bool,
    /// Wherever the loader uses a `CUOccupancy` below 1, it takes 1.
    pub clamps_occupancy: bool,
    /// A custom kernel may give `MatrixInstruction` as nine numbers.
    pub expands_kernel_instructions: bool,
    /// Assertions that map the index of a size or of a stride to a value become predicates.
    pub asserts_by_index: bool,
    /// A kernel for a swizzled input takes only whole passes and tiles of it.
    pub limits_swizzled_sizes: bool,
    /// Its synchroniser.
    pub synchronizer: Synchronizer,
    /// The values of `StreamK` that the loader can launch.
    pub stream_k_modes: &'static [i64],
    /// The only chips on which the runtime can weigh a Stream-K solution, if it needs a model of them.
    pub stream_k_chips: Option<&'static [&'static str]>,

    /// Which parameters a kernel's name lists.
    pub naming: Naming,
    /// An underscore stands before each part of a problem type's name.
    pub separates_name_parts: bool,
    /// Grouped problems with arguments on the device have kernels of their own.
    pub names_grouped_kernels: bool,

    /// A grid's cells are divided by batch count, and a batch is only folded after a first search.
    /// In a cell, the least difference in K wins, and the last of equals.
    pub grids_by_batch: bool,
    /// Each row of an override file is read by a header above it, and of two for one problem the first
    /// wins. Otherwise rows are read by position, and the last wins.
    pub heads_override_rows: bool,
}

/// The format of the library of gemmsmith's own kernels.
pub(crate) const OF_OWN_KERNELS: &str = "2024-10";

/// Oldest first. TensileLite is a fork of Tensile, so that counts as older than all its releases.
pub(crate) const FORMATS: &[Traits] = &[ROCBLAS, OCTOBER_2024, ROCM_6_4, ROCM_7_1, YEAR_2026];

const ROCBLAS: Traits = Traits {
    name: "rocblas",
    period: "rocBLAS",
    family: Family::Tensile,
    host: Some(&hosts::ROCBLAS),
    has_fp8_biases: false,
    offered_activations: &["None"],
    asserts_by_index: true,
    ..OCTOBER_2024
};

const OCTOBER_2024: Traits = Traits {
    name: "2024-10",
    period: "October 2024",
    family: Family::TensileLite,
    logic_version: 4,
    has_target_folders: false,
    compresses: false,
    mapping: Mapping::None,
    host: None,
    opens_only_lazy_masters: false,
    bounds_matrix_instructions: false,
    assumes_gpu_predicates: false,
    survives_empty_tables: false,
    skips_experimental_folders: false,
    drops_shadowed_files: true,
    reads_default_solution: false,
    splits_fp8_names: false,
    has_fp8_biases: true,
    offered_activations: &["None", "Gelu", "Relu", "Dgelu"],
    rederives_solutions: true,
    keeps_prefetch_without_matrix: false,
    raises_short_staggers: false,
    limits_direct_reads: false,
    pads_direct_loads: false,
    keeps_split_from_stream_k: false,
    knows_later_hipcc: false,
    clamps_occupancy: false,
    expands_kernel_instructions: true,
    asserts_by_index: false,
    limits_swizzled_sizes: false,
    synchronizer: Synchronizer::Threads,
    stream_k_modes: &[0, 1, 2, 3],
    stream_k_chips: None,
    naming: Naming::WhatVaries,
    separates_name_parts: false,
    names_grouped_kernels: false,
    grids_by_batch: false,
    heads_override_rows: false,
};

const ROCM_6_4: Traits = Traits {
    name: "rocm-6.4",
    period: "ROCm 6.4",
    host: Some(&hosts::HIPBLASLT),
    skips_experimental_folders: true,
    keeps_prefetch_without_matrix: true,
    limits_direct_reads: true,
    limits_swizzled_sizes: true,
    grids_by_batch: true,

    ..OCTOBER_2024
};

const ROCM_7_1: Traits = Traits {
    name: "rocm-7.1",
    period: "ROCm 7.1",
    mapping: Mapping::Shared,
    opens_only_lazy_masters: true,
    bounds_matrix_instructions: true,
    assumes_gpu_predicates: true,
    stream_k_chips: Some(&["gfx90a", "gfx942", "gfx950"]),
    splits_fp8_names: true,
    has_fp8_biases: false,
    offered_activations: &["None", "Gelu", "Relu", "Silu", "Clamp", "Dgelu"],
    raises_short_staggers: true,
    pads_direct_loads: true,
    keeps_split_from_stream_k: true,
    knows_later_hipcc: true,
    expands_kernel_instructions: false,
    limits_swizzled_sizes: false,
    synchronizer: Synchronizer::Waves,
    naming: Naming::Fixed(NAMED_IN_ROCM_7_1),
    separates_name_parts: true,
    heads_override_rows: true,
    ..ROCM_6_4
};

const YEAR_2026: Traits = Traits {
    name: "2026",
    period: "2026",
    reads_default_solution: true,
    logic_version: 5,
    has_target_folders: true,
    compresses: true,
    mapping: Mapping::ForEachArchitecture,
    host: None,
    opens_only_lazy_masters: false,
    stream_k_chips: None,
    assumes_gpu_predicates: false,
    survives_empty_tables: true,
    drops_shadowed_files: false,
    offered_activations: &[
        "None", "Gelu", "Relu", "Sigmoid", "Silu", "Clamp", "Dgelu", "Drelu",
    ],
    rederives_solutions: false,
    clamps_occupancy: true,
    asserts_by_index: true,
    synchronizer: Synchronizer::Stores,
    stream_k_modes: &[0, 3, 4, 5],
    naming: Naming::Fixed(NAMED_IN_2026),
    names_grouped_kernels: true,
    ..ROCM_7_1
};

const NAMED_IN_ROCM_7_1: &str = "1LDSBuffer ActivationFuncCall AssertFree0ElementMultiple \
    AssertFree1ElementMultiple AssertSummationElementMultiple ClusterLocalRead ConvertAfterDS \
    DirectToLdsA DirectToLdsB DirectToVgprA DirectToVgprB ExpandPointerSwap ForceDisableShadowInit \
    GlobalReadPerMfma GlobalReadVectorWidthA GlobalReadVectorWidthB GlobalSplitUAlgorithm \
    GroupLoadStore ISA InnerUnroll Kernel LdsBlockSizePerPadA LdsBlockSizePerPadB \
    LdsBlockSizePerPadMetadata LdsPadA LdsPadB LdsPadMetadata LocalReadVectorWidth \
    LocalWritePerMfma MIArchVgpr MIWaveTile MaxOccupancy NonTemporal NonTemporalA NonTemporalB \
    NonTemporalC NonTemporalD NonTemporalMetadata NumElementsPerBatchStore NumLoadsCoalescedA \
    NumLoadsCoalescedB OptNoLoadLoop PrefetchGlobalRead PrefetchLocalRead PreloadKernArgs \
    ScheduleIterAlg SourceSwap StorePriorityOpt StoreRemapVectorWidth StoreSyncOpt StoreVectorWidth \
    StreamK StreamKXCCMapping ThreadTile TransposeLDS UnrollLoopSwapGlobalReadOrder \
    Use64bShadowLimit UseInstOffsetForGRO UseSgprForGRO VectorStore VectorWidthA VectorWidthB \
    WaveSeparateGlobalReadA WaveSeparateGlobalReadB WavefrontSize WorkGroup";

const NAMED_IN_2026: &str = "1LDSBuffer ActivationFuncCall AdaptiveGemm* AssertFree0ElementMultiple \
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
