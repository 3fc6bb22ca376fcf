//! The tensor maps of the Hopper kernel. Their boxes are those of `hip/hopper/producer.h` and
//! `epilogue.h`.

use bytemuck::Zeroable;

use super::arguments::{GemmArguments, HopperArguments};
use super::operand::Operand;
use crate::runtime::{Tensor, TensorMap};
use crate::{Device, Result, Tiling};

const SLAB_BYTES: u32 = 128;

pub(super) fn arguments(
    device: &Device,
    tiling: &Tiling,
    gemm: GemmArguments,
    inputs: &[Operand; 2],
    d: &Operand,
) -> Result<HopperArguments> {
    let mut arguments = HopperArguments {
        gemm,
        ..Zeroable::zeroed()
    };
    let slab_depth = SLAB_BYTES / tiling.input.size();
    for (index, input) in inputs.iter().enumerate().filter(|_| gemm.size[2] > 0) {
        let sharers = tiling.cluster[1 - index];
        // TMA takes time to fill rows past the edge with zeros, and nothing needs them.
        let may_shorten = input.k_major && sharers == 1;
        let tile = tiling.tile[index];
        let lines = if may_shorten {
            tile.min(gemm.size[index])
        } else {
            tile
        };
        let box_rows = if input.k_major { lines } else { slab_depth };
        arguments.maps[index] = map(device, input, [slab_depth, box_rows / sharers])?;
        arguments.stage_bytes += lines * tiling.depth * tiling.input.size();
    }
    if d.is_aligned() && d.has_whole_chunks() {
        let element_bytes = d.element_bytes as u32;
        let piece_bytes = SLAB_BYTES.min(1 << (tiling.tile[0] * element_bytes).trailing_zeros());
        arguments.maps[2] = map(device, d, [piece_bytes / element_bytes, 16])?;
        arguments.d_is_mapped = 1;
    }
    Ok(arguments)
}

fn map(device: &Device, operand: &Operand, box_size: [u32; 2]) -> Result<TensorMap> {
    let [_, line, matrix] = operand.strides.map(|stride| stride * operand.element_bytes);
    device.tensor_map(&Tensor {
        address: operand.address,
        element_bytes: operand.element_bytes as u32,
        extents: [operand.length, operand.lines, operand.matrices],
        strides: [line, if operand.matrices > 1 { matrix } else { line }],
        box_size,
    })
}
