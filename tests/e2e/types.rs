//! The rule `type-mismatch`, in each kind of file.

use serde_json::{Value, json};

use crate::fixtures::{KERNEL, LOGIC, edited, kernel_with, logic_with};
use crate::sandbox;

const TO_BOOL: [&str; 10] = [
    "BufferStore",
    "ExpandPointerSwap",
    "LDSTrInst",
    "MIArchVgpr",
    "NoReject",
    "PreloadKernArgs",
    "SourceSwap",
    "StorePriorityOpt",
    "TailloopInNll",
    "Use64bShadowLimit",
];
const PROBLEM_TYPE_TO_BOOL: [&str; 3] = ["Activation", "TransposeA", "TransposeB"];
const TO_INT: [&str; 5] = [
    "DirectToLds",
    "DirectToLdsMetadata",
    "SwapGlobalReadOrder",
    "TransposeLDSMetadata",
    "UsePLRPack",
];

fn findings(name: &str, text: &str) -> Vec<Value> {
    let run = sandbox()
        .write(name, text)
        .run(&format!("lint {name} --select type-mismatch --format json"));
    run.json().as_array().unwrap().clone()
}

/// `template` has an `@` where `wrong` is reported, and repaired to `right`.
#[track_caller]
fn assert_converts(name: &str, template: &str, wrong: &str, right: &str) {
    let (before, after) = template.rsplit_once('@').unwrap();
    let text = [before, wrong, after].concat();
    let [finding] = &findings(name, &text)[..] else {
        panic!("not one finding in\n{text}")
    };
    let (line, column) = (
        before.split('\n').count(),
        before.rsplit('\n').next().unwrap().chars().count() + 1,
    );
    let expected = json!({
        "rule": "type-mismatch", "severity": "error", "path": name, "line": line, "column": column,
        "message": finding["message"], "fixable": true,
    });
    assert_eq!(*finding, expected);
    let sandbox = sandbox();
    sandbox
        .write(name, text)
        .run(&format!("lint {name} --select type-mismatch --fix"))
        .exits(0);
    assert_eq!(sandbox.read(name), [before, right, after].concat());
}

#[track_caller]
fn assert_converts_in_solutions(key: &str, wrong: &str, right: &str) {
    assert_converts("a.yaml", &logic_with(&format!("{key}: @")), wrong, right);
    assert_converts("a.s", &kernel_with(&format!("{key}: @")), wrong, right);
}

#[test]
fn ints_become_bools() {
    for (wrong, right) in [("0", "false"), ("1", "true")] {
        TO_BOOL
            .iter()
            .for_each(|key| assert_converts_in_solutions(key, wrong, right));
        for key in PROBLEM_TYPE_TO_BOOL {
            assert_converts(
                "a.yaml",
                &edited(LOGIC, "UseBeta: true", &format!("{key}: @")),
                wrong,
                right,
            );
            assert_converts(
                "a.s",
                &kernel_with(&format!("ProblemType:\n      {key}: @")),
                wrong,
                right,
            );
        }
    }
}

#[test]
fn bools_and_whole_floats_become_ints() {
    for key in TO_INT {
        assert_converts_in_solutions(key, "false", "0");
        assert_converts_in_solutions(key, "True", "1");
    }
    assert_converts_in_solutions("StaggerUStride", "256.0", "256");
}

#[test]
fn ints_become_floats() {
    assert_converts_in_solutions("GlobalReadPerMfma", "1", "1.0");
}

#[test]
fn flow_style_list_items_and_nested_scopes_are_covered() {
    assert_converts("a.yaml", &logic_with("ThreadTile: [4, @]"), "4.0", "4");
    assert_converts(
        "a.yaml",
        &logic_with("ThreadTile:\n    - 4\n    -   @ # rows"),
        "4.0",
        "4",
    );
    assert_converts(
        "a.yaml",
        &logic_with("ProblemType: {\"é\": 1, UseBias: @}"),
        "true",
        "1",
    );
    assert_converts(
        "a.yaml",
        &edited(LOGIC, "SupportUserGSU: true", "SupportUserGSU: @"),
        "1",
        "true",
    );
    assert_converts(
        "a.yaml",
        &edited(LOGIC, "- - DepthU: 32", "- - DepthU: @"),
        "32.0",
        "32",
    );
    assert_converts(
        "a.yaml",
        &edited(LOGIC, "[128, 128,", "[128, @,"),
        "128.0",
        "128",
    );
    assert_converts(
        "a.s",
        &edited(KERNEL, "KernArgsVersion: 0", "KernArgsVersion: @"),
        "false",
        "0",
    );
    assert_converts("a.s", &edited(KERNEL, ".size: 8", ".size: @"), "8.0", "8");
}

#[test]
fn the_dict_layout_is_covered() {
    let dict = |default: &str, solution: &str| {
        format!(
            "# licence\nArchitectureName: gfx950\nDefaultSolution:\n  SourceSwap: {default}\nProblemType: {{}}\nSolutions:\n- AssertSizeEqual: {{1: {solution}}}\n"
        )
    };
    assert_converts("a.yaml", &dict("@", "1"), "0", "false");
    assert_converts("a.yaml", &dict("true", "@"), "2.0", "2");
}

