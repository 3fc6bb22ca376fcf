//! Where the changed rows of a table of nearest rows can win.
//!
//! The sizes that such a row serves have slanted borders, so all that can be named is a box around
//! them. A row is out of a box if another is nearer throughout, and takes all that it takes.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

use gemmsmith_schema::wire::Solution;

use super::region::Region;
use super::sides::Sides;
use crate::logic::TableKind;
use crate::select::{Asked, Condition, Demands, Measure, Size, Stop, measure};

/// The rows that are looked at, each once for each box: at least, for each changed row, and at most. More
/// would narrow the boxes.
const EFFORT: [usize; 3] = [1_000_000, 50_000, 20_000_000];
/// What a box costs beside its rows, in rows.
const EFFORT_OF_BOX: usize = 150;
/// The rows near the middle of a box that are held against the others.
const CHAMPIONS: usize = 4;
/// The sizes that are kept for each row, to look for one that moves.
const SAMPLES: usize = 24;

/// Where a changed row may win.
pub(super) struct Reach {
    pub hull: Region,
    pub samples: Vec<Size>,
}

struct Rival {
    side: usize,
    stop: usize,
    size: Size,
    /// `None` where a table goes by no distance.
    measure: Option<Measure>,
    is_gated: bool,
    is_changed: bool,
    /// A position in [`Contest::classes`].
    class: usize,
}

/// Solutions that take the same sizes.
struct Class<'s> {
    side: usize,
    solution: &'s Solution,
    demands: Rc<Demands<'s>>,
}

pub(super) struct Contest<'s> {
    rivals: Vec<Rival>,
    classes: Vec<Class<'s>>,
}

impl Rival {
    fn distance(&self, size: Size) -> f64 {
        (0..3).map(|axis| self.along(axis, size[axis])).sum()
    }

    fn along(&self, axis: usize, value: u64) -> f64 {
        let own = self.size[axis] as f64;
        (self.measure).map_or(0.0, |measure| measure(value as f64, own))
    }

    /// For each axis, by how much it is nearer than `other` at both ends. Between them that is monotonic.
    fn leads(&self, other: &Self, region: &Region) -> [[f64; 2]; 3] {
        [0, 1, 2].map(|axis| {
            let span = &region.spans[axis];
            [span.from, span.to].map(|end| other.along(axis, end) - self.along(axis, end))
        })
    }

    /// Whether it is asked before `other` throughout `region`.
    fn precedes(&self, other: &Self, region: &Region) -> bool {
        /// Logarithms are rounded.
        const MARGIN: f64 = 1e-9;
        let least = || self.leads(other, region).map(|[a, b]| a.min(b));
        match self.stop.cmp(&other.stop) {
            std::cmp::Ordering::Equal => least().iter().sum::<f64>() > MARGIN,
            order => order.is_lt() && !self.is_gated,
        }
    }
}

