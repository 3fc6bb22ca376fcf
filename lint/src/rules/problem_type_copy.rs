//! ## What it does
//! Reports a solution whose own copy of `ProblemType` gives a key another value than the header does.
//!
//! ## Why
//! The build replaces the copy with the header's. The solution was tuned for another problem than the one
//! that it will be built for. rocBLAS's builder stops instead, so there it is an error; a copy may also
//! be the word `derive`.
//!
//! ## Bad
//! ```yaml,logic
//! ProblemType: {OperationType: GEMM, DataType: 0, UseBias: 1}
//! Solutions: [{ProblemType: {OperationType: GEMM, DataType: 0, UseBias: 0}}]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! ProblemType: {OperationType: GEMM, DataType: 0, UseBias: 1}
//! Solutions: [{ProblemType: {OperationType: GEMM, DataType: 0, UseBias: 1}}]
//! ```

use foldhash::HashMap;
use gemmsmith_library::logic::{TensileProblem, digest};
use gemmsmith_schema::keys::{LogicDict, ProblemType, Solution, TensileSolution};
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Keys, Logic};

use crate::facts::solution::SolutionView;
use crate::report::{Report, head, name, quote};
use crate::rule::About;
use crate::walk::Walked;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "problem-type-copy",
    "A solution's ProblemType is not the header's",
);

fn headline(key: &str) -> String {
    format!(
        "a solution's `ProblemType` differs from the header's in `{}`",
        name(key)
    )
}

pub(crate) struct Check<'d> {
    /// Each key of the header's, with its value and that value's digest.
    header: HashMap<&'d str, (Node<'d>, u64)>,
    /// The digest of the last copy that agreed.
    agreed: Option<u64>,
}

impl<'d> Check<'d> {
    pub fn new(logic: &Logic<'d>) -> Self {
        let mut header = HashMap::default();
        header.reserve(ProblemType::scope().fields.len());
        if let Some(problem) = logic.parts.node(LogicDict::ProblemType) {
            problem.for_each_entry(&mut |key, _, value| {
                _ = header.insert(key, (value, digest::node(value)))
            });
        }
        Self {
            header,
            agreed: None,
        }
    }

    pub fn solution(&mut self, solution: &SolutionView<'_, 'd>, report: &mut Report<'_>) {
        let whole = solution.digest(Solution::ProblemType);
        let Some(copy) = solution
            .own
            .node(Solution::ProblemType)
            .filter(|_| whole != self.agreed)
        else {
            return;
        };
        let mut agrees = true;
        copy.for_each_entry(&mut |key, _, value| {
            if let Some(&(original, _)) = self
                .header
                .get(key)
                .filter(|(_, original)| *original != digest::node(value))
            {
                let diagnosis = Diagnosis::warning(Rule::ProblemTypeCopy, headline(key))
                    .detail(format!(
                        "found `{}`, but the header has `{}`",
                        quote(value),
                        quote(original)
                    ))
                    .so("the build uses the header's");
                report.add(value.span(), diagnosis);
                agrees = false;
            }
        });
        if agrees {
            self.agreed = whole;
        }
    }
}

/// For classic Tensile, which compares the two after its defaults and corrections.
pub(crate) struct TensileCheck<'p> {
    header: Option<&'p TensileProblem>,
    agreed: Option<u64>,
}

impl<'p> TensileCheck<'p> {
    pub fn new(header: Option<&'p TensileProblem>) -> Self {
        Self {
            header,
            agreed: None,
        }
    }

    pub fn solution(
        &mut self,
        solution: &Walked<'_, '_, TensileSolution>,
        report: &mut Report<'_>,
    ) {
        let key = TensileSolution::ProblemType;
        let whole = Some(solution.digests.get(key.index()));
        let copy = solution.record.node(key).filter(|_| whole != self.agreed);
        let (Some(header), Some(copy)) = (self.header, copy) else {
            return;
        };
        if copy.text() == Some(TensileProblem::DERIVE) {
            return;
        }
        let (span, diagnosis) = match TensileProblem::read(copy) {
            Ok(own) => {
                let Some(field) = header.differences(&own).next() else {
                    self.agreed = whole;
                    return;
                };
                let place = head(copy.get(field.name).unwrap_or(copy));
                (
                    place,
                    Diagnosis::error(Rule::ProblemTypeCopy, headline(field.name)),
                )
            }
            Err(cause) => {
                let diagnosis = Diagnosis::error(
                    Rule::ProblemTypeCopy,
                    "a solution's `ProblemType` cannot be read",
                );
                (head(copy), diagnosis.detail(cause.message))
            }
        };
        report.add(span, diagnosis.so("upstream's builder stops on it"));
    }
}
