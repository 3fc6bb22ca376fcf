//! `select` beside recorded answers of hipBLASLt 7.1.1 and rocBLAS 6.4.4.
//!
//! A file of answers has groups of lines. A group starts with `select`'s flags, and each of its lines
//! with the indices that the runtime gave for the command line after them.

use std::path::Path;

use gemmsmith_library::wire::{Library, MatchingRow, Node, Predicate, Solution, Wire};
use gemmsmith_tests::{Sandbox, folder_from};
use serde_json::Value;

use crate::fixtures::LOGIC;
use crate::{sandbox, select_rocblas};

fn check(sandbox: &Sandbox, library: &Path, recorded: &str) {
    for group in recorded.split("\n\n") {
        let (flags, lines) = group.split_once('\n').unwrap();
        let (wanted, commands): (Vec<_>, Vec<_>) = lines
            .lines()
            .map(|line| line.split_once(' ').unwrap())
            .unzip();
        sandbox.write("log", commands.join("\n") + "\n");
        let mut select = sandbox.gemmsmith();
        select.arg("select").arg(library).args(flags.split(' '));
        select.args(["--problems", "log", "--format", "json"]);
        let answers = gemmsmith_tests::Run::of(&mut select).exits(0).json();
        let answers = answers.as_array().unwrap();
        assert_eq!(answers.len(), wanted.len(), "{flags}");
        for ((answer, wanted), command) in answers.iter().zip(wanted).zip(commands) {
            assert_eq!(indices(answer), wanted, "{flags}: {command}");
        }
    }
}

fn indices(answer: &Value) -> String {
    if answer["solution"].is_null() {
        return "none".into();
    }
    let first = std::slice::from_ref(&answer["solution"]);
    let top = answer["top"].as_array().map_or(first, Vec::as_slice);
    Vec::from_iter(top.iter().map(|each| each["index"].to_string())).join(",")
}

#[test]
fn the_installed_rocblas_answers_as_recorded() {
    if let Some(library) = folder_from("GEMMSMITH_TEST_ROCBLAS") {
        let recorded = include_str!("../fixtures/answers/installed_rocblas.txt");
        check(&sandbox(), &library, recorded);
    }
}

#[test]
fn the_installed_hipblaslt_answers_as_recorded() {
    if let Some(library) = folder_from("GEMMSMITH_TEST_HIPBLASLT") {
        let recorded = include_str!("../fixtures/answers/installed_hipblaslt.txt");
        check(&sandbox(), &library, recorded);
    }
}

#[test]
fn a_small_library_of_rocblas_answers_as_recorded() {
    let recorded = include_str!("../fixtures/answers/small_rocblas.txt");
    check(
        &select_rocblas::with_library(),
        Path::new("library"),
        recorded,
    );
}

/// A row for two in three of some sizes and batches, with a solution of its own.
fn sparse_grid() -> Vec<MatchingRow> {
    let sides = [16, 128, 1024];
    let cells = sides.iter().flat_map(|&m| sides.map(|n| [m, n]));
    let batched = cells.flat_map(|[m, n]| [1, 4, 64].map(|batch| [m, n, batch]));
    let keys = batched.flat_map(|[m, n, batch]| [32, 2048].map(|k| vec![m, n, batch, k]));
    let kept = (0..).zip(keys).filter(|(at, _)| at * at % 11 < 5);
    let row = |(index, (_, key))| MatchingRow {
        key,
        index,
        speed: None,
    };
    (0..).zip(kept).map(row).collect()
}

fn table(node: &mut Node) -> &mut Vec<MatchingRow> {
    match node {
        Node::Hardware { rows } | Node::Problem { rows } => table(&mut rows[0].library),
        Node::ProblemMap { map, .. } => table(&mut map.0[0].1),
        Node::Matching { table, .. } => table,
        other => panic!("the fixture has a {}", other.tag()),
    }
}

#[test]
fn a_grid_with_batches_answers_as_recorded() {
    const CHILD: &str =
        "library/TensileLibrary_HH_HH_Type_HH_HPA_Contraction_l_Alik_Bljk_Cijk_Dijk_gfx942.dat";
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", LOGIC);
    sandbox
        .run("codegen logic --out library --runtime rocm-7.1")
        .exits(0);
    let mut child = Library::from_bytes(&sandbox.bytes(CHILD)).unwrap();
    let rows = sparse_grid();
    let solution = |row: &MatchingRow| Solution {
        index: row.index,
        problem_predicate: Predicate::BoundSizeMultiple {
            index: -1,
            value: if row.index % 3 == 0 { 64 } else { 1 },
        },
        ..child.solutions[0].clone()
    };
    child.solutions = rows.iter().map(solution).collect();
    *table(&mut child.library) = rows;
    sandbox.write(CHILD, child.to_bytes());
    let recorded = include_str!("../fixtures/answers/grid_hipblaslt.txt");
    check(&sandbox, Path::new("library"), recorded);
}
