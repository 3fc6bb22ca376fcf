//! The steps of a search, in words.

use gemmsmith_library::select::{ByIndex, Step, spell};
use gemmsmith_library::wire::Predicate;
use gemmsmith_text::count;

/// A line for each step, indented by its depth. Rows for other data types are only counted.
pub fn lines(steps: &[(usize, Step<'_>)]) -> Vec<String> {
    let is_other_type = |(_, step): &(usize, Step<'_>)| {
        matches!(
            step,
            Step::Row {
                failed: Some(Predicate::TypesEqual { .. }),
                ..
            }
        )
    };
    let runs = steps.chunk_by(|a, b| a.0 == b.0 && is_other_type(a) && is_other_type(b));
    let line = |run: &[(usize, Step<'_>)]| {
        let (depth, step) = run[0];
        let text = match is_other_type(&run[0]) {
            true => format!("skip {} for other data types", count(run.len(), "row")),
            false => describe(step),
        };
        "  ".repeat(depth) + &text
    };
    runs.map(line).collect()
}

fn describe(step: Step<'_>) -> String {
    match step {
        Step::Row {
            failed: Some(failed),
            ..
        } => format!("skip a row that needs {}", spell(failed)),
        Step::Row { predicate, .. } => format!("take the row {}", spell(predicate)),
        Step::Operation { name, found: true } => format!("take the operation {name}"),
        Step::Operation { name, found: false } => format!("nothing has the operation {name}"),
        Step::File { stem } => format!("open {}", stem.escape_debug()),
        Step::Table {
            kind: "FreeSize",
            rows,
        } => format!(
            "pass {} of a FreeSize table, which never answers",
            count(rows, "solution")
        ),
        Step::Table {
            kind: "DecisionTree",
            rows,
        } => format!("ask {}", count(rows, "decision tree")),
        Step::NoTree => {
            "no tree offers a solution that takes the problem, so try their fallback".into()
        }
        Step::NoProduct => "alpha is 0, so K counts as 0".into(),
        Step::WrongTypes => "hipBLASLt refuses this compute type for these matrices".into(),
        Step::Empty => "the result is empty, so no kernel runs".into(),
        Step::Table { kind, rows } => format!(
            "search {} of the type {}",
            count(rows, "row"),
            kind.escape_debug()
        ),
        Step::Candidate {
            key,
            solution,
            failed,
        } => {
            let row = if key.is_empty() {
                String::new()
            } else {
                format!(" of the row {key:?}")
            };
            match failed {
                Some(failed) => format!(
                    "reject solution {}{row}: it needs {}",
                    solution.index,
                    spell(failed)
                ),
                None => format!("accept solution {}{row}", solution.index),
            }
        }
        Step::Override { index, found } => match found {
            ByIndex::Serves(_) => format!("accept solution {index} of the override file"),
            ByIndex::Refuses(_, failed) => format!(
                "reject solution {index} of the override file: it needs {}",
                spell(failed)
            ),
            ByIndex::Missing => {
                format!("skip solution {index} of the override file, which is not in the library")
            }
        },
        Step::Scan => "the tables give too few, so scan all solutions".into(),
        Step::Retry => "nothing multiplies in XFloat32, so search again for Float".into(),
    }
}
