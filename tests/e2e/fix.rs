//! `lint --fix` and `--diff`: what they touch, and what they leave.

use std::fs::{self, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use gemmsmith_tests::{Run, Sandbox, files_below};

use crate::fixtures::{LOGIC, edited, kernel_with, logic_with};
use crate::sandbox;

const FIX: &str = "lint --select type-mismatch --fix";

fn saved_in_many_ways(text: &str) -> [String; 5] {
    [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.trim_end().to_owned(),
        text.replace(": @\n", ":    @   # é\n\n"),
        text.replace(": @\n", ":\t@\n"),
    ]
}

#[test]
fn only_the_values_bytes_change() {
    let logic = logic_with("NoReject: @");
    let yaml = saved_in_many_ways(&logic)
        .into_iter()
        .chain([format!("---\n{logic}...\n"), logic.replace('\n', "\r")]);
    let assembly = saved_in_many_ways(&kernel_with("NoReject: @").replace(",@function", ""));
    for (name, template) in yaml
        .map(|text| ("é b/A.YML", text))
        .chain(assembly.map(|text| ("k.S", text)))
    {
        let sandbox = sandbox();
        sandbox
            .write(name, template.replace('@', "1"))
            .run(FIX)
            .exits(0)
            .says("fixed 1 finding in 1 file");
        assert_eq!(sandbox.read(name), template.replace('@', "true"));
    }
}

#[test]
fn permissions_and_links_stay_and_a_clean_file_is_not_touched() {
    let sandbox = sandbox();
    sandbox
        .write("real/wrong.txt", logic_with("NoReject: 1"))
        .write("clean.yaml", LOGIC);
    fs::set_permissions(
        sandbox.path("real/wrong.txt"),
        Permissions::from_mode(0o651),
    )
    .unwrap();
    symlink("real/wrong.txt", sandbox.path("link.yaml")).unwrap();
    let identity = |name| {
        fs::metadata(sandbox.path(name))
            .map(|file| (file.ino(), file.modified().unwrap()))
            .unwrap()
    };
    let clean = identity("clean.yaml");
    sandbox.run(FIX).exits(0);
    assert_eq!(sandbox.read("real/wrong.txt"), logic_with("NoReject: true"));
    assert_eq!(
        fs::metadata(sandbox.path("real/wrong.txt")).unwrap().mode() & 0o777,
        0o651
    );
    assert!(sandbox.path("link.yaml").is_symlink());
    assert_eq!(fs::read_dir(sandbox.path("real")).unwrap().count(), 1);
    let fixed = identity("link.yaml");
    sandbox.run(FIX).exits(0);
    assert_eq!(
        (identity("clean.yaml"), identity("link.yaml")),
        (clean, fixed)
    );
}

/// A limit on the size of files ends the process in the middle of its write. With that signal
/// ignored, the write fails as it does on a full disk.
#[test]
fn a_kill_or_a_failed_write_leaves_the_old_file_and_nothing_else() {
    let large = logic_with("NoReject: 1") + &"# padding\n".repeat(10_000);
    for (signal, status) in [("-", None), ("''", Some(2))] {
        let sandbox = sandbox();
        sandbox
            .write("logic/a.yaml", logic_with("NoReject: 1"))
            .write("logic/b.yaml", &large);
        let script =
            format!("trap {signal} XFSZ; ulimit -c 0; ulimit -f 64; exec \"$0\" {FIX} --jobs 1");
        let run =
            Run::of(
                sandbox
                    .command("sh")
                    .args(["-c", &script, env!("CARGO_BIN_EXE_gemmsmith")]),
            );
        assert_eq!(run.status, status, "{run:?}");
        assert_eq!(sandbox.read("logic/a.yaml"), logic_with("NoReject: true"));
        assert!(sandbox.read("logic/b.yaml") == large);
        // Where files cannot be written without a name, a kill leaves a part of the new one.
        let is_spotless = status.is_some() || has_unnamed_files(&sandbox);
        assert_eq!(
            files_below(&sandbox.path("logic")).len(),
            if is_spotless { 2 } else { 3 }
        );
    }
}

fn has_unnamed_files(sandbox: &Sandbox) -> bool {
    let file = tempfile::tempfile_in(sandbox.path("")).unwrap();
    let name = fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd()));
    name.is_ok_and(|name| name.to_string_lossy().contains("/#"))
}

