//! The distinct problems of some files.

use std::hash::{Hash, Hasher};

use crate::Problem;

/// A problem as the key of a map.
#[derive(PartialEq)]
pub struct Identity {
    /// Its factors are 0, since a NaN would differ from itself.
    problem: Problem,
    factors: [u64; 4],
}

impl Identity {
    /// That of `problem`.
    pub fn of(problem: &Problem) -> Self {
        let mut problem = problem.clone();
        let factors = [
            &mut problem.alpha,
            &mut problem.beta,
            &mut problem.alpha_imaginary,
            &mut problem.beta_imaginary,
        ];
        let factors = factors.map(|factor| std::mem::take(factor).to_bits());
        Self { problem, factors }
    }
}

impl Eq for Identity {}

impl Hash for Identity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let problem = &self.problem;
        [problem.m, problem.n, problem.k, problem.batch].hash(state);
        for operand in [problem.a, problem.b, problem.c, problem.d] {
            (operand.data_type, operand.leading_dimension, operand.stride).hash(state);
        }
        (
            self.factors,
            problem.rocblas.flags,
            problem.rocblas.math_mode,
        )
            .hash(state);
    }
}
