//! A solution of a library, as an entry of a catalog and as parameters.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::summary::describe_problem;
use super::{Entry, Parameter, Parameters, Role};
use crate::installed;
use crate::logic::json::plain;

/// The most msgpack that becomes one JSON value, which takes up to 100 times the room. A real solution
/// has 4 kB.
const MAX_JSON_BYTES: usize = 1 << 20;

/// Below a longer key a map stays one value, since each of its entries would repeat the key.
pub(crate) const MAX_KEY_BYTES: usize = 200;

fn check_size(value: installed::Value<'_>) -> Result<(), String> {
    if value.bytes().len() > MAX_JSON_BYTES {
        return Err("a solution or a predicate is larger than the limit of 1 MiB".into());
    }
    Ok(())
}

pub(crate) fn to_json(value: installed::Value<'_>) -> Result<Value, String> {
    check_size(value).map(|()| value.to_json())
}

/// A predicate in few words: what is off or always true goes unsaid.
pub(super) fn describe(predicate: &Value) -> String {
    let (tag, value) = (plain(predicate.get("type")), &predicate["value"]);
    let join = |items: &[Value], each: fn(&Value) -> String, glue| {
        items
            .iter()
            .map(each)
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join(glue)
    };
    match (tag.as_str(), value) {
        ("TruePred", _) => String::new(),
        ("AMDGPU", inner) => describe(inner),
        ("And", Value::Array(all)) => join(all, describe, " "),
        ("Processor", name) => plain(Some(name)),
        ("CUCount", count) => format!("with {count} CUs"),
        (_, Value::Null | Value::Bool(true)) => tag,
        _ if [json!(false), json!(0), json!(""), json!("None")].contains(value) => String::new(),
        (_, Value::Array(items)) => format!("{tag}={}", join(items, |item| plain(Some(item)), ",")),
        _ => format!("{tag}={}", plain(Some(value))),
    }
}

pub(super) fn entry(solution: installed::Value<'_>, part: usize) -> Result<Entry, String> {
    const READ: [&str; 6] = [
        "index",
        "name",
        "kernelName",
        "hardwarePredicate",
        "problemType",
        "sizeMapping",
    ];
    check_size(solution)?;
    let entries = solution.entries().ok_or("a solution must be a map")?;
    let solution: Value = entries
        .filter(|(key, _)| READ.iter().any(|each| key.is(each)))
        .map(|(key, value)| (key.text(), value.to_json()))
        .collect();
    let mapping = &solution["sizeMapping"];
    let hardware = describe(&solution["hardwarePredicate"]);
    Ok(Entry {
        index: solution["index"]
            .as_i64()
            .ok_or("a solution needs an int as its `index`")?,
        name: plain(solution.get("name")),
        aliases: Vec::from_iter(solution["kernelName"].as_str().map(str::to_owned)),
        hardware: if hardware.is_empty() {
            "any".to_owned()
        } else {
            hardware
        },
        problem: problem(&solution["problemType"]),
        tile: format!(
            "{}x{}x{}",
            mapping["macroTile"][0], mapping["macroTile"][1], mapping["depthU"]
        ),
        part,
    })
}

fn problem(problem: &Value) -> String {
    const FEATURES: [&str; 11] = [
        "useBias",
        "activationType",
        "useE",
        "useGradient",
        "useScaleAB",
        "useScaleCD",
        "useScaleAlphaVec",
        "outputAmaxD",
        "groupedGemm",
        "sparse",
        "f32XdlMathOp",
    ];
    let off = [
        json!(null),
        json!(false),
        json!(0),
        json!(""),
        json!("None"),
        json!("Float"),
    ];
    let is_on = |key: &str| !off.contains(&problem[key]);
    // Tensile's solutions have no keys for these, but their operation spells them.
    let operation = plain(problem.get("operationIdentifier"));
    let transposes = [("transA", "_Alik"), ("transB", "_Bjlk")].map(|(key, indices)| {
        is_on(key) || (problem.get(key).is_none() && operation.contains(indices))
    });
    let types = ["aType", "bType", "dType", "computeType"].map(|key| plain(problem.get(key)));
    describe_problem(transposes, types, FEATURES.map(is_on))
}

/// The solution has been an [`entry`].
pub(super) fn parameters(solution: installed::Value<'_>) -> Parameters {
    let mut parameters = Vec::new();
    flatten("", solution.to_json(), &mut parameters);
    Parameters::new(parameters)
}

fn flatten(key: &str, value: Value, parameters: &mut Vec<Parameter>) {
    match value {
        _ if matches!(key, "index" | "libraryLogicIndex") => {}
        Value::Object(entries) if entries.is_empty() => {}
        Value::Object(mut entries) if key.len() <= MAX_KEY_BYTES => {
            if key.ends_with("Predicate") {
                flatten_members(key, &mut entries, parameters);
            }
            for (inner, value) in entries {
                let glue = if key.is_empty() { "" } else { "." };
                flatten(&[key, glue, &inner].concat(), value, parameters);
            }
        }
        value => {
            let mut parameter = Parameter::stated(key.to_owned(), value);
            if matches!(key, "name" | "kernelName") {
                parameter.role = Role::Label;
            }
            parameters.push(parameter);
        }
    }
}

/// Takes the members out of a conjunction. Each goes under its type, so that their order is no change.
fn flatten_members(key: &str, all: &mut Map<String, Value>, parameters: &mut Vec<Parameter>) {
    let is_conjunction = all.get("type").is_some_and(|tag| tag == "And");
    let members = match all.get_mut("value") {
        Some(Value::Array(members)) if is_conjunction => std::mem::take(members),
        _ => return,
    };
    all.retain(|key, _| key != "type" && key != "value");
    let mut seen: HashMap<String, usize> = HashMap::new();
    for mut member in members {
        let tag = plain(member.get("type"));
        let count = seen.entry(tag.clone()).or_default();
        *count += 1;
        let key = match count {
            1 => format!("{key}.{tag}"),
            _ => format!("{key}.{tag}#{count}"),
        };
        // Only sizes and strides have more than one index.
        if let Value::Object(entries) = &mut member
            && entries
                .get("index")
                .is_none_or(|index| index.as_i64().is_some_and(|index| index <= 0))
        {
            let value = entries.remove("value").unwrap_or(true.into());
            entries.retain(|key, _| key != "type" && key != "index");
            flatten(&key, value, parameters);
        }
        flatten(&key, member, parameters);
    }
}
