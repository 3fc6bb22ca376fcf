//! Asking the library about each distinct problem, and putting the answers in order.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::ensure;
use gemmsmith_library::copy;
use gemmsmith_library::select::{Query, Standing, Verdict};
use gemmsmith_library::wire::Solution;
use gemmsmith_xtask_problems::{self as problems, Distinct, Entry, Workload};

use crate::commands::select::runtime::Runtime;

/// What one distinct problem gets.
pub struct Finding<'a> {
    pub distinct: &'a Distinct,
    pub query: Query,
    /// Its share of the workload's operations.
    pub share: f64,
    /// Of two libraries, the new one's.
    pub verdict: Option<Verdict<'a>>,
    pub old: Option<Box<Old<'a>>>,
    /// A solution that its lines name, and that is not the pick.
    pub other_index: Option<problems::Solution>,
}

/// What the first of two libraries gives.
pub struct Old<'a> {
    pub verdict: Option<Verdict<'a>>,
    /// Whether the second gives another kernel.
    pub moves: bool,
    /// The parameters in which the two solutions differ.
    pub changes: Rc<[String]>,
}

impl Finding<'_> {
    /// A result without elements needs no kernel.
    pub fn is_empty(&self) -> bool {
        [self.query.m, self.query.n, self.query.batch].contains(&0)
    }

    pub fn standing(&self) -> Standing {
        match self.verdict {
            _ if self.is_empty() => Standing::Settled,
            Some(verdict) => verdict.standing(),
            None => Standing::Unserved,
        }
    }

    pub fn is_worth_tuning(&self) -> bool {
        self.share > 0.0 && matches!(self.standing(), Standing::Untuned | Standing::Inferred)
    }

    pub fn moves(&self) -> bool {
        self.old.as_ref().is_some_and(|old| old.moves)
    }

    /// The worst has the least. The bits of floats that are not negative are in their order.
    pub fn rank(&self) -> (Standing, Reverse<[u64; 2]>) {
        let stake = self.share * self.verdict.map_or(1.0, |verdict| verdict.stake());
        (
            self.standing(),
            Reverse([stake, self.share].map(f64::to_bits)),
        )
    }
}

/// Worst first, and of equals in the order of their first calls. With `old`, those that move come first.
pub fn of<'a>(
    workload: &'a Workload,
    runtime: &'a Runtime<'_>,
    old: Option<&'a Runtime<'_>>,
) -> anyhow::Result<Vec<Finding<'a>>> {
    let mut findings = Vec::with_capacity(workload.problems.len());
    let mut changes = Changes::default();
    for distinct in &workload.problems {
        let (call, problem) = (&distinct.call, &distinct.call.problem);
        let query = match runtime.query(problem, Some(call)) {
            Ok(query) => query,
            Err(cause) => {
                let (path, line) = (&distinct.path, distinct.line);
                Entry { path, line, call }.leave_out(cause);
                continue;
            }
        };
        let ask = |runtime: &'a Runtime<'_>, query: &Query| {
            let answer = runtime.answer(query, 1, false)?;
            anyhow::Ok(answer.verdict(&runtime.device, query))
        };
        let verdict = ask(runtime, &query)?;
        let before = match old {
            Some(old) => {
                // A problem that the old library cannot be asked gets nothing there.
                let asked = old.query(problem, Some(call)).ok();
                let before = asked.map(|asked| ask(old, &asked)).transpose()?.flatten();
                let changes = match before.zip(verdict) {
                    Some((old, new)) => {
                        changes.between(old.solution, new.solution, runtime, &query)?
                    }
                    None => Rc::default(),
                };
                Some(Box::new(Old {
                    verdict: before,
                    moves: before.is_some() != verdict.is_some() || !changes.is_empty(),
                    changes,
                }))
            }
            None => None,
        };
        // The log was made before the upgrade.
        let (logger, pick) = match (old, &before) {
            (Some(old), Some(before)) => (old, before.verdict),
            _ => (runtime, verdict),
        };
        let named = distinct.winner().into_iter().chain(&distinct.named);
        let is_other = |&named: &problems::Solution| {
            let index = logger.index_of(named);
            index.is_some_and(|index| pick.is_none_or(|it| it.solution.index != index))
        };
        findings.push(Finding {
            distinct,
            share: query.operations() * distinct.calls as f64,
            query,
            verdict,
            other_index: named.map(|named| named.solution).find(is_other),
            old: before,
        });
    }
    ensure!(
        !findings.is_empty(),
        "none of the problems can be put to {}",
        runtime.library()
    );
    let total: f64 = findings.iter().map(|finding| finding.share).sum();
    for finding in &mut findings {
        finding.share /= total.max(1.0);
    }
    findings.sort_by_cached_key(|finding| (!finding.moves(), finding.rank()));
    Ok(findings)
}

/// By the old and the new index, since many problems share a pair.
#[derive(Default)]
struct Changes(HashMap<[i32; 2], Rc<[String]>>);

impl Changes {
    /// `runtime` gave `new` for `query`.
    fn between(
        &mut self,
        old: &Solution,
        new: &Solution,
        runtime: &Runtime<'_>,
        query: &Query,
    ) -> anyhow::Result<Rc<[String]>> {
        let pair = [old.index, new.index];
        if let Some(known) = self.0.get(&pair) {
            return Ok(Rc::clone(known));
        }
        let keys = copy::changes(old, new, &runtime.source.selector, &runtime.device, query)?;
        Ok(Rc::clone(self.0.entry(pair).or_insert(keys.into())))
    }
}
