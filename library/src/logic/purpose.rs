//! Whether two logic files are for the same hardware and the same problem.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gemmsmith_schema::keys::{LogicDict, ProblemType};
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{Family, Field, Format, Keys};
use serde_json::Value;

use super::json::{is_default, is_same, to_json};
use super::{Header, StatedProblem, TensileProblem, View};
use crate::Error;

/// What a logic file is for: its hardware, problem type and kind of table.
pub struct Purpose {
    header: Header,
    values: BTreeMap<String, Stated>,
    /// The problem type of classic logic, which is not among the values.
    tensile: Option<TensileProblem>,
}

struct Stated {
    value: Value,
    /// Whether a file that leaves the key out may be for the same.
    may_be_absent: bool,
}

impl Purpose {
    /// `None` for YAML of another kind.
    pub fn read(path: &Path, bytes: &[u8]) -> Result<Option<Self>, Error> {
        super::read(path, bytes, Self::of)
    }

    pub(crate) fn of(view: &View<'_>) -> Result<Self, yaml::Error> {
        let header = view.header.clone();
        let text = |word: &Option<(String, _)>| word.as_ref().map(|(text, _)| text.clone());
        let metric = text(&header.metric).unwrap_or(Header::USUAL_METRIC.to_owned());
        let own: [(_, Value); 5] = [
            (
                LogicDict::ArchitectureName.field(),
                text(&header.architecture).into(),
            ),
            (LogicDict::CUCount.field(), header.units().into()),
            (
                LogicDict::LibraryType.field(),
                view.table.kind_name().into(),
            ),
            (
                LogicDict::IndexOrder.field(),
                view.table.order.map(to_json).into(),
            ),
            (LogicDict::PerfMetric.field(), metric.into()),
        ];
        let required =
            |(field, value): (&Field, _)| (field.name.to_owned(), Stated::required(value));
        let mut values: BTreeMap<_, _> = own.into_iter().map(required).collect();
        let mut tensile = None;
        if header.family == Family::Tensile {
            let marks = header.tensile_marks().into_iter();
            values.extend(marks.map(|(key, value)| (key.to_owned(), Stated::required(value))));
            tensile = Some(view.tensile_problem()?);
        } else {
            for (key, stated) in of_problem(&view.problem(Format::NEWEST)?) {
                values.insert(format!("ProblemType.{key}"), stated);
            }
        }
        Ok(Self {
            header,
            values,
            tensile,
        })
    }

    /// Whether the two files fill one table.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.conflict(other).is_none()
    }

    /// The first reason why the table of `new` cannot join this one.
    pub(crate) fn conflict(&self, new: &Self) -> Option<String> {
        let [old_family, family] = [self, new].map(|side| side.header.family);
        if family != old_family {
            return Some(format!("it is logic of {family:?}, not of {old_family:?}"));
        }
        let keys: BTreeSet<_> = self.values.keys().chain(new.values.keys()).collect();
        let of_key = |key: &String| {
            let [old, new] = match (self.values.get(key), new.values.get(key)) {
                (Some(only), None) | (None, Some(only)) if only.may_be_absent => return None,
                (old, new) => [old, new].map(|side| side.map_or(&Value::Null, |side| &side.value)),
            };
            (!is_same(old, new)).then(|| format!("its {key} is {new}, not {old}"))
        };
        keys.into_iter()
            .find_map(of_key)
            .or_else(|| self.other_contraction(new))
            .or_else(|| self.other_chips(new))
    }

    /// Classic Tensile stops at a solution whose problem type is not its file's.
    fn other_contraction(&self, new: &Self) -> Option<String> {
        let (own, other) = (self.tensile.as_ref()?, new.tensile.as_ref()?);
        let key = own.differences(other).next()?.name;
        Some(format!(
            "its ProblemType, {}, differs from {} in {key}",
            other.name(),
            own.name()
        ))
    }

    /// Few libraries choose by chip id; in the others the list is not even read.
    fn other_chips(&self, new: &Self) -> Option<String> {
        self.header.target?.chips?;
        let (own, other) = (self.header.device_ids(), new.header.device_ids());
        if own.is_empty() || other.is_empty() || other.iter().any(|id| own.contains(id)) {
            return None;
        }
        let names = |header: &Header| {
            Value::from_iter(header.device_names.iter().map(|(name, _)| name.as_str()))
        };
        Some(format!(
            "its DeviceNames is {}, not {}",
            names(&new.header),
            names(&self.header)
        ))
    }

    /// Equal for files that upstream keeps in one folder.
    pub(crate) fn shelf(&self) -> String {
        let keys = [
            LogicDict::ArchitectureName.field(),
            LogicDict::CUCount.field(),
            LogicDict::LibraryType.field(),
            LogicDict::PerfMetric.field(),
        ];
        let values = keys.map(|key| &self.values[key.name].value);
        format!(
            "{:?}",
            (self.header.family, values, self.header.tensile_marks())
        )
    }
}

impl Stated {
    fn required(value: Value) -> Self {
        Self {
            value,
            may_be_absent: false,
        }
    }

    fn of(node: Node<'_>, field: Option<&Field>) -> Self {
        let value = to_json(node);
        // Without a default, a key that only some versions write is off when it is empty.
        let is_idle = match field.filter(|field| field.default().is_some()) {
            Some(field) => is_default(&value, field),
            None => is_off(&value),
        };
        Self {
            may_be_absent: is_idle || value.is_null(),
            value,
        }
    }
}

/// The keys that tell problem types apart.
fn of_problem<'d>(problem: &StatedProblem<'d>) -> Vec<(&'d str, Stated)> {
    use ProblemType as P;
    let mut values = Vec::new();
    for (index, field) in P::scope().fields.iter().enumerate() {
        let follows_from_others = field.derived
            || field.name.starts_with("IndexAssignments")
            || field.name.starts_with("NumIndices");
        let Some(node) = problem.node_at(index).filter(|_| !follows_from_others) else {
            continue;
        };
        let mut stated = Stated::of(node, Some(field));
        if index == P::BiasDataTypeList.index()
            && let Some(types) = stated.value.as_array_mut()
        {
            types.sort_by_key(Value::to_string);
        }
        let optional = [
            P::BiasDataTypeList.index(),
            P::DataTypeMXSA.index(),
            P::DataTypeMXSB.index(),
        ];
        stated.may_be_absent |= optional.contains(&index);
        values.push((field.name, stated));
    }
    for &(key, node) in problem.record.unknown() {
        values.extend(key.text().map(|key| (key, Stated::of(node, None))));
    }
    values
}

fn is_off(value: &Value) -> bool {
    is_same(value, &0.into())
        || value == ""
        || value == "none"
        || value.as_array().is_some_and(Vec::is_empty)
}
