//! What a build writes for the 2026 runtime.

use crate::fixture::{V2024_10, V2026};
use gemmsmith_library::wire::{Activation, DataType, Library, Node, Predicate, Solution, Wire};

use crate::fixture::{Logic, files, refusal, solution};
use crate::value::Value;

pub const HAND_WRITTEN: &str =
    "AssertSizeEqual: {1: 2, 2: 1}, AssertStrideAEqual: {0: 1}, CustomKernel: {
  name: two_columns, macrotile: [64, 2, 16], threads: [64, 4, 1], grid: [TilesX, One, One],
  args: [{type: int32, semantic: SizeSum}, {type: address, semantic: AddressA, padding: 4}]}";

fn with_problem(problem: &'static str) -> Logic {
    Logic {
        problem,
        ..Logic::default()
    }
}

fn predicates(solution: &Solution) -> &[Predicate] {
    let Predicate::And { value } = &solution.problem_predicate else {
        panic!("no conjunction")
    };
    value
}

fn names(logic: &[Logic]) -> Vec<String> {
    files(logic, V2026)
        .iter()
        .map(|(path, _)| path.display().to_string())
        .collect()
}

#[test]
fn each_architecture_has_a_folder_and_a_mapping() {
    let logic = [
        Logic {
            solutions: vec!["SolutionIndex: 7", "SolutionIndex: 7"],
            ..with_problem("UseBias: 1")
        },
        Logic {
            header: "ArchitectureName: gfx1250\nScheduleName: gfx1250v0",
            ..Logic::default()
        },
        with_problem("DataType: 7"),
    ];
    let tail = "_HPA_Contraction_l_Alik_Bljk_Cijk_Dijk";
    let stems = ["BB_BB_UA_Type_BB", "HH_HH_Bias_UA_Type_HH"]
        .map(|types| format!("TensileLibrary_{types}{tail}_ID75a0_gfx950"));
    let expected = [
        format!("gfx1250v0/TensileLibrary_HH_HH_UA_Type_HH{tail}_gfx1250.dat"),
        "gfx1250v0/TensileLiteLibrary_lazy_gfx1250_Mapping.dat".into(),
        "gfx1250v0/TensileLibrary_lazy_gfx1250.dat".into(),
        format!("gfx950/{}.dat", stems[0]),
        format!("gfx950/{}.dat", stems[1]),
        "gfx950/TensileLiteLibrary_lazy_gfx950_Mapping.dat".into(),
        "gfx950/TensileLibrary_lazy_gfx950.dat".into(),
    ];
    assert_eq!(names(&logic), expected);
    let files = files(&logic, V2026);
    let mapping = [1, 2]
        .map(Value::Int)
        .into_iter()
        .zip(stems.map(Value::Str));
    assert_eq!(Value::parse(&files[5].1), Value::Map(mapping.collect()));
    let biased = Library::from_bytes(&files[4].1).unwrap().solutions;
    let indices: Vec<_> = biased
        .iter()
        .map(|each| (each.index, each.library_logic_index))
        .collect();
    assert_eq!(indices, [(2, Some(7)), (3, Some(7))]);
}

#[test]
fn numbers_name_the_types_of_their_runtime() {
    let types = |problem| {
        let written = solution(with_problem(problem)).problem_type;
        (
            [written.a_type, written.b_type],
            written.compute_input_types(),
        )
    };
    use DataType::{BFloat8, Float4, Float8, Float8Fnuz, Half};
    assert_eq!(
        types("DataType: 11, DestDataType: 4"),
        ([Float8Fnuz; 2], [Float8Fnuz; 2])
    );
    assert_eq!(
        types("DataType: 17, DestDataType: 4"),
        ([Float8, BFloat8], [Float8, BFloat8])
    );
    assert_eq!(
        types("DataType: 21, DataTypeB: 15, DestDataType: 4"),
        ([Float4, Float8], [Float4, Float8])
    );
    assert_eq!(types("DataTypeA: 15"), ([Float8, Half], [Half; 2]));
    assert!(
        refusal(&[with_problem("DataType: 15")], V2024_10)
            .contains("2024-10 runtime does not have")
    );
    assert!(refusal(&[with_problem("DataType: 25")], V2026).contains("2026 runtime does not have"));
}

