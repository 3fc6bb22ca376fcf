//! A solution's tile and threads.
//!
//! Upstream computes these again from the matrix instruction's layout, or else from the work group
//! and the thread tile. The stored results only count where that layout is not given.

use gemmsmith_schema::Key;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::{CustomKernel, DataType};
use gemmsmith_schema::yaml::Error;
use gemmsmith_target::Target;

use super::resolve::Context;
use crate::logic::Parameters;

/// No factor of a real tile comes near this, and four such factors cannot overflow.
pub(super) const MAX_FACTOR: i64 = 1 << 14;

pub(super) struct Geometry {
    pub macro_tile: [i64; 2],
    pub threads: i64,
    pub wavefront: i64,
    /// More than one where the threads of a wave split K.
    threads_per_result: i64,
    pub work_group: [i64; 3],
    pub thread_tile: [i64; 2],
    /// `MatrixInstruction` as the library holds it.
    pub instruction: Vec<i64>,
    pub matrix: Option<MatrixLayout>,
}

#[derive(Clone, Copy)]
pub(super) struct MatrixLayout {
    /// M, N, K and blocks.
    pub instruction: [i64; 4],
    pub wave_tile: [i64; 2],
    /// Waves along M and N; `None` where only the results are stored.
    pub waves: Option<[i64; 2]>,
}

fn factors<const COUNT: usize>(
    parameters: &Parameters<'_, '_>,
    key: Key<Solution, Vec<i64>>,
) -> Result<[i64; COUNT], Error> {
    let values = <[i64; COUNT]>::try_from(parameters.require(key)?).ok();
    let values =
        values.filter(|values| values.iter().all(|value| (1..=MAX_FACTOR).contains(value)));
    values.ok_or_else(|| {
        parameters.error(
            key,
            &format!("must be {COUNT} numbers from 1 to {MAX_FACTOR}"),
        )
    })
}

/// `MIWaveTile` as the logic has it, which it may even without a matrix instruction.
pub(super) fn stored_wave_tile(parameters: &Parameters<'_, '_>) -> Option<[i64; 2]> {
    factors(parameters, Solution::MIWaveTile).ok()
}

pub(super) fn positive(
    parameters: &Parameters<'_, '_>,
    key: Key<Solution, i64>,
) -> Result<i64, Error> {
    let value: i32 = parameters.number(key)?;
    if value > 0 {
        Ok(value.into())
    } else {
        Err(parameters.error(key, &format!("is {value}, but must be positive")))
    }
}

impl Geometry {
    pub fn read(
        parameters: &Parameters<'_, '_>,
        context: &Context<'_>,
        launch: Option<&CustomKernel>,
    ) -> Result<Self, Error> {
        let data = context.problem.data;
        let wavefront = match parameters.require(Solution::WavefrontSize)? {
            -1 => context.hardware.like.map_or(32, Target::wave_size).into(),
            _ => positive(parameters, Solution::WavefrontSize)?.min(MAX_FACTOR),
        };
        let (work_group, thread_tile) = (
            factors(parameters, Solution::WorkGroup)?,
            factors(parameters, Solution::ThreadTile)?,
        );
        let mut geometry = Self {
            macro_tile: [
                work_group[0] * thread_tile[0],
                work_group[1] * thread_tile[1],
            ],
            threads: work_group.iter().product(),
            wavefront,
            threads_per_result: 1,
            work_group,
            thread_tile,
            instruction: parameters.require(Solution::MatrixInstruction)?,
            matrix: None,
        };
        match geometry.instruction.len() {
            0 => {
                let key = Solution::WaveSplitK;
                if key.is_known_to(parameters.runtime) && parameters.require(key)? {
                    geometry.threads_per_result = work_group[2];
                }
            }
            9 => geometry.expand(factors(parameters, Solution::MatrixInstruction)?, data),
            4 if parameters.node_at(Solution::MIBlock.index()).is_some() => {
                let (waves, wave_tile) = (
                    factors(parameters, Solution::MIWaveGroup)?,
                    factors(parameters, Solution::MIWaveTile)?,
                );
                geometry.lay_out(
                    factors(parameters, Solution::MIBlock)?,
                    waves,
                    wave_tile,
                    data,
                );
            }
            4 => {
                geometry.macro_tile = [
                    positive(parameters, Solution::MacroTile0)?,
                    positive(parameters, Solution::MacroTile1)?,
                ];
                let instruction = factors(parameters, Solution::MatrixInstruction)?;
                geometry.matrix = Some(MatrixLayout {
                    instruction,
                    wave_tile: factors(parameters, Solution::MIWaveTile)?,
                    waves: None,
                });
            }
            count => {
                return Err(parameters.error(
                    Solution::MatrixInstruction,
                    &format!("has {count} numbers, not 0, 4 or 9"),
                ));
            }
        }
        geometry.take_stated(parameters, launch)?;
        let fits = |value: &i64| (1..=i64::from(i32::MAX)).contains(value);
        if !(geometry.macro_tile.iter().all(fits)
            && fits(&geometry.threads)
            && geometry.work_group.iter().all(fits))
        {
            return Err(parameters.error(
                Solution::MatrixInstruction,
                "and the work group give no possible tile",
            ));
        }
        Ok(geometry)
    }

