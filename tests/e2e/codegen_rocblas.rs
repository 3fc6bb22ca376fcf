//! Building classic Tensile's logic.

use gemmsmith_library::builder::{self, Options};
use gemmsmith_library::read_library;
use gemmsmith_library::wire::{Library, Node, OneOrList, Predicate};
use gemmsmith_schema::Keys;
use gemmsmith_schema::keys::TensileSolution;
use gemmsmith_tests::{Sandbox, files_below};

use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

const DERIVED: &str = include_str!("../fixtures/tensile/derived.tsv");
const CHILD: &str = "out/TensileLibrary_Type_SS_Contraction_l_Ailk_Bjlk_Cijk_Dijk";
const SOURCE: &str = "KernelLanguage: Source";

/// Logic with a solution for each of `entries`, and a row for the first.
fn logic(architecture: &str, data_type: &str, transposes: &str, entries: &[&str]) -> String {
    let [trans_a, trans_b] = [0, 1].map(|input| transposes.as_bytes()[input] == b'T');
    let a = if trans_a { [3, 0, 2] } else { [0, 3, 2] };
    let b = if trans_b { [1, 3, 2] } else { [3, 1, 2] };
    let solution = |entries| {
        format!(
            "  - {{ProblemType: derive, KernelLanguage: Assembly, DepthU: 16, GlobalLoadVectorWidthA: -1, {entries}}}\n"
        )
    };
    let solutions: String = entries.iter().map(solution).collect();
    format!(
        "- {{MinimumRequiredVersion: 4.33.0}}\n- any\n- {architecture}\n- []\n\
         - {{OperationType: GEMM, DataType: {data_type}, HighPrecisionAccumulate: {}, Batched: true, \
         TransposeA: {trans_a}, TransposeB: {trans_b}, IndexAssignmentsA: {a:?}, IndexAssignmentsB: {b:?}, \
         NumIndicesC: 3, TotalIndices: 4, IndicesFree: [0, 1], IndicesBatch: [2], IndicesSummation: [3], \
         ComplexConjugateA: false, ComplexConjugateB: false}}\n\
         -\n{solutions}- [2, 3, 0, 1]\n- [[[64, 32, 1, 16], [0, 1.5]]]\n- null\n",
        data_type == "H"
    )
}

fn singles(architecture: &str, entries: &[&str]) -> String {
    logic(architecture, "S", "NT", entries)
}

fn library(sandbox: &Sandbox, name: &str) -> Library {
    read_library(&sandbox.path(name)).unwrap()
}

fn built_alone(logic: &str) -> Library {
    let sandbox = sandbox();
    sandbox
        .write("logic/a.yaml", logic)
        .run("codegen logic --out out --runtime rocblas --layout single")
        .exits(0);
    library(&sandbox, "out/TensileLibrary.dat")
}

/// A name's parameters. An underscore before a digit is within a value.
fn parts(name: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for word in name.split('_') {
        match (word.parse::<u32>(), parts.last_mut()) {
            (Ok(_), Some(last)) => last.extend(["_", word]),
            _ => parts.push(word.to_owned()),
        }
    }
    parts
}

#[test]
fn solutions_are_derived_and_named_as_tensile_does() {
    let rows = DERIVED.lines().filter(|line| !line.starts_with('#'));
    let rows: Vec<Vec<_>> = rows.map(|line| line.split('\t').collect()).collect();
    assert!(rows.len() > 40);
    for cases in rows.chunk_by(|a, b| a[..3] == b[..3]) {
        let entries: Vec<_> = cases.iter().map(|case| case[3]).collect();
        let built = built_alone(&logic(cases[0][0], cases[0][1], cases[0][2], &entries));
        assert_eq!(built.solutions.len(), cases.len());
        let mut first = Vec::new();
        for (case, solution) in cases.iter().zip(&built.solutions) {
            let mut own = parts(&solution.name);
            own.retain(|part| !first.contains(part));
            assert_eq!(
                own.join(" "),
                case.get(4).copied().unwrap_or_default(),
                "{case:?}"
            );
            if first.is_empty() {
                first = own;
            }
        }
    }
}

