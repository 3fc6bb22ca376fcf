//! Tuning and benchmark configs.

mod candidates;
mod global;
mod library_logic;

use schemars::{JsonSchema, Schema};

use crate::annotations::all_optional;
use crate::problem_type::ProblemType;
use crate::solution::InternalSupportParams;
use crate::values::{Anything, DataTypeCode};
use candidates::Candidates;

/// A TensileLite tuning or benchmark config.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct Config {
    /// Settings of the whole run.
    GlobalParameters: Option<global::GlobalParameters>,
    /// What to tune.
    BenchmarkProblems: Option<Vec<BenchmarkProblem>>,
    /// The logic to write from the results.
    LibraryLogic: Option<library_logic::LibraryLogic>,
    /// Marks for upstream's test runner.
    TestParameters: Anything,
}

/// A problem type, then one or more groups of candidates for it.
#[derive(JsonSchema)]
#[schemars(transform = repeat_last_item)]
struct BenchmarkProblem(
    #[schemars(title = "ProblemType")] ProblemType,
    #[schemars(title = "group")] BenchmarkGroup,
);

fn repeat_last_item(schema: &mut Schema) {
    let last = schema
        .get("prefixItems")
        .and_then(|items| items.as_array()?.last().cloned());
    schema.remove("maxItems");
    schema.insert("items".into(), last.unwrap_or_default());
}

/// Candidate solutions, and the sizes to time them on.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
struct BenchmarkGroup {
    /// Parameters that all candidates share.
    BenchmarkCommonParameters: Option<Vec<Candidates>>,
    /// Parameters of which every combination is tried. These override the common ones.
    ForkParameters: Option<Vec<Candidates>>,
    /// Hand-written kernels to time as well.
    CustomKernels: Option<Vec<String>>,
    /// The arguments of those kernels; only allowed with `CustomKernels`.
    InternalSupportParams: Option<InternalSupportParams>,
    /// `ProblemSizes` first, then the arguments to vary.
    BenchmarkFinalParameters: Option<Vec<FinalParameters>>,
    /// Retired; must be empty.
    InitialSolutionParameters: (),
    /// Retired; must be empty.
    BenchmarkForkParameters: (),
    /// Retired; must be empty.
    JoinParameters: (),
    /// Retired; must be empty.
    BenchmarkJoinParameters: (),
}

/// One part of what each candidate is timed on.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
struct FinalParameters {
    /// Sizes, each as `Exact`, `Range` or `MinStride`.
    ProblemSizes: Option<Vec<Anything>>,
    /// Types of the bias.
    BiasTypeArgs: Option<Vec<DataTypeCode>>,
    /// Types of the gate.
    GateTypeArgs: Anything,
    /// Activations, each as a list that holds its `Enum`.
    ActivationArgs: Anything,
    /// Dimensions along which the bias and the vector of alphas run.
    FactorDimArgs: Option<Vec<i64>>,
    /// Whether the instruction cache is flushed between launches.
    ICacheFlush: Anything,
}
