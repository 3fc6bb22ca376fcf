//! Odd, damaged and hostile files, for all rules at once.

use std::collections::BTreeSet;

use gemmsmith_library::logic::View;
use gemmsmith_lint::{Edits, Finding, Linter, Rule};
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::{File, FileKind, Logic, check, keys};

use crate::fixtures::{KERNEL, LOGIC};
use crate::rules_examples::{findings, logic, logic_with_solution};
use crate::sandbox;

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_rest() {
    let sandbox = sandbox();
    let utf_16: Vec<_> = "\u{feff}a: 1\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    sandbox
        .write("a.yaml", utf_16)
        .write("b.YML", logic_with_solution("StaggerU: 7\n"));
    assert_eq!(
        findings(&sandbox, "--select value-out-of-range ."),
        ["error unreadable", "warning value-out-of-range"]
    );
    sandbox.run("lint").exits(1).says("UTF-16");
}

#[test]
fn other_yaml_is_only_checked_for_syntax_and_repeated_keys() {
    let sandbox = sandbox();
    let text = "include: a.yaml\ninclude: b.yaml\ntypes: &half [f16]\ntypes: &full [f32]\nTests:\n- {<<: *elsewhere, DepthU: \"no\", 1: a, \"1\": b}\n";
    sandbox
        .write("a.yaml", text)
        .write("b.yaml", "Tests:\n- {name: a, name: b}\n");
    assert_eq!(findings(&sandbox, "a.yaml"), [""; 0]);
    assert_eq!(findings(&sandbox, "b.yaml"), ["error duplicate-key"]);
}

#[test]
fn logic_that_is_cut_anywhere_never_passes() {
    let linter = Linter::new(Rule::ALL.iter().copied());
    for end in 0..LOGIC.trim_end().len() {
        let found = linter.check("gfx942/GridBased/a.yaml".as_ref(), &LOGIC.as_bytes()[..end]);
        assert!(
            found
                .iter()
                .any(|finding| finding.diagnosis.severity == gemmsmith_lint::Severity::Error),
            "cut at {end}"
        );
    }
}

/// The walk remembers an entry's findings, and must report them at each later occurrence.
#[test]
fn a_repeated_entry_has_its_findings_at_its_own_place() {
    let solution = |depth| {
        format!("- DepthU: {depth}\n  Odd: {{a: 1, a: 2}}\n  ProblemType:\n    TransposeB: 1\n")
    };
    let text = logic(&format!(
        "LibraryType: FreeSize\nSolutions:\n{}{}{}",
        solution(8),
        solution(128),
        solution(16)
    ));
    let rules = Rule::ALL.iter().copied().filter(|rule| rule.is_default());
    let found = Linter::new(rules).check("a.yaml".as_ref(), text.as_bytes());
    let places: Vec<_> = found
        .iter()
        .map(|each| {
            (
                each.diagnosis.rule,
                each.position.line,
                each.position.column,
            )
        })
        .collect();
    let expected = [11, 15, 19].map(|line| {
        [
            (Rule::DuplicateKey, line, 15),
            (Rule::TypeMismatch, line + 2, 17),
        ]
    });
    assert_eq!(places, expected.concat());
}

#[test]
fn a_merge_key_brings_its_entries_into_a_solution() {
    let sandbox = sandbox();
    sandbox.write(
        "a.yaml",
        logic_with_solution("StaggerU: 7\n<<: {WorkGroupMappingXCC: 3}\n"),
    );
    assert_eq!(
        findings(&sandbox, "a.yaml"),
        [
            "warning value-out-of-range",
            "warning value-out-of-range",
            "error xcc-mapping"
        ]
    );
}

