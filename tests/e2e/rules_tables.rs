//! The rules about what a table does to callers, and libyaml's verdicts.

use gemmsmith_library::select::reach_in_grid;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::fixtures::{LOGIC, edited};
use crate::rules_examples::{findings, logic};
use crate::sandbox;

fn messages(sandbox: &gemmsmith_tests::Sandbox, arguments: &str) -> Vec<String> {
    let found = sandbox
        .run(&format!("lint --format json {arguments}"))
        .json();
    let describe = |each: &Value| format!("{}: {}", each["path"], each["message"]);
    found.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_gap_in_k_is_reported_until_a_row_closes_it() {
    let with_rows = |rows: &str| {
        let sandbox = sandbox();
        let solutions = "[{MacroTile0: 128, MacroTile1: 128}, {MacroTile0: 16, MacroTile1: 64}]";
        let table = format!("[[[4096, 4096, 1, 32], [1, 0.0]], {rows}]");
        let text = logic(&format!("Solutions: {solutions}\nExactLogic: {table}\n"));
        sandbox.write("logic.yaml", text);
        messages(&sandbox, "logic.yaml --select tiny-tile")
    };
    let found = with_rows("[[4096, 4096, 1, 4096], [0, 0.0]]");
    assert_eq!(found.len(), 1);
    assert!(
        found[0].contains("4096x4096x2063 gets its 16x64 tile"),
        "{found:?}"
    );
    assert_eq!(with_rows("[[4096, 4096, 1, 256], [0, 0.0]]"), [""; 0]);
    // A table without a larger tile has nothing better to give.
    assert_eq!(with_rows("[[4096, 4096, 1, 4096], [1, 0.0]]"), [""; 0]);
}

#[test]
fn a_row_reaches_as_far_as_select_finds_it() {
    let side = || prop::sample::select(&[16_i64, 100, 1024, 3001, 8192][..]);
    let size = (
        side(),
        side(),
        prop::sample::select(&[1_i64, 1, 8][..]),
        side(),
    );
    let sizes = prop::collection::btree_set(size.prop_map(<[i64; 4]>::from), 24);
    let sizes = sizes.new_tree(&mut TestRunner::deterministic()).unwrap();
    let rows = Vec::from_iter(sizes.current().into_iter().zip(0..));
    let (head, rest) = LOGIC.split_once("\n- - ").unwrap();
    let first = rest.split("\n  - ").next().unwrap();
    let mut text = format!("{head}\n-");
    for (_, index) in &rows {
        let solution = first.replace("SolutionIndex: 0", &format!("SolutionIndex: {index}"));
        text += &format!("\n  - {solution}");
    }
    let table = Vec::from_iter(
        rows.iter()
            .map(|(size, at)| format!("[{size:?}, [{at}, 0.0]]")),
    );
    let table = table.join(", ");
    text += &format!(
        "\n- [2, 3, 0, 1]\n- [{table}]\n- null\n- null\n- DeviceEfficiency\n- GridBased\n"
    );

    let (mut log, mut expected) = (String::new(), Vec::new());
    for (&(_, index), reach) in reach_in_grid(&rows) {
        let beyond = (0..3).filter(|&side| reach[side] < i64::MAX).map(Some);
        for side in beyond.chain([None]) {
            let [m, n, k] = [0, 1, 2].map(|at| reach[at].min(20_000) + i64::from(side == Some(at)));
            log += &format!("-m {m} -n {n} -k {k} --transA T\n");
            expected.push((index, side.is_none()));
        }
    }
    let sandbox = sandbox();
    sandbox.write("logic.yaml", text);
    sandbox.write("sizes.log", log);
    let select =
        "select logic.yaml --runtime rocm-6.4 --arch gfx942 --cus 304 --problems sizes.log";
    let answers = sandbox
        .run(&format!("{select} --format json"))
        .exits(0)
        .json();
    assert!(expected.len() > 40);
    for (at, (index, is_reached)) in expected.into_iter().enumerate() {
        let answer = &answers[at];
        assert_eq!(
            answer["solution"]["index"] == index,
            is_reached,
            "{index}: {answer}"
        );
    }
}

fn with_bias(transposes: [bool; 2], list: &str, more: &str) -> String {
    let [a, b] = transposes;
    logic(&format!(
        "ProblemType: {{OperationType: GEMM, DataType: 4, DestDataType: 0, ComputeDataType: 0, \
         TransposeA: {a}, TransposeB: {b}, UseBias: 1, BiasDataTypeList: {list}{more}}}\n"
    ))
}

#[test]
fn a_bias_list_is_held_to_what_all_its_siblings_have() {
    let sandbox = sandbox();
    let lint = || messages(&sandbox, ". --select bias-types");
    sandbox.write("nn.yaml", with_bias([false, false], "[0, 4, 7]", ""));
    sandbox.write("tt.yaml", with_bias([true, true], "[0]", ""));
    assert_eq!(lint(), [""; 0]);
    sandbox.write("nt.yaml", with_bias([false, true], "[0, 4]", ""));
    sandbox.write("tn.yaml", with_bias([true, false], "[0, 4]", ""));
    let found = lint();
    assert_eq!(found.len(), 1, "{found:?}");
    for part in ["tt.yaml", "lacks `Half`", "nn.yaml"] {
        assert!(found[0].contains(part), "{found:?}");
    }
    // Logic with more features serves those problems too.
    let covering = with_bias([true, true], "[0, 4]", ", UseScaleAlphaVec: 1");
    sandbox.write("tt_scaled.yaml", covering);
    assert_eq!(lint(), [""; 0]);
}

#[test]
fn rival_winners_are_found_from_one_named_file_and_not_across_problem_types() {
    let sandbox = sandbox();
    let retuned = edited(LOGIC, "[0, 900.5]", "[1, 950.0]");
    sandbox.write("gfx942/GridBased/old.yaml", LOGIC);
    sandbox.write("gfx942/GridBased/new.yaml", &retuned);
    let lint = |path: &str| messages(&sandbox, &format!("{path} --select rival-winners"));
    let found = lint("gfx942/GridBased/new.yaml");
    assert_eq!(found.len(), 1);
    for part in ["1 size in all", "[128, 128, 1, 256]", "old.yaml"] {
        assert!(found[0].contains(part), "{found:?}");
    }
    let other = edited(
        &retuned,
        "  UseBeta: true",
        "  UseBeta: true\n  SupportUserArgs: false",
    );
    for same_or_apart in [LOGIC, &other] {
        sandbox.write("gfx942/GridBased/new.yaml", same_or_apart);
        assert_eq!(lint("."), [""; 0]);
    }
}

#[test]
fn tabs_are_judged_as_libyaml_judges_them() {
    let sandbox = sandbox();
    let wrapped = edited(LOGIC, "MIWaveTile: [2, 2]", "MIWaveTile: [2,\n\t2]");
    sandbox.write("logic.yaml", &wrapped);
    assert_eq!(findings(&sandbox, "logic.yaml"), [""; 0]);

    for line_end in ["\n", "\r\n"] {
        let with = |blanks: &str| {
            let lines = format!("\n{blanks}\n{blanks}# swapped\n    SourceSwap");
            edited(&wrapped, "\n    SourceSwap", &lines).replace('\n', line_end)
        };
        sandbox.write("logic.yaml", with("\t"));
        let found = sandbox.run("lint logic.yaml --format json").exits(1).json();
        assert_eq!(found[0]["rule"], "yaml-syntax");
        assert_eq!(found[0]["line"], 27);
        sandbox.run("lint logic.yaml --fix").exits(0);
        assert_eq!(sandbox.read("logic.yaml"), with(""));
    }
    // Other programs read other YAML.
    sandbox.write("other.yaml", "a: 1\n\t\nb: 2\n");
    assert_eq!(findings(&sandbox, "other.yaml"), [""; 0]);
}
