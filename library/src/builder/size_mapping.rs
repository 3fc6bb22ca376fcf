//! What the runtime needs to launch a solution.

use gemmsmith_schema::Key;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::SizeMapping;
use gemmsmith_schema::yaml::Error;
use gemmsmith_target::{Matrix, Synchronizer};

use super::predicates;
use super::resolve::{Accumulation, Resolved};

/// Partial results that the split-K reduction reads at once.
const REDUCTION_PREFETCH: u64 = 16;

pub(super) fn size_mapping(
    solution: &Resolved<'_, '_, '_>,
    custom_name: &str,
    workspace: [u64; 2],
    matrix: Matrix,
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
    let mut mapping = SizeMapping {
        wave_num: Some((geometry.threads / geometry.wavefront).unsigned_abs()),
        work_group: unsigned(&geometry.work_group),
        macro_tile: unsigned(&[geometry.macro_tile[0], geometry.macro_tile[1], 1]),
        thread_tile: unsigned(&geometry.thread_tile),
        matrix_instruction: Some(matrix_instruction),
        grvw_a: Some(solution.number(Solution::GlobalReadVectorWidthA)?),
        grvw_b: Some(solution.number(Solution::GlobalReadVectorWidthB)?),
        gwvw_c: Some(store_width),
        gwvw_d: Some(store_width),
        depth_u: solution.number(Solution::DepthU)?,
        stagger_u: solution.number(Solution::StaggerU)?,
        stagger_u_mapping: Some(solution.number(Solution::StaggerUMapping)?),
        global_split_upgr: Some(REDUCTION_PREFETCH),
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
        workspace_size_per_elem_bias: Some(workspace[1]),
        activation_fused: Some(solution.flag(Solution::ActivationFused)?),
        custom_kernel_name: Some(custom_name.to_owned()),
        work_group_mapping_xcc: Some(solution.number(Solution::WorkGroupMappingXCC)?),
        work_group_mapping_xcc_group: Some(solution.number(Solution::WorkGroupMappingXCCGroup)?),
        global_split_u_coalesced: Some(solution.flag(Solution::GlobalSplitUCoalesced)?),
        global_split_u_work_group_mapping_round_robin: Some(
            solution.flag(Solution::GlobalSplitUWorkGroupMappingRoundRobin)?,
        ),
        ..SizeMapping::default()
    };
    let (runtime, split) = (parameters.runtime, mapping.global_split_u);
    let split_type = SizeMapping::GLOBAL_SPLIT_U_TYPES.get(runtime);
    if split_type.is_some_and(|int| !int.range.contains(&split.into())) {
        let complaint = format!("gives {split}, which is out of range");
        return Err(parameters.error(Solution::GlobalSplitU, &complaint));
    }
    if runtime.knows(SizeMapping::CU_OCCUPANCY) {
        add_main_loop(&mut mapping, solution)?;
    }
    if runtime.knows(SizeMapping::WAVE_GROUP) {
        extend(&mut mapping, solution, matrix)?;
    }
    Ok(mapping.known_to(runtime))
}

/// The keys that describe the main loop.
fn add_main_loop(mapping: &mut SizeMapping, solution: &Resolved<'_, '_, '_>) -> Result<(), Error> {
    let (parameters, geometry) = (solution.parameters, &solution.geometry);
    let [tiles, stores] =
        predicates::stores(solution, |elements, batch| (elements + batch - 1) / batch)?;
    let words = match parameters.runtime.synchronizer {
        Synchronizer::Stores => tiles
            .saturating_mul(stores)
            .saturating_mul(geometry.waves()),
        _ if geometry.matrix.is_some() => tiles,
        _ if solution.int(Solution::NumElementsPerBatchStore)? == 0 => geometry.waves().max(1),
        _ => tiles.saturating_mul(stores),
    };
    mapping.synchronizer_size_per_wg = Some(words.unsigned_abs());
    // Upstream overwrites these two with what it learns by generating the kernel.
    mapping.cu_occupancy = stored_or(solution, Solution::CUOccupancy, -1)?;
    mapping.math_clocks_unrolled_loop = stored_or(solution, Solution::MathClocksUnrolledLoop, 0)?;
    mapping.prefetch_global_read = Some(solution.number(Solution::PrefetchGlobalRead)?);
    mapping.non_temporal_a = Some(solution.number(Solution::NonTemporalA)?);
    mapping.non_temporal_b = Some(solution.number(Solution::NonTemporalB)?);
    Ok(())
}

