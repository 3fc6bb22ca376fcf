//! A test for each key that the 2026 loader reads with `mapRequired`: a build writes it, and
//! `verify` misses it when it is taken out.
//!
//! The headers are in ROCm/rocm-libraries, under
//! `projects/hipblaslt/tensilelite/include/Tensile/Serialization`.

use std::path::PathBuf;
use std::sync::LazyLock;

use gemmsmith_library::verify::{self, Kind};

use crate::fixture::V2026;
use crate::fixture::{self, Logic};
use crate::format_2026::HAND_WRITTEN;
use crate::value::Value;

static FILES: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
    let exact = Logic {
        header: "CUCount: 256",
        kind: "Equality",
        ..Logic::with_solution(HAND_WRITTEN)
    };
    fixture::files(
        &[
            exact,
            Logic {
                kind: "Prediction",
                rows: "null",
                ..Logic::default()
            },
        ],
        V2026,
    )
});

fn assert_required(record: &str, key: &str, header: &str) {
    let pattern = format!("{record}.{key}");
    let written = FILES.iter().find_map(|(file, bytes)| {
        let root = Value::parse(bytes);
        let (path, _) = root
            .places()
            .into_iter()
            .find(|(_, each)| *each == pattern)?;
        Some((file, root, path))
    });
    let (file, mut root, path) = written.unwrap_or_else(|| panic!("{header} requires {pattern}"));
    let findings = |root: &Value| verify::file(file, &root.bytes(), Some(V2026)).findings;
    assert_eq!(findings(&root), []);
    root.remove(&path);
    let findings = findings(&root);
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert_eq!(findings[0].kind, Kind::MissingKey);
    assert!(findings[0].field.ends_with(&format!(".{key}")));
}

macro_rules! required {
    ($($record:ident, $pattern:literal, $header:literal: $($test:ident $key:literal)+;)+) => {$(
        mod $record {$(
            #[test]
            fn $test() {
                super::assert_required($pattern, $key, $header);
            }
        )+}
    )+};
}

required! {
    library, "", "SolutionLibrary.hpp at 016fc009":
        solutions "solutions"
        library "library";
    solution, ".solutions[]", "ContractionSolution.hpp at 009c708c":
        name "name"
        kernel_name "kernelName"
        index "index"
        hardware_predicate "hardwarePredicate"
        problem_predicate "problemPredicate"
        task_predicate "taskPredicate"
        debug_kernel "debugKernel"
        size_mapping "sizeMapping"
        internal_args_support "internalArgsSupport"
        problem_type "problemType";
    size_mapping, ".solutions[].sizeMapping", "ContractionSolution.hpp at 009c708c":
        wave_num "waveNum"
        work_group "workGroup"
        thread_tile "threadTile"
        macro_tile "macroTile"
        matrix_instruction "matrixInstruction"
        grvw_a "grvwA"
        grvw_b "grvwB"
        gwvw_c "gwvwC"
        gwvw_d "gwvwD"
        stagger_u "staggerU"
        stagger_u_mapping "staggerUMapping"
        depth_u "depthU"
        global_split_upgr "globalSplitUPGR"
        global_split_u "globalSplitU"
        stagger_stride_shift "staggerStrideShift"
        work_group_mapping "workGroupMapping"
        source_kernel "sourceKernel"
        global_accumulation "globalAccumulation"
        workspace_size_per_elem_c "workspaceSizePerElemC"
        workspace_size_per_elem_bias "workspaceSizePerElemBias"
        work_group_mapping_xcc "workGroupMappingXCC"
        work_group_mapping_xcc_group "workGroupMappingXCCGroup"
        global_split_u_coalesced "globalSplitUCoalesced"
        global_split_u_work_group_mapping_round_robin "globalSplitUWorkGroupMappingRoundRobin"
        cu_occupancy "CUOccupancy"
        prefetch_global_read "PrefetchGlobalRead"
        math_clocks_unrolled_loop "MathClocksUnrolledLoop"
        synchronizer_size_per_wg "synchronizerSizePerWG"
        non_temporal_a "nonTemporalA"
        non_temporal_b "nonTemporalB"
        custom_main_loop_scheduling "customMainLoopScheduling"
        non_temporal_d "NonTemporalD"
        wave_separate_global_read_a "WaveSeparateGlobalReadA"
        wave_separate_global_read_b "WaveSeparateGlobalReadB"
        unroll_loop_swap_global_read_order "UnrollLoopSwapGlobalReadOrder"
        direct_to_vgpr_a "DirectToVgprA"
        direct_to_vgpr_b "DirectToVgprB"
        num_loads_coalesced_a "NumLoadsCoalescedA"
        num_loads_coalesced_b "NumLoadsCoalescedB"
        wave_group "WaveGroup"
        vector_width_a "VectorWidthA"
        vector_width_b "VectorWidthB"
        local_split_u "LocalSplitU"
        direct_to_lds_a "DirectToLdsA"
        direct_to_lds_b "DirectToLdsB";
    internal_args_support, ".solutions[].internalArgsSupport", "ContractionSolution.hpp at 009c708c":
        version "version"
        gsu "gsu"
        wgm "wgm"
        stagger_u "staggerU"
        use_universal_args "useUniversalArgs"
        use_sfc "useSFC";
    problem_type, ".solutions[].problemType", "ContractionSolution.hpp at 009c708c":
        operation_identifier "operationIdentifier"
        trans_a "transA"
        trans_b "transB"
        a_type "aType"
        b_type "bType"
        c_type "cType"
        d_type "dType"
        compute_input_type_a "computeInputTypeA"
        compute_input_type_b "computeInputTypeB"
        compute_type "computeType"
        use_beta "useBeta"
        high_precision_accumulate "highPrecisionAccumulate";
    custom_argument, "<int32>", "ContractionSolution.hpp at 009c708c":
        type_tag "type"
        semantic "semantic";
    buffer_load_check, "<BufferLoadOffsetLimitCheck>.value", "ContractionSolution.hpp at 009c708c":
        shift_ptr_elem_a "ShiftPtrElemA"
        shift_ptr_elem_b "ShiftPtrElemB"
        depth_or_tile_0 "DUorMT0"
        depth_or_tile_1 "DUorMT1";
    processor, "<Processor>", "Predicates.hpp at 003add59":
        value "value";
    compute_units, "<CUCount>", "Predicates.hpp at 003add59":
        value "value";
    chip_id, "<PciChipId>", "Predicates.hpp at 003add59":
        value "value";
    prediction, "<Prediction>", "PredictionLibrary.hpp at 03da8efd":
        table "table";
    matching, "<Matching>", "MatchingLibrary.hpp at 05e1e65a":
        properties "properties"
        distance "distance"
        table "table";
    matching_row, "<Matching>.table[]", "MatchingLibrary.hpp at 05e1e65a":
        key "key";
    placeholder, "<Placeholder>", "PlaceholderLibrary.hpp at 0524403f":
        value "value";
    rows, "<Hardware>", "ExactLogicLibrary.hpp at 10943983":
        rows "rows";
    row, "<Hardware>.rows[]", "ExactLogicLibrary.hpp at 10943983":
        predicate "predicate"
        library "library";
    problem_map, "<ProblemMap>", "MapLibrary.hpp at 459442f6":
        property "property"
        map "map";
}
