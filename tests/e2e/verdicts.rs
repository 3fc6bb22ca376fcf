//! `lint` beside the real hipBLASLt 7.1.1, on one changed field at a time.
//!
//! The table holds what that runtime did with the library that is built here, for a problem that its
//! first solution takes. A place is a JSON pointer.

use serde_json::Value;

use crate::rules_installations::{CHILD, MASTER, built};

const TABLE: &str = include_str!("../fixtures/verdicts_rocm_7_1.tsv");

fn changed(mut root: Value, place: &str, value: &str) -> Value {
    if value == "absent" {
        let (parent, key) = place.rsplit_once('/').unwrap();
        let parent = root.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        parent.shift_remove(key).unwrap();
    } else {
        *root.pointer_mut(place).unwrap() = serde_json::from_str(value).unwrap();
    }
    root
}

#[test]
fn every_verdict_is_the_runtime_s() {
    let sandbox = built("rocm-7.1");
    let rows = TABLE.lines().skip(1);
    let rows: Vec<Vec<_>> = rows.map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 210);
    for (number, row) in rows.iter().enumerate() {
        let name = if row[0] == "master" { MASTER } else { CHILD };
        let sound = rmp_serde::from_slice(&sandbox.bytes(format!("out/{name}"))).unwrap();
        let bytes = rmp_serde::to_vec(&changed(sound, row[1], row[2])).unwrap();
        sandbox.copy_in(&sandbox.path("out"), &format!("cases/{number}"));
        sandbox.write(format!("cases/{number}/{name}"), bytes);
    }
    for runtime in ["", "--runtime rocm-7.1"] {
        let found = sandbox
            .run(&format!("lint cases --format json {runtime}"))
            .json();
        let mut errors = vec![Vec::new(); rows.len()];
        for finding in found.as_array().unwrap() {
            let folder = finding["path"].as_str().unwrap().split(['/', '\\']).nth(1);
            if finding["severity"] == "error" {
                let number: usize = folder.unwrap().parse().unwrap();
                errors[number].push(finding["message"].as_str().unwrap());
            }
        }
        for (row, errors) in rows.iter().zip(errors) {
            let verdict = row[3];
            assert_eq!(
                errors.is_empty(),
                verdict == "no error",
                "{row:?}: {errors:?}"
            );
            assert!(
                errors.iter().all(|each| each.contains(verdict)),
                "{row:?}: {errors:?}"
            );
        }
    }
}
