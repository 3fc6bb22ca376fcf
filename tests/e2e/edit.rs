//! `merge` and `convert`.

use std::fs;

use gemmsmith_tests::{Run, Sandbox, files_below, test_data};
use serde_json::{Value, json};

use crate::fixtures::{LOGIC, edited, logic_with, retuned};
use crate::sandbox;

const UNCHANGED: &str = "Result: no behaviour changed.\n";

fn dump(sandbox: &Sandbox, name: &str) -> Value {
    // Another reader than ours must accept it too.
    serde_yaml::from_str::<serde_yaml::Value>(&sandbox.read(name)).unwrap();
    sandbox
        .run(&format!("inspect {name} --all --format json"))
        .exits(0)
        .json()
}

fn merge(base: &str, new: &str, flags: &str) -> (Sandbox, Run) {
    let sandbox = sandbox();
    let run = sandbox
        .write("base.yaml", base)
        .write("new.yaml", new)
        .run(&format!("merge base.yaml new.yaml --out out.yaml {flags}"));
    (sandbox, run)
}

fn names_and_rows(sandbox: &Sandbox) -> (Vec<Value>, Value) {
    let logic = dump(sandbox, "out.yaml");
    let solutions = logic["Solutions"].as_array().unwrap();
    assert!(
        solutions
            .iter()
            .enumerate()
            .all(|(position, solution)| solution["SolutionIndex"] == position)
    );
    let winners = logic["ExactLogic"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[1].clone());
    (
        solutions
            .iter()
            .map(|solution| solution["SolutionNameMin"].clone())
            .collect(),
        winners.collect(),
    )
}

#[test]
fn the_faster_row_wins_unless_forced() {
    let same_size = "128, 128, 1, 256, 128, 128, 256, 256";
    let cases = [
        (
            retuned(same_size, "950.0"),
            "",
            vec!["large", "shallow"],
            json!([[1, 950.0], [0, 410000.0]]),
        ),
        (
            retuned(same_size, "900.5"),
            "",
            vec!["small", "large"],
            json!([[0, 900.5], [1, 410000.0]]),
        ),
        (
            retuned(same_size, "1.0"),
            "--force",
            vec!["large", "shallow"],
            json!([[1, 1.0], [0, 410000.0]]),
        ),
        (
            retuned("64, 64, 1, 64", "1.0"),
            "",
            vec!["small", "large", "shallow"],
            json!([[0, 900.5], [1, 410000.0], [2, 1.0]]),
        ),
    ];
    for (new, flags, names, rows) in cases {
        let (sandbox, run) = merge(LOGIC, &new, flags);
        run.exits(0);
        assert_eq!(
            names_and_rows(&sandbox),
            (names.into_iter().map(Value::from).collect(), rows)
        );
    }
}

#[test]
fn merging_nothing_new_changes_no_byte() {
    let commented = logic_with("# why\n    WorkGroupMapping: 4  # measured");
    let commented = edited(&commented, "true,\n      Support", "true, Support");
    for text in [commented.replace('\n', "\r\n"), commented] {
        assert_eq!(merge(&text, &text, "").0.read("out.yaml"), text);
    }
}

#[test]
fn other_hardware_and_other_problems_are_refused() {
    let edits = [
        ("- gfx942", "- gfx90a", "ArchitectureName"),
        (
            "- gfx942",
            "- {Architecture: gfx942, CUCount: 80}",
            "CUCount",
        ),
        ("TransposeB: false", "TransposeB: true", "TransposeB"),
        ("UseBeta: true", "UseBias: 1", "UseBias"),
        ("UseBeta: true", "DataTypeA: 11", "DataTypeA"),
        ("GridBased", "Equality", "LibraryType"),
    ];
    for (old, new, key) in edits {
        let (sandbox, run) = merge(LOGIC, &edited(LOGIC, old, new), "");
        run.exits(1).says(key);
        assert!(!sandbox.path("out.yaml").exists());
    }
    merge(
        LOGIC,
        &edited(
            LOGIC,
            "UseBeta: true",
            "DataTypeA: 4\n  UseE: 0\n  TLUA: false",
        ),
        "",
    )
    .1
    .exits(0);
}

