//! The shapes of file that upstream has in 2026.

use crate::fixtures::{LOGIC, edited};
use crate::rules_examples::findings;
use crate::sandbox;

const RANGE: &str =
    include_str!("../fixtures/2026/gfx950/gfx950/Range/gfx950_Cijk_Alik_Bljk_F8HS_BH_SAB.yaml");
const PREDICTION: &str =
    include_str!("../fixtures/2026/gfx950/gfx950/Origami/gfx950_Cijk_Alik_Bljk_F8HS_BH_SAB.yaml");
const SORTED: &str =
    include_str!("../fixtures/2026/gfx1151/FreeSize/gfx1151_Cijk_Alik_Bljk_I4B_BBS_BH.yaml");
const WMMA: &str =
    include_str!("../fixtures/2026/gfx1250/GridBased/gfx1250_Cijk_Alik_Bljk_F4F4S_BH.yaml");
const EIGHT_NUMBERS: &str =
    include_str!("../fixtures/2026/gfx1201/GridBased/gfx1201_Cijk_Ailk_Bjlk_D_B.yaml");
const EXTERNAL: &str = include_str!("../fixtures/2026/CustomKernels/outside/skinny_f8.s");

#[test]
fn a_tree_of_each_shape_is_clean() {
    let tree = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/2026");
    let run = gemmsmith_tests::Run::of(sandbox().gemmsmith().args([
        "lint",
        "--check-all",
        "--ignore=incomplete-solution",
        tree,
    ]));
    run.exits(0)
        .says("Checked 8 files: 0 errors and 0 warnings.");
}

#[test]
fn one_fault_in_each_shape_is_found() {
    let cases = [
        (
            RANGE,
            "[9, -1, 1, 1, 1, 1, 512, -1]",
            "[9, 1, 1, 512]",
            "error malformed-row",
        ),
        (
            RANGE,
            "[9, -1, 2, 4,",
            "[9, -1, 4, 2,",
            "error malformed-row",
        ),
        (
            RANGE,
            "SolutionUID: 0uB",
            "SolutionUID: 0uA",
            "warning repeated-name",
        ),
        (
            RANGE,
            "AssertSizeLessThan",
            "AssertSizeBelow",
            "error unknown-assertion",
        ),
        (
            RANGE,
            "  BufferLoad: true",
            "  BufferLoad: 1",
            "error type-mismatch",
        ),
        // A value of DefaultSolution counts for the solutions that have none.
        (
            RANGE,
            "  WorkGroupMappingXCC: 8",
            "  WorkGroupMappingXCC: 8\n  WorkGroupMappingXCCGroup: 36",
            "error xcc-mapping",
        ),
        (
            PREDICTION,
            "[Device 75a0]",
            "[Device 74a1]",
            "error chip-id",
        ),
        (
            PREDICTION,
            "MIInputPerThread: 32",
            "MIInputPerThread: 8",
            "error matrix-metadata",
        ),
        (
            SORTED,
            "MIInputPerThread: 16",
            "MIInputPerThread: 8",
            "error matrix-metadata",
        ),
        (
            SORTED,
            "LibraryType: FreeSize\n",
            "",
            "error malformed-logic",
        ),
        (
            WMMA,
            "- gfx1250\n- gfx1250",
            "- gfx1250v0\n- gfx1250",
            "error matrix-instruction",
        ),
        (
            WMMA,
            "MatrixInstM: 16",
            "MatrixInstM: 64",
            "error matrix-metadata",
        ),
        (
            EIGHT_NUMBERS,
            "DataType: 1,",
            "DataType: 1, DestDataType: 99,",
            "error malformed-logic",
        ),
        (
            EIGHT_NUMBERS,
            "DataType: 1,",
            "DataType: 1, BiasDataTypeList: [0, 40],",
            "warning malformed-logic",
        ),
        (
            EIGHT_NUMBERS,
            "- [2, 3, 0, 1]",
            "- null",
            "error malformed-logic",
        ),
        (
            EIGHT_NUMBERS,
            "DeviceEfficiency",
            "DeviceEfficency",
            "error malformed-logic",
        ),
        (
            EIGHT_NUMBERS,
            "[0, 12]",
            "[99999999999999999999, 12]",
            "error dangling-row",
        ),
        (
            EIGHT_NUMBERS,
            "SolutionIndex: 0",
            "WorkGroupMapping: 1099511627776",
            "error value-out-of-range",
        ),
        (
            RANGE,
            "[0, 1, 2, 3, 4, 5, 6, 7]",
            "[2, 3, 0, 1]",
            "error malformed-logic",
        ),
        (
            SORTED,
            "LibraryType: FreeSize",
            "LibraryType: Matching",
            "error malformed-logic",
        ),
        (RANGE, "CUCount: 256", "CUCount: 0", "error malformed-logic"),
        (
            PREDICTION,
            "[Device 75a0]",
            "[Device 75a0, 75a3]",
            "error chip-id",
        ),
        (
            EIGHT_NUMBERS,
            "[256, 256, 1, 64, 256,",
            "[128, 128, 1, 64, 256,",
            "warning repeated-row",
        ),
        (
            EIGHT_NUMBERS,
            "MatrixInstruction: []",
            "MatrixInstruction: [16, 16, 4, 1]",
            "error matrix-instruction",
        ),
    ];
    for (fixture, old, new, expected) in cases {
        let sandbox = sandbox();
        sandbox.write("a.yaml", edited(fixture, old, new));
        let mut found = findings(&sandbox, "a.yaml");
        found.dedup();
        assert_eq!(found, [expected], "{new}");
    }
}

