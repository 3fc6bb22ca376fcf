//! What is particular to the formats of ROCm's releases.

use std::fs;

use gemmsmith_library::read_library;
use gemmsmith_tests::{Sandbox, folder_from, test_data};
use serde_json::{Value, json};

use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

const MAPPING: &str = "out/TensileLiteLibrary_lazy_Mapping.dat";

fn with_two_architectures() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", LOGIC);
    sandbox.write("logic/b.yaml", edited(LOGIC, "gfx942", "gfx90a"));
    sandbox
}

#[test]
fn a_library_tells_its_own_format() {
    let formats = ["2024-10", "rocm-6.4", "rocm-7.1", "2026"];
    let sandbox = with_two_architectures();
    for built in formats {
        let build = format!("codegen logic --out {built} --runtime {built}");
        sandbox.run(&build).exits(0);
        sandbox.run(&format!("lint {built}")).exits(0);
        for loader in formats {
            let run = sandbox.run(&format!("lint {built} --runtime {loader}"));
            // ROCm 6.4 only added optional keys and new predicates.
            let loads = loader == built || (built, loader) == ("2024-10", "rocm-6.4");
            assert_eq!(run.status == Some(0), loads, "{built} for {loader}");
        }
    }
}

#[test]
fn a_new_chip_does_not_make_an_old_library_a_new_one() {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", edited(LOGIC, "gfx942", "gfx950"));
    sandbox
        .run("codegen logic --out out --runtime 2024-10")
        .exits(0);
    sandbox.run("lint out").exits(0);
}

#[test]
fn a_shared_mapping_is_not_replaced_by_that_of_some_architectures() {
    let build = "codegen logic --out out --runtime rocm-7.1";
    let sandbox = with_two_architectures();
    sandbox.run(build).exits(0);
    let before = fs::read(sandbox.path(MAPPING)).unwrap();
    sandbox
        .run(&format!("{build} --architecture gfx942"))
        .exits(2)
        .says("it must also serve gfx90a");
    assert_eq!(fs::read(sandbox.path(MAPPING)).unwrap(), before);
    fs::remove_file(sandbox.path(MAPPING)).unwrap();
    sandbox
        .run("lint out")
        .exits(1)
        .says("no TensileLiteLibrary_lazy_Mapping.dat");
}

#[test]
fn a_shared_mapping_goes_with_the_libraries_that_it_served() {
    let sandbox = with_two_architectures();
    for runtime in ["rocm-7.1", "rocm-6.4"] {
        sandbox
            .run(&format!("codegen logic --out out --runtime {runtime}"))
            .exits(0);
        assert_eq!(sandbox.path(MAPPING).exists(), runtime == "rocm-7.1");
        sandbox.run("lint out").exits(0);
    }
}

#[test]
fn tables_that_share_a_row_of_the_tree_must_be_of_one_kind() {
    let sandbox = sandbox();
    for kind in ["FreeSize", "Prediction"] {
        sandbox.write(
            format!("logic/{kind}.yaml"),
            edited(LOGIC, "GridBased", kind),
        );
    }
    sandbox
        .run("codegen logic --out out --runtime 2026")
        .exits(0);
    sandbox
        .run("codegen logic --out out --runtime rocm-7.1")
        .exits(1)
        .says("has another type");
}

#[test]
fn floats_that_a_runtime_reads_in_another_encoding_get_a_warning() {
    let logic = edited(LOGIC, "  DataType: 4", "  DataType: 11");
    for (architecture, runtime, warns) in [
        ("gfx1201", "rocm-6.4", false),
        ("gfx1201", "rocm-7.1", true),
        ("gfx1201", "2026", true),
        ("gfx942", "rocm-7.1", false),
    ] {
        let sandbox = sandbox();
        sandbox.write("logic/a.yaml", edited(&logic, "gfx942", architecture));
        let run = sandbox.run(&format!("codegen logic --out out --runtime {runtime}"));
        let warned = run.exits(0).stderr.contains("FNUZ or OCP");
        assert_eq!(warned, warns, "{architecture} {runtime}");
        let run = sandbox.run(&format!(
            "lint logic --select unbuildable --runtime {runtime}"
        ));
        assert_eq!(run.exits(0).stdout.contains("FNUZ or OCP"), warns);
    }
}

