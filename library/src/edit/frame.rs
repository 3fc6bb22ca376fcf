//! The document around the solutions and rows of a rewrite.

use gemmsmith_schema::Keys;
use gemmsmith_schema::keys::{ChipVariant, ExplicitTable, LogicDict, TensileLogicDict};
use gemmsmith_schema::yaml::Node;

use super::piece::{Entry, LongList, Piece, entries, set, spell};
use super::rewrite::Rewrite;
use super::source::LogicLayout;
use crate::logic::TableKind;

/// Items of the list layout.
pub(super) const SOLUTIONS: usize = 5;
pub(super) const ROWS: usize = 7;
pub(super) const DEFAULTS: usize = 12;

/// Upstream's reader of the dict layout knows only these searches by name.
const NAMED_SEARCHES: [TableKind; 3] =
    [TableKind::Equality, TableKind::GridBased, TableKind::Range];

fn name(index: usize) -> &'static str {
    LogicDict::scope().fields[index].name
}

fn or_null(node: Option<Node<'_>>) -> Piece<'_> {
    node.map_or_else(Piece::null, Piece::Read)
}

impl<'d> Rewrite<'d> {
    /// Where the layout stays, so does all but the solutions, the rows and the defaults.
    pub fn frame(&self) -> Piece<'d> {
        match self.layout {
            LogicLayout::List if self.keeps_layout() => self.same_list(),
            LogicLayout::Dict if self.keeps_layout() => self.same_dict(),
            LogicLayout::List => self.new_list(),
            LogicLayout::Dict => self.new_dict(),
        }
    }

    fn solution_list(&self) -> Piece<'d> {
        if self.solutions.is_empty() {
            return Piece::List(Vec::new());
        }
        Piece::Deferred(LongList::Solutions)
    }

    fn row_list(&self) -> Piece<'d> {
        if self.rows.is_empty() {
            return or_null(self.base.logic.table().rows);
        }
        Piece::Deferred(LongList::Rows)
    }

    fn same_list(&self) -> Piece<'d> {
        let items = self.base.root().items().into_iter().flatten();
        let item = |(position, item)| match position {
            SOLUTIONS => self.solution_list(),
            ROWS if !self.rows.is_empty() => self.row_list(),
            DEFAULTS if !self.keeps_defaults() => Piece::Map(self.defaults.clone()),
            _ => Piece::Read(item),
        };
        Piece::List(items.enumerate().map(item).collect())
    }

    fn same_dict(&self) -> Piece<'d> {
        let mut parts = entries(self.base.root());
        // The comments above the first key are those above the document.
        parts[0].key = None;
        let mut replace = |index, value| set(&mut parts, name(index), value);
        replace(LogicDict::Solutions.index(), self.solution_list());
        if !self.keeps_defaults() {
            let defaults = Piece::Map(self.defaults.clone());
            replace(LogicDict::DefaultSolution.index(), defaults);
        }
        let library = self.base.logic.parts.node(LogicDict::Library);
        match library.filter(|_| self.base.table.is_explicit) {
            _ if self.rows.is_empty() => {}
            None => replace(LogicDict::ExactLogic.index(), self.row_list()),
            Some(library) => {
                let mut table = entries(library);
                set(
                    &mut table,
                    ExplicitTable::table.field().name,
                    self.row_list(),
                );
                replace(LogicDict::Library.index(), Piece::Map(table));
                if self.base.is_tensile() && self.states(LogicDict::ExactLogic.index()) {
                    replace(LogicDict::ExactLogic.index(), self.row_list());
                }
            }
        }
        Piece::Map(parts)
    }

    fn part(&self, index: usize) -> Entry<'d> {
        Entry::new(name(index), or_null(self.base.logic.parts.node_at(index)))
    }

    fn states(&self, index: usize) -> bool {
        let part = self.base.logic.parts.node_at(index);
        part.is_some_and(|part| !part.is_null())
    }

    fn new_list(&self) -> Piece<'d> {
        let value = |index| self.part(index).value;
        let mut architecture = value(LogicDict::ArchitectureName.index());
        let count = Some(self.part(LogicDict::CUCount.index()))
            .filter(|_| self.states(LogicDict::CUCount.index()));
        let variant: Vec<_> = count.into_iter().chain(self.apu_entry()).collect();
        if !variant.is_empty() {
            let name = Entry::new(ChipVariant::Architecture.field().name, architecture);
            architecture = Piece::Map([name].into_iter().chain(variant).collect());
        }
        let mut items = vec![
            Piece::Map(vec![self.part(LogicDict::MinimumRequiredVersion.index())]),
            value(LogicDict::ScheduleName.index()),
            architecture,
            value(LogicDict::DeviceNames.index()),
            value(LogicDict::ProblemType.index()),
            self.solution_list(),
            or_null(self.base.table.order),
            self.row_list(),
            value(LogicDict::RangeLogic.index()),
            value(LogicDict::TileSelectionIndices.index()),
            value(LogicDict::PerfMetric.index()),
        ];
        let kind = Piece::Text(spell(self.base.table.kind_name()));
        if self.base.is_tensile() {
            items.extend(self.last_tensile_items(kind));
        } else {
            items.push(kind);
        }
        Piece::List(items)
    }

    fn apu_entry(&self) -> Option<Entry<'d>> {
        let key = TensileLogicDict::IsAPU;
        let value = self.base.logic.tensile.as_ref()?.node(key)?;
        (!value.is_null()).then(|| Entry::new(key.field().name, Piece::Read(value)))
    }

    /// The two `Fp16AltImpl` flags, each with its name if it is set.
    fn fp16_marks(&self) -> [Option<&'static str>; 2] {
        let header = &self.base.view.header;
        [
            header
                .fp16_alt
                .then_some(TensileLogicDict::Fp16AltImpl.field().name),
            header
                .fp16_alt_round
                .then_some(TensileLogicDict::Fp16AltImplRound.field().name),
        ]
    }

    /// A classic list ends with the last item that says anything.
    fn last_tensile_items(&self, distance: Piece<'d>) -> impl Iterator<Item = Piece<'d>> {
        let [alt, round] = self
            .fp16_marks()
            .map(|mark| Some(Piece::Text(mark?.to_owned())));
        let is_usual = self.base.table.kind == Some(TableKind::Euclidean);
        let mut items = vec![alt, Some(distance).filter(|_| !is_usual), round];
        while items.pop_if(|item| item.is_none()).is_some() {}
        items
            .into_iter()
            .map(|item| item.unwrap_or_else(Piece::null))
    }

    fn new_dict(&self) -> Piece<'d> {
        let table = &self.base.table;
        let (mut order, mut rows) = (or_null(table.order), self.row_list());
        let (mut kind, mut explicit) = (Piece::Text(spell(table.kind_name())), None);
        if !table.lists_all()
            && (self.spells_out
                || !table
                    .kind
                    .is_some_and(|kind| NAMED_SEARCHES.contains(&kind)))
        {
            explicit = Some(Piece::Map(vec![
                Entry::new(ExplicitTable::indexOrder.field().name, order),
                Entry::new(ExplicitTable::table.field().name, rows),
                Entry::new(ExplicitTable::distance.field().name, kind),
            ]));
            (order, rows, kind) = (Piece::null(), Piece::null(), Piece::Text(spell("Matching")));
        }
        let kept = |index| Some(self.part(index));
        let made = |index, value: Option<_>| Some(Entry::new(name(index), value?));
        let defaults = (!self.defaults.is_empty()).then(|| Piece::Map(self.defaults.clone()));
        let parts = [
            kept(LogicDict::MinimumRequiredVersion.index()),
            kept(LogicDict::ScheduleName.index()),
            kept(LogicDict::ArchitectureName.index()),
            kept(LogicDict::CUCount.index()),
            kept(LogicDict::DeviceNames.index()),
            kept(LogicDict::ProblemType.index()),
            made(LogicDict::DefaultSolution.index(), defaults),
            made(LogicDict::Solutions.index(), Some(self.solution_list())),
            made(LogicDict::IndexOrder.index(), Some(order)),
            made(LogicDict::ExactLogic.index(), Some(rows)),
            kept(LogicDict::RangeLogic.index()),
            kept(LogicDict::TileSelectionIndices.index()),
            // An absent metric means the usual one, which null does not.
            kept(LogicDict::PerfMetric.index())
                .filter(|_| self.states(LogicDict::PerfMetric.index())),
            made(LogicDict::LibraryType.index(), Some(kind)),
            made(LogicDict::Library.index(), explicit),
        ];
        let mut parts: Vec<_> = parts.into_iter().flatten().collect();
        if self.base.is_tensile() {
            // Classic Tensile needs no key that is null, and its marks go with the hardware.
            let is_required = |name| {
                TensileLogicDict::scope()
                    .find(name)
                    .is_some_and(|index| TensileLogicDict::scope().fields[index].required)
            };
            parts.retain(|part| is_required(part.name) || !part.value.is_written_as("null"));
            let marks = self.fp16_marks().into_iter().flatten();
            let marks = marks.map(|name| Entry::new(name, Piece::Text("true".to_owned())));
            let place = parts
                .iter()
                .position(|part| part.name == name(LogicDict::ProblemType.index()));
            let place = place.unwrap_or(0);
            parts.splice(place..place, self.apu_entry().into_iter().chain(marks));
        }
        Piece::Map(parts)
    }
}
