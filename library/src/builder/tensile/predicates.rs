//! What a kernel asks of a problem.

use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::{DataType, LoadExtent, Number, OneOrList, Predicate};
use gemmsmith_schema::yaml::Error;
use gemmsmith_schema::{Keys, Record};

use super::super::predicates::all;
use super::derive::{A, B, FREE_MULTIPLE, LOAD_WIDTH, Solution};
use super::record::{fit, out_of_range};
use super::values::{Parameter, Value};
use crate::logic::TensileProblem;

type AtIndex = fn(u64, u64) -> Predicate;

/// The assertions that map the index of a stride or of a size to a value, in a library's order.
#[rustfmt::skip]
const BY_INDEX: [(usize, AtIndex); 8] = [
    (S::AssertStrideAEqual.index(), |index, value| Predicate::StrideAEqual { index, value }),
    (S::AssertStrideBEqual.index(), |index, value| Predicate::StrideBEqual { index, value }),
    (S::AssertStrideCEqual.index(), |index, value| Predicate::StrideCEqual { index, value }),
    (S::AssertStrideDEqual.index(), |index, value| Predicate::StrideDEqual { index, value }),
    (S::AssertSizeEqual.index(), |index, value| Predicate::SizeEqual { index, value }),
    (S::AssertSizeGreaterThan.index(), |index, value| Predicate::SizeGreaterThan { index, value }),
    (S::AssertSizeMultiple.index(), |index, value| Predicate::SizeMultiple { index, value }),
    (S::AssertSizeLessThan.index(), |index, value| Predicate::SizeLessThan { index, value }),
];

/// Those of a row of the tree, which every solution repeats.
pub(super) fn of_type(problem: &TensileProblem) -> Vec<Predicate> {
    let [a, b] = problem.data.operands();
    vec![
        Predicate::TypesEqual {
            value: vec![a, b, problem.dest, problem.dest],
        },
        Predicate::HighPrecisionAccumulate {
            value: problem.high_precision,
        },
        Predicate::F32XdlMathOp {
            value: problem.math_op,
        },
        Predicate::StochasticRounding {
            value: problem.stochastic_rounding,
        },
    ]
}

/// Those that all solutions of a file have, between their assertions and their limits.
pub(super) fn of_file(problem: &TensileProblem) -> Vec<Predicate> {
    let mut predicates = vec![Predicate::OperationIdentifierEqual {
        value: problem.indices.operation(),
    }];
    predicates.extend((!problem.use_beta).then_some(Predicate::BetaZero));
    predicates.push(Predicate::StridedBatched {
        value: problem.strided_batched,
    });
    predicates.extend(of_type(problem));
    predicates
}

pub(super) fn assertions(
    solution: &Solution<'_, '_>,
    own: &Record<'_, S>,
) -> Result<Vec<Predicate>, Error> {
    refuse_unknown_assertions(own)?;
    let (values, mut predicates) = (&solution.values, Vec::new());
    let multiple = |key: usize| match values.int(key) {
        ..=0 => Err(out_of_range(own, key)),
        1 => Ok(None),
        value => Ok(Some(value.unsigned_abs())),
    };
    let of_k = multiple(S::AssertSummationElementMultiple.index())?;
    let (of_m, of_n) = (multiple(FREE_MULTIPLE[A])?, multiple(FREE_MULTIPLE[B])?);
    predicates.extend(of_k.map(|value| Predicate::BoundSizeMultiple { index: -1, value }));
    predicates.extend(of_m.map(|value| Predicate::Free0SizeMultiple { index: 0, value }));
    predicates.extend(of_n.map(|value| Predicate::Free1SizeMultiple { index: 0, value }));
    for (key, predicate) in BY_INDEX {
        let asserted = values.entries(key).iter().filter(|(_, value)| *value != -1);
        let each = asserted.map(|&(index, value)| {
            let [index, value] = [fit::<u32>(own, key, index)?, fit(own, key, value)?];
            Ok(predicate(index.into(), value.into()))
        });
        let each: Vec<_> = each.collect::<Result<_, Error>>()?;
        predicates.extend((!each.is_empty()).then(|| all(each)));
    }
    let intensity = |key| match *values.value(key) {
        Value::Int(int @ 1..) => Some(Number::Int(int)),
        Value::Float(float) if float > 0.0 => Some(Number::Float(float)),
        _ => None,
    };
    let factor = |key| values.is(key).then(|| values.int(key).to_string());
    let others = [
        intensity(S::AssertAIGreaterThanEqual).map(|value| Predicate::AIGreaterThanEqual { value }),
        intensity(S::AssertAILessThanEqual).map(|value| Predicate::AILessThanEqual { value }),
        factor(S::AssertAlphaValue).map(|value| Predicate::AlphaValue { value }),
        factor(S::AssertBetaValue).map(|value| Predicate::BetaValue { value }),
        values.is(S::AssertCEqualsD).then_some(Predicate::CEqualsD),
        values.is(S::Fp16AltImpl).then_some(Predicate::Fp16AltImpl),
        values
            .is(S::Fp16AltImplRound)
            .then_some(Predicate::Fp16AltImplRound),
    ];
    predicates.extend(others.into_iter().flatten());
    predicates.shrink_to_fit();
    Ok(predicates)
}

