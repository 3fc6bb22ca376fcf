//! Loads that go straight into registers or into LDS.

use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::DataType;

use super::{
    A, B, FREE_MULTIPLE, LOAD_WIDTH, LOADS_COALESCED, PAD, PADDED_BLOCK, READS_BY_THREAD,
    READS_BY_WAVE, Solution, Step, Stop, TO_LDS, TO_REGISTERS, UNROLL_MAJOR, VECTOR_WIDTH,
    is_power_of_two, reject_if,
};

impl Solution<'_, '_> {
    pub(super) fn has_register_loads_for_type(&self) -> bool {
        use DataType::{Int8x4, Int32, XFloat32};
        !matches!(self.problem.data, Int8x4 | Int32 | XFloat32)
    }

    /// Whether narrow elements can be packed in spare registers as they come from LDS.
    pub(super) fn can_pack_local_reads(&self) -> bool {
        let values = &self.values;
        self.uses_matrix
            && self.chip.has_ecc_halves
            && self.bytes < 4
            && values.int(S::ScheduleIterAlg) == 3
            && values.int(S::PrefetchLocalRead) >= 1
            && UNROLL_MAJOR.iter().any(|&key| !values.is(key))
    }

    /// Whether LDS holds an input in the order that it has in main memory.
    fn keeps_order_in_lds(&self, input: usize) -> bool {
        self.values.int(UNROLL_MAJOR[input]) != i64::from(self.is_tiled[input])
    }

    pub(super) fn settle_register_loads(&mut self, input: usize) -> Step {
        let matrix = self.used_matrix().ok_or(Stop::Rejected)?;
        let is_tiled = self.is_tiled[input];
        let values = &self.values;
        let (prefetches, reads_ahead) = (
            values.int(S::PrefetchGlobalRead),
            values.int(S::PrefetchLocalRead),
        );
        let vector = values.int(VECTOR_WIDTH[input]);
        let is_single = matches!(self.problem.data, DataType::Float | DataType::ComplexFloat);
        reject_if(prefetches == 2 && TO_REGISTERS.iter().all(|&key| values.is(key)))?;
        reject_if(!self.has_register_loads_for_type())?;
        reject_if(!is_tiled && (reads_ahead == 0 || is_single))?;
        if is_tiled && self.bytes < 4 {
            reject_if(self.bytes * vector < 4 || !self.can_pack_local_reads())?;
            self.values.set(S::VgprForLocalReadPacking, true);
            self.values.set(S::ClusterLocalRead, true);
        }
        let values = &self.values;
        let (width, loads) = (
            values.float(LOAD_WIDTH[input]),
            values.int(LOADS_COALESCED[input]),
        );
        let (wave_tile, is_fractional) = (matrix.wave_tile[input], values.is(S::FractionalLoad));
        // No other wave or block may need the same elements.
        let is_private = matrix.waves[1 - input] == 1 && matrix.blocks[1 - input] == 1;
        let matches_instruction = if is_tiled {
            vector as f64 == width && (is_fractional || loads as f64 * width == wave_tile as f64)
        } else {
            !is_fractional
                && loads == values.int(S::DepthU) / self.rows_of_register_load(input, width)?
                && width == values.float(S::LocalReadVectorWidth)
                && !(reads_ahead == 1 && vector > 1)
        };
        let suits_schedule = values.is(S::ExpandPointerSwap)
            && !(values.int(S::ScheduleIterAlg) < 3 && prefetches == 2)
            && values.int(S::InnerUnroll) <= 1
            && !values.is(READS_BY_WAVE[input])
            && !values.is(READS_BY_THREAD[input]);
        reject_if(!(is_private && matches_instruction && suits_schedule) || wave_tile < vector)?;
        reject_if(input == B && !(self.keeps_order_in_lds(A) && self.keeps_order_in_lds(B)))?;
        let by_group = [S::GlobalReadCoalesceGroupA, S::GlobalReadCoalesceGroupB];
        self.values.set(by_group[input], is_tiled);
        self.values.set(TO_LDS[input], false);
        Ok(())
    }

