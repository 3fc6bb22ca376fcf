//! Tensile's decision trees. Its builder copies them from logic, whose keys are sorted.

use schemars::JsonSchema;

use super::Node;
use crate::formats::sorted_tag;
use crate::values::Number;

/// A number that trees ask about a problem.
#[derive(JsonSchema)]
#[schemars(tag = "type")]
pub(super) enum Feature {
    /// M.
    #[schemars(transform = sorted_tag)]
    FreeSizeA { index: u64 },
    /// N.
    #[schemars(transform = sorted_tag)]
    FreeSizeB { index: u64 },
    /// The batch count.
    #[schemars(transform = sorted_tag)]
    BatchSize { index: u64 },
    /// K.
    #[schemars(transform = sorted_tag)]
    BoundSize { index: u64 },
    /// The share of the tiles along M that is used; the value is 1 over a tile's M.
    Tile0Granularity { value: Number },
    /// The same along N.
    Tile1Granularity { value: Number },
    /// The share of the compute units' rounds that is used.
    CUGranularity { value: TileScales },
    /// The waves that each SIMD unit runs.
    WavesPerSIMD { value: WaveScales },
    /// N times N times the batch count.
    ProblemScaleMeasure,
}

/// The factors that turn a size into tiles for each compute unit.
#[derive(JsonSchema)]
pub(super) struct TileScales {
    /// 1 over the compute units, times the parts of K.
    cus: Number,
    /// 1 over a tile's M.
    mt0: Number,
    /// 1 over a tile's N.
    mt1: Number,
}

/// The factors that turn a size into waves for each SIMD unit.
#[derive(JsonSchema)]
pub(super) struct WaveScales {
    /// 1 over the compute units, times the parts of K.
    cus: Number,
    /// 1 over a tile's M.
    mt0: Number,
    /// 1 over a tile's N.
    mt1: Number,
    /// The waves of a work group for each SIMD unit.
    ws: Number,
}

/// Says whether one solution suits a problem.
#[derive(JsonSchema)]
pub(super) struct Tree {
    /// Its questions; the first is the root.
    tree: Vec<Question>,
    /// The solution.
    value: Node,
}

/// Compares a feature, and names the next question by position: -1 is no, and -2 yes.
#[derive(JsonSchema)]
struct Question {
    /// The feature's position.
    featureIdx: i32,
    /// Where a feature above the threshold leads.
    nextIdxGT: i32,
    /// Where any other leads.
    nextIdxLTE: i32,
    /// What the feature is compared with.
    threshold: Number,
}
