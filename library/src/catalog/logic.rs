//! The catalog of a logic file.

use gemmsmith_schema::keys::{
    DecisionRegion, InternalSupportParams, LogicDict, ProblemType, Solution, TensileProblemType,
    TensileSolution,
};
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::{self, Node, Scalar};
use gemmsmith_schema::{DataTypeCode, Field, Format, FormatSet, Keys, Record, Scope, TableRow};
use serde_json::Value;

use super::{Catalog, Defaults, Entry, Kind, Parameter, Parameters, Role, Row, Source, Table};
use crate::logic::json::{is_same, plain, to_json};
use crate::logic::{Header, Layers, StatedProblem, TensileProblem, View, digest};

/// M, N, batch and K. Leading dimensions may follow them, but are no part of the key.
const KEY_LENGTH: usize = 4;

fn row(node: Node<'_>, view: &View<'_>, solutions: usize) -> Result<Row, yaml::Error> {
    let row = TableRow::read(node)?;
    let mut size = row.numbers()?;
    if !view.table.is_range() {
        size.truncate(KEY_LENGTH);
    }
    Ok(Row {
        size,
        solution: row.position(solutions)?,
        speed: row.speed.and_then(Node::scalar).and_then(Scalar::to_float),
    })
}

/// A decision tree only says that its solution is in use.
fn tree_row(solution: Node<'_>, count: usize) -> Result<Row, yaml::Error> {
    let row = TableRow {
        size: solution,
        solution,
        speed: None,
    };
    Ok(Row {
        size: Vec::new(),
        solution: row.position(count)?,
        speed: None,
    })
}

/// The solutions of a logic file, as nodes.
pub(super) struct Solutions<'d> {
    view: &'d View<'d>,
    /// Each is a map.
    nodes: Vec<Node<'d>>,
    /// The builders whose defaults count.
    formats: FormatSet,
    /// Those of the overlay.
    pub defaults: Defaults,
}

