//! Whether a launch fits the workspace, the synchroniser and the grid.

use gemmsmith_schema::wire::SizeMapping;

use super::{Device, Query};

pub(super) const MAX_SPLIT_WORKSPACE: u64 = 128 << 20;
/// The synchroniser of loaders whose predicate counts threads, and of those where it counts waves.
const SYNCHRONIZER_WORDS_BY_THREADS: u64 = 40960;
const SYNCHRONIZER_WORDS_BY_WAVES: u64 = 409_600 * 16;
/// Kernels count work groups in a float.
const MAX_WORK_GROUPS: u64 = 1 << 24;
/// The split-K factor that leaves the choice to the runtime.
const AUTOMATIC: i32 = -1;

pub(super) fn product(factors: &[u64]) -> u64 {
    factors
        .iter()
        .fold(1, |product, &factor| product.saturating_mul(factor))
}

fn unsigned(value: i32) -> u64 {
    value.unsigned_abs().into()
}

pub(super) fn tile(launch: &SizeMapping) -> [u64; 2] {
    [0, 1].map(|side| launch.macro_tile.get(side).copied().unwrap_or(1).max(1))
}

impl Query {
    /// The tiles of one matrix.
    pub(super) fn tiles(&self, [m, n]: [u64; 2]) -> u64 {
        product(&[self.m.div_ceil(m.max(1)), self.n.div_ceil(n.max(1))])
    }

    pub(super) fn workspace_suffices(&self, [per_result, per_bias, split]: [i32; 3]) -> bool {
        let parts = if split > 1 { unsigned(split) } else { 0 };
        let results = product(&[self.m, self.n, self.batch, unsigned(per_result), parts]);
        let reduction = self.bias_reduction(unsigned(per_bias), parts);
        results <= MAX_SPLIT_WORKSPACE && results.saturating_add(reduction) <= self.workspace
    }

    /// The split-K factor. Where the runtime chooses, it fills the GPU with parts of three passes or more.
    pub(super) fn parts(&self, launch: &SizeMapping, device: &Device<'_>) -> u64 {
        u64::try_from(launch.global_split_u).unwrap_or_else(|_| {
            let tiles = product(&[self.tiles(tile(launch)), self.batch]);
            (u64::from(device.compute_units) / tiles.max(1)).min(self.k / launch.depth_u.max(1) / 3)
        })
    }

    /// In 2026, partial results are whole tiles. Stream-K makes do without workspace.
    pub(super) fn workspace_suffices_for(&self, launch: &SizeMapping, device: &Device<'_>) -> bool {
        let [m, n] = tile(launch);
        let tiles = product(&[self.tiles([m, n]), self.batch]);
        let split = self.parts(launch, device);
        let parts = if split > 1 { split } else { 0 };
        let per_element = product(&[launch.workspace_size_per_elem_c, parts]);
        let reduction =
            self.bias_reduction(launch.workspace_size_per_elem_bias.unwrap_or(0), parts);
        product(&[self.m, self.n, self.batch, per_element]) <= MAX_SPLIT_WORKSPACE
            && product(&[tiles, m, n, per_element]).saturating_add(reduction) <= self.workspace
    }

    pub(super) fn tensile_workspace_suffices(
        &self,
        launch: &SizeMapping,
        device: &Device<'_>,
    ) -> bool {
        /// rocBLAS offers whole multiples of this.
        const STEP: u64 = 256;
        self.tensile_workspace(launch, device) <= self.workspace / STEP * STEP
    }

    /// The bytes that one of Tensile's kernels needs. Stream-K keeps a tile for each compute unit,
    /// and a flag for each unless the tiles divide evenly among them.
    fn tensile_workspace(&self, launch: &SizeMapping, device: &Device<'_>) -> u64 {
        let per_element = launch.workspace_size_per_elem_c;
        if launch.stream_k.unwrap_or(0) <= 0 || launch.stream_k_atomic.unwrap_or(0) != 0 {
            return product(&[self.m, self.n, self.batch, per_element]);
        }
        let [m, n] = tile(launch);
        let units = u64::from(device.compute_units);
        let is_even = product(&[self.tiles([m, n]), self.batch]).is_multiple_of(units);
        let flags = if is_even { 0 } else { units * 4 };
        product(&[m, n, per_element, units]).saturating_add(flags)
    }

    /// The bytes in which the gradient of a bias is summed.
    fn bias_reduction(&self, per_element: u64, parts: u64) -> u64 {
        match self.bias_source {
            _ if !self.gradient || self.bias.is_none() => 0,
            0 => product(&[self.m, per_element, parts]),
            1 => product(&[self.n, per_element, parts]),
            // Without a split, that needs a copy of the whole result.
            _ if parts == 0 => product(&[self.m, self.n, self.batch, self.compute_type.bytes()]),
            _ => 0,
        }
    }

    pub(super) fn synchronizer_suffices(&self, value: &[i32]) -> bool {
        let words = |[m, n, wave_tiles, batches, waves]: [i32; 5]| {
            product(&[
                self.tiles([m, n].map(unsigned)),
                unsigned(wave_tiles),
                unsigned(batches),
                unsigned(waves),
            ])
        };
        match *value {
            [m, n, tiles, batches, threads] => {
                words([m, n, tiles, batches, threads / 64]) <= SYNCHRONIZER_WORDS_BY_THREADS
            }
            [.., 1 | AUTOMATIC] => true,
            [m, n, tiles, batches, waves, _] => {
                product(&[words([m, n, tiles, batches, waves]), self.batch])
                    <= SYNCHRONIZER_WORDS_BY_WAVES
            }
            _ => false,
        }
    }

    pub(super) fn work_groups_fit(&self, [m, n, split]: [i32; 3]) -> bool {
        let groups = product(&[
            self.tiles([m, n].map(unsigned)),
            self.batch,
            unsigned(split.max(1)),
        ]);
        split == AUTOMATIC || groups <= MAX_WORK_GROUPS
    }

    pub(super) fn grid_fits(&self, launch: &SizeMapping) -> bool {
        let threads = product(&[
            product(&launch.work_group),
            self.tiles(tile(launch)),
            self.batch,
        ]);
        threads <= u32::MAX.into()
    }

    /// A rough run time: rounds of tiles, each with its arithmetic and its reads.
    pub(super) fn cost(&self, launch: &SizeMapping, device: &Device<'_>) -> u64 {
        /// Multiplications that take as long as reading an element.
        const READ: u64 = 32;
        let [m, n] = tile(launch);
        let rounds =
            product(&[self.tiles([m, n]), self.batch]).div_ceil(device.compute_units.max(1).into());
        let per_step = product(&[m, n]).saturating_add(product(&[READ, m.saturating_add(n)]));
        let depth = launch.depth_u.max(1);
        product(&[rounds, per_step, self.k.div_ceil(depth), depth])
    }
}
