//! The catalog of a library. It is made from the wire form, so it needs no list of the fields.

use std::collections::HashMap;
use std::path::Path;

use gemmsmith_schema::wire::Wire;
use serde_json::{Value, json};

use super::values::plain;
use super::{Catalog, Entry, Parameter, Parameters, Role, Row, Table};
use crate::{Error, decode_library};

type Sibling<'s> = &'s dyn Fn(&str) -> Option<Vec<u8>>;

fn to_json(path: &Path, record: &impl Wire) -> Result<Value, Error> {
    rmp_serde::from_slice(&record.to_bytes()).map_err(|error| Error::about(path, error))
}

pub(super) fn dump(path: &Path, bytes: &[u8]) -> Result<Value, Error> {
    to_json(path, &decode_library(path, bytes)?)
}

pub(super) fn read(
    path: &Path,
    bytes: &[u8],
    sibling: Option<Sibling<'_>>,
) -> Result<Catalog, Error> {
    let mut reading = Reading::default();
    reading.add_file(path, bytes, "", sibling)?;
    let Reading {
        header,
        solutions,
        tables,
        ..
    } = reading;
    Ok(Catalog {
        is_library: true,
        header: Parameters::new(header),
        solutions,
        tables,
    })
}

#[derive(Default)]
struct Reading {
    header: Vec<Parameter>,
    solutions: Vec<Entry>,
    tables: Vec<Table>,
    children: std::collections::HashSet<String>,
}

/// The file whose tree is being walked.
struct Within<'f> {
    path: &'f Path,
    positions: HashMap<i64, usize>,
    sibling: Option<Sibling<'f>>,
}

impl Reading {
    fn add_file(
        &mut self,
        path: &Path,
        bytes: &[u8],
        place: &str,
        sibling: Option<Sibling<'_>>,
    ) -> Result<(), Error> {
        let library = decode_library(path, bytes)?;
        let mut file = Within {
            path,
            positions: HashMap::new(),
            sibling,
        };
        for solution in &library.solutions {
            file.positions
                .insert(solution.index.into(), self.solutions.len());
            self.solutions.push(entry(to_json(path, solution)?));
        }
        self.state("version".to_owned(), library.version.as_deref().into());
        self.add_node(&to_json(path, &library.library)?, place, &file)
    }

    fn state(&mut self, key: String, value: Value) {
        self.header.push(Parameter {
            key: key.into(),
            value,
            role: Role::Behaviour,
            field: None,
        });
    }

    fn add_node(&mut self, node: &Value, place: &str, file: &Within<'_>) -> Result<(), Error> {
        let below = |step: &str| {
            [place, step]
                .iter()
                .filter(|part| !part.is_empty())
                .copied()
                .collect::<Vec<_>>()
                .join(" / ")
        };
        if let Some(rows) = node["rows"].as_array() {
            let steps: Vec<_> = rows.iter().map(|row| describe(&row["predicate"])).collect();
            // The first row that answers wins, so their order is behaviour.
            if rows.len() > 1 {
                self.state(format!("order of rows at [{place}]"), steps.clone().into());
            }
            return rows
                .iter()
                .zip(&steps)
                .try_for_each(|(row, step)| self.add_node(&row["library"], &below(step), file));
        }
        if let Some(map) = node["map"].as_object() {
            return map
                .iter()
                .try_for_each(|(key, child)| self.add_node(child, &below(key), file));
        }
        if node["type"] == "Placeholder" {
            self.state(format!("child at [{place}]"), node["value"].clone());
            return self.add_child(&plain(Some(&node["value"])), place, file);
        }
        let rows = node["table"]
            .as_array()
            .map_or(std::slice::from_ref(node), Vec::as_slice);
        let rows = rows
            .iter()
            .map(|row| table_row(row, file))
            .collect::<Result<_, _>>()?;
        self.state(format!("key at [{place}]"), node["properties"].clone());
        self.tables.push(Table {
            place: place.to_owned(),
            kind: plain(node.get("distance").or(node.get("type"))),
            rows,
        });
        Ok(())
    }