#[test]
fn no_type_of_a_problem_changes_its_encoding_in_silence() {
    let warns = |logic: &str, runtime: &str| {
        let sandbox = sandbox();
        sandbox.write("logic/a.yaml", logic);
        let run = sandbox.run(&format!("codegen logic --out out --runtime {runtime}"));
        run.exits(0).stderr.contains("FNUZ or OCP")
    };
    for types in [
        "DataType: 13\n  DataTypeA: 4\n  DataTypeB: 4",
        "DataType: 4\n  DataTypeB: 12",
        "DataType: 4\n  DataTypeE: 11",
        "DataType: 4\n  UseBias: 1\n  BiasDataTypeList: [0, 11]",
    ] {
        let fnuz_chip = edited(LOGIC, "DataType: 4", types);
        let ocp_chip = edited(&fnuz_chip, "gfx942", "gfx1201");
        assert!(warns(&ocp_chip, "rocm-7.1"), "{types}");
        assert!(!warns(&fnuz_chip, "rocm-7.1"), "{types}");
    }
    // In logic of version 5, `F8` is OCP. To an older runtime it is whatever the chip has.
    let older = edited(LOGIC, "DataType: 4", "DataType: F8");
    let newer = edited(&older, "4.33.0", "5.0.0");
    assert!(warns(&newer, "rocm-6.4"));
    assert!(!warns(&older, "rocm-6.4"));
    assert!(!warns(&edited(&newer, "gfx942", "gfx1201"), "rocm-6.4"));
}

#[test]
fn logic_whose_architecture_is_in_quotes_is_left_out_with_a_warning() {
    let quoted = edited(LOGIC, "gfx942", "'{Architecture: gfx942, CUCount: 80}'");
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", LOGIC);
    sandbox.write("logic/b.yaml", quoted);
    sandbox
        .run("codegen logic --out out --runtime rocm-6.4")
        .exits(0)
        .says("b.yaml:3:3: left out")
        .says("from 1 logic file");
    sandbox
        .run("lint logic --runtime rocm-6.4 --select unbuildable")
        .exits(0)
        .says("this file will not be in the library");
}

#[test]
fn an_activation_of_null_builds_as_any_other_value_does() {
    let sandbox = sandbox();
    for (value, flags) in [("true", ""), ("null", "--check")] {
        let stated = format!("Activation: {value}\n  ActivationType: hipblaslt_all");
        sandbox
            .write("logic/a.yaml", edited(LOGIC, "Activation: false", &stated))
            .run(&format!(
                "codegen logic --out out --runtime rocm-6.4 {flags}"
            ))
            .exits(0);
    }
    sandbox
        .run("lint logic --runtime rocm-6.4 --select unbuildable")
        .exits(0);
}

#[test]
fn a_library_of_rocm_7_1_tells_the_two_encodings_of_floats_apart() {
    let sandbox = sandbox();
    sandbox.write(
        "logic/a.yaml",
        edited(LOGIC, "  DataType: 4", "  DataType: 15"),
    );
    sandbox
        .run("codegen logic --out out --runtime rocm-7.1")
        .exits(0);
    for (input, is_served) in [("f8_r", true), ("f8_fnuz_r", false)] {
        let select = format!("select out --arch gfx942 --cus 304 --transA T --a_type {input}");
        let run = sandbox.run(&select).exits(0);
        assert_eq!(!run.stdout.contains("no solution"), is_served, "{input}");
    }
}

fn answers(logic: &str, flags: &str, lines: &[&str]) -> Vec<Value> {
    let log = lines
        .iter()
        .map(|line| format!("hipblaslt-bench --transA T {line}\n"));
    let sandbox = sandbox();
    sandbox
        .write("a.yaml", logic)
        .write("log", String::from_iter(log));
    let select = "select a.yaml --arch gfx942 --cus 304 --problems log --format json";
    let run = sandbox.run(&format!("{select} {flags}")).exits(0);
    run.json().as_array().unwrap().clone()
}

fn picks(answers: &[Value]) -> Value {
    answers
        .iter()
        .map(|each| each["solution"]["index"].clone())
        .collect()
}