    /// What each part of a split K is known to be a multiple of; `None` if the parts may differ.
    pub(super) fn multiple_of_each_part(&self) -> Step<Option<i64>> {
        let multiple = self.values.int(S::AssertSummationElementMultiple);
        let parts = self.positive(S::GlobalSplitU)?;
        Ok((multiple % parts == 0).then_some(multiple / parts))
    }

    pub(super) fn check_lds_loads(&self, input: usize) -> Step {
        let (values, bytes, tile) = (&self.values, self.bytes, self.loads[input]);
        let is_tiled = self.is_tiled[input];
        reject_if((values.float(LOAD_WIDTH[input]) * bytes as f64) as i64 != 4)?;
        let (wave, of_k) = (
            self.positive(S::WavefrontSize)?,
            self.multiple_of_each_part()?,
        );
        let is_multiple = |known: Option<i64>, of: i64| known.is_some_and(|known| known % of == 0);
        let along = if is_tiled {
            Some(values.int(FREE_MULTIPLE[input]))
        } else {
            of_k
        };
        let loaders = if values.is(READS_BY_WAVE[input]) {
            wave
        } else {
            self.tile.threads
        };
        let fills_registers = (bytes >= 4 || is_multiple(along, 4 / bytes))
            && self.tile.threads % wave == 0
            && (self.uses_matrix || wave <= 64)
            && tile.along * tile.across * bytes == loaders * 4;
        let suits_lds = self.keeps_order_in_lds(input)
            && (!values.is(PAD[input]) || values.int(PADDED_BLOCK[input]) == wave * 4)
            && self.tile.local_split == 1;
        reject_if(!fills_registers || !suits_lds)?;
        if values.int(LOADS_COALESCED[input]) > 1 {
            let offsets =
                self.problem.data == DataType::Double && values.is(S::UseInstOffsetForGRO);
            let side = self.by_input(self.tile.whole)[input];
            reject_if(!is_tiled || offsets || !is_power_of_two(side))?;
        }
        if values.int(S::PrefetchAcrossPersistentMode) == 1 {
            reject_if(!is_multiple(of_k, 2 * self.positive(S::DepthU)?))?;
        }
        if values.int(S::PrefetchGlobalRead) == 2 {
            reject_if(bytes >= 8 && !self.either(TO_REGISTERS))?;
            reject_if(values.int(S::PrefetchLocalRead) == 1 || (bytes < 4 && is_tiled))?;
            reject_if(self.matrix_for(TO_LDS[input])?.instruction[3] > 1)?;
        }
        Ok(())
    }

    /// Some ways of loading have no code for the rest of K that fills no pass.
    pub(super) fn check_tail(&self) -> Step {
        let (values, depth) = (&self.values, self.positive(S::DepthU)?);
        let overlaps_tiles = values.is(S::PersistentKernel)
            && values.is(S::PrefetchAcrossPersistent)
            && values.int(S::PrefetchAcrossPersistentMode) == 1;
        let reads_wide = self
            .used_matrix()
            .is_some_and(|matrix| values.int(S::LocalReadVectorWidth) > matrix.inputs);
        let loads_in_pieces =
            |input: usize| self.is_tiled[input] && values.int(LOADS_COALESCED[input]) > 1;
        let lacks_tail = overlaps_tiles
            || (self.either(TO_LDS) && (reads_wide || loads_in_pieces(A) || loads_in_pieces(B)));
        reject_if(lacks_tail && self.multiple_of_each_part()?.unwrap_or(1) % depth != 0)?;
        let needs_two_passes = overlaps_tiles && values.int(S::PrefetchGlobalRead) == 2;
        reject_if(needs_two_passes && !self.asserts_k_above(2 * depth - 1))
    }
}
