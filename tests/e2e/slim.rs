//! `slim`, judged by what `select` then says.

use std::collections::BTreeMap;

use gemmsmith_tests::Sandbox;

use crate::copies::{GPU, assert_lints_clean, contents, hipblaslt, picks, problem, rocblas, tiles};
use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

const MAPPING: &str = "TensileLiteLibrary_lazy_Mapping.dat";

fn names_with(sandbox: &Sandbox, folder: &str, part: &str) -> usize {
    let names = contents(sandbox, folder).into_keys();
    names.filter(|name| name.contains(part)).count()
}

#[track_caller]
fn assert_same_picks(sandbox: &Sandbox, gpu: &str, lines: &str) {
    let before = picks(sandbox, &format!("library {gpu}"), lines);
    assert!(!before.contains(&-1), "{before:?}");
    assert_eq!(picks(sandbox, &format!("slim {gpu}"), lines), before);
    assert_lints_clean(sandbox, "slim");
}

#[test]
fn a_chip_keeps_its_files_and_a_mapping_that_leads_only_to_them() {
    let sandbox = hipblaslt();
    sandbox.write(
        "library/transform.hsaco",
        gemmsmith_tests::code_object::elf(&[("t", 1)]),
    );
    let run = sandbox
        .run("slim library --architecture gfx90a --out slim")
        .exits(0);
    run.says("On gfx942, hipBLASLt's heuristic returns status 3")
        .says("16 files");
    let (mut all, mut kept) = (contents(&sandbox, "library"), contents(&sandbox, "slim"));
    let mapping: BTreeMap<i32, String> =
        rmp_serde::from_slice(&kept.remove(MAPPING).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(mapping.values().map(|stem| stem.ends_with("gfx90a"))),
        [true]
    );
    all.retain(|name, _| name.contains("gfx90a") || name.contains("transform"));
    kept.retain(|name, _| !name.starts_with('.'));
    assert_eq!(kept, all);
    assert_lints_clean(&sandbox, "slim");

    sandbox
        .run("slim library --architecture gfx90a --whole-mapping --out slim")
        .exits(0);
    assert_eq!(
        contents(&sandbox, "slim")[MAPPING],
        contents(&sandbox, "library")[MAPPING]
    );
    let run = sandbox.run("slim library --architecture gfx1100 --out slim");
    run.exits(2)
        .says("no library for gfx1100, only for gfx90a, gfx942");
    sandbox
        .run("slim library --out slim")
        .exits(2)
        .says("say what to keep");
}

#[test]
fn types_keep_their_tables_and_a_chip_without_any_goes() {
    let sandbox = hipblaslt();
    let run = sandbox.run("slim library --types bf16 --out slim").exits(0);
    run.says("gfx90a has none of these types")
        .says("Other types get no solution");
    assert_same_picks(
        &sandbox,
        GPU,
        &(problem(1, "-r bf16_r") + "-m 4096 -n 4096 -k 4096 --transA T -r bf16_r"),
    );
    assert_eq!(
        picks(&sandbox, &format!("slim {GPU}"), &problem(1, "")),
        [-1]
    );
    assert_eq!(
        ["_BB_", "_HH_", "gfx90a"].map(|it| names_with(&sandbox, "slim", it)),
        [2, 0, 0]
    );
    let run = sandbox.run("slim library --types f64 --out slim");
    run.exits(2)
        .says("no inputs of the type f64_r for these chips, only f16_r, bf16_r");
}

#[test]
fn a_workload_keeps_what_it_gets_and_what_it_names() {
    let sandbox = hipblaslt();
    let [small, _] = tiles(&sandbox, &format!("library {GPU}"), "");
    let [_, named] = tiles(&sandbox, "library --arch gfx942 --cus 80", "");
    let workload = problem(16, &format!("--solution_index {named}")) + &problem(128, "-r bf16_r");
    sandbox.write("workload.log", workload.clone() + &problem(1, "-r f64_r"));
    sandbox
        .run(&format!(
            "slim library --problems workload.log {GPU} --out slim"
        ))
        .exits(0)
        .says("workload.log:3: the library has no solution for this problem")
        .says("has 2 problems and needs 3 solutions")
        .says("4 get the same as before, 0 another, and 0 none");
    assert_same_picks(&sandbox, GPU, &workload);
    let others = "-m 4096 -n 4096 -k 4096 --transA T\n-m 16 -n 16 -k 16\n";
    assert_eq!(picks(&sandbox, &format!("slim {GPU}"), others), [small, -1]);
    assert_eq!(
        picks(&sandbox, "slim --arch gfx942 --cus 80", &problem(16, "")),
        [named]
    );
    assert_eq!(names_with(&sandbox, "slim", ".co"), 3);
}

#[test]
fn a_size_that_a_thinner_grid_would_lead_elsewhere_is_pinned() {
    let sandbox = sandbox();
    // The first row has the batch folded into M. Without it, the second takes the batch as it is.
    let third = LOGIC
        .split_once("  - DepthU: 64")
        .unwrap()
        .1
        .split_once("- [2, 3")
        .unwrap()
        .0;
    let third = edited(&edited(third, "Index: 1", "Index: 2"), "large", "deep");
    let logic = edited(LOGIC, "- [2, 3", &format!("  - DepthU: 128{third}- [2, 3"));
    let rows = "[64, 64, 1, 256]\n    - [2, 1.0]\n  - - [128, 128, 2, 256]";
    sandbox.write("logic/a.yaml", edited(&logic, "[128, 128, 1, 256]", rows));
    sandbox
        .run("codegen logic --out library --runtime rocm-7.1")
        .exits(0);
    let workload =
        "-m 64 -n 32 -k 256 --transA T --batch_count 64\n".to_owned() + &problem(128, "");
    sandbox.write("workload.log", &workload);
    sandbox
        .run("slim library --problems workload.log --cus 304 --out slim")
        .exits(0)
        .says("needs 2 solutions");
    assert_same_picks(&sandbox, GPU, &workload);
    let run = sandbox.run(&format!(
        "select slim {GPU} --problems workload.log --explain"
    ));
    run.says("search 1 row of the type Equality");
}

#[test]
fn a_problem_that_only_the_scan_answers_keeps_all_candidates() {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", edited(LOGIC, "GridBased", "Equality"));
    sandbox
        .run("codegen logic --out library --runtime rocm-7.1")
        .exits(0);
    sandbox.write("workload.log", problem(16, ""));
    let run = sandbox.run(&format!(
        "slim library --problems workload.log {GPU} --out slim"
    ));
    run.exits(0).says("so all candidates are kept");
    let run = sandbox.run(&format!(
        "select slim {GPU} --problems workload.log --top 9 --format json"
    ));
    assert_eq!(run.json()[0]["top"].as_array().unwrap().len(), 2);
}

#[test]
fn rocblas_is_cut_down_to_a_workload() {
    let sandbox = rocblas();
    let gpu = "--arch gfx90a --cus 104";
    let workload = problem(16, "") + &problem(100, "");
    sandbox.write("workload.log", &workload);
    let run = sandbox.run(&format!(
        "slim library --problems workload.log {gpu} --out slim"
    ));
    run.exits(0)
        .says("needs 1 solution.")
        .says("rocblas_status_not_implemented");
    assert_same_picks(&sandbox, gpu, &workload);
    assert_eq!(names_with(&sandbox, "slim", ".dat"), 2);
}
