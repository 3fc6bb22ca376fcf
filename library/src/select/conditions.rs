//! What a predicate asks of M, N and K, for problems that differ in nothing else.
//!
//! Only the shape of each predicate is stated here. Its limits are found by asking it.

use gemmsmith_schema::wire::{Predicate, SizeMapping};
use gemmsmith_target::Family;

use super::Query;
use super::holds::Setting;
use super::limits::{MAX_SPLIT_WORKSPACE, tile};

/// M, N and K.
pub type Size = [u64; 3];

/// The greatest M, N and K for which conditions are exact. It is that of the largest vocabularies.
pub const EXTENT: u64 = 1 << 18;

/// Something that a size meets or not. A `usize` is a position in [`Size`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    AtLeast(usize, u64),
    AtMost(usize, u64),
    Multiple(usize, u64),
    NoMultiple(usize, u64),
    /// The count of such tiles that cover M by N.
    TilesAtLeast([u64; 2], u64),
    TilesAtMost([u64; 2], u64),
}

impl Condition {
    pub const NEVER: Self = Self::AtMost(0, 0);

    pub fn holds(self, size: Size) -> bool {
        let tiles = |[m, n]: [u64; 2]| size[0].div_ceil(m) * size[1].div_ceil(n);
        match self {
            Self::AtLeast(axis, least) => size[axis] >= least,
            Self::AtMost(axis, most) => size[axis] <= most,
            Self::Multiple(axis, step) => size[axis].is_multiple_of(step),
            Self::NoMultiple(axis, step) => !size[axis].is_multiple_of(step),
            Self::TilesAtLeast(tile, least) => tiles(tile) >= least,
            Self::TilesAtMost(tile, most) => tiles(tile) <= most,
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::AtLeast(axis, least) => Self::AtMost(axis, least.saturating_sub(1)),
            Self::AtMost(axis, most) => Self::AtLeast(axis, most.saturating_add(1)),
            Self::Multiple(axis, step) => Self::NoMultiple(axis, step),
            Self::NoMultiple(axis, step) => Self::Multiple(axis, step),
            Self::TilesAtLeast(tile, least) => Self::TilesAtMost(tile, least.saturating_sub(1)),
            Self::TilesAtMost(tile, most) => Self::TilesAtLeast(tile, most.saturating_add(1)),
        }
    }
}

/// All that some predicates ask of a size.
#[derive(Default, PartialEq)]
pub(crate) struct Demands<'s> {
    pub conditions: Vec<Condition>,
    /// Those that no condition describes.
    pub others: Vec<&'s Predicate>,
}

enum Shape {
    Constant,
    /// A lower bound on each size.
    Floor,
    /// An upper bound on each size.
    Ceiling,
    /// An upper bound on the count of these tiles.
    Tiles([u64; 2]),
    Multiple(usize, u64),
    Between(usize, u64, u64),
    Other,
}

/// The last of `holding..failing`, or of the way down from `holding`, at which `holds` does.
pub(super) fn last_holding(mut holding: u64, mut failing: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while holding.abs_diff(failing) > 1 {
        let middle = holding.midpoint(failing);
        if holds(middle) {
            holding = middle;
        } else {
            failing = middle;
        }
    }
    holding
}

impl Query {
    /// The same problem at another size.
    pub fn at(&self, [m, n, k]: Size) -> Self {
        Self {
            m,
            n,
            k,
            ..self.clone()
        }
    }

    pub(super) fn asks_about_sizes(&self, predicate: &Predicate, setting: Setting<'_>) -> bool {
        !matches!(self.shape(predicate, setting), Shape::Constant)
    }

