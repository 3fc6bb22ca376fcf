//! `inspect` and `diff` on all that an installed folder can hold.

use gemmsmith_tests::Sandbox;
use gemmsmith_tests::code_object::{bundle, elf};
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
fn a_damaged_file_does_not_hide_what_else_changed_in_a_folder() {
    let sandbox = twice();
    sandbox.write(format!("new/{MASTER}"), b"\x82\xa9solutions");
    let run = sandbox.run("diff old new --format json").exits(1);
    assert_eq!(run.json()["behaviour_changed"], true);
    assert_eq!(run.json()["errors"].as_array().unwrap().len(), 1);
    std::fs::remove_file(sandbox.path(format!("new/{CHILD}"))).unwrap();
    let run = sandbox.run("diff old new").exits(1).says("ends early");
    run.says(&format!("{CHILD}: removed"))
        .says("1 file could not be compared; of the others, 1 changed");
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

#[test]
fn a_folder_is_summed_up_with_every_kind_of_file() {
    let sandbox = twice();
    let image = elf(&[("a", 1), ("b", 2)]);
    let code_object = CHILD.replace(".dat", ".co");
    sandbox
        .write(format!("new/{code_object}"), bundle(&[("gfx942", image)]))
        .write("new/TensileLiteLibrary_lazy_Mapping.dat", b"\x81\x00\xa1a")
        .write("new/hipblasltExtOpLibrary.dat", b"\x80")
        .write("new/script.co", "x = 1")
        .write("new/TensileManifest.txt", "");
    let inspect = |rest: &str| sandbox.run(&format!("inspect {rest} --format json"));
    let folder = inspect("new").exits(0).json();
    let master = inspect(&format!("new/{MASTER}")).json();
    for key in ["solutions", "hardware", "problem_types", "tiles", "tables"] {
        assert_eq!(folder[key], master[key], "{key}");
    }
    let chip = &folder["architectures"][0];
    assert_eq!(
        json!([chip["name"], chip["files"], chip["kernels"]]),
        json!(["gfx942", 4, 2])
    );
    let mut run = sandbox.run("inspect new").exits(0);
    for kind in [
        "code object: 1",
        "library: 3",
        "mapping: 1",
        "other data: 1",
        "other file: 2",
    ] {
        run = run.says(kind);
    }
    let solution = &inspect("new --solution 0").json()[0];
    assert!(
        sandbox
            .path("new")
            .join(solution["file"].as_str().unwrap())
            .exists()
    );
    let all = inspect(&format!("new/{code_object} --all")).json();
    assert_eq!(all["images"][0]["kernels"], json!(["a", "b"]));

    sandbox
        .run("inspect new --all")
        .exits(2)
        .says("not a folder");
    sandbox.write(format!("new/{code_object}"), b"");
    sandbox
        .run("inspect new")
        .exits(1)
        .says(&code_object)
        .says("library: 3");
}

#[test]
fn code_objects_are_compared_kernel_by_kernel() {
    let sandbox = twice();
    sandbox.write("old/a.co", elf(&[("gone", 1), ("kept", 2), ("tuned", 3)]));
    let moved = elf(&[("tuned", 3), ("kept", 2), ("gone", 1)]);
    sandbox.write("new/a.co", bundle(&[("gfx942", moved)]));
    sandbox.run("diff old new --exit-code").exits(0);
    sandbox.write("new/a.co", elf(&[("kept", 2), ("tuned", 4), ("fresh", 1)]));
    sandbox.write("new/b.hsaco", elf(&[("other", 1)]));
    sandbox
        .run("diff old new --exit-code")
        .exits(1)
        .says("1 kernel added\n    + fresh\n  1 kernel removed\n    - gone\n  1 kernel changed\n    ~ tuned\n")
        .says("b.hsaco: added, with 1 kernel");
}

#[test]
fn between_folders_a_mapping_counts_by_the_files_that_it_leads_to() {
    let sandbox = twice();
    let stem = CHILD.strip_suffix(".dat").unwrap();
    let write = |side: &str, mapping: Value| {
        let name = format!("{side}/TensileLiteLibrary_lazy_Mapping.dat");
        sandbox.write(name, rmp_serde::to_vec(&mapping).unwrap());
    };
    write("old", json!({ "0": stem }));
    sandbox
        .run("diff old new --exit-code")
        .exits(1)
        .says("Mapping.dat: removed");
    write("new", json!({ "7": stem }));
    sandbox.run("diff old new --exit-code").exits(0);
    write("new", json!({}));
    sandbox
        .run("diff old new --exit-code")
        .exits(1)
        .says(r#""mapped" -> absent"#);
}
