//! The few lines that sum a workload up.

use std::collections::BTreeMap;

use gemmsmith_library::select::{Origin, Standing};
use gemmsmith_text::{count, grouped};

use super::findings::Finding;
use super::table::{percent, tile};
use crate::commands::select::runtime::Runtime;

/// A row is far if one of its sizes differs from the problem's by this factor or more.
const FAR: f64 = 8.0;

type Test = fn(&Finding<'_>) -> bool;

pub fn lines(findings: &[Finding<'_>], runtime: &Runtime<'_>) -> Vec<String> {
    let calls = findings.iter().map(|finding| finding.distinct.calls);
    let mut lines = vec![format!(
        "{} of {}{}.",
        count(calls.fold(0, u64::saturating_add), "call"),
        count(findings.len(), "distinct problem"),
        solutions(findings).unwrap_or_default()
    )];
    let mut tell = |what: &str, test: &dyn Fn(&Finding<'_>) -> bool| {
        let those = findings.iter().filter(|finding| test(finding));
        let (problems, share) = those.fold((0, 0.0), |(n, sum), it| (n + 1, sum + it.share));
        if problems > 0 {
            let (problems, share) = (count(problems, "problem"), percent(share));
            lines.push(format!("{what}: {problems}, {share} of the work."));
        }
    };
    let far = format!("From a row {FAR} times off or more");
    let sources: [(&str, Test); 9] = [
        ("No solution, so the call fails", |it| {
            it.standing() == Standing::Unserved
        }),
        ("From the slow scan of all solutions", |it| {
            origin(it) == Some(Origin::Scan)
        }),
        ("From the fallback kernels for any GPU", |it| {
            origin(it) == Some(Origin::Fallback)
        }),
        (
            &far,
            |it| matches!(origin(it), Some(Origin::Neighbour(size)) if size.distance >= FAR),
        ),
        (
            "From a nearer row",
            |it| matches!(origin(it), Some(Origin::Neighbour(size)) if size.distance < FAR),
        ),
        ("From a rule that names no size", |it| {
            origin(it) == Some(Origin::Rule)
        }),
        (
            "From the runtime's model, which is only estimated here",
            |it| origin(it) == Some(Origin::Model),
        ),
        ("From the override file", |it| {
            origin(it) == Some(Origin::Override)
        }),
        ("Tuned for their size", |it| {
            matches!(origin(it), Some(Origin::Tuned(_)))
        }),
    ];
    for (what, test) in sources {
        tell(what, &test);
    }
    tell("Half of the tiles or more is padding", &|it| {
        it.verdict.is_some_and(|it| it.fit.padding >= 0.5)
    });
    tell("Half of the GPU or more is idle", &|it| {
        it.verdict.is_some_and(|it| it.fit.idle >= 0.5)
    });
    if let Some(overrides) = &runtime.overrides {
        let is_overridden = |it: &Finding<'_>| origin(it) == Some(Origin::Override);
        tell(
            "The override file's solution is missing or refuses",
            &|it| !is_overridden(it) && overrides.rows_for(&it.query).next().is_some(),
        );
        tell(
            "The override file's solution lacks its code, so the call can fail",
            &|it| is_overridden(it) && overrides.failure(&it.query).is_some(),
        );
    }
    tell("The file names another solution", &|it| {
        it.other_index.is_some()
    });
    let library = runtime.library();
    tell(
        &format!("Not calls of {library}, but answered as if they were"),
        &|it| (it.distinct.call.problem.library).is_some_and(|called| called != library),
    );
    tell("Another kernel in the new library", &|it| it.moves());
    tell("The same kernel in both libraries", &|it| {
        it.old.is_some() && !it.moves() && it.verdict.is_some()
    });
    tell("Less tuned in the new library", &|it| {
        let old = it.old.as_ref().and_then(|old| old.verdict);
        old.is_some_and(|old| old.standing() > it.standing())
    });
    if findings.iter().all(|it| it.old.is_some() && !it.moves()) {
        lines.push("No problem moves.".into());
    }
    lines.push("Work is arithmetic; nothing was timed.".into());
    lines
}

fn origin(finding: &Finding<'_>) -> Option<Origin> {
    finding.verdict.map(|verdict| verdict.origin)
}

/// How many solutions there are, and the one that serves most problems.
fn solutions(findings: &[Finding<'_>]) -> Option<String> {
    let mut served = BTreeMap::new();
    for verdict in findings.iter().filter_map(|finding| finding.verdict) {
        let index = verdict.solution.index;
        served.entry(index).or_insert((0, verdict.fit)).0 += 1;
    }
    let (index, &(problems, fit)) = served.iter().rev().max_by_key(|(_, (count, _))| *count)?;
    let (solution, tile) = (count(served.len(), "solution"), tile(fit));
    Some(match problems {
        1 => format!(", on {solution}"),
        _ if problems == findings.len() as u64 => format!(", all on solution {index} ({tile})"),
        _ => format!(
            ", on {solution}; {index} ({tile}) serves {}",
            grouped(problems)
        ),
    })
}