    /// Newer generators have more ways to lay out a tile than are derived here, so what they stored
    /// counts. A hand-written kernel states its own.
    fn take_stated(
        &mut self,
        parameters: &Parameters<'_, '_>,
        launch: Option<&CustomKernel>,
    ) -> Result<(), Error> {
        if let Some(CustomKernel {
            macrotile: Some(tile),
            threads: Some(threads),
            ..
        }) = launch
        {
            self.macro_tile = [tile[0] as i64, tile[1] as i64];
            self.threads = threads.iter().product::<u64>() as i64;
        } else if !parameters.runtime.rederives_solutions
            && parameters.custom.is_none()
            && let Some(m) = parameters.get(Solution::MacroTile0)?
            && let Some(n) = parameters.get(Solution::MacroTile1)?
            && let Some(threads) = parameters.get(Solution::NumThreads)?
        {
            (self.macro_tile, self.threads) = ([m, n], threads);
        }
        Ok(())
    }

    /// The results that a thread holds: its matrix instructions or its thread tile, and elements.
    pub fn per_thread(&self) -> [i64; 2] {
        let tile = self
            .matrix
            .map_or(self.thread_tile, |matrix| matrix.wave_tile);
        [
            tile[0] * tile[1],
            (self.macro_tile[0] * self.macro_tile[1]).saturating_mul(self.threads_per_result)
                / self.threads,
        ]
    }

    pub fn waves(&self) -> i64 {
        (self.threads + self.wavefront - 1) / self.wavefront
    }

    /// The nine-number form adds blocks along M, the wave tile and the waves.
    fn expand(&mut self, numbers: [i64; 9], data: DataType) {
        let [m, n, k, blocks, blocks_m, tile_m, tile_n, waves_m, waves_n] = numbers;
        let (waves, lanes_m) = (waves_m * waves_n, m * blocks_m * waves_m);
        self.instruction.truncate(4);
        self.work_group = [
            lanes_m,
            waves * self.wavefront / lanes_m,
            self.work_group[2],
        ];
        self.thread_tile = [1, 1];
        let along_m = (blocks_m * waves_m).min(blocks);
        let group_m = (blocks_m * waves_m / along_m).min(waves);
        self.lay_out(
            [m, n, k, blocks, along_m, blocks / along_m],
            [group_m, waves / group_m],
            [tile_m, tile_n],
            data,
        );
    }

    fn lay_out(&mut self, block: [i64; 6], waves: [i64; 2], wave_tile: [i64; 2], data: DataType) {
        let [m, n, k, blocks, blocks_m, blocks_n] = block;
        let product = |factors: &[i64]| {
            factors
                .iter()
                .fold(1_i64, |product, &factor| product.saturating_mul(factor))
        };
        self.macro_tile = [
            product(&[m, blocks_m, wave_tile[0], waves[0]]),
            product(&[n, blocks_n, wave_tile[1], waves[1]]),
        ];
        let results_per_lane = if matches!(data, DataType::Double | DataType::ComplexDouble) {
            1
        } else {
            4
        };
        let lanes = if m == 4 {
            m * blocks_m * n * blocks_n / results_per_lane
        } else {
            self.wavefront
        };
        self.threads = product(&[lanes, waves[0], waves[1], self.work_group[2]]);
        self.matrix = Some(MatrixLayout {
            instruction: [m, n, k, blocks],
            wave_tile,
            waves: Some(waves),
        });
    }
}
