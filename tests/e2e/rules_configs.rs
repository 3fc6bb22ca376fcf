//! Tuning configs.

use crate::rules_examples::findings;
use crate::sandbox;

fn config(problem: &str, group: &str) -> String {
    format!("BenchmarkProblems:\n- - {{OperationType: GEMM, {problem}}}\n  - {{{group}}}\n")
}

fn found(text: &str) -> Vec<String> {
    findings(sandbox().write("a.yaml", text), ".")
}

#[test]
fn sizes_are_held_to_what_tuning_reads() {
    let cases = [
        ("Exact: [64, 64, 1, 64]", true),
        ("Exact: [64, 64, 1, 0, -1, -1, 128, 128]", true),
        (
            "Exact: {sizes: [64, 64, 1, 64], stridesA: [1, 128, -1], world: 2}",
            true,
        ),
        ("Range: [[64, 64, 256], 0, [1], [16, 0, 16, 512]]", true),
        ("Range: [[0], [2]]", true),
        ("MinStride: [0, 0, 0, 0]", true),
        ("Exact: [64, 64]", false),
        ("Exact: [64, -1, 1, 64]", false),
        ("Exact: 64", false),
        ("Exact: {sizes: [64, 64, 1, 64], strideA: []}", false),
        ("Exakt: [64, 64, 1, 64]", false),
        ("Range: [[0, 256]]", false),
        ("Range: [[64], 1]", false),
        ("Range: [[1, 2, 3, 4, 5]]", false),
        ("MinStride: [0]", false),
    ];
    for (size, is_right) in cases {
        let group = format!("BenchmarkFinalParameters: [ProblemSizes: [{size}]]");
        let expected = (!is_right).then_some("error problem-size");
        assert_eq!(
            found(&config("DataType: h, Batched: true", &group)),
            Vec::from_iter(expected),
            "{size}"
        );
    }
}

#[test]
fn what_stops_tuning_before_its_first_kernel_is_found() {
    let twice =
        "BenchmarkFinalParameters: [ProblemSizes: [], BiasTypeArgs: [s], BiasTypeArgs: [h]]";
    let sound = config("DataType: h, GateResidualDataTypeList: [half, S]", "");
    assert_eq!(found(&sound), [""; 0]);
    for text in [
        config("TransposeA: true", ""),
        config("DataType: q", ""),
        config("DataType: h, BiasDataTypeList: [s, hh]", ""),
        config("DataType: h", twice),
        format!("{sound}---\n{sound}"),
        format!("{sound}LibraryLogic: {{ArchitectureName: gfx942, LibraryType: Gridbased}}\n"),
    ] {
        assert_eq!(found(&text), ["error malformed-config"], "{text}");
    }
}

#[test]
fn chips_that_the_marks_merely_forget_are_not_taken_for_the_target() {
    let fp4 = config(
        "DataType: F4",
        "ForkParameters: [MatrixInstruction: [[16, 16, 128, 1]]]",
    );
    let skipping = |chips: &str| {
        let marks: Vec<_> = chips
            .split(' ')
            .map(|chip| format!("skip-gfx{chip}"))
            .collect();
        found(&format!(
            "TestParameters: {{marks: [{}]}}\n{fp4}",
            marks.join(", ")
        ))
    };
    assert_eq!(skipping("90a 942 950 1100 1201 1250"), [""; 0]);
    assert_eq!(
        skipping("90a 950 1100 1201 1250 1250-strict"),
        ["error no-valid-solution"]
    );
}
