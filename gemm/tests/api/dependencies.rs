//! What a program that wants only the CPU kernels has to build.

use std::collections::BTreeSet;
use std::process::Command;

#[test]
fn without_default_features_there_are_twenty_packages_at_most() {
    let output = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["tree", "--offline", "--package", env!("CARGO_PKG_NAME")])
        .args("--no-default-features --edges normal,build --prefix none".split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let tree = String::from_utf8(output.stdout).unwrap();
    let packages: BTreeSet<_> = tree
        .lines()
        .map(|line| line.trim_end_matches(" (*)"))
        .collect();
    assert!(
        tree.contains("gemmsmith-gemm-cpu") && packages.len() <= 20,
        "{packages:#?}"
    );
}
