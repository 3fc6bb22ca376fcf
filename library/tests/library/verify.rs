//! The faults of built libraries that no mutation of one field shows.

use std::fs;
use std::path::{Path, PathBuf};

use crate::fixture::{V2024_10, V2026};
use gemmsmith_library::verify::{self, Effect, Finding, Kind};
use gemmsmith_library::{decode_library, read_library};
use gemmsmith_tests::files_below;
use tempfile::TempDir;

use crate::fixture::{self, Logic, compressed};
use crate::value::Value;

const TYPE_ROWS: &str =
    "library.rows.0.library.map.Contraction_l_Alik_Bljk_Cijk_Dijk.rows.0.library.rows";

/// A lazy library of 2026 with two children.
struct Installed {
    folder: TempDir,
    children: [PathBuf; 2],
    mapping: PathBuf,
    master: PathBuf,
}

impl Installed {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let files = fixture::files(
            &[
                Logic {
                    problem: "DataType: 7",
                    ..Logic::default()
                },
                Logic::default(),
            ],
            V2026,
        );
        let [first, second, mapping, master] = [0, 1, 2, 3].map(|number| {
            let path = folder.path().join(files[number].0.file_name().unwrap());
            fs::write(&path, &files[number].1).unwrap();
            path
        });
        Self {
            folder,
            children: [first, second],
            mapping,
            master,
        }
    }

    fn findings(&self) -> Vec<Finding> {
        check(&files_below(self.folder.path()))
    }

    fn kinds(&self) -> Vec<Kind> {
        self.findings().iter().map(|finding| finding.kind).collect()
    }
}

fn check(paths: &[PathBuf]) -> Vec<Finding> {
    let reports = paths
        .iter()
        .map(|path| verify::file(path, &fs::read(path).unwrap(), None));
    let (findings, summaries): (Vec<_>, Vec<_>) = reports
        .map(|report| (report.findings, report.summary))
        .unzip();
    [
        findings.concat(),
        verify::installation(&summaries, verify::Scope::default()),
    ]
    .concat()
}

fn edit(path: &Path, change: impl FnOnce(&mut Value)) {
    let mut root = Value::parse(&fs::read(path).unwrap());
    change(&mut root);
    fs::write(path, root.bytes()).unwrap();
}

#[test]
fn a_fresh_library_has_no_findings_plain_or_compressed() {
    let library = Installed::new();
    assert_eq!(library.findings(), []);
    for path in files_below(library.folder.path()) {
        fs::write(
            path.with_added_extension("zlib"),
            compressed(&fs::read(&path).unwrap()),
        )
        .unwrap();
        assert_eq!(library.findings(), []);
        fs::remove_file(path).unwrap();
    }
    assert_eq!(library.findings(), []);
}

#[test]
fn a_finding_names_the_field_and_the_outcome_once() {
    let files = fixture::files(
        &[Logic {
            solutions: vec![""; 3],
            ..Logic::default()
        }],
        V2026,
    );
    let (path, mut root) = (&files[0].0, Value::parse(&files[0].1));
    for position in [1, 2] {
        *root.at(&format!("solutions.{position}.sizeMapping.DirectToLdsA")) = Value::Int(0);
    }
    let findings: Vec<_> = verify::file(path, &root.bytes(), None)
        .findings
        .iter()
        .map(Finding::to_string)
        .collect();
    assert_eq!(
        findings,
        [
            ".solutions[1].sizeMapping.DirectToLdsA: an int where a bool is wanted (and 1 more like it); \
        the runtime throws std::bad_cast when it loads this file"
        ]
    );
}

#[test]
fn a_library_is_held_to_the_runtime_that_is_named() {
    let logic = [Logic {
        header: "ArchitectureName: gfx942",
        ..Logic::default()
    }];
    for (written, other, key) in [
        (V2024_10, V2026, ".taskPredicate"),
        (V2026, V2024_10, ".computeInputType"),
    ] {
        let (path, bytes) = &fixture::files(&logic, written)[0];
        for runtime in [None, Some(written)] {
            assert_eq!(verify::file(path, bytes, runtime).findings, []);
        }
        let findings = verify::file(path, bytes, Some(other)).findings;
        assert!(
            findings
                .iter()
                .any(|each| each.kind == Kind::MissingKey && each.field.ends_with(key))
        );
    }
}

#[test]
fn a_predicate_in_the_wrong_place_and_an_unknown_chip_are_unknown_names() {
    let library = Installed::new();
    edit(&library.children[0], |root| {
        *root.at("solutions.0.problemPredicate") = root.at("solutions.0.hardwarePredicate").clone()
    });
    edit(&library.master, |root| {
        *root.at("library.rows.0.predicate.value.value.0.value") = "gfx000".into()
    });
    assert_eq!(library.kinds(), [Kind::UnknownName; 2]);
}

#[test]
fn places_and_files_must_map_one_to_one() {
    let copy = |from: &str, to: &str| {
        let library = Installed::new();
        edit(&library.master, |root| {
            *root.at(TYPE_ROWS).at(to) = root.at(TYPE_ROWS).at(from).clone()
        });
        library
            .findings()
            .iter()
            .map(|finding| (finding.kind, finding.effect))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        copy("0.predicate", "1.predicate"),
        [(Kind::SharedPlace, Effect::LosesSolutions)]
    );
    assert_eq!(
        copy("0.library", "1.library"),
        [(Kind::SharedPlace, Effect::MergesTables)]
    );
}

