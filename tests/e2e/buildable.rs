//! Lint and the build agree: what lint passes for a runtime, `codegen` builds.

use std::fs;
use std::ops::Range;
use std::path::Path;

use gemmsmith_library::builder::{self, Options};
use gemmsmith_lint::{Linter, Rule, Severity};
use gemmsmith_schema::{File, FileKind, Format, FormatSet, Keys, Logic, keys};
use gemmsmith_tests::{files_below, test_data};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

/// `LOGIC` for a chip whose schedule has its name.
fn logic_for(architecture: &str) -> String {
    edited(
        LOGIC,
        "- aquavanjaram\n- gfx942",
        &format!("- {architecture}\n- {architecture}"),
    )
}

/// `LOGIC` with one more entry after each that starts with `anchor`.
fn with_entry(anchor: &str, entry: &str) -> String {
    let key = entry.split(':').next().unwrap();
    let mut text = String::new();
    for line in LOGIC
        .lines()
        .filter(|line| !line.trim_start().starts_with(&format!("{key}:")))
    {
        text += &format!("{line}\n");
        if let Some(indent) = line.find(anchor) {
            text += &format!("{}{entry}\n", " ".repeat(indent));
        }
    }
    assert!(text.contains(entry), "no {anchor}");
    text
}

#[test]
fn what_one_format_cannot_hold_is_reported_for_that_runtime_alone() {
    for (anchor, entry) in [
        ("DepthU:", "GlobalSplitU: -1"),
        ("TransposeB:", "SwizzleTensorA: true"),
    ] {
        let sandbox = sandbox();
        sandbox.write("logic.yaml", with_entry(anchor, entry));
        let key = entry.split(':').next().unwrap();
        let findings = sandbox
            .run("lint logic.yaml --runtime 2024-10 --format json")
            .exits(1)
            .json();
        let finding = &findings[0];
        assert_eq!(finding["rule"], "unbuildable", "{findings}");
        assert!(finding["message"].as_str().unwrap().contains(key));
        let place = format!("logic.yaml:{}:{}", finding["line"], finding["column"]);
        sandbox
            .run("codegen logic.yaml --out old --runtime 2024-10")
            .exits(1)
            .says(&place);

        sandbox.run("lint logic.yaml").exits(0);
        sandbox.run("lint logic.yaml --runtime 2026").exits(0);
        sandbox
            .run("codegen logic.yaml --out new --runtime 2026")
            .exits(0);
        sandbox.write("gemmsmith.toml", "runtime = \"2024-10\"");
        sandbox.run("lint logic.yaml").exits(1);
    }
}

#[test]
fn files_that_cannot_share_a_library_are_reported() {
    let sandbox = sandbox();
    let kind = LOGIC.trim_end().rsplit(' ').next().unwrap();
    sandbox.write("logic/a.yaml", edited(LOGIC, kind, "GridBased"));
    sandbox.write("logic/b.yaml", edited(LOGIC, kind, "Euclidean"));
    sandbox.run("lint logic").exits(0);
    let findings = sandbox
        .run("lint logic --runtime 2026 --format json")
        .exits(1)
        .json();
    assert_eq!(findings[0]["path"], "logic/b.yaml", "{findings}");
    sandbox
        .run("codegen logic --out out --runtime 2026")
        .exits(1)
        .says("b.yaml");
}

#[test]
fn what_depends_on_more_than_the_file_is_a_warning() {
    let sandbox = sandbox();
    sandbox.write("new.yaml", logic_for("gfx1151"));
    let findings = sandbox
        .run("lint new.yaml --runtime 2024-10 --select unbuildable --format json")
        .exits(0)
        .json();
    assert!(
        findings[0]["message"]
            .as_str()
            .unwrap()
            .contains("does not know gfx1151")
    );
    sandbox
        .run("codegen new.yaml --out out --runtime 2024-10")
        .exits(0)
        .says("does not know gfx1151");

    // The kernel may state what the solution lacks.
    sandbox.write(
        "custom.yaml",
        edited(LOGIC, "DepthU: 32", "CustomKernelName: elsewhere"),
    );
    let findings = sandbox
        .run("lint custom.yaml --runtime 2026 --format json")
        .exits(0)
        .json();
    assert!(
        findings[0]["message"]
            .as_str()
            .unwrap()
            .contains("--custom-kernels"),
        "{findings}"
    );
}

