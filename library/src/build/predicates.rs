//! The conditions under which a solution may run, in upstream's order.

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::{Activation, DataType, LoadExtent, Number, Predicate};
use gemmsmith_schema::yaml::{Error, Scalar};
use gemmsmith_schema::{Key, Keys};

use super::problem::Problem;
use super::resolve::{Accumulation, Resolved};

/// The least K that each part of a split gets.
const MIN_K_PER_SPLIT: i32 = 32;

pub(super) fn hardware(architecture: &str, compute_units: Option<i32>) -> Predicate {
    let processor = Predicate::Processor {
        value: architecture.to_owned(),
    };
    let gpu = match compute_units {
        Some(value) => Predicate::And {
            value: vec![processor, Predicate::CUCount { value }],
        },
        None => processor,
    };
    Predicate::AMDGPU {
        value: Box::new(gpu),
    }
}

/// The predicates that tell problem types apart in the tree.
pub(super) fn of_type(problem: &Problem) -> Vec<Predicate> {
    let [a, b] = problem.input_types();
    vec![
        Predicate::TypesEqual {
            value: [a, b, problem.dest, problem.dest, problem.data],
        },
        Predicate::HighPrecisionAccumulate {
            value: problem.high_precision,
        },
        Predicate::Activation {
            value: problem.activation,
        },
        Predicate::ActivationComputeType {
            value: problem.activation_compute,
        },
        Predicate::ActivationNoGuard {
            value: problem.activation_no_guard,
        },
        Predicate::UseGradient {
            value: problem.gradient,
        },
        Predicate::UseBias {
            value: problem.use_bias,
        },
        Predicate::UseE {
            value: problem.use_e,
        },
        Predicate::StridedBatched {
            value: problem.strided_batched,
        },
        Predicate::GroupedGemm {
            value: problem.grouped,
        },
        Predicate::UseScaleAB {
            value: problem.scale_ab.clone(),
        },
        Predicate::UseScaleCD {
            value: problem.scale_cd,
        },
        Predicate::UseScaleAlphaVec {
            value: problem.scale_alpha_vec,
        },
        Predicate::Sparse {
            value: problem.sparse,
        },
        Predicate::F32XdlMathOp {
            value: problem.math_op,
        },
        Predicate::SupportDeviceUserArguments {
            value: problem.user_arguments,
        },
    ]
}

