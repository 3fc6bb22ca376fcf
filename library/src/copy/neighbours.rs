//! The sizes around a tuned one that its winner serves too.

use std::ops::RangeInclusive;

use crate::select::Query;

/// Every size of a span is asked about, so it reaches no farther than this to either side.
const MOST_STEPS: u64 = 1 << 15;

/// One of a product's sizes, at its place in the runtime's list of M, N, the batch and K.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Axis {
    M = 0,
    N = 1,
    K = 3,
}

/// How far a winner serves beyond its own size.
#[derive(Clone, Copy, Debug)]
pub struct Neighbours {
    /// The size that may differ. All others must be equal.
    pub axis: Axis,
    /// By how many times it may be smaller or greater.
    pub factor: f64,
}

/// Neighbouring sizes that had one solution, and now get a winner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// From the first to the last.
    pub sizes: RangeInclusive<u64>,
    /// How many of those move. The others have an exact row, or the winner refuses them.
    pub count: u64,
    /// What they got before.
    pub from: Option<i32>,
}

pub(super) fn sizes(query: &Query) -> [u64; 4] {
    [query.m, query.n, query.batch, query.k]
}

impl Axis {
    /// The problem with another size here. A matrix whose columns change their length is packed.
    pub(super) fn resized(self, query: &Query, size: u64) -> Query {
        let mut resized = query.clone();
        *match self {
            Self::M => &mut resized.m,
            Self::N => &mut resized.n,
            Self::K => &mut resized.k,
        } = size;
        let along_a = if query.trans_a { Self::K } else { Self::M };
        let along_b = if query.trans_b { Self::N } else { Self::K };
        for (tensor, along) in [along_a, along_b, Self::M, Self::M].into_iter().enumerate() {
            if along == self {
                resized.leading_dimensions[tensor] = None;
            }
        }
        resized.batch_strides = [None; 4];
        resized
    }
}

impl Neighbours {
    /// The sizes that are within reach of `own`, and by their ratio nearer to it than to the winners
    /// `below` and `above`. A tie goes to the greater.
    pub(super) fn span(
        self,
        own: u64,
        below: Option<u64>,
        above: Option<u64>,
    ) -> RangeInclusive<u64> {
        let first_of_greater = |less: u64, greater: u64| {
            let square = (u128::from(less) * u128::from(greater)).saturating_sub(1);
            (square.isqrt() as u64 + 1).clamp(less + 1, greater)
        };
        let least = ((own as f64 / self.factor).ceil() as u64)
            .max(own.saturating_sub(MOST_STEPS))
            .max(below.map_or(0, |below| first_of_greater(below, own)));
        let most = ((own as f64 * self.factor) as u64)
            .min(own.saturating_add(MOST_STEPS))
            .min(above.map_or(u64::MAX, |above| first_of_greater(own, above) - 1));
        least.min(own)..=most.max(own)
    }
}

/// Adds a size, which is above all earlier ones.
pub(super) fn add_move(moves: &mut Vec<Move>, size: u64, from: Option<i32>) {
    // Solutions that need a multiple take turns with others, so a run may have gaps.
    let mut recent = moves.iter_mut().rev().take(2);
    match recent.find(|run| run.from == from) {
        Some(run) => (run.sizes, run.count) = (*run.sizes.start()..=size, run.count + 1),
        None => moves.push(Move {
            sizes: size..=size,
            count: 1,
            from,
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_of_two_winners_meet_without_overlap() {
        let neighbours = Neighbours {
            axis: Axis::N,
            factor: 4.0,
        };
        assert_eq!(neighbours.span(16, None, Some(64)), 4..=31);
        assert_eq!(neighbours.span(64, Some(16), None), 32..=256);
        for (less, greater) in [(0, 1), (1, 2), (7, 8), (5, 77)] {
            let below = neighbours.span(less, None, Some(greater));
            let above = neighbours.span(greater, Some(less), None);
            assert_eq!(below.end() + 1, *above.start());
        }
        assert!(neighbours.span(u64::MAX, None, None).count() <= 1 << 16);
    }
}
