//! What `inspect` says that a library supports, and which solutions nothing reaches.

use gemmsmith_tests::{Sandbox, folder_from};
use serde_json::{Value, json};

use crate::fixtures::{LOGIC, edited};
use crate::{sandbox, select_rocblas};

/// gfx942 has a TN grid, exact NN sizes and, with 80 units, a TT grid, which refuses an N of 1.
/// gfx90a has TN in bf16 alone.
fn library() -> Sandbox {
    let sandbox = sandbox();
    let exact = edited(LOGIC, "TransposeA: true", "TransposeA: false");
    let small = edited(LOGIC, "- gfx942", "- {Architecture: gfx942, CUCount: 80}");
    let other = edited(LOGIC, "aquavanjaram\n- gfx942", "aldebaran\n- gfx90a");
    let other = other.replace("DataType: 4", "DataType: 7");
    sandbox
        .write("logic/grid.yaml", LOGIC)
        .write("logic/exact.yaml", edited(&exact, "GridBased", "Equality"))
        .write(
            "logic/small.yaml",
            edited(&small, "TransposeB: false", "TransposeB: true"),
        )
        .write(
            "logic/other.yaml",
            edited(&other, "[1, 410000.0]", "[0, 410000.0]"),
        )
        .run("codegen logic --out out --runtime rocm-7.1")
        .exits(0);
    sandbox
}

/// The words of the line that starts with `first`.
fn line(text: &str, first: &str) -> String {
    let mut lines = text
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()));
    let found = lines.find(|words| words.first() == Some(&first));
    found.unwrap_or_default().join(" ")
}

fn transposes(summary: &Value, architecture: &str, units: Option<u32>, input: &str) -> Value {
    let mut records = summary["support"].as_array().unwrap().iter();
    let wanted = json!([architecture, units, input, input, []]);
    let keys = [
        "architecture",
        "compute_units",
        "a_type",
        "d_type",
        "features",
    ];
    let found = records.find(|record| json!(keys.map(|key| &record[key])) == wanted);
    found.unwrap()["transposes"].clone()
}

#[test]
fn each_chip_type_and_transpose_is_tuned_scanned_or_absent() {
    let sandbox = library();
    let run = sandbox
        .run("inspect out")
        .exits(0)
        .says("s  only by a scan");
    assert_eq!(
        line(&run.stdout, "Supported"),
        "Supported gfx90a gfx942 gfx942"
    );
    assert_eq!(line(&run.stdout, "CUs"), "CUs any any 80 Also");
    assert_eq!(line(&run.stdout, "f16"), "f16 .... s.#. s.#+");
    assert_eq!(line(&run.stdout, "bf16"), "bf16 ..#. .... ....");

    let summary = sandbox.run("inspect out --format json").json();
    assert_eq!(
        transposes(&summary, "gfx942", Some(80), "f16_r"),
        json!({ "NN": "scan", "NT": "absent", "TN": "tuned", "TT": "tuned" })
    );
    assert_eq!(
        transposes(&summary, "gfx90a", None, "f16_r")["TN"],
        "absent"
    );
    assert_eq!(
        summary["support"][4]["some_sizes"],
        json!({ "TT": "absent" })
    );
    let yaml = sandbox.run("inspect out --format yaml").stdout;
    assert_eq!(serde_yaml::from_str::<Value>(&yaml).unwrap(), summary);
}

#[test]
fn a_gpu_or_a_master_narrows_the_table() {
    let sandbox = library();
    for (rest, cells) in [
        ("out --gpu MI300X", "f16 s.#."),
        ("out --arch gfx942:xnack- --cus 80", "f16 s.#+"),
        ("out/TensileLibrary_lazy_gfx942.dat", "f16 s.#. s.#+"),
    ] {
        let run = sandbox.run(&format!("inspect {rest}")).exits(0);
        assert_eq!(line(&run.stdout, "f16"), cells, "{rest}");
        assert!(!run.stdout.contains("gfx90a"), "{rest}");
    }
    let run = sandbox.run("inspect out --arch gfx1100").exits(2);
    run.says("no library for gfx1100, only for gfx90a, gfx942");
}

#[test]
fn a_missing_child_is_named_and_the_rest_is_told() {
    let sandbox = library();
    let stem = "TensileLibrary_HH_HH_Type_HH_HPA_Contraction_l_Ailk_Bljk_Cijk_Dijk_gfx942";
    std::fs::remove_file(sandbox.path(format!("out/{stem}.dat"))).unwrap();
    let run = sandbox.run("inspect out").exits(0).says(stem);
    assert_eq!(line(&run.stdout, "f16"), "f16 .... !.#. !.#+");
}

#[test]
fn rocblas_falls_back_where_hipblaslt_would_scan() {
    let sandbox = sandbox();
    let fallback = edited(
        crate::fixtures::ROCBLAS,
        "aldebaran\n- gfx90a",
        "hip\n- fallback",
    );
    let fallback = fallback.replace("Assembly", "Source");
    let other = edited(&fallback, "TransposeA: true", "TransposeA: false");
    sandbox
        .write("logic/aldebaran_a.yaml", crate::fixtures::ROCBLAS)
        .write("logic/hip_a.yaml", &fallback)
        .write(
            "logic/hip_b.yaml",
            edited(&other, "A: [3, 0, 2]", "A: [0, 3, 2]"),
        )
        .run("codegen logic --out out --runtime rocblas --architecture gfx90a")
        .exits(0);
    let run = sandbox
        .run("inspect out")
        .exits(0)
        .says("f  only by the fallback");
    assert_eq!(line(&run.stdout, "f16"), "f16 f.#.");
}

#[test]
fn every_kind_of_rocblas_table_is_surveyed_and_drawn() {
    let sandbox = select_rocblas::with_library();
    let summary = sandbox.run("inspect library --format json").exits(0).json();
    assert_eq!(transposes(&summary, "gfx90a", None, "f16_r")["NN"], "tuned");
    sandbox.run("inspect library --html page.html").exits(0);
    assert!(sandbox.read("page.html").contains("gfx90a with 110 CUs"));
}

#[test]
fn the_solutions_that_nothing_reaches_are_listed() {
    let sandbox = library();
    let listed = sandbox
        .run("inspect out --unused --format json")
        .exits(0)
        .json();
    assert_eq!(listed.as_array().unwrap().len(), 1);
    assert_eq!(listed[0]["tile"], "128x128x64");
    let of_master = "inspect out/TensileLibrary_lazy_gfx90a.dat --unused --format json";
    assert_eq!(sandbox.run(of_master).json(), listed);
    let run = sandbox.run("inspect logic --unused").exits(0);
    assert_eq!(run.stdout, "other.yaml\n       1  128x128x64   large\n");
    let none = sandbox.run("inspect logic/grid.yaml --unused").exits(0);
    assert_eq!(none.says("0 solutions").stdout, "");
}

/// As the real runtime answers.
#[test]
fn the_installed_hipblaslt_scans_for_f32_on_gfx1151() {
    if let Some(library) = folder_from("GEMMSMITH_TEST_HIPBLASLT") {
        let mut inspect = sandbox().gemmsmith();
        inspect.current_dir(library);
        inspect.args([
            "inspect",
            "TensileLibrary_lazy_gfx1151.dat",
            "--format",
            "json",
        ]);
        let summary = gemmsmith_tests::Run::of(&mut inspect).exits(0).json();
        let level = |input| transposes(&summary, "gfx1151", None, input)["TN"].clone();
        assert_eq!(
            ["f32_r", "f64_r", "f16_r"].map(level),
            ["scan", "scan", "tuned"]
        );
    }
}
