//! The fast type check against a JSON Schema validator, on the exported schemas.

use std::collections::BTreeSet;
use std::fs;

use gemmsmith_schema::keys::{GlobalParameters, InternalSupportParams, ProblemType, Solution};
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml::{Node, Scalar};
use gemmsmith_schema::{File, FileKind, Keys, Scope, check};
use gemmsmith_tests::{files_below, test_data};
use jsonschema::Validator;
use serde_json::{Value, json};

const VALUES: [&str; 12] = [
    "true",
    "1",
    "1.0",
    "0.5",
    "word",
    "null",
    "[]",
    "[1]",
    "[true, 1.5]",
    "[[1], word]",
    "[[true]]",
    "{0: 1.5}",
];

/// Keeps what a schema says about types. Draft 4 tells 1 from 1.0, and a lone `number` is a float.
fn types_only(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        return;
    };
    let kept = [
        "type",
        "$ref",
        "allOf",
        "anyOf",
        "items",
        "additionalItems",
        "properties",
        "patternProperties",
        "additionalProperties",
        "definitions",
    ];
    keywords.retain(|keyword, value| kept.contains(&keyword.as_str()) && *value != false);
    for (keyword, value) in keywords.iter_mut() {
        match value {
            Value::Array(each) => each.iter_mut().for_each(types_only),
            Value::Object(named)
                if keyword.ends_with("roperties") && keyword != "additionalProperties"
                    || keyword == "definitions" =>
            {
                named.values_mut().for_each(types_only);
            }
            other => types_only(other),
        }
    }
    if schema["type"] == "number" {
        schema["not"] = json!({ "type": "integer" });
    }
    schema
        .as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
}

fn exported(kind: FileKind) -> Value {
    let stem = format!("{kind:?}")
        .to_lowercase()
        .replace("tensile", "tensile-");
    let name = format!("{}/json/{stem}.schema.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&fs::read(name).unwrap()).unwrap()
}

fn judge(kind: FileKind) -> Validator {
    let mut schema = exported(kind);
    types_only(&mut schema);
    jsonschema::draft4::new(&schema).unwrap()
}

/// `repair` may stand in for any value.
fn to_json(node: Node<'_>, repair: &impl Fn(Node<'_>) -> Option<Value>) -> Value {
    match (repair(node), node.scalar(), node.items()) {
        (Some(repaired), ..) => repaired,
        (_, Some(scalar), _) => scalar_to_json(scalar),
        (.., Some(items)) => items.map(|item| to_json(item, repair)).collect(),
        _ => node
            .entries()
            .unwrap()
            .map(|(key, value)| (key.text().unwrap(), to_json(value, repair)))
            .collect(),
    }
}

fn scalar_to_json(scalar: Scalar<'_>) -> Value {
    match scalar {
        Scalar::Null | Scalar::HugeInt => Value::Null,
        Scalar::Bool(value) => value.into(),
        Scalar::Int(value) => value.into(),
        Scalar::Float(value) => value.into(),
        Scalar::Str(value) => value.into(),
    }
}

/// Both must call `text` clean or not, and the judge must accept it once it is repaired.
fn assert_same_verdict(judge: &Validator, file: &File<'_>, label: &str) -> bool {
    let root = file.roots().next().unwrap();
    let mut mismatches = std::collections::BTreeMap::new();
    check::mismatches(
        root,
        file.kind.shape().unwrap(),
        &Overlay::default(),
        &mut |mismatch| {
            mismatches.insert(
                (mismatch.node.span(), mismatch.found),
                mismatch.converted().map(scalar_to_json),
            );
        },
    );
    assert_eq!(
        judge.is_valid(&to_json(root, &|_| None)),
        mismatches.is_empty(),
        "{label}"
    );
    if mismatches.values().all(Option::is_some) {
        let repaired = to_json(root, &|node| {
            mismatches.get(&(node.span(), node.value_type()?))?.clone()
        });
        assert!(judge.is_valid(&repaired), "repaired {label}");
    }
    mismatches.is_empty()
}

#[test]
fn the_exported_schemas_are_valid_draft_7() {
    for kind in [
        FileKind::Logic,
        FileKind::TensileLogic,
        FileKind::Config,
        FileKind::Kernel,
    ] {
        jsonschema::draft7::meta::validate(&exported(kind)).unwrap();
    }
}

#[test]
fn every_key_with_every_type_gets_the_judges_verdict() {
    let places: [(FileKind, &Scope, &str); 8] = [
        (
            FileKind::Logic,
            Solution::scope(),
            "[{MinimumRequiredVersion: 5.0.0}, a, b, [], {}, [{@}]]",
        ),
        (
            FileKind::Logic,
            ProblemType::scope(),
            "{ArchitectureName: a, Solutions: [], LibraryType: GridBased, ProblemType: {@}}",
        ),
        (
            FileKind::Logic,
            InternalSupportParams::scope(),
            "{ScheduleName: a, Solutions: [], DefaultSolution: {InternalSupportParams: {@}}}",
        ),
        (
            FileKind::Config,
            GlobalParameters::scope(),
            "GlobalParameters: {@}",
        ),
        (
            FileKind::Config,
            Solution::scope(),
            "BenchmarkProblems: [[{UseBias: 0}, {}, {ForkParameters: [{@}]}]]",
        ),
        (
            FileKind::Config,
            Solution::scope(),
            "BenchmarkProblems: [[{UseBias: 0}, {ForkParameters: [{Groups: [[{@}]]}]}]]",
        ),
        (FileKind::Kernel, Solution::scope(), "custom.config: {#@}"),
        (
            FileKind::Kernel,
            ProblemType::scope(),
            "custom.config: {#ProblemType: {@}}",
        ),
    ];
    for (kind, scope, frame) in places {
        let (judge, mut verdicts) = (judge(kind), BTreeSet::new());
        // A group's list is one value or several, which only a mixed list leaves undecided.
        let values = VALUES
            .iter()
            .filter(|value| !frame.contains("Groups") || **value != "[[1], word]");
        for (field, value) in scope
            .fields
            .iter()
            .flat_map(|field| values.clone().map(move |value| (field, value)))
        {
            // A lone key that classic Tensile has too would make the file one of Tensile's.
            let mark = match field.name {
                "InternalSupportParams" => "",
                _ => "InternalSupportParams: {KernArgsVersion: 2}, ",
            };
            let entry = format!("{}: {value}", field.name);
            let text = frame.replace('#', mark).replace('@', &entry);
            let file = File::yaml(&text).unwrap();
            assert_eq!(file.kind, kind);
            verdicts.insert(assert_same_verdict(&judge, &file, &text));
        }
        assert_eq!(verdicts.len(), 2, "{frame}");
    }
}

#[test]
fn real_files_get_the_judges_verdict() {
    let Some(data) = test_data() else { return };
    for (folder, kind, step) in [
        ("logic", FileKind::Logic, 25),
        ("configs", FileKind::Config, 1),
        ("custom-kernels", FileKind::Kernel, 1),
    ] {
        let judge = judge(kind);
        for path in files_below(&data.join("corpus").join(folder))
            .iter()
            .step_by(step)
        {
            let text = fs::read_to_string(path).unwrap();
            let file = if kind == FileKind::Kernel {
                File::assembly(&text)
            } else {
                File::yaml(&text)
            }
            .unwrap();
            assert_eq!(file.kind, kind, "{}", path.display());
            assert_same_verdict(&judge, &file, &path.to_string_lossy());
        }
    }
}
