//! `select` on a small library of rocBLAS that has every kind of row.

use std::ops::Range;

use gemmsmith_tests::Sandbox;
use serde_json::{Value, json};

use crate::sandbox;

const SELECT: &str = "select library --arch gfx90a --cus 110";
const OPERATION: &str = "Contraction_l_Ailk_Bljk_Cijk_Dijk";
const CONJUGATED: &str = "Contraction_l_AlikC_Bljk_Cijk_Dijk";
const FALLBACK: &str = "library/TensileLibrary_usual_fallback.dat";
const TREES: &str = "library/TensileLibrary_trees_gfx90a.dat";

fn is(tag: &str) -> Value {
    json!({ "type": tag })
}

fn has(tag: &str, value: impl Into<Value>) -> Value {
    json!({ "type": tag, "value": value.into() })
}

fn at(tag: &str, index: i32) -> Value {
    json!({ "type": tag, "index": index })
}

fn rows(tag: &str, rows: impl IntoIterator<Item = (Value, Value)>) -> Value {
    let row = |(predicate, library)| json!({ "predicate": predicate, "library": library });
    json!({ "type": tag, "rows": Value::from_iter(rows.into_iter().map(row)) })
}

/// Some solutions ask something of a problem.
fn solution(index: i32) -> Value {
    let needs = match index {
        2 => vec![has("BetaValue", "1"), is("CEqualsD")],
        3 => vec![has("AlphaValue", "-1")],
        4 => vec![
            has("DeterministicMode", false),
            has("GlobalSplitUCheckMinK", 4096),
        ],
        0..=12 | 21 => vec![has("LeadingFree0SizesGreaterOrEqual", 4)],
        _ => Vec::new(),
    };
    let needs = [needs, vec![has("StridedBatched", index != 12)]].concat();
    json!({
        "name": format!("kernel{index}"),
        "problemType": {
            "operationIdentifier": OPERATION, "aType": "Half", "bType": "Half", "cType": "Half",
            "dType": "Half", "useBeta": true, "highPrecisionAccumulate": true,
        },
        "hardwarePredicate": is("TruePred"),
        "problemPredicate": has("And", [needs, vec![types("Half")]].concat()),
        "taskPredicate": is(if index == 5 { "WorkspaceCheck" } else { "TruePred" }),
        "sizeMapping": {
            "workGroup": [16, 16, 1], "macroTile": [64, 64, 1], "threadTile": [4, 4], "depthU": 16,
            "staggerU": 0, "globalSplitU": 1, "staggerStrideShift": 0, "workGroupMapping": 1,
            "persistentKernel": 0, "persistentKernelAlongBatch": false, "sourceKernel": false,
            "globalAccumulation": 0, "workspaceSizePerElemC": if index == 5 { 8 } else { 0 },
        },
        "debugKernel": false,
        "index": index,
    })
}

fn types(name: &str) -> Value {
    has("TypesEqual", vec![name; 4])
}

/// Each row has its key, its solution and its speed.
fn table(distance: &str, rows: &[(&[i64], i32, f64)]) -> Value {
    let mut sizes = vec!["FreeSizeA", "FreeSizeB", "BoundSize"];
    if distance == "Equality" {
        sizes.insert(2, "BatchSize");
    }
    let row = |&(key, index, speed): &(&[i64], i32, f64)| json!({ "key": key, "index": index, "speed": speed });
    json!({
        "type": "Matching",
        "properties": Value::from_iter(sizes.into_iter().map(|size| at(size, 0))),
        "table": Value::from_iter(rows.iter().map(row)),
        "distance": distance,
    })
}

fn only(index: i32) -> Value {
    table("Euclidean", &[(&[64, 64, 64], index, 1.0)])
}

fn usual_tables() -> Value {
    let nearest: &[(&[i64], _, _)] = &[
        (&[128, 128, 128], 1, 1.0),
        (&[256, 256, 256], 2, 2.0),
        (&[256, 256, 256], 3, 1.0),
        (&[64, 64, 4096], 4, 1.0),
        (&[2048, 2048, 64], 5, 1.0),
        (&[1024, 1024, 1024], 6, 2.0),
        (&[1024, 1024, 1024], 7, 1.0),
        (&[4096, 4096, 4096], 12, 1.0),
    ];
    let exact = table(
        "Equality",
        &[(&[100, 100, 2, 100], 0, 1.0), (&[9999, 1, 1, 1], 0, 1.0)],
    );
    rows(
        "Problem",
        [
            (is("EqualityMatching"), exact),
            (is("TruePred"), table("Euclidean", nearest)),
        ],
    )
}

/// Solution 21 is for tiles that are nearly full along M, 22 for two waves or more, and 23 for the rest.
fn trees() -> Value {
    let tree = |feature: i32, threshold: f64, index| {
        let root = json!({ "featureIdx": feature, "threshold": threshold, "nextIdxLTE": -1, "nextIdxGT": -2 });
        json!({ "tree": [root], "value": at("Single", index) })
    };
    let scales = json!({ "mt0": 1.0 / 64.0, "mt1": 1.0 / 64.0, "cus": 1.0 / 110.0, "ws": 1.0 });
    let forest = |fallback| {
        json!({
            "type": "DecisionTree",
            "features": [has("Tile0Granularity", 1.0 / 64.0), has("WavesPerSIMD", scales.clone())],
            "trees": [tree(0, 0.9, 21), tree(1, 1.5, 22)],
            "nullValue": at("Single", fallback),
        })
    };
    let short = json!({ "type": "SizeInRange", "index": 3, "value": { "max": 1000 } });
    rows(
        "Problem",
        [(short, forest(23)), (is("TruePred"), forest(-1))],
    )
}

