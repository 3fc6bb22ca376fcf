//! The generated tables against upstream's parameters, defaults and real files.

use std::fs;
use std::path::Path;

use gemmsmith_schema::keys::{
    GlobalParameters, InternalSupportParams, LibraryLogic, ProblemType, Solution,
};
use gemmsmith_schema::{Field, Format, Keys, Literal, Scope, Type};
use gemmsmith_tests::test_data;
use serde_json::Value;

const TYPES: [(&str, Type); 7] = [
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("float", Type::Float),
    ("str", Type::Str),
    ("null", Type::Null),
    ("list", Type::List),
    ("map", Type::Map),
];

fn scope(name: &str) -> &'static Scope {
    match name.rsplit('.').next().unwrap() {
        "Solution" | "CustomKernelOnly" | "config" | "solutionDefaults" => Solution::scope(),
        "ProblemType" | "problemTypeDefaults" => ProblemType::scope(),
        "InternalSupportParams" | "internalSupportDefaults" => InternalSupportParams::scope(),
        "GlobalParameters" => GlobalParameters::scope(),
        "LibraryLogic" => LibraryLogic::scope(),
        other => panic!("unknown scope {other}"),
    }
}

fn field(scope_name: &str, key: &str) -> &'static Field {
    let scope = scope(scope_name);
    &scope.fields[scope
        .find(key)
        .unwrap_or_else(|| panic!("{scope_name}.{key} is not in the model"))]
}

fn rows(path: &Path) -> Vec<Vec<String>> {
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .skip(1)
        .map(|line| line.split('\t').map(str::to_owned).collect())
        .collect()
}

/// Equal as Python has it, where true is 1 and 1.0.
fn equals(literal: Literal, value: &Value) -> bool {
    match (literal, value) {
        (Literal::List(items), Value::Array(values)) => {
            items.len() == values.len() && items.iter().zip(values).all(|(&a, b)| equals(a, b))
        }
        (Literal::Str(text), _) => value == text,
        (Literal::Null, _) => value.is_null(),
        (Literal::EmptyMap, _) => value.is_object(),
        _ => {
            literal.scalar().and_then(|scalar| scalar.to_float())
                == value.as_f64().or(value.as_bool().map(f64::from))
        }
    }
}

#[test]
fn every_parameter_has_upstreams_type_and_default() {
    let Some(data) = test_data() else { return };
    let rows = rows(&data.join("reference/parameters.tsv"));
    assert!(rows.len() > 400);
    for row in rows {
        let (field, types, default) = (field(&row[0], &row[1]), row[2].as_str(), &row[4]);
        if ["unchecked", "skipped", "ignored"].contains(&types) {
            continue;
        }
        // Upstream wraps a lone value of two keys into a list before it checks them.
        let is_wrapped = row[6].contains("wraps a scalar");
        for (name, each) in TYPES {
            let is_listed = types.split(',').any(|listed| listed == name);
            assert!(
                field.shape.types.contains(each) == is_listed || (is_wrapped && !is_listed),
                "{row:?}: {name}"
            );
        }
        assert!(
            default == "-"
                || equals(
                    field.default().unwrap(),
                    &serde_json::from_str(default).unwrap()
                ),
            "{row:?}"
        );
    }
}

#[test]
fn untyped_keys_accept_every_type_that_real_files_give_them() {
    let Some(data) = test_data() else { return };
    let mut rows = rows(&data.join("reference/census.tsv"));
    rows.retain(|row| ["untyped", "unchecked", "skipped"].contains(&row[2].as_str()));
    assert!(rows.len() > 171);
    for row in rows {
        for ((_, each), count) in TYPES.iter().zip(&row[3..]) {
            assert!(
                count == "0" || field(&row[0], &row[1]).shape.types.contains(*each),
                "{row:?}"
            );
        }
    }
}

#[test]
fn the_defaults_of_2024_are_upstreams() {
    let Some(data) = test_data() else { return };
    let tables: Value =
        serde_json::from_slice(&fs::read(data.join("reference/defaults-2024-10.json")).unwrap())
            .unwrap();
    for (name, table) in tables.as_object().unwrap() {
        // A data type's default is another data type, not a constant.
        let is_constant = |key: &str| !key.contains("DataType") && key != "F32XdlMathOp";
        let constants: Vec<_> = table
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| is_constant(key))
            .collect();
        assert_eq!(
            scope(name)
                .fields
                .iter()
                .filter(|field| field.defaults.get(Format::OLDEST).is_some())
                .count(),
            constants.len()
        );
        for (key, value) in constants {
            assert!(
                equals(
                    *field(name, key).defaults.get(Format::OLDEST).unwrap(),
                    value
                ),
                "{key}"
            );
        }
    }
}

#[test]
fn each_key_is_found_in_its_table_and_a_near_miss_is_not() {
    for scope in [
        Solution::scope(),
        ProblemType::scope(),
        GlobalParameters::scope(),
    ] {
        for (index, field) in scope.fields.iter().enumerate() {
            assert_eq!(scope.find(field.name), Some(index));
            assert_eq!(
                scope.find(&format!("{}?{}", &field.name[..1], &field.name[2..])),
                None
            );
        }
    }
}
