//! Custom kernels, and the solutions that name them.

use gemmsmith_tests::Sandbox;

use crate::fixtures::{KERNEL, edited};
use crate::rules_examples::{findings, kernel, logic_with_solution};
use crate::sandbox;

/// The kernel `gemm` with these entries in its `custom.config`, and logic that names it.
fn pair(config: &str, solution: &str) -> Sandbox {
    let config =
        format!("custom.config: {{InternalSupportParams: {{KernArgsVersion: 2}}, {config}}}\n");
    let solution = format!("CustomKernelName: gemm\nSolutionNameMin: gemm\n{solution}");
    let sandbox = sandbox();
    sandbox
        .write("gemm.s", kernel(&config))
        .write("logic.yaml", logic_with_solution(&solution));
    sandbox
}

#[test]
fn a_kernels_values_count_in_place_of_the_solutions() {
    let mended = pair("MIInputPerThread: 4", "MIInputPerThread: 16\n");
    assert_eq!(findings(&mended, "."), [""; 0]);
    pair("MIInputPerThread: 16", "MIInputPerThread: 4\n")
        .run("lint --format concise")
        .exits(1)
        .says("logic.yaml:13:21: error[matrix-metadata]")
        .says("(the value is that of the kernel's `custom.config`)");
    let halves = pair("WorkGroupMappingXCC: 8", "WorkGroupMappingXCCGroup: 38\n");
    assert_eq!(findings(&halves, "."), ["error xcc-mapping"]);
}

#[test]
fn only_older_logic_may_name_a_kernel_with_an_instruction_of_nine_numbers() {
    let sandbox = pair("MatrixInstruction: [16, 16, 16, 1, 1, 4, 4, 2, 2]", "");
    assert_eq!(findings(&sandbox, "."), ["error matrix-instruction"]);
    sandbox.write(
        "logic.yaml",
        sandbox.read("logic.yaml").replace("5.0.0", "4.33.0"),
    );
    assert_eq!(findings(&sandbox, "."), [""; 0]);
}

#[test]
fn a_known_bug_excuses_the_kernel_that_it_lies_in() {
    let sandbox = pair(
        "MatrixInstruction: [16, 16, 16, 1], MIInputPerThread: 16",
        "",
    );
    assert_eq!(findings(&sandbox, "."), ["error matrix-metadata"; 2]);
    sandbox
        .write(
            "bugs.yaml",
            "skips: [{path: logic.yaml, solution_name: gemm}]\n",
        )
        .run("lint --known-bugs bugs.yaml --strict-known-bugs")
        .exits(0)
        .says("accepted: 2 findings");
}

#[test]
fn a_kernel_must_lay_out_and_sum_its_data_as_the_logic_says() {
    let with = |key: &str| format!("ProblemType: {{DataType: h, ComputeDataType: s, {key}}}");
    assert_eq!(findings(&pair(&with("Batched: true"), ""), "."), [""; 0]);
    for key in [
        "HighPrecisionAccumulate: true",
        "GroupedGemm: true",
        "StridedBatched: false",
        "SwizzleTensorA: true",
        "MXBlockB: 32",
        "F32XdlMathOp: x",
        "ComplexConjugateA: true",
        "UseBeta: false",
    ] {
        assert_eq!(
            findings(&pair(&with(key), ""), "."),
            ["error kernel-problem-type"],
            "{key}"
        );
    }
    assert_eq!(
        findings(&pair(&with("DataTypeA: q"), ""), "."),
        ["error kernel-config"]
    );
}

#[test]
fn each_missing_part_of_a_kernel_is_found() {
    let found = |old, new| {
        findings(
            sandbox().write("tiny_kernel.s", edited(KERNEL, old, new)),
            ".",
        )
    };
    for (old, new) in [
        (".globl tiny_kernel\n", ""),
        (".amdhsa_kernel tiny_kernel\n", ""),
        ("amdhsa.kernels:", "kernels:"),
        ("amdhsa.version: [1, 1]\n", ""),
        ("    .symbol: tiny_kernel.kd\n", ""),
        (".offset: 0, ", ""),
        ("---\n", ""),
        ("...\n", "... \n"),
    ] {
        assert_eq!(found(old, new), ["error incomplete-kernel"], "{old}");
    }
    assert_eq!(found("size: 64", "size: 32"), ["error kernel-descriptor"]);
    assert_eq!(found("\ntiny_kernel:", "\nstart: tiny_kernel :"), [""; 0]);
}

#[test]
fn a_kernel_exists_if_it_lies_in_the_kernels_folder_whether_excluded_or_not() {
    let sandbox = pair("", "");
    sandbox
        .write("kernels/other.s", kernel("").replace("gemm", "other"))
        .write("gemmsmith.toml", "[lint]\nexclude = [\"gemm.s\"]\n");
    assert_eq!(findings(&sandbox, "."), [""; 0]);
    assert_eq!(
        findings(&sandbox, ". --custom-kernels kernels"),
        ["error missing-kernel"]
    );
}

#[test]
fn a_fault_that_is_accepted_in_a_kernel_is_so_in_its_solutions() {
    let sandbox = pair(
        "MatrixInstruction: [16, 16, 16, 1], MIInputPerThread: 16",
        "",
    );
    sandbox
        .run("lint gemm.s --write-baseline b.json")
        .says("accepts 1 finding");
    sandbox
        .run("lint --baseline b.json")
        .exits(0)
        .says("accepted: 2 findings");
}
