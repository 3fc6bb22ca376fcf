//! Reading one logic file.

use std::path::{Path, PathBuf};

use gemmsmith_schema::keys::{self, Solution};
use gemmsmith_schema::wire::Predicate;
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{File, Format, Logic, Record};

use super::custom_kernels::Lookup;
use super::hardware::{Hardware, quoted_architecture};
use super::resolve::Context;
use super::solution::Compiled;
use super::table::Table;
use super::types::TypeCheck;
use super::{HipccVersion, Options, floats};
use crate::Error;
use crate::logic::problem::Problem;
use crate::logic::{Header, View};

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
    pub has_foreign_floats: bool,
    /// The index of each solution, once the build is linked.
    pub indices: Vec<i32>,
}

/// What a file turned out to be.
pub(super) enum Input<U = Unit> {
    Logic(Box<U>),
    OtherArchitecture,
    PassedOver(Error),
}

impl<U> Input<U> {
    pub fn other_yaml(path: &Path) -> Self {
        Self::PassedOver(Error::about(path, "left out, for it is not library logic"))
    }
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
        let bytes = (options.reader)(path).map_err(|error| Error::about(path, error))?;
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
        if !file.kind.is_logic() {
            return Ok(Input::other_yaml(path));
        }
        file.require_one_whole_document()?;
        let view = View::new(Logic::read(root)?);
        require_family(&view, options.runtime)?;
        refuse_short_list(root)?;
        if let Some(reason) = quoted_architecture(&view.header) {
            return Ok(Input::PassedOver(Error::within(path, bytes, reason)));
        }
        let hardware = Hardware::read(&view, options.runtime)?;
        if !wanted.is_empty()
            && !wanted.contains(&hardware.architecture)
            && !wanted.contains(&hardware.target)
        {
            return Ok(Input::OtherArchitecture);
        }
        Ok(Input::Logic(Box::new(Self::compile(path, &view, options)?)))
    }

    /// Of several faults, a wrong type is given first, and one in a solution last.
    fn compile(path: &Path, view: &View<'_>, options: &Options) -> Result<Self, Fault> {
        let mut faults = view.faults();
        let outline = Self::outline(path, view, options.runtime, &mut faults);
        let context = outline.as_ref().map(|unit| unit.context(options.hipcc));
        let mut solutions = Ok(Vec::with_capacity(view.logic.solutions().count()));
        // The check also walks a list that a repeated key overrides.
        let mut wanted = view.logic.solutions().map(Node::span).peekable();
        let mut on_solution = |own: &Record<'_, Solution>| {
            let (Some(context), Ok(compiled)) = (&context, &mut solutions) else {
                return;
            };
            if wanted.next_if_eq(&own.map().span()).is_some() {
                match compile(own, view, context, options) {
                    Ok(solution) => compiled.push(solution.sharing_with(compiled)),
                    Err(fault) => solutions = Err(fault),
                }
            }
        };
        let check = TypeCheck::new(&options.overlay, Some(view.table), &mut on_solution);
        let conversions = check.run(view.logic.parts.map(), keys::LOGIC)?;
        let (Some(outline), []) = (outline, &faults[..]) else {
            return Err(faults.remove(0).into());
        };
        let solutions = solutions?;
        debug_assert_eq!(wanted.next(), None);
        Ok(Self {
            solutions,
            conversions,
            ..outline
        })
    }

    /// All but the solutions. `None` only with a fault, which is added to `faults`.
    pub fn outline(
        path: &Path,
        view: &View<'_>,
        runtime: Format,
        faults: &mut Vec<yaml::Error>,
    ) -> Option<Self> {
        fn or_note<T>(result: Result<T, yaml::Error>, faults: &mut Vec<yaml::Error>) -> Option<T> {
            result.map_err(|fault| faults.push(fault)).ok()
        }
        let problems = view.problem(runtime).and_then(|stated| {
            let written = Problem::as_written(&stated)?;
            Ok((written.clone(), written.corrected(&stated)?))
        });
        let hardware = or_note(Hardware::read(view, runtime), faults);
        let problems = or_note(problems, faults);
        let metric = or_note(metric(&view.header, runtime), faults);
        let table = or_note(Table::read(view, runtime, faults), faults);
        let (written_problem, problem) = problems?;
        let hardware = hardware?;
        Some(Self {
            path: path.to_owned(),
            has_foreign_floats: floats::are_foreign(view, runtime, &hardware),
            hardware,
            metric: metric?,
            table: table?,
            written_problem,
            problem,
            solutions: Vec::new(),
            conversions: 0,
            indices: Vec::new(),
        })
    }

    pub fn context(&self, hipcc: HipccVersion) -> Context<'_> {
        Context {
            problem: &self.problem,
            hardware: &self.hardware,
            hipcc,
        }
    }
}

pub(super) fn require_family(view: &View<'_>, runtime: Format) -> Result<(), yaml::Error> {
    let cause = view.header.other_family(runtime);
    cause.map_or(Ok(()), |cause| {
        Err(yaml::Error::new(yaml::Span::default(), cause))
    })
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

pub(super) fn metric(header: &Header, runtime: Format) -> Result<Predicate, yaml::Error> {
    let Some((name, span)) = &header.metric else {
        return Ok(Predicate::TruePred);
    };
    let metrics = [
        Predicate::CUEfficiency,
        Predicate::Experimental,
        Predicate::ExperimentalDTree,
        Predicate::ExperimentalGrid,
        Predicate::ExperimentalMLP,
        Predicate::ExperimentalStreamK,
    ];
    let unknown = || {
        yaml::Error::new(
            *span,
            format!("the {runtime} runtime has no metric `{name}`"),
        )
    };
    metrics
        .into_iter()
        .find(|metric| metric.tag() == name && runtime.knows(metric.formats()))
        .ok_or_else(unknown)
}

fn compile(
    own: &Record<'_, Solution>,
    view: &View<'_>,
    context: &Context<'_>,
    options: &Options,
) -> Result<Compiled, Fault> {
    let mut parameters = view.layers(own, options.runtime);
    if let Some(name) = parameters.kernel_name() {
        match options
            .custom_kernels
            .find(name, options)
            .map_err(Fault::Elsewhere)?
        {
            Lookup::Found(config) => parameters.custom = Some(config.record()),
            Lookup::NotNeeded => {}
            Lookup::Missing => {
                let complaint = format!(
                    "names `{name}`, whose `.s` file was not found; give its folder with --custom-kernels"
                );
                return Err(parameters
                    .error(Solution::CustomKernelName, &complaint)
                    .into());
            }
        }
    }
    Ok(Compiled::new(&parameters, context)?)
}
