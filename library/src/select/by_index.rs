//! Asking for one solution by its index, as override files and tuners do.

use gemmsmith_schema::wire::{Predicate, Solution};

use super::{Device, Query, Selector};
use crate::Error;

/// What comes of naming a solution for a problem.
#[derive(Clone, Copy, Debug)]
pub enum ByIndex<'s> {
    /// It takes the problem.
    Serves(&'s Solution),
    /// This predicate of its own keeps it from that.
    Refuses(&'s Solution, &'s Predicate),
    /// The library has no such index.
    Missing,
}

impl Selector {
    /// Children are loaded until one has the index.
    pub fn by_index(
        &self,
        device: &Device<'_>,
        query: &Query,
        index: i32,
    ) -> Result<ByIndex<'_>, Error> {
        let Some(solution) = self.find(index)? else {
            return Ok(ByIndex::Missing);
        };
        Ok(match self.search(device, query, 1).refusal(solution) {
            Some(predicate) => ByIndex::Refuses(solution, predicate),
            None => ByIndex::Serves(solution),
        })
    }

    fn find(&self, index: i32) -> Result<Option<&Solution>, Error> {
        let children = self
            .children
            .iter()
            .filter_map(|child| child.get()?.as_ref().ok());
        let mut loaded = [&self.master].into_iter().chain(children);
        if let Some(solution) = loaded.find_map(|file| file.solution(index).ok()) {
            return Ok(Some(solution));
        }
        for position in 0..self.children.len() {
            if let Ok(solution) = self.child(position)?.solution(index) {
                return Ok(Some(solution));
            }
        }
        Ok(None)
    }
}
