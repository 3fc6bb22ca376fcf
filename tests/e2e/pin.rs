//! `pin`, judged by what `select` then says.

use gemmsmith_tests::Sandbox;

use crate::copies::{
    GPU, answers, assert_lints_clean, contents, hipblaslt, picks, problem, rocblas, tiles,
    write_logic,
};
use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

const OTHER_UNITS: &str = "--arch gfx942 --cus 80";
const BIAS: &str = "--bias_vector";

fn winner(n: u64, flags: &str, index: i64) -> String {
    problem(n, &format!("{flags} --solution_index {index}"))
}

fn pin(sandbox: &Sandbox, from: &str, to: &str, tuned: &str) -> gemmsmith_tests::Run {
    sandbox.write("tuned", tuned);
    sandbox.run(&format!("pin {from} --tuned tuned {GPU} --out {to}"))
}

#[test]
fn winners_are_picked_from_any_lazy_file_and_nothing_else_moves() {
    let sandbox = hipblaslt();
    let [small, own] = tiles(&sandbox, &format!("library {GPU}"), "");
    let [_, general] = tiles(&sandbox, &format!("library {OTHER_UNITS}"), "");
    let [_, biased] = tiles(&sandbox, &format!("library {GPU}"), BIAS);
    let tuned = winner(48, "", own) + &winner(32, "", general) + &winner(16, "", biased);
    let run = pin(&sandbox, "library", "copy", &tuned).exits(0);
    run.says(&format!(
        "128x32x128 TN f16_r f16_r -> f16_r: {small} -> {general}\n"
    ))
    .says("3 winners for gfx942 with 304 units: 3 new, 0 left out.")
    .says("export HIPBLASLT_TENSILE_LIBPATH=");
    assert_eq!(
        picks(&sandbox, &format!("copy {GPU}"), &tuned),
        [own, general, biased]
    );
    assert_lints_clean(&sandbox, "copy");

    let kinds = ["", BIAS, "-r bf16_r", "--batch_count 2"];
    let sizes = [1, 15, 17, 33, 47, 4096].into_iter();
    let mut others = String::from_iter(sizes.flat_map(|n| kinds.map(|flags| problem(n, flags))));
    others += &(problem(32, "-r bf16_r") + &problem(32, BIAS) + &problem(32, "--batch_count 2"));
    for (gpu, lines) in [
        (GPU, &others),
        (OTHER_UNITS, &tuned),
        ("--arch gfx90a --cus 304", &tuned),
    ] {
        let [before, after] =
            ["library", "copy"].map(|it| picks(&sandbox, &format!("{it} {gpu}"), lines));
        assert_eq!(before, after, "{gpu}");
    }
}

#[test]
fn winners_that_cannot_run_are_named_and_the_rest_are_pinned() {
    let sandbox = hipblaslt();
    let [small, large] = tiles(&sandbox, &format!("library {GPU}"), "");
    let [_, narrow] = tiles(&sandbox, &format!("library {GPU}"), "-r bf16_r");
    let [_, foreign] = tiles(&sandbox, "library --arch gfx90a --cus 104", "");
    let indices = [900, narrow, large, foreign];
    let tuned = String::from_iter((1..).zip(indices).map(|(n, index)| winner(n, "", index)));
    pin(&sandbox, "library", "copy", &tuned)
        .exits(1)
        .says("tuned:1: solution 900 is not in the library for gfx942; it is left out")
        .says(&format!(
            "tuned:2: solution {narrow} refuses the problem: it needs TypesEqual"
        ))
        .says(&format!(
            "tuned:4: solution {foreign} is not in the library"
        ));
    assert_eq!(
        picks(&sandbox, &format!("copy {GPU}"), &tuned),
        [small, small, large, small]
    );
    pin(&sandbox, "library", "none", &problem(1, ""))
        .exits(2)
        .says("names a solution's index");
}

