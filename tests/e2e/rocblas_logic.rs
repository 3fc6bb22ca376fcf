//! `lint` on classic Tensile's logic.

use gemmsmith_tests::{Sandbox, test_data};
use serde_json::{Value, json};

use crate::fixtures::{LOGIC, ROCBLAS, decision_trees, edited, rocblas_ending};
use crate::rules_examples::findings;
use crate::sandbox;

const NAME: &str = "aldebaran_Cijk_Alik_Bljk_HHS_BH.yaml";
const NONE: [&str; 0] = [];

fn with(path: &str, text: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write(path, text);
    sandbox
}

#[test]
fn sound_logic_of_every_length_and_layout_has_no_finding_and_no_fix() {
    let endings = [
        "",
        "null, CUEfficiency",
        "null, DeviceEfficiency, Fp16AltImpl",
        "null, DeviceEfficiency, null, Equality",
        "null, null, Fp16AltImpl, null, Fp16AltImplRound",
    ];
    for text in endings
        .map(rocblas_ending)
        .into_iter()
        .chain([decision_trees()])
    {
        let sandbox = with(NAME, &text);
        for flags in ["--check-all", "--runtime rocblas"] {
            assert_eq!(findings(&sandbox, &format!("{flags} .")), NONE, "{text}");
        }
        assert_eq!(
            sandbox.run("lint --diff --unsafe-fixes .").exits(0).stdout,
            ""
        );
    }
}

#[test]
fn each_fault_has_its_one_finding() {
    #[rustfmt::skip]
    let cases = [
        ("DepthU: 16", "DepthU: 16.0", "error type-mismatch"),
        ("Accumulate: true", "Accumulate: 1", "error type-mismatch"),
        ("900.5", "1e3", "error type-mismatch"),
        ("Swap: 1", "Swap: sure", "warning type-mismatch"),
        ("Swap: 1", "Swap: yes", ""),
        ("ShiftPtr", "Shift", "warning value-out-of-range"),
        ("ExpandPointerSwap", "ExpandPointerSwop", "warning misspelt-key"),
        ("AssertMinApproxSize: 1", "AssertMagic: 1", "error unknown-assertion"),
        ("AssertMinApproxSize: 1", "AssertOddMultiple: 1", ""),
        ("    KernelLanguage: Assembly\n", "", "error malformed-logic"),
        ("DataType: 4", "DataType: 14", "error malformed-logic"),
        ("DestDataType: 4", "DestDataType: 1", "error malformed-logic"),
        ("A: [3, 0, 2]", "A: [0, 3, 2]", "error malformed-logic"),
        ("  TotalIndices: 4\n", "", "error malformed-logic"),
        ("- gfx90a", "- {Architecture: gfx90a, IsAPU: 2}", "error malformed-logic"),
        ("derive", "{DataType: h, HighPrecisionAccumulate: 1, TransposeA: 1, TransposeB: 0, Batched: 1}", "error type-mismatch"),
        ("derive", "{DataType: h, HighPrecisionAccumulate: true, TransposeA: 1, TransposeB: 0, Batched: 1}", ""),
        ("derive", "{DataType: h, HighPrecisionAccumulate: true, TransposeA: 1, Batched: 1}", "error problem-type-copy"),
        ("900.5", ".inf", "warning infinite-speed"),
        ("[1, 7000.0]", "[0, 7000.0]", "warning unused-solution"),
        ("[4096, 4096, 1, 256]", "[128, 128, 1, 256, 128, 128, 256, 256]", "warning repeated-row"),
        ("[4096, 4096, 1, 256]", "[128, 128, 1, 256, 512, 512, 256, 256]", ""),
        ("[4096, 4096, 1, 256]", "[4096, 4096, 256]", "error malformed-row"),
        ("7000.0]\n", "7000.0]\n  - [[8, 8, 1, 8], [2, 1.0]]\n", "error dangling-row"),
        ("\n- null\n", "\n", "error truncated-file"),
        ("\n- null\n", "\n- null\n- null\n- null\n- Equality\n", "warning dropped-part"),
        ("\n- null\n", "\n- null\n- null\n- null\n- null\n- Nearest\n", "error malformed-logic"),
        ("\n- null\n", "\n- null\n- null\n- ExperimentalMLP\n", "error malformed-logic"),
        ("- gfx90a", "- gfx1100", "warning file-name"),
        ("  Batched", "  StridedBatched: false\n  Batched", "warning file-name"),
    ];
    for (old, new, finding) in cases {
        let found = findings(&with(NAME, &edited(ROCBLAS, old, new)), ".");
        assert_eq!(found.join(", "), finding, "{new}");
    }
}

