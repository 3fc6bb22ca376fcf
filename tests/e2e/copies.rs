//! Small installations for the tests of `pin` and `slim`, and what both commands promise.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use gemmsmith_tests::code_object::elf;
use gemmsmith_tests::{Sandbox, files_below};
use serde_json::Value;

use crate::fixtures::{LOGIC, ROCBLAS, edited};
use crate::rules_examples::findings;
use crate::sandbox;

pub const GPU: &str = "--arch gfx942 --cus 304";
const WITH_BIAS: &str = "DataType: 4\n  UseBias: 1\n  BiasDataTypeList: [4]";

/// Logic for gfx942: TN in f16 for any count of units, for 304 and with a bias, NN, and TN in bf16. And
/// TN in f16 for gfx90a. Each has a small tile and a large one.
pub fn write_logic(sandbox: &Sandbox) {
    let for_304 = edited(LOGIC, "gfx942", "{Architecture: gfx942, CUCount: 304}");
    let other_chip = edited(
        &edited(LOGIC, "gfx942", "gfx90a"),
        "aquavanjaram",
        "aldebaran",
    );
    let narrow = LOGIC.replace("DataType: 4", "DataType: 7");
    sandbox
        .write("logic/any.yaml", LOGIC)
        .write("logic/304.yaml", for_304)
        .write("logic/bias.yaml", edited(LOGIC, "DataType: 4", WITH_BIAS))
        .write(
            "logic/nn.yaml",
            edited(LOGIC, "TransposeA: true", "TransposeA: false"),
        )
        .write("logic/bf16.yaml", narrow)
        .write("logic/gfx90a.yaml", other_chip);
}

/// That logic as hipBLASLt 7.1 installs it, with code objects, in `library`.
pub fn hipblaslt() -> Sandbox {
    let sandbox = sandbox();
    write_logic(&sandbox);
    sandbox
        .run("codegen logic --out library --runtime rocm-7.1")
        .exits(0);
    for (name, bytes) in contents(&sandbox, "library") {
        let root: Value = rmp_serde::from_slice(&bytes).unwrap_or_default();
        let solutions = root["solutions"].as_array().into_iter().flatten();
        let kernels = Vec::from_iter(solutions.map(|it| (it["kernelName"].as_str().unwrap(), 1)));
        if !kernels.is_empty() {
            let path = PathBuf::from("library").join(name).with_extension("co");
            sandbox.write(path, elf(&kernels));
        }
    }
    sandbox
}

/// rocBLAS's library for gfx90a in `library`: TN in f16, for any count of units and for 104.
pub fn rocblas() -> Sandbox {
    let sandbox = sandbox();
    let for_104 = edited(ROCBLAS, "gfx90a", "{Architecture: gfx90a, CUCount: 104}");
    sandbox
        .write("logic/aldebaran_any.yaml", ROCBLAS)
        .write("logic/aldebaran_104.yaml", for_104);
    sandbox
        .run("codegen logic --out library --runtime rocblas")
        .exits(0);
    sandbox
}

/// Every file below a folder, by its path there.
pub fn contents(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let folder = sandbox.path(folder);
    let read = |path: PathBuf| {
        let name = path.strip_prefix(&folder).unwrap().to_str().unwrap();
        (name.to_owned(), fs::read(&path).unwrap())
    };
    files_below(&folder).into_iter().map(read).collect()
}

/// A TN problem with M and K of 128.
pub fn problem(n: u64, flags: &str) -> String {
    format!("-m 128 -n {n} -k 128 --transA T {flags}\n")
}

/// What each of `lines` gets. `asked` is a library and a GPU.
pub fn answers(sandbox: &Sandbox, asked: &str, lines: &str) -> Vec<Value> {
    sandbox.write("asked.log", lines);
    let run = sandbox.run(&format!(
        "select {asked} --problems asked.log --format json"
    ));
    let all = run.exits(0).json();
    let all = all.as_array().unwrap().iter();
    all.map(|answer| answer["solution"].clone()).collect()
}

/// As [`answers`], the indices alone; -1 for no solution.
pub fn picks(sandbox: &Sandbox, asked: &str, lines: &str) -> Vec<i64> {
    let index = |solution: &Value| solution["index"].as_i64().unwrap_or(-1);
    answers(sandbox, asked, lines).iter().map(index).collect()
}

