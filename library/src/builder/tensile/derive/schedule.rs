//! The order of the work: persistent groups, packed indices, prefetching and the main loop.

use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::DataType;

use super::super::values::Parameter;
use super::{
    A, B, STRIDES, Solution, Step, Stop, TO_LDS, TO_REGISTERS, UNROLL_MAJOR, VECTOR_WIDTH, divisor,
    reject_if,
};

impl Solution<'_, '_> {
    pub(super) fn settle_persistence(&mut self) -> Step {
        let (is_assembly, is_source) = (self.is_assembly(), self.is_source());
        let values = &mut self.values;
        let mapping = values.int(S::WorkGroupMapping);
        if !is_assembly || values.text(S::WorkGroupMappingType) == "Z" || mapping == -1 {
            values.set(S::WorkGroupMapping, mapping.abs());
        }
        let is_split = values.int(S::GlobalSplitU) != 1;
        if is_assembly && (is_split || values.int(S::WorkGroupMapping) < 0) {
            values.set(S::PersistentKernel, 0);
        }
        let persists = values.is(S::PersistentKernel);
        if !persists || (is_source && is_split) {
            values.set(S::PersistentKernelAlongBatch, false);
        }
        if !values.is(S::PrefetchAcrossPersistent) {
            return reject_if(values.is(S::PrefetchAcrossPersistentMode));
        }
        let prefetches = values.int(S::PrefetchGlobalRead);
        if is_source || !persists || prefetches == 0 || values.is(S::SuppressNoLoadLoop) {
            values.set(S::PrefetchAcrossPersistent, false);
            values.set(S::PrefetchAcrossPersistentMode, false);
        }
        reject_if(prefetches == 2 && !values.is(S::PrefetchAcrossPersistentMode))
    }

    /// The strides that the kernel assumes, and the indices that it packs into its tile.
    pub(super) fn settle_indices(&mut self) -> Step {
        let (values, problem) = (&mut self.values, self.problem);
        if !problem.initial_strides_ab {
            values.set_entry(STRIDES[A], 0, 1);
            values.set_entry(STRIDES[B], 0, 1);
        }
        if !problem.initial_strides_cd {
            values.set_entry(S::AssertStrideCEqual, 0, 1);
            values.set_entry(S::AssertStrideDEqual, 0, 1);
        }
        let packs_batches = [1, 2].map(|bit| values.int(S::PackBatchDims) & bit != 0);
        let indices = &problem.indices;
        let (inputs, batches, free) = ([&indices.a, &indices.b], indices.batch(), indices.free());
        // A batch that one input packs must not move the other.
        for (input, other) in [(A, B), (B, A)] {
            for batch in batches.iter().filter(|_| packs_batches[input]) {
                let place = inputs[other].iter().position(|own| own == batch);
                values.set_entry(STRIDES[other], place.unwrap_or(0) as i64, 0);
            }
        }
        let mut packed = [0; 2];
        for input in [A, B] {
            let own = inputs[input]
                .iter()
                .filter(|own| free.contains(own))
                .count();
            reject_if(own == 0 && !packs_batches[input])?;
            packed[input] = own * usize::from(values.is(S::PackFreeDims))
                + batches.len() * usize::from(packs_batches[input]);
        }
        if !indices
            .a
            .contains(&indices.along_tile[A].min(indices.along_tile[B]))
        {
            packed.reverse();
        }
        self.packs_indices = packed.map(|count| count > 1);
        Ok(())
    }

