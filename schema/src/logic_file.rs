//! One view of a logic file, whichever its layout.

use crate::keys::{ChipVariant, ExplicitTable, LogicDict, TensileLogicDict, Version};
use crate::yaml::{Error, Node};
use crate::{Family, Keys, Readable, Record, family};

/// The architecture of classic Tensile's source kernels, which serve every target.
pub const FALLBACK: &str = "fallback";
/// The library type of classic logic that has decision trees in place of a table.
pub const DECISION_TREE: &str = "DecisionTree";

/// The items that both families' lists begin with.
const COMMON_ITEMS: usize = 11;

/// The keys that the items of the list layout stand for. Items 0 and 2 may wrap theirs in a map.
pub(crate) const LIST_ITEMS: [usize; 13] = [
    LogicDict::MinimumRequiredVersion.index(),
    LogicDict::ScheduleName.index(),
    LogicDict::ArchitectureName.index(),
    LogicDict::DeviceNames.index(),
    LogicDict::ProblemType.index(),
    LogicDict::Solutions.index(),
    LogicDict::IndexOrder.index(),
    LogicDict::ExactLogic.index(),
    LogicDict::RangeLogic.index(),
    LogicDict::TileSelectionIndices.index(),
    LogicDict::PerfMetric.index(),
    LogicDict::LibraryType.index(),
    LogicDict::DefaultSolution.index(),
];

/// A logic file, under the keys of the dict layout.
#[derive(Clone)]
pub struct Logic<'d> {
    /// The file's parts. Those that a short list lacks are absent.
    pub parts: Record<'d, LogicDict>,
    /// In classic Tensile's logic, the parts that only it has. Its list has no library type, so
    /// the distance stands for that among the other parts.
    pub tensile: Option<Record<'d, TensileLogicDict>>,
}

/// The size table, which the library type `Matching` keeps under `Library`. A null part is absent.
#[derive(Clone, Copy)]
pub struct SizeTable<'d> {
    /// The name of its search, such as `GridBased`.
    pub search: Option<Node<'d>>,
    /// The meaning of each number of a size.
    pub order: Option<Node<'d>>,
    /// The rows.
    pub rows: Option<Node<'d>>,
}

/// A row of the size table.
pub struct TableRow<'d> {
    /// The list of sizes.
    pub size: Node<'d>,
    /// The position of the winner among the solutions.
    pub solution: Node<'d>,
    /// Its speed.
    pub speed: Option<Node<'d>>,
}

impl<'d> Logic<'d> {
    /// Finds the parts of the logic at `root`.
    pub fn read(root: Node<'d>) -> Result<Self, Error> {
        let is_classic = family::of_logic(root) == Family::Tensile;
        let Some(items) = root.items() else {
            let mut parts = Record::read(root)?;
            if is_classic {
                parts.leave_to::<TensileLogicDict>();
            }
            return Ok(Self {
                parts,
                tensile: is_classic.then(|| Record::read(root)).transpose()?,
            });
        };
        let mut parts = Record::empty(root);
        LIST_ITEMS
            .into_iter()
            .zip(items)
            .take(if is_classic {
                COMMON_ITEMS
            } else {
                LIST_ITEMS.len()
            })
            .filter(|(index, item)| {
                *index != LogicDict::DefaultSolution.index() || item.entries().is_some()
            })
            .for_each(|(index, item)| parts.set(index, item));
        let tensile = is_classic.then(|| tensile_items(&mut parts));
        if let Ok(Some(version)) = parts.nested::<Version, _>(LogicDict::MinimumRequiredVersion)
            && let Some(version) = version.node(Version::MinimumRequiredVersion)
        {
            parts.set(LogicDict::MinimumRequiredVersion.index(), version);
        }
        if let Ok(Some(variant)) = parts.nested::<ChipVariant, _>(LogicDict::ArchitectureName) {
            let name = variant.node(ChipVariant::Architecture);
            parts.set(
                LogicDict::ArchitectureName.index(),
                name.ok_or_else(|| variant.map().error("`Architecture` is missing"))?,
            );
            if let Some(count) = variant.node(ChipVariant::CUCount) {
                parts.set(LogicDict::CUCount.index(), count);
            }
        }
        Ok(Self { parts, tensile })
    }

    /// The program whose logic it is.
    pub fn family(&self) -> Family {
        match self.tensile {
            Some(_) => Family::Tensile,
            None => Family::TensileLite,
        }
    }

    /// The parts that only classic Tensile's logic has, under their keys.
    pub fn tensile_parts(&self) -> impl Iterator<Item = (&'d str, Node<'d>)> {
        use TensileLogicDict as Own;
        let own = [
            Own::IsAPU.index(),
            Own::Fp16AltImpl.index(),
            Own::Fp16AltImplRound.index(),
        ];
        own.into_iter().filter_map(|index| {
            Some((
                Own::scope().fields[index].name,
                self.tensile.as_ref()?.node_at(index)?,
            ))
        })
    }