#[test]
fn decision_trees_must_lead_somewhere() {
    for (old, new, finding) in [
        ("nextIdxGT: 1", "nextIdxGT: 0", "error malformed-logic"),
        ("featureIdx: 0", "featureIdx: 1", "error malformed-logic"),
        ("fallback: 1", "fallback: 0", "warning unused-solution"),
        ("DecisionTree", "Matching", "error malformed-logic"),
    ] {
        let sandbox = with(NAME, &edited(&decision_trees(), old, new));
        assert_eq!(findings(&sandbox, "."), [finding], "{new}");
    }
}

#[test]
fn folders_are_held_to_the_header() {
    for (folder, finding) in [
        ("aldebaran/fp16altimpl", ""),
        ("aldebaran_104cu", "warning cu-count-folder"),
        ("aldebaran/equality", "warning library-type-folder"),
        ("aquavanjaram942X", "error architecture-folder"),
    ] {
        let sandbox = with(&format!("Logic/asm_full/{folder}/{NAME}"), ROCBLAS);
        assert_eq!(findings(&sandbox, ".").join(", "), finding, "{folder}");
    }
}

#[test]
fn logic_is_told_by_its_keys_even_when_damaged() {
    let cut = &ROCBLAS[..ROCBLAS.find("    ThreadTile").unwrap()];
    with(NAME, cut)
        .run("lint .")
        .exits(1)
        .says("6 of the 9 items");
    let (head, _) = ROCBLAS.split_once("- - Sol").unwrap();
    let empty =
        format!("{head}  AssignedDerivedParameters: true\n- []\n- [2, 3, 0, 1]\n- []\n- null\n");
    assert_eq!(
        findings(&with(NAME, &empty), "."),
        ["warning malformed-logic"; 2]
    );
    let stray = edited(ROCBLAS, "  Batched", "  UseBias: 0\n  Batched");
    assert_eq!(findings(&with(NAME, &stray), "."), NONE);
}

#[test]
fn a_runtime_of_the_other_family_is_one_finding() {
    let sandbox = with(NAME, ROCBLAS);
    sandbox.write("lite.yaml", LOGIC);
    for (runtime, blamed) in [("rocm-6.4", NAME), ("rocblas", "lite.yaml")] {
        sandbox.write("gemmsmith.toml", format!("runtime = \"{runtime}\"\n"));
        assert_eq!(findings(&sandbox, "."), ["error unbuildable"]);
        sandbox
            .run("lint .")
            .exits(1)
            .says(blamed)
            .says("cannot load it");
    }
}

#[test]
fn a_fix_repairs_only_what_the_loader_would_throw_on() {
    let sandbox = with(NAME, &edited(ROCBLAS, "Accumulate: true", "Accumulate: 1"));
    sandbox.run("lint --fix --unsafe-fixes .").exits(0);
    assert_eq!(sandbox.read(NAME), ROCBLAS);
}

#[test]
fn overlays_and_baselines_hold() {
    let sandbox = with(NAME, &edited(ROCBLAS, "AssertMinApproxSize", "AssertMagic"));
    sandbox.write(
        "new.json",
        r#"{"Solution": {"AssertMagic": {"type": "boolean"}}}"#,
    );
    assert_eq!(
        findings(&sandbox, "--overlay new.json ."),
        ["error type-mismatch"]
    );
    sandbox.run("lint --write-baseline b.json .").exits(0);
    assert_eq!(findings(&sandbox, "--baseline b.json ."), NONE);
    // It knows the solution by its name.
    sandbox.write(NAME, sandbox.read(NAME).replace("small", "other"));
    assert_ne!(findings(&sandbox, "--baseline b.json ."), NONE);
}

#[test]
fn a_change_is_compared_with_the_rest_of_its_tree() {
    let sandbox = with("Logic/asm_full/aldebaran/z.yaml", ROCBLAS);
    let ratio = rocblas_ending("null, null, null, Ratio");
    sandbox.write("Logic/asm_lite/a.yaml", &ratio);
    for line in ["init -q", "add -A", "commit -qm start"] {
        sandbox.git(line).exits(0);
    }
    assert_eq!(findings(&sandbox, "."), NONE);
    sandbox
        .write("Logic/asm_full/aldebaran/a.yaml", &ratio)
        .git("add -A")
        .exits(0);
    for choice in [".", "--staged", "--changed"] {
        assert_eq!(
            findings(&sandbox, choice),
            ["error table-clash"],
            "{choice}"
        );
    }
}

