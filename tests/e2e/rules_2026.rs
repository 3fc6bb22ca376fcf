//! The shapes of file that upstream has in 2026.

use crate::fixtures::edited;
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
        .says("Checked 6 files: 0 errors and 0 warnings.");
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
