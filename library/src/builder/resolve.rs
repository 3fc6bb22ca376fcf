//! A solution's parameters as a builder settles them.
//!
//! A builder that trusts stored solutions only fills in their open values. The others
//! [derive](super::derivation) each one again.

use gemmsmith_schema::Key;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::{self, Activation, CustomKernel};
use gemmsmith_schema::yaml::Error;
use gemmsmith_target::Matrix;

use super::geometry::{Geometry, positive};
use super::hardware::Hardware;
use super::policy::{Policy, under_either_name};
use super::{HipccVersion, derivation, launch};
use crate::logic::Parameters;
use crate::logic::problem::Problem;

const MAX_READ_BYTES: i64 = 16;

/// How the partial results of one tile are added up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Accumulation {
    SingleBuffer = 1,
    MultipleBuffer = 2,
    SingleKernel = 3,
    StreamKPartials = 4,
}

pub(super) struct Context<'c> {
    pub problem: &'c Problem,
    pub hardware: &'c Hardware,
    pub hipcc: HipccVersion,
}

impl Context<'_> {
    /// The generation of the chip, which decides its traits.
    pub fn matrix(&self) -> Matrix {
        self.hardware.like.map_or(Matrix::None, |like| like.matrix)
    }
}

/// A solution's parameters after derivation.
pub(super) struct Resolved<'p, 'r, 'd> {
    pub parameters: &'p Parameters<'r, 'd>,
    pub geometry: Geometry,
    pub policy: Policy,
    pub launch: Option<CustomKernel>,
    pub algorithm: Accumulation,
    /// `None` where partial results are added straight into D.
    pub accumulation: Option<Accumulation>,
    pub stagger_shift: i64,
    /// Numbers and bools that replace the written ones, by field.
    changed: Vec<(usize, i64)>,
    /// A bit for each of those fields, modulo the bits, which spares most look-ups a search.
    may_be_changed: u128,
}

impl<'p, 'r, 'd> Resolved<'p, 'r, 'd> {
    pub fn new(
        parameters: &'p Parameters<'r, 'd>,
        custom_name: &str,
        context: &Context<'_>,
    ) -> Result<Self, Error> {
        let algorithm = match parameters.require(Solution::GlobalSplitUAlgorithm)? {
            "SingleBuffer" => Accumulation::SingleBuffer,
            "MultipleBuffer" => Accumulation::MultipleBuffer,
            "MultipleBufferSingleKernel" => Accumulation::SingleKernel,
            _ => {
                return Err(parameters.error(
                    Solution::GlobalSplitUAlgorithm,
                    "must be SingleBuffer, MultipleBuffer or MultipleBufferSingleKernel",
                ));
            }
        };
        let launch = if parameters.runtime.knows(wire::Solution::CUSTOM_KERNEL) {
            launch::read(parameters, custom_name)?
        } else {
            None
        };
        let geometry = Geometry::read(parameters, context, launch.as_ref())?;
        let mut resolved = Self {
            parameters,
            geometry,
            policy: Policy::read(parameters)?,
            launch,
            algorithm,
            accumulation: None,
            stagger_shift: 0,
            changed: Vec::with_capacity(24),
            may_be_changed: 0,
        };
        resolved.split_k(context.problem)?;
        if parameters.runtime.rederives_solutions {
            derivation::derive(&mut resolved, context)?;
        } else {
            resolved.fill_in(context)?;
        }
        Ok(resolved)
    }

    #[inline]
    pub fn changed(&self, index: usize) -> Option<i64> {
        if self.may_be_changed & bit(index) == 0 {
            return None;
        }
        self.changed
            .iter()
            .rev()
            .find(|(each, _)| *each == index)
            .map(|&(_, value)| value)
    }

    pub fn int(&self, key: Key<Solution, i64>) -> Result<i64, Error> {
        self.changed(key.index())
            .map_or_else(|| self.parameters.number(key), Ok)
    }

    /// An int that the library holds as `N`.
    pub fn number<N: TryFrom<i64>>(&self, key: Key<Solution, i64>) -> Result<N, Error> {
        self.parameters.fit(key, self.int(key)?)
    }

    pub fn flag(&self, key: Key<Solution, bool>) -> Result<bool, Error> {
        self.changed(key.index())
            .map_or_else(|| self.parameters.require(key), |value| Ok(value != 0))
    }

    pub fn set<T: gemmsmith_schema::Readable + Into<i64>>(
        &mut self,
        key: Key<Solution, T>,
        value: T,
    ) {
        self.changed.push((key.index(), value.into()));
        self.may_be_changed |= bit(key.index());
    }

