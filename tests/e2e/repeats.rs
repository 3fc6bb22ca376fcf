//! Skipping what repeats the solution before changes no node, finding or byte.

use std::cell::Cell;
use std::path::Path;

use gemmsmith_library::builder::{self, Options};
use gemmsmith_lint::{Edits, Linter, Rule};
use gemmsmith_schema::Format;
use gemmsmith_schema::yaml::{Document, Span};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use crate::fixtures::{LOGIC, ROCBLAS};

/// The scanner leaves a text with this to the general parser, which shares nothing.
const SHORTCUT_OFF: &str = "# \u{1f6d1}\n";

/// Sound and faulty entries, in every form that the scanner takes, and some that it must not.
const ENTRIES: &[&str] = &[
    "DepthU: 16",
    "DepthU: 160",
    "DepthU: 16.0",
    "DepthU: -7",
    "DepthU: 010",
    "DepthU:",
    "DepthU: 16 # deep",
    "DepthU:  16",
    "'DepthU': 16",
    "DephtU: 16",
    "SourceSwap: 1",
    "SourceSwap: yes",
    "StaggerU: 0",
    "StaggerUStride: 512",
    "GlobalSplitU: true",
    "GlobalSplitUAlgorithm: 'MultipleBuffer'",
    "AssertNothing: 1",
    "Novel: {a: 1, a: 2}",
    "Novel: 3",
    "Other: [1, 2,\n      3]",
    "Other: [4\n      2]",
    "WorkGroup: [16, 4, 1]",
    "WorkGroup: [16, 4.5, true, 1]",
    "WorkGroup:\n    - 16\n    - 4\n    - 1",
    "WorkGroup: &id1 [32, 8, 1]",
    "MIWaveTile: *id1",
    "ProblemType:\n      DataType: 4\n      UseBeta: 1\n      UseBeta: true",
    "ProblemType:\n      DataType: 4\n      UseBeta: 1\n      UseBeta: true\n      Batched: 0",
    "SolutionNameMin: other",
    "SolutionNameMin: two\n      lines",
    "# remark",
    "",
    "- 1",
    "-1: 1",
    "  Deeper: 1",
];

/// What happens to the entry at a place.
#[derive(Clone, Debug)]
enum Change {
    Remove,
    Repeat,
    Insert(&'static str),
    /// That of the same key, if there is one.
    Set(&'static str),
}

fn changes() -> impl Strategy<Value = Vec<(Index, Change)>> {
    let change = prop_oneof![
        2 => Just(Change::Remove),
        1 => Just(Change::Repeat),
        1 => select(ENTRIES).prop_map(Change::Insert),
        6 => select(&ENTRIES[..ENTRIES.len() - 3]).prop_map(Change::Set),
    ];
    prop::collection::vec((any::<Index>(), change), 0..3)
}

/// `logic` with more solutions after its first, each a changed copy of the one before.
fn with_solutions(logic: &str, steps: Vec<Vec<(Index, Change)>>) -> String {
    let start = logic.find("\n- - ").unwrap() + "\n- - ".len();
    let end = start + logic[start..].find("\n  - ").unwrap();
    let mut entries: Vec<String> = Vec::new();
    for line in format!("    {}", &logic[start..end]).lines() {
        match entries.last_mut().filter(|_| line.starts_with("     ")) {
            Some(entry) => entry.extend(["\n", line]),
            None => entries.push(line.trim_start().to_owned()),
        }
    }
    let mut text = logic[..end].to_owned();
    for changes in steps {
        for (place, change) in changes {
            let at = 1 + place.index(entries.len() - 1);
            let key = |entry: &str| entry.split(':').next().map(str::to_owned);
            match change {
                Change::Remove if entries.len() > 2 => drop(entries.remove(at)),
                Change::Remove => {}
                Change::Repeat => entries.insert(at, entries[at - 1].clone()),
                Change::Insert(entry) => entries.insert(at, entry.to_owned()),
                Change::Set(entry) => match entries.iter().position(|own| key(own) == key(entry)) {
                    Some(same) => entries[same] = entry.to_owned(),
                    None => entries.insert(at, entry.to_owned()),
                },
            }
        }
        text.extend(["\n  - ", &entries.join("\n    ")]);
    }
    text + &logic[end..]
}

/// The conversions and the bytes of a build, or its errors.
fn built(path: &Path, text: &str, runtime: Format) -> Result<(u64, Vec<u8>), String> {
    std::fs::write(path, text).unwrap();
    let build = builder::build(&[path.to_owned()], &Options::new(runtime), || {});
    let build = build.map_err(|errors| format!("{errors:?}"))?;
    let mut bytes = Vec::new();
    for file in build.files() {
        file.write(&mut bytes).unwrap();
    }
    Ok((build.conversions(), bytes))
}

fn agree(logic: &str, runtime: &str) {
    let runtime = Format::named(runtime).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("logic.yaml");
    let mut linter = Linter::new(Rule::ALL.iter().copied());
    (linter.unsafe_fixes, linter.runtime) = (true, Some(runtime));
    let (with_shortcut, with_build) = (Cell::new(0), Cell::new(0));
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let line_ends = select(&["\n", "\n", "\r\n"][..]);
    let cases = (prop::collection::vec(changes(), 1..8), line_ends);
    let outcome = TestRunner::new(config).run(&cases, |(steps, line_end)| {
        let text = with_solutions(logic, steps).replace('\n', line_end);
        let plain = text.clone() + SHORTCUT_OFF;
        let whole = |text: &str| Span::new(0, text.len());
        let Some(scanned) = Document::scan(&text, whole(&text)) else {
            return Ok(());
        };
        prop_assert!(Document::scan(&plain, whole(&plain)).is_none());
        prop_assert!(Document::parse_generally(&text, whole(&text)).as_ref() == Ok(&scanned));
        with_shortcut.set(with_shortcut.get() + usize::from(scanned.repeated_entries() > 0));

        let [findings, expected] = [&text, &plain].map(|text| linter.check(&path, text.as_bytes()));
        prop_assert_eq!(&findings, &expected, "{}", text);
        let fixed = |findings| Edits::of(findings).0.apply(text.as_bytes());
        prop_assert_eq!(fixed(&findings), fixed(&expected));

        let build = built(&path, &text, runtime);
        with_build.set(with_build.get() + usize::from(build.is_ok()));
        prop_assert_eq!(build, built(&path, &plain, runtime), "{}", text);
        Ok(())
    });
    outcome.unwrap();
    assert!(with_shortcut.get() > 100 && with_build.get() > 20);
}

#[test]
fn the_shortcut_changes_nothing_in_hipblaslts_logic() {
    agree(LOGIC, "2024-10");
}

#[test]
fn the_shortcut_changes_nothing_in_rocblass_logic() {
    // A solution with an anchor or an alias is never taken over.
    let logic = ROCBLAS
        .replace("*problem", "derive")
        .replace("&problem", "");
    let logic = logic
        .replace("&group ", "")
        .replace("*group", "[16, 16, 1]");
    agree(&logic, "rocblas");
}
