//! `diff` as a reviewer uses it: on a branch, with kernels and overlays, and on changes to many files.

use gemmsmith_tests::Sandbox;
use serde_json::json;

use crate::fixtures::{KERNEL, LOGIC, edited, logic_with};
use crate::sandbox;

fn commit(sandbox: &Sandbox) {
    sandbox.git("add -A");
    sandbox.git("commit -q -m work");
}

fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = sandbox();
    sandbox.git("init -q -b main");
    for (name, text) in files {
        sandbox.write(name, text);
    }
    commit(&sandbox);
    sandbox
}

#[test]
fn three_dots_leave_out_what_main_gained_since() {
    let sandbox = repository(&[("Logic/a.yaml", LOGIC), ("Other/b.yaml", LOGIC)]);
    sandbox.git("branch work");
    commit(sandbox.write("Logic/later.yaml", LOGIC));
    sandbox.git("checkout -q work");
    commit(sandbox.write("Logic/a.yaml", edited(LOGIC, "[0, 900.5]", "[1, 900.5]")));
    sandbox
        .run("diff main..HEAD")
        .exits(0)
        .says("later.yaml: removed");
    // The work tree has no say.
    sandbox.write("Logic/a.yaml", LOGIC);
    for line in [
        "main...HEAD",
        "main...",
        "main...work Logic",
        "main...work Logic/a.yaml",
    ] {
        let run = sandbox.run(&format!("diff {line} --impact")).exits(0);
        run.says("Result: 1 file changed.")
            .says("M 1-128, any N, any K: #0 64x64x32 -> #1 128x128x64");
    }
    sandbox.run("diff main...HEAD Other --exit-code").exits(0);
    sandbox
        .run("diff main...nowhere")
        .exits(2)
        .says("`nowhere` names no commit");
    sandbox.run("diff main").exits(2).says("main...HEAD");
}

#[test]
fn a_file_that_git_was_told_not_to_watch_is_still_read() {
    let sandbox = repository(&[("a.yaml", LOGIC)]);
    sandbox.git("update-index --assume-unchanged a.yaml");
    sandbox.write("a.yaml", logic_with("StaggerU: 4"));
    sandbox
        .run("diff HEAD . --exit-code")
        .exits(1)
        .says("StaggerU: absent -> 4");
}

#[test]
fn a_custom_kernels_values_and_code_count_and_its_comments_do_not() {
    let sandbox = repository(&[
        ("gemmsmith.toml", "custom-kernels = \"Kernels\"\n"),
        ("Logic/a.yaml", &logic_with("CustomKernelName: tiny_kernel")),
        (
            "Other/b.yaml",
            &logic_with("CustomKernelName: tiny_kernel_2"),
        ),
        ("Kernels/tiny_kernel.s", KERNEL),
    ]);
    let write = |old, new| sandbox.write("Kernels/tiny_kernel.s", edited(KERNEL, old, new));
    write(
        "KernArgsVersion: 0",
        "KernArgsVersion: 0\n      SupportCustomStaggerU: True",
    );
    for path in [".", "Logic", "Logic/a.yaml"] {
        let run = sandbox
            .run(&format!("diff HEAD {path} --exit-code"))
            .exits(1);
        run.says("Kernels/tiny_kernel.s: changed; a custom kernel, named in 1 file")
            .says("InternalSupportParams.SupportCustomStaggerU: absent -> true");
    }
    sandbox.run("diff HEAD Other --exit-code").exits(0);
    write("  s_endpgm", "  s_nop 0\n  s_endpgm");
    sandbox
        .run("diff HEAD . --exit-code")
        .exits(1)
        .says("digest of the code");
    write(
        "  s_endpgm // SourceSwap: 1",
        "/* the\nend */\n\n\ts_endpgm ; now",
    );
    sandbox.run("diff HEAD . --exit-code").exits(0);
}