#[test]
fn the_exit_status_and_positions_are_those_of_what_is_left() {
    let sandbox = sandbox();
    sandbox.write("a.yaml", logic_with("ProblemType: {UseE: 0, UseBeta: 2}"));
    let left = sandbox.run(&format!("{FIX} --format json")).exits(1).json();
    assert_eq!(
        sandbox.read("a.yaml"),
        logic_with("ProblemType: {UseE: false, UseBeta: 2}")
    );
    assert_eq!(
        (left.as_array().unwrap().len(), &left[0]["column"]),
        (1, &41.into())
    );
}

#[test]
fn the_patch_does_what_the_fix_would() {
    let far_apart = edited(
        &logic_with("ProblemType: {UseE: 0, UseBeta: 1}\n    NoReject: 1"),
        "Batched: true",
        "Batched: 1",
    );
    let ends_in_a_fault = "GlobalParameters:\n  KernelTime: 1".to_owned();
    let files = [
        ("a b.yaml", far_apart.clone()),
        ("crlf.yaml", far_apart.replace('\n', "\r\n")),
        ("d/\"q\".yaml", ends_in_a_fault),
    ];
    let (patched, fixed) = (sandbox(), sandbox());
    for (name, text) in &files {
        patched.write(name, text);
        fixed.write(name, text);
    }
    let patch = patched
        .run("lint --select type-mismatch --diff")
        .exits(1)
        .says("-  Batched: 1\n+  Batched: true\n")
        .stdout;
    assert_eq!(patched.read("a b.yaml"), far_apart);
    patched
        .write("fix.patch", patch)
        .git("apply fix.patch")
        .exits(0);
    fixed.run(FIX).exits(0);
    for (name, text) in files {
        assert_ne!(fixed.read(name), text);
        assert_eq!(patched.read(name), fixed.read(name));
    }
}

#[test]
fn the_patch_holds_the_repairs_that_other_repairs_uncover() {
    let block = "GroupLoadStore: 0\n    StorePriorityOpt: true\n    ".repeat(20);
    let text = logic_with(&format!("{block}NoRejct: 1\n    MIArchVgpr: off"));
    let (patched, fixed) = (sandbox(), sandbox());
    let patch = patched
        .write("a.yaml", &text)
        .run("lint --diff --unsafe-fixes")
        .stdout;
    patched
        .write("fix.patch", patch)
        .git("apply fix.patch")
        .exits(0);
    fixed.write("a.yaml", &text).run("lint --fix").exits(1);
    assert!(fixed.read("a.yaml").contains("MIArchVgpr: off"));
    fixed.run("lint --fix --unsafe-fixes").exits(0);
    let expected = logic_with(
        "GroupLoadStore: false\n    StorePriorityOpt: true\n    NoReject: true\n    MIArchVgpr: false",
    );
    assert_eq!(
        (&patched.read("a.yaml"), &fixed.read("a.yaml")),
        (&expected, &expected)
    );
}

#[test]
fn a_bad_file_does_not_stop_the_rest() {
    let sandbox = sandbox();
    sandbox
        .write("a.yaml", "a: [1\n")
        .write("b.yaml", b"\xff\xfea\0")
        .write("d.yaml", logic_with("NoReject: 1"));
    symlink("nowhere", sandbox.path("c.yaml")).unwrap();
    symlink(".", sandbox.path("loop")).unwrap();
    sandbox
        .run(FIX)
        .exits(1)
        .says("invalid YAML")
        .says("UTF-16")
        .says("c.yaml");
    assert_eq!(sandbox.read("d.yaml"), logic_with("NoReject: true"));
    sandbox.run("lint absent.yaml").exits(2).says("absent.yaml");
    sandbox.run("lint --select no-such-rule").exits(2);
}
