//! What logic says of itself, apart from its problem type, solutions and rows.

use gemmsmith_schema::keys::{LogicDict, TensileLogicDict};
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{FALLBACK, Family, Format, FormatSet, Key, Logic, Untyped};
use gemmsmith_target::Target;
use gemmsmith_target::name::without_features;
use serde_json::Value;

use super::{Table, TableKind};

/// The values of a header, each with its bytes. One that is null or of a wrong type is absent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Header {
    /// The program whose logic it is.
    pub family: Family,
    /// The formats whose builders write logic of its version; the newest if it states none.
    pub formats: FormatSet,
    /// The oldest of those, whose defaults apply unless a runtime is named.
    pub format: Format,
    /// `ArchitectureName`.
    pub architecture: Option<(String, Span)>,
    /// The row of that architecture.
    pub target: Option<&'static Target>,
    /// `ScheduleName`.
    pub schedule: Option<(String, Span)>,
    /// `CUCount`.
    pub cu_count: Option<(i64, Span)>,
    /// `IsAPU` of classic logic.
    pub is_apu: Option<(i64, Span)>,
    /// Whether classic logic is only for calls that ask for `Fp16AltImpl`.
    pub fp16_alt: bool,
    /// The same for `Fp16AltImplRound`.
    pub fp16_alt_round: bool,
    /// `DeviceNames`, as written.
    pub device_names: Vec<(String, Span)>,
    /// `PerfMetric`, unless it is the usual one.
    pub metric: Option<(String, Span)>,
    /// The name of the table's kind.
    pub library_type: Option<(String, Span)>,
}

fn word(node: Node<'_>) -> Option<(String, Span)> {
    let text = node.text().filter(|_| !node.is_null())?;
    Some((text.to_owned(), node.span()))
}

/// A list sets such a flag by spelling its name.
fn is_marked(logic: &Logic<'_>, key: Key<TensileLogicDict, Untyped>) -> bool {
    let value = logic.tensile.as_ref().and_then(|own| own.node(key));
    if logic.is_list() {
        return value.and_then(Node::text) == Some(key.field().name);
    }
    value.is_some_and(Node::is_truthy)
}

impl Header {
    /// The metric of logic that names none.
    pub const USUAL_METRIC: &str = "DeviceEfficiency";

    /// Whether the key of the dict layout at `index` is about neither the solutions nor the table.
    pub(crate) fn has_part(index: usize) -> bool {
        const OTHERS: [usize; 6] = [
            LogicDict::Solutions.index(),
            LogicDict::DefaultSolution.index(),
            LogicDict::ExactLogic.index(),
            LogicDict::IndexOrder.index(),
            LogicDict::LibraryType.index(),
            LogicDict::Library.index(),
        ];
        !OTHERS.contains(&index)
    }

    pub(super) fn read(logic: &Logic<'_>, table: &Table<'_>) -> Self {
        let parts = &logic.parts;
        let version = parts
            .node(LogicDict::MinimumRequiredVersion)
            .and_then(Node::text);
        let major = version.and_then(|version| version.split('.').next()?.parse().ok());
        let family = logic.family();
        let of_family = FormatSet::of_family(family);
        let formats = match family {
            Family::TensileLite => {
                of_family & major.map_or(Format::NEWEST.into(), FormatSet::with_logic_version)
            }
            Family::Tensile => of_family,
        };
        let is_apu = logic
            .tensile
            .as_ref()
            .and_then(|own| own.node(TensileLogicDict::IsAPU));
        let implied_type = || {
            let place = table.order.unwrap_or(parts.map());
            Some((table.kind?.to_string(), place.span()))
        };
        let names = parts.node(LogicDict::DeviceNames);
        let listed = Node::items_of(names);
        let count = |node: Node<'_>| Some((node.scalar()?.to_int()?, node.span()));
        let metric = parts.node(LogicDict::PerfMetric);
        let metric = metric
            .filter(|node| family == Family::TensileLite || node.is_truthy())
            .and_then(word);
        Self {
            family,
            is_apu: is_apu.and_then(count),
            fp16_alt: is_marked(logic, TensileLogicDict::Fp16AltImpl),
            fp16_alt_round: is_marked(logic, TensileLogicDict::Fp16AltImplRound),
            formats,
            format: formats.oldest().unwrap_or(Format::NEWEST),
            schedule: parts.node(LogicDict::ScheduleName).and_then(word),
            cu_count: parts.node(LogicDict::CUCount).and_then(count),
            device_names: listed.chain(names).filter_map(word).collect(),
            metric: metric.filter(|(name, _)| !["", Self::USUAL_METRIC].contains(&name.as_str())),
            library_type: table.name.and_then(word).or_else(implied_type),
            ..Self::for_architecture(parts.node(LogicDict::ArchitectureName).and_then(word))
        }
    }