#[test]
fn a_name_does_not_depend_on_the_rest_of_the_build() {
    let alone = solution(Logic::default());
    let in_company = solution(Logic {
        solutions: vec!["", "SourceSwap: true, DepthU: 64"],
        ..Logic::default()
    });
    assert_eq!(alone.name, in_company.name);
    assert!(
        alone
            .kernel()
            .starts_with("Cijk_Alik_Bljk_HHS_BH_UserArgs_MT64x64x32_MI16x16x1_SN_LDSB0_AFC0_AG0_"),
        "{}",
        alone.kernel()
    );
    assert!(alone.kernel().ends_with("_WS64_WG32_8_1_WGMXCC1"));
    assert!(
        alone
            .name
            .ends_with("_WS64_WG32_8_1_WGM8_WGMXCC1_WGMXCCGn1")
    );
    assert!(alone.name.contains("_GSU1_") && !alone.kernel().contains("_GSU1_"));
}

#[test]
fn names_spell_what_changes_the_code() {
    let kernel = |entries| solution(Logic::with_solution(entries)).kernel().to_owned();
    assert_eq!(
        kernel("WorkGroupMappingXCC: 8, StaggerU: 0, GlobalSplitU: -1"),
        kernel("")
    );
    assert!(kernel("WorkGroupMappingXCC: -1").ends_with("_WGMXCCn1"));
    assert!(kernel("UseCustomMainLoopSchedule: 1").contains("_MI16x16x1_CMS_SN_"));
    assert!(kernel("SpaceFillingAlgo: [1, 2]").contains("_SFA1_2_"));
    let problem = "DataType: 21, DestDataType: 7, MXBlockA: 32, MXBlockB: 32, SwizzleTensorA: true, UseBias: 1,
      BiasDataTypeList: [0], Activation: true, ActivationType: hipblaslt_all, UseScaleAlphaVec: 1";
    let name = solution(with_problem(problem)).name;
    assert!(
        name.starts_with(
            "Cijk_Alik_Bljk_F4BS_MXAE8B32_MXBE8B32_STA_BH_Bias_S_HA_S_SAV_UserArgs_MT"
        ),
        "{name}"
    );
    assert!(names(&[with_problem(problem)])[0].starts_with(
        "gfx950/TensileLibrary_F4F4_BF4_HA_MXAE8B32_MXBE8B32_STA_Bias_SAV_UA_Type_F4B_"
    ));
}

#[test]
fn both_spellings_of_stream_k_give_one_solution() {
    for (old, new) in [
        (
            "StreamK: 3, StreamKXCCMapping: 8",
            "TileProcessingStrategy: StreamK, PersistentXCCMapping: 8",
        ),
        (
            "StreamK: 5",
            "TileProcessingStrategy: StreamK, WorkAssignment: Hybrid",
        ),
        (
            "StreamK: 3, StreamKForceDPOnly: 1",
            "TileProcessingStrategy: DataParallel",
        ),
    ] {
        assert_eq!(
            solution(Logic::with_solution(old)),
            solution(Logic::with_solution(new))
        );
    }
    let hybrid = solution(Logic::with_solution("StreamK: 5"));
    let mapping = &hybrid.size_mapping;
    assert_eq!(
        (mapping.stream_k, mapping.work_assignment.as_deref()),
        (Some(5), Some("Hybrid"))
    );
    assert_eq!(
        (mapping.global_split_u, mapping.global_accumulation),
        (0, 4)
    );
    assert_eq!(hybrid.task_predicate.unwrap().tag(), "WorkspaceCheck");
    assert!(refusal(&[Logic::with_solution("StreamK: 2")], V2026).contains("cannot launch"));
}

#[test]
fn splits_have_the_newer_predicates() {
    let split = solution(Logic::with_solution(
        "GlobalSplitU: -1, GlobalSplitUAlgorithm: MultipleBufferSingleKernel, NumElementsPerBatchStore: 6",
    ));
    for expected in [
        Predicate::SynchronizerSizeCheck {
            index: 0,
            value: vec![64, 64, 4, 2, 4, -1],
        },
        Predicate::WorkgroupNumberCheck {
            index: 0,
            value: [64, 64, -1],
        },
        Predicate::DeterministicMode { value: false },
    ] {
        assert!(predicates(&split).contains(&expected), "{expected:?}");
    }
    assert!(
        predicates(&split)
            .iter()
            .all(|each| each.tag() != "WorkspaceCheck")
    );
    assert_eq!(split.size_mapping.synchronizer_size_per_wg, Some(4 * 3 * 4));
}

