//! `diff`, on logic, libraries, folders and revisions.

use serde_json::{Value, json};

use crate::fixtures::{LOGIC, edited, logic_with};
use crate::sandbox;

const UNCHANGED: &str = "Result: no behaviour changed.\n";

fn changes(new: &str) -> Value {
    let report = sandbox()
        .write("old.yaml", LOGIC)
        .write("new.yaml", new)
        .run("diff old.yaml new.yaml --format json")
        .exits(0)
        .json();
    let mut changes = report["files"][0]["changes"].as_object().unwrap().clone();
    changes.retain(|_, list| list.as_array().is_some_and(|list| !list.is_empty()));
    changes.into()
}

fn kinds(changes: &Value) -> Vec<&str> {
    changes
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

/// The two solutions in the other order, with the rows following them.
fn renumbered() -> String {
    let (head, rest) = LOGIC.split_once("- - DepthU: 32").unwrap();
    let (small, rest) = rest.split_once("  - DepthU: 64").unwrap();
    let (large, tail) = rest.split_once("- [2, 3, 0, 1]").unwrap();
    let tail = tail
        .replace("[0, 900.5]", "[1, 900.5]")
        .replace("[1, 410000.0]", "[0, 410000.0]");
    format!(
        "{head}- - DepthU: 64{}  - DepthU: 32{small}- [2, 3, 0, 1]{tail}",
        large.replace("SolutionIndex: 1", "SolutionIndex: 7")
    )
}

#[test]
fn numbering_order_spelling_and_stated_defaults_are_no_change() {
    let reordered = edited(
        &logic_with("SourceSwap: True # moved"),
        "    SourceSwap: true\n",
        "",
    );
    for new in [
        renumbered(),
        reordered,
        logic_with("StaggerU: 32"),
        LOGIC.replace('\n', "\r\n"),
    ] {
        let run = sandbox()
            .write("old.yaml", LOGIC)
            .write("new.yaml", new)
            .run("diff old.yaml new.yaml --exit-code")
            .exits(0);
        assert_eq!(run.stdout, UNCHANGED);
    }
}

#[test]
fn type_repairs_are_one_line() {
    let old = edited(
        &edited(LOGIC, "TransposeA: true", "TransposeA: 1"),
        "WorkGroup: [32, 8, 1]",
        "WorkGroup: [32.0, 8.0, 1]",
    );
    let run = sandbox()
        .write("old.yaml", old)
        .write("new.yaml", LOGIC)
        .run("diff old.yaml new.yaml")
        .exits(0);
    assert_eq!(
        run.stdout,
        format!(
            "Type-only repairs: 3 values in 1 file (2 float to int, 1 int to bool).\n{UNCHANGED}"
        )
    );
}

#[test]
fn each_kind_of_change_is_told_as_itself() {
    let changed = changes(&edited(
        &renumbered(),
        "StoreVectorWidth: 2",
        "StoreVectorWidth: 1",
    ));
    assert_eq!(kinds(&changed), ["solutions_changed"]);
    assert_eq!(
        changed["solutions_changed"][0]["changes"],
        json!([{ "key": "StoreVectorWidth", "old": 2, "new": 1 }])
    );

    let moved = changes(&edited(LOGIC, "[0, 900.5]", "[1, 950.0]"));
    assert_eq!(kinds(&moved), ["sizes_moved"]);
    assert_eq!(moved["sizes_moved"][0]["new"]["solution"]["name"], "large");

    assert_eq!(
        kinds(&changes(&edited(LOGIC, "900.5", "901"))),
        ["speeds_changed"]
    );
    assert_eq!(
        kinds(&changes(&edited(LOGIC, "128, 1, 256", "128, 256, 1"))),
        ["sizes_added", "sizes_removed"]
    );
    assert_eq!(
        changes(&edited(LOGIC, "TransposeB: false", "TransposeB: true"))["header"][0]["key"],
        "ProblemType.TransposeB"
    );
    assert_eq!(
        changes(&edited(LOGIC, "small", "tiny"))["solutions_changed"][0]["only_renamed"],
        true
    );
    let replaced = edited(&edited(LOGIC, "small", "tiny"), "DepthU: 32", "DepthU: 16");
    assert_eq!(
        kinds(&changes(&replaced)),
        ["solutions_added", "solutions_removed", "sizes_moved"]
    );
}

#[test]
fn folders_and_revisions_are_compared_file_by_file() {
    let sandbox = sandbox();
    sandbox
        .write("logic/kept.yaml", LOGIC)
        .write("logic/a/moved.yaml", LOGIC)
        .write("logic/gone.yaml", LOGIC)
        .write("logic/other.yaml", "a: [");
    for line in [
        "init",
        "add .",
        "commit -m old",
        "mv logic/a logic/b",
        "rm logic/gone.yaml",
    ] {
        sandbox.git(line).exits(0);
    }
    sandbox
        .write("logic/kept.yaml", logic_with("StaggerU: 4"))
        .write("logic/other.yaml", "b: [")
        .git("commit --all -m new")
        .exits(0);
    for line in ["HEAD~ HEAD", "HEAD~ logic", "HEAD~:logic HEAD:./logic"] {
        let run = sandbox
            .run(&format!("diff {line} --exit-code"))
            .exits(1)
            .says("Result: 2 files changed.");
        run.says("gone.yaml: removed, with 2 solutions and 2 sizes")
            .says("StaggerU: absent -> 4");
    }
    sandbox
        .run("diff HEAD~ logic/kept.yaml")
        .exits(0)
        .says("Result: 1 file changed.");
    sandbox
        .run("diff no-such-revision HEAD")
        .exits(2)
        .says("no-such-revision");
    sandbox
        .write("logic/kept.yaml", edited(LOGIC, "[1, 41", "[9, 41"))
        .run("diff HEAD logic")
        .exits(1)
        .says("kept.yaml:49:8");
}

#[test]
fn a_lazy_library_is_compared_with_its_children() {
    let sandbox = sandbox();
    sandbox
        .write("old/a.yaml", LOGIC)
        .write("same/a.yaml", renumbered())
        .write("new/a.yaml", edited(LOGIC, "[0, 900.5]", "[1, 900.5]"));
    for name in ["old", "same", "new"] {
        sandbox
            .run(&format!(
                "codegen {name} --out {name}-built --runtime 2024-10"
            ))
            .exits(0);
    }
    for file in ["", "/TensileLibrary_lazy_gfx942.dat"] {
        assert_eq!(
            sandbox
                .run(&format!("diff old-built{file} same-built{file}"))
                .exits(0)
                .stdout,
            UNCHANGED
        );
        sandbox
            .run(&format!("diff old-built{file} new-built{file}"))
            .exits(0)
            .says("~ [128, 128, 1, 256]: #0 64x64x32 -> #1 128x128x64");
    }
}

#[test]
fn names_stay_text_in_markdown() {
    let new = edited(
        LOGIC,
        "SolutionNameMin: small",
        r#"SolutionNameMin: "</pre>\n\n# [x](y) \e[2J""#,
    );
    let run = sandbox()
        .write("old.yaml", LOGIC)
        .write("<b>.yaml", new)
        .run("diff old.yaml <b>.yaml --format markdown")
        .exits(0);
    let page = run.says("<code>&lt;b&gt;.yaml</code>").stdout;
    assert_eq!(page.matches("</pre>").count(), 1);
    assert!(!page.contains("\n#") && !page.contains('\x1b'));
}
