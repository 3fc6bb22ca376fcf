//! Cutting a library down to the solutions that a workload gets.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use gemmsmith_schema::wire::Solution;

use super::pin::Shape;
use super::route::{Route, pick};
use super::tree::{self, Keep};
use super::{Axis, Pins, Replica};
use crate::Error;
use crate::installed::{Draft, name};
use crate::select::{ByIndex, Device, Query, Selector};

/// One problem of a workload.
pub struct Ask {
    /// The problem with each workspace that it may be offered, the greatest first.
    pub queries: Vec<Query>,
    /// The solutions that it is known to ask for by their index.
    pub named: Vec<i32>,
}

/// What is left for a workload on one GPU.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Kept {
    /// How many solutions the workload gets or names.
    pub solutions: usize,
    /// The positions of the problems that have no solution, as they had none before.
    pub unanswered: Vec<usize>,
    /// How many problems the scan or the runtime's model answers. Their lazy files are kept whole.
    pub uncertain: usize,
    /// What comes of a sample of other sizes.
    pub beside: Beside,
}

/// Of the workload's problems with N one greater and N doubled, those that had a solution.
#[derive(Debug, Default)]
#[allow(missing_docs)]
pub struct Beside {
    pub same: usize,
    pub other: usize,
    pub none: usize,
}

/// The solutions to keep of each file; `None` for all.
#[derive(Default)]
struct Needs(BTreeMap<PathBuf, Option<BTreeSet<i32>>>);

/// A workload on one GPU, with the answers that it must keep.
struct Proof<'w> {
    target: &'w str,
    device: &'w Device<'w>,
    before: &'w Selector,
    answers: Vec<(&'w Query, Option<i32>)>,
}

