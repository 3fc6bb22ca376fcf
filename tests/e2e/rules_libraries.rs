//! The rules on built libraries. Each passes on a fresh build, and fails once that is damaged.

use std::path::PathBuf;

use gemmsmith_tests::{Sandbox, files_below};

use crate::fixtures::{LOGIC, edited};
use crate::rules_examples::findings;
use crate::sandbox;

/// A clean lazy library of two problem types, with bf16 and with f16 inputs.
fn built(runtime: &str) -> Sandbox {
    let sandbox = sandbox();
    let bf16 = edited(
        &edited(LOGIC, "  DataType: 4", "  DataType: 7"),
        "DestDataType: 4",
        "DestDataType: 7",
    );
    sandbox
        .write("logic/a.yaml", LOGIC)
        .write("logic/b.yaml", bf16);
    sandbox
        .run(&format!("codegen logic --out out --runtime {runtime}"))
        .exits(0);
    sandbox
        .run("lint out")
        .exits(0)
        .says("0 errors and 0 warnings");
    sandbox
}

fn file(sandbox: &Sandbox, part_of_name: &str) -> PathBuf {
    let is_named = |path: &PathBuf| {
        path.file_name()
            .unwrap()
            .to_string_lossy()
            .contains(part_of_name)
    };
    files_below(&sandbox.path("out"))
        .into_iter()
        .find(is_named)
        .unwrap()
}

/// Replaces every `old` in a file, which must have one.
fn damage(sandbox: &Sandbox, part_of_name: &str, old: &[u8], new: &[u8]) {
    let path = file(sandbox, part_of_name);
    let mut bytes = sandbox.bytes(&path);
    let places: Vec<_> = (0..bytes.len())
        .filter(|&at| bytes[at..].starts_with(old))
        .collect();
    assert!(
        !places.is_empty(),
        "{} has no {}",
        path.display(),
        old.escape_ascii()
    );
    places
        .into_iter()
        .for_each(|at| bytes[at..at + old.len()].copy_from_slice(new));
    sandbox.write(path, bytes);
}

#[test]
fn a_wrong_type_is_named_with_its_field_and_what_the_runtime_does() {
    let sandbox = built("2024-10");
    damage(
        &sandbox,
        "_HH_",
        b"globalSplitUCoalesced\xc2",
        b"globalSplitUCoalesced\x00",
    );
    assert_eq!(findings(&sandbox, "out"), ["error dat-wrong-type"]);
    sandbox
        .run("lint out")
        .exits(1)
        .says(".solutions[0].sizeMapping.globalSplitUCoalesced")
        .says("std::bad_cast");
    // A master that is checked alone answers for its lazy files.
    assert_eq!(
        findings(&sandbox, "out/TensileLibrary_lazy_gfx942.dat"),
        ["error dat-missing-child"]
    );
}

#[test]
fn damage_inside_a_file_is_found() {
    let cases: [(&str, &[u8], &[u8], &str); 5] = [
        ("lazy", b"\xa6gfx942", b"\xa6gfx9x2", "error dat-schema"),
        ("_HH_", b"kernelName", b"kernelNome", "error dat-schema"),
        (
            "_HH_",
            b"\xa5index\x01\xa6ideals",
            b"\xa5index\x09\xa6ideals",
            "error dat-index",
        ),
        (
            "_BB_",
            b"\xa5index\x02",
            b"\xa5index\x00",
            "error dat-index",
        ),
        (
            "lazy",
            b"_BB_BB_Type_BB_",
            b"_HH_HH_Type_HH_",
            "warning dat-shared-place",
        ),
    ];
    for (name, old, new, expected) in cases {
        let sandbox = built("2024-10");
        damage(&sandbox, name, old, new);
        let found = findings(&sandbox, "out");
        assert!(
            found.contains(&expected.to_owned()),
            "{}: {found:?}",
            old.escape_ascii()
        );
    }
}

#[test]
fn a_cut_or_absent_file_is_found() {
    let sandbox = built("2024-10");
    std::fs::remove_file(file(&sandbox, "_BB_")).unwrap();
    assert_eq!(findings(&sandbox, "out"), ["error dat-missing-child"]);
    let master = sandbox.bytes(file(&sandbox, "lazy"));
    sandbox.write(file(&sandbox, "lazy"), &master[..master.len() / 2]);
    assert_eq!(findings(&sandbox, "out"), ["error dat-unreadable"]);
}