#[test]
fn hipblaslt_offers_more_activations() {
    use Activation::{Clamp, Gelu, Relu, Sigmoid, Silu};
    let active = solution(with_problem(
        "Activation: true, ActivationType: hipblaslt_all",
    ));
    let value = vec![Activation::None, Gelu, Relu, Sigmoid, Silu, Clamp];
    assert!(predicates(&active).contains(&Predicate::ActivationEnumWhiteList { value }));
}

#[test]
fn the_generator_s_results_are_the_stored_ones() {
    let stored = solution(Logic::with_solution(
        "CUOccupancy: 3, MathClocksUnrolledLoop: 512",
    ))
    .size_mapping;
    assert_eq!(
        (stored.cu_occupancy, stored.math_clocks_unrolled_loop),
        (Some(3), Some(512))
    );
}

#[test]
fn a_hand_written_kernel_brings_its_launch_and_its_assertions() {
    let kernel = solution(Logic::with_solution(HAND_WRITTEN));
    assert_eq!([&kernel.name, kernel.kernel()], ["two_columns"; 2]);
    assert_eq!(
        (
            &kernel.size_mapping.macro_tile[..],
            kernel.size_mapping.depth_u
        ),
        (&[64, 2, 1][..], 16)
    );
    let sizes = [(1, 2), (2, 1)].map(|(index, value)| Predicate::SizeEqual { index, value });
    assert_eq!(
        predicates(&kernel)[..2],
        [
            Predicate::And {
                value: sizes.into()
            },
            Predicate::StrideAEqual { index: 0, value: 1 }
        ]
    );
    assert_eq!(
        kernel.custom_kernel.unwrap().args.unwrap()[1].padding,
        Some(4)
    );
    assert!(
        refusal(&[Logic::with_solution(HAND_WRITTEN)], V2024_10)
            .contains("`AssertSizeEqual` cannot be written")
    );
    assert!(
        refusal(
            &[Logic::with_solution("CustomKernel: {name: bare, args: []}")],
            V2026
        )
        .contains("needs `macrotile`")
    );
}

#[test]
fn a_block_that_only_names_its_kernel_describes_no_launch() {
    let kernel = solution(Logic::with_solution("CustomKernel: {name: bare}"));
    assert_eq!(
        (kernel.kernel(), kernel.custom_kernel.clone()),
        ("bare", None)
    );
}

#[test]
fn tables_are_asked_from_the_most_exact() {
    let of_kind = |kind, rows| Logic {
        kind,
        rows,
        ..Logic::default()
    };
    let logic = [
        of_kind("FreeSize", "null"),
        Logic::default(),
        of_kind("Prediction", "null"),
        of_kind("Range", "[[[1, -1, 1, 4, 1, 1, 64, -1], [0, 0.0]]]"),
        of_kind("Equality", "[]"),
    ];
    let Node::Problem { rows } = Library::from_bytes(&files(&logic, V2026)[0].1)
        .unwrap()
        .library
    else {
        panic!("no rows")
    };
    let order: Vec<_> = rows
        .iter()
        .map(|row| row.predicate.tag().trim_end_matches("Matching"))
        .collect();
    assert_eq!(
        order,
        ["Equality", "Range", "Prediction", "GridBased", "FreeSize"]
    );
    assert_eq!(rows[2].library, Node::Prediction { table: vec![2] });
    for unwritable in &logic[2..4] {
        assert!(
            refusal(std::slice::from_ref(unwritable), V2024_10)
                .contains("has no tables of the type")
        );
    }
}

#[test]
fn what_a_runtime_cannot_check_is_refused() {
    for problem in [
        "SwizzleTensorA: true",
        "MXBlockB: 32",
        "UseGateResidual: true",
    ] {
        assert!(
            refusal(&[with_problem(problem)], V2024_10)
                .contains("cannot be written for the 2024-10 runtime")
        );
    }
    assert!(
        refusal(&[with_problem("FusedA2A: A2AGemm")], V2026)
            .contains("cannot be written for the 2026 runtime")
    );
    assert!(
        refusal(
            &[Logic {
                header: "DeviceNames: [MI355X]",
                ..Logic::default()
            }],
            V2026
        )
        .contains("Device 75a0")
    );
}

#[test]
fn two_file_names_for_one_place_are_refused() {
    let with_unknown_id = Logic {
        header: "DeviceNames: [Device 75a0, Device 0049]",
        ..Logic::default()
    };
    assert!(
        refusal(&[Logic::default(), with_unknown_id], V2026)
            .contains("only one of them could be reached")
    );
}