#[test]
fn a_child_must_be_there_and_load() {
    let library = Installed::new();
    let bytes = fs::read(&library.children[1]).unwrap();
    fs::write(&library.children[1], &bytes[..bytes.len() / 2]).unwrap();
    assert_eq!(library.kinds(), [Kind::Unreadable]);
    let from_the_master = check(std::slice::from_ref(&library.master));
    assert!(from_the_master.len() == 1 && from_the_master[0].message.contains("cannot be loaded"));
    fs::remove_file(&library.children[1]).unwrap();
    assert_eq!(library.kinds(), [Kind::MissingChild; 2]);
    assert!(
        library.findings()[0]
            .field
            .ends_with(".rows[1].library.value")
    );
}

#[test]
fn a_master_and_its_mapping_need_each_other() {
    for remove_master in [false, true] {
        let library = Installed::new();
        fs::remove_file(if remove_master {
            &library.master
        } else {
            &library.mapping
        })
        .unwrap();
        assert_eq!(library.kinds(), [Kind::Mapping]);
    }
}

#[test]
fn a_mapping_names_files_of_its_architecture_and_every_fallback() {
    let library = Installed::new();
    fs::copy(
        &library.children[0],
        library
            .master
            .with_file_name("TensileLibrary_fallback_gfx950.dat"),
    )
    .unwrap();
    fs::copy(
        &library.children[0],
        library.master.with_file_name("TensileLibrary_fallback.dat"),
    )
    .unwrap();
    edit(&library.mapping, |root| {
        root.entries()
            .push((Value::Int(9), "TensileLibrary_fallback".into()))
    });
    let findings = library.findings();
    assert_eq!(library.kinds(), [Kind::Mapping; 2]);
    assert!(
        findings[0].message.contains("does not end in _gfx950")
            && findings[1].message.contains("is not in it")
    );
}

#[test]
fn every_index_is_unique_and_leads_to_its_file() {
    let library = Installed::new();
    edit(&library.children[1], |root| {
        *root.at("solutions.0.index") = Value::Int(0);
        *root.at("library.rows.0.library.table.0.index") = Value::Int(0);
    });
    assert_eq!(library.kinds(), [Kind::DuplicateIndex, Kind::Mapping]);
}

#[test]
fn a_compressed_twin_must_not_hide_a_file() {
    let library = Installed::new();
    let [first, second] = &library.children;
    fs::write(
        second.with_added_extension("zlib"),
        compressed(&fs::read(second).unwrap()),
    )
    .unwrap();
    fs::copy(first, second).unwrap();
    assert_eq!(library.kinds(), [Kind::StaleTwin]);
}

#[test]
fn the_indexed_layout_is_read_and_checked() {
    let library = Installed::new();
    let (child, listed) = (
        &library.children[0],
        read_library(&library.children[0]).unwrap(),
    );
    edit(child, |root| {
        let blob = root.remove("solutions").at("0").bytes();
        let table = [0, 0, blob.len() as i128].map(Value::Int);
        let added = [
            ("format_version", Value::Int(2)),
            ("solutions_index", Value::List(table.into())),
            ("solutions_blob", Value::Binary(blob)),
        ];
        root.entries()
            .extend(added.map(|(key, value)| (key.into(), value)));
    });
    assert_eq!(
        (read_library(child).unwrap(), library.findings()),
        (listed, Vec::new())
    );
    edit(child, |root| {
        *root.at("solutions_index.1") = Value::Int(1 << 40)
    });
    assert_eq!(library.kinds(), [Kind::Unreadable]);
}

#[test]
fn other_data_in_a_dat_is_left_alone() {
    let operations = Value::Map(vec![("gfx942".into(), Value::Map(Vec::new()))]).bytes();
    for bytes in [&operations[..], b"1 2 3\n", b""] {
        assert_eq!(
            verify::file(Path::new("hipblasltExtOpLibrary.dat"), bytes, None).findings,
            []
        );
        assert_ne!(
            verify::file(Path::new("TensileLibrary.dat"), bytes, None).findings,
            []
        );
    }
}

#[test]
fn claims_of_gigabytes_and_endless_nesting_are_refused() {
    let solutions = |rest: &[u8]| [b"\x82\xa9solutions", rest].concat();
    let negations = [
        &b"\x82\xa9solutions\x91\x81\xb0problemPredicate"[..],
        &b"\x82\xa4type\xa3Not\xa5value".repeat(100_000),
    ]
    .concat();
    let scramble = |number: u64| (number * number * number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let noise: Vec<_> = (0..1 << 17)
        .flat_map(|number| scramble(number).to_le_bytes())
        .collect();
    for (name, bytes, cause) in [
        (
            "TensileLibrary.dat",
            solutions(b"\xdd\xff\xff\xff\xff"),
            "does not fit the file",
        ),
        (
            "TensileLibrary.dat",
            solutions(b"\x91\xdf\xff\xff\xff\xff"),
            "does not fit the file",
        ),
        (
            "TensileLibrary.dat",
            solutions(b"\xdb\xff\xff\xff\xff"),
            "ends early",
        ),
        ("TensileLibrary.dat", negations, "deeper than the limit"),
        (
            "TensileLibrary.dat.zlib",
            compressed(&vec![0; 64 << 20]),
            "more than the limit",
        ),
        // What does not shrink earns no room for a bomb behind it.
        (
            "TensileLibrary.dat.zlib",
            compressed(&[noise, vec![0; 64 << 20]].concat()),
            "more than the limit",
        ),
        (
            "TensileLibrary.dat.zlib",
            compressed(&solutions(b"\x90"))[..12].to_vec(),
            "not a whole zlib stream",
        ),
    ] {
        let findings = verify::file(Path::new(name), &bytes, None).findings;
        assert!(
            findings.len() == 1 && findings[0].message.contains(cause),
            "{findings:?}"
        );
        assert!(decode_library(Path::new(name), &bytes).is_err());
    }
}
