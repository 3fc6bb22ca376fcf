//! The conditions that follow from a problem type.

use gemmsmith_schema::wire::{Activation, DataType, Predicate};

use crate::logic::features::Features;
use crate::logic::problem::Problem;

/// The predicates that tell problem types apart in the tree.
pub(in crate::builder) fn of_type(problem: &Problem) -> Vec<Predicate> {
    use Predicate as P;
    let features = &problem.features;
    let mut types = [problem.input_types(), [problem.dest; 2]].concat();
    types.extend(if problem.types_each_factor() {
        &problem.factors[..]
    } else {
        std::slice::from_ref(&problem.data)
    });
    let mut all = vec![
        P::TypesEqual { value: types },
        P::HighPrecisionAccumulate {
            value: problem.high_precision,
        },
        P::Activation {
            value: problem.activation,
        },
        P::ActivationComputeType {
            value: problem.activation_compute,
        },
        P::ActivationNoGuard {
            value: problem.activation_no_guard,
        },
        P::UseGradient {
            value: problem.gradient,
        },
        P::UseBias {
            value: problem.use_bias,
        },
        P::UseE {
            value: problem.use_e,
        },
        P::UseGateResidual {
            value: features.gated,
        },
        P::DataTypeE { value: problem.aux },
    ];
    all.push(P::StridedBatched {
        value: problem.strided_batched,
    });
    all.push(P::GroupedGemm {
        value: problem.grouped,
    });
    all.push(P::UseScaleAB {
        value: problem.scale_ab.clone(),
    });
    if let Some(int4) = &features.int4 {
        let encoding = if int4.unsigned {
            "UnsignedBias8"
        } else {
            "Signed"
        };
        all.push(super::any(
            int4.groups
                .iter()
                .map(|&value| P::ScaleBlockSizeA { value })
                .collect(),
        ));
        all.push(P::ScaleZeroPointA {
            value: int4.zero_point,
        });
        all.push(P::Int4EncodingA {
            value: encoding.into(),
        });
    }
    all.push(P::UseScaleCD {
        value: problem.scale_cd,
    });
    all.push(P::UseScaleAlphaVec {
        value: problem.scale_alpha_vec,
    });
    all.push(P::Sparse {
        value: problem.sparse,
    });
    all.push(P::F32XdlMathOp {
        value: problem.math_op,
    });
    all.push(P::SupportDeviceUserArguments {
        value: problem.user_arguments,
    });
    all.extend(of_features(features));
    all.retain(|predicate| problem.runtime.knows(predicate.formats()));
    all
}

fn of_features(features: &Features) -> Vec<Predicate> {
    use Predicate as P;
    let ([block_a, block_b], [type_a, type_b]) = (features.scale_blocks, features.scale_types);
    let mut all = vec![
        P::SwizzleTensorA {
            value: features.swizzled[0],
        },
        P::SwizzleTensorB {
            value: features.swizzled[1],
        },
    ];
    // Only where it is true: a loader that lacks this predicate refuses the whole file.
    if features.fused_exchange {
        all.push(P::FusedGemmA2A { value: true });
        all.push(P::BatchSizeEqual { index: 0, value: 1 });
    }
    all.push(P::MXBlockA { value: block_a });
    all.extend((block_a != 0).then_some(P::DataTypeMXSA { value: type_a }));
    all.push(P::MXBlockB { value: block_b });
    all.extend((block_b != 0).then_some(P::DataTypeMXSB { value: type_b }));
    all
}

/// The predicates that all solutions of a file share.
pub(in crate::builder) fn of_file(problem: &Problem) -> Vec<Predicate> {
    let mut predicates = vec![Predicate::OperationIdentifierEqual {
        value: problem.operation(),
    }];
    predicates.extend((!problem.use_beta).then_some(Predicate::BetaZero));
    predicates.push(Predicate::BiasDataTypeWhiteList {
        value: problem.bias_types.clone(),
    });
    predicates.push(Predicate::GateResidualDataTypeWhiteList {
        value: problem.features.gate_types.clone(),
    });
    predicates.push(Predicate::BiasSrcWhiteList {
        value: problem.bias_sources(),
    });
    predicates.push(Predicate::AmaxDCheck {
        value: problem.amax_d,
    });
    if problem.activation != Activation::None {
        predicates.push(Predicate::ActivationEnumWhiteList {
            value: activations(problem),
        });
    }
    predicates.retain(|predicate| problem.runtime.knows(predicate.formats()));
    predicates.extend(of_type(problem));
    predicates
}

fn activations(problem: &Problem) -> Vec<Activation> {
    use Activation as A;
    let mut activations = match (problem.gradient, problem.activation_compute) {
        (true, DataType::Float) => vec![A::Dgelu, A::Drelu],
        (false, DataType::Float | DataType::Half) => vec![
            A::None,
            A::Abs,
            A::Clippedrelu,
            A::Gelu,
            A::Leakyrelu,
            A::Relu,
            A::Sigmoid,
            A::Tanh,
            A::Geluscaling,
            A::Silu,
            A::Swish,
            A::Clamp,
        ],
        (false, DataType::Double | DataType::Int32) => {
            vec![
                A::None,
                A::Abs,
                A::Clippedrelu,
                A::Leakyrelu,
                A::Relu,
                A::Clamp,
            ]
        }
        (false, DataType::BFloat16) => vec![A::None, A::Abs],
        (false, DataType::Int8) => vec![A::None],
        _ => Vec::new(),
    };
    let runtime = problem.runtime;
    activations.retain(|activation| {
        let is_offered = runtime.offered_activations.contains(&activation.name());
        runtime.knows(activation.formats()) && (is_offered || problem.activation == A::All)
    });
    activations
}
