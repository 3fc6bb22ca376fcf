//! Which solution upstream's runtime picks for a problem.

mod by_index;
mod conditions;
mod contents;
mod fit;
mod holders;
mod holds;
mod limits;
mod loaded;
mod loader_sort;
mod origin;
mod probe;
mod query;
mod reach;
mod search;
mod served;
mod spelling;
mod tables;
mod trees;
mod verdict;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gemmsmith_schema::wire::Solution;
use gemmsmith_schema::{Format, FormatSet};
use gemmsmith_target::{Family, Mapping, Matrix, Target};

pub use by_index::ByIndex;
pub(crate) use conditions::{Condition, Demands};
pub use conditions::{EXTENT, Size};
pub(crate) use contents::indices as indices_of_node;
pub use fit::{Fit, Split};
pub(crate) use holders::Holder;
pub use origin::{Origin, TunedSize};
pub(crate) use probe::{Asked, Decision, Offer, Probe, Route, Stop};
pub use query::{Device, Factor, Metric, Query, default_bias_type};
pub use reach::reach_in_grid;
pub(crate) use search::NO_SOLUTION;
pub use search::{Answer, Request, Step};
pub use spelling::spell;
pub(crate) use tables::{Measure, measure};
pub use verdict::{Standing, Verdict};

use self::loaded::Loaded;
use self::search::{Pass, Search};
use crate::builder::Build;
use crate::installed::{Installation, name, packing};
use crate::{Error, verify};

/// A loaded library. The children of a lazy one are loaded when a problem first reaches them.
pub struct Selector {
    master: Loaded,
    /// One for each of the master's stems.
    children: Vec<OnceLock<Result<Loaded, Error>>>,
    /// The lowest index of each lazy file, sorted; `None` without a Mapping that loads.
    mapping: OnceLock<Option<Vec<(i32, String)>>>,
    installation: Installation,
    runtime: Format,
    /// Whether the names of its solutions list every parameter.
    pub(crate) has_full_names: bool,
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
        let has_full_names = build.has_full_names();
        let selector = Self::of(&Installation::of_build(build), target)?;
        Ok(selector.map(|selector| Self {
            has_full_names,
            ..selector
        }))
    }

    /// Loads the master at `path`, which is one of the files of `installation`.
    pub fn load(installation: Installation, path: &Path) -> Result<Self, Error> {
        let (master, formats) = read(&installation, path, |msgpack| {
            Ok((Loaded::decode(path, msgpack)?, verify::formats(msgpack)))
        })?;
        let oldest = formats.oldest().unwrap_or(Format::OLDEST);
        // A small master may have no key that tells its release, but only the later ones have a Mapping.
        let architecture = name::architecture_of_lazy_master(name::stem(path));
        let is_mapped = oldest.family == Family::TensileLite
            && architecture.is_some_and(|each| installation.beside(path).mapping(each).is_some());
        let mapped = FormatSet::of(|format| format.mapping != Mapping::None).oldest();
        let runtime = mapped.filter(|_| is_mapped && oldest.mapping == Mapping::None);
        let runtime = runtime.unwrap_or(oldest);
        let children = master.stems.iter().map(|_| OnceLock::new()).collect();
        Ok(Self {
            master,
            children,
            mapping: OnceLock::new(),
            installation,
            runtime,
            has_full_names: false,
        })
    }

    /// A library without solutions.
    pub fn empty(runtime: Format) -> Self {
        Self {
            master: Loaded::empty(),
            children: Vec::new(),
            mapping: OnceLock::new(),
            installation: Installation::at(Path::new("")),
            runtime,
            has_full_names: true,
        }
    }

    /// The same, searched as by `runtime`. A part of a library may have no key that tells its own.
    pub fn for_runtime(self, runtime: Format) -> Self {
        Self { runtime, ..self }
    }

    /// The solution that the tables give, if any.
    pub fn best(&self, device: &Device<'_>, query: &Query) -> Result<Option<&Solution>, Error> {
        Ok(self.top(device, query, 1)?.pop())
    }

    /// The first `count` solutions that the tables give, best first.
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

    /// What the runtime lists: [`Self::answer`], and for hipBLASLt then any others that take the
    /// problem.
    pub fn heuristic(
        &self,
        device: &Device<'_>,
        query: &Query,
        count: usize,
    ) -> Result<Answer<'_>, Error> {
        let request = Request {
            count,
            explains: false,
            overrides: &[],
        };
        self.ask(device, query, request)
    }

    /// As [`Self::heuristic`], with the steps that led to it.
    pub fn explain(
        &self,
        device: &Device<'_>,
        query: &Query,
        count: usize,
    ) -> Result<Answer<'_>, Error> {
        let request = Request {
            count,
            explains: true,
            overrides: &[],
        };
        self.ask(device, query, request)
    }

    /// As [`Self::heuristic`], with an override file's solutions or the steps that led to it.
    pub fn ask(
        &self,
        device: &Device<'_>,
        query: &Query,
        request: Request<'_>,
    ) -> Result<Answer<'_>, Error> {
        Search {
            explains: request.explains,
            overrides: request.overrides,
            scans: true,
            ..self.search(device, query, request.count)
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
            overrides: &[],
            scans: false,
            traces: false,
            pass: Pass::Choose,
            is_for_any_gpu: false,
            answer: Answer::default(),
        }
    }

    /// The runtime that the library was written for.
    pub fn runtime(&self) -> Format {
        self.runtime
    }

    /// The bytes of workspace that are taken to be offered where the caller names none.
    pub fn usual_workspace(&self, device: &Device<'_>) -> u64 {
        let matrix = Target::nearest(device.architecture).map(|target| target.matrix);
        let is_large = self.runtime.family == Family::Tensile
            && matrix.is_some_and(Matrix::gets_large_workspace);
        if is_large {
            128 << 20
        } else {
            Query::WORKSPACE
        }
    }

    /// Every solution, loading all children.
    pub fn solutions(&self) -> Result<Vec<&Solution>, Error> {
        let mut solutions: Vec<_> = self.master.solutions.iter().collect();
        for position in 0..self.children.len() {
            solutions.extend(&self.child(position)?.solutions);
        }
        solutions.sort_by_key(|solution| solution.index);
        Ok(solutions)
    }

    /// Frees the children that were loaded. They are read again when a problem reaches them.
    pub fn unload_children(&mut self) {
        self.children.fill_with(OnceLock::new);
    }

    fn child(&self, position: usize) -> Result<&Loaded, Error> {
        let child = self.children[position].get_or_init(|| self.load_child(position));
        child.as_ref().map_err(Error::clone)
    }

    fn load_child(&self, position: usize) -> Result<Loaded, Error> {
        let path = self
            .installation
            .child(&self.master.path, &self.master.stems[position])?;
        let child = read(&self.installation, &path, |msgpack| {
            Loaded::decode(&path, msgpack)
        })?;
        if !child.stems.is_empty() {
            return Err(Error::about(&path, "a lazy child holds a placeholder"));
        }
        Ok(child)
    }
}

/// Gives the msgpack of the file at `path` to `decode`.
fn read<T>(
    installation: &Installation,
    path: &Path,
    decode: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    let bytes = installation.read(path)?;
    decode(&packing::unpack(path, &bytes).map_err(|error| Error::about(path, error))?)
}
