//! `port` copies logic to another chip, and says what it leaves out.

use gemmsmith_tests::{Sandbox, files_below, test_data};

use crate::fixtures::{LOGIC, ROCBLAS, edited, logic_with};
use crate::sandbox;

const OLD: &str = "old/GridBased/aquavanjaram_Cijk_Alik_Bljk_HHS_BH.yaml";

fn with(logic: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write(OLD, logic);
    sandbox
}

#[test]
fn names_header_devices_and_isa_are_the_new_chips() {
    let logic = logic_with("ISA: [9, 4, 2]").replace("small", "small_ISA942_SU0");
    let sandbox = with(&logic.replace('\n', "\r\n"));
    sandbox
        .run("port old --to gfx950 --out gfx950")
        .exits(0)
        .says("Ported 1 file to gfx950");
    let expected = logic
        .replace("aquavanjaram", "gfx950")
        .replace("942", "950");
    let expected = expected
        .replace("74a1", "75a0")
        .replace("9, 4, 2", "9, 5, 0");
    let new = "gfx950/GridBased/gfx950_Cijk_Alik_Bljk_HHS_BH.yaml";
    assert_eq!(sandbox.read(new), expected.replace('\n', "\r\n"));
    sandbox
        .run("lint gfx950")
        .exits(0)
        .says("0 errors and 0 warnings");
    sandbox
        .run("port old --to gfx950 --device 75a3 --out gfx950")
        .exits(2)
        .says("--force");
    sandbox
        .run("port old --to gfx950 --device 75a3 --out gfx950 --force")
        .exits(0);
    assert!(sandbox.read(new).contains("[Device 75a3]"));
}

#[test]
fn another_count_of_units_gets_a_mapping_that_divides_it() {
    let logic = logic_with("WorkGroupMappingXCC: 8\n    WorkGroupMappingXCCGroup: 304");
    let logic = logic.replace("small", "small_WGMXCC8_WGMXCCG304");
    for (layout, units, chiplets) in [("list", 38, 1), ("dict", 228, 2), ("list", 20, 4)] {
        let sandbox = with(&logic);
        sandbox
            .run(&format!("convert old --to {layout} --in-place"))
            .exits(0);
        let out = format!("gfx942_{units}cu");
        sandbox
            .run(&format!("port old --to gfx942 --cus {units} --out {out}"))
            .exits(0)
            .says("1 solution got another XCC");
        let text = sandbox.read(OLD.replace("old", &out));
        for line in [
            format!("CUCount: {units}"),
            format!("XCC: {chiplets}\n"),
            format!("XCCGroup: {units}\n"),
            format!("small_WGMXCC{chiplets}_WGMXCCG{units}\n"),
            "Device 74a1".to_owned(),
        ] {
            assert!(text.contains(&line), "{line} in {text}");
        }
        sandbox
            .run(&format!("lint {out}"))
            .exits(0)
            .says("0 errors and 0 warnings");
    }
}

#[test]
fn what_the_chip_cannot_run_is_named_and_left_out() {
    let newer = LOGIC
        .replace("gfx942", "gfx950")
        .replace("aquavanjaram", "gfx950")
        .replace("74a1", "75a0");
    for (old, new, reason) in [
        (
            "MatrixInstruction: [16, 16, 16",
            "MatrixInstruction: [16, 16, 32",
            "no matrix instruction [16, 16, 32, 1]",
        ),
        ("SourceSwap: true", "LdsNumBytes: 70000", "64 KiB of LDS"),
        ("SourceSwap: true", "CustomKernelName: own", "custom kernel"),
    ] {
        let sandbox = with(&edited(&newer, old, new));
        let run = sandbox.run("port old --to gfx942 --out new").exits(0);
        run.says("left out solution 0 (small) and its 1 row")
            .says(reason);
        let text = sandbox.read(OLD.replace("old", "new"));
        assert!(
            !text.contains("small")
                && text.contains("Index: 0\n")
                && text.contains("- - - [4096, 4096, 1, 4096]\n    - [0, 41")
        );
    }
    let sandbox = with(&edited(LOGIC, "  DataType: 4", "  DataType: 11"));
    sandbox
        .run("port old --to gfx950 --out new")
        .exits(1)
        .says("8-bit floats");
    assert!(!sandbox.path("new").exists());
}

#[test]
fn strangers_mixed_folders_and_wrong_places_are_refused() {
    let sandbox = with(LOGIC);
    sandbox
        .run("port old --to gfx1100 --out new")
        .exits(1)
        .says("no sibling");
    sandbox
        .run("port old --to gfx942 --out new")
        .exits(2)
        .says("already");
    sandbox
        .run("port old --to gfx941 --out gfx940")
        .exits(1)
        .says("lies in the folder `gfx940`");
    sandbox
        .run("port old --to gfx942 --cus 80 --out old --force")
        .exits(2)
        .says("is an input");
    sandbox.write("old/other.yaml", LOGIC.replace("gfx942", "gfx940"));
    sandbox
        .run("port old --to gfx941 --out new")
        .exits(2)
        .says("gfx940, gfx942");
    assert_eq!(files_below(&sandbox.path("")).len(), 2);
}

#[test]
fn logic_with_and_without_a_count_must_not_become_one_table() {
    let sandbox = with(LOGIC);
    let counted = edited(LOGIC, "- gfx942", "- {Architecture: gfx942, CUCount: 80}");
    sandbox.write("old/other.yaml", &counted);
    sandbox
        .run("port old --to gfx950 --out new")
        .exits(1)
        .says("would fill the same table");
    assert!(!sandbox.path("new").exists());
    sandbox.write("old/other.yaml", edited(&counted, "GridBased", "Equality"));
    sandbox
        .run("port old --to gfx950 --out new")
        .exits(0)
        .says("Ported 2 files");
}

#[test]
fn rocblas_logic_gets_the_names_that_its_build_looks_for() {
    let sandbox = sandbox();
    let logic = edited(
        ROCBLAS,
        "- gfx90a",
        "- {Architecture: gfx90a, CUCount: 104}",
    );
    sandbox.write("old/aldebaran_Cijk_Alik_Bljk_HHS_BH.yaml", logic);
    sandbox.run("port old --to gfx942 --out new").exits(0);
    let expected = ROCBLAS
        .replace("aldebaran", "aquavanjaram942")
        .replace("gfx90a", "gfx942");
    let expected = expected.replace("740c", "0049, Device 0050");
    assert_eq!(
        sandbox.read("new/aquavanjaram942_Cijk_Alik_Bljk_HHS_BH.yaml"),
        expected
    );
}

#[test]
fn real_logic_differs_from_its_copy_in_the_chip_and_the_repairs_alone() {
    let Some(data) = test_data() else { return };
    let (folder, sandbox) = (data.join("corpus/logic/navi31/Equality"), sandbox());
    sandbox
        .copy_in(&folder, "old")
        .run("port old --to gfx1101 --out new")
        .exits(0)
        .says("repaired");
    sandbox.run("lint new").exits(0);
    sandbox.run("lint old --fix").exits(0);
    for file in files_below(&sandbox.path("old")) {
        let renamed = |text: &str| {
            text.replace("navi31", "navi32")
                .replace("gfx1100", "gfx1101")
        };
        let expected = renamed(&std::fs::read_to_string(&file).unwrap())
            .replace("ISA: [11, 0, 0]", "ISA: [11, 0, 1]");
        let name = renamed(file.file_name().unwrap().to_str().unwrap());
        assert!(sandbox.read(format!("new/{name}")) == expected, "{name}");
    }
}