/// The indices of the small and the large tile that these flags lead to.
pub fn tiles(sandbox: &Sandbox, asked: &str, flags: &str) -> [i64; 2] {
    let lines = problem(128, flags) + &format!("-m 4096 -n 4096 -k 4096 --transA T {flags}\n");
    let found: [i64; 2] = picks(sandbox, asked, &lines).try_into().unwrap();
    assert!(found[0] >= 0 && found[0] != found[1], "{found:?}");
    found
}

#[track_caller]
pub fn assert_lints_clean(sandbox: &Sandbox, folder: &str) {
    assert_eq!(findings(sandbox, folder), [""; 0]);
}

fn both_commands(sandbox: &Sandbox) -> [String; 2] {
    let [_, large] = tiles(sandbox, &format!("library {GPU}"), "");
    sandbox.write(
        "tuned.log",
        problem(16, &format!("--solution_index {large}")),
    );
    ["pin library --tuned", "slim library --problems"].map(|it| format!("{it} tuned.log {GPU}"))
}

#[test]
fn neither_the_input_nor_another_library_is_written_over() {
    let sandbox = hipblaslt();
    let before = contents(&sandbox, "library");
    sandbox.copy_in(&sandbox.path("library"), "installed");
    for command in both_commands(&sandbox) {
        for (out, cause) in [
            ("library", "a library that is read"),
            ("logic/../library/below", "a library that is read"),
            ("installed", "is no earlier copy"),
            ("tuned.log", "cannot write"),
        ] {
            sandbox
                .run(&format!("{command} --out {out}"))
                .exits(2)
                .says(cause);
        }
        sandbox.run(&format!("{command} --out copy")).exits(0);
    }
    assert_eq!(contents(&sandbox, "library"), before);
    assert_eq!(contents(&sandbox, "installed"), before);
}

#[test]
fn an_earlier_copy_is_replaced_whole_and_other_files_stay() {
    let sandbox = hipblaslt();
    let [pin, slim] = both_commands(&sandbox);
    sandbox
        .write("copy/notes.dat", "mine")
        .write("fresh/notes.dat", "mine");
    for line in [
        pin + " --out copy",
        format!("{slim} --out copy"),
        slim + " --out fresh",
    ] {
        sandbox.run(&line).exits(0);
    }
    assert_eq!(contents(&sandbox, "copy"), contents(&sandbox, "fresh"));
    assert_eq!(sandbox.read("copy/notes.dat"), "mine");
}

#[test]
fn a_copy_that_would_fail_lint_is_not_written() {
    let sandbox = hipblaslt();
    let names = contents(&sandbox, "library").into_keys();
    for name in names.filter(|name| name.ends_with("CU304_gfx942.co")) {
        sandbox.write(format!("library/{name}"), elf(&[("other", 1)]));
    }
    for command in both_commands(&sandbox) {
        let run = sandbox.run(&format!("{command} --out copy"));
        run.exits(1)
            .says("lacks the kernel")
            .says("Nothing was written");
        assert!(!sandbox.path("copy").exists());
    }
}

#[test]
fn every_format_and_layout_is_pinned_and_then_slimmed() {
    let sandbox = sandbox();
    write_logic(&sandbox);
    let builds = [
        "2026",
        "rocm-6.4",
        "2024-10 --layout separate",
        "2024-10 --layout single",
    ];
    for (number, build) in builds.iter().enumerate() {
        let line = format!("codegen logic --out built{number} --runtime {build}");
        sandbox.run(&line).exits(0);
        let [_, winner] = tiles(
            &sandbox,
            &format!("built{number} --arch gfx942 --cus 80"),
            "",
        );
        let workload = problem(16, "") + &problem(128, "") + &problem(128, "-r bf16_r");
        let mut expected = picks(&sandbox, &format!("built{number} {GPU}"), &workload);
        expected[0] = winner;
        sandbox.write(
            "tuned.log",
            problem(16, &format!("--solution_index {winner}")),
        );
        sandbox.write("workload.log", &workload);
        for line in [
            format!("pin built{number} --tuned tuned.log {GPU} --out pinned"),
            "slim pinned --architecture gfx942 --types f16,bf16 --out chip".to_owned(),
            format!("slim chip --problems workload.log {GPU} --out slim"),
        ] {
            sandbox.run(&line).exits(0);
        }
        assert_eq!(
            picks(&sandbox, &format!("slim {GPU}"), &workload),
            expected,
            "{build}"
        );
        assert_lints_clean(&sandbox, "slim");
    }
}
