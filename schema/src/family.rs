//! Telling the logic of classic Tensile from TensileLite's.
//!
//! Neither the version nor the length of the list decides. Each key that only one of the two knows
//! is a vote, so that a stray key, or the loss of any one, does not turn the verdict.

use gemmsmith_target::Family;

use crate::Keys;
use crate::keys::{
    ChipVariant, LogicDict, ProblemType, Solution, TensileChipVariant, TensileLogicDict,
    TensileProblemType, TensileSolution,
};
use crate::logic_file::{DECISION_TREE, FALLBACK};
use crate::yaml::Node;

/// What a word of the header weighs, in keys.
const WORD: i64 = 2;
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
    let by_keys = votes::<TensileLogicDict, LogicDict>(Some(root))
        + votes::<TensileChipVariant, ChipVariant>(architecture)
        + by_problem
        + votes::<TensileSolution, Solution>(solutions.and_then(|all| all.items()?.next()));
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

/// The keys of `map` that only `Classic` has, less those that only `Lite` has.
pub(crate) fn votes<Classic: Keys, Lite: Keys>(map: Option<Node<'_>>) -> i64 {
    let mut votes = 0;
    if let Some(map) = map {
        map.for_each_entry(&mut |key, _, _| {
            votes += i64::from(Classic::scope().find(key).is_some());
            votes -= i64::from(Lite::scope().find(key).is_some());
        });
    }
    votes
}
