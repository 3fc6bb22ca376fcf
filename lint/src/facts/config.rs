//! The parts of a tuning config.

use gemmsmith_schema::keys::{
    BenchmarkGroup, Config, GlobalParameters, LibraryLogic, ProblemType, Solution,
};
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Key, Record};
use gemmsmith_target::{Target, name};

use super::problem::Problem;
use super::{ints, items};

const GROUPS: &str = "Groups";

/// One group of candidates.
pub(crate) struct Group<'d> {
    pub record: Record<'d, BenchmarkGroup>,
    pub problem: Option<Problem>,
    /// How many a size has; `None` unless the problem is a GEMM.
    pub dimensions: Option<usize>,
}

/// The `ProblemType` of each problem.
pub(crate) fn problem_types<'d>(
    config: &Record<'d, Config>,
) -> impl Iterator<Item = Node<'d>> + use<'d> {
    items(config.node(Config::BenchmarkProblems))
        .filter_map(|problem| problem.items()?.next())
        .filter(|problem| problem.entries().is_some())
}

fn dimensions(problem: Node<'_>) -> Option<usize> {
    let problem: Record<'_, ProblemType> = Record::read(problem).ok()?;
    let is_gemm = matches!(
        problem.get(ProblemType::OperationType).ok()?,
        None | Some("GEMM")
    );
    let is_batched = problem.get(ProblemType::Batched).ok()? == Some(true);
    is_gemm.then_some(3 + usize::from(is_batched))
}

pub(crate) fn groups<'d>(config: &Record<'d, Config>) -> impl Iterator<Item = Group<'d>> + use<'d> {
    items(config.node(Config::BenchmarkProblems)).flat_map(|problem| {
        let mut parts = items(Some(problem));
        let first = parts.next();
        let (problem, dimensions) = (first.and_then(Problem::read), first.and_then(dimensions));
        parts.filter_map(move |group| {
            Some(Group {
                record: Record::read(group).ok()?,
                problem: problem.clone(),
                dimensions,
            })
        })
    })
}

/// The keys and values of a list of one-key maps.
pub(crate) fn parameters(list: Option<Node<'_>>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    items(list).filter_map(Node::entries).flatten()
}

impl<'d> Group<'d> {
    /// The common parameters, then the forked ones, which override them.
    pub fn lists(&self) -> [Option<Node<'d>>; 2] {
        [
            BenchmarkGroup::BenchmarkCommonParameters,
            BenchmarkGroup::ForkParameters,
        ]
        .map(|key| self.record.node(key))
    }

    /// The values that are tried for a parameter whose value is a list.
    pub fn candidates(&self, key: Key<Solution, Vec<i64>>) -> Vec<Node<'d>> {
        let last = |name: &str| {
            self.lists()
                .into_iter()
                .flat_map(parameters)
                .filter(|(key, _)| key.text() == Some(name))
                .last()
                .map(|(_, value)| value)
        };
        let name = key.field().name;
        let members = items(last(GROUPS)).flat_map(|group| items(Some(group)));
        let grouped = members
            .filter_map(|member| member.get(name))
            .flat_map(|value| {
                let is_several = items(Some(value)).any(|item| item.items().is_some());
                if is_several {
                    items(Some(value)).collect()
                } else {
                    vec![value]
                }
            });
        items(last(name))
            .chain(grouped)
            .filter(|value| value.items().is_some())
            .collect()
    }
}

/// The architectures that a config may be run on: those that it names, else those that its test
/// marks do not skip. Empty if it names one that is not known.
pub(crate) fn targets(config: &Record<'_, Config>) -> Vec<&'static Target> {
    let within = |part, name| config.node(part).and_then(|part: Node<'_>| part.get(name));
    let global = |name| within(Config::GlobalParameters, name);
    let named = global(GlobalParameters::Architecture.field().name)
        .or(within(
            Config::LibraryLogic,
            LibraryLogic::ArchitectureName.field().name,
        ))
        .and_then(Node::text)
        .filter(|name| !matches!(*name, "" | "all"));
    if let Some(names) = named {
        let names = name::parse_lists(&[names]).unwrap_or_default();
        let known: Option<_> = names.iter().map(|name| Target::amd(name)).collect();
        return known.unwrap_or_default();
    }
    let versions: Vec<_> = items(global(GlobalParameters::ISA.field().name))
        .filter_map(ints::<3>)
        .collect();
    let marks: Vec<_> = items(within(Config::TestParameters, "marks"))
        .filter_map(Node::text)
        .collect();
    let is_skipped = |name| {
        marks
            .iter()
            .any(|mark| mark.strip_prefix("skip-") == Some(name))
    };
    let is_listed = |target: &Target| {
        versions.is_empty() || target.isa().is_some_and(|isa| versions.contains(&isa))
    };
    let chosen: Vec<_> = Target::all_amd()
        .filter(|each| is_listed(each) && !is_skipped(each.name))
        .collect();
    // Marks are not kept up with new chips, so those that are merely left over say nothing.
    let is_meant = chosen.iter().any(|each| each.is_always_marked);
    if is_meant || !versions.is_empty() {
        chosen
    } else {
        Vec::new()
    }
}
