//! Which logic files can answer the same problems, told from their first lines.

use std::path::Path;

use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::Error;
use gemmsmith_schema::{Family, Format};

use super::hardware::Hardware;
use crate::logic::problem::Problem;
use crate::logic::{self, Indices, View};

/// The GPUs and problems that a logic file is for, roughly.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Shelf {
    /// The library that it goes into; `None` for all of them.
    pub target: Option<String>,
    compute_units: Option<i64>,
    operation: String,
    types: [DataType; 3],
}

impl Shelf {
    /// The bytes of a file that are nearly always enough for [`Self::of_start`].
    pub const START: usize = 4096;

    /// That of a file, with the runtime that it is read for. `None` for YAML of another kind.
    pub fn of(
        path: &Path,
        bytes: &[u8],
        runtime: Option<Format>,
    ) -> Result<Option<(Self, Format)>, crate::Error> {
        logic::read_as_written(path, bytes, |view| Self::read(view, runtime))
    }

    /// As [`Self::of`], from the `start` of a file. `None` if that does not tell.
    pub fn of_start(path: &Path, start: &[u8], runtime: Option<Format>) -> Option<(Self, Format)> {
        let lines = &start[..memchr::memrchr(b'\n', start)? + 1];
        let read = |view: &View<'_>| {
            // In a dict, any key may still follow.
            let is_past_header = view.logic.is_list() && view.logic.solutions().next().is_some();
            is_past_header
                .then(|| Self::read(view, runtime))
                .transpose()
        };
        logic::read_as_written(path, lines, read).ok()??
    }

    fn read(view: &View<'_>, runtime: Option<Format>) -> Result<(Self, Format), Error> {
        let header = &view.header;
        let runtime = runtime.filter(|it| it.family == header.family);
        let runtime = runtime.unwrap_or(header.format);
        let (target, operation, [a, b], dest) = match header.family {
            Family::Tensile => {
                let problem = view.tensile_problem()?;
                let indices =
                    Indices::as_written(view.logic.parts.require(LogicDict::ProblemType)?)?;
                let target = header.architecture_name().filter(|_| !header.is_fallback());
                let target = target.map(str::to_owned);
                (
                    target,
                    indices.operation(),
                    problem.data.operands(),
                    problem.dest,
                )
            }
            Family::TensileLite => {
                let problem = Problem::as_written(&view.problem(runtime)?)?;
                let target = Hardware::read(view, runtime)?.target;
                (
                    Some(target),
                    problem.operation(),
                    problem.inputs,
                    problem.dest,
                )
            }
        };
        let shelf = Self {
            target,
            compute_units: header.units(),
            operation,
            types: [a, b, dest],
        };
        Ok((shelf, runtime))
    }

    /// Whether one problem on one GPU can reach the tables of both.
    pub fn meets(&self, other: &Self) -> bool {
        fn overlap<T: PartialEq>(own: &Option<T>, other: &Option<T>) -> bool {
            own.is_none() || other.is_none() || own == other
        }
        (&self.operation, self.types) == (&other.operation, other.types)
            && overlap(&self.target, &other.target)
            && overlap(&self.compute_units, &other.compute_units)
    }
}
