//! The cost model: how long a solution should take, from a chip's published rates.
//!
//! Tiles go to the compute units in rounds. A step of K takes as long as the slowest of the matrix
//! instructions, the reads of shared memory and the loads from L2. The whole can be no faster than
//! main memory. `docs/tuning.md` states the model; only its figures for sm_90 were ever measured.

use gemmsmith_kernels_sys::{Arch, RawGemm, Scalar, Schedule, Solution, Tiling};

const SPLITS: [u32; 9] = [1, 2, 3, 4, 6, 8, 12, 16, 32];
/// The fewest steps of K that are worth a split of their own.
const STEPS_IN_A_SPLIT: u64 = 4;

/// Cycles, and bytes in a cycle of one compute unit.
const LAUNCH_CYCLES: f64 = 3000.0;
const LOAD_LATENCY: f64 = 800.0;
const SHARED_BYTES: f64 = 128.0;
const L2_BYTES: f64 = 36.0;
const STORE_BYTES: f64 = 48.0;

/// One product of an architecture.
#[derive(Clone, Copy)]
pub(crate) struct Chip {
    pub(crate) arch: Arch,
    pub(crate) compute_units: u32,
}

struct Rates {
    compute_units: u32,
    chiplets: u32,
    /// Main memory's bytes in a cycle, for the whole chip.
    memory_bytes: f64,
    /// A unit's operations in a cycle, on inputs of 1, 2, 4 and 8 bytes.
    operations: [f64; 4],
}

fn rates(arch: Arch) -> Rates {
    let (compute_units, chiplets, memory_bytes, operations) = match arch {
        Arch::Gfx90a => (104, 1, 960.0, [1024.0, 1024.0, 256.0, 256.0]),
        Arch::Gfx942 => (304, 8, 2500.0, [4096.0, 2048.0, 256.0, 256.0]),
        // Nothing is published of gfx1250's products, so it borrows the figures of gfx950's.
        Arch::Gfx950 | Arch::Gfx1250 => (256, 8, 3300.0, [8192.0, 4096.0, 256.0, 128.0]),
        // HIP counts RDNA's pairs of compute units.
        Arch::Gfx1100 => (48, 1, 380.0, [1024.0, 1024.0, 256.0, 8.0]),
        Arch::Gfx1151 => (20, 1, 90.0, [1024.0, 1024.0, 256.0, 8.0]),
        Arch::Gfx1201 => (32, 1, 215.0, [4096.0, 2048.0, 256.0, 8.0]),
        _ => (132, 1, 1700.0, [8192.0, 4096.0, 256.0, 256.0]),
    };
    Rates {
        compute_units,
        chiplets,
        memory_bytes,
        operations,
    }
}

impl Chip {
    pub(crate) fn new(arch: Arch, compute_units: u32) -> Self {
        Self {
            arch,
            compute_units: compute_units.max(1),
        }
    }

    /// The architecture's largest product.
    pub(crate) fn typical(arch: Arch) -> Self {
        Self::new(arch, rates(arch).compute_units)
    }

    /// Each tiling with each split of K that makes sense, fastest first.
    pub(crate) fn ranked(&self, tilings: &[Tiling], gemm: &RawGemm) -> Vec<Solution> {
        let mut timed = Vec::new();
        for &tiling in tilings {
            let steps = gemm.size[2].div_ceil(tiling.depth.into());
            let tiles = self.blocks(&tiling, gemm);
            let is_useful = |&splits: &u32| {
                let fills_chip = tiles * f64::from(splits) > 4.0 * f64::from(self.compute_units);
                splits == 1 || (steps >= STEPS_IN_A_SPLIT * u64::from(splits) && !fills_chip)
            };
            for splits in SPLITS.into_iter().filter(is_useful) {
                let solution = self.solution(tiling, splits);
                timed.push((self.cycles(&solution, gemm), solution));
            }
        }
        timed.sort_by(|left, right| left.0.total_cmp(&right.0));
        timed.into_iter().map(|(_, solution)| solution).collect()
    }