    fn split_k(&mut self, problem: &Problem) -> Result<(), Error> {
        let stream_k = self.policy.stream_k;
        self.set(Solution::StreamK, stream_k);
        self.accumulation = match self.algorithm {
            _ if stream_k > 0 && self.int(Solution::StreamKAtomic)? == 0 => {
                Some(Accumulation::StreamKPartials)
            }
            Accumulation::SingleBuffer if problem.compute == problem.dest => None,
            algorithm => Some(algorithm),
        };
        if !self.policy.shares_tiles() {
            for key in [
                Solution::StreamKAtomic,
                Solution::StreamKXCCMapping,
                Solution::DebugStreamK,
            ] {
                self.set(key, 0);
            }
        }
        if self.policy.is_persistent() {
            self.set(Solution::GlobalSplitU, 0);
            self.algorithm = Accumulation::MultipleBuffer;
        }
        Ok(())
    }

    fn fill_in(&mut self, context: &Context<'_>) -> Result<(), Error> {
        let parameters = self.parameters;
        self.set(Solution::WavefrontSize, self.geometry.wavefront);
        if let Some(depth) = self
            .launch
            .as_ref()
            .and_then(|launch| launch.macrotile.as_ref()?.last())
        {
            self.set(Solution::DepthU, *depth as i64);
            self.set(
                Solution::StoreVectorWidth,
                self.int(Solution::StoreVectorWidth)?.max(1),
            );
        } else {
            positive(parameters, Solution::DepthU)?;
        }
        self.settle_direct_loads()?;

        for (newer, older) in [
            (Solution::PersistentXCCMapping, Solution::StreamKXCCMapping),
            (Solution::WorkQueueStealing, Solution::StreamKWorkStealing),
        ] {
            self.set(newer, under_either_name(parameters, newer, older)?);
        }
        if !self.policy.is_persistent() {
            self.set(Solution::PrefetchAcrossPersistent, 0);
            self.set(Solution::ReuseAcrossPersistent, 0);
        }
        self.settle_activation_call(context.problem)?;
        // -1 asks the generator for a schedule if it has one, and stored solutions say 0 or 1.
        self.set(
            Solution::UseCustomMainLoopSchedule,
            self.int(Solution::UseCustomMainLoopSchedule)?.max(0),
        );
        let pass_bytes =
            (self.int(Solution::DepthU)? * context.problem.data.bits() as i64 / 8).max(1);
        if self.int(Solution::StaggerUStride)? == -1 {
            self.set(Solution::StaggerUStride, pass_bytes);
        }
        self.stagger_shift = match parameters.get(Solution::_staggerStrideShift)? {
            Some(stored) => stored,
            None => shift(pass_bytes, self.int(Solution::StaggerUStride)?),
        };
        self.settle_read_widths(context.problem)
    }

    pub fn settle_direct_loads(&mut self) -> Result<(), Error> {
        let direct = self.int(Solution::DirectToLds)?;
        for (key, modes) in [
            (Solution::DirectToLdsA, [1, 2]),
            (Solution::DirectToLdsB, [1, 3]),
        ] {
            let stored = self.parameters.get(key)?;
            self.set(key, stored.unwrap_or(modes.contains(&direct)));
        }
        Ok(())
    }

    pub fn settle_activation_call(&mut self, problem: &Problem) -> Result<(), Error> {
        if problem.activation == Activation::None || !self.flag(Solution::ActivationFused)? {
            self.set(Solution::ActivationFuncCall, false);
        }
        Ok(())
    }

    pub fn settle_read_widths(&mut self, problem: &Problem) -> Result<(), Error> {
        let tensors = [
            (Solution::GlobalReadVectorWidthA, Solution::UnrollMajorLDSA),
            (Solution::GlobalReadVectorWidthB, Solution::UnrollMajorLDSB),
        ];
        for ((key, k_major), tile) in tensors.into_iter().zip(self.geometry.macro_tile) {
            if self.int(key)? != -1 {
                continue;
            }
            let per_thread = tile * self.int(Solution::DepthU)? / self.geometry.threads;
            let mut limit = MAX_READ_BYTES / problem.data.bytes() as i64;
            let local_width = self.int(Solution::LocalReadVectorWidth)?;
            if self.parameters.get(k_major)? == Some(true) && local_width > 0 {
                limit = limit.min(local_width);
            }
            let width = [16, 8, 4, 2]
                .into_iter()
                .find(|&width| width <= limit && per_thread % width == 0);
            self.set(key, width.unwrap_or(1));
        }
        Ok(())
    }
}

fn bit(field: usize) -> u128 {
    1_u128.rotate_left(field as u32)
}

/// How often a pass of the main loop must double to reach the stride.
pub(super) fn shift(pass_bytes: i64, stride: i64) -> i64 {
    (0..)
        .take_while(|shift| pass_bytes << shift < stride)
        .count() as i64
}
