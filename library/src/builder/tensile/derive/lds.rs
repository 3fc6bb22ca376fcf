//! The layout and the size of the inputs in LDS.

use gemmsmith_schema::keys::TensileSolution as S;

use super::tile::Matrix;
use super::{
    A, B, LOAD_WIDTH, PAD, PADDED_BLOCK, Solution, Step, TO_LDS, TO_REGISTERS, UNROLL_MAJOR,
    VECTOR_WIDTH, ceil_ratio, divisor, is_power_of_two, reject_if,
};

/// The builder assumes these bytes on every chip.
pub(super) const LDS_BYTES: i64 = 65536;
const BANKS: i64 = 32;
/// The bytes of one row of banks.
const ROW: i64 = 4 * BANKS;
const ALIGNMENT: i64 = 256;

fn next_power_of_two(value: i64) -> i64 {
    value.cast_unsigned().next_power_of_two().cast_signed()
}

impl Solution<'_, '_> {
    pub(super) fn lay_out_lds(&mut self) -> Step {
        for input in [A, B] {
            if self.values.is(S::TransposeLDS) && !self.is_tiled[input] {
                self.values.set(UNROLL_MAJOR[input], true);
            }
        }
        self.check_asserted_indices()?;
        if self.is_source() {
            for key in PAD.into_iter().chain(PADDED_BLOCK) {
                self.values.choose(key, 0);
            }
            reject_if(self.values.int(PAD[A]) != self.values.int(PAD[B]))?;
        }
        for input in [A, B] {
            if self.values.is(TO_REGISTERS[input]) {
                self.settle_register_loads(input)?;
            }
        }
        let is_open = PAD.map(|key| self.values.int(key) == -1);
        self.pad(A)?;
        self.pad(B)?;
        self.drop_pads_until_it_fits(is_open)?;
        for input in [A, B] {
            if self.values.is(TO_LDS[input]) {
                self.check_lds_loads(input)?;
            }
        }
        if self.either(TO_LDS) {
            self.values.choose(S::_1LDSBuffer, 0);
        }
        self.check_tail()
    }

    fn pad(&mut self, input: usize) -> Step {
        let (mut pad, mut block) = (
            self.within(PAD[input], -1)?,
            self.within(PADDED_BLOCK[input], -1)?,
        );
        let (chooses_pad, chooses_block) = (pad == -1, block == -1);
        let is_unroll_major = self.values.is(UNROLL_MAJOR[input]);
        let vector = self.values.int(VECTOR_WIDTH[input]);
        block = block.max(0);
        if chooses_pad {
            let is_contiguous = self.is_tiled[input] && !is_unroll_major;
            pad = if is_contiguous { 0 } else { vector };
        }
        if let Some(matrix) = self.used_matrix() {
            // A line of the input in LDS, and how many lie between the reads of two threads.
            let (line, lines) = match is_unroll_major {
                true => (self.lds_depth()?, vector),
                false if matrix.inputs > 1 => (
                    self.tile.whole[input],
                    self.within(S::LocalReadVectorWidth, 0)?,
                ),
                false => (self.tile.whole[input], 0),
            };
            let stride = if is_power_of_two(line) {
                line * lines
            } else {
                0
            };
            if !is_power_of_two(line) {
                block = 0;
            } else if chooses_block && stride > 0 {
                block = next_power_of_two(stride * self.bytes).max(ROW);
            }
            if chooses_pad {
                pad = self
                    .pad_against_conflicts(input, &matrix, stride)?
                    .unwrap_or(pad);
            }
            if self.values.is(TO_LDS[input]) {
                pad = 0;
            }
        }
        if self.values.is(TO_REGISTERS[input]) {
            pad = 0;
        }
        self.values.set(PAD[input], pad);
        self.values
            .set(PADDED_BLOCK[input], if pad == 0 { 0 } else { block });
        Ok(())
    }

