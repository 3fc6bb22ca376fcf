//! `merge --ancestor`, by itself and as git's merge driver.

use gemmsmith_tests::{Run, Sandbox};

use crate::fixtures::{LOGIC, ROCBLAS, decision_trees, edited};
use crate::merge_properties::settled;
use crate::sandbox;

fn merge(versions: [&str; 3], flags: &str) -> Run {
    let sandbox = sandbox();
    for (name, text) in ["old", "ours", "theirs"].into_iter().zip(versions) {
        sandbox.write(name, text);
    }
    sandbox.run(&format!("merge ours theirs --ancestor old {flags}"))
}

/// Both ways round.
#[track_caller]
fn gives(ancestor: &str, sides: [&str; 2], expected: &str) {
    for [ours, theirs] in [sides, [sides[1], sides[0]]] {
        assert_eq!(
            merge([ancestor, ours, theirs], "").exits(0).stdout,
            expected
        );
    }
}

fn with_row(logic: &str, m: u32, solution: usize) -> String {
    edited(
        logic,
        "- null",
        &format!("  - - [{m}, 8, 1, 8]\n    - [{solution}, 2.5]\n- null"),
    )
}

/// With a further solution, which wins a new size.
fn grown(logic: &str, m: u32, depth: u32) -> String {
    let index = logic.matches("SolutionIndex").count();
    let solution = format!(
        "  - DepthU: {depth}\n    SolutionIndex: {index}\n    WorkGroup: [16, 16, 1]\n- [2, 3"
    );
    with_row(&edited(logic, "- [2, 3", &solution), m, index)
}

#[test]
fn their_solutions_and_sizes_follow_ours() {
    for logic in [LOGIC, ROCBLAS] {
        let (ours, theirs) = (grown(logic, 1, 128), grown(logic, 2, 256));
        assert_eq!(
            merge([logic, &ours, &theirs], "").exits(0).stdout,
            grown(&ours, 2, 256)
        );
    }
}

#[test]
fn edits_of_parameters_headers_speeds_and_comments_survive_new_sizes() {
    let changes: [fn(&str) -> String; 7] = [
        |text| edited(text, "StoreVectorWidth: 2", "StoreVectorWidth: 4"),
        |text| edited(text, "DepthU: 32\n    ", ""),
        |text| edited(text, "large\n", "large\n    StaggerU: 4\n"),
        |text| {
            edited(
                text,
                "- gfx942\n- [Device 74a1",
                "- {Architecture: gfx942, CUCount: 80}\n- [Device 74a0",
            )
        },
        |text| edited(text, "  UseBeta: true\n", "  UseBeta: true\n  UseBias: 1\n"),
        |text| edited(text, "900.5", "901.0"),
        |text| edited(text, "    SourceSwap", "    # Faster so.\n    SourceSwap") + "# End.\n",
    ];
    let sizes = with_row(&grown(LOGIC, 1, 128), 2, 0);
    for change in changes {
        gives(LOGIC, [&change(LOGIC), &sizes], &change(&sizes));
    }
}

#[test]
fn a_dropped_solution_returns_if_the_other_side_gives_it_a_size() {
    let (head, rest) = LOGIC.split_once("  - DepthU: 64").unwrap();
    let rows = "- [2, 3, 0, 1]\n- - - [128, 128, 1, 256]\n    - [0, 900.5]\n";
    let dropped = format!("{head}{rows}{}", &rest[rest.find("- null").unwrap()..]);
    gives(
        LOGIC,
        [&dropped, &with_row(LOGIC, 2, 0)],
        &with_row(&dropped, 2, 0),
    );
    let expected = edited(
        LOGIC,
        "[4096, 4096, 1, 4096]\n    - [1, 410000.0]",
        "[2, 8, 1, 8]\n    - [1, 2.5]",
    );
    let one_line = |text: &str| edited(text, "\n      Support", " Support");
    let logic = one_line(LOGIC);
    gives(
        &logic,
        [&dropped, &with_row(&logic, 2, 1)],
        &one_line(&expected),
    );
}

