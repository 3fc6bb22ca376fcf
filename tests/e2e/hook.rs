//! `hook install` and `hook uninstall`, through real commits.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use gemmsmith_tests::Sandbox;

use crate::sandbox;

const RIGHT: &str = "GlobalParameters: {KernelTime: true}\n";
const WRONG: &str = "GlobalParameters: {KernelTime: 1}\n";

fn repository() -> Sandbox {
    let sandbox = sandbox();
    sandbox.git("init").exits(0);
    sandbox
}

fn write_script(sandbox: &Sandbox, name: &str, text: &str) {
    sandbox.write(name, text);
    fs::set_permissions(sandbox.path(name), Permissions::from_mode(0o755)).unwrap();
}

/// Stages `staged` in the work tree at `folder`, leaves `unstaged` over it, and commits.
fn commit(sandbox: &Sandbox, folder: &str, staged: &str, unstaged: &str) -> gemmsmith_tests::Run {
    let name = format!("{folder}/é b.yaml");
    sandbox
        .write(&name, staged)
        .git(&format!("-C {folder} add *.yaml"))
        .exits(0);
    sandbox
        .write(&name, unstaged)
        .git(&format!("-C {folder} commit -m change"))
}

#[test]
fn the_hook_checks_the_index_and_not_the_work_tree() {
    let sandbox = repository();
    sandbox.run("hook install").exits(0);
    commit(&sandbox, ".", WRONG, RIGHT)
        .exits(1)
        .says("`KernelTime` is an int");
    commit(&sandbox, ".", RIGHT, WRONG).exits(0);
    sandbox.git("commit --all -m everything").exits(1);
    sandbox.git("rm --force *.yaml").exits(0);
    sandbox.git("commit -m removal").exits(0);
}

#[test]
fn an_existing_hook_keeps_running_once_and_is_put_back() {
    type Install = fn(&Sandbox);
    let shell: Install = |sandbox| {
        write_script(
            sandbox,
            ".git/hooks/pre-commit",
            "#!/bin/sh\nexec basename \"$0\" >> ran\n",
        )
    };
    let other: Install = |sandbox| {
        write_script(
            sandbox,
            ".git/hooks/pre-commit",
            "#!/usr/bin/awk -f\nBEGIN { print \"pre-commit\" >> \"ran\" }\n",
        )
    };
    let link: Install = |sandbox| {
        // It chooses its work by its own name, and finds it beside itself.
        write_script(
            sandbox,
            "check.sh",
            "#!/bin/sh\nexec \"$0.d/step\" \"$(basename \"$0\")\"\n",
        );
        write_script(
            sandbox,
            ".git/hooks/pre-commit.d/step",
            "#!/bin/sh\necho \"$1\" >> ran\n",
        );
        symlink("../../check.sh", sandbox.path(".git/hooks/pre-commit")).unwrap();
    };
    for install_existing in [shell, other, link] {
        let sandbox = repository();
        fs::create_dir_all(sandbox.path(".git/hooks")).unwrap();
        install_existing(&sandbox);
        let hook = sandbox.path(".git/hooks/pre-commit");
        let state = || (sandbox.read(&hook), fs::read_link(&hook).ok());
        let before = state();
        sandbox.run("hook install").exits(0);
        let first = sandbox.read(".git/hooks/pre-commit");
        sandbox.run("hook install").exits(0);
        assert_eq!(sandbox.read(".git/hooks/pre-commit"), first);
        commit(&sandbox, ".", WRONG, WRONG).exits(1);
        commit(&sandbox, ".", RIGHT, RIGHT).exits(0);
        assert_eq!(sandbox.read("ran"), "pre-commit\n");
        sandbox.run("hook uninstall").exits(0);
        assert_eq!(state(), before);
        commit(&sandbox, ".", WRONG, WRONG).exits(0);
    }
}

#[test]
fn a_kept_hook_still_stops_a_commit() {
    let sandbox = repository();
    write_script(&sandbox, ".git/hooks/pre-commit", "#!/bin/false\n");
    sandbox.run("hook install").exits(0).says("pre-commit.kept");
    commit(&sandbox, ".", RIGHT, RIGHT).exits(1);
}

#[test]
fn uninstalling_removes_a_hook_that_was_all_gemmsmiths() {
    let sandbox = repository();
    sandbox.run("hook install").exits(0);
    sandbox.run("hook uninstall").exits(0);
    assert!(!sandbox.path(".git/hooks/pre-commit").exists());
    sandbox.run("hook uninstall").exits(0).says("Nothing");
}

#[test]
fn a_global_hook_lints_only_where_it_was_installed() {
    let sandbox = sandbox();
    let hooks = sandbox.path("hooks");
    sandbox.write(
        "config",
        format!(
            "[core]\nhooksPath = {}\n[user]\nname = test\nemail = test@example.invalid\n",
            hooks.display()
        ),
    );
    let run_in = |folder: &str, mut command: std::process::Command, words: [&str; 2]| {
        let command = command.current_dir(sandbox.path(folder)).args(words);
        gemmsmith_tests::Run::of(command.env("GIT_CONFIG_GLOBAL", sandbox.path("config")))
    };
    for folder in ["ours", "other"] {
        sandbox.write(format!("{folder}/a.yaml"), WRONG);
        sandbox.git(&format!("init {folder}")).exits(0);
        sandbox.git(&format!("-C {folder} add .")).exits(0);
    }
    run_in("ours", sandbox.gemmsmith(), ["hook", "install"])
        .exits(0)
        .says("warning: core.hooksPath is global");
    run_in("ours", sandbox.command("git"), ["commit", "-mx"])
        .exits(1)
        .says("`KernelTime`");
    run_in("other", sandbox.command("git"), ["commit", "-mx"]).exits(0);
}

