//! `type-mismatch` on upstream's files, against an independent count of their types.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use gemmsmith_tests::{Sandbox, files_below, test_data};

use crate::sandbox;

fn census(data: &Path, scope: &str) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for line in fs::read_to_string(data.join("reference/census.tsv"))
        .unwrap()
        .lines()
        .filter(|line| line.starts_with(scope))
    {
        let columns: Vec<_> = line.split('\t').collect();
        *counts.entry(columns[1].to_owned()).or_default() += columns[10].parse::<usize>().unwrap();
    }
    counts.retain(|_, count| *count > 0);
    counts
}

fn findings_by_key(sandbox: &Sandbox) -> BTreeMap<String, usize> {
    let mut lint = sandbox
        .gemmsmith()
        .args(["lint", "--select", "type-mismatch", "--format", "concise"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut counts = BTreeMap::new();
    for line in BufReader::new(lint.stdout.take().unwrap()).lines() {
        *counts
            .entry(line.unwrap().split('`').nth(1).unwrap().to_owned())
            .or_default() += 1;
    }
    assert_eq!(
        lint.wait().unwrap().code(),
        Some(i32::from(!counts.is_empty()))
    );
    counts
}

/// Counts the lines that differ, each of which may differ in one converted value alone.
fn count_conversions(old: &str, new: &str) -> usize {
    let conversions = [
        ("0", "false"),
        ("1", "true"),
        ("false", "0"),
        ("true", "1"),
        ("1", "1.0"),
    ];
    assert_eq!(old.split('\n').count(), new.split('\n').count());
    let changed = old
        .split('\n')
        .zip(new.split('\n'))
        .filter(|(old, new)| old != new);
    let check = |(old, new): &(&str, &str)| {
        let is_explained = |(from, to): &(&str, &str)| {
            old.split_once(':').is_some_and(|(key, value)| {
                format!("{key}:{}", value.replacen(from, to, 1)) == *new
            })
        };
        assert!(
            conversions.iter().any(is_explained),
            "{old:?} became {new:?}"
        );
    };
    changed.inspect(check).count()
}

fn assert_found_and_fixed(folder: &str, scope: &str, total: usize) {
    let Some(data) = test_data() else { return };
    let (sandbox, source) = (sandbox(), data.join("corpus").join(folder));
    sandbox.copy_in(&source, ".");
    let expected = census(&data, scope);
    assert_eq!(expected.values().sum::<usize>(), total);
    assert_eq!(findings_by_key(&sandbox), expected);

    sandbox.run("lint --select type-mismatch --fix").exits(0);
    let converted = |old: &Path| {
        count_conversions(
            &fs::read_to_string(old).unwrap(),
            &sandbox.read(old.strip_prefix(&source).unwrap()),
        )
    };
    assert_eq!(
        files_below(&source)
            .iter()
            .map(|old| converted(old))
            .sum::<usize>(),
        total
    );
    assert!(
        !sandbox
            .run("lint --select type-mismatch --fix")
            .exits(0)
            .stderr
            .contains("fixed")
    );
    assert_eq!(findings_by_key(&sandbox), BTreeMap::new());
}

#[test]
fn the_logic_has_the_mismatches_of_the_census() {
    assert_found_and_fixed("logic", "logic.", 619_237);
}

#[test]
fn the_kernels_have_the_mismatches_of_the_census() {
    assert_found_and_fixed("custom-kernels", "kernel.", 113);
}

#[test]
fn configs_are_repaired_whole_and_other_yaml_is_read() {
    let Some(data) = test_data() else { return };
    let sandbox = sandbox();
    sandbox
        .copy_in(&data.join("corpus/configs"), "configs")
        .copy_in(&data.join("corpus/other-yaml"), "other");
    sandbox.run("lint --select type-mismatch").exits(1);
    sandbox
        .run("lint --select type-mismatch --fix")
        .exits(0)
        .says("Checked 120 files");
}
