//! Asking Tensile's decision trees, in its own 32-bit floats.

use gemmsmith_schema::wire::{Feature, Number, Tree};

use super::Query;

const NO: i32 = -1;
const YES: i32 = -2;

fn float(number: Number) -> f32 {
    number.to_f64() as f32
}

/// The share of whole steps that `steps` fills.
fn granularity(steps: f32) -> f32 {
    steps / steps.ceil()
}

impl Query {
    pub(super) fn feature(&self, feature: &Feature) -> f32 {
        let [m, n] = [self.m as f32, self.n as f32];
        let tiles_per_unit = |along_m, along_n, units| {
            (m * float(along_m)).ceil() * (n * float(along_n)).ceil() * float(units)
        };
        match feature {
            Feature::FreeSizeA { .. } => m,
            Feature::FreeSizeB { .. } => n,
            Feature::BatchSize { .. } => self.batch as f32,
            Feature::BoundSize { .. } => self.k as f32,
            Feature::Tile0Granularity { value } => granularity(m * float(*value)),
            Feature::Tile1Granularity { value } => granularity(n * float(*value)),
            Feature::CUGranularity { value } => {
                granularity(tiles_per_unit(value.mt0, value.mt1, value.cus))
            }
            Feature::WavesPerSIMD { value } => {
                tiles_per_unit(value.mt0, value.mt1, value.cus).ceil() * float(value.ws)
            }
            // Upstream takes N twice.
            Feature::ProblemScaleMeasure => {
                self.n.wrapping_mul(self.n).wrapping_mul(self.batch) as f32
            }
        }
    }
}

/// Follows the tree for a problem with these values of the features.
pub(super) fn says_yes(tree: &Tree, values: &[f32]) -> Result<bool, &'static str> {
    let mut position = 0;
    for _ in 0..=tree.tree.len() {
        let question = usize::try_from(position)
            .ok()
            .and_then(|position| tree.tree.get(position));
        let question = question.ok_or("a decision tree leads to a node that it does not have")?;
        let value = usize::try_from(question.feature_idx)
            .ok()
            .and_then(|feature| values.get(feature));
        let value = value.ok_or("a decision tree asks about a feature that is not listed")?;
        position = if *value <= float(question.threshold) {
            question.next_idx_lte
        } else {
            question.next_idx_gt
        };
        if position == YES || position == NO {
            return Ok(position == YES);
        }
    }
    Err("a decision tree leads in a circle")
}
