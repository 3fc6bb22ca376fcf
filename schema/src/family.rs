//! Telling the logic and the configs of classic Tensile from TensileLite's.
//!
//! Neither the version nor the length of the list decides. Each key that only one of the two knows
//! is a vote, so that a stray key, or the loss of any one, does not turn the verdict.

use gemmsmith_target::Family;

use crate::keys::{
    ChipVariant, LogicDict, ProblemType, Solution, TensileChipVariant, TensileLogicDict,
    TensileProblemType, TensileSolution,
};
use crate::logic_file::{DECISION_TREE, FALLBACK};
use crate::yaml::Node;
use crate::{Keys, Scope};

/// What a word of the header weighs, in keys.
const WORD: i64 = 2;
/// How many solutions vote.
const SOLUTIONS: usize = 4;
/// So many of TensileLite's keys in a problem type spare the look at a solution.
const DECISIVE: i64 = 4;

/// The family of the logic at `root`. TensileLite's, where nothing tells.
pub(crate) fn of_logic(root: Node<'_>) -> Family {
    let item = |position: usize| root.items()?.nth(position);
    let part = |position, key: &str| item(position).or_else(|| root.get(key));
    let architecture = part(2, LogicDict::ArchitectureName.field().name);
    let problem = part(4, LogicDict::ProblemType.field().name);
    let solutions = part(5, LogicDict::Solutions.field().name);
    let library_type = part(11, LogicDict::LibraryType.field().name);

    let by_problem = votes::<TensileProblemType, ProblemType>(problem);
    if by_problem <= -DECISIVE {
        return Family::TensileLite;
    }
    let first_solutions = Node::items_of(solutions).take(SOLUTIONS);
    let by_solutions: i64 = first_solutions
        .map(|each| votes::<TensileSolution, Solution>(Some(each)))
        .sum();
    let by_keys = votes::<TensileLogicDict, LogicDict>(Some(root))
        + votes::<TensileChipVariant, ChipVariant>(architecture)
        + by_problem
        + by_solutions;
    let by_library_type = match library_type
        .filter(|word| !word.is_null())
        .and_then(Node::text)
    {
        None | Some("Matching") => 0,
        Some(word)
            if [DECISION_TREE, TensileLogicDict::Fp16AltImpl.field().name].contains(&word) =>
        {
            WORD
        }
        Some(_) => -WORD,
    };
    let is_fallback = architecture.and_then(Node::text) == Some(FALLBACK);
    // Every problem type that TensileLite has written has keys of its own.
    let is_written_by_tuning = || {
        let mark = TensileProblemType::AssignedDerivedParameters.field().name;
        problem.is_some_and(|problem| problem.get(mark).is_some())
    };
    match by_keys + by_library_type + WORD * i64::from(is_fallback) {
        1.. => Family::Tensile,
        0 if is_written_by_tuning() => Family::Tensile,
        _ => Family::TensileLite,
    }
}

/// The family of a config or a custom kernel, by the parameters that people wrote below `section`.
pub(crate) fn of_parameters(section: Option<Node<'_>>) -> Family {
    let (mut classic, mut lite) = (0, 0);
    let mut count = |key: &str| {
        let is_parameter = |scope: &Scope| {
            scope.find(key).is_some_and(|index| {
                let field = &scope.fields[index];
                !field.derived || !field.defaults.0.is_empty()
            })
        };
        let in_classic =
            is_parameter(TensileSolution::scope()) || is_parameter(TensileProblemType::scope());
        let in_lite = is_parameter(Solution::scope())
            || is_parameter(ProblemType::scope())
            || key == Solution::InternalSupportParams.field().name;
        classic += i64::from(in_classic && !in_lite);
        lite += i64::from(in_lite && !in_classic);
    };
    section
        .into_iter()
        .for_each(|section| for_each_key(section, &mut count));
    if classic > 0 && lite == 0 {
        Family::Tensile
    } else {
        Family::TensileLite
    }
}

fn for_each_key(node: Node<'_>, visit: &mut dyn FnMut(&str)) {
    for item in node.items().into_iter().flatten() {
        for_each_key(item, visit);
    }
    node.for_each_entry(&mut |key, _, value| {
        visit(key);
        for_each_key(value, visit);
    });
}

/// The keys of `map` that only `Classic` has, less those that only `Lite` has.
fn votes<Classic: Keys, Lite: Keys>(map: Option<Node<'_>>) -> i64 {
    let mut votes = 0;
    if let Some(map) = map {
        map.for_each_entry(&mut |key, _, _| {
            votes += i64::from(Classic::scope().find(key).is_some());
            votes -= i64::from(Lite::scope().find(key).is_some());
        });
    }
    votes
}
