//! Where `merge` puts results in a tree, and what it says it did.

use gemmsmith_tests::{Sandbox, files_below};

use crate::fixtures::{LOGIC, edited, retuned};
use crate::sandbox;

const MERGE: &str = "merge tree tuned --in-place";

fn results(m: u32) -> String {
    retuned(&format!("{m}, 8, 1, 8"), "1.0")
}

fn transposed(logic: &str) -> String {
    edited(logic, "TransposeB: false", "TransposeB: true")
}

/// Files that differ in one thing each from the first.
fn with_tree() -> Sandbox {
    let sandbox = sandbox();
    let variant = edited(LOGIC, "- gfx942", "- {Architecture: gfx942, CUCount: 80}");
    sandbox
        .write("tree/942/Grid/tn.yaml", LOGIC)
        .write(
            "tree/942/Grid/bf16.yaml",
            LOGIC.replace("DataType: 4", "DataType: 7"),
        )
        .write(
            "tree/942/Equal/tn.yaml",
            edited(LOGIC, "GridBased", "Equality"),
        )
        .write("tree/942_80/Grid/tn.yaml", variant)
        .write("tree/90a/Grid/tn.yaml", edited(LOGIC, "gfx942", "gfx90a"))
        .write("tree/notes.yaml", "a: 1\n");
    sandbox
}

/// The files of the tree that have a row for `m`.
fn holders(sandbox: &Sandbox, m: u32) -> Vec<String> {
    let tree = sandbox.path("tree");
    let files = files_below(&tree).into_iter();
    files
        .filter(|file| sandbox.read(file).contains(&format!("[{m}, 8, 1, 8]")))
        .map(|file| file.strip_prefix(&tree).unwrap().display().to_string())
        .collect()
}

#[test]
fn a_flat_folder_reaches_the_files_with_its_headers() {
    let sandbox = with_tree();
    sandbox
        .write("tuned/bf16.yaml", results(11))
        .write("tuned/more.yaml", results(22))
        .write(
            "tuned/tn.yaml",
            edited(&results(33), "GridBased", "Equality"),
        )
        .run(MERGE)
        .exits(0)
        .says("tree/942/Grid/tn.yaml: 1 size added")
        .says("(from tuned/more.yaml)")
        .says("Wrote 2 files.");
    sandbox.write("one.yaml", edited(&results(44), "gfx942", "gfx90a"));
    sandbox.run("merge tree one.yaml --in-place").exits(0);
    assert_eq!(
        [11, 22, 33, 44].map(|m| holders(&sandbox, m)),
        [
            ["942/Grid/tn.yaml"],
            ["942/Grid/tn.yaml"],
            ["942/Equal/tn.yaml"],
            ["90a/Grid/tn.yaml"]
        ]
    );
}

#[test]
fn several_partners_are_named_and_a_path_chooses_among_them() {
    let sandbox = with_tree();
    sandbox.write("tree/942/Other/tn.yaml", LOGIC);
    sandbox
        .write("tn.yaml", results(11))
        .run("merge tree tn.yaml --in-place")
        .exits(1)
        .says("942/Grid/tn.yaml")
        .says("942/Other/tn.yaml");
    assert!(holders(&sandbox, 11).is_empty());
    sandbox.write("tuned/Other/tn.yaml", results(11));
    sandbox.run(MERGE).exits(0);
    assert_eq!(holders(&sandbox, 11), ["942/Other/tn.yaml"]);
}

#[test]
fn experimental_logic_pairs_only_with_its_like() {
    let sandbox = with_tree();
    sandbox
        .write("tree/942/Experimental/nt.yaml", transposed(LOGIC))
        .write("tuned/nt.yaml", transposed(&results(11)))
        .write("tuned/Experimental/tn.yaml", results(22))
        .run(MERGE)
        .exits(0);
    assert_eq!(holders(&sandbox, 11), ["942/Grid/nt.yaml"]);
    assert_eq!(holders(&sandbox, 22), ["942/Experimental/tn.yaml"]);
}

#[test]
fn results_inside_the_tree_are_not_their_own_partners() {
    for new in ["tree/tuned", "./tree/tuned/x.yaml"] {
        let sandbox = with_tree();
        sandbox.write("tree/tuned/x.yaml", results(11));
        sandbox
            .run(&format!("merge tree {new} --in-place"))
            .exits(0);
        assert_eq!(holders(&sandbox, 11), ["942/Grid/tn.yaml", "tuned/x.yaml"]);
    }
}

#[test]
fn an_unreadable_file_with_the_name_of_results_stops_the_merge() {
    let sandbox = with_tree();
    sandbox
        .write("tree/942/Other/tn.yaml", format!("{LOGIC}- [1"))
        .write("tuned/Other/tn.yaml", results(11))
        .run(MERGE)
        .exits(1)
        .says("error: tree/942/Other/tn.yaml");
    assert!(holders(&sandbox, 11).is_empty());
}

#[test]
fn a_new_problem_type_joins_the_files_of_its_hardware() {
    let sandbox = with_tree();
    sandbox
        .write("tuned/tt.yaml", transposed(&results(11)))
        .write("tuned/tt2.yaml", transposed(&results(22)));
    sandbox.write("tree/broken.yaml", "- [");
    sandbox.run(MERGE).exits(1).says("broken.yaml");
    sandbox.write("tree/broken.yaml", "");
    sandbox.run(MERGE).exits(0).says("tt.yaml: a new file");
    for m in [11, 22] {
        assert_eq!(holders(&sandbox, m), ["942/Grid/tt.yaml"]);
    }
}

#[test]
fn new_hardware_needs_a_folder_of_its_own() {
    let (sandbox, new) = (with_tree(), edited(&results(11), "gfx942", "gfx1100"));
    sandbox
        .write("tree/old.yaml", edited(LOGIC, "gfx942", "gfx908"))
        .write("tn.yaml", &new)
        .run("merge tree tn.yaml --in-place")
        .exits(1)
        .says("its folder is not known");
    sandbox.write("tuned/1100/Grid/tn.yaml", new);
    sandbox.run(MERGE).exits(0);
    assert_eq!(holders(&sandbox, 11), ["1100/Grid/tn.yaml"]);
}

#[test]
fn one_file_goes_into_a_folder_that_is_named_with_a_slash() {
    let sandbox = sandbox();
    sandbox.write("a.yaml", LOGIC);
    sandbox.run("merge a.yaml a.yaml --out made/").exits(0);
    assert_eq!(sandbox.read("made/a.yaml"), LOGIC);
}

#[test]
fn the_report_counts_what_really_changed() {
    let sandbox = sandbox();
    let merge = |old_speed, new: String, flags| {
        sandbox
            .write("old.yaml", edited(LOGIC, "900.5", old_speed))
            .write("new.yaml", new)
            .run(&format!("merge old.yaml new.yaml {flags}"))
            .exits(0)
    };
    let rival = |speed| retuned("128, 128, 1, 256", speed);
    let left_out = merge("0.0", rival("0.0"), "")
        .says("0 replaced, 1 kept for want of a new speed, 1 unchanged;")
        .says("left out 1 row with another solution and no speed; --force");
    assert!(!left_out.stderr.contains("no slower"));
    merge("0.0", rival("0.0"), "--force").says("1 replaced, 1 unchanged; 1 solution added");
    merge("9.0", rival("8.0"), "").says("0 replaced, 1 kept as no slower, 1 unchanged;");
    merge("9.0", LOGIC.to_owned(), "").says("0 replaced, 1 given a new speed, 1 unchanged;");
}
