//! Settings, baselines, known bugs and overlays.

use crate::rules_examples::{findings, logic, logic_with_solution, with_own_size};
use crate::sandbox;

const NONE: [&str; 0] = [];
const TWO_FAULTS: &str = "SourceSwap: 1\nStaggerU: 7\n";

/// Logic with a solution for each name and its further entries, and a row for each.
pub fn solutions(named: &[(&str, &str)]) -> String {
    let solution = |(index, (name, entries)): (usize, &(&str, &str))| {
        format!(
            "- {{SolutionIndex: {index}, SolutionNameMin: {name}, DepthU: {}, {entries}}}\n",
            32 + index
        )
    };
    let rows: String = (0..named.len())
        .map(|index| format!("- [[64, 64, 1, {index}], [{index}, 0.0]]\n"))
        .collect();
    logic(&format!(
        "Solutions:\n{}ExactLogic:\n{rows}",
        named.iter().enumerate().map(solution).collect::<String>()
    ))
}

#[test]
fn settings_choose_paths_severities_and_ignores_from_any_folder() {
    let sandbox = sandbox();
    for name in [
        "logic/a.yaml",
        "logic/old/b.yaml",
        "logic/Experimental/c.yaml",
        "elsewhere/d.yaml",
    ] {
        sandbox.write(name, logic_with_solution(TWO_FAULTS));
    }
    sandbox.write(
        "gemmsmith.toml",
        "version = 1\n[lint]\npaths = ['logic']\nexclude = ['Experimental']\n\
         [lint.severity]\ntype-mismatch = 'warning'\nvalue-out-of-range = 'error'\n\
         [lint.per-path-ignores]\n'logic/old/**' = ['type-mismatch']\n",
    );
    let expected = [
        "warning type-mismatch",
        "error value-out-of-range",
        "error value-out-of-range",
    ];
    assert_eq!(findings(&sandbox, ""), expected);
    let from_below = gemmsmith_tests::Run::of(
        sandbox
            .gemmsmith()
            .arg("lint")
            .current_dir(sandbox.path("logic/old")),
    );
    from_below
        .exits(1)
        .says("Checked 2 files: 2 errors and 1 warning.");
    sandbox
        .run("lint logic/Experimental/c.yaml")
        .exits(0)
        .says("Checked 0 files");

    sandbox
        .run("lint --fix --ignore value-out-of-range")
        .exits(0);
    assert!(sandbox.read("logic/a.yaml").contains("SourceSwap: true"));
    assert!(
        sandbox.read("logic/old/b.yaml").contains("SourceSwap: 1"),
        "an ignored finding was fixed"
    );
}

#[test]
fn select_overrides_the_settings_choice_of_rules() {
    let sandbox = sandbox();
    sandbox.write("a.yaml", logic_with_solution(TWO_FAULTS));
    sandbox.write(
        "gemmsmith.toml",
        "[lint]\nignore = ['type-mismatch']\nseverity = { value-out-of-range = 'off' }\n",
    );
    assert_eq!(findings(&sandbox, "a.yaml"), NONE);
    assert_eq!(
        findings(&sandbox, "--select type-mismatch a.yaml"),
        ["error type-mismatch"]
    );
}

