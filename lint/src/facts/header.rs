//! What rules keep of a logic file's header.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;

use gemmsmith_library::logic::{self, TableKind, View};
use gemmsmith_schema::keys::{LogicDict, ProblemType, Solution};
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{Family, Field, File, Logic, Record};
use gemmsmith_target::Target;

use super::problem::Problem;
use super::tensile::Place;
use crate::report::head;

/// The header of a logic file, with its problem type.
#[derive(Debug)]
pub struct Header {
    stated: logic::Header,
    /// The ids in `DeviceNames`, in lower case, sorted and without repeats.
    pub(crate) devices: Vec<String>,
    /// Where they stand, or would.
    pub(crate) devices_span: Span,
    /// That of TensileLite's logic.
    pub(crate) problem: Option<Problem>,
    /// Where its `BiasDataTypeList` stands.
    pub(crate) bias_types_span: Span,
    /// Only classic logic has one.
    pub(crate) tensile_place: Option<Place>,
}

impl Deref for Header {
    type Target = logic::Header;

    fn deref(&self) -> &logic::Header {
        &self.stated
    }
}

impl Header {
    /// Bytes at the start of a file that [`Self::from_ends`] needs.
    pub const HEAD_BYTES: usize = 12 << 10;
    /// Bytes at its end.
    pub const TAIL_BYTES: usize = 512;

    pub(crate) fn read(view: &View<'_>) -> Self {
        let View { logic, header, .. } = view;
        let names = logic.parts.node(LogicDict::DeviceNames).map(Node::span);
        let architecture = header.architecture.as_ref().map(|(_, span)| *span);
        let problem = logic.parts.node(LogicDict::ProblemType);
        let bias_types =
            problem.and_then(|map| map.get(ProblemType::BiasDataTypeList.field().name));
        Self {
            stated: header.clone(),
            devices: header.device_ids(),
            devices_span: names.or(architecture).unwrap_or(head(logic.parts.map())),
            bias_types_span: bias_types.map(Node::span).unwrap_or_default(),
            problem: problem
                .filter(|_| logic.tensile.is_none())
                .and_then(Problem::read),
            tensile_place: logic.tensile.as_ref().and_then(|_| Place::of(view)),
        }
    }

    /// What a custom kernel says in place of a header.
    pub(crate) fn of_kernel(target: Option<&str>, config: &Record<'_, Solution>) -> Self {
        Self {
            stated: logic::Header::for_architecture(
                target.map(|name| (name.to_owned(), Span::default())),
            ),
            devices: Vec::new(),
            devices_span: Span::default(),
            problem: config.node(Solution::ProblemType).and_then(Problem::read),
            bias_types_span: Span::default(),
            tensile_place: None,
        }
    }

    /// The header of a whole file, if that is logic.
    pub fn from_text(bytes: &[u8]) -> Option<Self> {
        let file = File::yaml(gemmsmith_schema::yaml::decode(bytes).ok()?)
            .ok()
            .filter(|file| file.kind.is_logic())?;
        Some(Self::read(&View::new(
            Logic::read(file.roots().next()?).ok()?,
        )))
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
        if header.family == Family::Tensile {
            return Self::from_tensile_ends(head, tail);
        }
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
                TableKind::named(value.trim_end())
            })?;
            Some((name.to_string(), Span::default()))
        };
        header.stated.library_type = Some(header.stated.library_type.take().or_else(last_type)?);
        let is_whole = header.architecture.is_some()
            && header.schedule.is_some()
            && header.problem.is_some()
            && !header.devices.is_empty();
        is_whole.then_some(header)
    }

    /// The items after a list's table say what it is for, by their positions.
    fn from_tensile_ends(head: &[u8], tail: &[u8]) -> Option<Self> {
        let tail = str::from_utf8(tail).ok()?;
        let (rows, last_items) = tail.split_at(tail.find("\n- null")?);
        let ends_table = rows.rsplit_once('\n')?.1.starts_with("    - [");
        let stand_ins = b"\n- []\n- []\n- []";
        ends_table.then(|| Self::from_text(&[head, stand_ins, last_items.as_bytes()].concat()))?
    }

    /// Its row, if upstream builds for it.
    pub(crate) fn architecture(&self) -> Option<&'static Target> {
        self.target.filter(|target| target.is_amd())
    }

    /// Whether `DeviceNames` holds a name that is not a device's id.
    pub(crate) fn has_odd_device(&self) -> bool {
        self.device_names
            .iter()
            .any(|(name, _)| logic::Header::device_id(name).is_none())
    }

    /// Whether `DeviceNames` has this PCI id.
    pub(crate) fn lists(&self, chip: u16) -> bool {
        self.devices.contains(&format!("{chip:04x}"))
    }

    /// Whether the chips that `other` is for also get this logic.
    pub(crate) fn reaches(&self, other: &Self) -> bool {
        let chips = self.architecture().and_then(|target| target.chips);
        let has_chips = chips.is_none_or(|chips| self.lists(chips.base))
            || other.devices.iter().all(|id| self.devices.contains(id));
        has_chips && (self.units().is_none() || self.units() == other.units())
    }

    /// Equal for files whose kernels can have the same name.
    pub(crate) fn family(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.architecture_name(), &self.problem).hash(&mut hasher);
        hasher.finish()
    }
}
