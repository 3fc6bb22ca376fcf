//! Evaluating predicates as upstream's runtime does.

use gemmsmith_schema::wire::{Activation, Predicate};

use super::{Device, Query};

const MAX_SPLIT_WORKSPACE: u64 = 128 << 20;
const SYNCHRONIZER_WORDS: f32 = 40960.0;
const BIAS_OF_D: i32 = 3;

fn product(factors: &[u64]) -> u64 {
    factors
        .iter()
        .fold(1, |product, &factor| product.saturating_mul(factor))
}

impl Query {
    pub(super) fn meets(&self, predicate: &Predicate, device: &Device<'_>) -> bool {
        use Predicate as P;
        let active = self.activation != Activation::None;
        match predicate {
            P::TruePred | P::EqualityMatching | P::FreeSizeMatching => true,
            // hipBLASLt asks for device efficiency.
            P::FalsePred | P::CUEfficiency | P::Experimental => false,
            P::And { value } => value.iter().all(|each| self.meets(each, device)),
            P::Or { value } => value.iter().any(|each| self.meets(each, device)),
            P::Not { value } => !self.meets(value, device),

            P::AMDGPU { value } => self.meets(value, device),
            P::Processor { value } => value == device.architecture,
            P::CUCount { value } => i64::from(*value) == i64::from(device.compute_units),

            P::Free0SizeMultiple { value, .. } => self.m.is_multiple_of(*value),
            P::Free1SizeMultiple { value, .. } => self.n.is_multiple_of(*value),
            P::BoundSizeMultiple { value, .. } => self.k.is_multiple_of(*value),
            P::BatchSizeEqual { value, .. } => self.batch == *value,
            P::LeadingFree0SizesGreaterOrEqual { value } => self.m >= *value,
            P::LeadingFree1SizesGreaterOrEqual { value } => self.n >= *value,
            P::AIGreaterThanEqual { value } => self.arithmetic_intensity() >= value.to_f64(),
            P::AILessThanEqual { value } => self.arithmetic_intensity() <= value.to_f64(),
            P::WorkspaceCheck { value, .. } => self.workspace_suffices(*value),
            P::SynchronizerSizeCheck {
                value: [tile_m, tile_n, wave_tiles, batches, threads],
                ..
            } => {
                let tiles = (self.m as f32 / *tile_m as f32).ceil()
                    * (self.n as f32 / *tile_n as f32).ceil();
                tiles * *wave_tiles as f32 * (threads / 64) as f32 * *batches as f32
                    <= SYNCHRONIZER_WORDS
            }
            P::GlobalSplitUCheckMinK {
                value: [least, split],
            } => *split == 1 || i128::from(self.k) >= i128::from(*least) * i128::from(*split),
            P::WorkgroupMappingXCCCheck {
                value: [chiplets, group],
            } => {
                let group = if *group == -1 {
                    device.compute_units
                } else {
                    group.unsigned_abs()
                };
                u32::try_from(*chiplets).is_ok_and(|chiplets| {
                    chiplets.is_power_of_two() && group.is_multiple_of(chiplets)
                })
            }
            P::BufferLoadOffsetLimitCheck { value } => {
                self.offsets_fit(0, value.d_uor_mt0, value.shift_ptr_elem_a)
                    && self.offsets_fit(1, value.d_uor_mt1, value.shift_ptr_elem_b)
            }
            P::BufferLoadOffsetLimitCheckBeta { value } => {
                self.beta_is_zero || self.offsets_fit(2, *value, 0)
            }
            P::BufferStoreOffsetLimitCheck { value } => self.offsets_fit(3, *value, 0),
            P::CDStridesEqual => self.leading_dimension(2) == self.leading_dimension(3),

            P::OperationIdentifierEqual { value } => value == self.operation(),
            P::TypesEqual {
                value: [types @ .., input],
            } => *types == self.types && *input == self.compute_input_type,
            P::HighPrecisionAccumulate { value } => {
                *value == (self.compute_type.bytes() > self.types[0].bytes())
            }
            P::F32XdlMathOp { value } => *value == self.math_op,
            P::BetaZero => self.beta_is_zero,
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
            P::BiasSrcWhiteList { value } => self.bias.is_none() || value.contains(&BIAS_OF_D),
            P::UseE { value } => *value == self.auxiliary,
            P::AmaxDCheck { value } => *value == self.amax_d,
            P::UseScaleAB { value } => self.scale_ab.is_empty() || value == self.scale_ab,
            P::UseScaleCD { value } => !self.scale_cd || *value,
            P::UseScaleAlphaVec { value } => !self.scale_alpha_vector || value & 1 != 0,
            P::Sparse { value } => *value == self.sparse,
            P::StridedBatched { value } => *value,
            P::GroupedGemm { value }
            | P::ActivationNoGuard { value }
            | P::DeterministicMode { value } => !value,
            P::SupportDeviceUserArguments { .. } | P::KernelLanguageCompatible { .. } => true,
        }
    }

    fn offsets_fit(&self, tensor: usize, columns: u64, overhang: u64) -> bool {
        let elements = product(&[self.leading_dimension(tensor), columns]).saturating_add(overhang);
        product(&[elements, self.types[tensor].bytes()]) < 1 << 32
    }

    fn workspace_suffices(&self, [per_result, per_bias, split]: [i32; 3]) -> bool {
        let bytes = |per_element: i32| {
            if split > 1 {
                product(&[
                    per_element.unsigned_abs().into(),
                    split.unsigned_abs().into(),
                ])
            } else {
                0
            }
        };
        let results = product(&[self.m, self.n, self.batch, bytes(per_result)]);
        // Without a split, a bias gradient is reduced from a copy of the whole result.
        let reduction = match self.gradient && self.bias.is_some() {
            true if split <= 1 => {
                product(&[self.m, self.n, self.batch, per_bias.unsigned_abs().into()])
            }
            _ => 0,
        };
        results <= MAX_SPLIT_WORKSPACE && results.saturating_add(reduction) <= self.workspace
    }

    fn arithmetic_intensity(&self) -> f64 {
        let (m, n, k) = (self.m as f64, self.n as f64, self.k as f64);
        let [a, b, c, _] = self.types.map(|each| each.bytes() as f64);
        let c_passes = if self.beta_is_zero { 1.0 } else { 2.0 };
        2.0 * m * n * k / (m * k * a + n * k * b + m * n * c * c_passes)
    }
}
