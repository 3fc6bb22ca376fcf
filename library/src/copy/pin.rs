//! Making a library pick tuned winners.

use std::collections::{BTreeSet, HashMap};

use gemmsmith_schema::wire::{DataType, Predicate, Solution};
use gemmsmith_target::Family;
use rayon::prelude::*;

use super::neighbours::{add_move, sizes};
use super::pin_rows::{self, Placement, Span};
use super::route::{Route, pick};
use super::{Move, Neighbours, Replica};
use crate::Error;
use crate::select::{ByIndex, Device, Query, Selector};

/// Why a winner cannot be pinned.
#[derive(Clone, Copy, Debug)]
pub enum Refusal<'s> {
    /// The library has no such index.
    Missing,
    /// This predicate of the solution keeps it from taking the problem.
    Refuses(&'s Predicate),
    /// It is in this lazy file, which rocBLAS does not open for the problem on this GPU.
    OutOfReach(&'s str),
    /// The problem runs no kernel.
    Empty,
    /// The pin with this number has another winner for what the library takes as the same problem.
    Rival(usize),
}

/// What became of one pin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// What the problem got before.
    pub before: Option<i32>,
    /// Whether it now gets its winner. Only another pin can keep it from that, and it is then left out.
    pub holds: bool,
    /// The other sizes that now get the winner.
    pub moves: Vec<Move>,
}

/// The winners for one GPU.
pub struct Pins<'s> {
    selector: &'s Selector,
    device: &'s Device<'s>,
    pins: Vec<Pin<'s>>,
    by_shape: HashMap<Shape, Vec<usize>>,
}

struct Pin<'s> {
    query: Query,
    winner: &'s Solution,
    /// What holds for the problem, and may not for another of its shape.
    traits: Vec<Predicate>,
    before: Route<'s>,
}

/// The problems that share a row, unless their winners differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    sizes: [u64; 4],
    transposes: [bool; 4],
    types: [DataType; 4],
    computed_in: [DataType; 3],
}

impl Shape {
    pub fn of(query: &Query) -> Self {
        let input = query.compute_input_type;
        Self {
            sizes: sizes(query),
            transposes: [
                query.trans_a,
                query.trans_b,
                query.conjugate_a,
                query.conjugate_b,
            ],
            types: query.types,
            computed_in: [
                input,
                query.compute_input_type_b.unwrap_or(input),
                query.compute_type,
            ],
        }
    }
}

impl<'s> Pins<'s> {
    /// None yet, for the library of `selector`.
    pub fn new(selector: &'s Selector, device: &'s Device<'s>) -> Self {
        Self {
            selector,
            device,
            pins: Vec::new(),
            by_shape: HashMap::new(),
        }
    }