#[test]
fn later_grids_take_the_least_difference_in_k_and_the_last_of_equals() {
    let logic = edited(LOGIC, "[128, 128, 1, 256]", "[4096, 4096, 1, 96]");
    let lines = ["-k 2000", "-k 2096"];
    assert_eq!(
        picks(&answers(&logic, "--runtime 2024-10", &lines)),
        json!([1, 1])
    );
    for runtime in ["rocm-6.4", "rocm-7.1", "2026"] {
        let found = answers(&logic, &format!("--runtime {runtime}"), &lines);
        assert_eq!(picks(&found), json!([0, 1]), "{runtime}");
    }
}

#[test]
fn a_size_that_no_table_has_gets_a_solution_from_the_scan() {
    let exact = edited(LOGIC, "GridBased", "Equality");
    let logic = edited(
        &exact,
        "SolutionNameMin: small",
        "AssertSummationElementMultiple: 64",
    );
    let lines = [
        "-m 4096 -n 4096 -k 4096",
        "-k 128",
        "-k 100",
        "--bias_vector",
    ];
    let found = answers(&logic, "--top 2", &lines);
    let ranks = |answer: &Value| {
        let top = answer["top"].as_array().unwrap().iter();
        Value::from_iter(top.map(|each| json!([each["index"], each["scan"] == true])))
    };
    assert_eq!(
        Value::from_iter(found.iter().map(ranks)),
        json!([
            [[1, false], [0, true]],
            [[0, true], [1, true]],
            [[1, true]],
            []
        ])
    );
}

#[test]
fn the_heuristic_asks_with_beta_one() {
    let logic = edited(LOGIC, "  UseBeta: true", "  UseBeta: false");
    assert_eq!(picks(&answers(&logic, "", &["--beta 0"])), json!([null]));
}

#[test]
fn an_unnamed_bias_of_narrow_floats_has_a_type_of_16_bits() {
    let line = |output| format!("--bias_vector -r {output} --a_type f8_r --b_type f8_r");
    let lines = ["f32_r", "f8_r"].map(line);
    let found = answers(LOGIC, "", &lines.each_ref().map(String::as_str));
    let features = Value::from_iter(found.iter().map(|each| each["problem"]["features"].clone()));
    assert_eq!(features, json!([["bias:bf16_r"], ["bias:f16_r"]]));
}

#[test]
fn a_command_line_means_what_it_does_to_hipblaslt_bench() {
    let logic = edited(LOGIC, "SolutionNameMin: large", "GlobalSplitU: 2");
    // Its partial results take 64 MiB.
    let large = "-m 4096 -n 2048 -k 4096";
    let small = format!("{large} --workspace=1024 --algo_method index --solution_index 1");
    let lines = [large, &small, "--a_type bf16_r"];
    let found = answers(&logic, "", &lines);
    assert_eq!(picks(&found), json!([1, 0, null]));
    assert_eq!(found[1]["logged_index"], 1);
    assert_eq!(found[2]["problem"]["b_type"], "f16_r");
    let offered = answers(&logic, "--workspace 1024", &lines[..1]);
    assert_eq!(picks(&offered), json!([0]));
}

/// The corpus's logic for gfx1100 is that of hipBLASLt 7.1.1.
#[test]
fn a_build_for_rocm_7_1_has_the_solutions_of_the_installed_library() {
    let (Some(data), Some(installed)) = (test_data(), folder_from("GEMMSMITH_TEST_HIPBLASLT"))
    else {
        return;
    };
    let sandbox = sandbox();
    sandbox.copy_in(&data.join("corpus/logic/navi31"), "logic");
    sandbox
        .run(&format!(
            "codegen logic --out out --runtime rocm-7.1 --installed {}",
            installed.display()
        ))
        .exits(0)
        .says("1,223 solutions from");
    let mut compared = 0;
    for file in gemmsmith_tests::files_below(&sandbox.path("out")) {
        if file == sandbox.path(MAPPING) {
            continue;
        }
        let [own, shipped] = [&file, &installed.join(file.file_name().unwrap())]
            .map(|path| read_library(path).unwrap());
        assert!(own.solutions == shipped.solutions, "{}", file.display());
        assert!(own.solutions.is_empty() || own.library == shipped.library);
        compared += own.solutions.len();
    }
    assert_eq!(compared, 1223);
}

