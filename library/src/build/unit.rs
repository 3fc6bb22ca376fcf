//! Reading one logic file.

use std::path::{Path, PathBuf};

use gemmsmith_schema::keys::{self, LogicDict, ProblemType, Solution};
use gemmsmith_schema::wire::Predicate;
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{File, FileKind, Logic, Record};

use super::Options;
use super::custom_kernels::{self, Lookup};
use super::parameters::Parameters;
use super::problem::Problem;
use super::resolve::Context;
use super::solution::Compiled;
use super::table::Table;
use super::types::count_conversions;
use crate::{Error, read_source};

/// All that a build needs of one logic file.
pub(super) struct Unit {
    pub path: PathBuf,
    pub architecture: String,
    pub compute_units: Option<i32>,
    /// `TruePred` for the usual metric.
    pub metric: Predicate,
    pub written_problem: Problem,
    pub problem: Problem,
    pub solutions: Vec<Compiled>,
    pub table: Table,
    pub conversions: u64,
    /// The index of each solution, once the build is linked.
    pub indices: Vec<i32>,
}

/// An error in the logic file, or one that already names another file.
enum Fault {
    Here(yaml::Error),
    Elsewhere(Error),
}

impl From<yaml::Error> for Fault {
    fn from(error: yaml::Error) -> Self {
        Self::Here(error)
    }
}

impl Unit {
    /// `None` for YAML that is not logic.
    pub fn read(path: &Path, options: &Options) -> Result<Option<Self>, Error> {
        let bytes = read_source(path).map_err(|error| Error::about(path, error))?;
        Self::parse(path, &bytes, options).map_err(|fault| match fault {
            Fault::Here(error) => Error::within(path, &bytes, error),
            Fault::Elsewhere(error) => error,
        })
    }

    fn parse(path: &Path, bytes: &[u8], options: &Options) -> Result<Option<Self>, Fault> {
        let file = File::yaml(yaml::decode(bytes)?)?;
        let mut roots = file.roots();
        let root = roots
            .next()
            .ok_or_else(|| yaml::Error::new(yaml::Span::default(), "the file is empty"))?;
        if file.kind != FileKind::Logic {
            return Ok(None);
        }
        if let Some(error) = roots
            .next()
            .map(|second| second.error("a logic file holds one document"))
            .or(file.dangling_alias())
        {
            return Err(error.into());
        }
        let conversions = count_conversions(root, keys::LOGIC)?;
        let logic = Logic::read(root)?;
        let parts = &logic.parts;
        refuse_short_list(root)?;
        parts.require(LogicDict::Solutions)?;
        let problem_record = Record::<ProblemType>::read(parts.require(LogicDict::ProblemType)?)?;
        let written_problem = Problem::as_written(&problem_record)?;
        let problem = written_problem.clone().corrected(&problem_record)?;
        let architecture = architecture(parts)?;
        let context = Context {
            problem: &problem,
            architecture,
            hipcc: options.hipcc,
        };
        let defaults = parts.nested(LogicDict::DefaultSolution)?;
        let solutions = logic
            .solutions()
            .map(|node| compile(node, defaults.as_ref(), &context, options));
        let solutions = solutions.collect::<Result<Vec<_>, _>>()?;
        Ok(Some(Self {
            path: path.to_owned(),
            architecture: architecture.to_owned(),
            compute_units: compute_units(parts)?,
            metric: metric(parts)?,
            table: Table::read(&logic, solutions.len())?,
            written_problem,
            problem,
            solutions,
            conversions,
            indices: Vec::new(),
        }))
    }
}

fn refuse_short_list(root: Node<'_>) -> Result<(), yaml::Error> {
    match root
        .items()
        .map(|items| (items.clone().count(), items.last()))
    {
        Some((count @ ..12, Some(last))) => {
            let end = yaml::Span::new(last.span().end(), last.span().end());
            Err(yaml::Error::new(
                end,
                format!("the file ends after {count} of the 12 items of a logic list"),
            ))
        }
        _ => Ok(()),
    }
}

fn complain<T>(
    parts: &Record<'_, LogicDict>,
    key: gemmsmith_schema::Key<LogicDict, T>,
    message: String,
) -> yaml::Error {
    parts.node(key).unwrap_or(parts.map()).error(message)
}

fn architecture<'d>(parts: &Record<'d, LogicDict>) -> Result<&'d str, yaml::Error> {
    let name = parts.require(LogicDict::ArchitectureName)?;
    // The name becomes part of file names.
    let model = name
        .strip_prefix("gfx")
        .or(name.strip_prefix("sm_"))
        .unwrap_or_default();
    if (1..=16).contains(&model.len()) && model.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(name);
    }
    Err(complain(
        parts,
        LogicDict::ArchitectureName,
        format!("{name:?} is not an architecture such as gfx942"),
    ))
}

fn compute_units(parts: &Record<'_, LogicDict>) -> Result<Option<i32>, yaml::Error> {
    let positive = |count: i64| {
        let fitted = i32::try_from(count).ok().filter(|&count| count > 0);
        fitted.ok_or_else(|| {
            complain(
                parts,
                LogicDict::CUCount,
                format!("no chip has {count} compute units"),
            )
        })
    };
    parts.get(LogicDict::CUCount)?.map(positive).transpose()
}

fn metric(parts: &Record<'_, LogicDict>) -> Result<Predicate, yaml::Error> {
    match parts.get(LogicDict::PerfMetric)? {
        None | Some("" | "DeviceEfficiency") => Ok(Predicate::TruePred),
        Some(name) => {
            let known = [Predicate::CUEfficiency, Predicate::Experimental]
                .into_iter()
                .find(|known| known.tag() == name);
            known.ok_or_else(|| {
                complain(
                    parts,
                    LogicDict::PerfMetric,
                    format!("the 2024-10 runtime has no metric `{name}`"),
                )
            })
        }
    }
}

fn compile(
    node: Node<'_>,
    defaults: Option<&Record<'_, Solution>>,
    context: &Context<'_>,
    options: &Options,
) -> Result<Compiled, Fault> {
    let own = Record::read(node)?;
    let plain = Parameters {
        custom: None,
        own: Some(&own),
        defaults,
        solution: node,
    };
    let launch_name = plain
        .get(Solution::CustomKernel)?
        .and_then(|launch| launch.get("name")?.text());
    let name = launch_name
        .filter(|name| !name.is_empty())
        .map_or_else(|| plain.require(Solution::CustomKernelName), Ok)?;
    let lookup = if name.is_empty() {
        Lookup::NotNeeded
    } else {
        options
            .custom_kernels
            .find(name)
            .map_err(Fault::Elsewhere)?
    };
    let custom = match &lookup {
        Lookup::Found(metadata) => metadata.root().map_or(Ok(None), custom_kernels::config)?,
        Lookup::NotNeeded => None,
        Lookup::Missing => {
            let complaint = format!(
                "names `{name}`, whose `.s` file was not found; give its folder with --custom-kernels"
            );
            return Err(plain.error(Solution::CustomKernelName, &complaint).into());
        }
    };
    Ok(Compiled::new(
        &Parameters {
            custom: custom.as_ref(),
            ..plain
        },
        name,
        context,
    )?)
}
