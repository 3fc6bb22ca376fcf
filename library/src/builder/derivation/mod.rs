//! The values that upstream's builder changes when it derives a stored solution again.
//!
//! Stored solutions were derived by older generators, so two in three would give another record
//! or name without these rules. They run in upstream's order. Where that rejects a solution, it
//! stops deriving, and writes the solution all the same.

mod lds;
mod reads;

use gemmsmith_schema::Key;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::Error;
use gemmsmith_target::Matrix;

use super::geometry::{MAX_FACTOR, MatrixLayout, positive};
use super::resolve::{Context, Resolved, shift};

type Int = Key<Solution, i64>;

/// Those that `NonTemporal` stands for.
const NON_TEMPORAL_TENSORS: [Int; 5] = [
    Solution::NonTemporalA,
    Solution::NonTemporalB,
    Solution::NonTemporalC,
    Solution::NonTemporalD,
    Solution::NonTemporalMetadata,
];
const NON_TEMPORAL_OTHERS: [Int; 3] = [
    Solution::NonTemporal,
    Solution::NonTemporalE,
    Solution::NonTemporalWS,
];
/// The cache-control bit that not every chip has.
const NON_TEMPORAL_BIT: i64 = 4;
/// The most that one instruction loads or stores for a thread.
const VECTOR_BYTES: i64 = 16;
/// A parameter that is left to the derivation.
const OPEN: i64 = -1;

/// The parameters that each of A and B has.
struct Side {
    index: usize,
    vector_width: Int,
    read_width: Int,
    coalesced_loads: Int,
    wave_separate: Int,
    free_multiple: Int,
    pad: Int,
    pad_interval: Int,
    to_registers: Key<Solution, bool>,
    to_lds: Key<Solution, bool>,
}

const A: Side = Side {
    index: 0,
    vector_width: Solution::VectorWidthA,
    read_width: Solution::GlobalReadVectorWidthA,
    coalesced_loads: Solution::NumLoadsCoalescedA,
    wave_separate: Solution::WaveSeparateGlobalReadA,
    free_multiple: Solution::AssertFree0ElementMultiple,
    pad: Solution::LdsPadA,
    pad_interval: Solution::LdsBlockSizePerPadA,
    to_registers: Solution::DirectToVgprA,
    to_lds: Solution::DirectToLdsA,
};

const B: Side = Side {
    index: 1,
    vector_width: Solution::VectorWidthB,
    read_width: Solution::GlobalReadVectorWidthB,
    coalesced_loads: Solution::NumLoadsCoalescedB,
    wave_separate: Solution::WaveSeparateGlobalReadB,
    free_multiple: Solution::AssertFree1ElementMultiple,
    pad: Solution::LdsPadB,
    pad_interval: Solution::LdsBlockSizePerPadB,
    to_registers: Solution::DirectToVgprB,
    to_lds: Solution::DirectToLdsB,
};

pub(super) fn derive(
    solution: &mut Resolved<'_, '_, '_>,
    context: &Context<'_>,
) -> Result<(), Error> {
    let mut derivation = Derivation {
        depth: positive(solution.parameters, Solution::DepthU)?.min(MAX_FACTOR),
        matrix: solution.geometry.matrix,
        transpose: solution.int(Solution::TransposeLDS)?,
        solution,
        context,
    };
    derivation.run()?;
    // Stored logic says what the generator found, and other logic leaves it to the generator.
    let key = Solution::UseCustomMainLoopSchedule;
    if key.is_known_to(solution.parameters.runtime) {
        let wanted = solution.int(key)?;
        let is_scheduled = if wanted == OPEN || solution.parameters.node_at(key.index()).is_none() {
            has_hand_schedule(solution, context)?
        } else {
            wanted != 0 && context.matrix() == Matrix::Cdna4
        };
        solution.set(key, is_scheduled.into());
    }
    Ok(())
}

struct Derivation<'s, 'p, 'r, 'd> {
    solution: &'s mut Resolved<'p, 'r, 'd>,
    context: &'s Context<'s>,
    depth: i64,
    matrix: Option<MatrixLayout>,
    /// `TransposeLDS`.
    transpose: i64,
}

