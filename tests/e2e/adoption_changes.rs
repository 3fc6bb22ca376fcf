//! Runs on a few files that still see the others.

use gemmsmith_tests::Sandbox;

use crate::rules_examples::{findings, kernel, logic, logic_with_solution, with_own_size};
use crate::sandbox;

const NONE: [&str; 0] = [];
const EXACT: &str = "gfx942/Equality/a.yaml";
const GRID: &str = "gfx942/GridBased/a.yaml";

fn exact(devices: &str) -> String {
    logic(&format!(
        "DeviceNames: [{devices}]\nLibraryType: Equality\n"
    ))
}

/// One commit, with an old fault in a file that no test changes.
fn repository() -> Sandbox {
    let sandbox = sandbox();
    sandbox
        .write(EXACT, exact("Device 74a1"))
        .write(GRID, logic_with_solution("SourceSwap: 1\n"));
    sandbox.git("init -q -b main").exits(0);
    commit(&sandbox);
    sandbox
}

fn commit(sandbox: &Sandbox) {
    sandbox.git("add -A").exits(0);
    sandbox.git("commit -q -m change").exits(0);
}

#[test]
fn changed_takes_the_work_tree_and_new_files_since_a_revision() {
    let sandbox = repository();
    sandbox
        .run("lint --changed")
        .exits(0)
        .says("Checked 0 files");
    sandbox.git("checkout -q -b topic").exits(0);
    sandbox.write("committed.yaml", "a: 1\na: 2\n");
    commit(&sandbox);
    sandbox.write("é new.yaml", "a: 1\na: 1\n");
    assert_eq!(findings(&sandbox, "--changed"), ["warning duplicate-key"]);
    assert_eq!(
        findings(&sandbox, "--changed main"),
        ["error duplicate-key", "warning duplicate-key"]
    );
    assert_eq!(findings(&sandbox, "gfx942 --changed main"), NONE);
    sandbox
        .run("lint --changed nowhere")
        .exits(2)
        .says("`nowhere` names no commit");
    sandbox
        .run("lint --changed=--output=x")
        .exits(2)
        .says("names no commit");
}

#[test]
fn a_changed_file_is_compared_with_its_unchanged_siblings() {
    let sandbox = repository();
    sandbox.write(EXACT, exact("Device 74a0, Device 74a1"));
    for arguments in ["--changed", EXACT] {
        let run = sandbox.run(&format!("lint --format concise {arguments}"));
        run.exits(1)
            .says("gfx942/Equality/a.yaml:8:14: error[sibling-devices]")
            .says("Checked 1 file: 1 error and 0 warnings");
    }
}

#[test]
fn staged_sees_the_other_files_as_the_index_has_them() {
    let sandbox = repository();
    sandbox
        .write(EXACT, exact("Device 74a0"))
        .git("add -A")
        .exits(0);
    sandbox.write(GRID, logic("DeviceNames: [Device 74a0]\n"));
    assert_eq!(findings(&sandbox, "--staged"), ["error sibling-devices"]);
    sandbox.git("add -A").exits(0);
    assert_eq!(findings(&sandbox, "--staged"), NONE);
}

#[test]
fn a_kernel_name_clashes_with_one_in_an_unchanged_file() {
    let sandbox = repository();
    let pinned = |version| {
        logic_with_solution(&format!(
            "KernelNameMin: MT64\nInternalSupportParams: {{KernArgsVersion: {version}}}\n"
        ))
    };
    commit(sandbox.write("old.yaml", pinned(2)));
    sandbox.write("new.yaml", pinned(3)).git("add -A").exits(0);
    sandbox
        .run("lint --staged")
        .exits(1)
        .says("disagree on `KernArgsVersion`")
        .says("the other is in old.yaml");
}

#[test]
fn a_changed_or_deleted_kernel_is_checked_against_the_logic_that_names_it() {
    let sandbox = repository();
    let of_type = |letter| {
        kernel(&format!(
            "custom.config: {{InternalSupportParams: {{KernArgsVersion: 2}}, ProblemType: {{DataType: {letter}, ComputeDataType: s}}}}\n"
        ))
    };
    sandbox
        .write(
            "user.yaml",
            logic_with_solution("CustomKernelName: gemm\nSourceSwap: 1\n"),
        )
        .write("kernels/gemm.s", of_type("h"));
    commit(&sandbox);
    sandbox.write("kernels/gemm.s", of_type("b"));
    assert_eq!(
        findings(&sandbox, "--changed"),
        ["error kernel-problem-type"]
    );
    sandbox.git("rm -q -f kernels/gemm.s").exits(0);
    assert_eq!(findings(&sandbox, "--staged"), ["error missing-kernel"]);
}

#[test]
fn deleted_logic_is_missed_by_the_unchanged_logic_that_relied_on_it() {
    let sandbox = repository();
    let other_type = "ProblemType: {OperationType: GEMM, DataType: 0}\nLibraryType: Equality\n";
    commit(sandbox.write("gfx942/Equality/never_served.yaml", logic(other_type)));
    sandbox
        .git(&format!("mv {GRID} gfx942/GridBased/b.yaml"))
        .exits(0);
    assert_eq!(findings(&sandbox, "--staged --ignore type-mismatch"), NONE);
    sandbox.git("rm -q -f gfx942/GridBased/b.yaml").exits(0);
    for changes in ["--staged", "--changed"] {
        sandbox
            .run(&format!("lint --format concise {changes}"))
            .says("gfx942/Equality/a.yaml:9:14: warning[exact-only]")
            .says("0 errors and 1 warning");
    }
}