#[test]
fn bad_settings_stop_the_run_with_their_cause() {
    let cases = [
        (
            "[lint]\nignore = ['type-mismach']\n",
            "did you mean `type-mismatch`?",
        ),
        ("[lint]\n\nexcludes = []\n", "line 3"),
        (
            "[lint.severity]\nwork-group = 'fatal'\n",
            "expected one of `error`, `warning`, `off`",
        ),
        ("version = 2\n[later]\n", "has version 2"),
        ("[lint]\nbaseline = 'gone.json'\n", "gone.json"),
        (
            "[lint.parameters.Solution]\nNew = { type = 'int' }\n",
            "Solution.New.type",
        ),
        (
            "[lint.parameters.Solution]\nNew = { type = 'integer', minimum = 'one' }\n",
            "Solution.New",
        ),
        (
            "[lint.parameters.Solution]\nNew = { type = 'integer', maximun = 3 }\n",
            "maximun",
        ),
        (
            "[lint.parameters.Solutions]\nNew = { type = 'integer' }\n",
            "Solutions",
        ),
    ];
    for (settings, cause) in cases {
        sandbox()
            .write("gemmsmith.toml", settings)
            .run("lint")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_baseline_survives_retuning_and_hides_nothing_new() {
    let (old, bad_group) = (("old", "SourceSwap: 1"), "WorkGroup: [3, 3, 1]");
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", solutions(&[old, ("other", bad_group)]));
    sandbox
        .run("lint logic --write-baseline accepted.json")
        .exits(0)
        .says("accepts 2 findings");
    sandbox.write("gemmsmith.toml", "[lint]\nbaseline = 'accepted.json'\n");

    sandbox.write(
        "logic/a.yaml",
        solutions(&[("new", "StaggerU: 0"), ("other", bad_group), old]),
    );
    sandbox
        .run("lint")
        .exits(0)
        .says("Left out as accepted: 2 findings.");
    assert_eq!(findings(&sandbox, "--no-baseline").len(), 2);

    // The same fault in a new solution, and a new fault in an old one.
    sandbox.write(
        "logic/a.yaml",
        solutions(&[
            ("new", "SourceSwap: 1"),
            ("old", "SourceSwap: 1, BufferStore: 1"),
        ]),
    );
    let found = sandbox
        .run("lint --format concise")
        .exits(1)
        .says("2 errors")
        .stdout;
    assert!(
        found.contains("`SourceSwap`") && found.contains("`BufferStore`"),
        "{found}"
    );
}

#[test]
fn writing_a_baseline_keeps_what_the_run_did_not_check() {
    let sandbox = sandbox();
    sandbox
        .write("a.yaml", logic_with_solution(TWO_FAULTS))
        .write("b.yaml", logic_with_solution(TWO_FAULTS));
    sandbox
        .run("lint --write-baseline")
        .says("gemmsmith-baseline.json accepts 4 findings");
    sandbox.write("a.yaml", with_own_size(&logic("")));
    sandbox
        .run("lint a.yaml --select type-mismatch --write-baseline")
        .says("accepts 3 findings");
    sandbox
        .run("lint a.yaml --write-baseline")
        .says("accepts 2 findings");
    assert_eq!(
        findings(&sandbox, "--baseline gemmsmith-baseline.json"),
        NONE
    );
    // The flag's value was meant as the path to check.
    sandbox.run("lint --write-baseline b.yaml").exits(2);
    assert_eq!(sandbox.read("b.yaml"), logic_with_solution(TWO_FAULTS));
}

#[test]
fn known_bugs_excuse_only_what_tensile_logic_excuses() {
    let sandbox = sandbox();
    let faults = "MatrixInstruction: [16, 16, 32, 1], SourceSwap: 1";
    sandbox.write(
        "tree/logic/a.yaml",
        solutions(&[
            ("listed", faults),
            ("by_index", "WorkGroup: [3, 3, 1]"),
            ("fine", "StaggerU: 0"),
        ]),
    );
    let skips = "version: 1\nskips:\n- {path: logic/a.yaml, solution_name: listed, ticket: T-1}\n- {path: logic/a.yaml, solution_index: 1}\n\
                 - {path: logic/unchecked.yaml, solution_name: listed}\n";
    sandbox.write("bugs.yaml", skips);
    assert_eq!(
        findings(
            &sandbox,
            "tree --check-all --ignore incomplete-solution --known-bugs bugs.yaml"
        ),
        ["error type-mismatch"]
    );

    let line = "lint tree --known-bugs bugs.yaml --ignore type-mismatch";
    sandbox.run(&format!("{line} --strict-known-bugs")).exits(0);
    sandbox.write(
        "bugs.yaml",
        format!("{skips}- {{path: logic/a.yaml, solution_name: fine}}\n"),
    );
    sandbox
        .run(line)
        .exits(0)
        .says("warning: a known bug is no longer found");
    sandbox
        .run(&format!("{line} --strict-known-bugs"))
        .exits(1)
        .says("solution fine of logic/a.yaml");
}

#[test]
fn a_fault_that_was_accepted_as_a_warning_is_reported_as_an_error() {
    let sandbox = sandbox();
    sandbox
        .write("a.yaml", solutions(&[("s", "GlobalSplitU: 5000")]))
        .run("lint --write-baseline b.json")
        .exits(0);
    sandbox.write(
        "gemmsmith.toml",
        "[lint.severity]\nvalue-out-of-range = \"error\"\n",
    );
    assert_eq!(findings(&sandbox, "--baseline b.json"), [""; 0]);
    // The first release wrote no mark.
    sandbox.write(
        "first.json",
        sandbox.read("b.json").replace(" (warning)", ""),
    );
    assert_eq!(findings(&sandbox, "--baseline first.json"), [""; 0]);
    sandbox.write("a.yaml", solutions(&[("s", "GlobalSplitU: -7")]));
    assert_eq!(
        findings(&sandbox, "--baseline b.json"),
        ["error value-out-of-range"]
    );
}

#[test]
fn architecture_takes_every_form_of_list_and_refuses_a_slip() {
    let sandbox = sandbox();
    sandbox.write("a.yaml", logic_with_solution("SourceSwap: 1\n"));
    for list in [
        "gfx950_gfx942",
        "gfx942-xnack+",
        "gfx950[id=75a0,id=75a3],gfx942",
    ] {
        sandbox.run(&format!("lint --architecture {list}")).exits(1);
    }
    sandbox.run("lint --architecture gfx950").exits(0);
    sandbox
        .run("lint --architecture gfx924")
        .exits(2)
        .says("`gfx924` is not a known architecture");
    sandbox.write(
        "b.yaml",
        logic_with_solution("").replace("gfx942", "gfx1300"),
    );
    sandbox
        .run("lint --architecture gfx1300")
        .exits(0)
        .says("Checked 1 file");
}

#[test]
fn architecture_keeps_the_logic_of_its_targets() {
    let sandbox = sandbox();
    let faulty = logic_with_solution("SourceSwap: 1\n");
    sandbox.write("a.yaml", &faulty).write(
        "b.yaml",
        faulty
            .replace("gfx942", "gfx90a")
            .replace("aquavanjaram", "aldebaran"),
    );
    sandbox
        .run("lint --architecture gfx90a:xnack+")
        .exits(1)
        .says("b.yaml")
        .says("Checked 1 file");
    sandbox
        .run("lint --architecture gfx942[cu=80,cu=96];gfx90a;")
        .says("Checked 2 files");
    sandbox
        .run("lint --architecture all")
        .says("Checked 2 files");
    sandbox
        .run("lint --architecture 942")
        .exits(2)
        .says("`942` is not an architecture");
}

#[test]
fn an_overlay_adds_and_retypes_parameters_everywhere() {
    let sandbox = sandbox();
    sandbox.write(
        "a.yaml",
        logic_with_solution(
            "PrefetchTwice: 1\nSourceSwap: 2\nAssertTall: 9\nPrefetchTwcie: true\n",
        ),
    );
    sandbox.write("b.yaml", "BenchmarkProblems:\n- - {DataType: h}\n  - ForkParameters: [PrefetchTwice: [0, true], SourceSwap: [2, 3]]\n");
    assert_eq!(
        findings(&sandbox, "a.yaml"),
        ["error type-mismatch", "error unknown-assertion"]
    );

    let overlay = "version: 1\nSolution:\n  PrefetchTwice: {type: boolean}\n  SourceSwap: {type: integer, enum: [0, 1, 2]}\n  AssertTall: {type: integer, maximum: 8}\n";
    sandbox.write("overlay.yml", overlay);
    assert_eq!(
        findings(&sandbox, "--overlay overlay.yml a.yaml"),
        [
            "error type-mismatch",
            "error value-out-of-range",
            "warning misspelt-key"
        ]
    );
    assert_eq!(
        findings(&sandbox, "--overlay overlay.yml b.yaml"),
        ["error type-mismatch", "error value-out-of-range"]
    );

    sandbox.write("gemmsmith.toml", "[lint]\noverlay = 'overlay.yml'\n[lint.parameters.Solution]\nAssertTall = { type = 'integer' }\n");
    sandbox.run("lint --fix a.yaml").exits(0);
    assert!(
        sandbox
            .read("a.yaml")
            .contains("PrefetchTwice: true\n  SourceSwap: 2\n")
    );
}

#[test]
fn the_settings_of_the_manual_work_as_they_are() {
    let manual = include_str!("../../docs/lint.md");
    let (_, example) = manual.split_once("```toml\n").unwrap();
    let sandbox = sandbox();
    sandbox.write("gemmsmith.toml", example.split_once("```").unwrap().0);
    sandbox.write("a.yaml", crate::fixtures::LOGIC);
    sandbox.run("lint").exits(0).says("Checked 1 file");
}

#[test]
fn each_file_is_held_to_the_nearest_settings_above_it() {
    let sandbox = sandbox();
    for name in ["a.yaml", "p/deep/b.yaml", "p/old/c.yaml"] {
        sandbox.write(name, logic_with_solution(TWO_FAULTS));
    }
    let settings = "[lint]\nignore = ['type-mismatch']\nexclude = ['old']\nbaseline = 'own.json'\n";
    sandbox
        .write("p/gemmsmith.toml", settings)
        .write("top.toml", "");
    sandbox
        .run("lint --write-baseline")
        .says("gemmsmith-baseline.json accepts 2 findings")
        .says("p/own.json accepts 1 finding");
    for paths in ["", "a.yaml p"] {
        sandbox
            .run(&format!("lint {paths}"))
            .says("Checked 2 files: 1 error and 1 warning");
    }
    sandbox
        .run("lint --config top.toml")
        .says("Checked 3 files: 3 errors");
}