    pub(crate) fn solution(&self, tiling: Tiling, splits: u32) -> Solution {
        let chiplets = rates(self.arch).chiplets;
        let mut solution = Solution::new(tiling);
        solution.splits = splits;
        solution.chiplets = if self.compute_units.is_multiple_of(chiplets) {
            chiplets
        } else {
            1
        };
        // The tiles that share an L2 cache at one time should cover a square of D.
        let together = self.compute_units / solution.chiplets / tiling.cluster_size();
        let [rows, columns] = [0, 1].map(|axis| tiling.tile[axis] * tiling.cluster[axis]);
        solution.band_width = 1 << (together * rows / columns).max(1).isqrt().ilog2();
        solution
    }

    fn blocks(&self, tiling: &Tiling, gemm: &RawGemm) -> f64 {
        let along = |axis: usize| {
            let tiles = gemm.size[axis].div_ceil(tiling.tile[axis].into());
            tiles.next_multiple_of(tiling.cluster[axis].into()) as f64
        };
        along(0) * along(1) * gemm.batch as f64
    }

    fn cycles(&self, solution: &Solution, gemm: &RawGemm) -> f64 {
        let (tiling, rates) = (&solution.tiling, rates(self.arch));
        let splits = f64::from(solution.splits);
        let blocks = self.blocks(tiling, gemm) * splits;
        let rounds = (blocks / f64::from(self.compute_units)).ceil();
        let steps = (gemm.size[2].div_ceil(tiling.depth.into()) as f64 / splits).ceil();
        let resident = f64::from(tiling.blocks_per_unit(self.arch))
            .min(rounds)
            .max(1.0);

        let outputs = f64::from(tiling.tile[0] * tiling.tile[1]);
        let bytes = |scalar: Scalar| f64::from(scalar.size());
        let partial_sums = outputs * bytes(gemm.input.accumulator()) / STORE_BYTES;
        let reduction = if splits > 1.0 {
            (1.0 + splits) * (partial_sums + LOAD_LATENCY / 2.0)
        } else {
            0.0
        };
        let epilogue = LOAD_LATENCY / 2.0 + outputs * bytes(gemm.output) / STORE_BYTES;
        let multiplying = rounds * steps * self.step_cycles(tiling, gemm, resident);

        let [m, n, k] = gemm.size.map(|size| size as f64);
        let traffic =
            ((m + n) * k * bytes(gemm.input) + m * n * bytes(gemm.output)) * gemm.batch as f64;
        // The two overlap, but never perfectly.
        let main = (multiplying.powi(4) + (traffic / rates.memory_bytes).powi(4)).powf(0.25);
        let repacking = match solution.repacked_bytes(gemm) {
            0 => 0.0,
            repacked => LAUNCH_CYCLES + 2.0 * repacked as f64 / rates.memory_bytes,
        };
        LAUNCH_CYCLES + main + rounds / resident * (epilogue + reduction) + repacking
    }

    fn step_cycles(&self, tiling: &Tiling, gemm: &RawGemm, resident: f64) -> f64 {
        let [m, n] = tiling.tile.map(f64::from);
        let line_bytes = f64::from(tiling.depth * tiling.input.size());
        let rate = rates(self.arch).operations[tiling.input.size().ilog2() as usize];
        let matrix = 2.0 * m * n * f64::from(tiling.depth) / rate;
        let (read_lines, steps_in_flight) = match tiling.schedule {
            Schedule::Hopper => (n / 64.0 * (m + 64.0), f64::from(tiling.stages - 1)),
            _ => (
                m * f64::from(tiling.waves[1]) + n * f64::from(tiling.waves[0]),
                1.0,
            ),
        };
        let shared = read_lines * line_bytes / SHARED_BYTES;
        let loaded = |axis: usize| {
            let lines = f64::from(tiling.tile[axis]).min(gemm.size[axis] as f64);
            lines / f64::from(tiling.cluster[1 - axis])
        };
        let l2 = (loaded(0) + loaded(1)) * line_bytes / L2_BYTES;
        let latency = LOAD_LATENCY / (steps_in_flight * resident);
        // Whatever is not the limit still gets in the way a little.
        matrix.max(shared).max(l2).max(latency) + 0.1 * (shared + l2)
    }
}