#[test]
fn a_solution_keeps_its_meaning_under_other_defaults() {
    let sandbox = sandbox();
    let staggered = LOGIC.replace("    WavefrontSize", "    StaggerU: 4\n    WavefrontSize");
    sandbox
        .write("list.yaml", staggered)
        .run("convert list.yaml --to dict --out base.yaml")
        .exits(0);
    sandbox
        .write("new.yaml", retuned("64, 64, 1, 64", "1.0"))
        .run("merge base.yaml new.yaml --in-place")
        .exits(0);
    let logic = dump(&sandbox, "base.yaml");
    assert_eq!(
        (
            &logic["DefaultSolution"]["StaggerU"],
            &logic["Solutions"][2]["StaggerU"]
        ),
        (&json!(4), &json!(32))
    );
}

#[test]
fn one_failure_in_a_folder_replaces_no_file() {
    let sandbox = sandbox();
    sandbox
        .write("base/a.yaml", LOGIC)
        .write("base/b.yaml", LOGIC)
        .write("new/a.yaml", retuned("8, 8, 1, 8", "1.0"));
    sandbox
        .write("new/b.yaml", edited(LOGIC, "gfx942", "gfx90a"))
        .run("merge base new --in-place")
        .exits(1);
    assert_eq!(
        (
            sandbox.read("base/a.yaml").as_str(),
            files_below(&sandbox.path("base")).len()
        ),
        (LOGIC, 2)
    );
    fs::rename(sandbox.path("new/b.yaml"), sandbox.path("new/c.yaml")).unwrap();
    sandbox
        .run("merge base new --out out")
        .exits(0)
        .says("1 size added");
    assert_eq!(files_below(&sandbox.path("out")).len(), 3);
}

#[test]
fn a_list_keeps_its_header_on_four_lines_and_comments_survive() {
    let devices = (0..12)
        .map(|id| format!("Device {id:04}"))
        .collect::<Vec<_>>()
        .join(",\n    ");
    let list = edited(
        &edited(&logic_with("NoReject: true # why"), "Device 74a1", &devices),
        "GridBased",
        "Euclidean",
    );
    let sandbox = sandbox();
    sandbox.write(
        "list.yaml",
        format!(
            "# licence\n---\n{}",
            edited(&list, "- gfx942", "- Architecture: gfx942\n  CUCount: 80")
        ),
    );
    sandbox
        .run("convert list.yaml --to dict --out dict.yaml")
        .exits(0);
    let dict = dump(&sandbox, "dict.yaml");
    assert_eq!(
        (
            &dict["CUCount"],
            &dict["LibraryType"],
            &dict["Library"]["distance"]
        ),
        (&json!(80), &json!("Matching"), &json!("Euclidean"))
    );
    let back = sandbox
        .run("convert dict.yaml --to list")
        .exits(0)
        .says("NoReject: true  # why")
        .stdout;
    let lines: Vec<_> = back.lines().collect();
    assert_eq!(
        lines[..3],
        [
            "- {MinimumRequiredVersion: 4.33.0}",
            "- aquavanjaram",
            "- {Architecture: gfx942, CUCount: 80}"
        ]
    );
    assert!(lines[3].ends_with("Device 0011]") && back.ends_with("- Euclidean\n# licence\n"));
    assert_eq!(
        sandbox
            .write("back.yaml", &back)
            .run("diff list.yaml back.yaml")
            .stdout,
        UNCHANGED
    );
}

fn as_dict(list: &str) -> String {
    let sandbox = sandbox();
    let run = sandbox
        .write("a.yaml", list)
        .run("convert a.yaml --to dict");
    run.exits(0).stdout
}

fn library(logic: &str) -> Vec<u8> {
    let sandbox = sandbox();
    sandbox
        .write("a.yaml", logic)
        .run("codegen a.yaml --out out --runtime 2024-10 --layout single")
        .exits(0);
    sandbox.bytes("out/TensileLibrary.dat")
}

/// Runs `line` on `a.yaml`, beside other logic in `b.yaml`. Both must stay as they are.
#[track_caller]
fn assert_refused(text: &str, line: &str, cause: &str) {
    let (sandbox, other) = (sandbox(), retuned("8, 8, 1, 8", "1.0"));
    sandbox.write("a.yaml", text).write("b.yaml", &other);
    let run = sandbox.run(&format!("{line} --in-place"));
    run.exits(1).says("a.yaml:").says(cause);
    assert_eq!(
        [sandbox.read("a.yaml"), sandbox.read("b.yaml")],
        [text, &other]
    );
}

