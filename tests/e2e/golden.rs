//! Libraries against those that upstream's builder wrote, before and after `lint --fix`.

use std::fs;
use std::path::Path;

use gemmsmith_tests::{Run, files_below, test_data};
use sha2::{Digest, Sha256};

use crate::sandbox;

/// Lines as `sha256sum` prints them.
fn digests(folder: &Path) -> Vec<String> {
    let line = |file: &Path| {
        format!(
            "{:x}  {}",
            Sha256::digest(fs::read(file).unwrap()),
            file.file_name().unwrap().display()
        )
    };
    let mut lines: Vec<_> = files_below(folder).iter().map(|file| line(file)).collect();
    lines.sort();
    lines
}

fn assert_builds(logic: &Path, kernels: &Path, flags: &str, expected: &[String]) {
    let sandbox = sandbox();
    sandbox.copy_in(logic, "logic");
    sandbox.copy_in(kernels, "kernels");
    let build = |out: &str, jobs: u32| -> Run {
        let run = sandbox.run(&format!(
            "codegen logic --out {out} {flags} --custom-kernels kernels --jobs {jobs}"
        ));
        let run = run.exits(0);
        assert_eq!(
            digests(&sandbox.path(out)),
            expected,
            "{} {out}",
            logic.display()
        );
        run
    };
    build("before", 1);
    sandbox
        .run("lint logic kernels --fix --select type-mismatch")
        .exits(0);
    build("after", 4).says("Converted 0 values");
}

#[test]
fn every_golden_case_is_matched_byte_for_byte() {
    assert_cases("golden", "2024-10", 17);
}

#[test]
fn every_golden_case_of_rocm_6_4_is_matched_byte_for_byte() {
    assert_cases("golden-6.4", "rocm-6.4", 4);
}

#[test]
fn every_golden_case_of_rocblas_is_matched_byte_for_byte() {
    assert_cases("golden-rocblas", "rocblas", 3);
}

fn assert_cases(folder: &str, runtime: &str, least: usize) {
    let Some(data) = test_data() else { return };
    let mut descriptions = files_below(&data.join(folder));
    descriptions.retain(|file| file.ends_with("case.txt"));
    assert!(descriptions.len() >= least);
    for description in descriptions {
        let case = description.parent().unwrap();
        let text = fs::read_to_string(&description).unwrap();
        let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
        let layout = value("mode\t").unwrap();
        let architectures = value("architectures\t").unwrap_or("all");
        // One case names kernels that only the corpus has.
        let kernels = Some(case.join("custom-kernels"))
            .filter(|own| own.is_dir())
            .unwrap_or(data.join("corpus/custom-kernels"));
        assert_builds(
            &case.join("logic"),
            &kernels,
            &format!("--runtime {runtime} --layout {layout} --architecture {architectures}"),
            &digests(&case.join("expected")),
        );
    }
}

#[test]
fn a_whole_architecture_is_matched_byte_for_byte() {
    let Some(data) = test_data() else { return };
    let listing = fs::read_to_string(data.join("golden/gfx1201-folder.sha256")).unwrap();
    let mut expected: Vec<_> = listing.lines().map(str::to_owned).collect();
    expected.sort();
    assert_builds(
        &data.join("corpus/logic/gfx1201"),
        &data.join("corpus/custom-kernels"),
        "--runtime 2024-10",
        &expected,
    );
}
