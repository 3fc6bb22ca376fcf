//! The table of formats. Which keys and names each has is said in the model.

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
    /// A Mapping leads from an index to its lazy file, so each file holds one run of indices.
    pub writes_mapping: bool,
    /// The builder leaves out folders named `Experimental`.
    pub skips_experimental_folders: bool,
    /// Of two lazy files for one place in the tree, the builder drops the second in silence.
    pub drops_shadowed_files: bool,

    /// FNUZ and OCP floats of 8 bits have names and numbers of their own.
    pub splits_fp8_names: bool,
    /// A bias may be a float of 8 bits unless the logic lists its types.
    pub has_fp8_biases: bool,
    /// The activations that `hipblaslt_all` stands for.
    pub offered_activations: &'static [&'static str],

    /// The builder derives each stored solution anew, instead of trusting what is stored.
    pub rederives_solutions: bool,
    /// A custom kernel may give `MatrixInstruction` as nine numbers.
    pub expands_kernel_instructions: bool,
    /// Assertions that map the index of a size or of a stride to a value become predicates.
    pub asserts_by_index: bool,
    /// The synchroniser is sized by waves and the split-K factor, not by threads.
    pub sizes_synchronizer_by_waves: bool,
    /// The values of `StreamK` that the loader can launch.
    pub stream_k_modes: &'static [i64],

    /// Which parameters a kernel's name lists.
    pub naming: Naming,
    /// An underscore stands before each part of a problem type's name.
    pub separates_name_parts: bool,
    /// Grouped problems with arguments on the device have kernels of their own.
    pub names_grouped_kernels: bool,

    /// A grid's cells are divided by batch count, and a batch is only folded after a first search.
    pub grids_by_batch: bool,
}

/// The format of the library of gemmsmith's own kernels.
pub(crate) const OF_OWN_KERNELS: &str = "2024-10";

/// Oldest first.
pub(crate) const FORMATS: &[Traits] = &[
    Traits {
        name: "2024-10",
        period: "October 2024",
        family: Family::TensileLite,
        logic_version: 4,
        has_target_folders: false,
        compresses: false,
        writes_mapping: false,
        skips_experimental_folders: false,
        drops_shadowed_files: true,
        splits_fp8_names: false,
        has_fp8_biases: true,
        offered_activations: &["None", "Gelu", "Relu", "Dgelu"],
        rederives_solutions: true,
        expands_kernel_instructions: true,
        asserts_by_index: false,
        sizes_synchronizer_by_waves: false,
        stream_k_modes: &[0, 1, 2, 3],
        naming: Naming::WhatVaries,
        separates_name_parts: false,
        names_grouped_kernels: false,
        grids_by_batch: false,
    },
    Traits {
        name: "2026",
        period: "2026",
        family: Family::TensileLite,
        logic_version: 5,
        has_target_folders: true,
        compresses: true,
        writes_mapping: true,
        skips_experimental_folders: true,
        drops_shadowed_files: false,
        splits_fp8_names: true,
        has_fp8_biases: false,
        offered_activations: &[
            "None", "Gelu", "Relu", "Sigmoid", "Silu", "Clamp", "Dgelu", "Drelu",
        ],
        rederives_solutions: false,
        expands_kernel_instructions: false,
        asserts_by_index: true,
        sizes_synchronizer_by_waves: true,
        stream_k_modes: &[0, 3, 4, 5],
        naming: Naming::Fixed(NAMED_IN_2026),
        separates_name_parts: true,
        names_grouped_kernels: true,
        grids_by_batch: true,
    },
];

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