#[test]
fn a_split_kernel_asks_for_its_workspace_and_a_long_k() {
    let split =
        "GlobalSplitU: 4, GlobalSplitUAlgorithm: MultipleBuffer, AssertSizeMultiple: {0: 8}";
    let solution = built_alone(&singles("gfx90a", &[split]))
        .solutions
        .remove(0);
    let mapping = &solution.size_mapping;
    assert_eq!(
        (
            mapping.global_accumulation,
            mapping.workspace_size_per_elem_c
        ),
        (2, 16)
    );
    assert_eq!(solution.task_predicate.unwrap().tag(), "WorkspaceCheck");
    let Predicate::And { value: all } = solution.problem_predicate else {
        panic!("a solution has several predicates");
    };
    let value = OneOrList::One(1024);
    assert!(all.contains(&Predicate::GlobalSplitUCheckMinK { value }));
    assert!(all.contains(&Predicate::SizeMultiple { index: 0, value: 8 }));
    assert!(!all.contains(&Predicate::DeterministicMode { value: false }));
}

fn with_fallback() -> Sandbox {
    let sandbox = sandbox();
    sandbox
        .write("logic/hip_a.yaml", singles("fallback", &[SOURCE]))
        .write(
            "logic/aldebaran_a.yaml",
            singles("gfx90a", &["", "DepthU: 8"]),
        )
        .write("logic/navi31_a.yaml", singles("gfx1100", &["StaggerU: 0"]));
    sandbox
}

#[test]
fn every_master_ends_with_the_fallback_and_counts_from_its_own_digits() {
    let sandbox = with_fallback();
    sandbox
        .run("codegen logic --out out --runtime rocblas --architecture gfx90a:xnack-,gfx1010")
        .exits(0)
        .says("3 solutions from 2 logic files into 4 files");
    let devices = |architecture: &str| {
        let master = library(
            &sandbox,
            &format!("out/TensileLibrary_lazy_{architecture}.dat"),
        );
        let Node::Hardware { rows } = master.library else {
            panic!("a master begins with its devices");
        };
        rows.iter()
            .map(|row| row.predicate.tag())
            .collect::<Vec<_>>()
    };
    assert_eq!(devices("gfx90a"), ["AMDGPU", "TruePred"]);
    assert_eq!(devices("gfx1010"), ["TruePred"]);
    let indices = |end: &str| {
        let solutions = library(&sandbox, &format!("{CHILD}_{end}.dat")).solutions;
        solutions.iter().map(|each| each.index).collect::<Vec<_>>()
    };
    assert_eq!(indices("gfx90a"), [0x90a << 18, (0x90a << 18) + 1]);
    assert_eq!(indices("fallback"), [0]);
    sandbox.run("lint out").exits(0);
}

#[test]
fn a_fallback_file_stays_until_no_master_names_it() {
    let sandbox = with_fallback();
    let build = |architectures: &str| {
        let line =
            format!("codegen logic --out out --runtime rocblas --architecture {architectures}");
        sandbox.run(&line).exits(0);
        sandbox.run("lint out").exits(0).says("0 warnings");
        sandbox.path(format!("{CHILD}_fallback.dat")).exists()
    };
    assert!(build("gfx90a,gfx1100"));
    std::fs::remove_file(sandbox.path("logic/hip_a.yaml")).unwrap();
    assert!(build("gfx90a"));
    assert!(!build("gfx90a,gfx1100"));
}

#[test]
fn files_are_chosen_by_their_names_unless_those_tell_nothing() {
    let sandbox = with_fallback();
    sandbox
        .write("logic/tuned.yaml", singles("gfx1100", &["DepthU: 4"]))
        .write("logic/other.yaml", singles("gfx908", &[""]))
        .write("logic/vega20_misnamed.yaml", singles("gfx1100", &[""]))
        .write(
            "logic/experimental/navi31_b.yaml",
            singles("gfx1100", &[""]),
        );
    let build = |layout: &str| {
        let flags = format!("--runtime rocblas --architecture gfx1100 --layout {layout}");
        sandbox
            .run(&format!("codegen logic --out {layout} {flags}"))
            .exits(0)
    };
    build("lazy").says("from 4 logic files");
    build("separate")
        .says("from 3 logic files")
        .says("navi31_b.yaml: left out");
}

