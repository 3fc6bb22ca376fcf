//! What the rules find in upstream's files of October 2024, apart from wrong types.

use gemmsmith_tests::{Run, test_data};

use crate::sandbox;

#[test]
fn the_corpus_has_its_known_faults_and_no_others() {
    let Some(data) = test_data() else { return };
    let arguments = [
        "lint",
        "--check-all",
        "--ignore",
        "type-mismatch",
        "--statistics",
        "--format",
        "json",
    ];
    let rows = Run::of(
        sandbox()
            .gemmsmith()
            .args(arguments)
            .arg(data.join("corpus")),
    )
    .exits(1)
    .json();
    let describe = |row: &serde_json::Value| {
        format!(
            "{} {}: {} in {}\n",
            row["severity"], row["rule"], row["count"], row["files"]
        )
        .replace('"', "")
    };
    let expected = "\
error sibling-devices: 8 in 8
error duplicate-key: 1 in 1
error misspelt-key: 1 in 1
error xcc-mapping: 1 in 1
warning isa-mismatch: 1083 in 118
warning kernel-args-version: 341 in 341
warning repeated-solution: 340 in 30
warning kernel-name-clash: 182 in 25
warning unknown-key: 178 in 102
warning kernel-descriptor: 144 in 144
warning repeated-name: 89 in 23
warning unused-solution: 63 in 7
warning exact-only: 52 in 52
warning bias-workspace: 39 in 33
warning repeated-parameter: 21 in 7
warning solution-index: 14 in 9
warning tiny-tile: 14 in 9
warning misspelt-key: 13 in 3
warning duplicate-key: 12 in 12
warning library-type-folder: 12 in 12
warning value-out-of-range: 10 in 4
warning cu-count-folder: 8 in 8
warning problem-type-copy: 8 in 1
warning file-name: 6 in 6
warning schedule-name: 1 in 1
";
    assert_eq!(
        rows.as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect::<String>(),
        expected
    );
}
