//! The tile of a work group, and how its threads and matrix instructions cover it.

use gemmsmith_schema::Record;
use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::DataType;
use gemmsmith_target::instructions::{self, Inputs, Instruction};

use super::super::values::{Parameter, Value};
use super::{MAX_FACTOR, Solution, Step, Stop, divisor, stored_int};

/// A matrix instruction within a tile. Pairs are along M and N.
#[derive(Clone, Copy, Default)]
pub struct Matrix {
    pub instruction: Instruction,
    /// How the instruction's blocks are arranged.
    pub blocks: [i64; 2],
    pub waves: [i64; 2],
    /// Instructions in a wave.
    pub wave_tile: [i64; 2],
    /// Elements of A that a thread gives it.
    pub inputs: i64,
    /// Neighbouring elements of D that a thread gets.
    pub outputs: i64,
}

#[derive(Clone, Copy, Default)]
pub struct Tile {
    pub whole: [i64; 2],
    pub of_thread: [i64; 2],
    pub threads: i64,
    /// Among how many parts of the group K is divided.
    pub local_split: i64,
}

impl Matrix {
    /// The one that tuning left in the logic.
    pub(super) fn stored(own: &Record<'_, S>) -> Option<Self> {
        let factor = |value: i64| (1..=MAX_FACTOR).contains(&value).then_some(value);
        let int = |key: usize| factor(stored_int(own, key)?);
        let pair = |key: usize| {
            let mut items = own.node_at(key).and_then(|list| list.items());
            let mut next = || factor(items.as_mut()?.next()?.scalar()?.to_int()?);
            [next(), next()].map(|item| item.unwrap_or(1))
        };
        Some(Self {
            instruction: [
                int(S::MatrixInstM.index())?,
                int(S::MatrixInstN.index())?,
                int(S::MatrixInstK.index())?,
                int(S::MatrixInstB.index())?,
            ],
            blocks: [S::MatrixInstBM.index(), S::MatrixInstBN.index()]
                .map(|key| int(key).unwrap_or(1)),
            waves: pair(S::MIWaveGroup.index()),
            wave_tile: pair(S::MIWaveTile.index()),
            inputs: int(S::MIInputPerThread.index()).unwrap_or(1),
            outputs: int(S::MIOutputVectorWidth.index()).unwrap_or(1),
        })
    }

    pub fn n(&self) -> i64 {
        self.instruction[1]
    }

    pub fn k(&self) -> i64 {
        self.instruction[2]
    }
}

impl Solution<'_, '_> {
    /// The first numbers of a list of sizes.
    pub(super) fn sizes<const N: usize>(&self, key: impl Parameter) -> Step<[i64; N]> {
        let is_factor = |size: &i64| (1..=MAX_FACTOR).contains(size);
        let sizes = self.values.list(key).first_chunk().copied();
        sizes
            .filter(|sizes| sizes.iter().all(is_factor))
            .ok_or_else(|| {
                let name = key.name();
                Stop::Broken(format!("`{name}` needs {N} numbers from 1 to {MAX_FACTOR}"))
            })
    }

    /// The instruction in use.
    pub(super) fn used_matrix(&self) -> Option<Matrix> {
        self.matrix.filter(|_| self.uses_matrix)
    }

    /// The instruction, for a parameter that cannot do without one.
    pub(super) fn matrix_for(&self, key: impl Parameter) -> Step<Matrix> {
        let name = key.name();
        self.matrix
            .ok_or_else(|| Stop::Broken(format!("this `{name}` needs a `MatrixInstruction`")))
    }

    /// Whether the chip has the instruction, and it fits the thread tile.
    pub(super) fn place_instruction(&mut self) -> Step<bool> {
        match self.values.list(S::MatrixInstruction).len() {
            0 => return Ok(true),
            9 => self.spread_long_instruction()?,
            _ => {}
        }
        let instruction @ [m, n, k, blocks] = self.sizes(S::MatrixInstruction)?;
        self.values
            .put(S::MatrixInstruction, Value::List(instruction.into()));
        let wave = self.positive(S::WavefrontSize)?;
        let [rows, columns] = self.sizes(S::WorkGroup)?;
        let thread_tile: [i64; 2] = self.sizes(S::ThreadTile)?;
        let along_m = rows.max(m) / m;
        let blocks_m = along_m.min(blocks);
        let waves = (rows * columns / wave).max(1);
        let waves_m = (along_m / blocks_m).min(waves);
        let is_wide = matches!(
            self.problem.data,
            DataType::Double | DataType::ComplexDouble
        );
        let has_single_outputs = self.chip.has_wmma() || (self.chip.has_mfma() && is_wide);
        self.matrix = Some(Matrix {
            instruction,
            blocks: [blocks_m, blocks / blocks_m],
            waves: [waves_m, waves / waves_m],
            wave_tile: [thread_tile[0], thread_tile[1] / n],
            inputs: if self.chip.has_wmma() {
                k
            } else {
                (m * k * blocks / wave).min(MAX_FACTOR)
            },
            outputs: if has_single_outputs { 1 } else { 4 },
        });
        self.uses_matrix = true;
        Ok(self.chip_has(instruction) && thread_tile[1] % m == 0)
    }