#[test]
fn what_no_reader_sees_is_refused() {
    let (dict, second) = (as_dict(LOGIC), retuned("64, 64, 1, 64", "1.0"));
    let cases = [
        (format!("{LOGIC}{second}"), "dict", "a second logic file"),
        (
            format!("{dict}{}", as_dict(&second)),
            "list",
            "a second logic file",
        ),
        (format!("{LOGIC}---\n{second}"), "dict", "one document"),
        (format!("{LOGIC}- null\n- more\n"), "dict", "after the 13th"),
        (logic_with("DepthU: 8"), "dict", "`DepthU` is stated twice"),
        (
            format!("{dict}ExactLogic: []\n"),
            "list",
            "`ExactLogic` is stated twice",
        ),
        (logic_with("[1, 2]: 3"), "dict", "must be a name"),
    ];
    for (text, other_layout, cause) in cases {
        assert_refused(&text, "merge a.yaml b.yaml", cause);
        assert_refused(&text, "merge b.yaml a.yaml", cause);
        assert_refused(&text, &format!("convert a.yaml --to {other_layout}"), cause);
    }
}

#[test]
fn other_parts_stay_in_the_existing_file_and_are_refused_elsewhere() {
    let dict = as_dict(LOGIC);
    let explicit = as_dict(&edited(LOGIC, "GridBased", "Euclidean"));
    let explicit = edited(&explicit, "Euclidean", "GridBased");
    let cases = [
        (edited(LOGIC, "4.33.0", "4.33.0, Owner: mine"), "dict"),
        (
            edited(LOGIC, "- gfx942", "- {Architecture: gfx942, Owner: mine}"),
            "dict",
        ),
        (format!("{LOGIC}- mine\n"), "dict"),
        (format!("{dict}Owner: mine\n"), "list"),
        (format!("{dict}Library: {{distance: mine}}\n"), "list"),
        (format!("{explicit}  owner: mine\n"), "list"),
        (
            edited(&explicit, "ExactLogic: null", "ExactLogic: [mine]"),
            "list",
        ),
    ];
    for (text, other_layout) in cases {
        assert_refused(&text, "merge b.yaml a.yaml", "would be dropped");
        assert_refused(
            &text,
            &format!("convert a.yaml --to {other_layout}"),
            "no place",
        );
        let (sandbox, run) = merge(&text, &retuned("8, 8, 1, 8", "1.0"), "");
        run.exits(0).says("1 size added");
        assert!(sandbox.read("out.yaml").contains("mine"), "{text}");
    }
}

#[test]
fn rows_keep_their_repeats_further_items_and_comments() {
    let rows = "\
- - [[8, 8, 1, 8], [1, 5.0, mine], more]  # beside
  # above
  - [[8, 8, 1, 8], [1, 4.0]]
";
    let (start, end) = (
        LOGIC.find("- - - [128").unwrap(),
        LOGIC.find("- null").unwrap(),
    );
    let base = [&LOGIC[..start], rows, &LOGIC[end..]].concat();
    let (sandbox, run) = merge(&base, LOGIC, "");
    run.exits(0);
    let added = "  - [[128, 128, 1, 256], [0, 900.5]]\n";
    assert!(sandbox.read("out.yaml").contains(&format!("{rows}{added}")));
}

#[test]
fn every_line_end_gives_the_same_library() {
    let commented = logic_with("# above\n    WorkGroupMapping: 4 # beside");
    let new = retuned("8, 8, 1, 8", "1.0");
    let expected = merge(&commented, &new, "").0.read("out.yaml");
    assert!(expected.contains("    # above\n    WorkGroupMapping: 4  # beside\n"));
    for line_end in ["\r", "\r\n"] {
        let text = format!("{commented}# below\n").replace('\n', line_end);
        let merged = merge(&text, &new, "").0.read("out.yaml");
        assert_eq!(
            merged,
            format!("{expected}# below\n").replace('\n', line_end)
        );
        assert_eq!(library(&as_dict(&text)), library(&commented));
    }
}

