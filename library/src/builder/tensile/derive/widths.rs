//! The widths of vectors, and the division of K among threads and work groups.

use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::DataType;

use super::tile::Matrix;
use super::{
    A, B, LOAD_WIDTH, Solution, Step, TO_REGISTERS, UNROLL_MAJOR, VECTOR_WIDTH, reject_if,
};

/// The bytes of the widest load or store.
pub(super) const WIDEST: i64 = 16;

impl Solution<'_, '_> {
    fn elements_in_register(&self) -> i64 {
        (4 / self.bytes).max(1)
    }

    pub(super) fn choose_vector_widths(&mut self) -> Step {
        if self.values.int(S::GlobalReadVectorWidth) != -1 {
            let width = self.values.value(S::GlobalReadVectorWidth).clone();
            self.values.put(LOAD_WIDTH[A], width.clone());
            self.values.put(LOAD_WIDTH[B], width);
        }
        match self.used_matrix() {
            Some(matrix) => self.choose_matrix_widths(&matrix)?,
            None => self.choose_plain_width()?,
        }
        if self.problem.indices.summed().count() > 1 {
            self.values.set(S::StaggerU, 0);
        }
        Ok(())
    }

    fn choose_plain_width(&mut self) -> Step {
        let divides = |width: i64| self.tile.of_thread.iter().all(|side| side % width == 0);
        let mut width = self.values.int(S::VectorWidth);
        if width < 1 {
            width = WIDEST / self.bytes;
            while !divides(width) {
                width /= 2;
            }
        }
        reject_if(!divides(width))?;
        self.values.set(S::VectorWidth, width);
        self.values.set(S::VectorWidthB, width);
        Ok(())
    }

    fn choose_matrix_widths(&mut self, matrix: &Matrix) -> Step {
        let (in_register, tiled) = (self.elements_in_register(), self.is_tiled);
        let values = &mut self.values;
        let swaps = values.is(S::SourceSwap);
        if values.int(S::VectorWidth) < 1 {
            values.set(S::VectorWidth, in_register);
        }
        if values.int(S::VectorWidthB) < 1 {
            let may_be_wider =
                swaps && tiled[B] && !values.is(UNROLL_MAJOR[B]) && matrix.inputs == 1;
            let follows = [
                (values.is(TO_REGISTERS[B]), LOAD_WIDTH[B]),
                (
                    values.is(TO_REGISTERS[A]) && tiled[A],
                    S::LocalReadVectorWidth.index(),
                ),
            ];
            let followed = follows
                .into_iter()
                .find(|&(holds, key)| may_be_wider && holds && values.int(key) != -1);
            let width = followed.map_or(in_register, |(_, key)| values.int(key));
            values.set(S::VectorWidthB, width);
        }
        for input in [A, B] {
            if matrix.wave_tile[input] % self.positive(VECTOR_WIDTH[input])? != 0 {
                reject_if(input == A && swaps)?;
                self.values.set(VECTOR_WIDTH[input], 1);
            }
        }
        if self.values.is(S::StoreRemapVectorWidth) {
            self.values.set(S::VectorWidth, 1);
            self.values.set(S::VectorWidthB, 1);
        }
        Ok(())
    }

    /// Those of loads from and stores to main memory.
    pub(super) fn choose_memory_widths(&mut self) -> Step {
        let width = self.positive(S::VectorWidth)?;
        let least = if self.is_assembly() {
            self.elements_in_register()
        } else {
            1
        };
        let is_too_wide = |elements: f64| elements * self.bytes as f64 > WIDEST as f64;
        for key in LOAD_WIDTH {
            self.values.choose(key, width.max(least));
            reject_if(is_too_wide(self.values.float(key)))?;
        }
        let swaps = self.values.is(S::SourceSwap);
        let stored = if swaps {
            width
        } else {
            (WIDEST / self.bytes).min(4)
        };
        self.values.choose(S::StoreVectorWidth, stored);
        if let Some(matrix) = self.used_matrix() {
            let neighbours = if swaps { width } else { matrix.outputs };
            reject_if(neighbours % self.positive(S::StoreVectorWidth)? != 0)?;
        }
        reject_if(
            VECTOR_WIDTH
                .iter()
                .any(|&key| is_too_wide(self.values.float(key))),
        )?;
        let of_thread = self.tile.whole[0] * self.tile.whole[1] / self.tile.threads;
        reject_if(of_thread == 0 || of_thread % width.min(of_thread) != 0)
    }

    pub(super) fn settle_splits(&mut self) -> Step {
        let (tile, problem) = (self.tile, self.problem);
        let [height, width] = tile.whole;
        let reduces_locally = tile.threads % height == 0
            && height * width % tile.threads == 0
            && (self.uses_matrix || self.bytes > 1);
        reject_if(tile.local_split > 1 && !reduces_locally)?;
        let parts = self.values.int(S::GlobalSplitU);
        if parts == 1 {
            self.values.set(S::MinKForGSU, 256);
            self.set_text(S::GlobalSplitUAlgorithm, "SingleBuffer");
        }
        reject_if(parts > 1 && !self.can_split_globally())?;
        let atomic_width = if problem.compute.bytes() == 2 { 2 } else { 1 };
        self.values.choose(S::VectorAtomicWidth, atomic_width);
        let adds_halves = parts > 1 && !self.accumulation.is_on && problem.data == DataType::Half;
        reject_if(adds_halves && self.uses_matrix && self.chip.has_wmma())
    }

    fn can_split_globally(&self) -> bool {
        let (values, problem) = (&self.values, self.problem);
        let has_atomics = problem.data == DataType::Float
            || problem.data.is_narrow_float()
            || (problem.data == DataType::Double && values.is(S::BufferStore))
            || problem.dest == DataType::Int32
            || (problem.compute == DataType::Half && self.is_assembly());
        (has_atomics || self.accumulation.is_on || self.uses_matrix)
            && (values.is(S::GlobalSplitUSummationAssignmentRoundRobin) || !values.is(S::LoopTail))
    }
}
