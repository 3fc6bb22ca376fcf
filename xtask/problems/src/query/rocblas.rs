//! A problem as rocBLAS's `ConstructTensileProblem` puts it to its library.

use anyhow::{bail, ensure};
use gemmsmith_library::Format;
use gemmsmith_library::select::{Factor, Metric, Query};
use gemmsmith_schema::wire::{Activation, DataType};

use crate::rocblas::{FP16_ALT_IMPL, FP16_ALT_IMPL_RNZ, STOCHASTIC_ROUNDING, USE_CU_EFFICIENCY};
use crate::{Compute, Features, Problem, ProblemFlags, type_name};

pub(super) fn query(problem: &Problem, runtime: Format) -> anyhow::Result<Query> {
    let is_plain = problem.bias.is_none()
        && problem.activation == Activation::None
        && problem.features == Features::of(&ProblemFlags::default());
    ensure!(
        is_plain,
        "rocBLAS has no epilogues, scales, groups or swizzled inputs"
    );

    let mut query = problem.plain_query(runtime, sums(problem)?);
    if problem.compute == Compute::Fast(DataType::XFloat32) {
        query.math_op = DataType::XFloat32;
    }
    query.batch_of_pointers = problem.batch_of_pointers;
    query.beta = Factor::of(problem.beta, problem.beta_imaginary);
    query.alpha = match problem.k {
        0 => Factor::Zero,
        _ => Factor::of(problem.alpha, problem.alpha_imaginary),
    };

    let options = problem.rocblas;
    let asks = |flag: u32| options.flags & flag != 0;
    query.in_place = options.in_place && problem.c == problem.d;
    query.is_typed_routine = options.is_typed_routine;
    query.deterministic = !options.atomics;
    query.fp16_alt = asks(FP16_ALT_IMPL);
    query.fp16_alt_rounds = asks(FP16_ALT_IMPL_RNZ);
    query.stochastic_rounding = asks(STOCHASTIC_ROUNDING) && problem.d.data_type.is_narrow_float();
    if asks(USE_CU_EFFICIENCY) {
        query.metric = Metric::ComputeUnit;
    }
    Ok(query)
}

/// The library only hears whether sums are wider than the inputs, so rocBLAS checks their type itself.
fn sums(problem: &Problem) -> anyhow::Result<DataType> {
    let converts = problem.converted_a.or(problem.converted_b).is_some();
    let sums = match problem.compute {
        Compute::Sums(sums) if !converts => sums,
        Compute::Half if !converts => DataType::Half,
        Compute::Fast(DataType::XFloat32) if !converts => DataType::Float,
        _ => bail!("rocBLAS does not convert inputs before it multiplies them"),
    };
    let input = problem.a.data_type;
    ensure!(
        Compute::usual(input) == Compute::Sums(sums) || [input, sums] == [DataType::Half; 2],
        "rocBLAS does not sum {} in {}",
        type_name(input),
        type_name(sums)
    );
    Ok(sums)
}
