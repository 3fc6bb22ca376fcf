//! Baselines while files move, and as they age.

use gemmsmith_tests::Sandbox;

use crate::adoption::solutions;
use crate::rules_examples::findings;
use crate::sandbox;

const OLD: (&str, &str) = ("old", "SourceSwap: 1, BufferStore: 1");
const BAD_GROUP: (&str, &str) = ("group", "WorkGroup: [3, 3, 1]");
const BASELINE: &str = "gemmsmith-baseline.json";

/// Two chips' files of one name with different faults, committed under the hook.
fn adopted() -> Sandbox {
    let sandbox = sandbox();
    sandbox
        .write("logic/one/a.yaml", solutions(&[OLD]))
        .write("logic/two/a.yaml", solutions(&[OLD, BAD_GROUP]));
    sandbox.git("init").exits(0);
    sandbox.run("init").exits(0).says("accepts 5 findings");
    commit(&sandbox).exits(0);
    sandbox
}

fn commit(sandbox: &Sandbox) -> gemmsmith_tests::Run {
    sandbox.git("add -A").exits(0);
    sandbox.git("commit -m change")
}

#[test]
fn a_moved_folder_keeps_its_accepted_findings_and_gains_none() {
    let sandbox = adopted();
    sandbox.git("mv logic tuned").exits(0);
    sandbox.write(
        "tuned/one/a.yaml",
        solutions(&[OLD, ("new", "SourceSwap: 1")]),
    );
    commit(&sandbox).exits(1).says(": 1 error and");
    // Its sibling has this one accepted.
    sandbox.write("tuned/one/a.yaml", solutions(&[OLD, BAD_GROUP]));
    commit(&sandbox).exits(1).says(": 1 error and");
    sandbox.write("tuned/one/a.yaml", solutions(&[OLD]));
    commit(&sandbox)
        .exits(0)
        .says("knows 2 files by an earlier path");

    let run = sandbox.run("lint --fix").exits(0);
    assert!(!run.stderr.contains("is stale"), "{run:?}");
    assert_eq!(sandbox.read("tuned/one/a.yaml"), solutions(&[OLD]));
    sandbox.run("lint tuned/one --write-baseline").exits(0);
    sandbox.run("lint tuned/two/a.yaml").exits(0);
    sandbox
        .run("lint --prune-baseline")
        .exits(0)
        .says("accepts 5 findings");
    assert!(!sandbox.read(BASELINE).contains("logic"));
}

#[test]
fn a_renamed_file_is_known_by_its_text_but_a_copy_or_a_stranger_is_new() {
    let sandbox = adopted();
    sandbox.write("c.yaml", "GlobalParameters: {KernelTime: 1}\n");
    sandbox.run("lint --write-baseline").exits(0);
    commit(&sandbox).exits(0);
    sandbox.git("mv logic/two/a.yaml logic/two/b.yaml").exits(0);
    sandbox.git("mv c.yaml d.yaml").exits(0);
    commit(&sandbox).exits(0);
    sandbox.write("logic/two/copy.yaml", sandbox.read("logic/two/b.yaml"));
    sandbox.run("lint").exits(1).says(": 3 errors");
    sandbox.git("clean --force").exits(0);
    sandbox.git("rm d.yaml").exits(0);
    sandbox.write("e.yaml", "GlobalParameters:\n  KernelTime: 1\n");
    commit(&sandbox).exits(1).says("`KernelTime` is an int");
}

#[test]
fn stale_entries_are_reported_and_pruning_accepts_nothing_new() {
    let sandbox = adopted();
    sandbox.git("rm logic/one/a.yaml").exits(0);
    sandbox.write("logic/two/a.yaml", solutions(&[OLD]));
    sandbox
        .run("lint")
        .exits(0)
        .says("3 accepted findings in 2 files no longer found")
        .says("2 in logic/one/a.yaml, which is gone");
    let run = sandbox.run("lint logic/two --ignore work-group");
    assert!(!run.stderr.contains("stale"), "{run:?}");

    sandbox.write(
        "logic/two/a.yaml",
        solutions(&[OLD, ("new", "SourceSwap: 1")]),
    );
    sandbox
        .run("lint --prune-baseline")
        .exits(1)
        .says("accepts 2 findings");
    let run = sandbox.run("lint").exits(1).says(": 1 error and");
    assert!(!run.stderr.contains("stale"), "{run:?}");
    std::fs::remove_file(sandbox.path("gemmsmith.toml")).unwrap();
    sandbox.run("lint --prune-baseline").exits(2);
}