#[test]
fn configs_hold_lists_of_candidates() {
    let fork = |entry: &str| {
        format!(
            "BenchmarkProblems:\n  - - {{DataType: h}}\n    - {{}}\n    - ForkParameters:\n        - {entry}\n"
        )
    };
    assert_converts("a.yaml", &fork("SourceSwap: [False, @]"), "1", "true");
    assert_converts("a.yaml", &fork("WorkGroup: [[16, @, 1]]"), "16.0", "16");
    assert_converts("a.yaml", &fork("DepthU:\n          - @"), "\"32\"", "32");
    assert_converts("a.yaml", &fork("GlobalReadPerMfma: [@]"), "5e-1", "0.5");
    assert_converts(
        "a.yaml",
        &fork("Groups: [[{SourceSwap: @, WorkGroup: [8, 8, 1], DepthU: [16, 32]}]]"),
        "0",
        "false",
    );
    assert_converts(
        "a.yaml",
        "GlobalParameters:\n  CodeObjectVersion: @\n",
        "4",
        "\"4\"",
    );
    let [bare] = &findings("a.yaml", &fork("DepthU: 32"))[..] else {
        panic!()
    };
    assert!(
        bare["message"]
            .as_str()
            .unwrap()
            .contains("a list is wanted")
    );
}

#[test]
fn a_value_that_would_lose_something_is_an_error_without_a_fix() {
    for entry in [
        "SourceSwap: 2",
        "DepthU: 32.5",
        "DepthU: deep",
        "DepthU:",
        "SourceSwap: [1]",
        "GlobalReadPerMfma: 9007199254740993",
    ] {
        let (sandbox, text) = (sandbox(), logic_with(entry));
        let run = sandbox
            .write("a.yaml", &text)
            .run("lint a.yaml --select type-mismatch --fix --format json")
            .exits(1);
        assert_eq!(run.json()[0]["fixable"], false, "{entry}");
        assert_eq!(sandbox.read("a.yaml"), text);
    }
}

#[test]
fn a_value_that_an_alias_shares_is_reported_once_and_left_alone() {
    let config = "GlobalParameters:\n  NumWarmups: &one 1\n  KernelTime: *one\n";
    let [finding] = &findings("a.yaml", config)[..] else {
        panic!()
    };
    assert_eq!(finding["fixable"], false);
    assert_converts(
        "a.yaml",
        "BenchmarkProblems:\n- [&p {UseBeta: @}]\n- [{<<: *p}]\n- [*p]\n",
        "1",
        "true",
    );
}

#[test]
fn the_message_says_whether_the_runtime_would_throw() {
    let message = |entry: &str| {
        findings("a.yaml", &logic_with(entry))[0]["message"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        message("ActivationFused: 1"),
        "`ActivationFused` is an int, but a bool is wanted: found `1`, write `true`; it reaches the runtime, which throws std::bad_cast"
    );
    assert!(message("SourceSwap: 1").contains("does not reach the runtime"));
    assert!(message("StaggerU: 4.0").contains("bad_cast"));
    assert!(!message("StaggerU: false").contains("bad_cast"));
}

#[test]
fn untyped_keys_only_warn_and_only_of_what_python_cannot_compute_with() {
    for entry in [
        "MFMA_BF16_1K: 0",
        "LSCA: 64.0",
        "CodeObjectVersion: '4'",
        "BrandNewKey: 1",
        "LocalWritePerMfma: -1",
        "DepthU: '32'",
    ] {
        assert_eq!(
            findings("a.yaml", &logic_with(entry)),
            [] as [Value; 0],
            "{entry}"
        );
    }
    sandbox()
        .write("a.yaml", logic_with("LSCA: wide"))
        .run("lint a.yaml --select type-mismatch")
        .exits(0)
        .says("warning[type-mismatch]");
}

#[test]
fn the_kind_of_a_file_comes_from_its_content() {
    assert_converts("logic.txt", &logic_with("NoReject: @"), "1", "true");
    assert_converts("kernel.inc", &kernel_with("NoReject: @"), "1", "true");
    assert!(findings("a.yaml", "SourceSwap: 1\nitems: [{TransposeA: 0}]\n").is_empty());
    assert!(findings("a.s", KERNEL).is_empty());
    assert!(findings("a.s", "movl $1, %eax # SourceSwap: 1\n").is_empty());
}

#[test]
fn text_output_groups_repeats() {
    let sandbox = sandbox();
    for number in 0..50 {
        sandbox.write(format!("logic/{number:02}.yaml"), logic_with("NoReject: 1"));
    }
    let expected = "\
error[type-mismatch]: `NoReject` is an int, but a bool is wanted
  --> logic/00.yaml:30:15
   |
30 |     NoReject: 1
   |               ^ write `true`
   |
   = note: it does not reach the runtime, but upstream's builder of 2026 rejects it
   = note: 50 times in 50 files
";
    let run = sandbox
        .run("lint logic --select type-mismatch")
        .exits(1)
        .says(expected)
        .says("Checked 50 files: 50 errors");
    assert!(run.stdout.lines().count() < 12);
}
