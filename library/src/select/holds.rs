//! Evaluating predicates as upstream's runtime does.

use gemmsmith_schema::wire::{Activation, DataType, OneOrList, Predicate, SizeMapping};
use gemmsmith_target::{Family, Target};

use super::limits::product;
use super::{Device, Factor, Metric, Query};

/// What a predicate may ask about, beside the problem.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub device: &'a Device<'a>,
    pub family: Family,
    /// That of the solution whose predicate it is.
    pub launch: Option<&'a SizeMapping>,
}

impl Query {
    /// The innermost predicate that keeps `predicate` from holding.
    pub(super) fn fails<'p>(
        &self,
        predicate: &'p Predicate,
        setting: Setting<'_>,
    ) -> Option<&'p Predicate> {
        match predicate {
            Predicate::And { value } => {
                let failed = value.iter().find(|each| !self.meets(each, setting))?;
                match failed {
                    Predicate::And { .. } | Predicate::AMDGPU { .. } => self.fails(failed, setting),
                    leaf => Some(leaf),
                }
            }
            Predicate::AMDGPU { value } => self.fails(value, setting),
            _ => (!self.meets(predicate, setting)).then_some(predicate),
        }
    }

    fn meets(&self, predicate: &Predicate, setting: Setting<'_>) -> bool {
        use Predicate as P;
        let Setting {
            device,
            family,
            launch,
        } = setting;
        let active = self.activation != Activation::None;
        match predicate {
            P::TruePred
            | P::EqualityMatching
            | P::FreeSizeMatching
            | P::RangeMatching
            | P::PredictionMatching
            | P::GridBasedMatching => true,
            P::FalsePred | P::Experimental | P::ExperimentalMLP | P::ExperimentalStreamK => false,
            P::CUEfficiency => self.metric == Metric::ComputeUnit,
            P::ExperimentalGrid => self.metric == Metric::Grid,
            P::ExperimentalDTree => self.metric == Metric::Trees,
            P::And { value } => value.iter().all(|each| self.meets(each, setting)),
            P::AMDGPU { value } => self.meets(value, setting),
            P::Or { value } => value.iter().any(|each| self.meets(each, setting)),
            P::Not { value } => !self.meets(value, setting),

            P::Processor { value } | P::TargetProcessor { value } => value == device.architecture,
            P::CUCount { value } => i64::from(*value) == i64::from(device.compute_units),
            P::IsAPU { value } => *value == i32::from(device.is_apu),
            P::PciChipId { value } => {
                let chips = Target::named(device.architecture).and_then(|target| target.chips);
                let is_asked = |id: u16| *value == i32::from(id);
                device.chip_id.is_some_and(is_asked)
                    || chips.is_some_and(|chips| {
                        is_asked(chips.base) && device.chip_id.is_none_or(|id| chips.contains(id))
                    })
            }

            P::Free0SizeMultiple { value, .. } => self.m.is_multiple_of(*value),
            P::Free1SizeMultiple { value, .. } => self.n.is_multiple_of(*value),
            P::BoundSizeMultiple { value, .. } => self.k.is_multiple_of(*value),
            P::BatchSizeEqual { value, .. } => self.batch == *value,
            P::LeadingFree0SizesGreaterOrEqual { value } => self.m >= *value,
            P::LeadingFree1SizesGreaterOrEqual { value } => self.n >= *value,
            P::AIGreaterThanEqual { value } => self.arithmetic_intensity() >= value.to_f64(),
            P::AILessThanEqual { value } => self.arithmetic_intensity() <= value.to_f64(),
            P::BatchSizeMultiple { value, .. } => self.batch.is_multiple_of(*value),
            P::SizeEqual { index, value } => self.size(*index) == Some(*value),
            P::SizeGreaterThan { index, value } => self.size(*index) > Some(*value),
            P::SizeLessThan { index, value } => self.size(*index).is_some_and(|size| size < *value),
            P::SizeMultiple { index, value } => self
                .size(*index)
                .is_some_and(|size| size.is_multiple_of(*value)),
            P::SizeInRange { index, value } => self.size(*index).is_some_and(|size| {
                (value.min.unwrap_or(0)..value.max.unwrap_or(u64::MAX)).contains(&size)
            }),
            P::MaxProblemSizeGreaterThan { value } => self.m.max(self.n).max(self.k) > *value,
            P::StrideAEqual { index, value } => self.stride(0, *index) == Some(*value),
            P::StrideBEqual { index, value } => self.stride(1, *index) == Some(*value),
            P::StrideCEqual { index, value } => self.stride(2, *index) == Some(*value),
            P::StrideDEqual { index, value } => self.stride(3, *index) == Some(*value),
            P::WorkspaceCheck {
                value: Some(value), ..
            } => self.workspace_suffices(*value),
            P::WorkspaceCheck { .. } => launch.is_none_or(|launch| match family {
                Family::Tensile => self.tensile_workspace_suffices(launch, device),
                Family::TensileLite => self.workspace_suffices_for(launch, device),
            }),
            P::LaunchLimits => launch.is_none_or(|launch| self.grid_fits(launch)),
            P::WorkgroupNumberCheck { value, .. } => self.work_groups_fit(*value),
            P::SynchronizerSizeCheck { value, .. } => self.synchronizer_suffices(value),
            P::GlobalSplitUCheckMinK {
                value: OneOrList::List([least, split]),
            } => *split == 1 || i128::from(self.k) >= i128::from(*least) * i128::from(*split),
            P::GlobalSplitUCheckMinK {
                value: OneOrList::One(least),
            } => self.k >= *least,
            P::WorkgroupMappingXCCCheck {
                value: [chiplets, group],
            } => {
                let group = if *group == -1 {
                    device.compute_units
                } else {
                    group.unsigned_abs()
                };
                // The 2026 runtime chooses a count for -1; builders of 2024 never write one.
                *chiplets == -1
                    || u32::try_from(*chiplets).is_ok_and(|chiplets| {
                        chiplets.is_power_of_two() && group.is_multiple_of(chiplets)
                    })
            }
            P::BufferLoadOffsetLimitCheck { value } => {
                self.offsets_fit(0, value.d_uor_mt0, value.shift_ptr_elem_a)
                    && self.offsets_fit(1, value.d_uor_mt1, value.shift_ptr_elem_b)
            }
            P::BufferLoadOffsetLimitCheckBeta { value } => {
                self.beta == Factor::Zero || self.offsets_fit(2, *value, 0)
            }
            P::BufferStoreOffsetLimitCheck { value } => self.offsets_fit(3, *value, 0),
            P::LDCEqualsLDD => self.stride(2, 1) == self.stride(3, 1),
            P::CDStridesEqual => {
                (1..=2).all(|index| self.stride(2, index) == self.stride(3, index))
            }

            P::OperationIdentifierEqual { value } => value == self.operation(),
            P::TypesEqual { value } => self.has_types(value),
            P::HighPrecisionAccumulate { value } => {
                *value == (self.compute_type.bytes() > self.types[0].bytes())
            }
            P::F32XdlMathOp { value } => *value == self.math_op,
            P::BetaZero => self.beta == Factor::Zero,
            P::BetaOne => self.beta == Factor::One,
            P::AlphaValue { value } => self.alpha.is(value),
            P::BetaValue { value } => self.beta.is(value),
            P::CEqualsD => self.in_place,
            P::DeterministicMode { value } => *value == self.deterministic,
            P::Fp16AltImpl => self.fp16_alt,
            P::Fp16AltImplRound => self.fp16_alt_rounds,
            P::StochasticRounding { value } => *value == self.stochastic_rounding,
            P::Activation { value } => {
                !active || matches!(value, Activation::All | Activation::HipblasltAll)
            }
            P::ActivationEnumWhiteList { value } => !active || value.contains(&self.activation),
            P::ActivationComputeType { value } => !active || *value == self.compute_type,
            P::UseGradient { value } => *value == self.gradient,
            P::UseBias { value } => self.bias.is_none() || *value != 0,
            P::BiasDataTypeWhiteList { value } => {
                self.bias.is_none_or(|bias| value.contains(&bias))
            }
            P::BiasSrcWhiteList { value } => {
                self.bias.is_none() || value.contains(&self.bias_source)
            }
            P::UseE { value } => *value == self.auxiliary,
            P::AmaxDCheck { value } => *value == self.amax_d,
            P::UseScaleAB { value } => self.scale_ab.is_empty() || value == self.scale_ab,
            P::UseScaleCD { value } => !self.scale_cd || *value,
            P::UseScaleAlphaVec { value } => !self.scale_alpha_vector || value & 1 != 0,
            P::Sparse { value } => *value == self.sparse,
            P::StridedBatched { value } => *value != self.batch_of_pointers,
            P::GroupedGemm { value } => *value == self.grouped,
            P::SupportDeviceUserArguments { value } => !self.grouped || *value,
            P::DataTypeE { value } => {
                !self.auxiliary || *value == self.auxiliary_type.unwrap_or(self.types[3])
            }
            P::SwizzleTensorA { value } => *value == self.swizzled[0],
            P::SwizzleTensorB { value } => *value == self.swizzled[1],
            P::MXBlockA { value } => *value == self.block_scales[0].map_or(0, |(block, _)| block),
            P::MXBlockB { value } => *value == self.block_scales[1].map_or(0, |(block, _)| block),
            P::DataTypeMXSA { value } => self.block_scales[0].is_none_or(|(_, own)| own == *value),
            P::DataTypeMXSB { value } => self.block_scales[1].is_none_or(|(_, own)| own == *value),

            // What a query cannot ask for.
            P::ActivationNoGuard { value }
            | P::UseGateResidual { value }
            | P::ScaleZeroPointA { value }
            | P::FusedGemmA2A { value } => !value,
            P::ScaleBlockSizeA { .. }
            | P::Int4EncodingA { .. }
            | P::FusedA2ATileDivisible { .. } => false,
            P::KernelLanguageCompatible { .. }
            | P::ArithmeticUnitCompatible { .. }
            | P::GateResidualDataTypeWhiteList { .. }
            | P::PersistentKernelCheck
            | P::ClusterDimCheck => true,
        }
    }

    fn has_types(&self, types: &[DataType]) -> bool {
        match types.split_first_chunk() {
            Some((stored, [])) => *stored == self.types,
            Some((stored, [input])) => *stored == self.types && *input == self.compute_input_type,
            Some((stored, inputs)) => {
                let [a, b] = self.compute_input_type.operands();
                *stored == self.types && inputs == [a, self.compute_input_type_b.unwrap_or(b)]
            }
            None => false,
        }
    }

    fn offsets_fit(&self, tensor: usize, columns: u64, overhang: u64) -> bool {
        let elements = product(&[self.leading_dimension(tensor), columns]).saturating_add(overhang);
        product(&[elements, self.types[tensor].bits()]) < 8 << 32
    }

    fn arithmetic_intensity(&self) -> f64 {
        let (m, n, k) = (self.m as f64, self.n as f64, self.k as f64);
        let [a, b, c, _] = self.types.map(|each| each.bits() as f64 / 8.0);
        let (depth, c_passes) = if self.beta == Factor::Zero {
            (k, 1.0)
        } else {
            (k + 1.0, 2.0)
        };
        2.0 * m * n * depth / (m * k * a + n * k * b + m * n * c * c_passes)
    }
}
