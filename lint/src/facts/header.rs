//! What logic says of itself, apart from its solutions and its table.

use std::hash::{DefaultHasher, Hash, Hasher};

use gemmsmith_schema::keys::{LogicDict, Solution};
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{Field, File, FileKind, Format, Logic, Record, SizeTable};
use gemmsmith_target::Target;
use gemmsmith_target::name::without_features;

use super::problem::Problem;
use super::{int, items};
use crate::report::head;

/// The library types that upstream knows.
pub(crate) fn library_types() -> impl Iterator<Item = &'static str> + Clone {
    let without_sizes = ["FreeSize", "Prediction", "Matching", "MLPClassification"];
    SizeTable::SEARCHES.into_iter().chain(without_sizes)
}

/// The header of a logic file.
#[derive(Debug)]
pub struct Header {
    /// Whose defaults apply to it.
    pub(crate) format: Format,
    pub(crate) architecture: Option<(String, Span)>,
    known_architecture: Option<&'static Target>,
    pub(crate) schedule: Option<(String, Span)>,
    pub(crate) cu_count: Option<(i64, Span)>,
    /// The ids in `DeviceNames`, in lower case, sorted and without repeats.
    pub(crate) devices: Vec<String>,
    /// Whether it also holds a name of another form.
    pub(crate) has_odd_device: bool,
    /// Where they stand, or would.
    pub(crate) devices_span: Span,
    pub(crate) library_type: Option<(String, Span)>,
    pub(crate) problem: Option<Problem>,
}

fn word(node: Option<Node<'_>>) -> Option<(String, Span)> {
    let node = node.filter(|node| !node.is_null())?;
    Some((node.text()?.to_owned(), node.span()))
}

impl Header {
    /// Bytes at the start of a file that [`Self::from_ends`] needs.
    pub const HEAD_BYTES: usize = 12 << 10;
    /// Bytes at its end.
    pub const TAIL_BYTES: usize = 512;

    pub(crate) fn read(logic: &Logic<'_>) -> Self {
        let parts = &logic.parts;
        let architecture = word(parts.node(LogicDict::ArchitectureName));
        let names = parts.node(LogicDict::DeviceNames);
        let spelt = || {
            items(names)
                .chain(names)
                .filter(|name| !name.is_null())
                .filter_map(Node::text)
        };
        let mut devices: Vec<_> = spelt()
            .filter_map(|name| Some(name.strip_prefix("Device ")?.trim().to_ascii_lowercase()))
            .collect();
        devices.sort();
        devices.dedup();
        Self {
            format: logic.formats().oldest().unwrap_or(Format::NEWEST),
            known_architecture: architecture
                .as_ref()
                .and_then(|(name, _)| Target::amd(name)),
            schedule: word(parts.node(LogicDict::ScheduleName)),
            cu_count: parts
                .node(LogicDict::CUCount)
                .and_then(|count| Some((int(count)?, count.span()))),
            devices,
            has_odd_device: spelt().any(|name| !name.starts_with("Device ")),
            devices_span: names
                .map(Node::span)
                .or(architecture.as_ref().map(|(_, span)| *span))
                .unwrap_or(head(parts.map())),
            architecture,
            library_type: word(logic.table().search),
            problem: parts.node(LogicDict::ProblemType).and_then(Problem::read),
        }
    }

    /// What a custom kernel says in place of a header.
    pub(crate) fn of_kernel(target: Option<&str>, config: &Record<'_, Solution>) -> Self {
        Self {
            format: Format::NEWEST,
            architecture: target.map(|name| (name.to_owned(), Span::default())),
            known_architecture: target.and_then(Target::amd),
            schedule: None,
            cu_count: None,
            devices: Vec::new(),
            has_odd_device: false,
            devices_span: Span::default(),
            library_type: None,
            problem: config.node(Solution::ProblemType).and_then(Problem::read),
        }
    }

    /// The header of a whole file, if that is logic.
    pub fn from_text(bytes: &[u8]) -> Option<Self> {
        let file = File::yaml(gemmsmith_schema::yaml::decode(bytes).ok()?)
            .ok()
            .filter(|file| file.kind == FileKind::Logic)?;
        Some(Self::read(&Logic::read(file.roots().next()?).ok()?))
    }

    /// Whether a file that begins with `head` could be logic.
    pub fn may_begin(head: &[u8]) -> bool {
        let marks = [
            LogicDict::MinimumRequiredVersion.field(),
            LogicDict::ArchitectureName.field(),
            LogicDict::Solutions.field(),
            LogicDict::DefaultSolution.field(),
            LogicDict::ExactLogic.field(),
        ];
        marks
            .iter()
            .any(|mark| memchr::memmem::find(head, mark.name.as_bytes()).is_some())
    }

    /// The header from a file's two ends, without its solutions. `None` unless the file is laid out
    /// as upstream's writer does it; [`Self::from_text`] then decides.
    pub fn from_ends(head: &[u8], tail: &[u8]) -> Option<Self> {
        let starts =
            ["\n- - ", "\nSolutions:"].map(|start| memchr::memmem::find(head, start.as_bytes()));
        let head = &head[..starts.into_iter().flatten().min()?];
        let mut header = Self::from_text(head)?;
        // A dict may state its count after its solutions.
        let holds = |field: &Field| memchr::memmem::find(head, field.name.as_bytes()).is_some();
        if holds(LogicDict::ArchitectureName.field()) && !holds(LogicDict::CUCount.field()) {
            return None;
        }
        let last_type = || {
            let words = String::from_utf8_lossy(tail);
            let name = words.lines().rev().find_map(|line| {
                let value = line
                    .strip_prefix("- ")
                    .or(line.strip_prefix("LibraryType: "))?;
                library_types().find(|&name| name == value.trim_end() && name != "Matching")
            })?;
            Some((name.to_owned(), Span::default()))
        };
        header.library_type = Some(header.library_type.take().or_else(last_type)?);
        let is_whole = header.architecture.is_some()
            && header.schedule.is_some()
            && header.problem.is_some()
            && !header.devices.is_empty();
        is_whole.then_some(header)
    }

    /// The target that the file is for, without features such as `:xnack+`.
    pub fn architecture_name(&self) -> Option<&str> {
        self.architecture
            .as_ref()
            .map(|(name, _)| without_features(name))
    }

    pub(crate) fn architecture(&self) -> Option<&'static Target> {
        self.known_architecture
    }

    /// Whether `DeviceNames` has this PCI id.
    pub(crate) fn lists(&self, chip: u16) -> bool {
        self.devices.contains(&format!("{chip:04x}"))
    }

    pub(crate) fn library_type(&self) -> Option<&str> {
        self.library_type.as_ref().map(|(name, _)| name.as_str())
    }

    /// The file's `ScheduleName`.
    pub fn schedule_name(&self) -> Option<&str> {
        self.schedule.as_ref().map(|(name, _)| name.as_str())
    }

    /// Equal for files whose kernels can have the same name.
    pub(crate) fn family(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.architecture_name(), &self.problem).hash(&mut hasher);
        hasher.finish()
    }
}
