//! How a solution reads A and B from memory.

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::Error;

use super::{A, B, Derivation, OPEN, Side, VECTOR_BYTES, widest};

/// A thread has registers for far fewer.
const MAX_LOADS: i64 = 1 << 10;
/// As `GlobalReadVectorWidthA`, one element for a tile of one instruction.
const SKINNY: i64 = -2;

/// How many loads a thread makes in a pass, along the direction of memory and across it.
#[derive(Clone, Copy)]
pub(super) struct Loads {
    pub along: i64,
    pub across: i64,
}

impl Derivation<'_, '_, '_, '_> {
    /// The elements along K that are stored for a pass; a sparse input has half of them.
    pub(super) fn depth_of(&self, side: &Side) -> i64 {
        if self.context.problem.sparse == side.index as i32 + 1 {
            (self.depth / 2).max(1)
        } else {
            self.depth
        }
    }

    pub(super) fn read_widths(&mut self) -> Result<(), Error> {
        let mut filled = Vec::new();
        for side in [&A, &B] {
            let width = match self.int(side.read_width)? {
                OPEN => self.widest_read(side)?,
                SKINNY if self.matrix.is_some() => 1,
                _ => continue,
            };
            self.solution.set(side.read_width, width);
            filled.push(side.read_width);
        }
        if !filled.is_empty() && self.int(Solution::UnrollLoopSwapGlobalReadOrder)? == 1 {
            let shared = self.int(A.read_width)?.min(self.int(B.read_width)?);
            for key in filled {
                self.solution.set(key, shared);
            }
        }
        self.limit_partial_reads(&A)?;
        self.limit_partial_reads(&B)
    }

    fn widest_read(&self, side: &Side) -> Result<i64, Error> {
        let per_thread = self.tile(side) * self.depth_of(side) / self.solution.geometry.threads;
        let mut limit = VECTOR_BYTES / self.input_bytes(side);
        if self.is_k_major(side) {
            limit = limit.min(self.size(Solution::LocalReadVectorWidth)?);
        }
        Ok(widest(limit, per_thread))
    }

    /// A read that passes the edge is shifted back, which only works within a thread's results.
    fn limit_partial_reads(&mut self, side: &Side) -> Result<(), Error> {
        let Some(matrix) = self.matrix.filter(|_| self.is_tile_contiguous(side)) else {
            return Ok(());
        };
        let width = self.size(side.read_width)?;
        if self.int(side.free_multiple)? % width == 0 {
            return Ok(());
        }
        // An instruction of 4 by 4 has its blocks side by side, which is not derived here.
        let [m, n, ..] = matrix.instruction;
        if m == 4 {
            return Ok(());
        }
        let results =
            |lanes| self.outputs_per_thread() * (self.solution.geometry.wavefront / lanes);
        let limit = match (side.index, self.flag(Solution::SourceSwap)?) {
            (0, true) => m * self.size(side.vector_width)?,
            (0, false) => results(n),
            (_, true) => results(m),
            (_, false) => VECTOR_BYTES / self.bytes(),
        };
        let least = if self.bytes() == 1 { 4 } else { 1 };
        if width > limit.max(least) {
            self.solution.set(side.read_width, limit.max(least));
        }
        Ok(())
    }

    /// `None` if the threads cannot share the input's tile evenly.
    pub(super) fn loads(&mut self, side: &Side) -> Result<Option<Loads>, Error> {
        let geometry = &self.solution.geometry;
        let (width, mut tile) = (self.size(side.read_width)?, self.tile(side));
        let is_direct = self.flag(side.to_registers)?;
        if is_direct && let Some(waves) = self.matrix.and_then(|matrix| matrix.waves) {
            // Each wave reads its own copy.
            tile *= waves[1 - side.index];
        }
        let (contiguous, mut rows) = if self.is_tile_contiguous(side) {
            (tile, self.depth_of(side))
        } else {
            (self.depth_of(side), tile)
        };
        let vectors = contiguous * rows / width;
        let count = vectors / geometry.threads;
        if vectors % geometry.threads != 0 || !(1..=MAX_LOADS).contains(&count) {
            return Ok(None);
        }
        if self.int(side.wave_separate)? != 0 {
            rows = divide_up(rows, geometry.waves());
        }
        let fits = |&along: &i64| {
            count % along == 0 && contiguous / width % along == 0 && rows % (count / along) == 0
        };
        let along = match self.int(side.coalesced_loads)? {
            1 if is_direct => (self.fewest_direct_loads(side)?..=count).find(fits),
            1 => (1..=count).find(fits),
            OPEN => (1..=count).rev().find(fits),
            stated => Some(stated).filter(|&stated| stated > 0).filter(fits),
        };
        let Some(along) = along else {
            return Ok(None);
        };
        self.change(side.coalesced_loads, along)?;
        Ok(Some(Loads {
            along,
            across: count / along,
        }))
    }

    fn fewest_direct_loads(&self, side: &Side) -> Result<i64, Error> {
        let Some(matrix) = self.matrix else {
            return Ok(1);
        };
        let width = self.size(side.read_width)?;
        if self.is_tile_contiguous(side) {
            return Ok(divide_up(matrix.wave_tile[side.index], width));
        }
        let threads_along_k = self.solution.geometry.work_group[2];
        let span = matrix.instruction[2] * width * threads_along_k / self.inputs_per_thread(matrix);
        Ok(divide_up(self.depth_of(side), span.max(1)))
    }

    /// Whether the input is not read straight into registers, or else can be.
    pub(super) fn read_to_registers(&mut self, side: &Side) -> Result<bool, Error> {
        if !self.flag(side.to_registers)? {
            return Ok(true);
        }
        let (problem, is_tile_contiguous) = (self.context.problem, self.is_tile_contiguous(side));
        let is_too_wide = matches!(problem.data, DataType::Double | DataType::ComplexDouble);
        let cannot_prefetch = self.int(Solution::PrefetchLocalRead)? == 0 || is_too_wide;
        if self.matrix.is_none() || (!is_tile_contiguous && cannot_prefetch) {
            return Ok(false);
        }
        // Narrow elements are packed as those from LDS are.
        if is_tile_contiguous && self.bytes() < 4 && self.context.matrix().is_cdna() {
            self.change(Solution::ClusterLocalRead, 1)?;
        }
        if self.int(side.wave_separate)? != 0
            || self.int(Solution::ScheduleIterAlg)? < 3
            || self.int(Solution::InnerUnroll)? > 1
            || self.int(Solution::UnrollLoopSwapGlobalReadOrder)? != 0
            || is_tile_contiguous == self.is_k_major(side)
        {
            return Ok(false);
        }
        if self.int(Solution::PrefetchGlobalRead)? == 2 {
            self.solution.set(Solution::ExpandPointerSwap, false);
        }
        let has_wrong_tail = problem.trans_a == problem.trans_b && !is_tile_contiguous;
        if has_wrong_tail && problem.runtime.limits_direct_reads {
            let key = Solution::AssertSummationElementMultiple;
            self.change(key, self.int(key)?.max(self.depth))?;
        }
        Ok(true)
    }
}

pub(super) fn divide_up(dividend: i64, divisor: i64) -> i64 {
    (dividend + divisor - 1) / divisor
}
