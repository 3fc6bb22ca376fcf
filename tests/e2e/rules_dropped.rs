//! Parts of a logic file that no reader takes.

use crate::fixtures::{LOGIC, edited};
use crate::rules_examples::{findings, logic};
use crate::sandbox;

/// Lint has an error at `line`, and the build refuses the file there.
#[track_caller]
fn assert_refused(text: &str, line: usize, headline: &str) {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", text);
    sandbox
        .run("lint --format concise --select dropped-part logic")
        .exits(1)
        .says(&format!("a.yaml:{line}:"))
        .says(headline)
        .says("1 error");
    sandbox
        .run("codegen logic --out library --runtime 2024-10")
        .exits(1)
        .says(&format!("a.yaml:{line}:"));
    assert!(!sandbox.path("library").exists());
}

#[test]
fn joined_files_are_found_where_the_second_begins() {
    let dict = logic("");
    let with_defaults = format!("{LOGIC}- {{StaggerU: 0}}\n");
    let cut_short = edited(LOGIC, "- DeviceEfficiency\n", "");
    let pairs = [
        (LOGIC, LOGIC),
        (&with_defaults, LOGIC),
        (&cut_short, LOGIC),
        (&dict, &dict),
    ];
    for (first, second) in pairs {
        let line = first.lines().count() + 1;
        assert_refused(&format!("{first}{second}"), line, "`gemmsmith merge`");
    }
}

#[test]
fn items_after_the_13th_are_found_unless_they_are_null() {
    let text = format!("{LOGIC}- null\n- null\n");
    assert!(findings(sandbox().write("a.yaml", &text), "a.yaml").is_empty());
    let line = text.lines().count() + 1;
    assert_refused(&format!("{text}- [1]\n- [2]\n"), line, "after the 13th");
}

#[test]
fn a_13th_item_gets_a_warning_unless_it_holds_defaults_or_the_library_type() {
    for (item, count) in [("{}", 0), ("GridBased", 0), ("Equality", 1), ("[1]", 1)] {
        let text = format!("{LOGIC}- {item}\n");
        let found = findings(sandbox().write("a.yaml", text), "a.yaml");
        let dropped = found.iter().filter(|each| *each == "warning dropped-part");
        assert_eq!(dropped.count(), count, "{item}");
    }
}

#[test]
fn an_entry_without_a_name_is_found() {
    let text = logic("");
    let line = text.lines().count() + 1;
    for entry in ["[DepthU]: 64\n", "? {DepthU: 64}\n: 1\n"] {
        assert_refused(&format!("{text}{entry}"), line, "this key is a list");
    }
}

#[test]
fn logic_behind_another_document_is_found() {
    for first in ["note: tuned\n", "---\n"] {
        let sandbox = sandbox();
        sandbox.write("a.yaml", format!("{first}---\n{}", logic("")));
        assert_eq!(findings(&sandbox, "a.yaml"), ["error dropped-part"]);
    }
}

#[test]
fn a_second_table_gets_a_warning_unless_it_is_a_copy() {
    for (m, expected) in [(128, &[][..]), (64, &["warning dropped-part"])] {
        let library = format!("Library: {{table: [[[{m}, 128, 1, 64], [0, 0.0]]]}}\n");
        let found = findings(sandbox().write("a.yaml", logic(&library)), "a.yaml");
        assert_eq!(found, expected);
    }
}

#[test]
fn no_repair_deletes_lines_of_the_first_of_two_joined_files() {
    let joined = logic("") + &logic("Solutions: [{DepthU: 64}]\n");
    let sandbox = sandbox();
    sandbox.write("a.yaml", &joined);
    sandbox.run("lint --fix --unsafe-fixes a.yaml").exits(1);
    assert_eq!(sandbox.read("a.yaml"), joined);
}