#[test]
fn a_build_for_all_gives_each_of_rocblas_s_architectures_a_master() {
    let sandbox = with_fallback();
    sandbox
        .run("codegen logic --out out --runtime rocblas")
        .exits(0);
    assert_eq!(files_below(&sandbox.path("out")).len(), 19 + 3);
}

#[test]
fn faults_are_named_with_their_place() {
    let plain = singles("gfx90a", &[""]);
    let other_type = "ProblemType: {OperationType: GEMM, DataType: D, Batched: true}";
    for (logic, runtime, message) in [
        (
            plain.clone(),
            "2026",
            "a.yaml:1:1: this is logic of classic Tensile",
        ),
        (
            LOGIC.to_owned(),
            "rocblas",
            "a.yaml:1:1: this is logic of TensileLite",
        ),
        (
            singles("gfx90a", &["AssertNew: 2"]),
            "rocblas",
            "Tensile has no assertion `AssertNew`",
        ),
        (
            singles("gfx90a", &["WorkGroup: [0, 4, 1]"]),
            "rocblas",
            "a.yaml:7:5: in this solution, `WorkGroup` needs",
        ),
        (
            singles("gfx90a", &["DepthU: deep"]),
            "rocblas",
            "`DepthU` must be",
        ),
        (
            singles("gfx90a", &[other_type]),
            "rocblas",
            "is not its file's",
        ),
        (
            singles("fallback", &[""]),
            "rocblas",
            "cannot have a kernel in assembly",
        ),
        (
            edited(&plain, "[0, 1.5]", "[1, 1.5]"),
            "rocblas",
            "a.yaml:9:23: this row names",
        ),
    ] {
        let sandbox = sandbox();
        sandbox
            .write("logic/a.yaml", logic)
            .run(&format!("codegen logic --out out --runtime {runtime}"))
            .exits(1)
            .says(message);
        assert!(!sandbox.path("out").exists());
    }
}

/// Debug builds also panic where a number overflows.
#[test]
fn no_number_in_any_parameter_makes_the_build_panic() {
    let matrix = "MatrixInstruction: [16, 16, 16, 1, 1, 2, 2, 4, 1], TransposeLDS: 1";
    let bases = [
        "FractionalLoad: 1".to_owned(),
        "DepthU: -4, StaggerU: 0, DirectToLdsA: true".to_owned(),
        format!("{matrix}, StoreRemapVectorWidth: -1, ThreadSeparateGlobalReadB: 1, DepthU: 64"),
        format!("{matrix}, DirectToVgprA: true, VectorWidth: 1, GlobalReadVectorWidth: 4"),
    ];
    let parameters = TensileSolution::scope()
        .fields
        .iter()
        .filter(|field| !field.derived);
    let (sandbox, options) = (sandbox(), Options::new("rocblas".parse().unwrap()));
    let (mut built, mut refused) = (0, 0);
    for name in parameters.map(|field| field.name) {
        for (base, value) in bases
            .iter()
            .flat_map(|base| [0, -2, 16384, i32::MAX, i32::MIN].map(|value| (base, value)))
        {
            let entries = format!("{base}, {name}: {value}");
            sandbox.write("a.yaml", logic("gfx90a", "H", "TN", &[&entries]));
            match builder::build(&[sandbox.path("a.yaml")], &options, || {}) {
                Ok(_) => built += 1,
                Err(errors) => refused += usize::from(errors[0].position.is_some()),
            }
        }
    }
    assert!(built > 1000 && refused > 100, "{built} {refused}");
}

#[test]
fn select_answers_from_the_fallback_logic_where_an_architecture_has_none() {
    let run = with_fallback()
        .run("select logic --arch gfx1012 --cus 11 -r f32_r --transB T --format json");
    let run = run
        .exits(0)
        .says("By its keys, this logic is for the runtime rocblas");
    assert_eq!(run.json()[0]["solution"]["index"], 0);
}
