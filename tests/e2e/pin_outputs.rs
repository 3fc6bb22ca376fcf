//! The tables that `pin` writes, and what is written when something is wrong.

use gemmsmith_tests::Sandbox;

use crate::copies::{GPU, contents, hipblaslt, picks, problem, rocblas, tiles};
use crate::fixtures::{ROCBLAS, edited};
use crate::sandbox;

const MI210: &str = "--arch gfx90a --cus 104";

/// rocBLAS's library, whose large tile has `parameter`, and both tiles as files name them.
fn rocblas_with(parameter: &str) -> (Sandbox, [i64; 2]) {
    let sandbox = sandbox();
    let entry = format!("SolutionIndex: 1\n    {parameter}");
    sandbox.write(
        "logic/aldebaran.yaml",
        edited(ROCBLAS, "SolutionIndex: 1", &entry),
    );
    sandbox
        .run("codegen logic --out library --runtime rocblas")
        .exits(0);
    let small = picks(&sandbox, &format!("library {MI210}"), &problem(128, ""))[0];
    (sandbox, [small + 1, small + 2])
}

fn row(m: u64, index: i64) -> String {
    format!("T,N,{m},128,1,256,1,1,256,256,{m},f16_r,f16_r,f32_r,{index}\n")
}

/// `lint`, `explain` and `pin` all say that the last of two rows fails. Gives what `pin` said.
fn assert_last_row_fails(sandbox: &Sandbox, rows: &str, cause: &str) -> gemmsmith_tests::Run {
    sandbox.write("rows.csv", rows);
    let lint = |file| {
        sandbox.run(&format!(
            "lint {file} --library library {MI210} --format concise"
        ))
    };
    lint("rows.csv").exits(1).says("rows.csv:2:").says(cause);
    let run = sandbox.run(&format!(
        "explain library {MI210} --problems rows.csv --override rows.csv"
    ));
    run.exits(0)
        .says(cause)
        .says("the call can fail: 1 problem");
    let pin = format!("pin library {MI210} --tuned rows.csv");
    sandbox.run(&format!("{pin} --out copy")).exits(0);
    let run = sandbox
        .run(&format!("{pin} --write-override new.csv"))
        .exits(1);
    let run = run
        .says("rows.csv:2: solution ")
        .says("would not run")
        .says("Wrote 1 winner to new.csv");
    lint("new.csv").exits(0);
    run
}

#[test]
fn rocblas_cannot_launch_an_override_that_needs_workspace() {
    let (sandbox, [small, large]) =
        rocblas_with("_GlobalAccumulation: SingleBuffer\n    _WorkspaceSizePerElemC: 4");
    assert_last_row_fails(
        &sandbox,
        &(row(128, small) + &row(256, large)),
        "with no workspace, and needs WorkspaceCheck",
    );
}

#[test]
fn rocblas_cannot_launch_an_override_that_refuses_the_first_row() {
    let (sandbox, [small, large]) = rocblas_with("AssertFree0ElementMultiple: 8");
    assert_last_row_fails(
        &sandbox,
        &(row(129, small) + &row(256, large)),
        "the problem of line 1",
    )
    .says("the problem of rows.csv:1");
    sandbox.write("rows.csv", row(256, large) + &row(129, small));
    sandbox
        .run(&format!("lint rows.csv --library library {MI210}"))
        .exits(0);
}

#[test]
fn what_a_table_cannot_hold_is_named_and_the_rest_is_written() {
    let sandbox = hipblaslt();
    let [small, large] = tiles(&sandbox, &format!("library {GPU}"), "--bias_vector");
    let winners = [
        (16, "", large),
        (16, "--bias_vector", small),
        (32, "--bias_vector --batch_count 2", large),
    ];
    let lines =
        winners.map(|(n, flags, index)| problem(n, &format!("{flags} --solution_index {index}")));
    sandbox.write("tuned", lines.concat());
    let pin = format!(
        "pin library {GPU} --tuned tuned --out copy --write-override o.txt --write-csv t.csv"
    );
    sandbox.run(&pin).exits(2).says("PT_VERSION");
    assert!(!sandbox.path("copy").exists() && !sandbox.path("o.txt").exists());
    sandbox
        .run(&format!("{pin} --validator PT_VERSION=3"))
        .exits(1)
        .says(&format!(
            "tuned:2: solution {small} competes with that of tuned:1"
        ))
        .says(&format!("tuned:3: solution {large} cannot be named"))
        .says("Wrote 2 winners to o.txt")
        .says("Wrote 2 winners to t.csv")
        .says("3 winners for gfx942");
    sandbox
        .run(&format!(
            "lint o.txt t.csv --library library {GPU} --deny-warnings"
        ))
        .exits(0);
}

#[test]
fn a_run_that_fails_writes_nothing() {
    let sandbox = hipblaslt();
    let [_, large] = tiles(&sandbox, &format!("library {GPU}"), "");
    sandbox
        .write("tuned", problem(16, &format!("--solution_index {large}")))
        .write("other", problem(32, &format!("--solution_index {large}")))
        .write("wrong", problem(16, "--solution_index 900"));
    let pin = format!("pin library {GPU} --tuned");
    sandbox.run(&format!("{pin} tuned --out copy")).exits(0);
    std::fs::create_dir(sandbox.path("links")).unwrap();
    for name in contents(&sandbox, "copy").keys() {
        let [file, link] = ["copy", "links"].map(|folder| sandbox.path(folder).join(name));
        std::os::unix::fs::symlink(file, link).unwrap();
    }
    let before = contents(&sandbox, ".");
    let csv = "--validator PT_VERSION=3 --write-csv";
    for (line, status, cause) in [
        (format!("{pin} wrong --out copy"), 1, "no winner is left"),
        (format!("{pin} other --out links"), 2, "symbolic link"),
        (
            format!("{pin} other --out x --write-override x"),
            2,
            "same place",
        ),
        (
            format!("{pin} other --write-override x {csv} ./x"),
            2,
            "same place",
        ),
        (
            format!("{pin} other --out copy {csv} wrong/x"),
            2,
            "cannot write",
        ),
        (
            format!("{pin} other --write-override -"),
            2,
            "name of a file",
        ),
        (
            format!("explain library {GPU} --problems other --html x --to-tune x"),
            2,
            "same place",
        ),
    ] {
        sandbox.run(&line).exits(status).says(cause);
        assert!(contents(&sandbox, ".") == before, "{line}");
    }
}

#[test]
fn calls_are_told_apart_by_their_library() {
    let sandbox = rocblas();
    let foreign = "hipblaslt-bench -m 128 -n 16 -k 128 --transA T\n";
    sandbox.write("log", foreign);
    let slim = format!("slim library {MI210} --problems log --out copy");
    sandbox.run(&slim).exits(2).says("no call went to it");
    sandbox.write("log", row(128, 900) + foreign);
    sandbox
        .run(&slim)
        .exits(0)
        .says("log:2: not calls of rocBLAS");
    let run = sandbox.run(&format!("explain library {MI210} --problems log"));
    run.exits(0).says("900 (solution 899)");
}
