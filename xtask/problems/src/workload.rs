//! The distinct problems of some files.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use gemmsmith_tuned::{Library, Solution};

use crate::readers::{Visitor, read_into};
use crate::{Call, Entry, Facts, ModelArgs, Problem};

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

/// One problem of a workload, and all that its repeats say.
pub struct Distinct {
    /// The file that has it first.
    pub path: PathBuf,
    /// Its first line there.
    pub line: usize,
    /// Its first call.
    pub call: Call,
    /// All its calls.
    pub calls: u64,
    /// Each solution that a line names for it, in the order of their first lines.
    pub named: Vec<Named>,
}

/// A solution that a file names for a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    /// The solution.
    pub solution: Solution,
    /// The first file that names it.
    pub path: PathBuf,
    /// Its first line there.
    pub line: usize,
    /// Its shortest time.
    pub microseconds: Option<f64>,
}

impl Distinct {
    /// The fastest solution that has a time, or else the first.
    pub fn winner(&self) -> Option<&Named> {
        let time = |named: &Named| named.microseconds.unwrap_or(f64::INFINITY);
        (self.named.iter()).min_by(|a, b| time(a).total_cmp(&time(b)))
    }
}

/// The distinct problems of some files. Its memory grows with them, and not with their repeats.
#[derive(Default)]
pub struct Workload {
    /// In the order of their first calls. Calls that offer another workspace count as other problems.
    pub problems: Vec<Distinct>,
    /// What each file says beside its problems, in the order of the files.
    pub facts: Vec<Facts>,
}

impl Workload {
    /// Reads each file as [`read`](crate::read) does.
    pub fn read(paths: &[impl AsRef<Path>], model: &ModelArgs) -> anyhow::Result<Self> {
        let mut tally = Tally::default();
        let facts = (paths.iter()).map(|path| read_into(path.as_ref(), model, &mut tally));
        let facts = facts.collect::<anyhow::Result<_>>()?;
        let mut problems = tally.problems;
        for (problem, calls) in problems.iter_mut().zip(tally.calls) {
            problem.calls = calls;
        }
        Ok(Self { problems, facts })
    }

    /// The library that all its calls went to, among those that say.
    pub fn library(&self) -> Option<Library> {
        let mut libraries = (self.problems.iter()).filter_map(|each| each.call.problem.library);
        let first = libraries.next();
        first.filter(|&first| libraries.all(|each| each == first))
    }

    /// The library that most of its calls went to, among those that say.
    pub fn busiest_library(&self) -> Option<Library> {
        let calls = |library| {
            let own = (self.problems.iter()).filter(|it| it.call.problem.library == Some(library));
            own.map(|each| each.calls).reduce(u64::saturating_add)
        };
        let called = [Library::Rocblas, Library::Hipblaslt].map(|each| Some((calls(each)?, each)));
        let busiest = called.into_iter().flatten().max_by_key(|&(calls, _)| calls);
        busiest.map(|(_, library)| library)
    }
}

/// A workload while it is read.
#[derive(Default)]
struct Tally {
    problems: Vec<Distinct>,
    /// Those of each problem, side by side so that counting does not wait for memory.
    calls: Vec<u64>,
    positions: HashMap<(Box<Identity>, Option<u64>), usize>,
    /// Where a problem keeps each of its solutions.
    solutions: HashMap<(usize, Solution), usize>,
}

impl Visitor for Tally {
    fn count(&mut self, position: usize, calls: u64) {
        self.calls[position] = self.calls[position].saturating_add(calls);
    }

    fn visit(&mut self, Entry { path, line, call }: Entry<'_>) -> anyhow::Result<Option<usize>> {
        let problems = &mut self.problems;
        let key = (Box::new(Identity::of(&call.problem)), call.workspace(None));
        let position = *self.positions.entry(key).or_insert(problems.len());
        if position == problems.len() {
            self.calls.push(0);
            problems.push(Distinct {
                path: path.to_owned(),
                line,
                call: call.clone(),
                calls: 0,
                named: Vec::new(),
            });
        }
        self.count(position, call.count);
        let named = &mut self.problems[position].named;
        let Some(solution) = call.solution else {
            return Ok(Some(position));
        };
        let rank = *(self.solutions.entry((position, solution))).or_insert(named.len());
        if rank == named.len() {
            named.reserve_exact(usize::from(rank == 0));
            named.push(Named {
                solution,
                path: path.to_owned(),
                line,
                microseconds: None,
            });
        }
        // A row that was not timed has 0.
        let times = [named[rank].microseconds, call.microseconds].into_iter();
        named[rank].microseconds = times.flatten().filter(|&time| time > 0.0).reduce(f64::min);
        Ok(Some(position))
    }
}
