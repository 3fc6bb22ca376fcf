//! How well a solution's tiles fit a problem and a GPU. These are counts, not times.

use gemmsmith_schema::wire::{DataType, SizeMapping, Solution};

use super::limits::{product, tile};
use super::{Device, Query};

/// How a solution shares out a problem.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// A tile's rows and columns, and the elements of K in one pass of its loop.
    pub tile: [u64; 3],
    /// The tiles of the whole batch.
    pub tiles: u64,
    /// How K is shared out.
    pub split: Split,
    /// The share of the tiles' elements that lies outside the result.
    pub padding: f64,
    /// The units that get nothing in the last round.
    pub idle_units: u64,
    /// The share of all rounds of all units in which a unit has nothing.
    pub idle: f64,
}

/// How the sum along K is shared out among work groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// Each tile has this many, which is 1 without split-K.
    Fixed(u64),
    /// The runtime chooses, and about this many fill the GPU.
    Automatic(u64),
    /// Stream-K deals out single passes of the loop. It is taken to use every unit that it can.
    StreamK,
}

impl Query {
    /// How `solution` shares out this problem on `device`.
    pub fn fit(&self, solution: &Solution, device: &Device<'_>) -> Fit {
        let launch = &solution.size_mapping;
        let ([rows, columns], depth) = (tile(launch), launch.depth_u.max(1));
        let tiles = product(&[self.tiles([rows, columns]), self.batch]);
        let passes = self.k.div_ceil(depth).max(1);
        let parts = self.parts(launch, device).max(1);
        // A part beyond the loop's last pass has nothing to sum.
        let (split, busy_parts) = match launch.global_split_u {
            _ if streams(launch) => (Split::StreamK, passes),
            ..0 => (Split::Automatic(parts), parts.min(passes)),
            _ => (Split::Fixed(parts), parts.min(passes)),
        };
        let (pieces, units) = (product(&[tiles, busy_parts]), device.compute_units.max(1));
        let idle_units = (u64::from(units) - pieces % u64::from(units)) % u64::from(units);
        let filled = |size: u64, step: u64| match size {
            0 => 1.0,
            _ => size as f64 / (size.div_ceil(step) as f64 * step as f64),
        };
        Fit {
            tile: [rows, columns, depth],
            tiles,
            split,
            padding: 1.0 - filled(self.m, rows) * filled(self.n, columns),
            idle_units,
            idle: 1.0 - filled(pieces, units.into()),
        }
    }

    /// The multiplications and additions of one call, without those of the epilogue.
    pub fn operations(&self) -> f64 {
        let sizes = [self.m, self.n, self.k, self.batch].map(|size| size as f64);
        let per_term = match self.types[0] {
            DataType::ComplexFloat | DataType::ComplexDouble => 8.0,
            _ => 2.0,
        };
        per_term * sizes.iter().product::<f64>()
    }
}

fn streams(launch: &SizeMapping) -> bool {
    match launch.tile_processing_strategy.as_deref() {
        Some(strategy) => strategy == "StreamK",
        None => launch.stream_k > Some(0) && launch.stream_k_force_dp_only.unwrap_or(0) == 0,
    }
}