#[test]
fn configs_and_kernels_of_classic_tensile_are_not_held_to_tensilelite() {
    let config = "GlobalParameters: {NewClient: 2, KernelTime: 1}\nBenchmarkProblems:\n\
        - - {OperationType: GEMM, DataType: s}\n  - ForkParameters:\n    - GlobalReadVectorWidth: [2]\n";
    let sandbox = with("config.yaml", config);
    let metadata = "custom.config: {GlobalReadVectorWidth: 2, SourceSwap: 1}";
    sandbox.write(
        "k.s",
        format!(".amdgpu_metadata\n---\n{metadata}\n...\n.end_amdgpu_metadata\n"),
    );
    assert_eq!(findings(&sandbox, "."), NONE);
    sandbox.write(
        "config.yaml",
        edited(config, "GlobalReadVectorWidth", "StaggerU"),
    );
    assert_ne!(findings(&sandbox, "."), NONE);
    assert_eq!(findings(&sandbox, "--runtime rocblas ."), NONE);
}

#[test]
fn shipped_logic_has_no_error_and_nothing_to_fix() {
    let Some(data) = test_data() else { return };
    let sandbox = sandbox();
    sandbox.copy_in(
        &data.join("golden-rocblas/gfx90a-104cu-equality/logic"),
        "logic",
    );
    let found = findings(&sandbox, "--check-all logic");
    assert!(
        found
            .iter()
            .all(|each| each.starts_with("warning repeated-")),
        "{found:?}"
    );
    assert_eq!(
        sandbox
            .run("lint --diff --unsafe-fixes logic")
            .exits(0)
            .stdout,
        ""
    );
}

#[test]
fn what_the_build_refuses_is_found_without_a_runtime() {
    for (entry, cause) in [
        ("LoopDoWhile:", "`LoopDoWhile` has no value"),
        ("LoopDoWhile: 9999999999", "no number beyond 32 bits"),
    ] {
        let stated = format!("{entry}\n    KernelLanguage:");
        let sandbox = with(NAME, &edited(ROCBLAS, "KernelLanguage:", &stated));
        sandbox.run("lint .").exits(1).says(cause);
    }
}

#[test]
fn an_empty_or_short_decision_tree_is_found_in_its_library() {
    let sandbox = with(NAME, &decision_trees());
    let line = "codegen . --out out --runtime rocblas --layout single";
    sandbox.run(line).exits(0);
    let name = "out/TensileLibrary.dat";
    assert_eq!(findings(&sandbox, name), NONE);
    let sound: Value = rmp_serde::from_slice(&sandbox.bytes(name)).unwrap();
    fn replace(value: &mut Value, key: &str, new: &Value) {
        match value {
            Value::Object(map) if map.contains_key(key) => map[key] = new.clone(),
            Value::Object(map) => map.values_mut().for_each(|each| replace(each, key, new)),
            Value::Array(list) => list.iter_mut().for_each(|each| replace(each, key, new)),
            _ => {}
        }
    }
    for (key, new, cause) in [
        ("features", json!([]), "must not be empty"),
        ("tree", json!([]), "has no nodes"),
        ("nextIdxGT", json!(99), "has no node 99"),
    ] {
        let mut root = sound.clone();
        replace(&mut root, key, &new);
        sandbox.write(name, rmp_serde::to_vec(&root).unwrap());
        sandbox.run(&format!("lint {name}")).exits(1).says(cause);
    }
}

#[test]
fn what_tensile_derives_anew_in_a_solution_may_be_anything() {
    let (_, rest) = ROCBLAS.split_once("&problem\n").unwrap();
    let (problem, _) = rest.split_once("- - SolutionIndex").unwrap();
    for (old, new, is_recomputed) in [
        ("IndicesSummation: [3]", "IndicesSummation: 3", true),
        ("TotalIndices: 4", "TotalIndices: four", true),
        ("IndicesFree: [0, 1]", "IndicesFree: [a]", true),
        ("NumIndicesC: 3", "NumIndicesC: [3]", true),
        ("DataType: 4", "DataType: [4]", false),
    ] {
        let lines = edited(problem, old, new);
        let copy: String = lines.lines().flat_map(|line| ["\n    ", line]).collect();
        let in_copy = edited(ROCBLAS, " derive", &copy);
        let found = findings(&with(NAME, &in_copy), ".");
        assert_eq!(found.is_empty(), is_recomputed, "{new}: {found:?}");
        let in_file = edited(ROCBLAS, old, new);
        assert_ne!(findings(&with(NAME, &in_file), "."), NONE, "{new}");
    }
}