    /// A header that says nothing else, as a custom kernel's.
    pub fn for_architecture(architecture: Option<(String, Span)>) -> Self {
        Self {
            family: Family::TensileLite,
            is_apu: None,
            fp16_alt: false,
            fp16_alt_round: false,
            formats: Format::NEWEST.into(),
            format: Format::NEWEST,
            target: architecture
                .as_ref()
                .and_then(|(name, _)| Target::named(name)),
            architecture,
            schedule: None,
            cu_count: None,
            device_names: Vec::new(),
            metric: None,
            library_type: None,
        }
    }

    /// The architecture, without features such as `:xnack+`.
    pub fn architecture_name(&self) -> Option<&str> {
        let (name, _) = self.architecture.as_ref()?;
        Some(without_features(name))
    }

    /// The count of compute units that it is for, if it names one.
    pub fn units(&self) -> Option<i64> {
        self.cu_count.map(|(count, _)| count)
    }

    /// Whether it is classic logic whose source kernels serve every architecture.
    pub fn is_fallback(&self) -> bool {
        self.family == Family::Tensile && self.architecture_name() == Some(FALLBACK)
    }

    /// What sets classic logic apart beyond its architecture and CU count, under the dict's keys.
    pub(crate) fn tensile_marks(&self) -> Vec<(&'static str, Value)> {
        use TensileLogicDict as Own;
        let marks = [
            (
                Own::IsAPU.field(),
                self.is_apu.map(|(value, _)| value.into()),
            ),
            (
                Own::Fp16AltImpl.field(),
                self.fp16_alt.then_some(true.into()),
            ),
            (
                Own::Fp16AltImplRound.field(),
                self.fp16_alt_round.then_some(true.into()),
            ),
        ];
        marks
            .into_iter()
            .filter_map(|(field, value)| Some((field.name, value?)))
            .collect()
    }

    /// Why it is no logic for `runtime`, if that is of the other family.
    pub fn other_family(&self, runtime: Format) -> Option<String> {
        let owner = match self.family {
            _ if self.family == runtime.family => return None,
            Family::Tensile => "classic Tensile",
            Family::TensileLite => "TensileLite",
        };
        let others = FormatSet::of_family(self.family);
        Some(format!(
            "this is logic of {owner}, for the runtime {others}; {runtime} cannot load it"
        ))
    }

    /// The schedule.
    pub fn schedule_name(&self) -> Option<&str> {
        self.schedule.as_ref().map(|(name, _)| name.as_str())
    }

    /// The first stepping of its architecture, if its schedule names that.
    pub fn stepping(&self) -> Option<&'static str> {
        let first = self.target?.first_stepping;
        first.filter(|&first| self.schedule_name() == Some(first))
    }

    /// The kind of its table, if that is known.
    pub fn table_kind(&self) -> Option<TableKind> {
        TableKind::named(&self.library_type.as_ref()?.0)
    }

    /// The id in a name such as `Device 75a0`, as written.
    pub fn device_id(name: &str) -> Option<&str> {
        name.trim().strip_prefix("Device ").map(str::trim)
    }

    /// The ids of its devices in lower case, sorted and without repeats.
    pub fn device_ids(&self) -> Vec<String> {
        let ids = self
            .device_names
            .iter()
            .filter_map(|(name, _)| Self::device_id(name));
        let mut ids: Vec<_> = ids.map(str::to_ascii_lowercase).collect();
        ids.sort();
        ids.dedup();
        ids
    }
}
