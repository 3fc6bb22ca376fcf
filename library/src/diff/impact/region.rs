//! Sets of sizes.

use serde::Serialize;

use crate::select::{Condition, EXTENT, Size};

/// The values of M, N or K.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Span {
    pub multiple_of: u64,
    pub no_multiple_of: Vec<u64>,
    pub from: u64,
    pub to: u64,
}

/// Bounds on the count of tiles that cover M by N. With a tile of 1 by 1, that is their product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Tiles {
    pub tile: [u64; 2],
    pub from: u64,
    pub to: u64,
}

/// The sizes that are within all of its bounds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Region {
    /// M, N and K.
    pub spans: [Span; 3],
    /// In the order of their tiles.
    pub tiles: Vec<Tiles>,
}

impl Span {
    fn new(from: u64, to: u64) -> Self {
        Self {
            multiple_of: 1,
            no_multiple_of: Vec::new(),
            from,
            to,
        }
    }

    fn is_allowed(&self, value: u64) -> bool {
        let mut banned = self.no_multiple_of.iter();
        value.is_multiple_of(self.multiple_of) && !banned.any(|&step| value.is_multiple_of(step))
    }

    /// Its values between two bounds.
    fn values(&self, least: u64, most: u64) -> impl DoubleEndedIterator<Item = u64> {
        let step = self.multiple_of;
        let last = if self.is_allowed(step) {
            most.min(self.to) / step
        } else {
            0
        };
        let multiples = least.max(self.from).div_ceil(step)..=last;
        (multiples.map(move |count| count * step)).filter(|&value| self.is_allowed(value))
    }
}

impl Tiles {
    /// The greatest count that a region can have.
    pub const ANY: u64 = EXTENT * EXTENT;

    fn conditions(&self) -> [Condition; 2] {
        [
            Condition::TilesAtLeast(self.tile, self.from),
            Condition::TilesAtMost(self.tile, self.to),
        ]
    }
}

fn least_common_multiple(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor).saturating_mul(b)
}

impl Region {
    pub(super) fn whole() -> Self {
        Self::between([1; 3], [EXTENT; 3])
    }

    pub(super) fn between(low: Size, high: Size) -> Self {
        Self {
            spans: [0, 1, 2].map(|axis| Span::new(low[axis], high[axis])),
            tiles: Vec::new(),
        }
    }

    /// The least M, N and K of its bounds.
    pub fn low(&self) -> Size {
        self.spans.each_ref().map(|span| span.from)
    }

    /// The greatest M, N and K of its bounds.
    pub fn high(&self) -> Size {
        self.spans.each_ref().map(|span| span.to)
    }

    /// The least box around both.
    pub fn hull(&self, other: &Self) -> Self {
        let (own, other) = (&self.spans, &other.spans);
        Self::between(
            [0, 1, 2].map(|axis| own[axis].from.min(other[axis].from)),
            [0, 1, 2].map(|axis| own[axis].to.max(other[axis].to)),
        )
    }