#[test]
fn an_accepted_number_does_not_excuse_a_word_in_its_place() {
    let sandbox = adopted();
    let changed = ("old", "SourceSwap: maybe, BufferStore: 1");
    sandbox.write("logic/one/a.yaml", solutions(&[changed]));
    assert_eq!(
        findings(&sandbox, "--ignore rival-winners"),
        ["error type-mismatch"]
    );
}

#[test]
fn a_value_that_cannot_be_converted_is_not_excused_by_one_that_can() {
    let sandbox = adopted();
    let worse = solutions(&[("old", "SourceSwap: 7, BufferStore: 1")]);
    sandbox.write("logic/one/a.yaml", &worse);
    sandbox.run("lint").exits(1).says(": 1 error and");
    sandbox.run("lint --write-baseline").exits(0);
    sandbox.run("lint").exits(0);
    sandbox.write("logic/one/a.yaml", solutions(&[OLD]));
    sandbox.run("lint").exits(0);

    // The first version accepts any value, also once a run that does not see the file has rewritten it.
    sandbox
        .write("a.yaml", worse)
        .write("b.json", include_str!("../fixtures/baseline_1.json"));
    for _ in 0..2 {
        sandbox.run("lint a.yaml --baseline b.json").exits(0);
        sandbox.run("lint logic --write-baseline b.json").exits(0);
    }
}

#[test]
fn pruning_keeps_what_has_moved_outside_a_sparse_checkout() {
    let sandbox = adopted();
    sandbox.git("mv logic/two logic/three").exits(0);
    commit(&sandbox).exits(0);
    sandbox.git("sparse-checkout set logic/one").exits(0);
    sandbox
        .run("lint --prune-baseline")
        .exits(0)
        .says("accepts 5 findings. It keeps");
    sandbox.git("sparse-checkout disable").exits(0);
    sandbox.run("lint").exits(0);
}

/// Users store these marks and sketches, so no release may change them.
#[test]
fn the_second_version_is_written_as_the_manual_shows_it() {
    let written = adopted().read(BASELINE);
    assert!(
        include_str!("../../docs/baselines.md").contains(&written),
        "{written}"
    );
}

#[test]
fn the_first_version_means_what_it_meant_and_is_rewritten_without_loss() {
    let sandbox = sandbox();
    let faults = [OLD, BAD_GROUP, ("warned", "StaggerU: 7")];
    sandbox
        .write("a.yaml", solutions(&faults))
        .write("b.yaml", "a: 1\na: 2\n");
    sandbox.write("b.json", include_str!("../fixtures/baseline_1.json"));
    for _ in 0..2 {
        sandbox
            .run("lint --baseline b.json")
            .exits(0)
            .says("0 warnings. Left out as accepted: 5 findings");
        sandbox.write("a.yaml", solutions(&[("new", OLD.1)]));
        sandbox
            .run("lint --baseline b.json")
            .exits(1)
            .says(": 2 errors");
        sandbox.write("a.yaml", solutions(&faults));
        // This run does not see a.yaml.
        sandbox
            .run("lint b.yaml --write-baseline b.json")
            .says("accepts 5 findings");
        assert!(sandbox.read("b.json").contains("\"version\": 2"));
    }
}

#[test]
fn a_damaged_baseline_is_refused_with_its_cause() {
    let sandbox = adopted();
    let sound = sandbox.read(BASELINE);
    for (from, to, cause) in [
        ("type-mismatch #", "type-mismatch #x", "`sets` lacks"),
        ("\"folders\"", "<<<<<<<", "line 3"),
        ("\"version\": 2", "\"version\": 3", "version 3"),
    ] {
        sandbox.write(BASELINE, sound.replacen(from, to, 1));
        sandbox.run("lint").exits(2).says(cause);
    }
}