#[test]
fn the_hooks_path_and_worktrees_are_respected() {
    let sandbox = repository();
    commit(&sandbox, ".", RIGHT, RIGHT).exits(0);
    sandbox.git("worktree add side").exits(0);
    let install_in = |folder| {
        gemmsmith_tests::Run::of(
            sandbox
                .gemmsmith()
                .current_dir(sandbox.path(folder))
                .args(["hook", "install"]),
        )
        .exits(0)
    };
    install_in("side");
    commit(&sandbox, "side", WRONG, WRONG).exits(1);

    sandbox
        .write("deep/keep", "")
        .git("config core.hooksPath own-hooks")
        .exits(0);
    install_in("deep");
    let tracked = sandbox.read("own-hooks/pre-commit");
    assert!(
        !tracked.contains(env!("CARGO_BIN_EXE_gemmsmith")),
        "{tracked}"
    );
    commit(&sandbox, ".", WRONG, WRONG)
        .exits(1)
        .says("`KernelTime`");
}

const LENIENT: &str = "[lint]\nignore = ['type-mismatch']\n";

fn hooked() -> Sandbox {
    let sandbox = repository();
    sandbox.run("hook install").exits(0);
    sandbox
}

#[test]
fn a_subprojects_settings_hold_for_its_files_alone() {
    let sandbox = hooked();
    sandbox
        .write("p/gemmsmith.toml", LENIENT)
        .git("add .")
        .exits(0);
    commit(&sandbox, "p", WRONG, WRONG).exits(0);
    commit(&sandbox, "q", WRONG, WRONG).exits(1);
}

#[test]
fn settings_baseline_and_overlay_count_as_they_are_staged() {
    let overlay = "GlobalParameters: {KernelTime: {type: integer}}\n";
    let baseline = r#"{"version": 2, "sets": {}, "folders": {".": {"é b.yaml": {"type-mismatch: KernelTime int": "."}}}}"#;
    let cases = [
        ("", "gemmsmith.toml", "", LENIENT),
        ("overlay = 'o.json'", "o.json", "{}", overlay),
        (
            "baseline = 'b.json'",
            "b.json",
            r#"{"version": 1, "files": {}}"#,
            baseline,
        ),
    ];
    for (setting, name, strict, lenient) in cases {
        let sandbox = hooked();
        sandbox.write("gemmsmith.toml", format!("[lint]\n{setting}\n"));
        sandbox.write(name, strict).git("add .").exits(0);
        sandbox.write(name, lenient);
        commit(&sandbox, ".", WRONG, WRONG)
            .exits(1)
            .says(&format!("{name} has changes that are not staged"));
        sandbox.git("add .").exits(0);
        sandbox.write(name, "[ damaged");
        commit(&sandbox, ".", WRONG, WRONG).exits(0);
    }
}

#[test]
fn untracked_settings_count_only_if_git_ignores_them() {
    let sandbox = hooked();
    sandbox.write("gemmsmith.toml", LENIENT);
    commit(&sandbox, ".", WRONG, WRONG)
        .exits(1)
        .says("not staged");
    sandbox.write(".git/info/exclude", "gemmsmith.toml\n");
    commit(&sandbox, ".", WRONG, WRONG).exits(0);
}

#[test]
fn of_a_filtered_file_the_content_is_checked_and_never_the_pointer() {
    let sandbox = hooked();
    sandbox.write(".gitattributes", "*.yaml filter=p\n");
    // No such filter is set up yet.
    commit(&sandbox, ".", WRONG, RIGHT).exits(1);
    sandbox.git("config filter.p.clean cksum").exits(0);
    commit(&sandbox, ".", WRONG, WRONG)
        .exits(1)
        .says("`KernelTime`");
    commit(&sandbox, ".", RIGHT, RIGHT)
        .exits(0)
        .says("Checked 1 file");
    commit(&sandbox, ".", WRONG, RIGHT)
        .exits(0)
        .says("is not checked");
}

#[test]
fn a_sparse_checkout_has_its_kernels_from_the_index() {
    use crate::rules_examples::{kernel, logic_with_solution};
    let sandbox = hooked();
    let config = "custom.config: {InternalSupportParams: {KernArgsVersion: 2}, ProblemType: {DataType: b, ComputeDataType: s}}\n";
    sandbox
        .write("gemmsmith.toml", "custom-kernels = 'asm/kernels'\n")
        .write("asm/kernels/gemm.s", kernel(config));
    for line in ["add .", "commit -m kernels", "sparse-checkout set logic"] {
        sandbox.git(line).exits(0);
    }
    assert!(!sandbox.path("asm").exists());
    let user = logic_with_solution("CustomKernelName: gemm\n");
    commit(&sandbox, "logic", &user, &user)
        .exits(1)
        .says("kernel-problem-type");
    commit(&sandbox, "logic", RIGHT, RIGHT).exits(0);
}

#[test]
fn outside_a_repository_nothing_is_installed() {
    sandbox()
        .run("hook install")
        .exits(2)
        .says("not a git repository");
}

#[test]
fn without_a_path_the_whole_repository_is_checked_but_for_what_git_ignores() {
    let sandbox = repository();
    sandbox
        .write(".gitignore", "build\n")
        .write("build/untracked.yaml", WRONG)
        .write("build/tracked.yaml", WRONG);
    sandbox
        .write(".hidden/a.yml", WRONG)
        .write("deep/keep", "")
        .git("add --force build/tracked.yaml")
        .exits(0);
    let mut lint = sandbox.gemmsmith();
    lint.current_dir(sandbox.path("deep"))
        .args(["lint", "--select", "type-mismatch"]);
    gemmsmith_tests::Run::of(&mut lint)
        .exits(1)
        .says("Checked 2 files: 2 errors");
}
