//! The distinct problems of some files.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use gemmsmith_tuned::{Library, Solution};

use crate::{Call, Entry, Facts, ModelArgs, Problem, read};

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
    /// Reads each file as [`read`] does.
    pub fn read(paths: &[impl AsRef<Path>], model: &ModelArgs) -> anyhow::Result<Self> {
        let mut workload = Self::default();
        let mut positions = Positions::default();
        for path in paths {
            let facts = read(path.as_ref(), model, |entry| {
                positions.add(entry, &mut workload.problems);
                Ok(())
            })?;
            workload.facts.push(facts);
        }
        Ok(workload)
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

/// Where a workload keeps each problem, and each solution of one.
#[derive(Default)]
struct Positions {
    problems: HashMap<(Identity, Option<u64>), usize>,
    solutions: HashMap<(usize, Solution), usize>,
}

impl Positions {
    fn add(&mut self, Entry { path, line, call }: Entry<'_>, problems: &mut Vec<Distinct>) {
        let key = (Identity::of(&call.problem), call.workspace(None));
        let position = *self.problems.entry(key).or_insert(problems.len());
        if position == problems.len() {
            problems.push(Distinct {
                path: path.to_owned(),
                line,
                call: call.clone(),
                calls: 0,
                named: Vec::new(),
            });
        }
        let Distinct { calls, named, .. } = &mut problems[position];
        *calls = calls.saturating_add(call.count);
        let Some(solution) = call.solution else {
            return;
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
    }
}