#[test]
fn a_layout_that_the_runtime_never_opens_gets_a_warning() {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", LOGIC);
    for (runtime, layout, warns) in [
        ("rocm-7.1", "separate", true),
        ("rocm-7.1", "single", true),
        ("rocm-7.1", "lazy", false),
        ("rocm-6.4", "single", false),
    ] {
        let out = format!("{runtime}{layout}");
        let line = format!("codegen logic --out {out} --runtime {runtime} --layout {layout}");
        let run = sandbox.run(&line).exits(0);
        assert_eq!(run.stderr.contains("only the lazy layout"), warns, "{out}");
    }
}

#[test]
fn inspect_names_the_format_of_a_library() {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", LOGIC);
    for runtime in ["rocm-6.4", "rocm-7.1", "2026"] {
        let line = format!("codegen logic --out {runtime} --runtime {runtime}");
        sandbox.run(&line).exits(0);
        let summary = sandbox.run(&format!("inspect {runtime} --format json"));
        assert_eq!(summary.exits(0).json()["formats"], json!([runtime]));
    }
    let master = sandbox.run("inspect rocm-7.1/TensileLibrary_lazy_gfx942.dat");
    master.exits(0).says("Format         rocm-7.1\n");
    let logic = sandbox.run("inspect logic/a.yaml").exits(0);
    assert!(!logic.stdout.contains("Format"));
}

#[test]
fn an_empty_equality_table_is_reported_wherever_it_crashes() {
    let (head, rest) = LOGIC.split_once("- [2, 3, 0, 1]\n").unwrap();
    let tail = &rest[rest.find("\n- null").unwrap()..];
    let grid = format!("{head}- [2, 3, 0, 1]\n- []{tail}");
    let exact = edited(&grid, "GridBased", "Equality");
    for (logic, runtime, crashes) in [
        (&exact, "rocm-7.1", true),
        (&exact, "2026", false),
        (&grid, "rocm-7.1", false),
    ] {
        let sandbox = sandbox();
        sandbox.write("logic/a.yaml", logic);
        for (line, status) in [
            (format!("lint logic --runtime {runtime}"), 1),
            (format!("codegen logic --out out --runtime {runtime}"), 0),
            ("lint out".to_owned(), 1),
            (
                "select out --arch gfx942 --cus 304 --transA T".to_owned(),
                2,
            ),
        ] {
            let run = sandbox.run(&line).exits(if crashes { status } else { 0 });
            let says_so = (run.stdout + &run.stderr).contains("crashes");
            assert_eq!(says_so, crashes, "{line}");
        }
    }
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", &exact);
    sandbox.write("logic/b.yaml", edited(LOGIC, "GridBased", "Equality"));
    let merged = sandbox.run("codegen logic --out out --runtime rocm-7.1");
    assert!(!merged.exits(0).stderr.contains("crashes"));
}

#[test]
fn a_problem_that_hipblaslt_refuses_gets_no_solution() {
    let scaled = edited(
        LOGIC,
        "  DataType: 4",
        "  DataType: 4\n  UseScaleAB: Scalar",
    );
    let floats = LOGIC.replace("DataType: 4", "DataType: 0").replace(
        "HighPrecisionAccumulate: true",
        "HighPrecisionAccumulate: false",
    );
    let exact_floats = edited(&floats, "- GridBased", "- Equality");
    for (logic, flags, is_served) in [
        (LOGIC, "", true),
        (&floats, "-r f32_r --compute_type xf32_r", true),
        (&exact_floats, "-r f32_r", true),
        (&exact_floats, "-r f32_r --compute_type xf32_r", false),
        (LOGIC, "--compute_type xf32_r", false),
        (LOGIC, "--compute_type i32_r", false),
        (LOGIC, "--scaleA 3", false),
        (LOGIC, "--scaleB 3", false),
        (&scaled, "--scaleA 3 --scaleB 3", true),
        (&scaled, "--scaleA 3 --scaleB 1", false),
        (&scaled, "--scaleA 4", false),
    ] {
        let sandbox = sandbox();
        sandbox.write("logic/a.yaml", logic);
        let select = "select logic --runtime rocm-7.1 --arch gfx942 --cus 304 --transA T";
        let run = sandbox.run(format!("{select} {flags}").trim()).exits(0);
        assert_eq!(!run.stdout.contains("no solution"), is_served, "{flags}");
    }
}
