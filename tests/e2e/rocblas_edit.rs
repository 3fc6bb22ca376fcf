//! `inspect`, `diff`, `merge` and `convert` on classic Tensile's logic, and with a runtime named.

use gemmsmith_tests::{Run, Sandbox, files_below};
use serde_json::json;

use crate::fixtures::{LOGIC, ROCBLAS, decision_trees, edited, retuned, rocblas_ending};
use crate::sandbox;

fn merge(base: &str, new: &str) -> (Sandbox, Run) {
    let sandbox = sandbox();
    sandbox.write("a.yaml", base).write("b.yaml", new);
    let run = sandbox.run("merge a.yaml b.yaml --out out.yaml");
    (sandbox, run)
}

/// Another first solution, which is faster.
fn faster() -> String {
    edited(
        &edited(ROCBLAS, "DepthU: 16", "DepthU: 8"),
        "900.5",
        "950.0",
    )
}

fn built(sandbox: &Sandbox, logic: &str) -> Vec<Vec<u8>> {
    let line = format!("codegen {logic} --out {logic}.built --runtime rocblas");
    sandbox.run(&line).exits(0);
    let files = files_below(&sandbox.path(format!("{logic}.built")));
    files.iter().map(|path| sandbox.bytes(path)).collect()
}

#[test]
fn convert_keeps_every_item_and_the_library() {
    let variant = "- {Architecture: gfx90a, CUCount: 104, IsAPU: 0}";
    for ending in [
        "null, CUEfficiency",
        "null, DeviceEfficiency, Fp16AltImpl",
        "null, DeviceEfficiency, null, Equality",
        "null, null, Fp16AltImpl, null, Fp16AltImplRound",
    ] {
        let sandbox = sandbox();
        let text = edited(&rocblas_ending(ending), "- gfx90a", variant);
        sandbox.write("first/a.yaml", &text);
        sandbox.run("convert first --to dict --out dict").exits(0);
        sandbox.run("convert dict --to list --out list").exits(0);
        assert!(!sandbox.read("dict/a.yaml").contains("DefaultSolution"));
        let end = |text: &str| text.rsplit_once("7000.0]").unwrap().1.to_owned();
        assert_eq!(end(&sandbox.read("list/a.yaml")), end(&text));
        let library = built(&sandbox, "first");
        for other in ["dict", "list"] {
            assert!(
                library.len() > 1 && built(&sandbox, other) == library,
                "{ending}"
            );
            sandbox
                .run(&format!("diff first {other} --exit-code"))
                .exits(0);
        }
    }
}

#[test]
fn merge_replaces_a_slower_row_and_keeps_its_leading_dimensions() {
    let (sandbox, run) = merge(ROCBLAS, &faster());
    run.exits(0)
        .says("1 replaced, 1 unchanged; 1 solution added, 1 removed");
    let merged = sandbox.read("out.yaml");
    assert!(
        merged.contains("256, 128, 128, 256, 256]\n    - [1, 950.0]"),
        "{merged}"
    );
    assert!(merged.contains("ProblemType: derive") && merged.ends_with("7000.0]\n- null\n"));
    sandbox
        .run("lint --runtime rocblas out.yaml")
        .exits(0)
        .says("0 warnings");
    sandbox.run("diff b.yaml out.yaml --exit-code").exits(0);
    sandbox
        .run("diff a.yaml out.yaml --exit-code")
        .exits(1)
        .says("DepthU");
    assert_eq!(merge(ROCBLAS, ROCBLAS).0.read("out.yaml"), ROCBLAS);
}

#[test]
fn a_solution_for_one_beta_does_not_displace_that_for_any() {
    let narrow = edited(&faster(), "AssertBetaValue: false", "AssertBetaValue: 1");
    let (_, run) = merge(ROCBLAS, &narrow);
    run.exits(0)
        .says("1 size added, 0 replaced")
        .says("1 solution added, 0 removed");
}

#[test]
fn solutions_that_no_table_counts_stay() {
    let (head, _) = ROCBLAS.split_once("- - - [128").unwrap();
    let (_, run) = merge(&format!("{head}- []\n- [[-1, 1]]\n"), &faster());
    run.exits(0)
        .says("2 sizes added")
        .says("1 solution added, 0 removed");
}

