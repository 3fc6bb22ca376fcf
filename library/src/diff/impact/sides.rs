//! The old and the new library, asked about one kind of problem.

use std::collections::HashMap;
use std::rc::Rc;

use gemmsmith_schema::wire::{DataType, Solution};

use super::region::Region;
use crate::Error;
use crate::copy::changes;
use crate::select::{Answer, Asked, Condition, Demands, Offer, Origin, Probe, Size, Stop, measure};

/// A solution as an answer.
#[derive(Clone, Copy)]
pub(super) struct Pick<'s> {
    pub solution: &'s Solution,
    pub is_scanned: bool,
}

/// The old answer and the new one.
pub(super) type Picks<'s> = [Option<Pick<'s>>; 2];

/// What tells apart two pairs of answers.
pub(super) type Mark = [Option<(i32, bool)>; 2];

pub(super) fn mark(picks: &Picks<'_>) -> Mark {
    picks.map(|pick| pick.map(|it| (it.solution.index, it.is_scanned)))
}

pub(super) fn pick<'s>(answer: &Answer<'s>) -> Option<Pick<'s>> {
    Some(Pick {
        solution: answer.solutions.first()?,
        is_scanned: answer.origin == Some(Origin::Scan),
    })
}

/// A `side` is 0 for the old one. What is remembered goes by addresses, which both libraries keep.
pub(super) struct Sides<'s> {
    pub probes: [Probe<'s>; 2],
    demands: HashMap<(usize, bool), Rc<Demands<'s>>>,
    changes: HashMap<[usize; 2], Rc<[String]>>,
}

fn address<T>(of: &T) -> usize {
    std::ptr::from_ref(of).addr()
}

impl<'s> Sides<'s> {
    pub fn new(probes: [Probe<'s>; 2]) -> Self {
        Self {
            probes,
            demands: HashMap::new(),
            changes: HashMap::new(),
        }
    }

    /// Whether both runtimes search a grid in one way.
    pub fn search_alike(&self) -> bool {
        let [old, new] = self.probes.each_ref().map(|it| it.selector.runtime());
        old.grids_by_batch == new.grids_by_batch
    }

    pub fn picks(&self, size: Size, batch: u64) -> Result<Picks<'s>, Error> {
        let [old, new] = self.probes.each_ref().map(|it| it.answer(size, batch));
        Ok([pick(&old?), pick(&new?)])
    }

    pub fn demands(&mut self, side: usize, asked: Asked<'s>, math_op: DataType) -> Rc<Demands<'s>> {
        let own = match asked {
            Asked::Branch(predicate) => address(predicate),
            Asked::Solution(solution) => address(solution),
        };
        let known = self.demands.entry((own, math_op == DataType::Float));
        Rc::clone(known.or_insert_with(|| Rc::new(self.probes[side].demands(asked, math_op))))
    }

    /// What the predicates that no condition describes say at all corners of `region`, if they agree.
    pub fn judge(
        &self,
        side: usize,
        asked: Asked<'s>,
        demands: &Demands<'s>,
        region: &Region,
    ) -> Option<bool> {
        let mut verdict = Some(true);
        for predicate in &demands.others {
            let holds = |&size: &Size| self.probes[side].holds(asked, predicate, size);
            match region.corners().filter(holds).count() {
                0 => return Some(false),
                8 => {}
                _ => verdict = None,
            }
        }
        verdict
    }

    pub fn takes_all(
        &mut self,
        side: usize,
        solution: &'s Solution,
        math_op: DataType,
        region: &Region,
    ) -> bool {
        let asked = Asked::Solution(solution);
        let demands = self.demands(side, asked, math_op);
        demands.conditions.iter().all(|&each| region.implies(each))
            && self.judge(side, asked, &demands, region) == Some(true)
    }

    /// The parameters in which two solutions differ.
    pub fn changes(&mut self, old: &'s Solution, new: &'s Solution) -> Result<Rc<[String]>, Error> {
        let pair = [address(old), address(new)];
        if let Some(known) = self.changes.get(&pair) {
            return Ok(Rc::clone(known));
        }
        let probe = &self.probes[1];
        let keys = changes(old, new, probe.selector, &probe.device, &probe.query)?;
        Ok(Rc::clone(self.changes.entry(pair).or_insert(keys.into())))
    }

    fn is_same_kernel(&mut self, old: &'s Solution, new: &'s Solution) -> Result<bool, Error> {
        let (own, other) = (&old.size_mapping, &new.size_mapping);
        Ok(own.macro_tile == other.macro_tile && self.changes(old, new)?.is_empty())
    }

    pub fn moves(&mut self, picks: &Picks<'s>) -> Result<bool, Error> {
        match picks {
            [Some(old), Some(new)] => Ok(!self.is_same_kernel(old.solution, new.solution)?),
            [old, new] => Ok(old.is_some() != new.is_some()),
        }
    }

    /// Whether two solutions are one kernel, for the same sizes.
    pub fn are_alike(&mut self, pair: [&'s Solution; 2], math_op: DataType) -> Result<bool, Error> {
        if !self.is_same_kernel(pair[0], pair[1])? {
            return Ok(false);
        }
        let [old, new] =
            [0, 1].map(|side| self.demands(side, Asked::Solution(pair[side]), math_op));
        Ok(old == new)
    }

    /// For each row of each stop of each side, whether the other side lacks it there.
    pub fn changed_rows(&mut self, stops: [&[Stop<'s>]; 2]) -> Result<[Vec<Vec<bool>>; 2], Error> {
        let all =
            |stops: &[Stop<'_>]| Vec::from_iter(stops.iter().map(|it| vec![true; it.rows.len()]));
        let mut changed = stops.map(all);
        // A table that only one side has must not put those behind it out of step.
        let mut next = 0;
        for (position, old) in stops[0].iter().enumerate() {
            let is_like = |new: &Stop<'_>| (new.kind, new.math_op) == (old.kind, old.math_op);
            let Some(skipped) = stops[1][next..].iter().position(is_like) else {
                continue;
            };
            let partner = next + skipped;
            next = partner + 1;
            let (own, other) = (&old.rows, &stops[1][partner].rows);
            let (mut a, mut b) = (0, 0);
            // The loader shuffles the rows of one size, but those for other problems have no say.
            let skips = old.kind.and_then(measure).is_some();
            while let Some((before, after)) = own.get(a).zip(other.get(b)) {
                if skips && self.takes_none(0, before.solution, old.math_op) {
                    changed[0][position][a] = false;
                    a += 1;
                    continue;
                }
                if skips && self.takes_none(1, after.solution, old.math_op) {
                    changed[1][partner][b] = false;
                    b += 1;
                    continue;
                }
                let order = before.key.cmp(after.key);
                if order.is_eq() && self.is_same_row(before, after, old.math_op)? {
                    (changed[0][position][a], changed[1][partner][b]) = (false, false);
                }
                a += usize::from(order.is_le());
                b += usize::from(order.is_ge());
            }
        }
        Ok(changed)
    }

    fn takes_none(&mut self, side: usize, solution: &'s Solution, math_op: DataType) -> bool {
        let demands = self.demands(side, Asked::Solution(solution), math_op);
        demands.conditions == [Condition::NEVER]
    }

    fn is_same_row(
        &mut self,
        old: &Offer<'s>,
        new: &Offer<'s>,
        math_op: DataType,
    ) -> Result<bool, Error> {
        Ok(old.speed == new.speed && self.are_alike([old.solution, new.solution], math_op)?)
    }
}
