//! The type check that every input of a build passes.

use std::ops::ControlFlow;

use gemmsmith_schema::check::{Mismatch, Place, Visitor, Walk};
use gemmsmith_schema::keys::{ProblemType, Solution};
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Keys, Record, Shape};

use crate::logic::Table;

type OnSolution<'f, 'd> = &'f mut dyn FnMut(&Record<'d, Solution>);

pub(super) struct TypeCheck<'f, 'd> {
    overlay: &'f Overlay,
    table: Option<Table<'d>>,
    /// Gets each solution in a list, whose keys the check has looked up anyway.
    on_solution: OnSolution<'f, 'd>,
    conversions: u64,
    first_loss: Option<Error>,
    /// The last solution's copy of the problem type, with its conversions. Such copies are over a
    /// quarter of all lines, and nearly always alike.
    last_copy: (&'d str, u64),
}

impl<'f, 'd> TypeCheck<'f, 'd> {
    pub fn new(
        overlay: &'f Overlay,
        table: Option<Table<'d>>,
        on_solution: OnSolution<'f, 'd>,
    ) -> Self {
        Self {
            overlay,
            table,
            on_solution,
            conversions: 0,
            first_loss: None,
            last_copy: ("", 0),
        }
    }

    /// Counts the values that will be converted, or gives the first that cannot be.
    pub fn run(mut self, root: Node<'d>, shape: &'static Shape) -> Result<u64, Error> {
        self.walk().document(root, shape);
        self.first_loss.map_or(Ok(self.conversions), Err)
    }

    fn walk(&mut self) -> Walk<'f, &mut Self> {
        Walk {
            overlay: self.overlay,
            visitor: self,
        }
    }

    fn solution(&mut self, map: Node<'d>) {
        let (scope, mut record) = (Solution::scope(), Record::empty(map));
        map.for_each_entry(&mut |name, key, value| {
            let index = scope.find(name);
            match index {
                Some(index) => record.set(index, value),
                None => record.add_unknown(key, value),
            }
            let is_copy = index == Some(Solution::ProblemType.index()) && value.entries().is_some();
            if is_copy && value.source() == self.last_copy.0 {
                self.conversions += self.last_copy.1;
                return;
            }
            let before = self.conversions;
            self.walk().entry(scope, index, (name, key, value));
            if is_copy {
                self.last_copy = (value.source(), self.conversions - before);
            }
        });
        (self.on_solution)(&record);
    }
}

impl<'d> Visitor<'d> for &mut TypeCheck<'_, 'd> {
    type Digest = ();

    fn mismatch(&mut self, mismatch: Mismatch<'d>) {
        // A key that upstream leaves untyped only matters if the build reads it.
        if mismatch.shape.unchecked || self.table.is_some_and(|table| table.discards(&mismatch)) {
            return;
        }
        // Upstream only asks whether this key is there.
        let is_activation = mismatch.place.name == ProblemType::Activation.field().name;
        if is_activation && mismatch.node.is_null() {
            return;
        }
        if mismatch.converted().is_some() {
            self.conversions += 1;
        } else if self.first_loss.is_none() {
            let cause = format!("{mismatch}, and it cannot be converted without loss");
            self.first_loss = Some(mismatch.node.error(cause));
        }
    }

    fn map(&mut self, map: Node<'d>, shape: &'static Shape, place: &Place) -> ControlFlow<()> {
        if !place.is_solution(shape) {
            return ControlFlow::Continue(());
        }
        self.solution(map);
        ControlFlow::Break(())
    }
}