impl Derivation<'_, '_, '_, '_> {
    fn run(&mut self) -> Result<(), Error> {
        self.schedule()?;
        self.cache_bits()?;
        self.load_to_lds()?;
        let chiplets = self.int(Solution::WorkGroupMappingXCC)?;
        self.change(Solution::WorkGroupMappingXCC, chiplets.saturating_abs())?;
        if !self.stagger()? {
            return Ok(());
        }
        if self.is_sketch()? {
            self.solution.settle_read_widths(self.context.problem)?;
        } else if !self.move_data()? {
            return Ok(());
        }
        self.local_prefetch()?;
        self.epilogue()
    }

    /// Whether the solution lacks a key that upstream stores, and needs to derive it again. No
    /// builder says what its open values would be, so those that only a name has stay open.
    fn is_sketch(&self) -> Result<bool, Error> {
        let parameters = self.solution.parameters;
        let stored = parameters.node_at(Solution::MIInputPerThread.index());
        Ok(stored.is_none() && parameters.require(Solution::MatrixInstruction)?.len() == 4)
    }

    /// Settles how data gets to the instructions and back, or tells that it cannot.
    fn move_data(&mut self) -> Result<bool, Error> {
        self.lay_out_lds()?;
        self.vector_widths()?;
        self.local_read_width()?;
        self.read_widths()?;
        self.store_width()?;
        let Some(loads_a) = self.loads(&A)? else {
            return Ok(false);
        };
        let Some(loads_b) = self.loads(&B)? else {
            return Ok(false);
        };
        if !(self.read_to_registers(&A)? && self.read_to_registers(&B)?) {
            return Ok(false);
        }
        self.padding([loads_a, loads_b])?;
        self.stores()?;
        Ok(true)
    }

    fn int(&self, key: Int) -> Result<i64, Error> {
        self.solution.int(key)
    }

    fn flag(&self, key: Key<Solution, bool>) -> Result<bool, Error> {
        self.solution.flag(key)
    }

    /// A parameter that is multiplied or divided by, bounded so that neither can fail.
    fn size(&self, key: Int) -> Result<i64, Error> {
        Ok(self.int(key)?.clamp(1, MAX_FACTOR))
    }

    /// Most rules give the stored value again, and a name is quicker made of those.
    fn change(&mut self, key: Int, value: i64) -> Result<(), Error> {
        if self.int(key)? != value {
            self.solution.set(key, value);
        }
        Ok(())
    }

    fn tile(&self, side: &Side) -> i64 {
        self.solution.geometry.macro_tile[side.index].min(MAX_FACTOR)
    }

    /// The size of what is multiplied.
    fn bytes(&self) -> i64 {
        self.context.problem.data.bytes() as i64
    }

    /// The size of an element in memory.
    fn input_bytes(&self, side: &Side) -> i64 {
        self.context.problem.inputs[side.index].bytes() as i64
    }

    /// Whether an input's elements follow each other along M or N in memory, and not along K.
    fn is_tile_contiguous(&self, side: &Side) -> bool {
        let problem = self.context.problem;
        [!problem.trans_a, problem.trans_b][side.index]
    }

    /// Whether a kernel without a matrix instruction multiplies two pairs of elements at once.
    fn uses_dot_products(&self) -> bool {
        let problem = self.context.problem;
        let has_instruction = matches!(
            (self.context.matrix(), problem.data),
            (Matrix::Cdna3 | Matrix::Cdna4, DataType::Half) | (Matrix::Cdna4, DataType::BFloat16)
        );
        self.matrix.is_none()
            && has_instruction
            && problem.high_precision
            && Solution::WaveSplitK.is_known_to(problem.runtime)
    }

    /// The elements along K that a thread gives one matrix instruction.
    fn inputs_per_thread(&self, matrix: MatrixLayout) -> i64 {
        let [m, _, k, blocks] = matrix.instruction;
        let count = match self.context.matrix() {
            Matrix::Rdna3 => k,
            _ => m * k * blocks / self.solution.geometry.wavefront,
        };
        count.clamp(1, MAX_FACTOR)
    }