#[test]
fn a_speed_of_infinity_only_matters_in_a_table_that_keeps_speeds() {
    let sandbox = sandbox();
    let grid = edited(LOGIC, "[0, 900.5]", "[0, .inf]");
    let build = "codegen logic --out out --runtime 2026";
    sandbox.write("logic/a.yaml", &grid).run(build).exits(0);
    assert_eq!(findings(&sandbox, "logic"), [""; 0]);
    sandbox
        .write("logic/a.yaml", edited(&grid, "GridBased", "Equality"))
        .run(build)
        .exits(1);
    assert_eq!(findings(&sandbox, "logic"), ["error type-mismatch"]);
}

#[test]
fn the_rows_of_an_explicit_table_are_checked() {
    let table = "LibraryType: Matching\nLibrary: {distance: Manhattan, indexOrder: [2, 3, 0, 1], table: [[[8, 8, 1, 8], [@, 1.0]]]}\n";
    for (position, expected) in [
        ("0", &[][..]),
        ("1", &["warning unused-solution", "error dangling-row"]),
    ] {
        let text = crate::rules_examples::logic(&table.replace('@', position));
        assert_eq!(findings(sandbox().write("a.yaml", text), "."), expected);
    }
}

#[test]
fn only_the_list_layout_must_state_keys_that_have_a_default() {
    let sandbox = sandbox();
    let complete =
        "- ISA: [12, 0, 1]\n    EnableMatrixInstruction: false\n    MatrixInstruction: []";
    let list = edited(EIGHT_NUMBERS, "- MatrixInstruction: []", complete);
    sandbox
        .write("list.yaml", &list)
        .run("lint --check-all")
        .exits(0);
    sandbox.write("list.yaml", edited(&list, "    WorkGroup: [8, 8, 1]\n", ""));
    sandbox.run("lint list.yaml").exits(0);
    sandbox
        .run("lint --check-all list.yaml")
        .exits(1)
        .says("`WorkGroup`");
    sandbox
        .run("convert list.yaml --to dict --out dict.yaml")
        .exits(0);
    sandbox.run("lint --check-all dict.yaml").exits(0);
}

#[test]
fn the_blocks_of_an_instruction_must_lie_as_its_waves_do() {
    for (along_m, expected) in [(1, None), (2, Some("error matrix-metadata"))] {
        let sandbox = sandbox();
        sandbox.write("a.yaml", crate::rules_examples::logic_with_solution(&format!(
            "MatrixInstruction: [16, 16, 4, 4]\nMIBlock: [16, 16, 4, 4, 2, 2]\nMIWaveGroup: [2, 2]\nMatrixInstBM: {along_m}\n"
        )));
        assert_eq!(findings(&sandbox, "."), Vec::from_iter(expected));
    }
}

