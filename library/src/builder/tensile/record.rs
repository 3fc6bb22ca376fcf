//! What a build keeps of each solution until the libraries are written.

use gemmsmith_schema::Record;
use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::{self, Map, Number, Predicate, SizeMapping};
use gemmsmith_schema::yaml::{Error, Node};

use super::super::table::number;
use super::derive::Solution;
use super::naming::{NameParts, Variation};
use super::predicates;
use super::values::Parameter;
use crate::logic::TensileProblem;

/// The parts of a solution that are its own, not its file's or the build's.
pub(super) struct Compiled {
    name: NameParts,
    assertions: Vec<Predicate>,
    limits: Vec<Predicate>,
    size_mapping: SizeMapping,
    debug_kernel: bool,
    ideals: Map<f64>,
    linear_model: Map<Number>,
    pub written_index: Option<i32>,
    /// Where it starts in its file, in bytes.
    pub offset: u32,
}

impl Compiled {
    pub fn new<'d>(
        mut solution: Solution<'d, '_>,
        own: &Record<'d, S>,
        isa: &str,
        variation: &mut Variation,
    ) -> Result<Self, Error> {
        let index = own.get(S::SolutionIndex)?;
        let ideals = numbers_by_name(own.get(S::Ideals)?)?.into_iter();
        Ok(Self {
            assertions: predicates::assertions(&solution, own)?,
            limits: predicates::limits(&solution, own)?,
            size_mapping: size_mapping(&solution, own)?,
            debug_kernel: own.get(S::DebugKernel)?.unwrap_or(false),
            ideals: Map(ideals.map(|(k, speed)| (k, speed.to_f64())).collect()),
            linear_model: Map(numbers_by_name(own.get(S::LinearModel)?)?),
            written_index: index
                .map(|index| fit(own, S::SolutionIndex, index))
                .transpose()?,
            offset: own.map().span().start() as u32,
            name: {
                solution.settle_for_name(own)?;
                NameParts::new(solution, isa, variation)
            },
        })
    }
}

/// `value`, which comes from `key`, as the library holds it.
pub(super) fn fit<N: TryFrom<i64>>(
    own: &Record<'_, S>,
    key: impl Parameter,
    value: i64,
) -> Result<N, Error> {
    N::try_from(value).map_err(|_| out_of_range(own, key))
}

pub(super) fn out_of_range(own: &Record<'_, S>, key: impl Parameter) -> Error {
    let place = own.node_at(key.position()).unwrap_or(own.map());
    place.error(format!("`{}` is out of range", key.name()))
}

fn numbers_by_name(map: Option<Node<'_>>) -> Result<Vec<(String, Number)>, Error> {
    let Some(map) = map else {
        return Ok(Vec::new());
    };
    let entry = |(key, value): (Node<'_>, Node<'_>)| Some((key.text()?.to_owned(), number(value)?));
    let entries = map
        .entries()
        .and_then(|entries| entries.map(entry).collect());
    entries.ok_or_else(|| map.error("this must be a mapping of numbers"))
}

fn size_mapping(solution: &Solution<'_, '_>, own: &Record<'_, S>) -> Result<SizeMapping, Error> {
    let values = &solution.values;
    // Every parameter fits 32 bits.
    let int = |key: usize| values.int(key) as i32;
    let size = |key: usize| fit::<u64>(own, key, values.int(key));
    let sizes = |key: usize| {
        let items = values.list(key).iter();
        items
            .map(|&item| fit(own, key, item))
            .collect::<Result<_, _>>()
    };
    let [height, width] = solution.tile.whole.map(i64::unsigned_abs);
    let preloads = S::PreloadKernelArguments;
    if !matches!(values.int(preloads), 0 | 1) {
        return Err(out_of_range(own, preloads));
    }
    Ok(SizeMapping {
        work_group: sizes(S::WorkGroup.index())?,
        macro_tile: vec![height, width, 1],
        thread_tile: sizes(S::ThreadTile.index())?,
        depth_u: size(S::DepthU.index())?,
        stagger_u: size(S::StaggerU.index())?,
        global_split_u: size(S::GlobalSplitU.index())?.cast_signed(),
        stagger_stride_shift: fit(own, S::_staggerStrideShift, solution.stagger_shift)?,
        work_group_mapping: int(S::WorkGroupMapping.index()),
        pack_summation_dims: Some(int(S::PackSummationDims.index())),
        pack_batch_dims: Some(size(S::PackBatchDims.index())?),
        magic_div_alg: Some(int(S::MagicDivAlg.index())),
        stream_k: Some(int(S::StreamK.index())),
        stream_k_atomic: Some(int(S::StreamKAtomic.index())),
        persistent_kernel: Some(int(S::PersistentKernel.index())),
        persistent_kernel_along_batch: Some(values.is(S::PersistentKernelAlongBatch)),
        source_kernel: solution.is_source(),
        global_accumulation: solution.accumulation.buffer,
        workspace_size_per_elem_c: solution.accumulation.bytes.unsigned_abs(),
        preload_kernargs: Some(int(preloads.index())),
        ..SizeMapping::default()
    })
}

/// Makes the records of one file's solutions.
pub(super) struct Records<'b> {
    variation: &'b Variation,
    problem_name: String,
    shared: Vec<Predicate>,
    record: wire::Solution,
}

impl<'b> Records<'b> {
    pub fn new(problem: &TensileProblem, variation: &'b Variation) -> Self {
        let [a_type, b_type] = problem.data.operands();
        let problem_type = wire::ProblemType {
            operation_identifier: problem.indices.operation(),
            a_type,
            b_type,
            c_type: problem.dest,
            d_type: problem.dest,
            use_beta: problem.use_beta,
            high_precision_accumulate: problem.high_precision,
            use_initial_strides_ab: Some(problem.initial_strides_ab),
            use_initial_strides_cd: Some(problem.initial_strides_cd),
            strided_batched: Some(problem.strided_batched),
            f32_xdl_math_op: Some(problem.math_op),
            stochastic_rounding: Some(problem.stochastic_rounding),
            ..wire::ProblemType::default()
        };
        Self {
            variation,
            problem_name: problem.name(),
            shared: predicates::of_file(problem),
            record: wire::Solution {
                problem_type,
                hardware_predicate: Predicate::TruePred,
                ..wire::Solution::default()
            },
        }
    }

    pub fn of(&mut self, solution: &Compiled, index: i32) -> &wire::Solution {
        let record = &mut self.record;
        record.name = self.variation.name(&solution.name, &self.problem_name);
        record.problem_predicate = Predicate::And {
            value: [&solution.assertions[..], &self.shared, &solution.limits].concat(),
        };
        record.task_predicate = Some(match solution.size_mapping.workspace_size_per_elem_c {
            0 => Predicate::TruePred,
            _ => Predicate::WorkspaceCheck {
                index: None,
                value: None,
            },
        });
        record.size_mapping.clone_from(&solution.size_mapping);
        record.debug_kernel = solution.debug_kernel;
        record.library_logic_index = Some(solution.written_index.unwrap_or(-1));
        record.index = index;
        record.ideals = Some(solution.ideals.clone());
        record.linear_model = Some(solution.linear_model.clone());
        record
    }
}