impl Replica {
    /// Leaves what these problems get on these GPUs, each of which is given with its target. Every one
    /// is then asked again, and must get the same.
    pub fn keep_workload(
        &mut self,
        gpus: &[(&str, Device<'_>)],
        asks: &[Ask],
    ) -> Result<Vec<Kept>, Error> {
        let selectors = gpus.iter().map(|(target, ..)| self.selector(target));
        let selectors = selectors.collect::<Result<Vec<_>, _>>()?;
        let (mut needs, mut proofs, mut all_kept) = (Needs::default(), Vec::new(), Vec::new());
        for ((target, device), before) in gpus.iter().zip(&selectors) {
            let mut proof = Proof {
                target,
                device,
                before,
                answers: Vec::new(),
            };
            all_kept.push(proof.gather(asks, &mut needs)?);
            proofs.push(proof);
        }
        let whole = self.clone();
        if !self.cut(&needs, &proofs)? {
            // With all files that they reach, problems cannot get anything else.
            for proof in &proofs {
                for (query, _) in proof.departures(&self.selector(proof.target)?)? {
                    needs.add_all_for(proof.before, proof.device, query)?;
                }
            }
            *self = whole;
            if !self.cut(&needs, &proofs)? {
                let cause = "no subset was found that gives every problem the same solution";
                return Err(Error::about(&self.folder, cause));
            }
        }
        for (proof, kept) in proofs.iter().zip(&mut all_kept) {
            kept.beside = proof.beside(asks, &self.selector(proof.target)?)?;
        }
        Ok(all_kept)
    }

    /// Gives whether all answers are as before.
    fn cut(&mut self, needs: &Needs, proofs: &[Proof<'_>]) -> Result<bool, Error> {
        let masters = self.masters();
        let children = needs.0.keys().filter(|path| !masters.contains(path));
        for path in Vec::from_iter(children.chain(&masters)) {
            self.cut_file(path, needs)?;
        }
        self.drop_unnamed()?;
        for proof in proofs {
            proof.restore(self)?;
        }
        for proof in proofs {
            if !proof.departures(&self.selector(proof.target)?)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn cut_file(&mut self, path: &Path, needs: &Needs) -> Result<(), Error> {
        let none = Some(BTreeSet::new());
        let indices = needs.0.get(path).unwrap_or(&none).as_ref();
        let is_needed = |name: &String| needs.0.contains_key(&path.with_file_name(name));
        let stem = &|stem: &str| name::files(stem).iter().any(is_needed);
        let file = self.open(path)?;
        let mut draft = Draft::of(&file);
        Keep {
            stem,
            indices,
            ..Keep::ALL
        }
        .prune(&mut draft);
        if let Some(indices) = indices {
            tree::keep_solutions(&file, &mut draft, indices)?;
        }
        self.store(path, &draft)
    }
}

impl Needs {
    fn add(&mut self, selector: &Selector, solution: &Solution) {
        let path = selector.holder_of(solution).path.to_owned();
        if let Some(indices) = self.0.entry(path).or_insert(Some(BTreeSet::new())) {
            indices.insert(solution.index);
        }
    }

    fn add_all_for(
        &mut self,
        selector: &Selector,
        device: &Device<'_>,
        query: &Query,
    ) -> Result<(), Error> {
        let route = Route::of(selector, device, query)?;
        let mut files = selector.holders_for(device, route.asked.as_ref().unwrap_or(query))?;
        files.retain(|file| (file.stem).is_none_or(|stem| route.stems.contains(&stem)));
        files.extend(route.solution.map(|solution| selector.holder_of(solution)));
        self.0
            .extend(files.iter().map(|file| (file.path.to_owned(), None)));
        Ok(())
    }
}

impl<'w> Proof<'w> {
    fn gather(&mut self, asks: &'w [Ask], needs: &mut Needs) -> Result<Kept, Error> {
        let (mut kept, mut indices) = (Kept::default(), HashSet::new());
        let mut need = |needs: &mut Needs, solution: &Solution| {
            indices.insert(solution.index);
            needs.add(self.before, solution);
        };
        for (position, ask) in asks.iter().enumerate() {
            let (mut is_answered, mut is_certain) = (false, true);
            for query in &ask.queries {
                let route = Route::of(self.before, self.device, query)?;
                self.answers.push((query, route.index()));
                is_answered |= route.solution.is_some() || route.asked.is_none();
                if let Some(solution) = route.solution {
                    need(needs, solution);
                    if !route.is_certain {
                        is_certain = false;
                        needs.add_all_for(self.before, self.device, query)?;
                    }
                }
            }
            for (query, &index) in ask.queries.iter().take(1).cycle().zip(&ask.named) {
                self.before.holders_for(self.device, query)?;
                if let ByIndex::Serves(solution) =
                    self.before.by_index(self.device, query, index)?
                {
                    need(needs, solution);
                }
            }
            kept.unanswered.extend((!is_answered).then_some(position));
            kept.uncertain += usize::from(!is_certain);
        }
        kept.solutions = indices.len();
        Ok(kept)
    }

    /// The problems that `after` gives something else.
    fn departures(&self, after: &Selector) -> Result<Vec<(&'w Query, Option<i32>)>, Error> {
        let mut departures = Vec::new();
        for &(query, index) in &self.answers {
            let [old, new] = [self.before, after].map(|side| Route::of(side, self.device, query));
            let (old, new) = (old?, new?);
            if new.index() != index || new.is_certain != old.is_certain {
                departures.push((query, index));
            }
        }
        Ok(departures)
    }

    /// A table that has lost rows can lead a size to another of those left. Such a size is pinned.
    fn restore(&self, replica: &mut Replica) -> Result<(), Error> {
        let after = replica.selector(self.target)?;
        let departures = self.departures(&after)?;
        let shapes = HashSet::<_>::from_iter(departures.iter().map(|(query, _)| Shape::of(query)));
        let mut pins = Pins::new(&after, self.device);
        for &(query, index) in &self.answers {
            if let Some(index) = index.filter(|_| shapes.contains(&Shape::of(query))) {
                // One that is refused is found when all are asked again.
                let _ = pins.add(query, index)?;
            }
        }
        pins.write(replica, self.target, None).map(drop)
    }

    fn beside(&self, asks: &[Ask], after: &Selector) -> Result<Beside, Error> {
        let known = HashSet::<_>::from_iter(self.answers.iter().map(|(query, _)| Shape::of(query)));
        let mut beside = Beside::default();
        for query in asks.iter().filter_map(|ask| ask.queries.first()) {
            for n in BTreeSet::from([query.n.saturating_add(1), query.n.saturating_mul(2)]) {
                let query = Axis::N.resized(query, n);
                let before = pick(self.before, self.device, &query)?;
                match pick(after, self.device, &query)? {
                    _ if before.is_none() || known.contains(&Shape::of(&query)) => {}
                    None => beside.none += 1,
                    now if now == before => beside.same += 1,
                    Some(_) => beside.other += 1,
                }
            }
        }
        Ok(beside)
    }
}
