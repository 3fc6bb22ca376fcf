//! Damaged libraries, from a fixed seed. `PROPTEST_CASES` makes the run longer.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use gemmsmith_library::catalog::{Catalog, Whole};
use gemmsmith_library::diff::Diff;
use gemmsmith_library::installed::File;
use gemmsmith_library::select::{Device, Query, Selector};
use gemmsmith_library::verify::{self, Effect};
use gemmsmith_library::wire::{DataType, Library, Wire};
use gemmsmith_schema::Format;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::fixture::{self, Logic, compressed};
use crate::fixture::{V2024_10, V2026};
use crate::value::Value;

const NAME: &str = "TensileLibrary.dat";

/// A lazy file of each format, with several kinds of table.
static SEEDS: LazyLock<[(Format, Vec<u8>); 2]> = LazyLock::new(|| {
    let grid = Logic {
        header: "ArchitectureName: gfx942",
        solutions: vec![
            "GlobalSplitU: 2, GlobalSplitUAlgorithm: MultipleBufferSingleKernel",
            "",
        ],
        rows: "[[[64, 64, 1, 64], [0, 0]], [[64, 512, 2, 64], [1, 0]], [[512, 64, 1, 64], [1, 0]]]",
        ..Logic::default()
    };
    [(V2024_10, "Equality"), (V2026, "Prediction")].map(|(runtime, kind)| {
        (
            runtime,
            fixture::files(
                &[
                    grid.clone(),
                    Logic {
                        kind,
                        ..grid.clone()
                    },
                ],
                runtime,
            )
            .remove(0)
            .1,
        )
    })
});

fn scalar() -> impl Strategy<Value = Value> {
    let edges = [
        0,
        1,
        -1,
        2,
        i32::MIN.into(),
        i32::MAX.into(),
        i64::MIN.into(),
        i64::MAX.into(),
        u64::MAX.into(),
    ];
    let names = [
        "",
        "And",
        "Not",
        "Range",
        "Euclidean",
        "Single",
        "Placeholder",
        "Half",
    ];
    prop_oneof![
        6 => proptest::sample::select(edges.to_vec()).prop_map(Value::Int),
        1 => proptest::sample::select(names.to_vec()).prop_map(Value::from),
        1 => any::<f64>().prop_map(Value::Float),
        1 => Just(Value::List(Vec::new())),
    ]
}

/// What can be catalogued can be printed, and compared with a sound file.
fn look_and_compare(bytes: &[u8]) {
    let path = Path::new(NAME);
    let _ = Catalog::read(path, bytes, None, |damaged| {
        damaged.summary().unwrap();
        let printed = Whole::read(path, bytes, |whole| serde_json::to_string(whole).is_ok());
        assert_eq!(printed, Ok(Some(true)));
        let compared = Catalog::read(path, &SEEDS[0].1, None, |sound| {
            Diff::between(sound, damaged).is_ok()
        });
        assert_eq!(compared, Ok(Some(true)));
    });
}

/// Nothing panics, and what decodes is stable, and is not said to throw.
fn exercise(runtime: Format, bytes: &[u8]) {
    let findings = verify::file(Path::new(NAME), bytes, Some(runtime)).findings;
    look_and_compare(bytes);
    let Ok(library) = Library::from_bytes(bytes) else {
        return;
    };
    let encoded = library.to_bytes();
    assert_eq!(Library::from_bytes(&encoded).unwrap().to_bytes(), encoded);
    // The decoder is wider than a loader in the split-K factor alone.
    assert!(
        findings
            .iter()
            .all(|each| each.effect != Effect::Throws || each.field.ends_with(".globalSplitU")),
        "{findings:?}"
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let selector = Selector::open(file.path()).unwrap();
    for (side, batch) in [(0, 0), (100, 1), (300, 2), (u64::MAX, u64::MAX)] {
        let mut query = Query::new([side; 3], DataType::Half, DataType::Half, DataType::Float);
        (query.trans_a, query.batch) = (true, batch);
        if let Ok(answer) = selector.explain(&Device::new("gfx942", 304), &query, 5) {
            assert!(answer.solutions.len() <= 5);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn changed_bytes(format in 0..2_usize, changes in vec(any::<(Index, u8)>(), 1..4)) {
        let (runtime, mut bytes) = SEEDS[format].clone();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        exercise(runtime, &bytes);
    }

    #[test]
    fn changed_values(format in 0..2_usize, changes in vec((any::<Index>(), scalar()), 1..4)) {
        let (runtime, mut root) = (SEEDS[format].0, Value::parse(&SEEDS[format].1));
        for (at, value) in changes {
            let mut places = root.places();
            places.retain(|(path, _)| std::mem::discriminant(root.at(path)) == std::mem::discriminant(&value));
            if !places.is_empty() {
                *root.at(&at.get(&places).0) = value;
            }
        }
        exercise(runtime, &root.bytes());
    }

    #[test]
    fn every_prefix_is_unreadable(format in 0..2_usize, zlib: bool, at: Index) {
        let plain = &SEEDS[format].1;
        let (name, bytes) = if zlib { ("TensileLibrary.dat.zlib", compressed(plain)) } else { (NAME, plain.clone()) };
        let prefix = &bytes[..at.index(bytes.len())];
        prop_assert!(gemmsmith_library::decode_library(Path::new(name), prefix).is_err());
        prop_assert!(File::parse(Path::new(name), prefix).is_err());
        prop_assert_eq!(verify::file(Path::new(name), prefix, None).findings[0].kind, verify::Kind::Unreadable);
    }

    #[test]
    fn noise_is_no_library(bytes in vec(any::<u8>(), 0..200)) {
        prop_assert!(Library::from_bytes(&bytes).is_err());
        prop_assert!(!verify::file(Path::new(NAME), &bytes, None).findings.is_empty());
    }
}