#[test]
fn experimental_logic_is_tried_but_not_linked() {
    let sandbox = sandbox();
    let kind = LOGIC.trim_end().rsplit(' ').next().unwrap();
    sandbox.write("Logic/a.yaml", edited(LOGIC, kind, "GridBased"));
    sandbox.write(
        "Logic/Experimental/b.yaml",
        edited(LOGIC, kind, "Euclidean"),
    );
    sandbox.run("lint Logic --runtime 2026").exits(0);
    sandbox.run("lint Logic --runtime 2024-10").exits(1);
    sandbox.write(
        "experimental/logic/c.yaml",
        with_entry("DepthU:", "StreamK: 1"),
    );
    sandbox
        .run("lint experimental/logic --runtime 2026 --select unbuildable")
        .exits(1);
}

#[test]
fn a_fault_that_another_rule_names_is_reported_once() {
    let sandbox = sandbox();
    sandbox.write("logic.yaml", with_entry("DepthU:", "StaggerU: many"));
    let findings = sandbox
        .run("lint logic.yaml --runtime 2026 --format json")
        .exits(1)
        .json();
    let rules: Vec<_> = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|each| &each["rule"])
        .collect();
    assert!(
        rules.iter().all(|rule| *rule == "type-mismatch"),
        "{findings}"
    );
}

#[test]
fn a_stepping_with_a_name_of_its_own_gets_a_library_of_that_name() {
    let sandbox = sandbox();
    for chip in ["gfx1250", "gfx1250-strict"] {
        sandbox.write(format!("logic/{chip}.yaml"), logic_for(chip));
    }
    sandbox
        .run("lint logic --runtime 2026 --select unbuildable,unknown-architecture")
        .exits(0)
        .says("0 warnings");
    sandbox
        .run("codegen logic --out out --runtime 2026")
        .exits(0);
    let master = "out/gfx1250-strict/TensileLibrary_lazy_gfx1250-strict.dat.zlib";
    let summary = sandbox
        .run(&format!("inspect {master} --format json"))
        .exits(0)
        .json();
    assert_eq!(summary["hardware"][0]["name"], "gfx1250");
    sandbox.run("lint out --runtime 2026").exits(0);
    sandbox
        .run("codegen logic --out one --runtime 2026 --layout single")
        .exits(1)
        .says("both gfx1250");
}

#[test]
fn lint_and_codegen_take_the_same_lists_of_architectures() {
    let sandbox = sandbox();
    for chip in ["gfx1151", "gfx1200", "gfx1201"] {
        sandbox.write(format!("logic/{chip}.yaml"), logic_for(chip));
    }
    for list in [
        "gfx1200_gfx1201",
        "gfx1200:xnack+;gfx1201[cu=32]",
        "gfx1201,gfx1200",
    ] {
        sandbox
            .run(&format!(
                "lint logic --select unreadable --architecture {list}"
            ))
            .exits(0)
            .says("Checked 2 files");
        let line = format!("codegen logic --out out --runtime 2026 --architecture {list}");
        sandbox.run(&line).exits(0).says("from 2 logic files");
    }
    sandbox.run("lint logic --architecture mi300").exits(2);
    sandbox
        .run("codegen logic --out out --runtime 2026 --architecture mi300")
        .exits(2);
}

/// Of every type, and at the edges of what the formats hold.
const VALUES: [&str; 24] = [
    "-2",
    "-1",
    "0",
    "1",
    "2",
    "3",
    "4",
    "5",
    "64",
    "40000",
    "4294967296",
    "99999999999999999999",
    "0.5",
    "1.0",
    ".inf",
    "true",
    "false",
    "null",
    "''",
    "word",
    "[]",
    "[1, 2]",
    "[0, 0, 0, 0]",
    "{0: 1}",
];

/// The entries of the problem type, the defaults and the solutions that have a line to themselves.
fn entries(text: &str) -> Vec<Range<usize>> {
    let file = File::yaml(text).unwrap();
    let logic = Logic::read(file.roots().next().unwrap()).unwrap();
    let shared = [
        keys::LogicDict::ProblemType,
        keys::LogicDict::DefaultSolution,
    ];
    let maps = shared.into_iter().filter_map(|key| logic.parts.node(key));
    let all = maps
        .chain(logic.solutions())
        .flat_map(|map| map.entries().into_iter().flatten());
    let spans = all.map(|(key, value)| key.span().start()..value.span().end());
    spans
        .filter(|span| {
            text[..span.start].ends_with("\n  ") || text[..span.start].ends_with("\n    ")
        })
        .collect()
}