#[test]
fn an_overlays_default_may_be_stated_and_changing_it_is_a_change() {
    let overlay =
        |default| format!("Solution:\n  PrefetchTwice: {{type: boolean, default: {default}}}\n");
    let sandbox = repository(&[
        ("gemmsmith.toml", "[lint]\noverlay = \"overlay.yaml\"\n"),
        ("overlay.yaml", &overlay(false)),
        ("a.yaml", LOGIC),
    ]);
    sandbox.write("a.yaml", logic_with("PrefetchTwice: false"));
    sandbox.run("diff HEAD . --exit-code").exits(0);
    sandbox.write("a.yaml", logic_with("PrefetchTwice: true"));
    sandbox
        .run("diff HEAD . --exit-code")
        .exits(1)
        .says("PrefetchTwice: false -> true");
    sandbox
        .write("a.yaml", LOGIC)
        .write("overlay.yaml", overlay(true));
    let run = sandbox.run("diff HEAD . --exit-code").exits(1);
    run.says("1 default changed")
        .says("Solution.PrefetchTwice: false -> true");
}

#[test]
fn a_copied_or_renamed_folder_is_compared_with_its_original() {
    let sandbox = sandbox();
    let types = ["HHS", "HHS_Bias", "HHS_Aux"];
    let write = |side: &str, chip: &str, logic: &str| {
        for name in types {
            sandbox.write(
                format!("{side}/{chip}/GridBased/{chip}_Cijk_{name}.yaml"),
                logic,
            );
        }
    };
    let ported = edited(LOGIC, "gfx942", "gfx950");
    write("old", "aqua", LOGIC);
    write("old", "other", &logic_with("StaggerU: 4"));
    write("copied", "aqua", LOGIC);
    write("copied", "other", &logic_with("StaggerU: 4"));
    write("copied", "next", &ported);
    write("renamed", "other", &logic_with("StaggerU: 4"));
    write("renamed", "next", &ported);
    for sides in ["old/aqua copied/next", "old renamed", "old copied"] {
        let run = sandbox.run(&format!("diff {sides} --exit-code")).exits(1);
        let run = run.says("~ ArchitectureName: \"gfx942\" -> \"gfx950\", in 3 files\n");
        assert!(!run.stdout.contains("removed"), "{}", run.stdout);
    }
    let file = &sandbox.run("diff old copied --format json").json()["files"][0];
    assert_eq!(
        [
            &file["status"],
            &file["copied_from"],
            &file["summary"]["solutions"]
        ],
        [
            &json!("added"),
            &json!("aqua/GridBased/aqua_Cijk_HHS.yaml"),
            &json!(2)
        ]
    );
}

#[test]
fn one_edit_in_many_files_is_one_line_and_markdown_fits_a_comment() {
    let sandbox = sandbox();
    let folder = "folder".repeat(40);
    for number in 0..200 {
        let name = format!("{folder}/{number}.yaml");
        sandbox.write(
            format!("old/{name}"),
            logic_with(&format!("StaggerU: {}", number % 2)),
        );
        sandbox.write(format!("alike/{name}"), logic_with("StaggerU: 4"));
        sandbox.write(
            format!("unlike/{name}"),
            logic_with(&format!("StaggerU: {}", number + 2)),
        );
    }
    let run = sandbox.run("diff old alike").exits(0);
    let run = run.says("~ StaggerU: 0 or 1 -> 4, in 200 solutions of 200 files\n");
    assert!(
        run.says("In all: 200 solutions changed.")
            .stdout
            .lines()
            .count()
            < 20
    );
    let page = sandbox
        .run("diff old unlike --format markdown")
        .exits(0)
        .says("more parts");
    assert!(page.stdout.len() <= 65_536 && page.stdout.len() > 60_000);
    let all = sandbox
        .run("diff old unlike --format markdown --limit 0")
        .stdout;
    assert_eq!(all.matches("</details>").count(), 200);
}

#[test]
fn long_names_are_cut_to_the_parts_that_differ() {
    let name = |middle| {
        format!(
            "Cijk_Alik_Bljk_MT64x64x32{0}_{middle}{0}",
            "_AFC1_GRVW4_WG32_8_1".repeat(5)
        )
    };
    let logic = edited(
        &edited(LOGIC, "small", &name("SU0")),
        "large",
        &name("SU8_WGM2"),
    );
    let logic = edited(
        &edited(&logic, "DepthU: 64", "DepthU: 32"),
        "[4, 4]",
        "[2, 2]",
    );
    let sandbox = sandbox();
    sandbox
        .write("old.yaml", &logic)
        .write("new.yaml", edited(&logic, "[0, 900.5]", "[1, 900.5]"));
    sandbox
        .run("diff old.yaml new.yaml")
        .exits(0)
        .says(", ...SU0... -> ...SU8_WGM2...\n");
}
