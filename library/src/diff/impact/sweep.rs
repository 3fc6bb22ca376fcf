//! Dividing all sizes into regions with one old and one new answer.
//!
//! Both selectors are asked about the first size of a region, and tell each decision on their way. The
//! sizes for which one would fall otherwise are cut off, and become regions in their turn.

use gemmsmith_schema::wire::{DataType, MatchingRow, Solution};

use super::region::Region;
use super::sides::{Picks, Sides, pick};
use crate::Error;
use crate::select::{Asked, Condition, Decision, Size};

/// The regions that are asked about for one kind of problem.
const MAX_REGIONS: usize = 2_000_000;
/// How often a region is halved where no condition describes a decision.
const MAX_HALVINGS: u8 = 9;

#[derive(Default)]
pub(super) struct Swept<'s> {
    /// All their sizes move, save those with rows of their own.
    pub whole: Vec<(Picks<'s>, Region)>,
    /// Some of their sizes move, such as the one given.
    pub partial: Vec<(Picks<'s>, Size, Region)>,
    /// A table of nearest rows decides in these.
    pub contested: Vec<Region>,
    /// Around those that were not reached.
    pub rest: Option<Region>,
}

struct Piece {
    region: Region,
    first: Size,
    halvings: u8,
}

/// How far conditions describe a search.
#[derive(PartialEq)]
enum Course {
    Described,
    Nearest,
    Opaque,
}

struct Sweep<'w, 's> {
    sides: &'w mut Sides<'s>,
    waiting: Vec<Piece>,
    swept: Swept<'s>,
}

pub(super) fn sweep<'s>(sides: &mut Sides<'s>) -> Result<Swept<'s>, Error> {
    let mut sweep = Sweep {
        sides,
        waiting: Vec::new(),
        swept: Swept::default(),
    };
    sweep.defer(Region::whole(), 0);
    for _ in 0..MAX_REGIONS {
        let Some(piece) = sweep.waiting.pop() else {
            break;
        };
        sweep.settle(piece)?;
    }
    let rest = sweep.waiting.into_iter().map(|piece| piece.region);
    sweep.swept.rest = rest.reduce(|all, each| all.hull(&each));
    Ok(sweep.swept)
}

impl<'s> Sweep<'_, 's> {
    /// Whether it has any size.
    fn defer(&mut self, region: Region, halvings: u8) -> bool {
        let first = region.first();
        self.waiting.extend(first.map(|first| Piece {
            region,
            first,
            halvings,
        }));
        first.is_some()
    }

    /// Keeps the sizes that meet `condition`, as the first does.
    fn cut(&mut self, piece: &mut Piece, condition: Condition) {
        debug_assert!(condition.holds(piece.first));
        if !piece.region.implies(condition)
            && self.defer(piece.region.with(condition.opposite()), piece.halvings)
        {
            piece.region.narrow(condition);
        }
    }

    fn settle(&mut self, mut piece: Piece) -> Result<(), Error> {
        let [old, new] = (self.sides.probes.each_ref()).map(|it| it.trace(piece.first));
        let answers = [old?, new?];
        let mut ways = answers.each_ref().map(|answer| &answer.decisions[..]);
        let mut courses = [Course::Described, Course::Described];
        // Cell by cell, so that those which did not change need no closer look.
        while ways.iter().any(|way| !way.is_empty()) {
            let mut cells = [None; 2];
            for side in 0..2 {
                while cells[side].is_none()
                    && let Some(decision) = ways[side].split_off_first()
                {
                    match decision {
                        &Decision::Met(condition) => self.cut(&mut piece, condition),
                        Decision::Cell(rows, math_op) => cells[side] = Some((&rows[..], *math_op)),
                        &Decision::Asked(asked, math_op)
                            if self.follow(&mut piece, side, asked, math_op) => {}
                        Decision::Nearest => (courses[side], ways[side]) = (Course::Nearest, &[]),
                        _ => (courses[side], ways[side]) = (Course::Opaque, &[]),
                    }
                }
            }
            if let [Some((old, math_op)), Some((new, other))] = cells
                && math_op == other
                && self.decide_alike([old, new], math_op, &piece.region)?
            {
                return Ok(());
            }
        }
        if courses.contains(&Course::Nearest) {
            self.swept.contested.push(piece.region);
        } else if courses.contains(&Course::Opaque) {
            self.sample(piece)?;
        } else {
            let picks = answers.each_ref().map(pick);
            if self.sides.moves(&picks)? {
                self.swept.whole.push((picks, piece.region));
            }
        }
        Ok(())
    }

    /// Keeps the sizes for which predicates say what they say of the first. False if it cannot.
    fn follow(
        &mut self,
        piece: &mut Piece,
        side: usize,
        asked: Asked<'s>,
        math_op: DataType,
    ) -> bool {
        let demands = self.sides.demands(side, asked, math_op);
        let (conditions, first) = (demands.conditions.iter().copied(), piece.first);
        let mut met = (conditions.clone().map(Condition::opposite)).filter(|it| it.holds(first));
        if let Some(refusal) = met.clone().next() {
            if !met.any(|each| piece.region.implies(each)) {
                self.cut(piece, refusal);
            }
            return true;
        }
        conditions.for_each(|each| self.cut(piece, each));
        let verdict = self.sides.judge(side, asked, &demands, &piece.region);
        verdict.is_some()
    }

    /// Whether two cells are the same, and leave no size of `region` to others.
    fn decide_alike(
        &mut self,
        [old, new]: [&[(&'s MatchingRow, &'s Solution)]; 2],
        math_op: DataType,
        region: &Region,
    ) -> Result<bool, Error> {
        if old.len() != new.len() || !self.sides.search_alike() {
            return Ok(false);
        }
        for ((before, own), (after, other)) in old.iter().zip(new) {
            if before.key != after.key || !self.sides.are_alike([own, other], math_op)? {
                return Ok(false);
            }
        }
        let mut solutions = old.iter().map(|&(_, solution)| solution);
        Ok(solutions.any(|each| self.sides.takes_all(0, each, math_op, region)))
    }

    fn sample(&mut self, piece: Piece) -> Result<(), Error> {
        let Piece { region, first, .. } = piece;
        let widths = region.octaves();
        let open = (0..3).filter(|&axis| region.spans[axis].from < region.spans[axis].to);
        if let Some(widest) = open.max_by(|&a, &b| widths[a].total_cmp(&widths[b]))
            && piece.halvings < MAX_HALVINGS
        {
            for half in region.halves(widest) {
                self.defer(half, piece.halvings + 1);
            }
            return Ok(());
        }
        for size in [first].into_iter().chain(region.corners()) {
            let picks = self.sides.picks(size, 1)?;
            if self.sides.moves(&picks)? {
                self.swept.partial.push((picks, size, region));
                break;
            }
        }
        Ok(())
    }
}