fn stored_or(
    solution: &Resolved<'_, '_, '_>,
    key: Key<Solution, i64>,
    default: i64,
) -> Result<Option<i32>, Error> {
    let parameters = solution.parameters;
    let value = parameters.get(key)?.unwrap_or(default);
    parameters.fit(key, value).map(Some)
}

/// The keys that came after those.
fn extend(
    mapping: &mut SizeMapping,
    solution: &Resolved<'_, '_, '_>,
    matrix: Matrix,
) -> Result<(), Error> {
    let (parameters, geometry, policy) = (solution.parameters, &solution.geometry, solution.policy);
    let int = |key| solution.number::<i32>(key).map(Some);
    let flag = |key| solution.flag(key).map(Some);

    if !parameters.require(Solution::SpaceFillingAlgo)?.is_empty() {
        // Each level of the curve gives two bytes.
        let sides = parameters.require(Solution::SFCWGM)?.into_iter().flatten();
        let packed = sides
            .zip([0, 8, 16, 24])
            .fold(0, |packed, (side, shift)| packed | (side as u32) << shift);
        mapping.work_group_mapping = packed as i32;
    }

    let waves = match geometry.matrix.and_then(|matrix| matrix.waves) {
        Some(waves) => waves.map(|count| count as i32),
        None => parameters
            .numbers(Solution::MIWaveGroup)
            .ok()
            .and_then(|waves| waves.try_into().ok())
            .unwrap_or_default(),
    };
    *mapping = SizeMapping {
        wavefront_size: Some(geometry.wavefront as i32),
        // Both spellings, which agree: loaders read one, the other or both.
        stream_k_force_dp_only: Some(policy.whole_tiles.into()),
        tile_processing_strategy: Some(policy.strategy().into()),
        work_assignment: Some(policy.assignment().into()),
        prefetch_across_persistent: int(Solution::PrefetchAcrossPersistent)?,
        adaptive_gemm_gsua: int(Solution::AdaptiveGemmGSUA)?,

        temporal_hint_a: int(Solution::TemporalHintA)?,
        temporal_hint_b: int(Solution::TemporalHintB)?,
        has_temporal_hint: Some(matrix.has_temporal_hints()),
        adaptive_gemm_ntab: int(Solution::AdaptiveGemmNTAB)?,
        custom_main_loop_scheduling: int(Solution::UseCustomMainLoopSchedule)?,
        use_subtile_impl: flag(Solution::UseSubtileImpl)?,
        non_temporal_d: int(Solution::NonTemporalD)?,
        wave_separate_global_read_a: int(Solution::WaveSeparateGlobalReadA)?,
        wave_separate_global_read_b: int(Solution::WaveSeparateGlobalReadB)?,
        unroll_loop_swap_global_read_order: int(Solution::UnrollLoopSwapGlobalReadOrder)?,
        direct_to_vgpr_a: flag(Solution::DirectToVgprA)?,
        direct_to_vgpr_b: flag(Solution::DirectToVgprB)?,
        num_loads_coalesced_a: int(Solution::NumLoadsCoalescedA)?,
        num_loads_coalesced_b: int(Solution::NumLoadsCoalescedB)?,
        wave_group: Some(waves),
        vector_width_a: int(Solution::VectorWidthA)?,
        vector_width_b: int(Solution::VectorWidthB)?,
        local_split_u: stored_or(solution, Solution::LocalSplitU, geometry.work_group[2])?,
        direct_to_lds_a: flag(Solution::DirectToLdsA)?,
        direct_to_lds_b: flag(Solution::DirectToLdsB)?,
        source_swap: flag(Solution::SourceSwap)?,
        expert_scheduling_mode: parameters
            .unlisted("ExpertSchedulingMode")
            .map_or(Some(0), |mode| mode.scalar()?.to_int()?.try_into().ok()),
        cluster_dim: Some(parameters.numbers(Solution::ClusterDim)?),
        buffer_load: flag(Solution::BufferLoad)?,
        buffer_store: flag(Solution::BufferStore)?,
        ..std::mem::take(mapping)
    };
    Ok(())
}
