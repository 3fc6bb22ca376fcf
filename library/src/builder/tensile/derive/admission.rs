//! How partial sums are kept, and what must hold before anything else is derived.

use gemmsmith_schema::Record;
use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::{Error, Scalar};

use super::super::values::{Value, Values};
use super::{Solution, Step, reject_if, stored_int};
use crate::logic::TensileProblem;

/// Where the parts of a split K are summed, if not in D.
#[derive(Clone, Copy, Default)]
pub struct Accumulation {
    /// The kind of buffer, as a library numbers it.
    pub buffer: i32,
    /// The workspace for each element of D.
    pub bytes: i64,
    /// Whether it is anything but null.
    pub is_stated: bool,
    /// Whether it is anything but null or false.
    pub is_on: bool,
}

impl Accumulation {
    const BUFFERS: [&str; 3] = ["SingleBuffer", "MultipleBuffer", "PartialsBuffer"];

    fn named(name: &str, bytes: i64) -> Self {
        let position = Self::BUFFERS.iter().position(|each| *each == name);
        Self {
            buffer: position.map_or(0, |position| position as i32 + 1),
            bytes,
            is_stated: true,
            is_on: !name.is_empty(),
        }
    }

    /// What the logic stores counts, even where the parameters say otherwise.
    pub(super) fn of(
        own: &Record<'_, S>,
        values: &Values<'_>,
        problem: &TensileProblem,
    ) -> Result<Self, Error> {
        let size = S::_WorkspaceSizePerElemC;
        if let (Some(kind), Some(node)) = (own.node(S::_GlobalAccumulation), own.node(size)) {
            let bytes = stored_int(own, size).filter(|bytes| *bytes >= 0);
            let bytes = bytes.ok_or_else(|| node.error("this must be a number of bytes"))?;
            return Ok(match kind.scalar() {
                Some(Scalar::Str(name)) => Self::named(name, bytes),
                other => Self {
                    buffer: 0,
                    bytes,
                    is_stated: !kind.is_null(),
                    is_on: other.and_then(Scalar::to_bool) == Some(true),
                },
            });
        }
        let [single, multiple, partials] = Self::BUFFERS;
        let (bytes, parts) = (problem.compute.bytes() as i64, values.int(S::GlobalSplitU));
        let algorithm = values.text(S::GlobalSplitUAlgorithm);
        Ok(if parts > 1 && algorithm == multiple {
            Self::named(multiple, bytes * parts)
        } else if parts > 1 && algorithm == single && problem.compute != problem.dest {
            Self::named(single, bytes)
        } else if values.int(S::StreamK) > 0 && !values.is(S::StreamKAtomic) {
            Self::named(partials, bytes)
        } else {
            Self::default()
        })
    }

    /// Whether each part has a buffer of its own, so that none needs atomics.
    pub fn is_separate(self) -> bool {
        self.buffer == 2
    }
}

impl Solution<'_, '_> {
    /// Whether Stream-K and preloading are possible as asked for.
    pub(super) fn admit(&mut self) -> Step<bool> {
        let streams = self.settle_stream_k()?;
        if self.is_assembly() && !self.values.is(S::BufferLoad) {
            self.values.set(S::StaggerU, 0);
        }
        Ok(self.settle_preloading() && streams)
    }

    fn settle_stream_k(&mut self) -> Step<bool> {
        let values = &self.values;
        if !values.is(S::StreamK) {
            self.values.set(S::StreamKAtomic, 0);
            self.values.set(S::StreamKXCCMapping, 0);
            self.values.set(S::DebugStreamK, 0);
            return Ok(true);
        }
        let [waves_m, waves_n] = self.matrix_for(S::StreamK)?.waves;
        let can_add_atomically = self.problem.data == DataType::Float
            && values.is(S::BufferStore)
            && self.tile.local_split == 1;
        Ok(waves_m * waves_n == 4
            && !(self.uses_matrix && self.chip.has_wmma())
            && values.int(S::GlobalSplitU) <= 1
            && !values.is(S::PersistentKernel)
            && self.problem.strided_batched
            && (values.int(S::StreamKXCCMapping) <= 0 || self.chip.has_chiplets)
            && (values.int(S::StreamKAtomic) != 1 || can_add_atomically))
    }

    fn settle_preloading(&mut self) -> bool {
        use DataType::{BFloat16, Float, Half};
        let (values, problem) = (&mut self.values, self.problem);
        if !self.chip.matrix.preloads_arguments() {
            values.set(S::PreloadKernelArguments, 0);
        }
        let is_possible = problem.strided_batched
            && matches!(problem.data, Float | Half | BFloat16)
            && problem.use_beta
            && !problem.initial_strides_ab
            && values.int(S::WorkGroupMapping).abs() <= 1
            && values.is(S::PrefetchGlobalRead)
            && values.text(S::EdgeType) != "ShiftPtr"
            && !values.is(S::StaggerU);
        values.choose(S::PreloadKernelArguments, is_possible);
        if *values.value(S::DelayRemainingArguments) == Value::Absent {
            values.set(S::DelayRemainingArguments, false);
        }
        match values.int(S::PreloadKernelArguments) {
            1 => is_possible,
            _ => !values.is(S::DelayRemainingArguments),
        }
    }

    pub(super) fn suit_chip(&mut self) -> Step {
        if self.values.int(S::ScheduleIterAlg) == 2 {
            let k = self.matrix_for(S::ScheduleIterAlg)?.k();
            let values = &mut self.values;
            values.set(S::InnerUnroll, values.int(S::DepthU).div_euclid(k));
            values.set(S::PrefetchLocalRead, 1);
            values.set(S::ExpandPointerSwap, 1);
            values.set(S::_1LDSBuffer, 1);
        }
        if !matches!(self.values.text(S::MemoryModifierFormat), "GLC" | "SC0") {
            let spelling = if self.chip.has_glc { "GLC" } else { "SC0" };
            self.set_text(S::MemoryModifierFormat, spelling);
        }
        let (values, chip) = (&mut self.values, self.chip);
        if !matches!(values.value(S::ForceStoreSC1), Value::Int(0 | 1)) {
            values.set(S::ForceStoreSC1, chip.needs_coherent_stores);
        }
        for key in [
            S::NonTemporalA,
            S::NonTemporalB,
            S::NonTemporalC,
            S::NonTemporalD,
        ] {
            if values.int(key) >= 4 && !chip.matrix.has_non_temporal_bit() {
                values.set(key, values.int(key) - 4);
            }
        }
        reject_if(self.uses_matrix && !self.can_multiply_matrices())
    }

    fn can_multiply_matrices(&self) -> bool {
        use DataType::{Int8x4, Int32, XFloat32};
        let (chip, is_narrow) = (self.chip, self.bytes < 4);
        let by_mfma = chip.has_mfma() && (self.problem.high_precision || !is_narrow);
        let by_wmma = chip.has_wmma() && is_narrow && self.values.int(S::WavefrontSize) != 64;
        (by_mfma || by_wmma)
            && !matches!(self.problem.data, Int8x4 | Int32 | XFloat32)
            && !self.values.is(S::InterleaveAlpha)
    }
}