#[test]
fn a_conflict_is_named_by_its_size_and_either_side_of_it_is_whole() {
    let (ours, theirs) = (grown(LOGIC, 1, 128), grown(LOGIC, 1, 256));
    let run = merge([LOGIC, &ours, &theirs], "--name a.yaml").exits(1);
    let run = run.says("conflict: a.yaml: size [1, 8, 1, 8] has two winners");
    assert!(run.stdout.contains("  - - [1, 8, 1, 8]\n<<<<<<< ours\n    - [2, 2.5]\n=======\n    - [3, 2.5]\n>>>>>>> theirs\n"));
    let sandbox = sandbox();
    for (side, expected) in [&ours, &theirs].into_iter().enumerate() {
        sandbox
            .write("a.yaml", settled(&run.stdout, side))
            .run("edit a.yaml --prune")
            .exits(0);
        assert_eq!(&sandbox.read("a.yaml"), expected);
    }
    assert_eq!(
        merge([LOGIC, &ours, &theirs], "--force").exits(0).stdout,
        theirs
    );

    for (old, new, message) in [
        (
            "DepthU: 32",
            ["DepthU: 8", "DepthU: 16"],
            "size [128, 128, 1, 256]: solution 0 (small)",
        ),
        (
            "74a1",
            ["74a0", "74a2"],
            "the header: `DeviceNames` is [Device 74a0] in ours",
        ),
    ] {
        let sides = new.map(|new| edited(LOGIC, old, new));
        let run = merge([LOGIC, &sides[0], &sides[1]], "")
            .exits(1)
            .says(message);
        assert_eq!([0, 1].map(|side| settled(&run.stdout, side)), sides);
    }
}

#[test]
fn a_retuned_solution_is_another_one_even_under_the_same_name() {
    let nameless = edited(LOGIC, "    SolutionNameMin: small\n", "");
    let unmeasured = edited(LOGIC, "900.5", "0.0");
    for (old, speeds) in [
        (LOGIC, ["950.5", "960.5"]),
        (&nameless, ["950.5", "950.5"]),
        (&unmeasured, ["", ""]),
    ] {
        let retuned = |from, to, speed| edited(old, from, to).replace("900.5", speed);
        let ours = retuned("DepthU: 32", "DepthU: 16", speeds[0]);
        let theirs = retuned("StoreVectorWidth: 2", "StoreVectorWidth: 4", speeds[1]);
        merge([old, &ours, &theirs], "")
            .exits(1)
            .says("size [128, 128, 1, 256] has two winners");
        let text = merge([old, &ours, &with_row(old, 2, 0)], "")
            .exits(0)
            .stdout;
        for part in [
            "- - DepthU: 16",
            "  - DepthU: 32",
            "256]\n    - [0, ",
            "[2, 8, 1, 8]\n    - [2, 2.5]",
        ] {
            assert!(text.contains(part), "{part} in {text}");
        }
    }
}

#[test]
fn joined_edits_and_changes_that_new_solutions_miss_get_a_note() {
    let (shallow, grown) = (
        edited(LOGIC, "DepthU: 32", "DepthU: 16"),
        grown(LOGIC, 1, 128),
    );
    let no_depth = edited(
        &edited(LOGIC, "DepthU: 32\n    ", ""),
        "DepthU: 64\n    ",
        "",
    );
    for (ours, theirs, note) in [
        (
            shallow,
            &edited(LOGIC, "StoreVectorWidth: 2", "StoreVectorWidth: 4"),
            "(small) has the edits of both sides",
        ),
        (
            edited(LOGIC, "gfx942", "gfx950"),
            &grown,
            "made for gfx942, but ours changed the file to gfx950",
        ),
        (
            no_depth,
            &grown,
            "keep `DepthU`, which ours removed everywhere",
        ),
    ] {
        merge([LOGIC, &ours, theirs], "").exits(0).says(note);
    }
}

