//! `inspect` and `diff` on all that an installed folder can hold.

use gemmsmith_tests::Sandbox;
use serde_json::{Value, json};

use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

const MASTER: &str = "TensileLibrary_lazy_gfx942.dat";
const CHILD: &str = "TensileLibrary_HH_HH_Type_HH_HPA_Contraction_l_Alik_Bljk_Cijk_Dijk_gfx942.dat";

/// One library in the folders `old` and `new`.
fn twice() -> Sandbox {
    let sandbox = sandbox();
    let other = edited(LOGIC, "TransposeB: false", "TransposeB: true");
    sandbox
        .write("logic/a.yaml", LOGIC)
        .write("logic/b.yaml", other);
    sandbox
        .run("codegen logic --out old --runtime 2024-10")
        .exits(0);
    sandbox.copy_in(&sandbox.path("old"), "new");
    sandbox
}

fn decoded(sandbox: &Sandbox, name: &str) -> Value {
    rmp_serde::from_slice(&sandbox.bytes(format!("old/{name}"))).unwrap()
}

fn write_new(sandbox: &Sandbox, name: &str, root: &Value) {
    sandbox.write(format!("new/{name}"), rmp_serde::to_vec(root).unwrap());
}

/// A JSON pointer to each map of a file but those whose keys are data.
fn records(value: &Value, pointer: &str, found: &mut Vec<String>) {
    if let Value::Object(entries) = value {
        if !pointer.ends_with("/map") {
            found.push(pointer.to_owned());
        }
        for (key, inner) in entries {
            records(inner, &format!("{pointer}/{key}"), found);
        }
    }
    // One item with an index and one without stand for a long list of predicates.
    for (position, inner) in value.as_array().into_iter().flatten().enumerate().take(2) {
        records(inner, &format!("{pointer}/{position}"), found);
    }
}

#[test]
fn a_key_that_the_model_lacks_is_shown_wherever_it_is() {
    let sandbox = twice();
    for name in [MASTER, CHILD] {
        let sound = decoded(&sandbox, name);
        let mut pointers = Vec::new();
        records(&sound, "", &mut pointers);
        assert!(pointers.len() > 15);
        let mut changed = sound.clone();
        for (number, pointer) in pointers.iter().enumerate() {
            changed.pointer_mut(pointer).unwrap()[format!("novel{number}x")] = json!(true);
        }
        write_new(&sandbox, name, &changed);
        for file in ["", MASTER] {
            let line = format!("diff old/{file} new/{file} --exit-code --format json");
            let report = sandbox.run(&line).exits(1).stdout;
            for (number, pointer) in pointers.iter().enumerate() {
                assert!(
                    report.contains(&format!("novel{number}x")),
                    "{name}{pointer}"
                );
            }
        }
        let all = sandbox.run(&format!("inspect new/{name} --all --format json"));
        assert_eq!(all.json(), changed);
        write_new(&sandbox, name, &sound);
    }
}

#[test]
fn one_unknown_value_or_one_type_is_a_change_of_behaviour() {
    let sandbox = twice();
    let table = "/library/rows/0/library";
    for (record, key, value, line) in [
        ("", "novel", json!(3), "~ file.novel at [gfx942 / "),
        (
            "/solutions/1/sizeMapping",
            "novel",
            json!(3),
            "sizeMapping.novel: absent -> 3",
        ),
        (
            "/solutions/1",
            "debugKernel",
            json!(0),
            "debugKernel: false -> 0",
        ),
        (
            table,
            "distance",
            json!("Ratio"),
            r#"]: "GridBased" -> "Ratio""#,
        ),
        (
            &format!("{table}/table/0"),
            "novel",
            json!(3),
            "~ size.[128, 128, 1, 256] at [",
        ),
    ] {
        let mut child = decoded(&sandbox, CHILD);
        child.pointer_mut(record).unwrap()[key] = value;
        write_new(&sandbox, CHILD, &child);
        let run = sandbox.run(&format!("diff old/{MASTER} new/{MASTER} --exit-code"));
        run.exits(1).says(line);
    }
}

#[test]
fn children_with_equal_bytes_are_not_decoded() {
    let sandbox = twice();
    let line = format!("diff old/{MASTER} new/{MASTER}");
    sandbox.write(format!("old/{CHILD}"), b"\xc1");
    sandbox.run(&line).exits(1).says("not msgpack");
    sandbox.write(format!("new/{CHILD}"), b"\xc1");
    sandbox.run(&line).exits(0).says("no behaviour changed");
    std::fs::remove_file(sandbox.path(format!("new/{CHILD}"))).unwrap();
    sandbox.run(&line).exits(1).says("lazy child");
}

#[test]
fn a_master_in_a_revision_has_its_children_there() {
    let sandbox = twice();
    for line in ["init", "add new", "commit -m built"] {
        sandbox.git(line).exits(0);
    }
    let mut child = decoded(&sandbox, CHILD);
    child["solutions"][0]["debugKernel"] = json!(true);
    write_new(&sandbox, CHILD, &child);
    let run = sandbox.run(&format!("diff HEAD new/{MASTER}"));
    run.exits(0).says("debugKernel: false -> true");
}

#[test]
fn a_lazy_library_is_compared_with_one_of_another_layout() {
    let sandbox = twice();
    sandbox
        .run("codegen logic --out whole --runtime 2024-10 --layout separate")
        .exits(0);
    let line = format!("diff old/{MASTER} whole/TensileLibrary_gfx942.dat --format json");
    let report = sandbox.run(&line).exits(0).json();
    let changes = &report["files"][0]["changes"];
    assert_eq!(changes["header"].as_array().unwrap().len(), 2);
    for list in [
        "solutions_added",
        "solutions_removed",
        "sizes_added",
        "sizes_removed",
    ] {
        assert_eq!(changes[list], json!([]));
    }
}

#[test]
fn the_other_files_of_a_package_are_read_too() {
    const OPERATIONS: &str = "hipblasltExtOpLibrary.dat";
    const MAPPING: &str = "TensileLiteLibrary_lazy_Mapping.dat";
    let sandbox = twice();
    let operations = |threads: u32| json!({ "gfx942": { "AMax": [{ "threads": threads }] } });
    write_new(&sandbox, OPERATIONS, &operations(64));
    sandbox.write(format!("old/{MAPPING}"), b"\x81\x00\xa1a");
    sandbox.write(format!("new/{MAPPING}"), b"\x82\x00\xa1a\x09\xa1b");
    sandbox
        .run("diff old new")
        .exits(0)
        .says("hipblasltExtOpLibrary.dat: added, with 1 key");
    sandbox.write(
        format!("old/{OPERATIONS}"),
        rmp_serde::to_vec(&operations(32)).unwrap(),
    );
    let run = sandbox.run("diff old new --exit-code").exits(1);
    run.says("~ gfx942.AMax[0].threads: 32 -> 64")
        .says("1 file changed");
    let run = sandbox.run(&format!("diff old/{MAPPING} new/{MAPPING}"));
    run.exits(0).says(r#"~ 9: absent -> "b""#);

    let inspect = |rest: &str| sandbox.run(&format!("inspect new/{rest}"));
    inspect(MAPPING).exits(0).says("mapping\nEntries        2");
    inspect(OPERATIONS).exits(0).says("other data");
    let all = inspect(&format!("{MAPPING} --all --format json"));
    assert_eq!(all.json(), json!({ "0": "a", "9": "b" }));
    sandbox.write("new/a.co", b"CCOB\x02\x00\xff");
    inspect("a.co")
        .exits(1)
        .says("this is a compressed bundle of code objects");
}