fn file(indices: Range<i32>, library: Value) -> Value {
    json!({ "solutions": Value::from_iter(indices.map(solution)), "library": library })
}

fn write(sandbox: &Sandbox, name: &str, file: &Value) {
    sandbox.write(name, rmp_serde::to_vec(file).unwrap());
}

fn master() -> Value {
    let leaf = |name: &str, stem: &str| {
        let child = has("Placeholder", format!("TensileLibrary_{stem}"));
        let kind = vec![types(name), has("HighPrecisionAccumulate", name == "Half")];
        rows("Problem", [(has("And", kind), child)])
    };
    let by_operation =
        |map| json!({ "type": "ProblemMap", "property": is("OperationIdentifier"), "map": map });
    let plain = |stem| by_operation(json!({ OPERATION: leaf("Half", stem) }));
    let chip = |also| has("AMDGPU", has("And", vec![has("Processor", "gfx90a"), also]));
    let by_request = [
        ("CUEfficiency", "units_gfx90a"),
        ("ExperimentalDTree", "trees_gfx90a"),
        ("Fp16AltImpl", "alt_gfx90a"),
        ("TruePred", "usual_gfx90a"),
    ];
    let by_request = by_request.map(|(tag, stem)| (is(tag), leaf("Half", stem)));
    let own = json!({
        OPERATION: rows("Problem", by_request),
        CONJUGATED: leaf("ComplexFloat", "complex_gfx90a"),
    });
    let hardware = [
        (chip(has("IsAPU", 1)), plain("APU_gfx90a")),
        (chip(has("CUCount", 104)), plain("CU104_gfx90a")),
        (chip(is("TruePred")), by_operation(own)),
        (is("TruePred"), plain("usual_fallback")),
    ];
    file(0..0, rows("Hardware", hardware))
}

pub fn with_library() -> Sandbox {
    let sandbox = sandbox();
    let mut complex = file(17..18, only(17));
    complex["solutions"][0]["problemPredicate"] = types("ComplexFloat");
    let files = [
        ("lazy", master()),
        ("usual", file(0..13, usual_tables())),
        ("units", file(13..14, only(13))),
        ("alt", file(14..15, only(14))),
        ("APU", file(15..16, only(15))),
        ("CU104", file(16..17, only(16))),
        ("complex", complex),
        ("trees", file(21..24, trees())),
    ];
    for (name, file) in &files {
        write(
            &sandbox,
            &format!("library/TensileLibrary_{name}_gfx90a.dat"),
            file,
        );
    }
    write(&sandbox, FALLBACK, &file(30..31, only(30)));
    sandbox
}

fn pick(sandbox: &Sandbox, flags: &str) -> Value {
    let run = sandbox.run(&format!("{SELECT} --format json {flags}"));
    run.exits(0).json()[0]["solution"]["index"].clone()
}

#[test]
fn our_own_flags_reach_every_row() {
    let sandbox = with_library();
    for (flags, wanted) in [
        ("-m 256 -n 256 -k 256", json!(1)),
        ("-m 256 -n 256 -k 256 --beta 1", json!(2)),
        ("-m 256 -n 256 -k 256 --beta 1 --ldd 300", json!(1)),
        ("-m 2048 -n 2048 -k 64", json!(5)),
        ("-m 2048 -n 2048 -k 64 --workspace 33554431", json!(6)),
        ("--apu", json!(15)),
        ("--experimental trees -m 64", json!(21)),
        ("-r f32_c --transA C", json!(17)),
        ("-r f32_c --transA T", Value::Null),
        ("--compute_type f16_r", Value::Null),
        ("-m 0", Value::Null),
    ] {
        assert_eq!(pick(&sandbox, flags), wanted, "{flags}");
    }
}

#[test]
fn an_explanation_follows_tables_trees_and_the_fallback() {
    let sandbox = with_library();
    let explained = |flags| sandbox.run(&format!("{SELECT} --explain {flags}")).exits(0);
    explained("-m 256 -n 256 -k 256")
        .says("reject solution 2 of the row [256, 256, 256]: it needs BetaValue \"1\"")
        .says("accept solution 1 of the row [128, 128, 128]");
    explained("-m 64 -n 64 -k 4095").says("it needs GlobalSplitUCheckMinK 4096");
    explained("-m 2")
        .says("open TensileLibrary_usual_fallback")
        .says("30 kernel30");
    explained("-m 65 -n 64 --experimental trees")
        .says("take the row SizeInRange[3] ..1000")
        .says("ask 2 decision trees")
        .says("so try their fallback")
        .says("23 kernel23");
}

#[test]
fn what_rocblas_cannot_be_asked_is_refused() {
    let sandbox = with_library();
    for (flags, cause) in [
        ("--bias_vector", "rocBLAS has no epilogues"),
        ("--activation_type relu", "rocBLAS has no epilogues"),
        (
            "-r f64_r --compute_type f32_r",
            "rocBLAS does not sum f64_r in f32_r",
        ),
        (
            "-r f32_r --compute_type f32_f16_r",
            "rocBLAS does not convert",
        ),
    ] {
        sandbox
            .run(&format!("{SELECT} {flags}"))
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_broken_tree_is_an_error() {
    let sandbox = with_library();
    for (key, value, cause) in [
        ("nextIdxGT", 0, "leads in a circle"),
        ("nextIdxGT", 1, "a node that it does not have"),
        ("featureIdx", 2, "a feature that is not listed"),
    ] {
        let mut trees = trees();
        trees["rows"][0]["library"]["trees"][0]["tree"][0][key] = value.into();
        write(&sandbox, TREES, &file(21..24, trees));
        sandbox
            .run(&format!("{SELECT} --experimental trees -m 64"))
            .exits(2)
            .says(cause);
    }
}
