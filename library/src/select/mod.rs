//! Which solution upstream's runtime picks for a problem.

mod holds;
mod query;
mod tables;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gemmsmith_schema::wire::{Library, Node, Property, Solution, Wire};

pub use query::{Device, Query};

use crate::{Error, dat, read_source};

type ReadFile = Box<dyn Fn(&Path) -> Result<Cow<'static, [u8]>, Error> + Send + Sync>;

/// A loaded library. The children of a lazy one are loaded when a problem first reaches them.
pub struct Selector {
    master: Loaded,
    children: HashMap<String, OnceLock<Result<Loaded, Error>>>,
    read: ReadFile,
}

struct Loaded {
    path: PathBuf,
    library: Library,
    /// Each solution's index with its position, sorted.
    positions: Vec<(i32, usize)>,
}

impl Selector {
    /// Loads the master library at `path`. Its children must lie beside it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::with_reader(
            path,
            Box::new(|path| {
                let path = &dat::preferred(path);
                let plain =
                    read_source(path).and_then(|bytes| Ok(dat::unpack(path, &bytes)?.into_owned()));
                plain
                    .map(Cow::Owned)
                    .map_err(|error| Error::about(path, error))
            }),
        )
    }

    pub(crate) fn with_reader(path: &Path, read: ReadFile) -> Result<Self, Error> {
        let mut master = Loaded::read(path, &read)?;
        let mut children = HashMap::new();
        visit_nodes(&mut master.library.library, &mut |node| {
            if let Node::Placeholder { value } = node {
                children.insert(value.clone(), OnceLock::new());
            }
        });
        Ok(Self {
            master,
            children,
            read,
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
        let mut search = Search {
            selector: self,
            device,
            query,
            count,
            found: Vec::new(),
        };
        search.descend(&self.master, &self.master.library.library)?;
        Ok(search.found)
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
        let load = || match stem.contains(['/', '\\']) {
            true => Err(refuse("is not a file name")),
            false => Loaded::read(
                &self.master.path.with_file_name(format!("{stem}.dat")),
                &self.read,
            ),
        };
        child.get_or_init(load).as_ref().map_err(Error::clone)
    }
}

impl Loaded {
    fn read(path: &Path, read: &ReadFile) -> Result<Self, Error> {
        let mut library =
            Library::from_bytes(&read(path)?).map_err(|error| Error::about(path, error))?;
        visit_nodes(&mut library.library, &mut |node| {
            if let Node::Matching { table, .. } = node {
                tables::sort(table);
            }
        });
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
        })
    }

    fn solution(&self, index: i32) -> Result<&Solution, Error> {
        let found = self
            .positions
            .binary_search_by_key(&index, |&(index, _)| index);
        let found = found.map_err(|_| {
            Error::about(
                &self.path,
                format!("a table names the solution {index}, which is not in the file"),
            )
        })?;
        Ok(&self.library.solutions[self.positions[found].1])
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

struct Search<'s, 'q> {
    selector: &'s Selector,
    device: &'q Device<'q>,
    query: &'q Query,
    count: usize,
    found: Vec<&'s Solution>,
}

impl<'s> Search<'s, '_> {
    fn descend(&mut self, file: &'s Loaded, node: &'s Node) -> Result<(), Error> {
        match node {
            Node::Hardware { rows } | Node::Problem { rows } => {
                for row in rows {
                    if self.found.len() < self.count
                        && self.query.meets(&row.predicate, self.device)
                    {
                        self.descend(file, &row.library)?;
                    }
                }
            }
            Node::ProblemMap {
                property: Property::OperationIdentifier,
                map,
            } => {
                if let Some((_, child)) =
                    map.0.iter().find(|(key, _)| key == self.query.operation())
                {
                    self.descend(file, child)?;
                }
            }
            Node::ProblemMap { .. } => {
                return Err(Error::about(
                    &file.path,
                    "a problem map is not keyed by operation",
                ));
            }
            Node::Placeholder { value } if std::ptr::eq(file, &self.selector.master) => {
                let child = self.selector.child(value)?;
                self.descend(child, &child.library.library)?;
            }
            Node::Placeholder { .. } => {
                return Err(Error::about(&file.path, "a lazy child holds a placeholder"));
            }
            Node::Matching {
                properties,
                table,
                distance,
            } => {
                let wanted = self.count - self.found.len();
                let usable = |index| file.solution(index).map(|solution| self.accepts(solution));
                let search =
                    tables::TableSearch::new(&file.path, properties, table, self.query, usable)?;
                for index in search.run(distance, wanted)? {
                    self.found.push(file.solution(index)?);
                }
            }
            Node::Single { index } => {
                let solution = file.solution(*index)?;
                self.found
                    .extend(self.accepts(solution).then_some(solution));
            }
            Node::FreeSize { .. } => {}
        }
        Ok(())
    }

    fn accepts(&self, solution: &Solution) -> bool {
        [&solution.hardware_predicate, &solution.problem_predicate]
            .iter()
            .all(|predicate| self.query.meets(predicate, self.device))
    }
}