#[test]
fn a_csv_gives_one_size_a_winner_for_each_epilogue_and_layout() {
    let sandbox = hipblaslt();
    let [small, large] = tiles(&sandbox, &format!("library {GPU}"), BIAS);
    let [_, own] = tiles(&sandbox, &format!("library {GPU}"), "");
    let row = |operator: &str, lda: u64, solution: &str, time: f64| {
        format!("{operator}TunableOp_Half_TN,tn_128_16_128_ld_{lda}_128_128,{solution},{time}\n")
    };
    let of = |index: i64| format!("Gemm_Hipblaslt_{index}");
    let csv = [
        "Validator,GCN_ARCH_NAME,gfx942:sramecc+:xnack-\n".to_owned(),
        row("Gemm", 128, &of(own), 0.5),
        row("Gemm", 128, &of(small), 0.1),
        row("GemmAndBias", 128, &of(large), 0.1),
        row("Gemm", 256, &of(own), 0.1),
        row("Gemm", 512, "Gemm_Rocblas_7", 0.1),
        row("Gemm", 640, "Default", 0.1),
    ]
    .concat();
    let run = pin(&sandbox, "library", "copy", &csv).exits(0);
    run.says("left out 1 winner of rocBLAS; pin that library too: tuned:6");
    let asked = problem(16, "") + &problem(16, BIAS) + &problem(16, "--lda 256");
    assert_eq!(
        picks(&sandbox, &format!("copy {GPU}"), &asked),
        [small, large, own]
    );
    assert_lints_clean(&sandbox, "copy");
    let elsewhere = edited(&csv, "gfx942", "gfx90a");
    pin(&sandbox, "library", "copy", &elsewhere)
        .exits(1)
        .says("was tuned on gfx90a");
}

#[test]
fn a_pinned_library_takes_further_pins_and_the_later_wins() {
    let sandbox = hipblaslt();
    let [small, own] = tiles(&sandbox, &format!("library {GPU}"), "");
    let [_, general] = tiles(&sandbox, &format!("library {OTHER_UNITS}"), "");
    let first = winner(16, "", general) + &winner(32, "", general) + &winner(48, "", own);
    pin(&sandbox, "library", "once", &first).exits(0);
    pin(&sandbox, "once", "again", &first)
        .exits(0)
        .says("0 new");
    assert_eq!(contents(&sandbox, "once"), contents(&sandbox, "again"));
    let second = winner(16, "", small) + &winner(48, "", general);
    pin(&sandbox, "once", "twice", &second).exits(0);
    assert_eq!(
        picks(&sandbox, &format!("twice {GPU}"), &first),
        [small, general, general]
    );
    assert_lints_clean(&sandbox, "twice");
}

#[test]
fn neighbours_go_to_the_nearer_winner_and_exact_rows_stay() {
    let sandbox = hipblaslt();
    let [small, own] = tiles(&sandbox, &format!("library {GPU}"), "");
    let [_, general] = tiles(&sandbox, &format!("library {OTHER_UNITS}"), "");
    pin(&sandbox, "library", "once", &winner(20, "", small)).exits(0);
    let tuned = winner(16, "", general) + &winner(36, "", own);
    pin(&sandbox, "once", "copy --neighbours", &tuned)
        .exits(0)
        .says(&format!("  N 8 to 23, 14 sizes: {small} -> {general}\n"))
        .says(&format!("  N 24 to 72, 48 sizes: {small} -> {own}\n"))
        .says("62 other sizes moved");
    let expected = (1..80).map(|n| match n {
        ..8 | 20 | 73.. => small,
        8..24 => general,
        24..73 => own,
    });
    let asked = String::from_iter((1..80).map(|n| problem(n, "")));
    assert_eq!(
        picks(&sandbox, &format!("copy {GPU}"), &asked),
        Vec::from_iter(expected)
    );
    assert_lints_clean(&sandbox, "copy");

    pin(
        &sandbox,
        "library",
        "copy --neighbours 1.5 --along k",
        &tuned,
    )
    .exits(0)
    .says("  K 86 to 192");
    let asked = problem(17, "") + "-m 128 -n 16 -k 100 --transA T\n";
    assert_eq!(
        picks(&sandbox, &format!("copy {GPU}"), &asked),
        [small, general]
    );
}