    /// Five more numbers stand for the thread tile and the work group.
    fn spread_long_instruction(&mut self) -> Step {
        let [m, n, _, _, blocks_m, tile_m, tile_n, waves_m, waves_n] =
            self.sizes(S::MatrixInstruction)?;
        let [_, _, split] = self.sizes(S::WorkGroup)?;
        let rows = blocks_m * m * waves_m;
        let columns = waves_m * waves_n * self.positive(S::WavefrontSize)? / rows;
        self.values
            .put(S::ThreadTile, Value::List(vec![tile_m, tile_n * n]));
        self.values
            .put(S::WorkGroup, Value::List(vec![rows, columns, split]));
        Ok(())
    }

    /// A chip without any is found out later.
    fn chip_has(&self, instruction: Instruction) -> bool {
        let (data, math_op) = (self.problem.data, self.problem.math_op);
        let is_reduced = data == DataType::Float && math_op != data;
        let inputs = Inputs::of_letters(data.letters(), is_reduced);
        let listed = |inputs| {
            instructions::available(inputs, false, Some(self.chip.matrix))
                .any(|each| each == instruction)
        };
        if self.chip.has_mfma() {
            inputs.is_some() && data != DataType::Int8x4 && listed(inputs)
        } else {
            !self.chip.has_wmma() || listed(None)
        }
    }

    /// Whether the tile is one that a kernel can have.
    pub(super) fn shape_tile(&mut self) -> Step<bool> {
        let wave = self.positive(S::WavefrontSize)?;
        let [rows, columns, local_split] = self.sizes(S::WorkGroup)?;
        let (of_thread, threads) = match self.used_matrix() {
            Some(matrix) => spread_over_threads(&matrix, wave),
            None => (self.sizes(S::ThreadTile)?, [rows, columns]),
        };
        let bounded = |factors: &[i64], what: &str| {
            let product = factors
                .iter()
                .fold(1, |all: i64, &each| all.saturating_mul(each));
            match divisor(product, what)? {
                ..=MAX_FACTOR => Ok(product),
                _ => Err(Stop::Broken(format!("{what} is above {MAX_FACTOR}"))),
            }
        };
        let side = |side: usize| bounded(&[of_thread[side], threads[side]], "a side of the tile");
        let whole @ [height, width] = [side(0)?, side(1)?];
        self.tile = Tile {
            whole,
            of_thread,
            threads: bounded(
                &[threads[0], threads[1], local_split],
                "the number of threads",
            )?,
            local_split,
        };
        let (values, problem) = (&self.values, self.problem);
        let stated = values.list(S::MacroTile);
        let aspects = values.int(S::MacroTileShapeMin)..=values.int(S::MacroTileShapeMax);
        let walks_in_z = values.text(S::WorkGroupMappingType) == "Z";
        let fills_waves = self.tile.threads % wave == 0
            && (!self.uses_matrix || (threads[0] * threads[1] % wave == 0 && local_split <= 4));
        Ok(fills_waves
            && (problem.strided_batched || (problem.batched && problem.is_gemm))
            && (stated.is_empty() || stated.starts_with(&whole))
            && aspects.contains(&(height / width).max(width / height))
            && !(walks_in_z && values.int(S::WorkGroupMapping).abs() > 2))
    }

    /// A pair along the tile's sides, in the order of A and B.
    pub(super) fn by_input(&self, [first, second]: [i64; 2]) -> [i64; 2] {
        if self.problem.indices.has_a_first() {
            [first, second]
        } else {
            [second, first]
        }
    }
}

/// The tile of one thread, and the threads along each side.
fn spread_over_threads(matrix: &Matrix, wave: i64) -> ([i64; 2], [i64; 2]) {
    let Matrix {
        instruction: [m, n, ..],
        blocks,
        waves,
        wave_tile,
        outputs,
        ..
    } = *matrix;
    // The blocks of the smallest instruction lie in different threads.
    if m == 4 {
        (
            [wave_tile[0] * outputs, wave_tile[1]],
            [waves[0] * m * blocks[0] / outputs, waves[1] * n * blocks[1]],
        )
    } else {
        (
            [
                blocks[0] * wave_tile[0] * (m * n / wave),
                blocks[1] * wave_tile[1],
            ],
            [waves[0] * (wave / n), waves[1] * n],
        )
    }
}