    /// The adjacent results that a thread gets from one matrix instruction.
    fn outputs_per_thread(&self) -> i64 {
        match (self.context.matrix(), self.context.problem.data) {
            (Matrix::Rdna3, _) | (_, DataType::Double | DataType::ComplexDouble) => 1,
            (Matrix::Rdna4, _) => 8,
            _ => 4,
        }
    }

    fn schedule(&mut self) -> Result<(), Error> {
        let problem = self.context.problem;
        if let (2, Some(matrix)) = (self.int(Solution::ScheduleIterAlg)?, self.matrix) {
            self.change(Solution::InnerUnroll, self.depth / matrix.instruction[2])?;
            self.change(Solution::PrefetchLocalRead, 1)?;
            self.change(Solution::_1LDSBuffer, 1)?;
            self.solution.set(Solution::ExpandPointerSwap, true);
        }
        let has_buffers = self.flag(Solution::BufferLoad)?;
        if !has_buffers {
            self.change(Solution::DirectToLds, 0)?;
        }
        let prefetch = self.int(Solution::PrefetchGlobalRead)?;
        let is_split = ![1, OPEN].contains(&self.int(Solution::GlobalSplitU)?);
        if !has_buffers || prefetch != 1 || is_split {
            self.solution.set(Solution::SuppressNoLoadLoop, false);
        }
        let swaps_deep = matches!(problem.data, DataType::Double | DataType::ComplexDouble)
            || problem.sparse != 0;
        if !(has_buffers && (prefetch == 1 || (prefetch > 1 && swaps_deep))) {
            self.solution.set(Solution::ExpandPointerSwap, false);
        }
        if problem.sparse == 0 {
            self.solution
                .set(Solution::DirectToVgprSparseMetadata, false);
        }
        Ok(())
    }

    fn cache_bits(&mut self) -> Result<(), Error> {
        if !self.context.matrix().has_non_temporal_bit() {
            for key in NON_TEMPORAL_TENSORS.into_iter().chain(NON_TEMPORAL_OTHERS) {
                let bits = self.int(key)?;
                if bits >= NON_TEMPORAL_BIT {
                    self.solution.set(key, bits - NON_TEMPORAL_BIT);
                }
            }
        }
        let shared = self.int(Solution::NonTemporal)?;
        if shared != OPEN {
            for key in NON_TEMPORAL_TENSORS {
                self.change(key, shared)?;
            }
        }
        Ok(())
    }

    /// Whether the stagger is valid.
    fn stagger(&mut self) -> Result<bool, Error> {
        let parameters = self.solution.parameters;
        let pass_bytes = self.int(Solution::DepthU)? * self.bytes();
        let mut stride = self.int(Solution::StaggerUStride)?;
        if self.int(Solution::StaggerU)? == 0 {
            self.change(Solution::StaggerUMapping, 0)?;
            stride = 0;
        }
        if stride == OPEN || parameters.runtime.raises_short_staggers {
            stride = stride.max(pass_bytes);
        }
        self.change(Solution::StaggerUStride, stride)?;
        if stride > 0 && stride <= pass_bytes / 2 {
            let stored = parameters.get(Solution::_staggerStrideShift)?;
            self.solution.stagger_shift = stored.unwrap_or(0);
            return Ok(false);
        }
        self.solution.stagger_shift = shift(pass_bytes, stride);
        Ok(true)
    }

    fn vector_widths(&mut self) -> Result<(), Error> {
        for side in [&A, &B] {
            if self.int(side.vector_width)? != OPEN {
                continue;
            }
            let width = match self.matrix {
                Some(matrix) if self.context.problem.sparse == 0 => {
                    widest(VECTOR_BYTES / self.bytes(), matrix.wave_tile[side.index])
                }
                _ => 1,
            };
            self.solution.set(side.vector_width, width);
        }
        Ok(())
    }

    fn store_width(&mut self) -> Result<(), Error> {
        if self.int(Solution::StoreVectorWidth)? != OPEN {
            return Ok(());
        }
        let along_m = self.size(A.vector_width)?;
        let is_k_split = self.solution.geometry.work_group[2] > 1;
        let outputs = self.outputs_per_thread();
        let width = if self.matrix.is_none() || is_k_split || self.flag(Solution::SourceSwap)? {
            along_m
        } else if along_m * outputs * self.context.problem.dest.bytes() as i64 <= VECTOR_BYTES {
            along_m * outputs
        } else {
            outputs
        };
        self.change(Solution::StoreVectorWidth, width)
    }

