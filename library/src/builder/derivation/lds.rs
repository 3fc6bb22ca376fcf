//! How a solution keeps A and B in shared memory (LDS).

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Error;

use super::reads::{Loads, divide_up};
use super::{A, B, Derivation, OPEN, Side, VECTOR_BYTES};

/// The banks of LDS repeat after so many bytes.
const LINE_BYTES: i64 = 128;
/// What a work group may have on a chip whose row does not say.
const USUAL_KIBIBYTES: u32 = 64;

impl Derivation<'_, '_, '_, '_> {
    pub(super) fn lay_out_lds(&mut self) -> Result<(), Error> {
        if self.matrix.is_none() {
            self.transpose = if self.uses_dot_products() { 2 } else { 0 };
        } else if self.transpose == OPEN {
            self.transpose = (!(self.is_tile_contiguous(&A) && self.is_tile_contiguous(&B))).into();
        }
        self.change(Solution::TransposeLDS, self.transpose)
    }

    /// Whether an input's elements follow each other along K in LDS.
    pub(super) fn is_k_major(&self, side: &Side) -> bool {
        self.transpose == 2 || (self.transpose == 1 && !self.is_tile_contiguous(side))
    }

    pub(super) fn local_read_width(&mut self) -> Result<(), Error> {
        let key = Solution::LocalReadVectorWidth;
        if self.int(key)? != OPEN {
            return Ok(());
        }
        let Some(matrix) = self.matrix else {
            let width = if self.uses_dot_products() {
                2 * self.size(Solution::InnerUnroll)?
            } else {
                1
            };
            return self.change(key, width);
        };
        let needed = self.inputs_per_thread(matrix);
        let may_be_wide =
            self.context.problem.runtime.pads_direct_loads || self.int(Solution::DirectToLds)? == 0;
        if self.transpose == 0 || !may_be_wide {
            return self.change(key, needed);
        }
        // A wider read must leave the main loop two steps, and its padding must fit.
        let mut width = VECTOR_BYTES / self.bytes();
        if width / needed > 1 && self.depth / matrix.instruction[2] <= width / needed {
            width /= 2;
        }
        self.change(key, width)?;
        let figures = self.context.hardware.like.and_then(|like| like.kernels);
        let room = figures.map_or(USUAL_KIBIBYTES, |figures| figures.shared_kibibytes) << 10;
        if width / needed > 1 && self.lds_bytes(&A)? + self.lds_bytes(&B)? > room.into() {
            self.change(key, width / 2)?;
        }
        Ok(())
    }

    /// The size of an element in LDS.
    fn kept_bytes(&self, side: &Side) -> Result<i64, Error> {
        if self.flag(Solution::ConvertAfterDS)? {
            Ok(self.input_bytes(side))
        } else {
            Ok(self.bytes())
        }
    }

    fn lds_bytes(&self, side: &Side) -> Result<i64, Error> {
        if self.flag(side.to_registers)? {
            return Ok(0);
        }
        let (tile, depth, bytes) = (self.tile(side), self.depth_of(side), self.kept_bytes(side)?);
        let pads = match self.pad_interval(side)? {
            interval @ 1.. => tile * depth * bytes / interval,
            _ if self.is_k_major(side) => tile,
            _ => depth,
        };
        let pad = self.pad(side)?.clamp(0, LINE_BYTES);
        Ok((tile * depth + pads * pad) * bytes)
    }

    pub(super) fn load_to_lds(&mut self) -> Result<(), Error> {
        if self.int(Solution::DirectToLds)? != 0 {
            return self.solution.settle_direct_loads();
        }
        self.solution.set(A.to_lds, false);
        self.solution.set(B.to_lds, false);
        Ok(())
    }

    fn is_unpadded(&self, side: &Side) -> Result<bool, Error> {
        let is_direct = self.int(Solution::DirectToLds)? != 0;
        Ok(self.flag(side.to_registers)?
            || (is_direct && !self.context.problem.runtime.pads_direct_loads))
    }

    fn is_loaded_to_lds(&self, side: &Side) -> bool {
        self.solution.changed(side.to_lds.index()) == Some(1)
    }

    /// The bytes between two paddings; 0 for one after each row.
    fn pad_interval(&self, side: &Side) -> Result<i64, Error> {
        if self.is_unpadded(side)? {
            return Ok(0);
        }
        let instruction = self.matrix.map(|matrix| matrix.instruction);
        let interval = match (self.int(side.pad_interval)?, instruction) {
            (OPEN, Some(_)) if self.is_k_major(side) => {
                let rows = self.depth_of(side) * self.size(side.vector_width)?;
                round_up(rows * self.kept_bytes(side)?, LINE_BYTES)
            }
            (OPEN, Some([16, _, _, 1])) => {
                let row = self.tile(side) * self.kept_bytes(side)?;
                row * self.size(Solution::LocalReadVectorWidth)?
            }
            (OPEN, _) => 0,
            (stated, _) => stated,
        };
        if self.is_loaded_to_lds(side) && (1..=i32::MAX.into()).contains(&interval) {
            // A wave's load is written in one piece.
            let load = self.size(side.read_width)? * self.input_bytes(side);
            return Ok(round_up(interval, load * self.solution.geometry.wavefront));
        }
        Ok(interval)
    }

