//! Whether two logic files are for the same hardware and the same problem.

use serde_json::Value;

use crate::catalog::{Parameter, Parameters, is_same};

/// Each data type with those that stand in for it when it is absent.
const FALLBACKS: [(&str, &[&str]); 10] = [
    ("DataTypeA", &["DataType"]),
    ("DataTypeB", &["DataType"]),
    ("MacDataTypeA", &["DataType"]),
    ("MacDataTypeB", &["DataType"]),
    ("DestDataType", &["DataType"]),
    ("DataTypeE", &["DestDataType", "DataType"]),
    ("ComputeDataType", &["DestDataType", "DataType"]),
    (
        "DataTypeAmaxD",
        &["ComputeDataType", "DestDataType", "DataType"],
    ),
    (
        "ActivationComputeDataType",
        &["ComputeDataType", "DestDataType", "DataType"],
    ),
    ("F32XdlMathOp", &[]),
];

/// The first reason why the tables under these headers cannot be one table.
pub(super) fn conflict(base: &Parameters, new: &Parameters) -> Option<String> {
    base.beside(new).find_map(|sides| {
        let stated = sides.0.or(sides.1)?;
        let values = match stated.key.as_ref() {
            "ArchitectureName" | "CUCount" | "LibraryType" | "IndexOrder" => {
                [sides.0, sides.1].map(value)
            }
            "PerfMetric" => [sides.0, sides.1].map(|side| {
                Some(value(side))
                    .filter(|metric| !metric.is_null())
                    .unwrap_or("DeviceEfficiency".into())
            }),
            "DeviceNames" if are_other_chips(base, sides) => [sides.0, sides.1].map(value),
            key => problem_values(key.strip_prefix("ProblemType.")?, [base, new], sides)?,
        };
        let [old, new] = &values;
        (!is_same(old, new)).then(|| format!("its {} is {new}, not {old}", stated.key))
    })
}

type Sides<'p> = (Option<&'p Parameter>, Option<&'p Parameter>);

fn value(side: Option<&Parameter>) -> Value {
    side.map(|each| each.value.clone()).unwrap_or_default()
}

/// Only gfx950's libraries choose by chip id; elsewhere the list is not even read.
fn are_other_chips(base: &Parameters, (old, new): Sides<'_>) -> bool {
    let [old, new] = [old, new].map(|side| side.and_then(|each| each.value.as_array()));
    base.get("ArchitectureName")
        .and_then(|name| gemmsmith_target::Target::named(name.as_str()?)?.chips)
        .is_some()
        && old
            .zip(new)
            .is_some_and(|(old, new)| !new.is_empty() && !new.iter().any(|chip| old.contains(chip)))
}

/// `None` where the key does not tell problems apart.
fn problem_values(key: &str, headers: [&Parameters; 2], sides: Sides<'_>) -> Option<[Value; 2]> {
    let stated = sides.0.or(sides.1)?;
    if stated.field.is_some_and(|field| field.derived)
        || key.starts_with("IndexAssignments")
        || key.starts_with("NumIndices")
    {
        return None;
    }
    if let Some((_, fallbacks)) = FALLBACKS.iter().find(|(name, _)| *name == key) {
        let first_stated = |header: &Parameters| {
            [key]
                .iter()
                .chain(*fallbacks)
                .find_map(|key| header.get(&format!("ProblemType.{key}")).cloned())
        };
        return Some(headers.map(|header| first_stated(header).unwrap_or(0.into())));
    }
    match sides {
        (Some(_), Some(_)) => Some([sides.0, sides.1].map(value).map(|mut value| {
            if let Some(types) = value.as_array_mut().filter(|_| key == "BiasDataTypeList") {
                types.sort_by_key(Value::to_string);
            }
            value
        })),
        // Without a default in the model, a key that only one version writes is off when it is empty.
        _ if stated.is_as_if_absent()
            || key == "BiasDataTypeList"
            || key.starts_with("DataTypeMXS") =>
        {
            None
        }
        _ if stated.field.is_none_or(|field| field.default().is_none())
            && is_off(&stated.value) =>
        {
            None
        }
        _ => Some([sides.0, sides.1].map(value)),
    }
}

fn is_off(value: &Value) -> bool {
    is_same(value, &0.into())
        || value == ""
        || value == "none"
        || value.as_array().is_some_and(Vec::is_empty)
}