#[test]
fn a_default_that_the_builder_lacks_is_not_passed_to_new_solutions() {
    let base = edited(
        &as_dict(LOGIC),
        "\nSolutions:",
        "\n  Novelty: 7\nSolutions:",
    );
    let (sandbox, run) = merge(&base, &retuned("8, 8, 1, 8", "1.0"), "");
    run.exits(0);
    let logic = dump(&sandbox, "out.yaml");
    let solutions = logic["Solutions"].as_array().unwrap();
    let layers = solutions.iter().chain([&logic["DefaultSolution"]]);
    let values: Vec<_> = layers.map(|layer| layer["Novelty"].as_i64()).collect();
    assert_eq!(values, [Some(7), Some(7), None, None]);
}

#[test]
fn support_parameters_merge_with_their_default_key_by_key() {
    let default = "\n  InternalSupportParams: {KernArgsVersion: 1}\nSolutions:";
    let dict = edited(&as_dict(LOGIC), "\nSolutions:", default);
    assert_ne!(library(&dict), library(LOGIC));
    let sandbox = sandbox();
    let list = sandbox
        .write("a.yaml", &dict)
        .run("convert a.yaml --to list");
    assert_eq!(library(&list.exits(0).stdout), library(&dict));

    let new = edited(&retuned("8, 8, 1, 8", "1.0"), "4096, 4096, 1", "16, 16, 1");
    let [into_dict, into_list] = [dict, sandbox.run("convert a.yaml --to list").stdout]
        .map(|base| merge(&base, &new, "").0.read("out.yaml"));
    assert_eq!(library(&into_dict), library(&into_list));
}

/// Every `GEMMSMITH_TEST_STRIDE`-th logic file of the corpus; a stride of 1 takes a minute more.
fn corpus_sample() -> Option<Sandbox> {
    let data = test_data()?;
    let stride =
        std::env::var("GEMMSMITH_TEST_STRIDE").map_or(12, |stride| stride.parse().unwrap());
    let (sandbox, logic) = (sandbox(), data.join("corpus/logic"));
    for file in files_below(&logic).iter().step_by(stride) {
        sandbox.write(
            sandbox
                .path("logic")
                .join(file.strip_prefix(&logic).unwrap()),
            fs::read(file).unwrap(),
        );
    }
    sandbox.copy_in(&data.join("corpus/custom-kernels"), "kernels");
    Some(sandbox)
}

fn built(sandbox: &Sandbox, logic: &str) -> Vec<Vec<u8>> {
    sandbox
        .run(&format!(
            "codegen {logic} --out {logic}-built --runtime 2024-10 --custom-kernels kernels"
        ))
        .exits(0);
    files_below(&sandbox.path(format!("{logic}-built")))
        .iter()
        .map(|file| fs::read(file).unwrap())
        .collect()
}

#[test]
fn real_logic_survives_conversion_repair_and_merging_with_itself() {
    let Some(sandbox) = corpus_sample() else {
        return;
    };
    let libraries = built(&sandbox, "logic");
    for (from, to) in [("logic", "dict"), ("dict", "list")] {
        sandbox
            .run(&format!("convert {from} --to {to} --out {to}"))
            .exits(0);
        assert_eq!(
            sandbox.run(&format!("diff logic {to}")).exits(0).stdout,
            UNCHANGED
        );
        assert!(built(&sandbox, to) == libraries);
    }

    sandbox
        .run("lint list --select type-mismatch --fix")
        .exits(0);
    let repaired = sandbox
        .run("diff logic list")
        .exits(0)
        .says("Type-only repairs")
        .says(UNCHANGED);
    assert_eq!(repaired.stdout.lines().count(), 2);

    sandbox.run("merge logic logic --out merged").exits(0);
    for file in sandbox
        .run("diff logic merged --format json")
        .exits(0)
        .json()["files"]
        .as_array()
        .unwrap()
    {
        let mut changes = file["changes"].as_object().unwrap().clone();
        changes.retain(|_, list| list.as_array().is_some_and(|list| !list.is_empty()));
        assert_eq!(
            changes.keys().collect::<Vec<_>>(),
            ["solutions_removed"],
            "{}",
            file["path"]
        );
    }
}
