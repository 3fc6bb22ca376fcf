//! `codegen` on files of our own.

use std::fs;

use gemmsmith_schema::wire::{Library, Wire};
use gemmsmith_tests::{Run, Sandbox, files_below};

use crate::fixtures::{KERNEL, LOGIC, edited, logic_with};
use crate::sandbox;

const BUILD: &str = "codegen logic --out out --runtime 2024-10 --layout single";

fn build(logic: &str) -> (Sandbox, Run) {
    let sandbox = sandbox();
    let run = sandbox.write("logic/a.yaml", logic).run(BUILD);
    (sandbox, run)
}

fn library(sandbox: &Sandbox) -> Library {
    Library::from_bytes(&sandbox.bytes("out/TensileLibrary.dat")).unwrap()
}

#[test]
fn names_list_the_parameters_that_vary() {
    let names: Vec<_> = library(&build(LOGIC).0)
        .solutions
        .into_iter()
        .map(|solution| solution.kernel_name.unwrap())
        .collect();
    assert_eq!(
        names,
        [
            "Cijk_Alik_Bljk_HHS_BH_UserArgs_MT64x64x32_MI16x16x1_SN_GRVWA4_GRVWB4_K1_MIWT2_2_SS1_SVW2",
            "Cijk_Alik_Bljk_HHS_BH_UserArgs_MT128x128x64_MI16x16x1_SN_GRVWA8_GRVWB8_K1_MIWT4_4_SS0_SVW4",
        ]
    );
}

#[test]
fn lossless_mismatches_are_converted_and_counted() {
    let wrong = edited(
        &edited(
            LOGIC,
            "GlobalSplitUCoalesced: false",
            "GlobalSplitUCoalesced: 0",
        ),
        "DepthU: 32",
        "DepthU: 32.0",
    );
    let (sandbox, run) = build(&wrong);
    run.exits(0).says("Converted 2 values");
    assert_eq!(library(&sandbox), library(&build(LOGIC).0));
}

#[test]
fn the_dict_layout_and_its_defaults_give_the_same_library() {
    let keys = [
        "MinimumRequiredVersion",
        "ScheduleName",
        "ArchitectureName",
        "DeviceNames",
        "ProblemType",
        "Solutions",
        "IndexOrder",
        "ExactLogic",
    ];
    let mut keys = keys.into_iter().chain([
        "RangeLogic",
        "TileSelectionIndices",
        "PerfMetric",
        "LibraryType",
    ]);
    let line = |line: &str| match line.strip_prefix("- ") {
        Some(rest) => format!("{}:\n  {rest}\n", keys.next().unwrap()),
        None => format!("{line}\n"),
    };
    let dict: String = edited(LOGIC, "    StoreVectorWidth: 4\n", "")
        .lines()
        .map(line)
        .collect();
    let (sandbox, run) = build(&format!("{dict}DefaultSolution: {{StoreVectorWidth: 4}}\n"));
    run.exits(0);
    assert_eq!(library(&sandbox), library(&build(LOGIC).0));
}

#[test]
fn a_repeated_library_type_is_ignored_as_upstream_ignores_it() {
    let (sandbox, run) = build(&format!("{LOGIC}- GridBased\n"));
    run.exits(0);
    assert_eq!(library(&sandbox), library(&build(LOGIC).0));
    sandbox.run("lint logic --select type-mismatch").exits(0);
}