/// The predicates that all solutions of a file share.
pub(super) fn of_file(problem: &Problem) -> Vec<Predicate> {
    let mut predicates = vec![Predicate::OperationIdentifierEqual {
        value: problem.operation(),
    }];
    predicates.extend((!problem.use_beta).then_some(Predicate::BetaZero));
    predicates.push(Predicate::BiasDataTypeWhiteList {
        value: problem.bias_types.clone(),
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
    predicates.extend(of_type(problem));
    predicates
}

fn activations(problem: &Problem) -> Vec<Activation> {
    use Activation::{
        Abs, Clippedrelu, Dgelu, Gelu, Geluscaling, Leakyrelu, Relu, Sigmoid, Silu, Tanh,
    };
    const NONE: Activation = Activation::None;
    let mut activations = match (problem.gradient, problem.activation_compute) {
        (true, DataType::Float) => vec![Dgelu],
        (false, DataType::Float | DataType::Half) => {
            vec![
                NONE,
                Abs,
                Clippedrelu,
                Gelu,
                Leakyrelu,
                Relu,
                Sigmoid,
                Tanh,
                Geluscaling,
                Silu,
            ]
        }
        (false, DataType::Double | DataType::Int32) => {
            vec![NONE, Abs, Clippedrelu, Leakyrelu, Relu]
        }
        (false, DataType::BFloat16) => vec![NONE, Abs],
        (false, DataType::Int8) => vec![NONE],
        _ => Vec::new(),
    };
    if problem.activation == Activation::HipblasltAll {
        activations.retain(|activation| [NONE, Gelu, Relu, Dgelu].contains(activation));
    }
    activations
}

/// A solution's predicates that come before those of its file.
pub(super) fn assertions(
    solution: &Resolved<'_, '_, '_>,
    workspace: [u64; 2],
) -> Result<Vec<Predicate>, Error> {
    refuse_unknown_assertions(solution)?;
    let mut predicates = Vec::new();
    let multiple = |key| match solution.number::<u64>(key)? {
        0 => Err(solution.parameters.error(key, "must be positive")),
        value => Ok((value != 1).then_some(value)),
    };
    predicates.extend(
        multiple(Solution::AssertSummationElementMultiple)?
            .map(|value| Predicate::BoundSizeMultiple { index: -1, value }),
    );
    predicates.extend(
        multiple(Solution::AssertFree0ElementMultiple)?
            .map(|value| Predicate::Free0SizeMultiple { index: 0, value }),
    );
    predicates.extend(
        multiple(Solution::AssertFree1ElementMultiple)?
            .map(|value| Predicate::Free1SizeMultiple { index: 0, value }),
    );
    predicates.extend(
        intensity(solution, Solution::AssertAIGreaterThanEqual)?
            .map(|value| Predicate::AIGreaterThanEqual { value }),
    );
    predicates.extend(
        intensity(solution, Solution::AssertAILessThanEqual)?
            .map(|value| Predicate::AILessThanEqual { value }),
    );
    let buffers = if solution.algorithm == Accumulation::SingleBuffer {
        1
    } else {
        solution.number(Solution::GlobalSplitU)?
    };
    predicates.push(Predicate::WorkspaceCheck {
        index: 0,
        value: [workspace[0] as i32, workspace[1] as i32, buffers],
    });
    predicates.shrink_to_fit();
    Ok(predicates)
}

fn intensity(
    solution: &Resolved<'_, '_, '_>,
    key: Key<Solution, f64>,
) -> Result<Option<Number>, Error> {
    let value = solution.parameters.require(key)?;
    let written = solution
        .parameters
        .node_at(key.index())
        .and_then(|node| node.scalar());
    Ok(
        (value > 0.0).then_some(if let Some(Scalar::Int(int)) = written {
            Number::Int(int)
        } else {
            Number::Float(value)
        }),
    )
}

/// Dropping an assertion would offer the kernel problems that it gets wrong.
fn refuse_unknown_assertions(solution: &Resolved<'_, '_, '_>) -> Result<(), Error> {
    let refusal = |name: &str| format!("the 2024-10 runtime cannot check `{name}`");
    let parameters = solution.parameters;
    let assertions = Solution::scope()
        .fields
        .iter()
        .enumerate()
        .skip_while(|(_, field)| field.name < "Assert");
    for (index, field) in assertions.take_while(|(_, field)| field.name.starts_with("Assert")) {
        let is_empty = |node: gemmsmith_schema::yaml::Node<'_>| {
            node.entries()
                .is_some_and(|mut entries| entries.next().is_none())
        };
        if field.default_2024_10.is_none()
            && parameters
                .node_at(index)
                .is_some_and(|node| !is_empty(node))
        {
            return Err(parameters.error_at(index, refusal(field.name)));
        }
    }
    let mut unknown = parameters
        .records()
        .flat_map(|record| record.unknown())
        .filter_map(|(key, _)| key.text());
    unknown
        .find(|name| name.starts_with("Assert"))
        .map_or(Ok(()), |name| Err(parameters.solution.error(refusal(name))))
}

/// A solution's predicates that come after those of its file.
pub(super) fn limits(
    solution: &Resolved<'_, '_, '_>,
    problem: &Problem,
) -> Result<Vec<Predicate>, Error> {
    let parameters = solution.parameters;
    let mut predicates = Vec::new();
    if parameters.get(Solution::BatchSizeEqual)?.is_some() {
        predicates.push(Predicate::BatchSizeEqual {
            index: 0,
            value: parameters.number(Solution::BatchSizeEqual)?,
        });
    }
    if solution.accumulation == Some(Accumulation::SingleKernel)
        || parameters
            .node_at(Solution::SynchronizerSizeCheck.index())
            .is_some()
    {
        predicates.push(synchronizer(solution)?);
    }
    let [tile_m, tile_n] = solution.geometry.macro_tile.map(i64::unsigned_abs);
    let a = Reads::new(
        solution,
        !problem.trans_a,
        Solution::GlobalReadVectorWidthA,
        Solution::AssertFree0ElementMultiple,
        tile_m,
    )?;
    let b = Reads::new(
        solution,
        problem.trans_b,
        Solution::GlobalReadVectorWidthB,
        Solution::AssertFree1ElementMultiple,
        tile_n,
    )?;
    if problem.inputs[0] != DataType::Int8x4 {
        predicates.push(Predicate::LeadingFree0SizesGreaterOrEqual {
            value: a.least_size,
        });
        predicates.push(Predicate::LeadingFree1SizesGreaterOrEqual {
            value: b.least_size,
        });
    }
    predicates.push(Predicate::KernelLanguageCompatible {
        value: kernel_language(solution)?.to_owned(),
    });
    let (split, stream_k) = (
        solution.number(Solution::GlobalSplitU)?,
        solution.int(Solution::StreamK)?,
    );
    let splits_unordered = split > 1 && solution.accumulation != Some(Accumulation::MultipleBuffer);
    if splits_unordered || (stream_k > 0 && solution.int(Solution::StreamKAtomic)? == 1) {
        predicates.push(Predicate::DeterministicMode { value: false });
    }
    if solution.flag(Solution::BufferLoad)? {
        let value = LoadExtent {
            shift_ptr_elem_b: b.overhang,
            shift_ptr_elem_a: a.overhang,
            d_uor_mt1: b.columns,
            d_uor_mt0: a.columns,
        };
        predicates.push(Predicate::BufferLoadOffsetLimitCheck { value });
        predicates.push(Predicate::BufferLoadOffsetLimitCheckBeta { value: tile_n });
    }
    if solution.flag(Solution::BufferStore)? {
        predicates.push(Predicate::BufferStoreOffsetLimitCheck { value: tile_n });
    }
    if solution.accumulation.is_some() && stream_k == 0 {
        predicates.push(Predicate::GlobalSplitUCheckMinK {
            value: [MIN_K_PER_SPLIT, split],
        });
    }
    let value = [
        solution.number(Solution::WorkGroupMappingXCC)?,
        solution.number(Solution::WorkGroupMappingXCCGroup)?,
    ];
    predicates.push(Predicate::WorkgroupMappingXCCCheck { value });
    predicates.shrink_to_fit();
    Ok(predicates)
}

pub(super) fn kernel_language<'d>(solution: &Resolved<'_, '_, 'd>) -> Result<&'d str, Error> {
    match solution.parameters.require(Solution::KernelLanguage)? {
        _ if solution.parameters.custom.is_some() => Ok("Assembly"),
        language @ ("Assembly" | "Source") => Ok(language),
        _ => Err(solution
            .parameters
            .error(Solution::KernelLanguage, "must be Assembly or Source")),
    }
}