/// Deletes an entry, gives it another value, or puts another of the model's keys before it.
fn mutated(text: &str, (entry, action, value, key): (Index, u8, Index, Index)) -> String {
    let span = entry.get(&entries(text)).clone();
    let (old, value) = (&text[span.clone()], value.get(&VALUES));
    let indent = text[..span.start].rsplit('\n').next().unwrap();
    let own_key = old.split(':').next().unwrap();
    let scopes = [keys::Solution::scope(), keys::ProblemType::scope()];
    let scope = scopes
        .into_iter()
        .find(|scope| scope.find(own_key).is_some());
    let new = match (action, scope) {
        (0, _) => String::new(),
        (1, Some(scope)) => format!("{}: {value}\n{indent}{old}", key.get(scope.fields).name),
        _ => format!("{own_key}: {value}"),
    };
    [&text[..span.start], &new, &text[span.end..]].concat()
}

/// What came of the mutated files that no rule but `unbuildable` has an error for.
#[derive(Default, Debug)]
struct Tally {
    built: usize,
    refused: usize,
}

fn compare(path: &Path, text: &str, runtime: Format, tally: &mut Tally) {
    let mut linter = Linter::new(Rule::ALL.iter().copied().filter(|rule| rule.is_default()));
    linter.runtime = Some(runtime);
    let findings = linter.check(path, text.as_bytes());
    let diagnoses = || findings.iter().map(|finding| &finding.diagnosis);
    // Lint says that it cannot try solutions without their kernels, and a build needs those.
    if diagnoses().any(|each| each.headline.ends_with("kernels that are not at hand")) {
        return;
    }
    let errors: Vec<_> = diagnoses()
        .filter(|each| each.severity == Severity::Error)
        .collect();
    fs::write(path, text).unwrap();
    let refusal = builder::build(&[path.to_owned()], &Options::new(runtime), || {}).err();
    let unbuildable = errors
        .iter()
        .filter(|each| each.rule == Rule::Unbuildable)
        .count();
    assert!(
        refusal.is_none() || !errors.is_empty(),
        "lint passes for {runtime}, but: {refusal:?}"
    );
    assert!(
        refusal.is_some() || unbuildable == 0,
        "it builds for {runtime}, but: {errors:?}"
    );
    tally.built += usize::from(errors.is_empty());
    tally.refused += usize::from(unbuildable > 0 && unbuildable == errors.len());
}

/// `PROPTEST_CASES` sets the length of the run.
fn agree_on_mutations(seeds: &[String]) {
    let mut config = ProptestConfig {
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    config.cases *= 8;
    let folder = tempfile::tempdir().unwrap();
    let tally = std::cell::RefCell::new(Tally::default());
    let mutation = (any::<Index>(), 0..4_u8, any::<Index>(), any::<Index>());
    let cases = (any::<Index>(), prop::collection::vec(mutation, 1..3));
    let outcome = TestRunner::new(config).run(&cases, |(seed, mutations)| {
        let text = mutations
            .into_iter()
            .fold(seed.get(seeds).clone(), |text, each| mutated(&text, each));
        for runtime in FormatSet::since(Format::OLDEST.name).iter() {
            compare(
                &folder.path().join("logic.yaml"),
                &text,
                runtime,
                &mut tally.borrow_mut(),
            );
        }
        Ok(())
    });
    outcome.unwrap();
    let tally = tally.into_inner();
    assert!(tally.built > 100 && tally.refused > 5, "{tally:?}");
}

/// The logic below `folder`, with its wrong types repaired.
fn seeds(folder: &Path, keeps: impl Fn(usize, &Path) -> bool) -> Vec<String> {
    let sandbox = sandbox();
    let is_logic = |text: &String| File::yaml(text).is_ok_and(|file| file.kind == FileKind::Logic);
    let files = files_below(folder).into_iter().enumerate();
    let texts = files
        .filter(|(number, path)| keeps(*number, path))
        .filter_map(|(_, path)| fs::read_to_string(path).ok());
    let mut names = Vec::new();
    for (number, text) in texts.filter(is_logic).enumerate() {
        names.push(format!("{number}.yaml"));
        sandbox.write(&names[number], text);
    }
    sandbox.run("lint . --fix --select type-mismatch").exits(0);
    names.iter().map(|name| sandbox.read(name)).collect()
}

#[test]
fn what_lint_passes_of_mutated_fixtures_builds() {
    let sandbox = sandbox();
    sandbox.write("logic.yaml", LOGIC);
    let as_dict = sandbox.run("convert logic.yaml --to dict").exits(0).stdout;
    agree_on_mutations(&[LOGIC.to_owned(), as_dict]);
}

#[test]
fn what_lint_passes_of_mutated_real_solutions_builds() {
    let Some(data) = test_data() else { return };
    let is_small = |path: &Path| path.metadata().unwrap().len() < 16 << 10;
    let seeds = seeds(&data.join("corpus/logic"), |number, path| {
        number % 3 == 0 && is_small(path)
    });
    assert!(seeds.len() > 20, "{}", seeds.len());
    agree_on_mutations(&seeds);
}
