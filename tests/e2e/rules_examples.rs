//! The examples in the rules' comments, run through the program.

use std::collections::BTreeSet;

use gemmsmith_lint::Rule;
use gemmsmith_tests::Sandbox;

use crate::sandbox;

const LOGIC: &str = "\
MinimumRequiredVersion: 5.0.0
ScheduleName: aquavanjaram
ArchitectureName: gfx942
DeviceNames: [Device 74a1]
ProblemType: {OperationType: GEMM, DataType: 4, ComputeDataType: 0}
Solutions: [{DepthU: 32}]
IndexOrder: [2, 3, 0, 1]
ExactLogic: [[[128, 128, 1, 64], [0, 0.0]]]
LibraryType: GridBased
";
const TENSILE: &str = "\
MinimumRequiredVersion: 4.40.0
ScheduleName: hip
ArchitectureName: fallback
ProblemType: {DataType: 0, Batched: true, ComplexConjugateA: false, ComplexConjugateB: false, \
NumIndicesC: 3, TotalIndices: 4, IndexAssignmentsA: [0, 3, 2], IndexAssignmentsB: [1, 3, 2], \
IndicesFree: [0, 1], IndicesBatch: [2], IndicesSummation: [3]}
Solutions: [{KernelLanguage: Source, ProblemType: derive}]
LibraryType: Matching
";
const SOLUTION: &str =
    "SolutionIndex: 0\nMatrixInstruction: [16, 16, 16, 1]\nWorkGroup: [64, 4, 1]\n";
const METADATA: &str = "\
custom.config: {InternalSupportParams: {KernArgsVersion: 2}}
amdhsa.kernels: [{.name: gemm, .symbol: gemm.kd}]
";

/// Rules whose faults are not text. Their tests are in `rules_libraries.rs` and `rules_input.rs`.
/// Files of tuned solutions are only checked by name, which `rules_overrides.rs` does.
fn has_examples(rule: Rule) -> bool {
    let is_apart = ["dat-", "override-"].map(|start| rule.name().starts_with(start));
    ![Rule::Unreadable, Rule::Unbuildable].contains(&rule) && !is_apart.contains(&true)
}

/// `entries`, after the lines of `base` whose keys it does not have.
fn merged(base: &str, entries: &str) -> String {
    let key = |line: &str| line.split(':').next().unwrap().to_owned();
    let kept = base
        .lines()
        .filter(|line| !entries.lines().any(|entry| key(entry) == key(line)));
    kept.flat_map(|line| [line, "\n"]).collect::<String>() + entries
}

/// Valid logic for gfx942 with these top-level entries.
pub fn logic(entries: &str) -> String {
    merged(LOGIC, entries)
}

/// `logic` with a row for another size, so that it is no rival of a second file.
pub fn with_own_size(logic: &str) -> String {
    crate::fixtures::edited(logic, "[128, 128, 1, 64]", "[256, 128, 1, 64]")
}

/// Valid logic whose one solution has these entries.
pub fn logic_with_solution(entries: &str) -> String {
    let indented: String = merged(SOLUTION, entries)
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect();
    logic(&format!("Solutions:\n-{}", &indented[1..]))
}

/// The custom kernel `gemm` with these top-level entries in its metadata.
pub fn kernel(entries: &str) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.globl gemm\ngemm:\n  s_endpgm\n\
         .amdgpu_metadata\n---\n{}...\n.end_amdgpu_metadata\n",
        merged(METADATA, entries)
    )
}

/// Each finding of `lint ARGUMENTS` as `severity rule`.
pub fn findings(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let found = sandbox
        .run(&format!("lint --format json {arguments}"))
        .json();
    let describe = |finding: &serde_json::Value| {
        format!(
            "{} {}",
            finding["severity"].as_str().unwrap(),
            finding["rule"].as_str().unwrap()
        )
    };
    found.as_array().unwrap().iter().map(describe).collect()
}

/// The files of the section `heading` of a rule's comment, each changed by `save`.
pub fn example(rule: Rule, heading: &str, save: fn(String) -> String) -> Sandbox {
    let documentation = rule.documentation();
    let section = documentation
        .split(&format!("## {heading}\n"))
        .nth(1)
        .unwrap_or_else(|| panic!("{} has no {heading}", rule.name()));
    let sandbox = sandbox();
    for block in section
        .split("\n## ")
        .next()
        .unwrap()
        .split("```")
        .skip(1)
        .step_by(2)
    {
        let (fence, text) = block.split_once('\n').unwrap();
        let first_line = text
            .lines()
            .next()
            .unwrap()
            .strip_prefix("# ")
            .filter(|line| !line.contains(' '));
        let (name, text) = match fence {
            "yaml,solution" => ("logic.yaml", logic_with_solution(text)),
            "yaml,logic" => ("logic.yaml", logic(text)),
            "yaml,tensile" => ("logic.yaml", merged(TENSILE, text)),
            "yaml,kernel" => ("gemm.s", kernel(text)),
            "yaml" => ("file.yaml", text.to_owned()),
            "csv" => ("tuned.csv", text.to_owned()),
            "asm" => ("file.s", text.to_owned()),
            other => panic!("{} has an example of the unknown kind {other}", rule.name()),
        };
        sandbox.write(first_line.unwrap_or(name), save(text));
    }
    sandbox
}

