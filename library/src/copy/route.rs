//! How a problem comes to its solution, as far as an edit depends on that.

use gemmsmith_schema::wire::{DataType, Solution};

use crate::Error;
use crate::logic::TableKind;
use crate::select::{Device, Query, Request, Selector, Step};

pub(super) struct Route<'s> {
    pub solution: Option<&'s Solution>,
    /// It comes from a table of exact sizes.
    pub is_exact: bool,
    /// It comes from neither the scan nor the runtime's model, so the runtime picks this very one.
    pub is_certain: bool,
    /// The lazy files whose tables were asked.
    pub stems: Vec<&'s str>,
    /// The problem as the tables were last asked it; `None` if it runs no kernel.
    pub asked: Option<Query>,
}

impl<'s> Route<'s> {
    pub fn of(selector: &'s Selector, device: &Device<'_>, query: &Query) -> Result<Self, Error> {
        let request = Request {
            count: 1,
            explains: true,
            overrides: &[],
        };
        let answer = selector.ask(device, query, request)?;
        let mut route = Self {
            solution: answer.solutions.first().copied(),
            is_exact: false,
            is_certain: answer.certain > 0,
            stems: Vec::new(),
            asked: Some(query.clone()),
        };
        for (_, step) in answer.steps {
            match (step, &mut route.asked) {
                (Step::File { stem }, _) => route.stems.push(stem),
                (Step::Table { kind, .. }, _) => {
                    route.is_exact = route.is_certain && kind == TableKind::Equality.name();
                }
                (Step::Empty, asked) => *asked = None,
                (Step::NoProduct, Some(asked)) => asked.k = 0,
                (Step::Retry, Some(asked)) => asked.math_op = DataType::Float,
                _ => {}
            }
        }
        Ok(route)
    }

    pub fn index(&self) -> Option<i32> {
        self.solution.map(|solution| solution.index)
    }
}

/// The index of the runtime's first choice.
pub(super) fn pick(
    selector: &Selector,
    device: &Device<'_>,
    query: &Query,
) -> Result<Option<i32>, Error> {
    let answer = selector.heuristic(device, query, 1)?;
    Ok(answer.solutions.first().map(|solution| solution.index))
}