impl<'s> Contest<'s> {
    pub fn new(
        sides: &mut Sides<'s>,
        stops: [&[Stop<'s>]; 2],
        changed: &[Vec<Vec<bool>>; 2],
    ) -> Self {
        let (mut rivals, mut classes) = (Vec::new(), Vec::<Class<'_>>::new());
        for side in 0..2 {
            let tables = stops[side].iter().enumerate();
            for (position, stop) in tables.filter(|(_, it)| it.kind != Some(TableKind::Equality)) {
                let mut known = HashMap::new();
                for (row, &is_changed) in stop.rows.iter().zip(&changed[side][position]) {
                    let solution = row.solution;
                    let class = *known.entry(solution.index).or_insert_with(|| {
                        let demands = sides.demands(side, Asked::Solution(solution), stop.math_op);
                        let found = classes.iter().position(|it| it.demands == demands);
                        found.unwrap_or_else(|| {
                            classes.push(Class {
                                side,
                                solution,
                                demands,
                            });
                            classes.len() - 1
                        })
                    });
                    rivals.push(Rival {
                        side,
                        stop: position,
                        size: [row.size[0], row.size[1], row.size[2]],
                        measure: stop.kind.and_then(measure).filter(|_| row.key.len() == 3),
                        is_gated: stop.is_gated,
                        is_changed,
                        class,
                    });
                }
            }
        }
        Self { rivals, classes }
    }

    /// By the size of the row. All sizes of `regions` that move are in one of these.
    pub fn reaches(&self, sides: &Sides<'s>, regions: Vec<Region>) -> BTreeMap<Size, Reach> {
        let all: Rc<[usize]> = (0..self.rivals.len()).collect();
        let mut waiting = VecDeque::from_iter(regions.into_iter().map(|it| (it, Rc::clone(&all))));
        let (mut reaches, mut effort) = (BTreeMap::<Size, Reach>::new(), 0);
        let changed = self.rivals.iter().filter(|rival| rival.is_changed).count();
        let budget = (EFFORT[0] + EFFORT[1] * changed).min(EFFORT[2]);
        while let Some((region, alive)) = waiting.pop_front() {
            effort += alive.len() + EFFORT_OF_BOX;
            let middle = (region.spans.each_ref()).map(|span| (span.from * span.to).isqrt());
            let mut alive = alive.to_vec();
            // The rows that were left for the box around this one are a bound too.
            let champions = match effort < 2 * budget {
                true => self.thin_out(sides, &region, middle, &mut alive),
                false => Vec::new(),
            };
            let changed = alive.iter().map(|&at| &self.rivals[at]);
            let changed = Vec::from_iter(changed.filter(|rival| rival.is_changed));
            // A box in the hull of those that a row has won cannot widen it.
            let is_inside = |rival: &Rival| {
                let reach = reaches.get(&rival.size);
                reach.is_some_and(|it| {
                    [region.low(), region.high()].map(|end| it.hull.contains(end)) == [true; 2]
                })
            };
            let open = changed.iter().find(|rival| !is_inside(rival));
            let axis = open.and_then(|rival| self.axis_to_halve(rival, &alive, &region, middle));
            if let Some(axis) = axis.filter(|_| effort < budget) {
                for rival in champions.iter().map(|&at| &self.rivals[at]) {
                    if rival.is_changed && self.is_nearest(rival, &champions, middle) {
                        add(
                            &mut reaches,
                            rival,
                            &Region::between(middle, middle),
                            middle,
                        );
                    }
                }
                let alive: Rc<[usize]> = alive.into();
                waiting.extend(region.halves(axis).map(|half| (half, Rc::clone(&alive))));
            } else {
                for rival in changed {
                    let mut own = region.clone();
                    let conditions = &self.classes[rival.class].demands.conditions;
                    conditions.iter().for_each(|&each| own.narrow(each));
                    if let Some(first) = own.first() {
                        add(&mut reaches, rival, &own, first);
                    }
                }
            }
        }
        reaches
    }

    fn is_nearest(&self, rival: &Rival, champions: &[usize], size: Size) -> bool {
        let mut all = champions.iter().map(|&at| &self.rivals[at]);
        (all.find(|each| each.side == rival.side)).is_some_and(|first| std::ptr::eq(first, rival))
            && (self.classes[rival.class].demands.conditions.iter())
                .all(|each| matches!(each, Condition::Multiple(..)) || each.holds(size))
    }

    /// Drops the rows that cannot win in `region`, and gives those that were held against them.
    fn thin_out(
        &self,
        sides: &Sides<'s>,
        region: &Region,
        middle: Size,
        alive: &mut Vec<usize>,
    ) -> Vec<usize> {
        // For each class: the sizes that it takes, and whether its other predicates refuse none.
        let mut taken = vec![None; self.classes.len()];
        let mut nearest = BTreeMap::new();
        alive.retain(|&at| {
            let rival = &self.rivals[at];
            let own = taken[rival.class].get_or_insert_with(|| self.taken(sides, rival, region));
            if rival.measure.is_some() && own.as_ref().is_some_and(|(_, is_sure)| *is_sure) {
                let entry = (rival.stop, rival.distance(middle), at);
                let best = nearest.entry((rival.side, rival.class)).or_insert(entry);
                *best = if entry < *best { entry } else { *best };
            }
            own.is_some()
        });
        let mut ranked = Vec::from_iter(nearest.into_values());
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let covers = |champion: &Rival, sizes: &Region| {
            let conditions = &self.classes[champion.class].demands.conditions;
            conditions.iter().all(|&each| sizes.implies(each))
        };
        let mut champions = Vec::new();
        for side in 0..2 {
            let own = ranked.iter().map(|&(.., at)| at);
            let own = own.filter(|&at| self.rivals[at].side == side);
            champions.extend(own.clone().take(CHAMPIONS));
            champions.extend((own.skip(CHAMPIONS)).find(|&at| covers(&self.rivals[at], region)));
        }
        alive.retain(|&at| {
            let rival = &self.rivals[at];
            let Some(Some((sizes, _))) = &taken[rival.class] else {
                return false;
            };
            !champions.iter().map(|&at| &self.rivals[at]).any(|each| {
                each.side == rival.side && each.precedes(rival, sizes) && covers(each, sizes)
            })
        });
        champions
    }

    fn taken(&self, sides: &Sides<'s>, rival: &Rival, region: &Region) -> Option<(Region, bool)> {
        let (class, mut sizes) = (&self.classes[rival.class], region.clone());
        (class.demands.conditions.iter()).for_each(|&each| sizes.narrow(each));
        sizes.first()?;
        let asked = Asked::Solution(class.solution);
        let verdict = sides.judge(class.side, asked, &class.demands, &sizes);
        (verdict != Some(false)).then_some((sizes, verdict.is_some()))
    }

    /// That along which the lead of the nearest other row varies most. `None` if halving cannot help.
    fn axis_to_halve(
        &self,
        rival: &Rival,
        alive: &[usize],
        region: &Region,
        middle: Size,
    ) -> Option<usize> {
        let others = alive.iter().map(|&at| &self.rivals[at]);
        let others = others.filter(|each| each.side == rival.side && !std::ptr::eq(*each, rival));
        let other = others.min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))?;
        let widths = match other.stop == rival.stop && other.precedes_somewhere(rival, region) {
            true => other.leads(rival, region).map(|[a, b]| (a - b).abs()),
            false => region.octaves(),
        };
        let open = (0..3).filter(|&axis| region.spans[axis].from < region.spans[axis].to);
        open.max_by(|&a, &b| widths[a].total_cmp(&widths[b]))
    }
}

impl Rival {
    /// Whether it is nearer than `other` in a part of `region`, and not in all.
    fn precedes_somewhere(&self, other: &Self, region: &Region) -> bool {
        let most = self.leads(other, region).map(|[a, b]| a.max(b));
        most.iter().sum::<f64>() > 0.0 && !self.precedes(other, region)
    }
}

fn add(reaches: &mut BTreeMap<Size, Reach>, rival: &Rival, region: &Region, sample: Size) {
    let reach = reaches.entry(rival.size).or_insert_with(|| Reach {
        hull: region.clone(),
        samples: Vec::from_iter((!rival.size.contains(&0)).then_some(rival.size)),
    });
    reach.hull = reach.hull.hull(region);
    if reach.samples.len() < SAMPLES {
        reach.samples.push(sample);
    }
}