#[test]
fn installing_warns_of_the_attributes_that_it_overrides() {
    let sandbox = sandbox();
    sandbox.git("init -q").exits(0);
    sandbox
        .write(".gitattributes", "log.* merge=union\nown.yaml -merge\n")
        .write(".git/info/attributes", "own.yaml -merge\n");
    for name in ["a.yaml", "log.txt", "log.yaml", "own.yaml"] {
        sandbox.write(name, "a: 1\n");
    }
    sandbox.git("add .").exits(0);
    sandbox
        .run("hook install --merge-driver")
        .exits(0)
        .says("attribute of 1 file, such as log.yaml");
}

#[test]
fn two_new_files_of_one_name_are_joined() {
    let ours = grown(LOGIC, 1, 128);
    assert_eq!(
        merge(["", &ours, &grown(LOGIC, 2, 256)], "")
            .exits(0)
            .stdout,
        grown(&ours, 2, 256)
    );
}

#[test]
fn all_else_is_merged_by_lines() {
    let broken = edited(LOGIC, "[2, 3, 0, 1]", "[2, 3");
    for text in [
        "a: 1\nb: 2\nc: 3\nd: 4\n",
        "{\n\n\n\n",
        &broken,
        &decision_trees(),
    ] {
        let (ours, theirs) = (format!("# first\n{text}"), format!("{text}# last\n"));
        gives(text, [&ours, &theirs], &format!("{ours}# last\n"));
        merge(
            [text, &ours, &format!("# other\n{text}")],
            "--marker-size 9",
        )
        .exits(1)
        .says("<<<<<<<<< ours");
    }
}

fn commit_on(sandbox: &Sandbox, branch: &str, logic: &str, notes: &str) {
    sandbox
        .git(&format!("checkout -q -b {branch} start"))
        .exits(0);
    sandbox
        .write("my logic/a.yaml", logic)
        .write("notes.yaml", notes);
    sandbox.git("commit -qam change --no-verify").exits(0);
}

#[test]
fn git_merges_and_rebases_through_the_driver_until_it_is_uninstalled() {
    let (sandbox, ours, theirs) = (sandbox(), grown(LOGIC, 1, 128), grown(LOGIC, 2, 256));
    sandbox.git("init -q -b start").exits(0);
    sandbox
        .write("my logic/a.yaml", LOGIC)
        .write("notes.yaml", "a: 1\nb: 2\nc: 3\n");
    sandbox.write(".git/info/attributes", "*.png binary");
    sandbox.git("add .").exits(0);
    sandbox.git("commit -qm start").exits(0);
    for _ in 0..2 {
        sandbox.run("hook install --merge-driver").exits(0);
    }
    commit_on(&sandbox, "one", &ours, "a: 0\nb: 2\nc: 3\n");
    commit_on(
        &sandbox,
        "rival",
        &grown(LOGIC, 1, 256),
        "a: 1\nb: 2\nc: 3\n",
    );
    sandbox
        .git("merge one")
        .exits(1)
        .says("my logic/a.yaml: size [1, 8, 1, 8] has two winners");
    sandbox.git("merge --abort").exits(0);
    commit_on(&sandbox, "two", &theirs, "a: 1\nb: 2\nc: 0\n");
    for (command, expected) in [
        ("merge", grown(&theirs, 1, 128)),
        ("rebase", grown(&ours, 2, 256)),
    ] {
        sandbox.git("checkout -q --detach two").exits(0);
        sandbox.git(&format!("{command} one")).exits(0);
        assert_eq!(sandbox.read("my logic/a.yaml"), expected);
        assert_eq!(sandbox.read("notes.yaml"), "a: 0\nb: 2\nc: 0\n");
    }
    sandbox.run("hook uninstall").exits(0);
    assert_eq!(sandbox.read(".git/info/attributes"), "*.png binary");
    assert!(!sandbox.read(".git/config").contains("gemmsmith"));
    sandbox.git("checkout -q two").exits(0);
    sandbox.git("merge one").exits(1);
}
