//! The winners that some files of tuning results name.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use gemmsmith_target::name;
use gemmsmith_text::{count, printable};
use gemmsmith_xtask_problems::writers::Winner;
use gemmsmith_xtask_problems::{
    self as problems, Call, Facts, Identity, Library, ModelArgs, Solution,
};

/// The runtime tries a master's pinned sizes one after another, and so does the proof for each.
const MOST_PROBLEMS: usize = 50_000;

/// One line's solution for its problem.
pub struct Candidate {
    pub path: PathBuf,
    pub line: usize,
    pub call: Call,
    pub solution: Solution,
}

pub struct Winners {
    /// For each distinct problem its candidates: the fastest first, and else in the order of the lines.
    pub problems: Vec<Vec<Candidate>>,
    /// What each file says beside its problems.
    pub facts: Vec<Facts>,
    /// How many lines leave the choice to the library.
    pub undecided: u64,
}

impl Winners {
    pub fn read(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let mut winners = Self {
            problems: Vec::new(),
            facts: Vec::new(),
            undecided: 0,
        };
        let (mut positions, mut ranks) = (HashMap::new(), HashMap::new());
        for path in paths {
            let mut added = Vec::new();
            let facts = problems::read(path, &ModelArgs::default(), |entry| {
                let call = entry.call;
                let Some(solution) = call.solution else {
                    winners.undecided += 1;
                    return Ok(());
                };
                let problem = (Identity::of(&call.problem), call.workspace(None));
                ensure!(
                    positions.len() < MOST_PROBLEMS || positions.contains_key(&problem),
                    "there are more than the limit of {} with a winner",
                    count(MOST_PROBLEMS, "problem")
                );
                let position = *positions.entry(problem).or_insert(winners.problems.len());
                (winners.problems).resize_with(winners.problems.len().max(position + 1), Vec::new);
                let candidates = &mut winners.problems[position];
                let key = (position, solution, call.tuned_on.clone());
                let rank = *ranks.entry(key).or_insert(candidates.len());
                let candidate = || Candidate {
                    path: entry.path.to_owned(),
                    line: entry.line,
                    call: call.clone(),
                    solution,
                };
                match candidates.get_mut(rank) {
                    Some(known) if time(call) < time(&known.call) => *known = candidate(),
                    Some(_) => {}
                    None => {
                        candidates.push(candidate());
                        added.push((position, rank));
                    }
                }
                Ok(())
            })?;
            let validators = BTreeMap::from_iter(facts.validators.iter().cloned());
            for (position, rank) in added {
                let tuned_on = &mut winners.problems[position][rank].call.tuned_on;
                *tuned_on = tuned_on.take().or(validators.get("GCN_ARCH_NAME").cloned());
            }
            winners.facts.push(facts);
        }
        for candidates in &mut winners.problems {
            candidates.sort_by(|a, b| time(&a.call).total_cmp(&time(&b.call)));
        }
        Ok(winners)
    }

    /// The library that most winners are of.
    pub fn library(&self) -> Option<Library> {
        let winners = self
            .problems
            .iter()
            .filter_map(|candidates| candidates.first());
        let count = |library: &Library| {
            winners
                .clone()
                .filter(|it| it.solution.library == *library)
                .count()
        };
        [Library::Rocblas, Library::Hipblaslt]
            .into_iter()
            .max_by_key(count)
    }
}

/// A row that was not timed has 0, or nothing.
fn time(call: &Call) -> f64 {
    (call.microseconds.filter(|&time| time > 0.0)).unwrap_or(f64::INFINITY)
}

impl Candidate {
    /// Its solution as one of `library`; `None` if it is the other's. A line of bare flags is for either.
    pub fn solution_of(&self, library: Library) -> Option<Solution> {
        match self.call.problem.library {
            None => Solution::as_written(library, self.solution.written),
            Some(_) => Some(self.solution).filter(|solution| solution.library == library),
        }
    }

    /// The chip that it was tuned on, if that is known and is not `target`.
    pub fn other_chip(&self, target: &str) -> Option<&str> {
        let own = name::without_features(self.call.tuned_on.as_deref()?);
        (name::is_plausible(own) && name::processor(own) != name::processor(target)).then_some(own)
    }

    /// Its problem and time, for a table.
    pub fn with(&self, solution: Solution) -> Winner<'_> {
        Winner {
            problem: &self.call.problem,
            solution,
            microseconds: self.call.microseconds,
        }
    }

    /// Tells the user that it is left out. `extent` ends that sentence.
    pub fn reject(&self, cause: &str, extent: &str) {
        let (place, written) = (self.place(), self.solution.written);
        let message = format!("{place}: solution {written} {cause}; it is left out{extent}");
        eprintln!("error: {}", printable(&message));
    }

    /// Its file and line.
    pub fn place(&self) -> impl fmt::Display {
        format!("{}:{}", Path::display(&self.path), self.line)
    }
}
