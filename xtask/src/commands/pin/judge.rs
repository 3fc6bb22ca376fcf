//! Which candidates are pinned, and telling the user of each that is not.

use gemmsmith_library::copy::{Counterpart, Pins, Refusal, counterpart};
use gemmsmith_library::select::{ByIndex, Device, Factor, Query, Selector, spell};
use gemmsmith_schema::wire::Predicate;
use gemmsmith_text::grouped;
use gemmsmith_xtask_problems::writers::Winner;
use gemmsmith_xtask_problems::{Library, Solution};

use super::winners::Candidate;

/// A candidate that was taken.
pub struct Taken<'w> {
    pub candidate: &'w Candidate,
    pub query: Query,
    /// Its index in the library's `.dat` files.
    pub index: i32,
    /// That in the old library's.
    pub old_index: Option<i32>,
}

pub struct Judge<'a> {
    pub selector: &'a Selector,
    /// The library that the candidates were tuned on, if it is another.
    pub old: Option<&'a Selector>,
    pub target: &'a str,
    pub device: &'a Device<'a>,
    pub workspace: Option<u64>,
    pub pins: Pins<'a>,
    /// In the order of the pins.
    pub taken: Vec<Taken<'a>>,
    /// The winners that are the other library's.
    pub foreign: Vec<&'a Candidate>,
    pub left_out: u64,
    /// Candidates behind another for the same problem.
    pub outranked: u64,
}

/// Why a candidate is left out, as the end of a sentence about its solution.
pub type Cause = String;

impl<'a> Judge<'a> {
    pub fn library(&self) -> Library {
        Library::of(self.selector.runtime())
    }

    /// Takes the first of a problem's candidates that can be pinned.
    pub fn choose(&mut self, candidates: &'a [Candidate]) -> anyhow::Result<()> {
        for (rank, candidate) in candidates.iter().enumerate() {
            let Some(solution) = candidate.solution_of(self.library()) else {
                self.foreign.push(candidate);
                return Ok(());
            };
            match self.take(candidate, solution)? {
                Ok(()) => {
                    self.outranked += (candidates.len() - rank - 1) as u64;
                    return Ok(());
                }
                Err(cause) => self.leave_out(candidate, &cause),
            }
        }
        Ok(())
    }

    pub fn leave_out(&mut self, candidate: &Candidate, cause: &str) {
        self.left_out += 1;
        candidate.reject(cause, "");
    }

    fn take(
        &mut self,
        candidate: &'a Candidate,
        solution: Solution,
    ) -> anyhow::Result<Result<(), Cause>> {
        if let Some(chip) = candidate.other_chip(self.target) {
            return Ok(Err(format!("was tuned on {chip}")));
        }
        let Some(mut index) = solution.index() else {
            return Ok(Err(
                "is negative, and what that means varies with the release".into(),
            ));
        };
        let query = match self.query(candidate, self.selector) {
            Ok(query) => query,
            Err(cause) => {
                return Ok(Err(format!(
                    "is for a problem that cannot be asked: {cause}"
                )));
            }
        };
        let old_index = self.old.map(|_| index);
        if let Some(old) = self.old {
            match self.carry(&self.query(candidate, old)?, old, index, &query)? {
                Ok(carried) => index = carried,
                Err(cause) => return Ok(Err(cause)),
            }
        }
        if let Err(refusal) = self.pins.add(&query, index)? {
            return Ok(Err(self.explain(refusal, &query)));
        }
        self.warn_of_workspace(candidate, &query, index)?;
        self.warn_of_factors(candidate, &query, index)?;
        self.taken.push(Taken {
            candidate,
            query,
            index,
            old_index,
        });
        Ok(Ok(()))
    }

    fn query(&self, candidate: &Candidate, selector: &Selector) -> anyhow::Result<Query> {
        let mut query = candidate.call.problem.query(selector.runtime())?;
        let offered = candidate.call.workspace(self.workspace);
        query.workspace = offered.unwrap_or_else(|| selector.usual_workspace(self.device));
        Ok(query)
    }