    pub(super) fn corners(&self) -> impl Iterator<Item = Size> + use<> {
        let ends = [self.low(), self.high()];
        (0..8).map(move |bits: usize| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]))
    }

    /// Whether `size` is one of its sizes.
    pub fn contains(&self, size: Size) -> bool {
        let within = |(span, value): (&Span, u64)| {
            (span.from..=span.to).contains(&value) && span.is_allowed(value)
        };
        self.spans.iter().zip(size).all(within)
            && (self.tiles.iter().flat_map(Tiles::conditions)).all(|each| each.holds(size))
    }

    pub(super) fn narrow(&mut self, condition: Condition) {
        let spans = &mut self.spans;
        match condition {
            Condition::AtLeast(axis, least) => spans[axis].from = spans[axis].from.max(least),
            Condition::AtMost(axis, most) => spans[axis].to = spans[axis].to.min(most),
            Condition::Multiple(axis, step) => {
                spans[axis].multiple_of = least_common_multiple(spans[axis].multiple_of, step);
            }
            Condition::NoMultiple(axis, step) => {
                let banned = &mut spans[axis].no_multiple_of;
                banned.retain(|other| !other.is_multiple_of(step));
                banned.insert(banned.partition_point(|&other| other < step), step);
            }
            Condition::TilesAtLeast(tile, least) => {
                let bounds = self.bounds_of(tile);
                bounds.from = bounds.from.max(least);
            }
            Condition::TilesAtMost(tile, most) => {
                let bounds = self.bounds_of(tile);
                bounds.to = bounds.to.min(most);
            }
        }
    }

    pub(super) fn with(&self, condition: Condition) -> Self {
        let mut narrower = self.clone();
        narrower.narrow(condition);
        narrower
    }

    fn bounds_of(&mut self, tile: [u64; 2]) -> &mut Tiles {
        let position = self.tiles.partition_point(|each| each.tile < tile);
        if self.tiles.get(position).is_none_or(|it| it.tile != tile) {
            let (from, to) = (1, Tiles::ANY);
            self.tiles.insert(position, Tiles { tile, from, to });
        }
        &mut self.tiles[position]
    }

    /// Whether it is plain to see that all its sizes meet `condition`.
    pub(super) fn implies(&self, condition: Condition) -> bool {
        let bounds = |tile| self.tiles.iter().find(|each| each.tile == tile);
        match condition {
            Condition::AtLeast(axis, least) => self.spans[axis].from >= least,
            Condition::AtMost(axis, most) => self.spans[axis].to <= most,
            Condition::Multiple(axis, step) => {
                let span = &self.spans[axis];
                span.multiple_of.is_multiple_of(step)
                    || (span.from == span.to && span.to.is_multiple_of(step))
            }
            Condition::NoMultiple(axis, step) => {
                let span = &self.spans[axis];
                span.to / step < span.from.div_ceil(step)
                    || (span.no_multiple_of.iter()).any(|&other| step.is_multiple_of(other))
            }
            Condition::TilesAtLeast(tile, least) => {
                condition.holds(self.low()) || bounds(tile).is_some_and(|it| it.from >= least)
            }
            Condition::TilesAtMost(tile, most) => {
                condition.holds(self.high()) || bounds(tile).is_some_and(|it| it.to <= most)
            }
        }
    }

    /// The bounds that the tiles put on M or N, on `axis`, where the other is `other`.
    fn bounds_beside(&self, axis: usize, other: u64) -> (u64, u64) {
        let span = &self.spans[axis];
        (self.tiles.iter()).fold((span.from, span.to), |(least, most), each| {
            let (step, across) = (each.tile[axis], other.div_ceil(each.tile[1 - axis]));
            let fewest = each.from.div_ceil(across).saturating_sub(1);
            (
                least.max(fewest.saturating_mul(step).saturating_add(1)),
                most.min((each.to / across).saturating_mul(step)),
            )
        })
    }

    /// Its first size; `None` if it has none.
    pub(super) fn first(&self) -> Option<Size> {
        let [along_m, along_n, along_k] = &self.spans;
        let k = along_k.values(1, EXTENT).next()?;
        if self.tiles.iter().any(|each| each.from > each.to) {
            return None;
        }
        let mut next = 1;
        loop {
            let m = along_m.values(next, EXTENT).next()?;
            let (least, most) = self.bounds_beside(1, m);
            if let Some(n) = along_n.values(least, most).next() {
                return Some([m, n, k]);
            }
            // A greater M allows no greater N than this one does.
            let greatest = along_n.values(1, most).next_back()?;
            next = self.bounds_beside(0, greatest).0.max(m + 1);
        }
    }

    /// The same sizes in closer bounds, and without conditions that say nothing.
    pub(super) fn tighten(&mut self) {
        for axis in 0..3 {
            let (mut least, mut most) = (1, EXTENT);
            if axis < 2 {
                let other = &self.spans[1 - axis];
                least = self.bounds_beside(axis, other.to).0;
                most = self.bounds_beside(axis, other.from).1;
            }
            let span = &mut self.spans[axis];
            let ends = [
                span.values(least, most).next(),
                span.values(least, most).next_back(),
            ];
            if let [Some(from), Some(to)] = ends {
                (span.from, span.to) = (from, to);
            }
        }
        self.drop_idle_conditions();
    }

    pub(super) fn drop_idle_conditions(&mut self) {
        let plain = Self::between(self.low(), self.high());
        for (axis, span) in self.spans.iter_mut().enumerate() {
            (span.no_multiple_of).retain(|&step| !plain.implies(Condition::NoMultiple(axis, step)));
            if plain.implies(Condition::Multiple(axis, span.multiple_of)) {
                span.multiple_of = 1;
            }
        }
        for position in (0..self.tiles.len()).rev() {
            let mut bounds = self.tiles.remove(position);
            let is_idle = |each: Condition| self.with(each.opposite()).first().is_none();
            let [lower, upper] = bounds.conditions().map(is_idle);
            bounds.from = if lower { 1 } else { bounds.from };
            bounds.to = if upper { Tiles::ANY } else { bounds.to };
            if !(lower && upper) {
                self.tiles.insert(position, bounds);
            }
        }
    }

    /// Its two halves along `axis`, by ratio.
    pub(super) fn halves(&self, axis: usize) -> [Self; 2] {
        let span = &self.spans[axis];
        let lower = Condition::AtMost(axis, (span.from * span.to).isqrt());
        [self.with(lower), self.with(lower.opposite())]
    }

    /// How many doublings each side spans.
    pub(super) fn octaves(&self) -> [f64; 3] {
        (self.spans.each_ref()).map(|span| ((span.to as f64 + 1.0) / span.from as f64).log2())
    }

    /// Its share of a space in which each doubling counts alike. It only serves to put regions in order.
    pub(super) fn weight(&self) -> f64 {
        // Real sizes are multiples of much, so those that are not count for little.
        let odd = self.spans.iter().filter(|it| !it.no_multiple_of.is_empty());
        self.octaves().iter().product::<f64>() / 4_f64.powi((odd.count() + self.tiles.len()) as i32)
    }
}