    fn stores(&mut self) -> Result<(), Error> {
        let problem = self.context.problem;
        if problem.sparse != 0 {
            self.change(Solution::AssertSummationElementMultiple, 8)?;
        }
        let generation = self.context.matrix();
        if self.matrix.is_some() && matches!(generation, Matrix::Rdna3 | Matrix::Rdna4) {
            self.solution.set(Solution::MIArchVgpr, true);
        }
        let limit = VECTOR_BYTES / problem.dest.bytes().max(problem.compute.bytes()) as i64;
        let mut width = self.int(Solution::StoreRemapVectorWidth)?;
        while width > limit {
            width /= 2;
        }
        self.change(Solution::StoreRemapVectorWidth, width)
    }

    /// A kernel cannot read ahead by a whole pass of its main loop.
    fn local_prefetch(&mut self) -> Result<(), Error> {
        let runtime = self.solution.parameters.runtime;
        let is_dot = self.uses_dot_products();
        let step = match self.matrix {
            Some(matrix) => matrix.instruction[2],
            None if is_dot => 2,
            None => 1,
        };
        let threads_along_k = self.solution.geometry.work_group[2];
        let steps = self.depth / threads_along_k / self.size(Solution::InnerUnroll)? / step;
        let mut prefetch = self.int(Solution::PrefetchLocalRead)?;
        if prefetch >= steps
            && self.int(Solution::ClusterLocalRead)? != 0
            && self.int(Solution::ScheduleIterAlg)? != 2
        {
            self.change(Solution::ClusterLocalRead, 0)?;
            prefetch = 0;
        }
        if self.matrix.is_none() {
            self.change(Solution::ClusterLocalRead, 0)?;
            if !runtime.keeps_prefetch_without_matrix {
                prefetch = 0;
            } else if is_dot {
                prefetch = prefetch.min(steps - 1).max(0);
            }
        }
        self.change(Solution::PrefetchLocalRead, prefetch)
    }

    fn epilogue(&mut self) -> Result<(), Error> {
        let (context, runtime) = (self.context, self.solution.parameters.runtime);
        if self.int(Solution::UseInstOffsetForGRO)? == OPEN {
            let is_direct = self.int(Solution::DirectToLds)? != 0;
            self.change(Solution::UseInstOffsetForGRO, is_direct.into())?;
        }
        self.solution.settle_activation_call(context.problem)?;
        if !context.problem.scale_ab.is_empty() {
            self.change(Solution::OptNoLoadLoop, 0)?;
        }
        if !(context.matrix().preloads_arguments() && context.hipcc.preloads_arguments(runtime)) {
            self.solution.set(Solution::PreloadKernArgs, false);
        }
        Ok(())
    }
}

/// Whether the generator has a main loop that was scheduled by hand for the solution.
fn has_hand_schedule(
    solution: &Resolved<'_, '_, '_>,
    context: &Context<'_>,
) -> Result<bool, Error> {
    let (problem, geometry) = (context.problem, &solution.geometry);
    let (Matrix::Cdna4, Some(matrix)) = (context.matrix(), geometry.matrix) else {
        return Ok(false);
    };
    let int = |key| solution.int(key);
    let shape = (
        geometry.macro_tile,
        int(Solution::DepthU)?,
        int(Solution::PrefetchLocalRead)?,
        problem.data.bytes(),
    );
    Ok(matches!(
        shape,
        ([256 | 192, 256], 64, 1, 2) | ([256, 256], 128, 0, 1)
    ) && matrix.waves == Some([2, 2])
        && matrix.instruction[0] == 16
        && int(Solution::PrefetchGlobalRead)? == 2
        && int(Solution::DirectToLds)? != 0
        && !(problem.trans_a && problem.trans_b))
}

/// The greatest power of two up to `limit` that divides `count`.
fn widest(limit: i64, count: i64) -> i64 {
    let mut widths = [16, 8, 4, 2].into_iter();
    let found = widths.find(|&width| width <= limit && count % width == 0);
    found.unwrap_or(1)
}
