//! `edit` changes the bytes concerned, and no others.

use gemmsmith_tests::{Sandbox, files_below, test_data};

use crate::fixtures::{LOGIC, ROCBLAS, decision_trees, edited};
use crate::sandbox;

const DICT: &str = "\
# Tuned.
ArchitectureName: gfx942
ProblemType: {OperationType: GEMM, DataType: 4, UseBias: 0}
DefaultSolution:
  DepthU: 32
  StaggerU: 0  # none
Solutions:
- SolutionIndex: 0
  WorkGroupMapping: 1
- {SolutionIndex: 1, DepthU: 64, WorkGroupMapping: 8}
ExactLogic: [[[1, 1, 1, 1], [0, 1.0]], [[2, 2, 1, 2], [1, 1.0]]]
LibraryType: Equality
";

fn with(text: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("a.yaml", text);
    sandbox
}

/// Holds the edit to `expected`, however the file is saved.
#[track_caller]
fn check(text: &str, flags: &str, expected: &str) {
    let ways: [fn(&str) -> String; 4] = [
        str::to_owned,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace('\n', "\r"),
        |text| text.trim_end().to_owned(),
    ];
    let sandbox = sandbox();
    for (number, saved) in ways.iter().enumerate() {
        sandbox.write(format!("{number}.yaml"), saved(text));
    }
    sandbox.run(&format!("edit . {flags}")).exits(0);
    for (number, saved) in ways.iter().enumerate() {
        assert_eq!(sandbox.read(format!("{number}.yaml")), saved(expected));
    }
}

#[test]
fn a_key_goes_with_its_line_and_leaves_a_dash_to_the_next() {
    check(
        LOGIC,
        "--unset SourceSwap",
        &edited(LOGIC, "    SourceSwap: true\n", ""),
    );
    let expected = edited(
        &edited(LOGIC, "DepthU: 32\n    ", ""),
        "DepthU: 64\n    ",
        "",
    );
    check(LOGIC, "--unset DepthU", &expected);
    let noted = edited(LOGIC, "DepthU: 32\n", "DepthU: 32 # deep\n    # matrix\n");
    let expected = edited(&expected, "- - Enable", "- -\n    # matrix\n    Enable");
    check(&noted, "--unset DepthU", &expected);
    let expected = edited(LOGIC, "SupportCustomWGM: true,\n      ", "");
    check(
        LOGIC,
        "--unset InternalSupportParams.SupportCustomWGM",
        &expected,
    );
}

#[test]
fn a_value_is_replaced_or_added_in_the_order_of_the_keys() {
    let expected = edited(LOGIC, "SourceSwap: true", "SourceSwap: false");
    let expected = edited(&expected, "large\n", "large\n    SourceSwap: false\n");
    check(LOGIC, "--set SourceSwap=false", &expected);
    let expected = edited(LOGIC, "- DepthU: 64", "- BufferLoad: true\n    DepthU: 64");
    check(
        LOGIC,
        "--set BufferLoad=true --where MIWaveTile=[4,4]",
        &expected,
    );
    check(
        LOGIC,
        "--set UseBeta=false",
        &edited(LOGIC, "UseBeta: true", "UseBeta: false"),
    );
    let expected = edited(LOGIC, "- aquavanjaram", "- gfx942");
    check(
        LOGIC,
        "--set ScheduleName=gfx942 --where LibraryType=GridBased",
        &expected,
    );
    check(
        LOGIC,
        "--set DepthU=16 --where ArchitectureName=gfx90a",
        LOGIC,
    );
}

#[test]
fn the_last_lines_of_a_file_come_and_go() {
    let (head, rest) = DICT.split_once("DefaultSolution").unwrap();
    let (defaults, tail) = rest.split_once("Solutions:").unwrap();
    let text = format!("{head}Solutions:{tail}DefaultSolution{defaults}");
    check(
        &text,
        "--unset StaggerU",
        &edited(&text, "  StaggerU: 0  # none\n", ""),
    );
    let text = format!("{head}LibraryType: FreeSize\nSolutions:\n- DepthU: 8\n");
    check(&text, "--set StaggerU=4", &format!("{text}  StaggerU: 4\n"));
    check(&text, "--unset DepthU", &edited(&text, "DepthU: 8", "{}"));
}

#[test]
fn defaults_change_only_when_all_solutions_do() {
    let expected = DICT
        .replace("DepthU: 32", "DepthU: 16")
        .replace("DepthU: 64", "DepthU: 16");
    check(DICT, "--set DepthU=16", &expected);
    let expected = edited(DICT, "Index: 0\n", "Index: 0\n  StaggerU: 4\n");
    check(DICT, "--set StaggerU=4 --where DepthU=32", &expected);
    let expected = edited(&edited(DICT, "  DepthU: 32\n", ""), "DepthU: 64, ", "");
    check(DICT, "--unset DepthU", &expected);
    let expected = edited(DICT, ", WorkGroupMapping: 8", "");
    check(
        DICT,
        "--unset WorkGroupMapping --where DepthU=64 --where GlobalSplitU=1",
        &expected,
    );
}

#[test]
fn aliases_are_written_out_only_where_an_edit_would_pass_through_them() {
    check(
        ROCBLAS,
        "--unset EdgeType",
        &ROCBLAS.replace("    EdgeType: ShiftPtr\n", ""),
    );
    let expected = edited(ROCBLAS, "*group", "[8,8,1]".replace(',', ", ").as_str());
    check(
        ROCBLAS,
        "--set WorkGroup=[8,8,1] --where DepthU=32",
        &expected,
    );
    let sandbox = with(ROCBLAS);
    sandbox
        .run("edit a.yaml --set WorkGroup=[8,8,1] --where DepthU=16")
        .exits(0);
    let text = sandbox.read("a.yaml");
    let groups = Vec::from_iter(text.lines().filter(|line| line.contains("WorkGroup")));
    assert_eq!(
        groups,
        ["    WorkGroup: [8, 8, 1]", "    WorkGroup: [16, 16, 1]"]
    );
}