#[test]
fn a_library_of_2026_needs_its_mapping_and_no_stale_twin() {
    let (sandbox, old) = (built("2026"), built("2024-10"));
    let master = file(&sandbox, "TensileLibrary_lazy");
    std::fs::remove_file(file(&sandbox, "Mapping")).unwrap();
    assert_eq!(findings(&sandbox, "out"), ["error dat-mapping"]);
    sandbox.write(master.with_extension(""), old.bytes(file(&old, "lazy")));
    assert_eq!(
        findings(&sandbox, "--select dat-stale-twin out"),
        ["error dat-stale-twin"]
    );
}

#[test]
fn a_mapping_that_is_checked_alone_is_held_to_the_files_that_it_names() {
    let sandbox = built("2026");
    let mapping = file(&sandbox, "Mapping");
    let stem = file(&sandbox, "_BB_").with_extension("").with_extension("");
    let stem = stem.file_name().unwrap().as_encoded_bytes();
    // One entry, which sends every index to this file.
    let wrong = [b"\x81\x00\xd9", &[stem.len() as u8][..], stem].concat();
    std::fs::remove_file(&mapping).unwrap();
    let plain = mapping.with_extension("");
    sandbox.write(&plain, wrong);
    assert_eq!(
        findings(&sandbox, plain.to_str().unwrap()),
        ["error dat-mapping"]
    );
}

#[test]
fn packages_of_different_architectures_must_agree_on_the_files_that_they_share() {
    let sandbox = built("2024-10");
    let [first, second] = ["_BB_", "_HH_"].map(|name| sandbox.bytes(file(&sandbox, name)));
    sandbox
        .write("other/a.yaml", LOGIC.replace("gfx942", "gfx90a"))
        .run("codegen other --out gfx90a/out --runtime 2024-10")
        .exits(0);
    for (shared, expected) in [(&first, None), (&second, Some("error dat-package-clash"))] {
        sandbox
            .write("out/TensileLibrary_fallback.dat", &first)
            .write("gfx90a/out/TensileLibrary_fallback.dat", shared);
        assert_eq!(findings(&sandbox, "out gfx90a"), Vec::from_iter(expected));
    }
}

#[test]
fn indices_follow_the_order_of_the_paths_whatever_the_threads() {
    let sandbox = built("2024-10");
    let build = |jobs: u32| {
        sandbox
            .run(&format!(
                "codegen logic --out out --runtime 2024-10 --jobs {jobs}"
            ))
            .exits(0);
        sandbox.bytes(file(&sandbox, "_HH_"))
    };
    let first = build(1);
    assert!(build(8) == first);
    std::fs::rename(sandbox.path("logic/a.yaml"), sandbox.path("logic/c.yaml")).unwrap();
    assert!(build(1) != first);
}

#[test]
fn the_chosen_runtime_decides_which_keys_are_required() {
    let sandbox = built("2024-10");
    sandbox.run("lint out --runtime 2024-10").exits(0);
    sandbox
        .run("lint out --runtime 2026 --format concise")
        .exits(1)
        .says("taskPredicate");
}

#[test]
fn other_data_that_is_called_dat_is_left_alone() {
    sandbox()
        .write("weights.dat", "0.5 0.25\n")
        .run("lint")
        .exits(0)
        .says("0 errors and 0 warnings");
}

#[test]
fn a_library_of_classic_tensile_is_told_by_its_content() {
    let master = |predicates: serde_json::Value, index: i32| {
        let library = serde_json::json!({ "solutions": [], "library": { "type": "Problem", "rows": [{
            "predicate": { "type": "And", "value": predicates },
            "library": { "type": "Single", "index": index },
        }]}});
        let sandbox = sandbox();
        sandbox.write(
            "anywhere/TensileLibrary.dat",
            rmp_serde::to_vec_named(&library).unwrap(),
        );
        let found = sandbox.run("lint anywhere --format json").json();
        let rules = found.as_array().unwrap().iter();
        rules
            .map(|finding| finding["rule"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let types =
        serde_json::json!({ "type": "TypesEqual", "value": ["Half", "Half", "Half", "Half"] });
    let rounding = serde_json::json!({ "type": "StochasticRounding", "value": false });
    let bias = serde_json::json!({ "type": "UseBias", "value": 0 });
    assert_eq!(master(serde_json::json!([types, rounding]), -1), [""; 0]);
    assert_eq!(
        master(serde_json::json!([types, rounding]), 7),
        ["dat-index"]
    );
    assert!(
        master(serde_json::json!([types, rounding, bias]), -1).contains(&"dat-schema".to_owned())
    );
}
