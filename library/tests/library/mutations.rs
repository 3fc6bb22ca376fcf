//! `verify` against what upstream's C++ loader did with each mutated field.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use gemmsmith_library::verify::{self, Effect};
use gemmsmith_tests::{files_below, test_data};

use crate::value::Value;

fn mutate(root: &mut Value, path: &str, mutation: &str) {
    if mutation == "missing" {
        root.remove(path);
        return;
    }
    let value = root.at(path);
    match mutation {
        "nil" => *value = Value::Nil,
        "true" => *value = Value::Bool(true),
        "int" if matches!(value, Value::Int(_)) => {}
        "int" => *value = Value::Int(1),
        "neg" => *value = Value::Int(-1),
        "2^31" => *value = Value::Int(1 << 31),
        "2^63" => *value = Value::Int(1 << 63),
        "f1.0" => *value = Value::Float(1.0),
        "f1.5" => *value = Value::Float(1.5),
        "str" => *value = "unheard of".into(),
        "empty" => value.items().clear(),
        "longer" => {
            let last = value.items().last().cloned();
            value.items().extend(last);
        }
        "unknownkey" => value.entries().push(("unheard of".into(), Value::Int(1))),
        other => panic!("no mutation {other}"),
    }
}

fn verdict(root: &Value) -> &'static str {
    let findings = verify::file(Path::new("TensileLibrary.dat"), &root.bytes(), None).findings;
    let mut verdicts = findings.iter().filter_map(|finding| match finding.effect {
        Effect::Throws => Some("THROW:msgpack::v1::type_error"),
        Effect::Refuses => Some("null"),
        Effect::Crashes => Some("SIG11"),
        _ => None,
    });
    verdicts.next().unwrap_or("ok")
}

#[test]
fn every_verdict_is_the_loader_s() {
    let Some(data) = test_data() else { return };
    let mut paths = files_below(&data.join("golden"));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "dat"));
    // A field is mutated in the smallest file that has it.
    paths.sort_by_key(|path| fs::metadata(path).unwrap().len());
    let roots: Vec<_> = paths
        .iter()
        .map(|path| Value::parse(&fs::read(path).unwrap()))
        .collect();
    let mut places = HashMap::new();
    for root in &roots {
        assert_eq!(verdict(root), "ok");
        for (path, pattern) in root.places() {
            places.entry(pattern).or_insert((root, path));
        }
    }
    let table = fs::read_to_string(data.join("reference/wire-mutations.tsv")).unwrap();
    let (mut tried, mut wrong) = (0, Vec::new());
    for row in table.lines().skip(1) {
        let [field, _, mutation, expected] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let (root, path) = places
            .get(field)
            .unwrap_or_else(|| panic!("no file has {field}"));
        let mut root = Value::clone(root);
        mutate(&mut root, path, mutation);
        tried += 1;
        if !expected.starts_with(verdict(&root)) {
            wrong.push(format!("{row}: {}", verdict(&root)));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{:.5000}",
        wrong.len(),
        wrong.join("\n")
    );
    assert_eq!(tried, 1963);
}
