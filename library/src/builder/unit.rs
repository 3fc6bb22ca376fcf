//! Reading one logic file.

use std::path::{Path, PathBuf};

use gemmsmith_schema::keys::{self, LogicDict, ProblemType, Solution};
use gemmsmith_schema::wire::Predicate;
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{File, FileKind, Format, Logic, Record};

use super::custom_kernels::{self, Lookup};
use super::hardware::{Hardware, complain};
use super::parameters::Parameters;
use super::problem::Problem;
use super::resolve::Context;
use super::solution::Compiled;
use super::table::Table;
use super::types::count_conversions;
use super::{Options, launch};
use crate::{Error, read_source};

/// All that a build needs of one logic file.
pub(super) struct Unit {
    pub path: PathBuf,
    pub hardware: Hardware,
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

/// What a file turned out to be.
pub(super) enum Input {
    Logic(Box<Unit>),
    OtherArchitecture,
    OtherYaml,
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
    pub fn read(path: &Path, options: &Options) -> Result<Input, Error> {
        let bytes = read_source(path).map_err(|error| Error::about(path, error))?;
        Self::parse(path, &bytes, options).map_err(|fault| match fault {
            Fault::Here(error) => Error::within(path, &bytes, error),
            Fault::Elsewhere(error) => error,
        })
    }

    fn parse(path: &Path, bytes: &[u8], options: &Options) -> Result<Input, Fault> {
        let (text, wanted) = (yaml::decode(bytes)?, &options.architectures);
        // A search is much quicker than parsing.
        if !wanted.is_empty() && !wanted.iter().any(|name| text.contains(name.as_str())) {
            return Ok(Input::OtherArchitecture);
        }
        let file = File::yaml(text)?;
        let root = file
            .roots()
            .next()
            .ok_or_else(|| yaml::Error::new(yaml::Span::default(), "the file is empty"))?;
        if file.kind != FileKind::Logic {
            return Ok(Input::OtherYaml);
        }
        file.require_one_whole_document()?;
        let logic = Logic::read(root)?;
        let parts = &logic.parts;
        refuse_short_list(root)?;
        let hardware = Hardware::read(parts, options.runtime)?;
        if !wanted.is_empty()
            && !wanted.contains(&hardware.architecture)
            && !wanted.contains(&hardware.target)
        {
            return Ok(Input::OtherArchitecture);
        }
        let conversions =
            count_conversions(root, keys::LOGIC, &options.overlay, Some(logic.table()))?;
        parts.require(LogicDict::Solutions)?;
        let problem_record = Record::<ProblemType>::read(parts.require(LogicDict::ProblemType)?)?;
        let written_problem = Problem::as_written(&problem_record, options.runtime)?;
        let problem = written_problem.clone().corrected(&problem_record)?;
        let context = Context {
            problem: &problem,
            hardware: &hardware,
            hipcc: options.hipcc,
        };
        let defaults = parts.nested(LogicDict::DefaultSolution)?;
        let solutions = logic
            .solutions()
            .map(|node| compile(node, defaults.as_ref(), &context, options));
        let solutions = solutions.collect::<Result<Vec<_>, _>>()?;
        Ok(Input::Logic(Box::new(Self {
            path: path.to_owned(),
            hardware,
            metric: metric(parts, options.runtime)?,
            table: Table::read(&logic, solutions.len(), options.runtime)?,
            written_problem,
            problem,
            solutions,
            conversions,
            indices: Vec::new(),
        })))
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

fn metric(parts: &Record<'_, LogicDict>, runtime: Format) -> Result<Predicate, yaml::Error> {
    let name = match parts.get(LogicDict::PerfMetric)? {
        None | Some("" | "DeviceEfficiency") => return Ok(Predicate::TruePred),
        Some(name) => name,
    };
    let metrics = [
        Predicate::CUEfficiency,
        Predicate::Experimental,
        Predicate::ExperimentalMLP,
        Predicate::ExperimentalStreamK,
    ];
    let unknown = || {
        complain(
            parts,
            LogicDict::PerfMetric,
            format!("the {runtime} runtime has no metric `{name}`"),
        )
    };
    metrics
        .into_iter()
        .find(|metric| metric.tag() == name && runtime.knows(metric.formats()))
        .ok_or_else(unknown)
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
        runtime: options.runtime,
    };
    let launch_name = launch::block(&plain).and_then(|launch| launch.get("name")?.text());
    let name = launch_name
        .filter(|name| !name.is_empty())
        .map_or_else(|| plain.require(Solution::CustomKernelName), Ok)?;
    let lookup = if name.is_empty() {
        Lookup::NotNeeded
    } else {
        options
            .custom_kernels
            .find(name, &options.overlay)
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