    /// Whether the file has the list layout.
    pub fn is_list(&self) -> bool {
        self.parts.map().items().is_some()
    }

    /// A 13th item that holds no defaults. Some upstream files repeat their library type there.
    pub fn stray_last_item(&self) -> Option<Node<'d>> {
        if self.tensile.is_some() {
            return None;
        }
        let last = self.parts.map().items()?.nth(LIST_ITEMS.len() - 1)?;
        let library_type = self.parts.node(LogicDict::LibraryType).and_then(Node::text);
        let is_repeat = last.text().is_some() && last.text() == library_type;
        (!last.is_null() && last.entries().is_none() && !is_repeat).then_some(last)
    }

    /// The 12th and 14th items of a classic list that do not spell their names, and so are not read.
    pub fn stray_marks(&self) -> impl Iterator<Item = (&'d str, Node<'d>)> {
        let is_apu = TensileLogicDict::IsAPU.field().name;
        self.tensile_parts().filter(move |&(name, item)| {
            self.is_list() && name != is_apu && item.is_truthy() && item.text() != Some(name)
        })
    }

    /// The size table.
    pub fn table(&self) -> SizeTable<'d> {
        let kind = self.parts.node(LogicDict::LibraryType);
        let explicit = self.parts.nested::<ExplicitTable, _>(LogicDict::Library);
        let [search, order, rows] = match (kind.and_then(Node::text), explicit) {
            (Some("Matching"), Ok(Some(table))) => [
                table.node(ExplicitTable::distance).or(kind),
                table.node(ExplicitTable::indexOrder),
                table.node(ExplicitTable::table),
            ],
            _ => [
                kind,
                self.parts.node(LogicDict::IndexOrder),
                self.parts.node(LogicDict::ExactLogic),
            ],
        }
        .map(|part| part.filter(|part| !part.is_null()));
        SizeTable {
            search,
            order,
            rows,
        }
    }

    /// The solutions, in the order that table rows count them.
    pub fn solutions(&self) -> impl Iterator<Item = Node<'d>> + use<'d> {
        Node::items_of(self.parts.node(LogicDict::Solutions))
    }
}

pub(crate) fn most_items(family: Family) -> usize {
    match family {
        Family::TensileLite => LIST_ITEMS.len(),
        Family::Tensile => crate::keys::TENSILE_LOGIC.leading_items.len(),
    }
}

/// Reads what a classic list has beyond the common items.
fn tensile_items<'d>(parts: &mut Record<'d, LogicDict>) -> Record<'d, TensileLogicDict> {
    let mut own = Record::empty(parts.map());
    let variant = parts.node(LogicDict::ArchitectureName);
    let is_apu = TensileLogicDict::IsAPU;
    if let Some(value) = variant.and_then(|variant| variant.get(is_apu.field().name)) {
        own.set(is_apu.index(), value);
    }
    let mut last = parts.map().items().into_iter().flatten().skip(COMMON_ITEMS);
    if let Some(item) = last.next() {
        own.set(TensileLogicDict::Fp16AltImpl.index(), item);
    }
    if let Some(distance) = last.next().filter(|item| item.is_truthy()) {
        parts.set(LogicDict::LibraryType.index(), distance);
    }
    if let Some(item) = last.next() {
        own.set(TensileLogicDict::Fp16AltImplRound.index(), item);
    }
    own
}

impl<'d> TableRow<'d> {
    /// Splits a row into its parts.
    #[inline]
    pub fn read(row: Node<'d>) -> Result<Self, Error> {
        let split = || {
            let mut halves = row.items()?;
            let (size, mut winner) = (halves.next()?, halves.next()?.items()?);
            size.items()?;
            Some(Self {
                size,
                solution: winner.next()?,
                speed: winner.next(),
            })
        };
        split()
            .ok_or_else(|| row.error("a table row must be `[[M, N, batch, K], [solution, speed]]`"))
    }

    /// The numbers of the size.
    pub fn numbers(&self) -> Result<Vec<i64>, Error> {
        Vec::<i64>::read(self.size).map_err(|wrong| wrong.error("a size must be a list of ints"))
    }

    /// The winner's position among `count` solutions. As in Python, a negative one counts from
    /// the end.
    #[inline]
    pub fn position(&self, count: usize) -> Result<usize, Error> {
        let written = i64::read(self.solution)
            .map_err(|wrong| wrong.error("a row's solution must be an int"))?;
        let position = if written < 0 {
            written + count as i64
        } else {
            written
        };
        usize::try_from(position)
            .ok()
            .filter(|&position| position < count)
            .ok_or_else(|| {
                self.solution.error(format!(
                    "this row names the solution at position {written}, but the file has {count}"
                ))
            })
    }
}