    fn carry(
        &self,
        old_query: &Query,
        old: &Selector,
        index: i32,
        query: &Query,
    ) -> anyhow::Result<Result<i32, Cause>> {
        let tuned = match old.by_index(self.device, old_query, index)? {
            ByIndex::Serves(solution) => solution,
            ByIndex::Missing => {
                return Ok(Err(format!(
                    "is not in the old library for {}",
                    self.target
                )));
            }
            ByIndex::Refuses(_, predicate) => {
                return Ok(Err(format!(
                    "of the old library {}",
                    refuses(predicate, old_query)
                )));
            }
        };
        Ok(Err(
            match counterpart(tuned, self.selector, self.device, query)? {
                Counterpart::Same(solution) => return Ok(Ok(solution.index)),
                Counterpart::None => {
                    "has no counterpart: the new library has nothing for this kind of problem"
                        .into()
                }
                Counterpart::Nearest(nearest, keys) => format!(
                    "has no counterpart; the nearest, {}, differs in {}",
                    self.written(nearest.index),
                    keys.join(", ")
                ),
                Counterpart::Several(all) => {
                    let indices =
                        Vec::from_iter(all.iter().map(|each| self.written(each.index).to_string()));
                    format!(
                        "could be any of {}: the old library does not say what tells them apart",
                        indices.join(", ")
                    )
                }
            },
        ))
    }

    /// What a table's row for `taken` says.
    pub fn winner(&self, taken: &Taken<'a>) -> Winner<'a> {
        taken
            .candidate
            .with(Solution::of_index(self.library(), taken.index))
    }

    /// An index as the user's files have it.
    pub fn written(&self, index: i32) -> i32 {
        Solution::of_index(self.library(), index).written
    }

    fn explain(&self, refusal: Refusal<'_>, query: &Query) -> Cause {
        match refusal {
            Refusal::Missing => format!("is not in the library for {}", self.target),
            Refusal::Refuses(predicate) => refuses(predicate, query),
            Refusal::OutOfReach(stem) => {
                format!(
                    "is in {stem}, which the runtime does not open for this problem on this GPU"
                )
            }
            Refusal::Empty => "is for an empty problem, which runs no kernel".into(),
            Refusal::Rival(number) => format!(
                "competes with that of {}, whose problem the library cannot tell from this one",
                self.taken[number].candidate.place()
            ),
        }
    }

    /// rocBLAS remembers an answer under a key that lacks alpha, beta and whether D is C.
    fn warn_of_factors(
        &self,
        candidate: &Candidate,
        query: &Query,
        index: i32,
    ) -> anyhow::Result<()> {
        let mut any = query.clone();
        (any.alpha, any.beta, any.in_place) = (Factor::Other, Factor::Other, false);
        if let ByIndex::Refuses(_, predicate) = self.selector.by_index(self.device, &any, index)?
            && self.library() == Library::Rocblas
        {
            eprintln!(
                "warning: {}: solution {} needs {}; once rocBLAS has picked it, a call of this size without that can fail",
                candidate.place(),
                candidate.solution.written,
                spell(predicate)
            );
        }
        Ok(())
    }

    /// A bench program offers more than most callers do.
    fn warn_of_workspace(
        &self,
        candidate: &Candidate,
        query: &Query,
        index: i32,
    ) -> anyhow::Result<()> {
        let mut usual = query.clone();
        usual.workspace =
            (self.workspace).unwrap_or_else(|| self.selector.usual_workspace(self.device));
        if let ByIndex::Refuses(_, Predicate::WorkspaceCheck { .. }) =
            self.selector.by_index(self.device, &usual, index)?
        {
            eprintln!(
                "warning: {}: solution {} only serves a caller that offers more than {} bytes of workspace",
                candidate.place(),
                candidate.solution.written,
                grouped(usual.workspace)
            );
        }
        Ok(())
    }
}

pub fn refuses(predicate: &Predicate, query: &Query) -> Cause {
    match predicate {
        Predicate::WorkspaceCheck { .. } => format!(
            "needs more workspace than {} bytes, which --workspace changes",
            grouped(query.workspace)
        ),
        _ => format!("refuses the problem: it needs {}", spell(predicate)),
    }
}
