//! The tilings worth trying.

use gemmsmith_kernels_sys::{Arch, Scalar, Schedule, Tiling};

/// Rows, columns, bytes of K in a step, and waves.
type Shape = (u32, u32, u32, [u32; 2]);

/// From the most reuse to the least.
const LARGE: &[Shape] = &[
    (256, 256, 128, [4, 2]),
    (256, 128, 128, [4, 2]),
    (256, 128, 64, [4, 2]),
    (128, 128, 128, [2, 2]),
    (128, 128, 64, [2, 2]),
    (128, 128, 128, [2, 4]),
    (128, 128, 64, [2, 4]),
    (128, 128, 32, [2, 4]),
    (256, 128, 32, [4, 2]),
    (128, 256, 64, [2, 4]),
    (128, 128, 256, [2, 4]),
    (128, 64, 128, [2, 2]),
    (128, 64, 64, [2, 2]),
    (64, 128, 128, [2, 2]),
];
const MEDIUM: Shape = (64, 64, 128, [2, 2]);
const NARROW: Shape = (64, 16, 128, [4, 1]);
const SMALL: &[Shape] = &[
    (64, 16, 256, [4, 1]),
    (16, 64, 256, [1, 4]),
    (32, 32, 256, [2, 2]),
];

/// Rows, columns, bytes of K in a step, consumer waves, cluster, and blocks on a multiprocessor.
type HopperShape = (u32, u32, u32, u32, [u32; 2], u32);

/// With only these, the cost model's choice is within a few percent of the best on an H100.
const HOPPER_BASIC: &[HopperShape] = &[
    (256, 128, 128, 8, [1, 2], 1),
    (128, 256, 128, 8, [2, 1], 1),
    (192, 256, 128, 8, [2, 1], 1),
    (192, 128, 128, 8, [1, 2], 1),
    (128, 128, 128, 8, [1, 1], 1),
    (256, 64, 128, 4, [1, 1], 1),
    (64, 128, 128, 8, [2, 1], 1),
    (64, 64, 256, 4, [1, 1], 1),
    (32, 64, 256, 4, [1, 1], 1),
];
const HOPPER_FURTHER: &[HopperShape] = &[
    (128, 64, 128, 4, [1, 2], 1),
    (128, 64, 128, 4, [1, 1], 2),
    (256, 128, 128, 8, [1, 1], 1),
    (256, 128, 128, 8, [2, 1], 1),
    (128, 256, 128, 8, [1, 1], 1),
    (128, 256, 128, 8, [1, 2], 1),
    (160, 256, 128, 8, [2, 1], 1),
    (224, 128, 128, 8, [1, 2], 1),
    (160, 128, 128, 8, [1, 2], 1),
    (128, 128, 128, 8, [2, 1], 1),
    (192, 128, 128, 8, [1, 1], 1),
    (160, 128, 128, 8, [1, 1], 1),
    (64, 256, 128, 8, [1, 1], 1),
    (192, 64, 128, 4, [1, 1], 1),
    (96, 128, 128, 8, [1, 1], 1),
    (64, 128, 128, 8, [1, 1], 1),
    (32, 128, 256, 8, [1, 1], 1),
    (16, 128, 256, 8, [1, 1], 1),
    (128, 64, 128, 4, [1, 1], 1),
    (128, 64, 256, 4, [1, 1], 1),
    (112, 64, 256, 4, [1, 1], 1),
    (64, 64, 128, 4, [1, 1], 2),
    (16, 64, 256, 4, [1, 1], 1),
];

/// The first two of each are basic. With fewer columns, f32 waits for shared memory.
const HOPPER_F32: &[HopperShape] = &[
    (128, 256, 128, 8, [1, 1], 1),
    (64, 256, 128, 8, [1, 1], 1),
    (32, 256, 128, 8, [1, 1], 1),
];
const HOPPER_F64: &[HopperShape] = &[
    (128, 128, 128, 8, [1, 1], 1),
    (64, 128, 256, 8, [1, 1], 1),
    (64, 256, 128, 8, [1, 1], 1),
    (32, 128, 256, 8, [1, 1], 1),
];

/// Every valid tiling that `tune` knows.
pub(super) fn all(arch: Arch, input: Scalar) -> Vec<Tiling> {
    let tiled_shapes = [LARGE, &[MEDIUM, NARROW], SMALL].concat();
    match (arch, input.size()) {
        (Arch::Sm90, 1 | 2) => valid(arch, input, &[], &[HOPPER_BASIC, HOPPER_FURTHER].concat()),
        (Arch::Sm90, 4) => valid(arch, input, &tiled_shapes, HOPPER_F32),
        (Arch::Sm90, _) => valid(arch, input, &tiled_shapes, HOPPER_F64),
        _ => valid(arch, input, &tiled_shapes, &[]),
    }
}

/// The few that untuned logic lists.
pub(super) fn basic(arch: Arch, input: Scalar) -> Vec<Tiling> {
    let has_two_stages =
        |shape: &Shape| tiled(arch, input, *shape).is_some_and(|tiling| tiling.stages == 2);
    let large = LARGE.iter().copied().find(has_two_stages).unwrap_or(MEDIUM);
    match (arch, input.size()) {
        (Arch::Sm90, 1 | 2) => valid(arch, input, &[], HOPPER_BASIC),

        (Arch::Sm90, 4) => valid(arch, input, &[MEDIUM, NARROW], &HOPPER_F32[..2]),
        (Arch::Sm90, _) => valid(arch, input, &[MEDIUM, NARROW], &HOPPER_F64[..2]),
        _ => valid(arch, input, &[large, MEDIUM, NARROW], &[]),
    }
}

fn valid(
    arch: Arch,
    input: Scalar,
    tiled_shapes: &[Shape],
    hopper_shapes: &[HopperShape],
) -> Vec<Tiling> {
    let hoppers = hopper_shapes
        .iter()
        .filter_map(|&shape| hopper(input, shape));
    hoppers
        .chain(
            tiled_shapes
                .iter()
                .filter_map(|&shape| tiled(arch, input, shape)),
        )
        .collect()
}

/// With two stages if they fit.
fn tiled(arch: Arch, input: Scalar, (m, n, bytes, waves): Shape) -> Option<Tiling> {
    let with = |stages| {
        Tiling::new(
            Schedule::Tiled,
            input,
            [m, n, bytes / input.size()],
            waves,
            stages,
        )
    };
    [2, 1]
        .map(with)
        .into_iter()
        .find(|tiling| tiling.check(arch).is_ok())
}

/// With as many stages as fit.
fn hopper(input: Scalar, (m, n, bytes, waves, cluster, blocks): HopperShape) -> Option<Tiling> {
    let with = |stages| {
        let mut tiling = Tiling::new(
            Schedule::Hopper,
            input,
            [m, n, bytes / input.size()],
            [1, waves],
            stages,
        );
        tiling.cluster = cluster;
        tiling
    };
    let fits = |tiling: &Tiling| {
        tiling.check(Arch::Sm90).is_ok() && tiling.blocks_per_unit(Arch::Sm90) >= blocks
    };
    (3..=8).rev().map(with).find(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_of_every_chip_has_a_large_and_a_small_kernel() {
        for &arch in Arch::ALL {
            for input in arch.inputs() {
                let areas: Vec<_> = basic(arch, input)
                    .iter()
                    .map(|tiling| tiling.tile[0] * tiling.tile[1])
                    .collect();
                assert!(
                    areas[0] >= 128 * 128 && areas.contains(&(64 * 64)),
                    "{arch} {input:?}: {areas:?}"
                );
            }
        }
    }
}
