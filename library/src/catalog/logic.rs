//! The catalog of a logic file.

use std::path::Path;

use gemmsmith_schema::keys::{ExplicitTable, LogicDict, Solution};
use gemmsmith_schema::yaml::{self, Node, Scalar};
use gemmsmith_schema::{DataTypeCode, File, FileKind, Keys, Logic, Record, Scope, TableRow};
use serde_json::Value;

use super::values::{is_same, plain, to_json};
use super::{Catalog, Entry, Kind, Parameter, Parameters, Role, Row, Source, Table};
use crate::installed::describe_code_object;
use crate::{Error, is_library};

/// M, N, batch and K. Leading dimensions may follow them, but are no part of the key.
const KEY_LENGTH: usize = 4;

/// Hands the logic in `bytes` to `work`. `None` for YAML of another kind.
pub(crate) fn read_logic<T>(
    path: &Path,
    bytes: &[u8],
    work: impl FnOnce(&Logic<'_>) -> Result<T, yaml::Error>,
) -> Result<Option<T>, Error> {
    if let Some(what) = describe_code_object(bytes) {
        let cause = format!(
            "this is {what}, which holds machine code; logic is YAML, and a library is a .dat"
        );
        return Err(Error::about(path, cause));
    }
    if is_library(path) {
        return Err(Error::about(path, "this is a built library, not logic"));
    }
    let read = || {
        let file = File::yaml(yaml::decode(bytes)?)?;
        let Some(root) = file.roots().next().filter(|_| file.kind == FileKind::Logic) else {
            return Ok(None);
        };
        file.require_one_whole_document()?;
        work(&Logic::read(root)?).map(Some)
    };
    read().map_err(|error| Error::within(path, bytes, error))
}

/// A file's table, whether its type names the search or leaves that to a `Library`.
pub(crate) struct TableParts<'d> {
    pub kind: &'d str,
    pub order: Option<Node<'d>>,
    pub rows: Vec<Node<'d>>,
}

impl<'d> TableParts<'d> {
    pub fn of(logic: &Logic<'d>) -> Result<Self, yaml::Error> {
        let (stated, table) = (logic.parts.require(LogicDict::LibraryType)?, logic.table());
        let explicit: Option<Record<ExplicitTable>> = logic.parts.nested(LogicDict::Library)?;
        if let Some(explicit) = explicit.filter(|_| stated == "Matching") {
            explicit.require(ExplicitTable::distance)?;
        }
        let list = |rows: Node<'d>| {
            rows.items()
                .map(Iterator::collect)
                .ok_or_else(|| rows.error("the size table must be a list"))
        };
        Ok(Self {
            kind: table.search.and_then(Node::text).unwrap_or(stated),
            order: table.order,
            rows: table.rows.map(list).transpose()?.unwrap_or_default(),
        })
    }

    /// Whether every solution is a candidate, with no sizes to choose by.
    pub fn lists_all(&self) -> bool {
        matches!(self.kind, "FreeSize" | "Prediction")
    }

    fn read_row(&self, node: Node<'_>, solutions: usize) -> Result<Row, yaml::Error> {
        let row = TableRow::read(node)?;
        let mut size = row.numbers()?;
        if self.kind != "Range" {
            size.truncate(KEY_LENGTH);
        }
        Ok(Row {
            size,
            solution: row.position(solutions)?,
            speed: row.speed.and_then(Node::scalar).and_then(Scalar::to_float),
        })
    }
}

/// The solutions of a logic file, as nodes.
pub(super) struct Solutions<'d> {
    defaults: Option<Record<'d, Solution>>,
    /// Each is a map.
    nodes: Vec<Node<'d>>,
}

impl Solutions<'_> {
    pub fn parameters(&self, position: usize, header: &Parameters) -> Parameters {
        let Ok(own) = Record::read(self.nodes[position]) else {
            return Parameters::default();
        };
        parameters(self.defaults.as_ref(), &own, header, |_| true)
    }
}

/// The keys that an [`Entry`] is made from.
const OF_AN_ENTRY: [&str; 13] = [
    "SolutionNameMin",
    "KernelNameMin",
    "SolutionUID",
    "CustomKernelName",
    "CustomKernel",
    "MacroTile0",
    "MacroTile1",
    "DepthU",
    "MIBlock",
    "MIWaveGroup",
    "MIWaveTile",
    "WorkGroup",
    "ThreadTile",
];

