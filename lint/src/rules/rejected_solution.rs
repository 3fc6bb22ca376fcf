//! ## What it does
//! Reports a generated solution that upstream's kernel generator rejects, unless it sets `NoReject`.
//! Of the generator's hundreds of
//! conditions, these are checked, all of which held both in 2024 and in 2026:
//!
//! - `Valid` is false.
//! - `DirectToVgprA` or `B` without a matrix instruction, or with `WaveSeparateGlobalRead` on that side,
//!   `InnerUnroll` above 1, `UnrollLoopSwapGlobalReadOrder`, or a sparse problem.
//! - Atomic Stream-K with a type other than f32, without `BufferStore`, or with `LocalSplitU` above 1.
//! - `1LDSBuffer` without `PrefetchGlobalRead`.
//!
//! ## Why
//! The solution stays in the library while its kernel is not built, or the build stops.
//!
//! ## Bad
//! ```yaml,solution
//! DirectToVgprA: true
//! WaveSeparateGlobalReadA: 2
//! ```
//!
//! ## Good
//! ```yaml,solution
//! DirectToVgprA: true
//! WaveSeparateGlobalReadA: 0
//! ```

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Span;

use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "rejected-solution",
    "Upstream's generator rejects a solution",
);

pub(crate) fn check(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    if solution.value(Solution::NoReject) == Some(true) {
        return;
    }
    let mut reject = |span: Span, what: &str| {
        let diagnosis = Diagnosis::error(
            Rule::RejectedSolution,
            format!("upstream's generator rejects {what}"),
        )
        .so("the solution gets no kernel");
        report.add(span, diagnosis);
    };
    let number = |key| solution.value::<i64>(key).unwrap_or_default();
    let problem = solution.header.problem.as_ref();
    if solution.stated(Solution::Valid) == Some(false) {
        reject(
            solution.span(Solution::Valid),
            "a solution that it marked as not `Valid`",
        );
    }
    for (direct, separate) in [
        (Solution::DirectToVgprA, Solution::WaveSeparateGlobalReadA),
        (Solution::DirectToVgprB, Solution::WaveSeparateGlobalReadB),
    ] {
        if solution.value(direct) != Some(true) {
            continue;
        }
        let conflicts = [
            (
                !solution.has(Solution::MatrixInstruction.index())
                    || solution
                        .numbers(Solution::MatrixInstruction)
                        .is_some_and(|numbers| numbers.is_empty()),
                "no matrix instruction",
            ),
            (
                number(separate) != 0,
                "`WaveSeparateGlobalRead` on the same side",
            ),
            (number(Solution::InnerUnroll) > 1, "`InnerUnroll` above 1"),
            (
                number(Solution::UnrollLoopSwapGlobalReadOrder) != 0,
                "`UnrollLoopSwapGlobalReadOrder`",
            ),
            (
                problem.is_some_and(|problem| problem.core.sparse != 0),
                "a sparse problem",
            ),
        ];
        for (_, conflict) in conflicts.into_iter().filter(|&(holds, _)| holds) {
            reject(
                solution.span(direct),
                &format!("`{}` with {conflict}", direct.field().name),
            );
        }
    }
    let is_stream_k = || {
        number(Solution::StreamK) != 0
            || solution.value(Solution::TileProcessingStrategy) == Some("StreamK")
    };
    if number(Solution::StreamKAtomic) == 1 && is_stream_k() {
        let conflicts = [
            (
                problem
                    .and_then(|problem| problem.core.data)
                    .is_some_and(|data| data != "S"),
                "with a type other than f32",
            ),
            (
                solution.value(Solution::BufferStore) == Some(false),
                "without `BufferStore`",
            ),
            (
                number(Solution::LocalSplitU) > 1,
                "with `LocalSplitU` above 1",
            ),
        ];
        for (_, conflict) in conflicts.into_iter().filter(|&(holds, _)| holds) {
            reject(
                solution.span(Solution::StreamKAtomic),
                &format!("atomic Stream-K {conflict}"),
            );
        }
    }
    if number(Solution::_1LDSBuffer) == 1 && solution.value(Solution::PrefetchGlobalRead) == Some(0)
    {
        reject(
            solution.span(Solution::_1LDSBuffer),
            "`1LDSBuffer` without `PrefetchGlobalRead`",
        );
    }
}
