//! What builders make of a stored solution when they derive it again.

use gemmsmith_library::read_library;
use gemmsmith_library::wire::{Predicate, Solution};

use crate::fixtures::{LOGIC, edited, logic_with};
use crate::sandbox;

const OPEN_WIDTHS: &str = "    GlobalReadVectorWidthA: 4\n    GlobalReadVectorWidthB: 4\n";

fn first_solution(logic: &str, flags: &str) -> Solution {
    let sandbox = sandbox();
    sandbox
        .write("logic/a.yaml", logic)
        .run(&format!("codegen logic --out out --layout single {flags}"))
        .exits(0);
    let mut library = read_library(&sandbox.path("out/TensileLibrary.dat")).unwrap();
    library.solutions.remove(0)
}

/// A name of this runtime lists its parameters whether they vary or not.
#[track_caller]
fn assert_named(logic: &str, parts: &str) {
    let name = first_solution(logic, "--runtime rocm-7.1").name;
    for part in parts.split(' ') {
        assert!(name.split('_').any(|each| each == part), "{part}: {name}");
    }
}

/// The logic with `entry` in a first solution that has all that upstream needs to derive it.
fn stored_with(entry: &str) -> String {
    logic_with(&format!("MIInputPerThread: 4\n    {entry}"))
}

fn with_entries(entries: &[&str]) -> String {
    stored_with(&entries.join("\n    "))
}

#[test]
fn open_widths_and_paddings_are_settled() {
    let open = edited(
        &edited(&stored_with("LdsPadA: -1"), OPEN_WIDTHS, ""),
        "    StoreVectorWidth: 2\n",
        "",
    );
    assert_named(
        &open,
        "TLDS1 VWA2 VWB2 SVW2 LRVW4 GRVWA4 GRVWB4 LBSPPA128 LBSPPB128 LPA4 LPB4",
    );
    let sketch = edited(LOGIC, OPEN_WIDTHS, "");
    assert_named(&sketch, "TLDSn1 VWAn1 LRVWn1 GRVWA8");
}

#[test]
fn one_cache_setting_stands_for_those_of_all_tensors() {
    let logic = stored_with("NonTemporal: 5");
    assert_named(&logic, "NT5 NTA5 NTB5 NTC5 NTD5");
    assert_named(&edited(&logic, "gfx942", "gfx90a"), "NT1 NTA1 NTD1");
}

#[test]
fn a_kernel_that_reads_into_registers_takes_whole_passes_where_its_tail_is_wrong() {
    let takes_whole_passes = |logic: &str, runtime: &str| {
        let solution = first_solution(logic, &format!("--runtime {runtime}"));
        let Predicate::And { value: predicates } = solution.problem_predicate else {
            panic!("a solution has several predicates");
        };
        predicates.contains(&Predicate::BoundSizeMultiple {
            index: -1,
            value: 32,
        })
    };
    let one_transposed = stored_with("DirectToVgprA: true");
    let both = edited(&one_transposed, "TransposeB: false", "TransposeB: true");
    assert!(takes_whole_passes(&both, "rocm-6.4"));
    assert!(takes_whole_passes(&both, "rocm-7.1"));
    assert!(!takes_whole_passes(&both, "2024-10"));
    assert!(!takes_whole_passes(&one_transposed, "rocm-6.4"));
    // Deriving stops before this rule in a solution that it rejects.
    let rejected = edited(&both, "SourceSwap: true", "PrefetchLocalRead: 0");
    assert!(!takes_whole_passes(&rejected, "rocm-6.4"));
}

#[test]
fn hipcc_7_preloads_arguments_whatever_its_patch_number() {
    for architecture in ["gfx942", "gfx950"] {
        let logic = edited(LOGIC, "gfx942", architecture);
        let solution = first_solution(&logic, "--runtime rocm-7.1 --hipcc-version 7.1.25424");
        assert!(solution.name.contains("_PKA1_"), "{}", solution.name);
    }
}

#[test]
fn stream_k_takes_no_split_from_the_caller_since_rocm_7_1() {
    for (runtime, takes_split) in [("rocm-6.4", true), ("rocm-7.1", false)] {
        let solution = first_solution(&stored_with("StreamK: 3"), &format!("--runtime {runtime}"));
        assert_eq!(solution.internal_args_support.unwrap().gsu, takes_split);
    }
}

#[test]
fn a_main_loop_that_was_scheduled_by_hand_is_named() {
    let direct = with_entries(&["DirectToLds: 1", "PrefetchGlobalRead: 2"]);
    let large = edited(&direct, "MIWaveTile: [2, 2]", "MIWaveTile: [8, 8]");
    let fitting = edited(&large, "DepthU: 32", "DepthU: 64");
    let on_gfx950 = |logic: &str| edited(logic, "gfx942", "gfx950");
    assert_named(&on_gfx950(&fitting), "CMS DTLA1 DTLB1 LBSPPA1024");
    let refused = edited(&fitting, "SourceSwap: true", "UseCustomMainLoopSchedule: 0");
    for logic in [fitting.clone(), on_gfx950(&large), on_gfx950(&refused)] {
        let name = first_solution(&logic, "--runtime rocm-7.1").name;
        assert!(!name.contains("_CMS_"), "{name}");
    }
}

#[test]
fn a_kernel_of_dot_products_keeps_k_contiguous_in_lds() {
    let entries = ["ThreadTile: [4, 4]", "ScheduleIterAlg: 1"];
    let plain = edited(&with_entries(&entries), "[16, 16, 16, 1]\n", "[]\n");
    assert_named(&plain, "TLDS2 LRVW2");
    assert_named(&edited(&plain, "gfx942", "gfx90a"), "TLDS0 LRVW1");
}

#[test]
fn absurd_parameters_cause_no_crash() {
    let keys = [
        "DepthU",
        "GlobalReadVectorWidthA",
        "InnerUnroll",
        "LdsBlockSizePerPadA",
        "LdsPadA",
        "LocalReadVectorWidth",
        "NumLoadsCoalescedA",
        "StaggerUStride",
        "StoreRemapVectorWidth",
        "VectorWidthA",
    ];
    let sandbox = sandbox();
    for key in keys {
        for value in [i64::MIN, -3, 0, i32::MAX.into(), i64::MAX] {
            let logic = with_entries(&["DirectToLds: 1", &format!("{key}: {value}")]);
            sandbox.write(format!("logic/{key}{value}.yaml"), logic);
        }
    }
    for runtime in ["rocm-6.4", "rocm-7.1"] {
        sandbox
            .run(&format!("codegen logic --out out --runtime {runtime}"))
            .exits(1)
            .says("No library was written");
    }
}