#[test]
fn merge_refuses_what_builds_into_another_table() {
    for (new, cause) in [
        (
            rocblas_ending("null, null, Fp16AltImpl"),
            "its Fp16AltImpl is true",
        ),
        (
            rocblas_ending("null, null, null, Equality"),
            "its LibraryType is \"Equality\"",
        ),
        (
            edited(ROCBLAS, "- gfx90a", "- {Architecture: gfx90a, IsAPU: 1}"),
            "its IsAPU is 1",
        ),
        (
            edited(ROCBLAS, "DestDataType: 4", "DestDataType: 0"),
            "HSS_BH, differs from",
        ),
        (decision_trees(), "decision trees cannot be merged"),
        (LOGIC.to_owned(), "logic of TensileLite"),
    ] {
        merge(ROCBLAS, &new).1.exits(1).says(cause);
    }
}

#[test]
fn decision_trees_are_inspected_and_compared_but_have_no_list() {
    let sandbox = sandbox();
    sandbox.write("a.yaml", decision_trees());
    sandbox.write("b.yaml", edited(&decision_trees(), "64.5", "65.5"));
    let summary = sandbox.run("inspect a.yaml --format json").json();
    assert_eq!(
        [&summary["solutions"], &summary["unused_solutions"]],
        [&json!(2), &json!(0)]
    );
    sandbox
        .run("diff a.yaml b.yaml --exit-code")
        .exits(1)
        .says("Library.0.trees");
    sandbox
        .run("convert a.yaml --to list")
        .exits(1)
        .says("no place for decision trees");
}

#[test]
fn inspect_reads_tensiles_numbers_of_types_and_its_marks() {
    let sandbox = sandbox();
    let marked = rocblas_ending("null, null, Fp16AltImpl");
    sandbox.write("a.yaml", edited(&marked, "  DataType: 4", "  DataType: 12"));
    let summary = sandbox.run("inspect a.yaml").exits(0);
    summary
        .says("TN Float8 x BFloat8 -> Half in Float (Cijk_Alik_Bljk_F8B8HS_BH)")
        .says("Euclidean");
    let whole = sandbox.run("inspect a.yaml --all --format json").json();
    assert_eq!(whole["Fp16AltImpl"], "Fp16AltImpl");
}

#[test]
fn an_installed_release_gets_logic_that_its_builder_reads() {
    let sandbox = sandbox();
    sandbox.write("list.yaml", LOGIC);
    sandbox
        .run("convert list.yaml --to dict --out short.yaml")
        .exits(0);
    assert!(sandbox.read("short.yaml").contains("DefaultSolution"));
    sandbox.write("gemmsmith.toml", "runtime = \"rocm-6.4\"\n");
    for input in ["list.yaml", "short.yaml"] {
        let dict = sandbox
            .run(&format!("convert {input} --to dict"))
            .exits(0)
            .stdout;
        assert!(!dict.contains("DefaultSolution") && dict.contains("LibraryType: Matching"));
        assert_eq!(dict.matches("ProblemType:").count(), 3, "{dict}");
        sandbox.write("plain.yaml", dict);
        sandbox
            .run("diff list.yaml plain.yaml --exit-code")
            .exits(0);
    }
    sandbox.write("new.yaml", retuned("8, 8, 1, 8", "1.0"));
    let merged = sandbox
        .run("merge plain.yaml new.yaml --runtime rocm-7.1")
        .exits(0);
    assert_eq!(merged.stdout.matches("ProblemType:").count(), 4);
    sandbox
        .run("merge list.yaml new.yaml --runtime rocblas")
        .exits(1)
        .says("cannot load it");
}

#[test]
fn a_runtime_says_what_the_number_of_a_type_means() {
    let sandbox = sandbox();
    let (before, after) = LOGIC.split_once(" DataType: ").unwrap();
    sandbox.write("a.yaml", format!("{before} DataType: 11{}", &after[1..]));
    let is_fnuz = |runtime| {
        let run = sandbox.run(&format!("inspect a.yaml --runtime {runtime}"));
        run.exits(0).stdout.to_lowercase().contains("fnuz")
    };
    assert_eq!(["rocm-6.4", "rocm-7.1"].map(is_fnuz), [false, true]);
}