    /// Gives the pin's number, which counts from 0.
    pub fn add(&mut self, query: &Query, index: i32) -> Result<Result<usize, Refusal<'s>>, Error> {
        let (selector, device) = (self.selector, self.device);
        let before = Route::of(selector, device, query)?;
        let Some(mut asked) = before.asked.clone() else {
            return Ok(Err(Refusal::Empty));
        };
        // Loading these first saves a search through all other files.
        selector.holders_for(device, &asked)?;
        let winner = match selector.by_index(device, &asked, index)? {
            ByIndex::Missing => return Ok(Err(Refusal::Missing)),
            ByIndex::Serves(winner) => winner,
            // The tables were asked again in Float, but the winner multiplies in XFloat32.
            ByIndex::Refuses(winner, _) if selector.accepts(winner, device, query) => {
                asked = query.clone();
                winner
            }
            ByIndex::Refuses(_, predicate) => return Ok(Err(Refusal::Refuses(predicate))),
        };
        let reached = selector.holders_for(device, &asked)?;
        if let Some(stem) = selector.holder_of(winner).stem
            && selector.runtime().family == Family::Tensile
            && reached.iter().all(|file| file.stem != Some(stem))
        {
            return Ok(Err(Refusal::OutOfReach(stem)));
        }
        let traits = pin_rows::traits(&asked, selector.runtime());
        let siblings = self.by_shape.entry(Shape::of(&asked)).or_default();
        let is_rival = |other: &Pin<'_>| {
            other.winner.index != index
                && other.traits == traits
                && selector.accepts(other.winner, device, &asked)
        };
        if let Some(&rival) = siblings.iter().find(|&&each| is_rival(&self.pins[each])) {
            return Ok(Err(Refusal::Rival(rival)));
        }
        siblings.push(self.pins.len());
        self.pins.push(Pin {
            query: asked,
            winner,
            traits,
            before,
        });
        Ok(Ok(self.pins.len() - 1))
    }

    /// Writes them into `replica`, whose library for `target` is the selector's, and asks the result
    /// about each. Gives their outcomes in order.
    pub fn write(
        &self,
        replica: &mut Replica,
        target: &str,
        neighbours: Option<Neighbours>,
    ) -> Result<Vec<Outcome>, Error> {
        let placements = self.placements(neighbours)?;
        let mut standing = BTreeSet::from_iter(0..self.pins.len());
        let after = loop {
            let mut trial = replica.clone();
            let changes = standing
                .iter()
                .filter_map(|&each| placements[each].as_ref());
            pin_rows::write(
                &mut trial,
                self.selector,
                self.device,
                &Vec::from_iter(changes),
            )?;
            let (after, count) = (trial.selector(target)?, standing.len());
            for number in standing.clone() {
                let pin = &self.pins[number];
                if pick(&after, self.device, &pin.query)? != Some(pin.winner.index) {
                    standing.remove(&number);
                }
            }
            if standing.len() == count {
                *replica = trial;
                break after;
            }
        };
        let outcome = |(number, pin): (usize, &Pin<'_>)| {
            let holds = standing.contains(&number);
            let span = placements[number].as_ref().and_then(|it| it.span.as_ref());
            Ok(Outcome {
                before: pin.before.index(),
                holds,
                moves: match span.filter(|_| holds) {
                    Some(span) => self.moves(pin, span, &after)?,
                    None => Vec::new(),
                },
            })
        };
        self.pins.par_iter().enumerate().map(outcome).collect()
    }

    /// `None` for a pin that the library has already.
    fn placements(
        &self,
        neighbours: Option<Neighbours>,
    ) -> Result<Vec<Option<Placement<'s>>>, Error> {
        let axis = neighbours.map_or(0, |neighbours| neighbours.axis as usize);
        let line = |query: &Query| {
            let mut shape = Shape::of(query);
            (std::mem::take(&mut shape.sizes[axis]), shape)
        };
        let mut lines: HashMap<Shape, BTreeSet<u64>> = HashMap::new();
        for (size, line) in self.pins.iter().map(|pin| line(&pin.query)) {
            lines.entry(line).or_default().insert(size);
        }
        let place = |pin: &Pin<'s>| {
            let home = self.selector.holder_of(pin.winner);
            let is_passed_over =
                |route: &Route<'_>| home.stem.is_some_and(|it| !route.stems.contains(&it));
            let mut placement = Placement {
                sizes: sizes(&pin.query),
                winner: pin.winner,
                home,
                conditions: self.conditions(pin),
                needs_detour: is_passed_over(&pin.before),
                span: None,
            };
            let mut is_news = !pin.before.is_exact || pin.before.index() != Some(pin.winner.index);
            if let Some(neighbours) = neighbours {
                let (own, line) = line(&pin.query);
                let below = lines[&line].range(..own).next_back();
                let above = lines[&line].range(own..).nth(1);
                let mut span = Span {
                    axis: neighbours.axis,
                    sizes: neighbours.span(own, below.copied(), above.copied()),
                    holes: Vec::new(),
                };
                for size in span.sizes.clone().filter(|&size| size != own) {
                    let query = span.axis.resized(&pin.query, size);
                    let route = Route::of(self.selector, self.device, &query)?;
                    if route.is_exact {
                        span.holes.push(size);
                    } else if self.selector.accepts(pin.winner, self.device, &query) {
                        placement.needs_detour |= is_passed_over(&route);
                        is_news |= route.index() != Some(pin.winner.index) || !route.is_certain;
                    }
                }
                placement.span = Some(span);
            }
            Ok(is_news.then_some(placement))
        };
        self.pins.par_iter().map(place).collect()
    }

    /// What tells its problem from the others of its shape, if any of those has another winner.
    fn conditions(&self, pin: &Pin<'_>) -> Vec<Predicate> {
        let siblings = self.by_shape[&Shape::of(&pin.query)].iter();
        let rivals = siblings.map(|&each| &self.pins[each]);
        let rivals = rivals.filter(|other| other.winner.index != pin.winner.index);
        let differs = |&(position, own): &(usize, &Predicate)| {
            rivals.clone().any(|other| other.traits[position] != *own)
        };
        let telling = pin.traits.iter().enumerate().filter(differs);
        telling.map(|(_, own)| own.clone()).collect()
    }

    fn moves(&self, pin: &Pin<'_>, span: &Span, after: &Selector) -> Result<Vec<Move>, Error> {
        let (own, mut moves) = (sizes(&pin.query)[span.axis as usize], Vec::new());
        for size in span.sizes.clone().filter(|&size| size != own) {
            let query = span.axis.resized(&pin.query, size);
            let from = pick(self.selector, self.device, &query)?;
            if pick(after, self.device, &query)? != from {
                add_move(&mut moves, size, from);
            }
        }
        Ok(moves)
    }
}
