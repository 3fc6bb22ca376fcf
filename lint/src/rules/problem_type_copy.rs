//! ## What it does
//! Reports a solution whose own copy of `ProblemType` gives a key another value than the header does.
//!
//! ## Why
//! The build replaces the copy with the header's. The solution was tuned for another problem than the one
//! that it will be built for.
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
use gemmsmith_library::logic::digest;
use gemmsmith_schema::Logic;
use gemmsmith_schema::keys::{LogicDict, Solution};
use gemmsmith_schema::yaml::Node;

use crate::facts::solution::SolutionView;
use crate::report::{Report, name, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "problem-type-copy",
    "A solution's ProblemType is not the header's",
);

pub(crate) struct Check<'d> {
    /// Each key of the header's, with its value and that value's digest.
    header: HashMap<&'d str, (Node<'d>, u64)>,
    /// The digest of the last copy that agreed.
    agreed: Option<u64>,
}

impl<'d> Check<'d> {
    pub fn new(logic: &Logic<'d>) -> Self {
        let mut header = HashMap::default();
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
                let headline = format!(
                    "a solution's `ProblemType` differs from the header's in `{}`",
                    name(key)
                );
                let diagnosis = Diagnosis::warning(Rule::ProblemTypeCopy, headline)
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
