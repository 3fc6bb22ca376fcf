//! The document around the solutions and rows of a rewrite.

use gemmsmith_schema::Keys;
use gemmsmith_schema::keys::{ChipVariant, ExplicitTable, LogicDict};
use gemmsmith_schema::yaml::Node;

use super::piece::{Entry, LongList, Piece, entries, set, spell};
use super::rewrite::Rewrite;
use super::source::LogicLayout;
use crate::logic::TableKind;

/// Items of the list layout.
const SOLUTIONS: usize = 5;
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
        match (self.base.layout, self.layout) {
            (LogicLayout::List, LogicLayout::List) => self.same_list(),
            (LogicLayout::Dict, LogicLayout::Dict) => self.same_dict(),
            (_, LogicLayout::List) => self.new_list(),
            (_, LogicLayout::Dict) => self.new_dict(),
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
        if self.states(LogicDict::CUCount.index()) {
            architecture = Piece::Map(vec![
                Entry::new(ChipVariant::Architecture.field().name, architecture),
                self.part(LogicDict::CUCount.index()),
            ]);
        }
        Piece::List(vec![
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
            Piece::Text(spell(self.base.table.kind_name())),
        ])
    }

    fn new_dict(&self) -> Piece<'d> {
        let table = &self.base.table;
        let (mut order, mut rows) = (or_null(table.order), self.row_list());
        let (mut kind, mut explicit) = (Piece::Text(spell(table.kind_name())), None);
        if !table.lists_all()
            && !table
                .kind
                .is_some_and(|kind| NAMED_SEARCHES.contains(&kind))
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
        Piece::Map(parts.into_iter().flatten().collect())
    }
}