#[test]
fn what_would_be_read_again_and_again_is_refused() {
    let sandbox = sandbox();
    let numbers = "1, ".repeat(5000);
    sandbox
        .write(
            "defaults.yaml",
            logic(&format!("DefaultSolution: {{WorkGroup: [{numbers}]}}\n")),
        )
        .write(
            "aliases.yaml",
            format!(
                "a: &a {}\nb: [{}]\n",
                "x".repeat(1 << 20),
                "*a, ".repeat(300)
            ),
        )
        .write("deep.yaml", "[".repeat(100_000));
    sandbox
        .run("lint defaults.yaml")
        .exits(1)
        .says("the limit is 8192 bytes");
    sandbox
        .run("lint aliases.yaml")
        .exits(1)
        .says("more than the limit");
    let deep = sandbox.run("lint deep.yaml").exits(1).says("limit");
    assert!(!deep.stdout.contains("truncated"), "{}", deep.stdout);
}

/// The linter skips what repeats the solution before; the build looks at every value.
fn assert_types_as_the_build_checks_them(text: &str, found: &[Finding]) {
    let Some(file) = File::yaml(text)
        .ok()
        .filter(|file| file.kind == FileKind::Logic && file.dangling_alias().is_none())
    else {
        return;
    };
    let mut expected = BTreeSet::new();
    let table = file
        .roots()
        .next()
        .and_then(|root| Some(View::new(Logic::read(root).ok()?).table));
    for root in file.roots() {
        check::mismatches(root, keys::LOGIC, &Overlay::default(), &mut |mismatch| {
            if !table.is_some_and(|table| table.discards(&mismatch)) {
                expected.insert((mismatch.node.span(), mismatch.to_string()));
            }
        });
    }
    let mismatches = found
        .iter()
        .filter(|each| each.diagnosis.rule == Rule::TypeMismatch);
    let actual: BTreeSet<_> = mismatches
        .map(|each| (each.span, each.diagnosis.headline.clone()))
        .collect();
    assert_eq!(actual, expected, "{text}");
}

#[test]
fn no_mutation_makes_a_rule_or_a_fix_panic() {
    const WORDS: [&str; 14] = [
        "-9223372036854775808",
        "9223372036854775807",
        "0",
        "-1",
        "[]",
        "{}",
        "null",
        "é",
        "&a 1",
        "*a",
        "[0, 0, 0, 0]",
        "{<<: {a: 1}}",
        "''",
        "1e999",
    ];
    let fixtures = gemmsmith_tests::files_below(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/2026").as_ref(),
    );
    let mut files: Vec<_> = fixtures
        .into_iter()
        .map(|path| (std::fs::read_to_string(&path).unwrap(), path))
        .collect();
    files.extend([
        (LOGIC.to_owned(), "a.yaml".into()),
        (KERNEL.to_owned(), "a.s".into()),
    ]);
    let mut linter = Linter::new(Rule::ALL.iter().copied());
    linter.unsafe_fixes = true;
    let (mut state, mut with_findings) = (0x9e37_79b9_7f4a_7c15_u64, 0);
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for (text, path) in files.iter().cycle().take(20_000) {
        let mut pieces: Vec<String> = text
            .split_inclusive([' ', ',', '[', ']', '\n'])
            .map(str::to_owned)
            .collect();
        for _ in 0..1 + below(3) {
            let (at, other) = (below(pieces.len()), below(pieces.len()));
            let separator = pieces[at].chars().last().unwrap_or(' ');
            pieces[at] = if below(4) == 0 {
                pieces[other].clone()
            } else {
                format!("{}{separator}", WORDS[below(WORDS.len())])
            };
        }
        let mutated = pieces.concat();
        let found = linter.check(path, mutated.as_bytes());
        assert_types_as_the_build_checks_them(&mutated, &found);
        linter.check(path, &Edits::of(&found).0.apply(mutated.as_bytes()));
        with_findings += usize::from(
            found
                .iter()
                .any(|finding| finding.diagnosis.rule != Rule::YamlSyntax),
        );
    }
    assert!(
        with_findings > 2000,
        "only {with_findings} mutations reached the rules"
    );
}