/// Joins those with equal marks that make one region together.
pub(super) fn coalesce<T: Ord>(regions: &mut Vec<(T, Region)>) {
    loop {
        let before = regions.len();
        for axis in [2, 1, 0] {
            regions.sort_by(|(a, own), (b, other)| {
                (a, rest(own, axis), &own.spans[axis]).cmp(&(
                    b,
                    rest(other, axis),
                    &other.spans[axis],
                ))
            });
            regions.dedup_by(|(a, next), (b, kept)| {
                let (own, other) = (&kept.spans[axis], &next.spans[axis]);
                let joins = a == b
                    && rest(kept, axis) == rest(next, axis)
                    && own.to + 1 == other.from
                    && own.multiple_of == other.multiple_of
                    && own.no_multiple_of == other.no_multiple_of;
                if joins {
                    kept.spans[axis].to = other.to;
                }
                joins
            });
        }
        regions.sort();
        regions.dedup_by(|(a, next), (b, kept)| a == b && join_tiles(kept, next));
        if regions.len() == before {
            return;
        }
    }
}

fn rest(region: &Region, axis: usize) -> ([&Span; 2], &[Tiles]) {
    let others = [1, 2].map(|step| &region.spans[(axis + step) % 3]);
    (others, &region.tiles)
}

/// Takes `next` into `kept` if they only differ in one count of tiles, which goes on there.
fn join_tiles(kept: &mut Region, next: &Region) -> bool {
    if kept.spans != next.spans || kept.tiles.len() != next.tiles.len() {
        return false;
    }
    let mut differing = (kept.tiles.iter_mut().zip(&next.tiles)).filter(|(a, b)| *a != *b);
    match (differing.next(), differing.next()) {
        (Some((own, other)), None) if own.tile == other.tile && own.to + 1 == other.from => {
            own.to = other.to;
            kept.drop_idle_conditions();
            true
        }
        _ => false,
    }
}