#[test]
fn a_fault_names_its_place_and_replaces_no_file() {
    let faults = [
        (
            logic_with("ActivationFused: 2"),
            "a.yaml:30:22: `ActivationFused` is an int, but a bool is wanted",
        ),
        (
            logic_with("StaggerU: -4"),
            "a.yaml:30:15: `StaggerU` gives -4",
        ),
        (
            logic_with("WorkGroupMapping: 4294967296"),
            "a.yaml:30:23: `WorkGroupMapping`",
        ),
        (
            logic_with("MIWaveGroup: [0, 2]"),
            "a.yaml:30:18: `MIWaveGroup`",
        ),
        (logic_with("AssertOdd: 1"), "AssertOdd"),
        (logic_with("CustomKernelName: absent"), "--custom-kernels"),
        (
            edited(LOGIC, "[1, 410000.0]", "[2, 410000.0]"),
            "a.yaml:49:8: this row names the solution at position 2",
        ),
        (edited(LOGIC, "- gfx942", "- ../gfx942"), "a.yaml:3:3:"),
        (
            edited(LOGIC, "DataType: 4\n  Dest", "DataType: 99\n  Dest"),
            "a.yaml:8:13:",
        ),
        (edited(LOGIC, "- GridBased", "- Range"), "`Range`"),
        (edited(LOGIC, "- GridBased\n", ""), "11 of the 12 items"),
        (edited(LOGIC, "[2, 3, 0, 1]", "[2, 3, 0, 1"), "invalid YAML"),
        (String::new(), "empty"),
    ];
    let (sandbox, _) = build(LOGIC);
    let before = sandbox.bytes("out/TensileLibrary.dat");
    sandbox.write("logic/b.yaml", LOGIC);
    for (logic, message) in faults {
        sandbox
            .write("logic/a.yaml", logic)
            .run(BUILD)
            .exits(1)
            .says(message);
        assert_eq!(sandbox.bytes("out/TensileLibrary.dat"), before);
        assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 1);
    }
}

#[test]
fn a_custom_kernel_overrides_its_solution() {
    let sandbox = sandbox();
    sandbox
        .write("logic/a.yaml", logic_with("CustomKernelName: tiny_kernel"))
        .write("kernels/deep/tiny_kernel.s", KERNEL);
    sandbox
        .run(&format!("{BUILD} --custom-kernels kernels"))
        .exits(0);
    let solution = &library(&sandbox).solutions[0];
    assert_eq!(
        (
            solution.name.as_str(),
            solution.size_mapping.stagger_u,
            solution.internal_args_support.as_ref().unwrap().version
        ),
        ("tiny_kernel", 0, 0)
    );
    sandbox.write(
        "kernels/deep/tiny_kernel.s",
        edited(KERNEL, "StaggerU: 0", "StaggerU: 0.5"),
    );
    sandbox
        .run(&format!("{BUILD} --custom-kernels kernels"))
        .exits(1)
        .says("tiny_kernel.s:22:14");
}

#[test]
fn the_runtime_is_never_guessed_but_may_be_a_setting() {
    let sandbox = sandbox();
    sandbox
        .write("logic/a.yaml", LOGIC)
        .run("codegen logic --out out")
        .exits(2)
        .says("--runtime");
    sandbox
        .write("gemmsmith.toml", "runtime = '2024-10'\n")
        .run("codegen logic --out out")
        .exits(0);
    assert!(sandbox.path("out/TensileLibrary_lazy_gfx942.dat").is_file());
    assert_eq!(files_below(&sandbox.path("out")).len(), 2);
    sandbox
        .write("gemmsmith.toml", "\nruntim = '2024-10'\n")
        .run("codegen logic --out out")
        .exits(2)
        .says("line 2");
}

#[test]
fn kernel_names_depend_on_the_hipcc_version() {
    let (sandbox, _) = build(&logic_with("PreloadKernArgs: false"));
    assert!(library(&sandbox).solutions[1].name.contains("_PKA1_"));
    sandbox
        .run(&format!("{BUILD} --hipcc-version 5.7.31921-d1770ee1b"))
        .exits(0);
    assert!(!library(&sandbox).solutions[1].name.contains("_PKA"));
}

#[test]
fn the_check_finds_stale_missing_and_surplus_files() {
    let sandbox = sandbox();
    sandbox.run("codegen --check").exits(2).says("checkout");
    sandbox
        .write("schema/generator/Cargo.toml", "")
        .write("library/logic/a.yaml", LOGIC)
        .run("codegen")
        .exits(0);
    sandbox.run("codegen --check").exits(0);
    let changes = [
        ("schema/src/generated/keys.rs", "<<<<<<<"),
        ("library/built/old.dat", ""),
        ("library/logic/a.yaml", &logic_with("StaggerU: 4")),
    ];
    for (name, text) in changes {
        sandbox
            .write(name, text)
            .run("codegen --check")
            .exits(1)
            .says("run `cargo xtask codegen`");
        assert_eq!(sandbox.read(name), text);
        sandbox.run("codegen").exits(0);
        sandbox.run("codegen --check").exits(0);
    }
}