#[test]
fn deleting_the_logic_that_all_chips_fall_back_to_is_reported() {
    let sandbox = repository();
    let for_chip = |id| {
        logic(&format!(
            "ScheduleName: gfx950\nArchitectureName: gfx950\nDeviceNames: [Device {id}]\n"
        ))
    };
    sandbox
        .write("gfx950/gfx950/GridBased/a.yaml", for_chip("75a0"))
        .write("gfx950/gfx950_id75a3/GridBased/a.yaml", for_chip("75a3"));
    commit(&sandbox);
    sandbox.git("rm -q gfx950/gfx950/GridBased/a.yaml").exits(0);
    assert_eq!(findings(&sandbox, "--staged"), ["warning chip-coverage"]);
}

#[test]
fn a_kernel_is_only_missing_where_all_kernels_are_known() {
    let sandbox = sandbox();
    sandbox
        .write("a.yaml", logic_with_solution("CustomKernelName: other\n"))
        .write("boot.s", "_start:\n");
    assert_eq!(findings(&sandbox, "."), NONE);
    sandbox.write("kernels/gemm.s", kernel(""));
    assert_eq!(findings(&sandbox, "a.yaml kernels/gemm.s"), NONE);
    assert_eq!(
        findings(&sandbox, "a.yaml --custom-kernels kernels"),
        ["error missing-kernel"]
    );
}

#[test]
fn a_baseline_that_is_renewed_for_a_change_keeps_what_it_had_of_other_files() {
    let sandbox = repository();
    sandbox
        .write(
            "user.yaml",
            with_own_size(&logic_with_solution(
                "CustomKernelName: gemm\nSourceSwap: 1\n",
            )),
        )
        .write("kernels/gemm.s", kernel(""))
        .write("broken.yaml", "[\n")
        .run("lint --write-baseline b.json")
        .says("accepts 3 findings");
    commit(&sandbox);
    sandbox.git("rm -q kernels/gemm.s").exits(0);
    sandbox.write("broken.yaml", "[\n\n");
    for _ in 0..2 {
        sandbox
            .run("lint --changed --write-baseline b.json --select missing-kernel")
            .says("accepts 4 findings");
    }
}

#[test]
fn a_named_folder_has_its_tracked_files_checked_though_git_would_ignore_them() {
    let sandbox = repository();
    sandbox.write(".gitignore", "GridBased/\n");
    assert_eq!(findings(&sandbox, "gfx942"), ["error type-mismatch"]);
}

#[test]
fn a_link_to_a_folder_does_not_hide_the_folders_name() {
    let sandbox = sandbox();
    sandbox.write("gfx941/GridBased/a.yaml", logic(""));
    std::os::unix::fs::symlink("gfx941", sandbox.path("current")).unwrap();
    assert_eq!(findings(&sandbox, "."), ["error architecture-folder"]);
}

#[test]
fn siblings_are_compared_however_they_are_written_but_only_within_one_tree() {
    let sandbox = sandbox();
    let padding = "# a long solution\n".repeat(1000);
    let solutions_first = format!(
        "Solutions:\n- DepthU: 32\n{padding}{}",
        logic("").replace("Solutions: [{DepthU: 32}]\n", "")
    );
    sandbox
        .write(format!("a/Logic/{EXACT}"), exact("Device 74a0"))
        .write("a/Logic/gfx942/GridBased/a.yml", solutions_first);
    assert_eq!(
        findings(&sandbox, &format!("a/Logic/{EXACT}")),
        ["error sibling-devices"]
    );
    std::fs::create_dir_all(sandbox.path("b/Logic/gfx942")).unwrap();
    std::fs::rename(
        sandbox.path("a/Logic/gfx942/GridBased"),
        sandbox.path("b/Logic/gfx942/GridBased"),
    )
    .unwrap();
    assert_eq!(findings(&sandbox, "."), ["warning exact-only"]);
}

#[test]
fn annotations_name_a_file_from_the_top_of_the_workspace() {
    let sandbox = repository();
    let mut lint = sandbox.gemmsmith();
    lint.args(["lint", "--format=github", "."])
        .current_dir(sandbox.path("gfx942"))
        .env("GITHUB_WORKSPACE", sandbox.path(""));
    gemmsmith_tests::Run::of(&mut lint).says(&format!("::error file={GRID},"));
}

#[test]
fn a_link_leads_into_a_folder_that_git_ignores() {
    let sandbox = repository();
    sandbox
        .write(".gitignore", "build/\n")
        .write("build/logic/a.yaml", "[\n");
    std::os::unix::fs::symlink("build/logic", sandbox.path("logic")).unwrap();
    assert_eq!(
        findings(&sandbox, "--select yaml-syntax ."),
        ["error yaml-syntax"]
    );
}

#[test]
fn a_folder_of_kernels_may_hold_links_to_them() {
    let sandbox = repository();
    sandbox
        .write("sources/gemm.s", kernel(""))
        .write("kernels/README", "");
    std::os::unix::fs::symlink("../sources/gemm.s", sandbox.path("kernels/gemm.s")).unwrap();
    commit(&sandbox);
    sandbox
        .write(
            "user.yaml",
            with_own_size(&logic_with_solution("CustomKernelName: gemm\n")),
        )
        .git("add -A")
        .exits(0);
    assert_eq!(
        findings(&sandbox, "--staged --custom-kernels kernels"),
        NONE
    );
}

#[test]
fn logic_from_outside_is_compared_with_the_only_tree() {
    let sandbox = sandbox();
    sandbox
        .write(format!("Logic/{GRID}"), logic(""))
        .write("tuned/a.yaml", exact("Device 74a0"));
    assert_eq!(
        findings(&sandbox, "Logic tuned/a.yaml"),
        ["error sibling-devices"]
    );
}
