//! What a problem gets, and how much that should worry its owner.

use gemmsmith_schema::wire::Solution;

use super::{Answer, Device, Fit, Origin, Query};

/// The solution that a problem gets.
#[derive(Clone, Copy, Debug)]
pub struct Verdict<'s> {
    /// The solution.
    pub solution: &'s Solution,
    /// Where it comes from.
    pub origin: Origin,
    /// How it shares out the problem.
    pub fit: Fit,
}

/// How well an answer is founded, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// There is no solution, so the call fails.
    Unserved,
    /// The solution was tuned for nothing like it.
    Untuned,
    /// It was chosen for another size, or by a rule or a model.
    Inferred,
    /// It was chosen for this size.
    Settled,
}

impl<'s> Answer<'s> {
    /// That of the first solution. `query` and `device` are those that were answered.
    pub fn verdict(&self, device: &Device<'_>, query: &Query) -> Option<Verdict<'s>> {
        let solution = *self.solutions.first()?;
        Some(Verdict {
            solution,
            origin: self.origin?,
            fit: query.fit(solution, device),
        })
    }
}

impl Verdict<'_> {
    /// How well it is founded.
    pub fn standing(&self) -> Standing {
        match self.origin {
            Origin::Scan | Origin::Fallback => Standing::Untuned,
            Origin::Neighbour(_) | Origin::Rule | Origin::Model => Standing::Inferred,
            Origin::Tuned(_) | Origin::Override => Standing::Settled,
        }
    }

    /// The operations that the GPU sets aside for each useful one, with padding and idle units.
    pub fn footprint(&self) -> f64 {
        1.0 / ((1.0 - self.fit.padding) * (1.0 - self.fit.idle)).max(f64::EPSILON)
    }

    /// What is at stake for each useful operation: those lost to padding and idle units, and a share
    /// of itself that grows with the distance from its row. It only serves to put problems in order.
    pub fn stake(&self) -> f64 {
        let trusted = match self.origin {
            Origin::Tuned(_) | Origin::Override => 1.0,
            Origin::Neighbour(size) => 1.0 / size.distance,
            Origin::Rule | Origin::Model => 0.5,
            Origin::Scan | Origin::Fallback => 0.0,
        };
        self.footprint() - trusted
    }
}