    /// An assertion about an index that does not exist would be read out of bounds.
    pub(super) fn check_asserted_indices(&self) -> Step {
        let indices = &self.problem.indices;

        let limits = [
            (STRIDES[A], indices.a.len() as i64),
            (STRIDES[B], indices.b.len() as i64),
            (S::AssertSizeEqual.index(), indices.count() - 1),
        ];
        for (key, limit) in limits {
            if let Some((index, _)) = self.values.entries(key).iter().find(|(at, _)| *at > limit) {
                let name = key.name();
                return Err(Stop::Broken(format!(
                    "`{name}` names the index {index}, which the problem lacks"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn settle_prefetch(&mut self) {
        let uses_buffers = self.is_assembly() && self.values.is(S::BufferLoad);
        let can_swap = uses_buffers || self.either(TO_REGISTERS);
        let can_bypass_lds = self.has_register_loads_for_type();
        let values = &mut self.values;
        if !uses_buffers {
            values.set(TO_LDS[A], false);
            values.set(TO_LDS[B], false);
            values.set(S::FractionalLoad, false);
        }
        let prefetches = values.int(S::PrefetchGlobalRead);
        let is_plain = uses_buffers && prefetches == 1 && values.int(S::GlobalSplitU) == 1;
        if values.int(S::SuppressNoLoadLoop) == 1 && !is_plain {
            values.set(S::SuppressNoLoadLoop, 0);
        }
        let expands = can_swap
            && (prefetches == 1 || (prefetches > 1 && can_bypass_lds))
            && values.int(S::DepthULdsDivisor) <= 1;
        if values.int(S::ExpandPointerSwap) == 1 && !expands {
            values.set(S::ExpandPointerSwap, 0);
        }
        if values.is(S::OptPreLoopVmcnt) {
            values.set(S::OptPreLoopVmcnt, values.int(S::PrefetchAcrossPersistent));
        }
    }

    pub(super) fn settle_stagger(&mut self) -> Step {
        let values = &mut self.values;
        if values.is(S::StaggerU) {
            reject_if(!values.is(S::StaggerUStride))?;
        } else {
            values.set(S::StaggerUMapping, 0);
            values.set(S::StaggerUStride, 0);
        }
        let pass = values.int(S::DepthU) * self.bytes;
        divisor(pass.abs(), "`DepthU`")?;
        let passes = values.int(S::StaggerUStride) as f64 / pass as f64;
        let shift = if passes > 0.0 {
            passes.log2().ceil() as i64
        } else {
            0
        };
        reject_if(shift < 0)?;
        self.stagger_shift = shift;
        Ok(())
    }

    /// The rounds of the innermost loop over `depth` elements of K.
    pub(super) fn rounds(&self, depth: i64) -> Step<i64> {
        let k = self.matrix.map_or(1, |matrix| matrix.k());
        Ok(depth / self.tile.local_split / self.positive(S::InnerUnroll)? / k)
    }

    pub(super) fn settle_main_loop(&mut self) -> Step {
        if self.values.int(S::LocalDotLayout) > 1 {
            self.values.set(TO_LDS[A], false);
            self.values.set(TO_LDS[B], false);
            reject_if(self.is_assembly() && !self.uses_matrix && !self.can_lay_out_dots())?;
        }
        reject_if(self.rounds(self.lds_depth()?)? < 1)?;
        if let Some(matrix) = self.used_matrix()
            && self.values.int(S::PrefetchLocalRead) > 0
        {
            reject_if((0..matrix.inputs).contains(&self.values.int(S::LocalReadVectorWidth)))?;
        }
        let (loads_to_lds, is_assembly) = (self.either(TO_LDS), self.is_assembly());
        let values = &mut self.values;
        values.choose(S::UseInstOffsetForGRO, loads_to_lds);
        let least_size = match values.int(S::VectorWidth) {
            ..=1 => 0,
            _ if is_assembly => 3,
            _ => 2,
        };
        values.set(S::AssertMinApproxSize, least_size);
        Ok(())
    }

    fn can_lay_out_dots(&self) -> bool {
        let width = self.values.int(S::LocalDotLayout);
        let fills_register = match self.problem.data {
            DataType::Half => width == 2,
            _ => self.bytes == 1 && width == 4,
        };
        fills_register
            && self.problem.high_precision
            && width == self.values.int(S::InnerUnroll)
            && self.loads.iter().all(|tile| tile.across % width == 0)
    }

    pub(super) fn settle_latency(&mut self) -> Step {
        let values = &self.values;
        let packs = values.is(S::VgprForLocalReadPacking);
        reject_if(packs && !self.can_pack_local_reads())?;
        if values.is(S::ClusterLocalRead) {
            let inputs = self.matrix.map_or(1, |matrix| matrix.inputs);
            let is_too_wide = |input: usize| {
                !values.is(UNROLL_MAJOR[input]) && values.int(VECTOR_WIDTH[input]) > inputs
            };
            reject_if(!packs || is_too_wide(A) || is_too_wide(B))?;
        }
        if values.int(S::ExtraLatencyForLR) < 0 && !self.either(TO_REGISTERS) {
            self.values.set(S::ExtraLatencyForLR, 0);
        }
        Ok(())
    }
}