    fn add_child(&mut self, stem: &str, place: &str, file: &Within<'_>) -> Result<(), Error> {
        let Some(sibling) = file
            .sibling
            .filter(|_| self.children.insert(stem.to_owned()))
        else {
            return Ok(());
        };
        // The runtime tries the compressed file first.
        let names = [format!("{stem}.dat.zlib"), format!("{stem}.dat")];
        let found = names
            .iter()
            .filter(|name| !name.contains(['/', '\\']))
            .find_map(|name| Some((name, sibling(name)?)));
        let (name, bytes) = found.ok_or_else(|| {
            Error::about(
                file.path,
                format!("its lazy child {stem:?} is not beside it"),
            )
        })?;
        self.add_file(&file.path.with_file_name(name), &bytes, place, None)
    }
}

fn table_row(row: &Value, file: &Within<'_>) -> Result<Row, Error> {
    let index = row.get("index").unwrap_or(row);
    let solution = index
        .as_i64()
        .and_then(|index| file.positions.get(&index).copied());
    Ok(Row {
        size: row["key"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_i64)
            .collect(),
        solution: solution.ok_or_else(|| {
            Error::about(
                file.path,
                format!("a table names the solution {index}, which is not in the file"),
            )
        })?,
        speed: row["speed"].as_f64(),
    })
}

/// A predicate in few words: what is off or always true goes unsaid.
fn describe(predicate: &Value) -> String {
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

fn entry(solution: Value) -> Entry {
    let (problem, mapping) = (&solution["problemType"], &solution["sizeMapping"]);
    let is_on = |key: &str| {
        ![
            json!(null),
            json!(false),
            json!(0),
            json!(""),
            json!("None"),
            json!("Float"),
        ]
        .contains(&problem[key])
    };
    let types = ["aType", "bType", "dType", "computeType"].map(|key| plain(problem.get(key)));
    let keys = [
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
    let mut entry = Entry {
        index: solution["index"].as_i64().unwrap_or_default(),
        name: plain(solution.get("name")),
        hardware: describe(&solution["hardwarePredicate"]),
        problem: super::summary::describe_problem(
            ["transA", "transB"].map(is_on),
            types,
            keys.map(is_on),
        ),
        tile: format!(
            "{}x{}x{}",
            mapping["macroTile"][0], mapping["macroTile"][1], mapping["depthU"]
        ),
        parameters: Parameters::default(),
    };
    let mut parameters = Vec::new();
    flatten("", solution, &mut parameters);
    entry.parameters = Parameters::new(parameters);
    entry
}

fn flatten(key: &str, value: Value, parameters: &mut Vec<Parameter>) {
    let below = |inner: &str| {
        if key.is_empty() {
            inner.to_owned()
        } else {
            format!("{key}.{inner}")
        }
    };
    match value {
        _ if matches!(key, "index" | "libraryLogicIndex") => {}
        Value::Object(mut all)
            if key.ends_with("Predicate") && all.get("type").is_some_and(|tag| tag == "And") =>
        {
            let Some(Value::Array(members)) = all.remove("value") else {
                return;
            };
            let mut seen: HashMap<String, usize> = HashMap::new();
            for mut member in members {
                let tag = plain(member.get("type"));
                let count = seen
                    .entry(tag.clone())
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                let name = if *count == 1 {
                    tag
                } else {
                    format!("{tag}#{count}")
                };
                let is_plain = member
                    .get("index")
                    .and_then(Value::as_i64)
                    .is_none_or(|index| index <= 0);
                let value = if is_plain {
                    member.get_mut("value").map_or(true.into(), Value::take)
                } else {
                    member
                };
                flatten(&below(&name), value, parameters);
            }
        }
        Value::Object(entries) => entries
            .into_iter()
            .for_each(|(inner, value)| flatten(&below(&inner), value, parameters)),
        value => {
            let role = if matches!(key, "name" | "kernelName") {
                Role::Label
            } else {
                Role::Behaviour
            };
            parameters.push(Parameter {
                key: key.to_owned().into(),
                value,
                role,
                field: None,
            });
        }
    }
}
