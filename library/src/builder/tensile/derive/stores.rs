//! How the results are accumulated and stored.

use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::DataType;
use gemmsmith_target::Matrix::Cdna1;

use super::lds::LDS_BYTES;
use super::tile::Matrix;
use super::widths::WIDEST;
use super::{A, K, LOAD_WIDTH, Solution, Step, Stop, is_power_of_two, reject_if};

impl Solution<'_, '_> {
    /// `elements` are those that LDS must hold for the rest of the kernel.
    pub(super) fn settle_stores(&mut self, mut elements: i64) -> Step {
        if self.values.int(S::StoreRemapVectorWidth) == -1 {
            let width = self.best_remap_width()?;
            self.values.set(S::StoreRemapVectorWidth, width);
        }
        self.check_order_of_results()?;
        self.settle_accumulators()?;
        let (values, problem) = (&self.values, self.problem);
        let adds_in_place = problem.data == DataType::Double
            && values.float(S::AssertBetaValue) == 1.0
            && values.is(S::AssertCEqualsD);
        let has_other_halves =
            problem.data == DataType::Half && problem.high_precision && self.uses_matrix;
        reject_if(values.is(S::AtomicAddC) && !adds_in_place)?;
        reject_if(problem.fp16_alt && !has_other_halves)?;
        reject_if(problem.stochastic_rounding && !problem.data.is_narrow_float())?;
        if values.is(S::StoreRemapVectorWidth) {
            let remapped = self.remapped_elements()?;
            let is_tight = values.is(S::_1LDSBuffer) && values.int(S::ScheduleIterAlg) == 3;
            reject_if(is_tight && elements < remapped && self.bytes == 1)?;
            elements = elements.max(remapped);
        }
        reject_if(elements * self.bytes > LDS_BYTES)?;
        if values.is(S::StoreCInUnroll) {
            return reject_if(!self.can_store_in_main_loop());
        }
        self.values.set(S::StoreCInUnrollPostLoop, false);
        self.values.set(S::StoreCInUnrollExact, false);
        Ok(())
    }

    /// The bytes of a result as the kernel stores it.
    fn stored_bytes(&self) -> i64 {
        let problem = self.problem;
        let stored = if self.accumulation.is_on {
            problem.compute
        } else {
            problem.dest
        };
        stored.bytes() as i64
    }

    /// The results that pass through LDS at a time, to be stored `width` at once.
    fn results_in_lds(&self, matrix: &Matrix, width: i64) -> i64 {
        (self.tile.whole[0] + width.max(matrix.outputs)) * matrix.n() * matrix.waves[1]
    }

    fn can_remap(&self, matrix: &Matrix) -> bool {
        let adds_atomically =
            self.values.int(S::GlobalSplitU) > 1 && !self.accumulation.is_separate();
        let has_narrow_blocks = matrix.blocks[1] > 1 && matrix.n() == 4;
        !adds_atomically && !has_narrow_blocks
    }

    fn best_remap_width(&self) -> Step<i64> {
        let (matrix, height) = (
            self.matrix_for(S::StoreRemapVectorWidth)?,
            self.tile.whole[0],
        );
        let width =
            (8 / self.problem.dest.bytes() as i64).max(height / self.positive(S::WavefrontSize)?);
        let is_possible = is_power_of_two(height)
            && self.results_in_lds(&matrix, width) * self.stored_bytes() <= LDS_BYTES
            && !self.values.is(S::SourceSwap)
            && self.can_remap(&matrix);
        Ok(if is_possible { width } else { 0 })
    }

    /// The LDS that remapping takes, in elements of the inputs.
    fn remapped_elements(&self) -> Step<i64> {
        let matrix = self.used_matrix().ok_or(Stop::Rejected)?;
        reject_if(!self.values.is(S::BufferStore) || !self.can_remap(&matrix))?;
        reject_if(self.packs_indices.contains(&true))?;
        let (width, height) = (
            self.values.int(S::StoreRemapVectorWidth),
            self.tile.whole[0],
        );
        let widths = (4 / self.problem.dest.bytes() as i64).max(1)..=WIDEST / self.stored_bytes();
        let of_wave = width * self.positive(S::WavefrontSize)?;
        reject_if(!widths.contains(&width))?;
        reject_if(!(height..=height * matrix.n() / matrix.waves[0]).contains(&of_wave))?;
        let least = i64::from(!self.accumulation.is_on);
        Ok(self.results_in_lds(&matrix, width) * (self.stored_bytes() / self.bytes).max(least))
    }

    fn check_order_of_results(&self) -> Step {
        let values = &self.values;
        if values.is(S::SourceSwap) {
            return reject_if(!self.uses_matrix || values.is(S::StoreRemapVectorWidth));
        }
        let shifts_edge =
            values.float(S::AssertFree0ElementMultiple) % values.float(LOAD_WIDTH[A]) != 0.0;
        let scatters = |matrix: Matrix| {
            matrix.blocks[0] > 1 && matrix.n() == 4 && matrix.instruction[0] > matrix.outputs
        };
        reject_if(shifts_edge && self.used_matrix().is_some_and(scatters))
    }

    fn settle_accumulators(&mut self) -> Step {
        use DataType::{ComplexDouble, ComplexFloat, Double, Float, Half, Int32};
        if self.uses_matrix && self.chip.has_wmma() {
            self.values.set(S::MIArchVgpr, true);
            return Ok(());
        }
        let suits_type = match self.problem.compute {
            Half => self.problem.high_precision,
            other => matches!(other, Double | Float | Int32 | ComplexFloat | ComplexDouble),
        };
        let shares_registers = self.uses_matrix && self.chip.matrix != Cdna1 && suits_type;
        reject_if(self.values.is(S::MIArchVgpr) && !shares_registers)
    }

    /// Whether one tile's results can be stored while the next is computed.
    fn can_store_in_main_loop(&self) -> bool {
        let (values, depth) = (&self.values, self.values.int(S::DepthU));
        let (width, [rows, columns]) = (values.int(S::VectorWidth), self.tile.of_thread);
        let suits_type = match self.problem.data {
            DataType::Double => width == 2 && values.int(S::NumElementsPerBatchStore) != 1,
            other => other == DataType::ComplexDouble,
        };
        let needed = [
            S::PersistentKernel.index(),
            S::PrefetchAcrossPersistent.index(),
            S::PrefetchAcrossPersistentMode.index(),
            S::PrefetchGlobalRead.index(),
            S::ExpandPointerSwap.index(),
            S::SourceSwap.index(),
            S::BufferStore.index(),
        ];
        let suits_schedule = needed.into_iter().all(|key| values.is(key))
            && values.int(S::ScheduleGlobalRead) == 1
            && values.int(S::ScheduleIterAlg) == 3
            && (values.int(S::PrefetchGlobalRead) != 2 || self.asserts_k_above(2 * depth));
        let suits_stores = self.tile.local_split == 1
            && !values.is(S::MIArchVgpr)
            && values.int(S::VectorWidthB) <= 1
            && (!values.is(S::AtomicAddC) || values.int(S::StoreVectorWidth) == 1)
            && self
                .matrix
                .is_some_and(|matrix| matches!(matrix.waves[1], 1 | 4));
        let ends_with_the_loop = !values.is(S::StoreCInUnrollPostLoop)
            && values.entry(S::AssertSizeEqual, K) == Some(depth * rows * columns / width);
        suits_type
            && suits_schedule
            && suits_stores
            && (!values.is(S::StoreCInUnrollExact) || ends_with_the_loop)
    }
}