pub(super) fn catalog<'d>(logic: &Logic<'d>) -> Result<Catalog<'d>, yaml::Error> {
    let (parts, table) = (&logic.parts, TableParts::of(logic)?);
    let list = parts.require(LogicDict::Solutions)?;
    list.items()
        .ok_or_else(|| list.error("`Solutions` must be a list"))?;
    let header = header(logic, &table)?;
    let defaults: Option<Record<Solution>> = parts.nested(LogicDict::DefaultSolution)?;
    let (hardware, problem) = (hardware(&header), problem(&header));
    let of_an_entry: Vec<_> = Solution::scope()
        .fields
        .iter()
        .map(|field| OF_AN_ENTRY.contains(&field.name))
        .collect();
    let entry = |(position, node): (usize, Node<'_>)| {
        let parameters = parameters(defaults.as_ref(), &Record::read(node)?, &header, |index| {
            of_an_entry[index]
        });
        let aliases = ["KernelNameMin", "CustomKernelName", "SolutionUID"]
            .iter()
            .filter_map(|key| parameters.get(key)?.as_str());
        let text = |key: &str| plain(parameters.get(key));
        let names = [
            text("SolutionNameMin"),
            text("CustomKernelName"),
            text("CustomKernel.name"),
        ];
        Ok(Entry {
            index: position as i64,
            name: names
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or_default(),
            tile: tile(&parameters),
            hardware: hardware.clone(),
            problem: problem.clone(),
            aliases: aliases.map(str::to_owned).collect(),
            part: 0,
        })
    };
    let solutions = logic
        .solutions()
        .enumerate()
        .map(entry)
        .collect::<Result<Vec<_>, yaml::Error>>()?;
    let rows = table
        .rows
        .iter()
        .map(|&row| table.read_row(row, solutions.len()))
        .collect::<Result<_, _>>()?;
    Ok(Catalog {
        kind: Kind::Logic,
        source: Source::Logic(Box::new(Solutions {
            defaults,
            nodes: logic.solutions().collect(),
        })),
        header,
        solutions,
        tables: vec![Table {
            place: "".into(),
            kind: table.kind.to_owned(),
            rows,
        }],
    })
}

fn header(logic: &Logic<'_>, table: &TableParts<'_>) -> Result<Parameters, yaml::Error> {
    const ELSEWHERE: [usize; 6] = [
        LogicDict::Solutions.index(),
        LogicDict::DefaultSolution.index(),
        LogicDict::ExactLogic.index(),
        LogicDict::IndexOrder.index(),
        LogicDict::LibraryType.index(),
        LogicDict::Library.index(),
    ];
    logic.parts.require(LogicDict::ArchitectureName)?;
    logic.parts.require(LogicDict::ProblemType)?;
    let mut header = Vec::new();
    add_record(&mut header, &logic.parts, |index| {
        !ELSEWHERE.contains(&index)
    });
    header.push(Parameter::stated(
        LogicDict::LibraryType.field().name,
        table.kind.into(),
    ));
    header.push(Parameter::stated(
        LogicDict::IndexOrder.field().name,
        table.order.map(to_json).unwrap_or_default(),
    ));
    Ok(Parameters::new(header))
}

fn parameters(
    defaults: Option<&Record<'_, Solution>>,
    own: &Record<'_, Solution>,
    header: &Parameters,
    is_wanted: impl Fn(usize) -> bool,
) -> Parameters {
    const LABELS: [&str; 4] = [
        "SolutionNameMin",
        "KernelNameMin",
        "SolutionUID",
        "BaseName",
    ];
    let mut parameters = Vec::new();
    if let Some(defaults) = defaults {
        // A solution's own nested map replaces the default one whole.
        add_record(&mut parameters, defaults, |index| {
            is_wanted(index) && own.node_at(index).is_none()
        });
    }
    add_record(&mut parameters, own, |index| {
        is_wanted(index) && index != Solution::SolutionIndex.index()
    });
    for each in &mut parameters {
        if LABELS.contains(&each.key.as_ref()) {
            each.role = Role::Label;
        } else if each.key.starts_with("ProblemType.")
            && header
                .get(&each.key)
                .is_some_and(|stated| is_same(stated, &each.value))
        {
            each.role = Role::Copy;
        }
    }
    Parameters::new(parameters)
}