    /// The problem is a single packed product.
    pub(super) fn add_demands<'s>(
        &self,
        predicate: &'s Predicate,
        setting: Setting<'_>,
        demands: &mut Demands<'s>,
    ) {
        if let Predicate::And { value } = predicate {
            return (value.iter()).for_each(|each| self.add_demands(each, setting, demands));
        }
        let holds = |size| self.at(size).fails(predicate, setting).is_none();
        let along = |axis: usize, rest: u64, own: u64| {
            holds(std::array::from_fn(
                |at| if at == axis { own } else { rest },
            ))
        };
        let all = &mut demands.conditions;
        match self.shape(predicate, setting) {
            Shape::Constant if self.fails(predicate, setting).is_none() => {}
            Shape::Floor if holds([1; 3]) => {}
            Shape::Ceiling | Shape::Tiles(_) if holds([EXTENT; 3]) => {}
            Shape::Floor if holds([EXTENT; 3]) => {
                for axis in (0..3).filter(|&axis| !along(axis, EXTENT, 1)) {
                    let least = last_holding(EXTENT, 1, |own| along(axis, EXTENT, own));
                    all.push(Condition::AtLeast(axis, least));
                }
            }
            Shape::Ceiling if holds([1; 3]) => {
                for axis in (0..3).filter(|&axis| !along(axis, 1, EXTENT)) {
                    let most = last_holding(1, EXTENT, |own| along(axis, 1, own));
                    all.push(Condition::AtMost(axis, most));
                }
            }
            Shape::Tiles(tile) => {
                let fit = |tiles: u64| holds([tiles.saturating_mul(tile[0]), 1, EXTENT]);
                let most = last_holding(0, EXTENT * EXTENT, fit);
                all.push(Condition::TilesAtMost(tile, most));
            }
            Shape::Multiple(_, 1) => {}
            Shape::Multiple(axis, step @ 2..=EXTENT) => all.push(Condition::Multiple(axis, step)),
            Shape::Between(axis, least, most) => all.extend([
                Condition::AtLeast(axis, least),
                Condition::AtMost(axis, most),
            ]),
            Shape::Other => demands.others.push(predicate),
            _ => all.push(Condition::NEVER),
        }
    }

    fn shape(&self, predicate: &Predicate, setting: Setting<'_>) -> Shape {
        use Predicate as P;
        // Predicates count M, N, the batch and K.
        let on = |index: u64, shape: &dyn Fn(usize) -> Shape| match index {
            0 | 1 => shape(index as usize),
            3 => shape(2),
            _ => Shape::Constant,
        };
        let stride = |tensor, index: u64, value: u64| match index {
            // The sizes 0, 1 and 2 make a leading dimension tell which it is.
            1 => {
                let axis = self.at([0, 1, 2]).leading_dimension(tensor);
                Shape::Between(axis as usize, value, value)
            }
            2 => Shape::Other,
            _ => Shape::Constant,
        };
        let tiles = |m: i32, n: i32| [m, n].map(|side| u64::from(side.unsigned_abs()).max(1));
        let asks = |each| self.asks_about_sizes(each, setting);
        match predicate {
            P::And { value } | P::Or { value } if value.iter().any(asks) => Shape::Other,
            P::Not { value } if asks(value) => Shape::Other,
            P::Free0SizeMultiple { value, .. } => Shape::Multiple(0, *value),
            P::Free1SizeMultiple { value, .. } => Shape::Multiple(1, *value),
            P::BoundSizeMultiple { value, .. } => Shape::Multiple(2, *value),
            P::SizeMultiple { index, value } => on(*index, &|axis| Shape::Multiple(axis, *value)),
            P::SizeEqual { index, value } => {
                on(*index, &|axis| Shape::Between(axis, *value, *value))
            }
            P::SizeInRange { index, value } => on(*index, &|axis| {
                let end = value.max.unwrap_or(u64::MAX);
                Shape::Between(axis, value.min.unwrap_or(0), end.saturating_sub(1))
            }),
            P::StrideAEqual { index, value } => stride(0, *index, *value),
            P::StrideBEqual { index, value } => stride(1, *index, *value),
            P::StrideCEqual { index, value } => stride(2, *index, *value),
            P::StrideDEqual { index, value } => stride(3, *index, *value),
            P::LeadingFree0SizesGreaterOrEqual { .. }
            | P::LeadingFree1SizesGreaterOrEqual { .. }
            | P::SizeGreaterThan { .. }
            | P::GlobalSplitUCheckMinK { .. } => Shape::Floor,
            P::SizeLessThan { .. }
            | P::BufferLoadOffsetLimitCheck { .. }
            | P::BufferLoadOffsetLimitCheckBeta { .. }
            | P::BufferStoreOffsetLimitCheck { .. } => Shape::Ceiling,
            P::WorkgroupNumberCheck { value, .. } => Shape::Tiles(tiles(value[0], value[1])),
            P::SynchronizerSizeCheck { value, .. } if value.len() > 1 => {
                Shape::Tiles(tiles(value[0], value[1]))
            }
            P::LaunchLimits => {
                (setting.launch).map_or(Shape::Constant, |it| Shape::Tiles(tile(it)))
            }
            P::WorkspaceCheck { value, .. } => match (value, setting.launch) {
                (Some([.., ..=1]), _) => Shape::Tiles([1, 1]),
                (Some(_), _) if self.sums_bias_of_an_input() => Shape::Other,
                (Some(_), _) => Shape::Tiles([1, 1]),
                (None, Some(launch)) => self.shape_of_workspace(launch, setting.family),
                (None, None) => Shape::Constant,
            },
            P::MaxProblemSizeGreaterThan { value: 1.. }
            | P::AIGreaterThanEqual { .. }
            | P::AILessThanEqual { .. } => Shape::Other,
            _ => Shape::Constant,
        }
    }

    fn sums_bias_of_an_input(&self) -> bool {
        self.gradient && self.bias.is_some() && self.bias_source < 2
    }

    fn shape_of_workspace(&self, launch: &SizeMapping, family: Family) -> Shape {
        match (family, launch.global_split_u) {
            (Family::Tensile, _) if launch.stream_k > Some(0) => Shape::Other,
            (Family::Tensile, _) | (_, 0 | 1) => Shape::Tiles([1, 1]),
            (_, 2..) if !self.sums_bias_of_an_input() && self.workspace <= MAX_SPLIT_WORKSPACE => {
                Shape::Tiles(tile(launch))
            }
            _ => Shape::Other,
        }
    }
}