    /// The elements of padding that keep the threads of a read on different banks.
    fn pad(&self, side: &Side) -> Result<i64, Error> {
        let is_direct = self.is_loaded_to_lds(side);
        if self.is_unpadded(side)? || (is_direct && self.is_tile_contiguous(side)) {
            return Ok(0);
        }
        let stated = self.int(side.pad)?;
        if stated != OPEN {
            return Ok(stated);
        }
        let (bytes, width) = (self.bytes(), self.size(Solution::LocalReadVectorWidth)?);
        let instruction = self.matrix.map(|matrix| matrix.instruction);
        let is_16_by_16 = matches!(instruction, Some([16, _, _, 1]));
        if self.is_k_major(side) {
            let width = width * self.depth_of(side) / self.depth;
            let is_doubled = is_16_by_16 && [1, 4].contains(&(width * bytes / 4));
            let least = if is_direct {
                width
            } else {
                self.size(side.read_width)?
            };
            return Ok(least.max(if is_doubled { 2 * width } else { width }));
        }
        let elements = 16 * self.size(side.vector_width)? + self.tile(side) * width;
        let pad_bytes = if is_16_by_16 {
            elements * bytes % LINE_BYTES
        } else {
            0
        };
        if pad_bytes == 0 && self.matrix.is_some() && self.writes_two_vectors(side)? {
            return Ok(VECTOR_BYTES / bytes);
        }
        Ok(pad_bytes / bytes)
    }

    /// Whether a read grows to twice the widest write when it is converted.
    fn writes_two_vectors(&self, side: &Side) -> Result<bool, Error> {
        Ok(self.size(side.read_width)? * self.bytes() == 2 * VECTOR_BYTES)
    }

    pub(super) fn padding(&mut self, loads: [Loads; 2]) -> Result<(), Error> {
        if self.int(Solution::LdsBlockSizePerPadMetadata)? == OPEN {
            self.change(Solution::LdsBlockSizePerPadMetadata, self.pad_interval(&A)?)?;
        }
        for (side, loads) in [&A, &B].into_iter().zip(loads) {
            let mut interval = self.pad_interval(side)?;
            let (is_open, pad) = (self.int(side.pad_interval)? == OPEN, self.pad(side)?);
            if is_open && self.writes_two_vectors(side)? && pad == VECTOR_BYTES / self.bytes() {
                interval = LINE_BYTES;
            } else if is_open
                && interval > 0
                && self.int(side.pad)? != 0
                && !self.offsets_keep_padding(side, loads, interval)?
            {
                interval = 0;
            }
            self.change(side.pad_interval, interval)?;
            self.change(side.pad, pad)?;
        }
        Ok(())
    }

    /// A thread writes to its address plus constant offsets, each padded on its own. That is right
    /// only if no two of them pass the end of an interval together.
    fn offsets_keep_padding(
        &self,
        side: &Side,
        loads: Loads,
        interval: i64,
    ) -> Result<bool, Error> {
        const MAX_THREADS: i64 = 1 << 10;
        let geometry = &self.solution.geometry;
        let (tile, depth) = (self.tile(side), self.depth_of(side));
        let (width, separation) = (self.size(side.read_width)?, self.int(side.wave_separate)?);
        let (span, mut rows) = if self.is_tile_contiguous(side) {
            (tile / loads.along, divide_up(depth, loads.across))
        } else {
            (divide_up(depth, loads.along), tile / loads.across)
        };
        match separation {
            1 => rows = divide_up(rows, geometry.waves()),
            2 => rows = geometry.waves(),
            _ => {}
        }
        let lanes = divide_up(span, width).max(1);
        let stride = if self.is_k_major(side) { depth } else { tile };
        let is_transposed = self.is_tile_contiguous(side) == self.is_k_major(side);
        let place = |along: i64, across: i64| {
            let (row, column) = if is_transposed {
                (along, across)
            } else {
                (across, along)
            };
            (row.saturating_mul(stride).saturating_add(column) % interval * self.bytes()) % interval
        };
        let (count, step) = if is_transposed {
            ((geometry.threads / lanes).max(1), lanes)
        } else {
            (lanes, 1)
        };
        let address = |position: i64| {
            let mut thread = position * step;
            if separation != 0 {
                thread %= geometry.wavefront;
            }
            let repeat = if separation == 2 {
                loads.across * geometry.waves()
            } else {
                1
            };
            place(thread % lanes * width, thread / lanes * repeat)
        };
        let last_address = (0..count.min(MAX_THREADS)).map(address).max().unwrap_or(0);
        let parts = if is_transposed {
            width.min(VECTOR_BYTES)
        } else {
            1
        };
        let offset = |write: i64| {
            let (load, part) = (write / parts, write % parts);
            place(load % loads.along * span + part, load / loads.along * rows)
        };
        let mut offsets = (0..loads.along * loads.across * parts).map(offset);
        Ok(offsets.all(|offset| last_address + offset < interval))
    }
}

fn round_up(value: i64, multiple: i64) -> i64 {
    divide_up(value, multiple) * multiple
}