#[test]
fn other_commands_read_a_master_with_many_pinned_sizes() {
    let sandbox = hipblaslt();
    let [_, general] = tiles(&sandbox, &format!("library {OTHER_UNITS}"), "");
    let tuned = String::from_iter((1..=200).map(|n| winner(n, "", general)));
    pin(&sandbox, "library", "copy", &tuned).exits(0);
    sandbox
        .run("inspect copy")
        .exits(0)
        .says("200 sizes in 1 Equality table");
    let master = "TensileLibrary_lazy_gfx942.dat";
    let run = sandbox
        .run(&format!("diff library/{master} copy/{master}"))
        .exits(0);
    assert!(!run.stdout.contains("removed"), "{}", run.stdout);
    run.says("200 sizes added");
    let run = sandbox.run(&format!("select copy {GPU} --explain {}", problem(7, "")));
    run.exits(0).says("take the row some pinned sizes\n");
}

#[test]
fn rocblas_counts_from_one_and_does_not_open_files_for_other_units() {
    let sandbox = rocblas();
    let [for_104, for_110] = [104, 110].map(|units| format!("--arch gfx90a --cus {units}"));
    let [small, own] = tiles(&sandbox, &format!("library {for_104}"), "");
    let [_, general] = tiles(&sandbox, &format!("library {for_110}"), "");
    let row = |n: u64, index: i64| {
        format!(
            "T,N,128,{n},1,128,1,0,128,128,128,f16_r,f16_r,f32_r,{}\n",
            index + 1
        )
    };
    sandbox.write("tuned.csv", row(16, own) + &row(32, general));
    let line = format!("pin library --tuned tuned.csv {for_104} --out copy --neighbours 1.2");
    sandbox
        .run(&line)
        .exits(0)
        .says("export ROCBLAS_TENSILE_LIBPATH=");
    let asked = String::from_iter([16, 17, 24, 32, 33].map(|n| problem(n, "")));
    assert_eq!(
        picks(&sandbox, &format!("copy {for_104}"), &asked),
        [own, own, small, general, general]
    );
    assert_lints_clean(&sandbox, "copy");
    let run = sandbox.run(&format!(
        "pin library --tuned tuned.csv {for_110} --out copy"
    ));
    run.exits(1)
        .says(&format!("tuned.csv:1: solution {} is in", own + 1))
        .says("does not open");
}

#[test]
fn indices_of_another_release_are_carried_over_by_their_parameters() {
    let sandbox = sandbox();
    let retuned = edited(LOGIC, "DepthU: 32", "DepthU: 16");
    sandbox.write("earlier/a.yaml", retuned);
    sandbox
        .run("codegen earlier --out old --runtime rocm-6.4")
        .exits(0);
    write_logic(&sandbox);
    sandbox
        .run("codegen logic --out new --runtime rocm-7.1")
        .exits(0);
    let [gone, tuned] = tiles(&sandbox, &format!("old {OTHER_UNITS}"), "");
    let [_, carried] = tiles(&sandbox, &format!("new {OTHER_UNITS}"), "");
    assert_ne!(tuned, carried);
    sandbox.write("tuned", winner(16, "", tuned) + &winner(32, "", gone));
    let command = format!("pin new --from old --tuned tuned {OTHER_UNITS}");
    let outputs = "--out copy --write-override new.txt --git-version abc --write-csv new.csv --validator PT_VERSION=3";
    let run = sandbox.run(&format!("{command} {outputs}")).exits(1);
    run.says(&format!("-> {carried} ({tuned} in the old library)"))
        .says(&format!("tuned:2: solution {gone} has no counterpart"))
        .says("depthU");
    let found = answers(&sandbox, &format!("copy {OTHER_UNITS}"), &problem(16, ""));
    assert_eq!(found[0]["index"], carried);
    assert_eq!(
        sandbox.read("new.csv"),
        format!(
            "Validator,PT_VERSION,3\nGemmTunableOp_Half_TN,tn_128_16_128_ld_128_128_128,Gemm_Hipblaslt_{carried}\n"
        )
    );
    let written = sandbox.read("new.txt");
    assert!(written.starts_with("Git Version: abc\n"), "{written}");
    assert!(
        written.ends_with(&format!(",{carried},gfx942,80\n")),
        "{written}"
    );
    let run = sandbox.run(&format!("{command} --write-csv tuned"));
    run.exits(2).says("it is an input of this command");
}
