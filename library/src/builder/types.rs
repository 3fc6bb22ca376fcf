//! The type check that every input of a build passes.

use std::ops::{ControlFlow, Range};

use gemmsmith_schema::check::{Mismatch, Place, Visitor, Walk};
use gemmsmith_schema::keys::{ProblemType, Solution};
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Changes, Keys, Record, Shape, Successive};

use crate::logic::Table;

type OnSolution<'f, 'd> = &'f mut dyn FnMut(&Record<'d, Solution>);

pub(super) struct TypeCheck<'f, 'd> {
    overlay: &'f Overlay,
    table: Option<Table<'d>>,
    /// Gets each solution in a list, whose keys the check has looked up anyway.
    on_solution: OnSolution<'f, 'd>,
    conversions: u64,
    first_loss: Option<Error>,
    /// Absent while it reads.
    solutions: Option<Box<Successive<'d, Solution>>>,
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
            solutions: None,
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
        let mut solutions = self.solutions.take().unwrap_or_default();
        let reading = solutions.read(map, self);
        (self.on_solution)(&reading.record);
        self.solutions = Some(solutions);
    }
}

impl<'d> Changes<'d> for TypeCheck<'_, 'd> {
    #[inline]
    fn changed(&mut self, field: Option<usize>, key: Node<'d>, value: Node<'d>) -> usize {
        let has_type = |index: usize| {
            let wanted = Solution::scope().fields[index].shape.types;
            value.value_type().is_some_and(|own| wanted.contains(own))
        };
        if value.common_int().is_some() && self.overlay.is_empty() && field.is_some_and(has_type) {
            return 0;
        }
        let (before, name) = (self.conversions, key.text().unwrap_or_default());
        self.walk()
            .entry(Solution::scope(), field, (name, key, value));
        (self.conversions - before) as usize
    }

    fn repeated(&mut self, found: Range<usize>, _: usize) {
        self.conversions += found.len() as u64;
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