/// `is_wanted` takes the index of a field.
fn add_record<K: Keys>(
    parameters: &mut Vec<Parameter>,
    record: &Record<'_, K>,
    is_wanted: impl Fn(usize) -> bool,
) {
    for (index, field) in K::scope().fields.iter().enumerate() {
        if let Some(node) = record.node_at(index).filter(|_| is_wanted(index)) {
            match field.shape.scope.filter(|_| node.entries().is_some()) {
                Some(scope) => add_nested(parameters, field.name, scope, node),
                None => parameters.push(Parameter {
                    key: field.name.into(),
                    value: to_json(node),
                    role: Role::Behaviour,
                    field: Some(field),
                }),
            }
        }
    }
    for (key, node) in record.unknown() {
        let key = key.text().unwrap_or_default().to_owned();
        parameters.push(Parameter::stated(key, to_json(*node)));
    }
}

fn add_nested(parameters: &mut Vec<Parameter>, outer: &str, scope: &'static Scope, map: Node<'_>) {
    map.for_each_entry(&mut |key, _, node| {
        let field = scope.find(key).map(|index| &scope.fields[index]);
        parameters.push(Parameter {
            key: [outer, ".", key].concat().into(),
            value: to_json(node),
            role: Role::Behaviour,
            field,
        });
    });
}

fn hardware(header: &Parameters) -> String {
    let name = plain(header.get("ArchitectureName"));
    header
        .get("CUCount")
        .and_then(Value::as_i64)
        .map_or(name.clone(), |count| format!("{name} with {count} CUs"))
}

fn problem(header: &Parameters) -> String {
    let value = |key: &str| {
        header
            .get(&format!("ProblemType.{key}"))
            .filter(|value| !value.is_null())
    };
    let is_on = |key: &str| {
        value(key).is_some_and(|value| !is_same(value, &0.into()) && value != "" && value != "none")
    };
    let data_type = |keys: &[&str]| {
        keys.iter()
            .find_map(|key| value(key))
            .map(type_name)
            .unwrap_or_default()
    };
    let transposes = [
        is_on("TransposeA"),
        value("TransposeB").is_none() || is_on("TransposeB"),
    ];
    let types = [
        data_type(&["DataTypeA", "DataType"]),
        data_type(&["DataTypeB", "DataType"]),
        data_type(&["DestDataType", "DataType"]),
        data_type(&["ComputeDataType", "DestDataType", "DataType"]),
    ];
    let keys = [
        "UseBias",
        "ActivationType",
        "UseE",
        "Gradient",
        "UseScaleAB",
        "UseScaleCD",
        "UseScaleAlphaVec",
        "OutputAmaxD",
        "GroupedGemm",
        "Sparse",
        "F32XdlMathOp",
    ];
    super::summary::describe_problem(transposes, types, keys.map(is_on))
}

/// Logic does not say which version's numbers it has. They only disagree on 11 to 14, which are
/// 8-bit floats in both.
fn type_name(code: &Value) -> String {
    let known = match code {
        Value::String(name) => Some(DataTypeCode::Name(name)),
        other => other.as_i64().map(DataTypeCode::Number),
    };
    known.and_then(DataTypeCode::in_any_format).map_or_else(
        || format!("type {}", plain(Some(code))),
        |known| known.name().to_owned(),
    )
}

/// The stored tile, or else the one that the matrix instruction's layout or the threads give.
fn tile(parameters: &Parameters) -> String {
    let item = |key: &str, index: usize| parameters.get(key)?.get(index)?.as_i64();
    let product = |factors: &[(&str, usize)]| {
        factors.iter().try_fold(1_i64, |product, &(key, index)| {
            product.checked_mul(item(key, index)?)
        })
    };
    let side = |stored: &str, axis: usize| {
        let from_waves = || {
            product(&[
                ("MIBlock", axis),
                ("MIBlock", 4 + axis),
                ("MIWaveGroup", axis),
                ("MIWaveTile", axis),
            ])
        };
        let from_threads = || product(&[("WorkGroup", axis), ("ThreadTile", axis)]);
        parameters
            .get(stored)
            .and_then(Value::as_i64)
            .or_else(from_waves)
            .or_else(from_threads)
    };
    let sides = [
        side("MacroTile0", 0),
        side("MacroTile1", 1),
        parameters.get("DepthU").and_then(Value::as_i64),
    ];
    sides
        .map(|side| side.map_or("?".to_owned(), |side| side.to_string()))
        .join("x")
}