fn rules_with_examples() -> impl Iterator<Item = Rule> {
    Rule::ALL.iter().copied().filter(|&rule| has_examples(rule))
}

#[test]
fn each_bad_example_breaks_its_rule() {
    for rule in rules_with_examples() {
        let found = findings(&example(rule, "Bad", |text| text), "--check-all .");
        assert!(
            found
                .iter()
                .any(|each| each.ends_with(&format!(" {}", rule.name()))),
            "{}: {found:?}",
            rule.name()
        );
    }
}

#[test]
fn each_good_example_breaks_no_rule() {
    for rule in rules_with_examples() {
        let mut found = findings(&example(rule, "Good", |text| text), "--check-all .");
        // An example shows only the keys that its own rule is about.
        found.retain(|each| !each.contains(" incomplete-") || each.ends_with(rule.name()));
        assert!(found.is_empty(), "{}: {found:?}", rule.name());
    }
}

#[test]
fn a_rule_that_is_left_out_is_silent_and_one_that_is_selected_is_alone() {
    for rule in rules_with_examples().filter(|&rule| rule != Rule::YamlSyntax) {
        let (sandbox, name) = (example(rule, "Bad", |text| text), rule.name());
        let rules = |flag: &str| -> BTreeSet<String> {
            findings(&sandbox, &format!("{flag} {name} ."))
                .iter()
                .map(|each| each.split(' ').nth(1).unwrap().to_owned())
                .collect()
        };
        assert_eq!(rules("--select"), BTreeSet::from([name.to_owned()]));
        assert!(!rules("--ignore").contains(name), "{name}");
    }
}

#[test]
fn the_way_that_a_file_is_saved_changes_no_finding() {
    let ways: [fn(String) -> String; 2] = [
        |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
        |text| {
            if text.contains(".amdgpu_metadata") {
                format!("// note\n{text}")
            } else {
                format!("# note\n---\n{text}...\n")
            }
        },
    ];
    for rule in rules_with_examples() {
        let plain = findings(&example(rule, "Bad", |text| text), ".");
        for save in ways {
            assert_eq!(
                findings(&example(rule, "Bad", save), "."),
                plain,
                "{}",
                rule.name()
            );
        }
    }
}

#[test]
fn only_wrong_types_are_fixed_unasked_and_every_unsafe_fix_settles() {
    let mut repaired = Vec::new();
    for rule in rules_with_examples().filter(|&rule| rule != Rule::TypeMismatch) {
        let sandbox = example(rule, "Bad", |text| text.replace('\n', "\r\n"));
        assert_eq!(sandbox.run("lint --diff .").stdout, "", "{}", rule.name());
        let has_fix = !sandbox
            .run(&format!(
                "lint --diff --unsafe-fixes --select {} .",
                rule.name()
            ))
            .stdout
            .is_empty();
        assert_eq!(
            has_fix,
            rule.documentation()
                .replace('\n', " ")
                .contains("unsafe fix"),
            "{}",
            rule.name()
        );
        if has_fix {
            sandbox.run("lint --fix --unsafe-fixes .").exits(0);
            assert_eq!(findings(&sandbox, "."), [""; 0], "{}", rule.name());
            repaired.push(rule);
        }
    }
    assert!(repaired.contains(&Rule::DuplicateKey) && repaired.contains(&Rule::MisspeltKey));
}

/// A baseline of version 1 names a fault by its headline, and later ones by the names in that.
#[test]
fn the_faults_that_released_baselines_name_keep_their_words() {
    let mut lines = String::new();
    for rule in rules_with_examples() {
        let sandbox = example(rule, "Bad", |text| text);
        lines += &sandbox.run("lint --check-all --format concise .").stdout;
    }
    let released = include_str!("../fixtures/baseline_faults.txt");
    let is_lost = |fault: &&str| {
        let start = format!("[{}", fault.replacen(':', "]:", 1));
        !["\n", ": ", "; "]
            .iter()
            .any(|end| lines.contains(&format!("{start}{end}")))
    };
    let lost: Vec<_> = released.lines().filter(is_lost).collect();
    assert!(lost.is_empty() && !released.is_empty(), "{lost:#?}");
}

#[test]
fn explain_prints_a_rule_or_lists_them() {
    let sandbox = sandbox();
    sandbox
        .run("lint --explain xcc-mapping")
        .exits(0)
        .says("# xcc-mapping")
        .says("**Why**")
        .says("```yaml\nWorkGroupMappingXCC: 8");
    assert_eq!(
        sandbox
            .run("lint --explain")
            .exits(0)
            .stdout
            .lines()
            .count(),
        Rule::ALL.len()
    );
    sandbox
        .run("lint --explain xcc-maping")
        .exits(2)
        .says("did you mean `xcc-mapping`?");
}