#[test]
fn a_kernel_from_outside_is_held_to_its_metadata() {
    let cases = [
        ("  Version: 1.0.0\n", "", "error kernel-config"),
        (
            "    grid: [ComputeUnits, One, One]\n",
            "",
            "error kernel-config",
        ),
        (
            "{type: float32, semantic: Alpha}",
            "{type: float16, semantic: Alpha}",
            "warning kernel-arguments",
        ),
        ("padding: 4}", "padding: 12}", "error kernel-arguments"),
        (
            ".kernarg_segment_size: 20",
            ".kernarg_segment_size: 16",
            "error kernel-arguments",
        ),
        ("\nskinny_f8:", "\nskinny:", "error kernel-symbol"),
        (
            ".amdhsa_kernel skinny_f8",
            ".amdhsa_kernel skinny",
            "error kernel-symbol",
        ),
        (
            "  .amdhsa_next_free_vgpr",
            "  .amdhsa_wavefront_size32 1\n  .amdhsa_next_free_vgpr",
            "error kernel-descriptor",
        ),
        ("TransposeA: true", "TransposeA: 1", "error type-mismatch"),
        (
            "[16, 16, 32, 1]",
            "[16, 16, 4, 1]",
            "error matrix-instruction",
        ),
    ];
    for (old, new, expected) in cases {
        let sandbox = sandbox();
        sandbox.write("skinny_f8.s", edited(EXTERNAL, old, new));
        assert!(
            findings(&sandbox, "skinny_f8.s").contains(&expected.to_owned()),
            "{old}: {:?}",
            findings(&sandbox, ".")
        );
    }
}

#[test]
fn a_variant_folder_binds_its_files() {
    let variant = edited(PREDICTION, "[Device 75a0]", "[Device 75a3]");
    let both = edited(PREDICTION, "[Device 75a0]", "[Device 75a0, Device 75a3]");
    let cases = [
        ("gfx950_id75a3", &*variant, None),
        (
            "gfx950_75a3",
            &variant,
            Some("must be spelt `gfx950_id75a3`"),
        ),
        ("gfx950_id75a2", &variant, Some("does not list it")),
        ("gfx950_id75a3", &both, Some("which all chips fall back to")),
        ("gfx950_id75a0", PREDICTION, Some("a folder of its own")),
        ("gfx1250v0", WMMA, Some("write `gfx1250v0`")),
    ];
    for (folder, text, expected) in cases {
        let sandbox = sandbox();
        sandbox.write(format!("{folder}/a.yaml"), text);
        let run = sandbox.run(&format!("lint --format concise {folder}/a.yaml"));
        run.exits(expected.is_some().into())
            .says(expected.unwrap_or("0 warnings"));
    }
}

/// Keys that upstream's generator derives, each a few letters from a parameter.
#[test]
fn derived_keys_that_no_table_lists_are_not_taken_for_slips() {
    let keys = "ClusterBarrier HalfPLRA HalfPLRB LDSSegInterleaveOffsets LdsNumElementsAlignedMXSA LdsOffsetMXSA \
        LdsOffsetMXSB_Blk LocalSplitUReuseLDS LocalWriteUseSgprMetadata MfmaInitCVgprs NumWaveSplitK NumWaves \
        StoreSwapAddr UseDirect32XEmulation UseDot2F32XEmulation UseMFMAF32XEmulation _ScheduleIterAlg \
        _PersistentLoop enableLDSTrA enableTDMB ldsNumBytesA ldsNumBytesMXSB tailLoopOptA LSCMetadata \
        MIInputPerThreadMXSA MacroTileMetadata VectorWidthMetadata GlobalReadVectorWidthMXSA NumLoadsMetadata";
    let entries: String = keys.split(' ').map(|key| format!("{key}: 0\n")).collect();
    let logic = crate::rules_examples::logic_with_solution(&entries);
    let sandbox = sandbox();
    sandbox.write(
        "a.yaml",
        edited(
            &logic,
            "DataType: 4,",
            "DataType: 4, ScaleBlockSizeA: 32, GateResidualDataTypeList: [],",
        ),
    );
    assert_eq!(sandbox.run("lint --format concise a.yaml").stdout, "");
}