impl Solutions<'_> {
    pub fn parameters(&self, position: usize, header: &Parameters) -> Parameters {
        let mut all =
            parameters(self.view, self.nodes[position], header, |_| true).unwrap_or_default();
        self.defaults.fill_solution(&mut all);
        all
    }

    pub fn assume(&mut self, runtime: Format, entries: &mut [Entry]) {
        if runtime.family != self.view.header.family {
            return;
        }
        self.formats = runtime.into();
        if let Ok(problem) = describe_problem(self.view, Some(runtime)) {
            entries
                .iter_mut()
                .for_each(|entry| entry.problem.clone_from(&problem));
        }
    }

    pub fn identities(&self) -> Option<Vec<u64>> {
        self.view.identities(self.formats).ok()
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

pub(super) fn catalog<'d>(view: &'d View<'d>) -> Result<Catalog<'d>, yaml::Error> {
    let (logic, header) = (&view.logic, header(view));
    let (hardware, problem) = (hardware(&view.header), describe_problem(view, None)?);
    let of_an_entry: Vec<_> = view
        .solution_keys()
        .fields
        .iter()
        .map(|field| OF_AN_ENTRY.contains(&field.name))
        .collect();
    let entry = |(position, node): (usize, Node<'_>)| {
        let parameters = parameters(view, node, &header, |index| of_an_entry[index])?;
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
    let count = solutions.len();
    let of_trees = view.table.tree_solutions().filter(|node| !node.is_null());
    let rows = view
        .table
        .nodes()
        .map(|node| row(node, view, count))
        .chain(of_trees.map(|node| tree_row(node, count)))
        .collect::<Result<_, _>>()?;
    Ok(Catalog {
        kind: Kind::Logic,
        source: Source::Logic(Box::new(Solutions {
            view,
            nodes: logic.solutions().collect(),
            formats: FormatSet::ALL,
            defaults: Defaults::default(),
        })),
        header,
        solutions,
        tables: vec![Table {
            place: "".into(),
            kind: view.table.kind_name().to_owned(),
            rows,
        }],
    })
}

fn header(view: &View<'_>) -> Parameters {
    let View { logic, table, .. } = view;
    let mut header = Vec::new();
    let problem = LogicDict::ProblemType;
    let is_common =
        |index| Header::has_part(index) && !(table.is_tensile && index == problem.index());
    add_layers(
        &mut header,
        &Layers::alone(&logic.parts, Format::NEWEST),
        is_common,
    );
    if let Some(map) = logic.parts.node(problem).filter(|_| table.is_tensile) {
        add_nested(
            &mut header,
            problem.field().name,
            TensileProblemType::scope(),
            map,
        );
        // A list may end before its metric, and then has the usual one.
        let metric = view
            .header
            .metric
            .as_ref()
            .map_or(Header::USUAL_METRIC, |(name, _)| name);
        header.push(Parameter::stated(
            LogicDict::PerfMetric.field().name,
            metric.into(),
        ));
    }
    let marks = view.header.tensile_marks().into_iter();
    header.extend(marks.map(|(key, value)| Parameter::stated(key, value)));
    for (position, region) in Node::items_of(table.regions).enumerate() {
        add_region(&mut header, position, region);
    }
    header.push(Parameter::stated(
        LogicDict::LibraryType.field().name,
        table.kind_name().into(),
    ));
    header.push(Parameter::stated(
        LogicDict::IndexOrder.field().name,
        table.order.map(to_json).unwrap_or_default(),
    ));
    Parameters::new(header)
}

/// Trees have thousands of nodes, so a digest stands for them.
fn add_region(header: &mut Vec<Parameter>, position: usize, region: Node<'_>) {
    region.for_each_entry(&mut |key, _, node| {
        let value = match node.items() {
            Some(trees) if key == DecisionRegion::trees.field().name => format!(
                "{} with the digest {:016x}",
                trees.count(),
                digest::node(node)
            )
            .into(),
            _ => to_json(node),
        };
        header.push(Parameter::stated(
            format!("Library.{position}.{key}"),
            value,
        ));
    });
}

fn parameters(
    view: &View<'_>,
    solution: Node<'_>,
    header: &Parameters,
    is_wanted: impl Fn(usize) -> bool,
) -> Result<Parameters, yaml::Error> {
    let (mut parameters, format) = (Vec::new(), view.header.format);
    if view.table.is_tensile {
        let own = Record::<TensileSolution>::read(solution)?;
        add_layers(&mut parameters, &Layers::alone(&own, format), |index| {
            is_wanted(index) && index != TensileSolution::SolutionIndex.index()
        });
    } else {
        add_layers(
            &mut parameters,
            &view.layers(&Record::read(solution)?, format),
            |index| is_wanted(index) && index != Solution::SolutionIndex.index(),
        );
    }
    for each in &mut parameters {
        let is_copy = each.key.starts_with("ProblemType.")
            && header
                .get(&each.key)
                .is_some_and(|stated| is_same(stated, &each.value));
        if is_copy || (each.key == "ProblemType" && each.value == TensileProblem::DERIVE) {
            each.role = Role::Copy;
        }
    }
    Ok(Parameters::new(parameters))
}

/// `is_wanted` takes the index of a field. Of a key that is added twice, the last counts.
pub(super) fn add_layers<K: Keys>(
    parameters: &mut Vec<Parameter>,
    layers: &Layers<'_, '_, K>,
    is_wanted: impl Fn(usize) -> bool,
) {
    for (index, field) in K::scope().fields.iter().enumerate() {
        let Some(node) = layers.written(index).filter(|_| is_wanted(index)) else {
            continue;
        };
        match field.shape.scope.filter(|_| node.entries().is_some()) {
            Some(scope) if std::ptr::eq(scope, InternalSupportParams::scope()) => {
                for map in layers
                    .records()
                    .rev()
                    .filter_map(|record| record.node_at(index))
                {
                    add_nested(parameters, field.name, scope, map);
                }
            }
            Some(scope) => add_nested(parameters, field.name, scope, node),
            None => parameters.push(parameter(field, node)),
        }
    }
    for (key, node) in layers.records().rev().flat_map(Record::unknown) {
        let key = key.text().unwrap_or_default().to_owned();
        parameters.push(Parameter::stated(key, to_json(*node)));
    }
}

fn parameter(field: &'static Field, node: Node<'_>) -> Parameter {
    let is_label = field.role == gemmsmith_schema::Role::Label;
    Parameter {
        key: field.name.into(),
        value: to_json(node),
        role: if is_label {
            Role::Label
        } else {
            Role::Behaviour
        },
        field: Some(field),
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

fn hardware(header: &Header) -> String {
    let name = header.architecture.as_ref().map_or("", |(name, _)| name);
    let counted = header.cu_count.map_or(name.to_owned(), |(count, _)| {
        format!("{name} with {count} CUs")
    });
    match header.is_apu {
        Some((0, _)) => format!("{counted} (no APU)"),
        Some(_) => format!("{counted} (APU)"),
        None => counted,
    }
}

/// Without a `runtime`, a type's number means what it first did.
fn describe_problem(view: &View<'_>, runtime: Option<Format>) -> Result<String, yaml::Error> {
    if view.table.is_tensile {
        return Ok(contraction(&view.tensile_problem()?));
    }
    Ok(problem(&view.problem(Format::NEWEST)?, runtime))
}

/// Its name says what the usual words leave out.
fn contraction(problem: &TensileProblem) -> String {
    let [a, b] = problem.data.operands();
    let types = [a, b, problem.dest, problem.compute].map(|each| each.name().to_owned());
    let [a_is_plain, b_is_transposed] = problem.indices.tile_precedes_unroll();
    let words =
        super::summary::describe_problem([!a_is_plain, b_is_transposed], types, Default::default());
    format!("{words} ({})", problem.name())
}

fn problem(problem: &StatedProblem<'_>, runtime: Option<Format>) -> String {
    use ProblemType as P;
    let flag = |key| problem.value::<bool>(key).unwrap_or_default();
    let number = |key| problem.value::<i64>(key).unwrap_or_default() != 0;
    let code = |key| problem.code(key).ok().flatten();
    let types = [
        P::DataTypeA,
        P::DataTypeB,
        P::DestDataType,
        P::ComputeDataType,
    ];
    let features = [
        number(P::UseBias),
        problem.names_activation(),
        flag(P::UseE),
        flag(P::Gradient),
        problem
            .value(P::UseScaleAB)
            .is_ok_and(|scaling| !scaling.is_empty()),
        flag(P::UseScaleCD),
        number(P::UseScaleAlphaVec),
        flag(P::OutputAmaxD),
        flag(P::GroupedGemm),
        number(P::Sparse),
        code(P::F32XdlMathOp).is_some_and(|code| code.in_any_format() != Some(DataType::Float)),
    ];
    let types = types.map(|key| {
        code(key)
            .map(|code| type_name(code, runtime))
            .unwrap_or_default()
    });
    super::summary::describe_problem([P::TransposeA, P::TransposeB].map(flag), types, features)
}

fn type_name(code: DataTypeCode<'_>, runtime: Option<Format>) -> String {
    let known = runtime.and_then(|runtime| code.in_format(runtime));
    match (known.or(code.in_any_format()), code) {
        (Some(known), _) => known.name().to_owned(),
        (None, DataTypeCode::Name(name)) => format!("type {name}"),
        (None, DataTypeCode::Number(number)) => format!("type {number}"),
    }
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