fn synchronizer(solution: &Resolved<'_, '_, '_>) -> Result<Predicate, Error> {
    let (parameters, geometry) = (solution.parameters, &solution.geometry);
    let matrix = geometry.matrix.ok_or_else(|| {
        parameters.error(
            Solution::GlobalSplitUAlgorithm,
            "needs a matrix instruction",
        )
    })?;
    let [tile_m, tile_n] = geometry.macro_tile;
    let batches = (tile_m * tile_n / geometry.threads)
        .checked_div(solution.int(Solution::NumElementsPerBatchStore)?);
    let batches = parameters.fit(Solution::NumElementsPerBatchStore, batches.unwrap_or(1))?;
    let wave_tiles = matrix.wave_tile[0] * matrix.wave_tile[1];
    let value = [
        tile_m as i32,
        tile_n as i32,
        wave_tiles as i32,
        batches,
        geometry.threads as i32,
    ];
    Ok(Predicate::SynchronizerSizeCheck { index: 0, value })
}

/// How one input is read.
struct Reads {
    least_size: u64,
    overhang: u64,
    columns: u64,
}

impl Reads {
    fn new(
        solution: &Resolved<'_, '_, '_>,
        free_is_contiguous: bool,
        width: Key<Solution, i64>,
        multiple: Key<Solution, i64>,
        tile: u64,
    ) -> Result<Self, Error> {
        if !free_is_contiguous {
            return Ok(Self {
                least_size: 1,
                overhang: 0,
                columns: tile,
            });
        }
        let width = solution.number(width)?;
        let overhang = if solution.number::<u64>(multiple)? < width {
            width
        } else {
            0
        };
        Ok(Self {
            least_size: width,
            overhang,
            columns: solution.number(Solution::DepthU)?,
        })
    }
}