#[test]
fn what_the_schema_or_the_overlay_forbids_is_refused() {
    let sandbox = with(LOGIC);
    sandbox.write(
        "new.yaml",
        "Solution: {Novelty: {type: integer, maximum: 3}}\n",
    );
    for (flags, status, message) in [
        ("--set SourceSwap=1", 1, "write `true`"),
        ("--set StaggerU=7", 1, "does not allow"),
        ("--set WorkGroup=[64,32,1]", 1, "2048 threads"),
        ("--set Depthu=32", 1, "DepthU"),
        ("--set Novelty=2", 1, "Novelty"),
        ("--set Novelty=4 --overlay new.yaml", 1, "overlay forbids"),
        ("--set DataType=99", 1, "after this edit"),
        ("--set LibraryType=Bogus", 1, "no library type `Bogus`"),
        ("--unset DataType", 1, "`DataType` is missing"),
        (
            "--set DepthU=8 --where Typo=null",
            1,
            "`Typo` is not a known",
        ),
        ("--prune --where Depthu=32", 1, "`Depthu` is not a known"),
        ("--unset Nonsense", 0, "no file has it"),
        ("--set SolutionIndex=4", 1, "position"),
        ("--unset ArchitectureName", 1, "cannot be removed"),
        ("--set UseBeta=false --where DepthU=32", 1, "whole file"),
        ("--set DepthU=8 --unset DepthU", 2, "twice"),
        ("--set DepthU", 2, "KEY=VALUE"),
        ("--where DepthU=8", 2, "required"),
    ] {
        sandbox
            .run(&format!("edit a.yaml {flags}"))
            .exits(status)
            .says(message);
        assert_eq!(sandbox.read("a.yaml"), LOGIC);
    }
    sandbox
        .run("edit . --set Novelty=2 --overlay new.yaml")
        .exits(0)
        .says("1 of 1 file: 2 values set");
    sandbox.write("damaged.yaml", edited(LOGIC, "[2, 3, 0, 1]", "[2, 3"));
    sandbox
        .run("edit . --unset Novelty")
        .exits(1)
        .says("damaged.yaml:");
    assert!(sandbox.read("a.yaml").contains("Novelty"));
}

#[test]
fn pruning_renumbers_indices_rows_and_trees() {
    let spare = "  - {DepthU: 8, SolutionIndex: 0}\n";
    let copy = LOGIC
        .split_once("  - DepthU: 64")
        .unwrap()
        .1
        .split_once("- [2, 3")
        .unwrap()
        .0;
    let untidy = edited(LOGIC, "SolutionIndex: 1", "SolutionIndex: 2");
    let untidy = edited(&untidy, "SolutionIndex: 0", "SolutionIndex: 1");
    let untidy = edited(
        &untidy,
        "- - DepthU: 32",
        &format!("-{}  - DepthU: 32", &spare[1..]),
    );
    let untidy = edited(&untidy, "- [2, 3", &format!("  - DepthU: 64{copy}- [2, 3"));
    let untidy = edited(&edited(&untidy, "[1, 41", "[-1, 41"), "[0, 900", "[1, 900");
    let twice = |text: &str, winner| {
        edited(
            text,
            "- null",
            &format!("  - [[1, 1, 1, 1], [{winner}, 0.0]]\n- null"),
        )
    };
    let untidy = twice(&untidy, 2);
    check(&untidy, "--prune", &twice(LOGIC, 1));
    with(&untidy)
        .run("edit a.yaml --prune")
        .says("1 unused and 1 repeated solution dropped");

    let trees = decision_trees().replace("solution: 0", "solution: 1");
    let sandbox = with(&trees);
    sandbox.run("edit a.yaml --prune").exits(0).says("1 unused");
    let text = sandbox.read("a.yaml");
    assert!(
        text.contains("fallback: 0") && text.contains("solution: 0") && !text.contains("small")
    );
}

#[test]
fn the_patch_makes_the_same_change() {
    let flags = "--set StaggerU=4 --set DepthU=8 --unset WorkGroupMapping --prune";
    let sandbox = with(DICT);
    let patch = sandbox
        .run(&format!("edit a.yaml {flags} --diff"))
        .exits(0)
        .says("Would change 1");
    assert_eq!(sandbox.read("a.yaml"), DICT);
    sandbox
        .write("b.yaml", DICT)
        .write("edit.patch", patch.stdout);
    sandbox.git("apply edit.patch").exits(0);
    sandbox
        .run(&format!("edit b.yaml {flags}"))
        .exits(0)
        .says("1 repeated");
    assert_eq!(sandbox.read("a.yaml"), sandbox.read("b.yaml"));
}

#[test]
fn a_key_leaves_real_logic_with_its_lines() {
    let Some(data) = test_data() else { return };
    let (folder, sandbox) = (data.join("corpus/logic/navi33/Equality"), sandbox());
    sandbox
        .copy_in(&folder, "logic")
        .run("edit logic --unset StaggerUStride")
        .exits(0);
    for file in files_below(&folder) {
        let old = std::fs::read_to_string(&file).unwrap();
        let kept = old
            .split_inclusive('\n')
            .filter(|line| !line.starts_with("    StaggerUStride:"));
        let new = sandbox.read(sandbox.path("logic").join(file.file_name().unwrap()));
        assert!(new == String::from_iter(kept) && new != old);
    }
}