    /// The pad that puts the reads of one instruction into different banks, if it needs one.
    fn pad_against_conflicts(
        &self,
        input: usize,
        matrix: &Matrix,
        stride: i64,
    ) -> Step<Option<i64>> {
        let shares_b = input == B && matrix.blocks[0] > 1;
        let readers = matrix.instruction[input] * if shares_b { 1 } else { matrix.blocks[input] };
        let row = ROW / self.bytes;
        if !self.values.is(UNROLL_MAJOR[input]) {
            let span = readers * self.values.int(VECTOR_WIDTH[input]);
            return Ok((readers < BANKS && span < row).then(|| (span - stride).rem_euclid(row)));
        }
        let mut pad = self.within(S::LocalReadVectorWidth, 0)?;
        if readers < BANKS && matches!(pad * self.bytes / 4, 1 | 4) {
            pad *= BANKS / readers;
        }
        pad = pad.max(self.values.int(LOAD_WIDTH[input]));
        let depth = self.lds_depth()?;
        if depth > 0 && !is_power_of_two(depth) {
            let overhang = ceil_ratio(row, depth) * depth;
            pad = (overhang + pad)
                .rem_euclid(row)
                .min((overhang - pad).rem_euclid(row));
        }
        Ok(Some(pad))
    }

    /// Pads that the builder chose go first where the lines run along the tile.
    fn drop_pads_until_it_fits(&mut self, is_open: [bool; 2]) -> Step {
        let buffers = if self.values.int(S::_1LDSBuffer) == 1 {
            1
        } else {
            2
        };
        for (layout, input) in [(0, A), (0, B), (1, A), (1, B)] {
            let bytes = (self.aligned_elements(A)? + self.elements(B)?) * buffers * self.bytes;
            if is_open[input] && bytes > LDS_BYTES && self.values.int(UNROLL_MAJOR[input]) == layout
            {
                self.values.set(PAD[input], 0);
                self.values.set(PADDED_BLOCK[input], 0);
            }
        }
        Ok(())
    }

    fn elements(&self, input: usize) -> Step<i64> {
        let (side, depth) = (self.by_input(self.tile.whole)[input], self.lds_depth()?);
        let between_pads = match self.values.int(PADDED_BLOCK[input]) {
            0 if self.values.is(UNROLL_MAJOR[input]) => depth,
            0 => side,
            block => block / self.bytes,
        };
        let pads = side * depth / divisor(between_pads, "the distance between pads in LDS")?;
        let padded = side * depth + pads * self.values.int(PAD[input]);
        Ok(if self.values.is(TO_REGISTERS[input]) {
            0
        } else {
            padded
        })
    }

    fn aligned_elements(&self, input: usize) -> Step<i64> {
        let step = ALIGNMENT / self.bytes;
        Ok(ceil_ratio(self.elements(input)?, step) * step)
    }

    /// Gives the elements of LDS that the main loop and the group's reduction take.
    pub(super) fn choose_lds_buffers(&mut self) -> Step<i64> {
        let of_a = self.aligned_elements(A)?;
        let one = of_a + self.elements(B)?;
        let second_starts = match of_a + self.aligned_elements(B)? {
            size @ 1.. if self.values.is(S::PrefetchGlobalRead) => next_power_of_two(size),
            _ => 0,
        };
        let is_too_large = (second_starts + one) * self.bytes > LDS_BYTES;
        self.values.choose(S::_1LDSBuffer, is_too_large);
        let inputs = one
            + if self.values.is(S::_1LDSBuffer) {
                0
            } else {
                second_starts
            };
        let (tile, problem) = (self.tile, self.problem);
        let parts = if tile.local_split > 1 {
            tile.local_split
        } else {
            0
        };
        let sums =
            problem.compute.bytes() as i64 / self.bytes * parts * tile.whole[0] * tile.whole[1];
        // Taking more than it needs keeps other groups off the compute unit.
        let reserved = LDS_BYTES / self.positive(S::MaxOccupancy)? / problem.dest.bytes() as i64;
        Ok(inputs.max(sums).max(reserved))
    }
}
