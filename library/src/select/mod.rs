//! Which solution upstream's runtime picks for a problem.

mod holds;
mod limits;
mod query;
mod search;
mod served;
mod tables;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gemmsmith_schema::Format;
use gemmsmith_schema::wire::{Library, MatchingRow, Node, Solution};

pub use query::{Device, Query};
pub use search::{Answer, Step};

use self::search::Search;
use self::tables::FlatKey;
use crate::builder::Build;
use crate::installed::Installation;
use crate::{Error, decode_library, verify};

/// A loaded library. The children of a lazy one are loaded when a problem first reaches them.
pub struct Selector {
    master: Loaded,
    children: HashMap<String, OnceLock<Result<Loaded, Error>>>,
    installation: Installation,
    runtime: Format,
}

struct Loaded {
    path: PathBuf,
    library: Library,
    /// Each solution's index with its position, sorted.
    positions: Vec<(i32, usize)>,
    /// The keys of each size table, sorted by the address of its rows, which never move.
    keys: Vec<(usize, Vec<FlatKey>)>,
}

impl Selector {
    /// Loads the master library at `path`. Its children must lie beside it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let installation = Installation::around(path);
        let master = installation.preferred(path);
        Self::load(installation, &master)
    }

    /// Loads the library of `target`, an architecture or a stepping of one; `None` if there is none.
    pub fn of(installation: &Installation, target: &str) -> Result<Option<Self>, Error> {
        let load = |master: PathBuf| Self::load(installation.clone(), &master);
        installation.master(target).map(load).transpose()
    }

    /// As [`Self::of`], for the library that `build` would write. No file is written.
    pub fn of_build(build: Arc<Build>, target: &str) -> Result<Option<Self>, Error> {
        Self::of(&Installation::of_build(build), target)
    }

    fn load(installation: Installation, path: &Path) -> Result<Self, Error> {
        let bytes = installation.read(path)?;
        let runtime = verify::formats(&bytes).oldest().unwrap_or(Format::OLDEST);
        let mut master = Loaded::decode(path, &bytes)?;
        let mut children = HashMap::new();
        visit_nodes(&mut master.library.library, &mut |node| {
            if let Node::Placeholder { value } = node {
                children.insert(value.clone(), OnceLock::new());
            }
        });
        Ok(Self {
            master,
            children,
            installation,
            runtime,
        })
    }

    /// The solution that the runtime picks, if any.
    pub fn best(&self, device: &Device<'_>, query: &Query) -> Result<Option<&Solution>, Error> {
        Ok(self.top(device, query, 1)?.pop())
    }

    /// The first `count` solutions that the runtime offers, best first.
    pub fn top(
        &self,
        device: &Device<'_>,
        query: &Query,
        count: usize,
    ) -> Result<Vec<&Solution>, Error> {
        Ok(self.answer(device, query, count)?.solutions)
    }

    /// As [`Self::top`], and says which of them are certain.
    pub fn answer(
        &self,
        device: &Device<'_>,
        query: &Query,
        count: usize,
    ) -> Result<Answer<'_>, Error> {
        self.search(device, query, count).run()
    }

    /// As [`Self::answer`], with the steps that led to it.
    pub fn explain(
        &self,
        device: &Device<'_>,
        query: &Query,
        count: usize,
    ) -> Result<Answer<'_>, Error> {
        Search {
            explains: true,
            ..self.search(device, query, count)
        }
        .run()
    }

    fn search<'q>(&self, device: &'q Device<'q>, query: &'q Query, count: usize) -> Search<'_, 'q> {
        Search {
            selector: self,
            device,
            query,
            count,
            explains: false,
            answer: Answer::default(),
        }
    }

    /// The runtime that the library was written for.
    pub fn runtime(&self) -> Format {
        self.runtime
    }

    /// Every solution, loading all children.
    pub fn solutions(&self) -> Result<Vec<&Solution>, Error> {
        let mut solutions: Vec<_> = self.master.library.solutions.iter().collect();
        for stem in self.children.keys() {
            solutions.extend(&self.child(stem)?.library.solutions);
        }
        solutions.sort_by_key(|solution| solution.index);
        Ok(solutions)
    }

    /// Frees the children that were loaded. They are read again when a problem reaches them.
    pub fn unload_children(&mut self) {
        self.children
            .values_mut()
            .for_each(|child| drop(child.take()));
    }

    fn child(&self, stem: &str) -> Result<&Loaded, Error> {
        let refuse = |cause| {
            Error::about(
                &self.master.path,
                format!("the placeholder {stem:?} {cause}"),
            )
        };
        let child = self
            .children
            .get(stem)
            .ok_or_else(|| refuse("stands in a lazy child"))?;
        let load = || {
            let path = self.installation.child(&self.master.path, stem)?;
            Loaded::read(&path, &self.installation)
        };
        child.get_or_init(load).as_ref().map_err(Error::clone)
    }
}

impl Loaded {
    fn read(path: &Path, installation: &Installation) -> Result<Self, Error> {
        Self::decode(path, &installation.read(path)?)
    }

    fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let mut library = decode_library(path, bytes)?;
        let mut keys = Vec::new();
        visit_nodes(&mut library.library, &mut |node| {
            if let Node::Matching { table, .. } = node {
                tables::sort(table);
                keys.push((table.as_ptr().addr(), tables::flatten(table)));
            }
        });
        keys.sort_by_key(|&(address, _)| address);
        let mut positions: Vec<_> = library
            .solutions
            .iter()
            .enumerate()
            .map(|(position, solution)| (solution.index, position))
            .collect();
        positions.sort_unstable();
        Ok(Self {
            path: path.to_owned(),
            library,
            positions,
            keys,
        })
    }

    fn keys(&self, table: &[MatchingRow]) -> &[FlatKey] {
        let found = self
            .keys
            .binary_search_by_key(&table.as_ptr().addr(), |&(address, _)| address);
        found.map_or(&[], |position| &self.keys[position].1)
    }

    fn solution(&self, index: i32) -> Result<&Solution, Error> {
        Ok(&self.library.solutions[self.position(index)?])
    }

    fn position(&self, index: i32) -> Result<usize, Error> {
        // Indices nearly always run without a gap.
        let lowest = self.positions.first().map_or(0, |&(lowest, _)| lowest);
        if let Some(&(guess, position)) = self.positions.get(index.abs_diff(lowest) as usize)
            && guess == index
        {
            return Ok(position);
        }
        let found = self
            .positions
            .binary_search_by_key(&index, |&(index, _)| index);
        let found = found.map_err(|_| {
            Error::about(
                &self.path,
                format!("a table names the solution {index}, which is not in the file"),
            )
        })?;
        Ok(self.positions[found].1)
    }
}

fn visit_nodes(node: &mut Node, visit: &mut impl FnMut(&mut Node)) {
    visit(node);
    match node {
        Node::Hardware { rows } | Node::Problem { rows } => rows
            .iter_mut()
            .for_each(|row| visit_nodes(&mut row.library, visit)),
        Node::ProblemMap { map, .. } => map
            .0
            .iter_mut()
            .for_each(|(_, child)| visit_nodes(child, visit)),
        _ => {}
    }
}
