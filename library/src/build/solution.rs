//! What a build keeps of each solution until the libraries are written.

use gemmsmith_schema::keys::{InternalSupportParams as Support, Solution};
use gemmsmith_schema::wire::{InternalArgsSupport, Predicate, SizeMapping};
use gemmsmith_schema::yaml::Error;

use super::naming::NameParts;
use super::parameters::Parameters;
use super::predicates;
use super::resolve::{Accumulation, Context, Resolved};

/// Partial results that the split-K reduction reads at once.
const REDUCTION_PREFETCH: u64 = 16;

/// The parts of a solution that are its own, not its file's or the build's.
pub(super) struct Compiled {
    pub name: NameParts,
    pub assertions: Vec<Predicate>,
    pub limits: Vec<Predicate>,
    pub size_mapping: SizeMapping,
    pub support: InternalArgsSupport,
    pub debug_kernel: bool,
    pub written_index: Option<i32>,
}

impl Compiled {
    pub fn new(
        parameters: &Parameters<'_, '_>,
        custom_name: &str,
        context: &Context<'_>,
    ) -> Result<Self, Error> {
        let resolved = Resolved::new(parameters, context)?;
        let problem = context.problem;
        let per_element = problem.compute.bytes();
        let workspace = [
            per_element,
            if problem.use_bias != 0 && problem.gradient {
                per_element
            } else {
                0
            },
        ];
        let has_index = parameters
            .node_at(Solution::SolutionIndex.index())
            .is_some();
        Ok(Self {
            name: NameParts::new(&resolved, custom_name, context.architecture)?,
            assertions: predicates::assertions(&resolved, workspace)?,
            limits: predicates::limits(&resolved, problem)?,
            size_mapping: size_mapping(&resolved, custom_name, workspace)?,
            support: parameters.with_support(|support| {
                Ok(InternalArgsSupport {
                    version: support.number(Support::KernArgsVersion)?,
                    gsu: support.require(Support::SupportUserGSU)?,
                    wgm: support.require(Support::SupportCustomWGM)?,
                    stagger_u: support.require(Support::SupportCustomStaggerU)?,
                    use_universal_args: support.require(Support::UseUniversalArgs)?,
                })
            })?,
            debug_kernel: parameters.get(Solution::DebugKernel)?.unwrap_or(false),
            written_index: has_index
                .then(|| parameters.number(Solution::SolutionIndex))
                .transpose()?,
        })
    }
}

fn size_mapping(
    solution: &Resolved<'_, '_, '_>,
    custom_name: &str,
    workspace: [u64; 2],
) -> Result<SizeMapping, Error> {
    let (parameters, geometry) = (solution.parameters, &solution.geometry);
    let unsigned = |values: &[i64]| values.iter().map(|value| value.unsigned_abs()).collect();
    let accumulation = match solution.accumulation {
        Some(own @ (Accumulation::SingleKernel | Accumulation::StreamKPartials)) => own,
        _ => solution.algorithm,
    };
    let mut matrix_instruction = parameters.numbers(Solution::MatrixInstruction)?;
    matrix_instruction.truncate(geometry.instruction.len());
    let store_width = solution.number(Solution::StoreVectorWidth)?;
    Ok(SizeMapping {
        wave_num: (geometry.threads / geometry.wavefront).unsigned_abs(),
        work_group: unsigned(&geometry.work_group),
        macro_tile: unsigned(&[geometry.macro_tile[0], geometry.macro_tile[1], 1]),
        thread_tile: unsigned(&geometry.thread_tile),
        matrix_instruction,
        grvw_a: solution.number(Solution::GlobalReadVectorWidthA)?,
        grvw_b: solution.number(Solution::GlobalReadVectorWidthB)?,
        gwvw_c: store_width,
        gwvw_d: store_width,
        depth_u: solution.number(Solution::DepthU)?,
        stagger_u: solution.number(Solution::StaggerU)?,
        stagger_u_mapping: solution.number(Solution::StaggerUMapping)?,
        global_split_upgr: REDUCTION_PREFETCH,
        global_split_u: solution.number(Solution::GlobalSplitU)?,
        stagger_stride_shift: parameters
            .fit(Solution::_staggerStrideShift, solution.stagger_shift)?,
        work_group_mapping: solution.number(Solution::WorkGroupMapping)?,
        pack_batch_dims: Some(0),
        magic_div_alg: Some(solution.number(Solution::MagicDivAlg)?),
        stream_k: Some(solution.number(Solution::StreamK)?),
        stream_k_atomic: Some(solution.number(Solution::StreamKAtomic)?),
        source_kernel: predicates::kernel_language(solution)? == "Source",
        global_accumulation: accumulation as i32,
        workspace_size_per_elem_c: workspace[0],
        workspace_size_per_elem_bias: workspace[1],
        activation_fused: Some(solution.flag(Solution::ActivationFused)?),
        custom_kernel_name: Some(custom_name.to_owned()),
        work_group_mapping_xcc: solution.number(Solution::WorkGroupMappingXCC)?,
        work_group_mapping_xcc_group: solution.number(Solution::WorkGroupMappingXCCGroup)?,
        global_split_u_coalesced: solution.flag(Solution::GlobalSplitUCoalesced)?,
        global_split_u_work_group_mapping_round_robin: solution
            .flag(Solution::GlobalSplitUWorkGroupMappingRoundRobin)?,
    })
}