/// Dropping an assertion would offer the kernel problems that it gets wrong.
fn refuse_unknown_assertions(own: &Record<'_, S>) -> Result<(), Error> {
    let fields = S::scope().fields.iter().enumerate();
    let retired = fields
        .filter(|(_, field)| field.derived)
        .filter_map(|(position, field)| Some((field.name, own.node_at(position)?)));
    let unknown = own.unknown().iter();
    let unknown = unknown.filter_map(|&(key, value)| Some((key.text()?, value)));
    for (name, value) in retired.chain(unknown) {
        let asserts = match name.ends_with("Multiple") {
            true => value.scalar().and_then(|value| value.to_int()) != Some(1),
            false => name.starts_with("Assert"),
        };
        if asserts {
            return Err(value.error(format!("Tensile has no assertion `{name}`")));
        }
    }
    Ok(())
}

/// What follows from how the kernel works.
pub(super) fn limits(
    solution: &Solution<'_, '_>,
    own: &Record<'_, S>,
) -> Result<Vec<Predicate>, Error> {
    let (values, mut predicates) = (&solution.values, Vec::new());
    let size = |key: usize, value: i64| fit::<u32>(own, key, value).map(u64::from);
    // A load at the edge is moved back into the matrix, which must be as long as one.
    let load = |input: usize| {
        let width = values.int(LOAD_WIDTH[input]).max(0).unsigned_abs();
        if solution.is_tiled[input] { width } else { 0 }
    };
    if solution.problem.data != DataType::Int8x4 {
        let [m, n] = [A, B].map(|input| load(input).max(1));
        predicates.push(Predicate::LeadingFree0SizesGreaterOrEqual { value: m });
        predicates.push(Predicate::LeadingFree1SizesGreaterOrEqual { value: n });
    }
    predicates.extend(solution.packs_indices[0].then_some(Predicate::CDStridesEqual));
    predicates.push(Predicate::KernelLanguageCompatible {
        value: values.text(S::KernelLanguage).to_owned(),
    });
    let (parts, streams) = (values.int(S::GlobalSplitU), values.int(S::StreamK));
    let uses_atomics = [
        parts > 1 && !solution.accumulation.is_separate(),
        streams > 0 && values.int(S::StreamKAtomic) == 1,
    ];
    let atomics = uses_atomics.into_iter().filter(|&holds| holds);
    predicates.extend(atomics.map(|_| Predicate::DeterministicMode { value: false }));
    predicates.extend(
        values
            .is(S::PersistentKernel)
            .then_some(Predicate::PersistentKernelCheck),
    );
    predicates.push(Predicate::ArithmeticUnitCompatible {
        value: if solution.uses_matrix { "MFMA" } else { "VALU" }.to_owned(),
    });
    if values.int(S::BufferLoad) == 1 {
        let shift = |input: usize| {
            let is_whole = values.int(FREE_MULTIPLE[input]).unsigned_abs() >= load(input);
            if is_whole { 0 } else { load(input) }
        };
        let columns = |input: usize| match solution.is_tiled[input] {
            true => size(S::DepthU.position(), values.int(S::DepthU)),
            false => Ok(solution.tile.whole[input].unsigned_abs()),
        };
        let value = LoadExtent {
            shift_ptr_elem_a: shift(A),
            shift_ptr_elem_b: shift(B),
            d_uor_mt0: columns(A)?,
            d_uor_mt1: columns(B)?,
        };
        predicates.push(Predicate::BufferLoadOffsetLimitCheck { value });
    }
    if values.int(S::BufferStore) == 1 {
        let (key, width) = (S::AssertSizeLessThan.position(), solution.tile.whole[1]);
        let columns = values
            .entry(key, 1)
            .map_or(width, |bound| width.min(bound - 1));
        let value = size(key, columns)?;
        predicates.push(Predicate::BufferStoreOffsetLimitCheck { value });
    }
    if solution.accumulation.is_stated && streams == 0 {
        let least = size(S::MinKForGSU.position(), values.int(S::MinKForGSU) * parts)?;
        let value = OneOrList::One(least);
        predicates.push(Predicate::GlobalSplitUCheckMinK { value });
    }
    predicates.shrink_to_fit();
    Ok(predicates)
}
