//! How a GEMM kernel divides its work, and whether a chip can run that.

use crate::{Arch, Error, Result, Scalar};

/// Which GEMM kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Schedule {
    /// Every wave both loads and multiplies. For all architectures.
    Tiled,
    /// TMA loads and warpgroups multiply. For sm_90.
    Hopper,
}

/// The template parameters of a GEMM kernel. Pairs are along M, then N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Tiling {
    /// Which kernel.
    pub schedule: Schedule,
    /// The type of A and B.
    pub input: Scalar,
    /// The part of D that a block computes: the logic's MacroTile.
    pub tile: [u32; 2],
    /// The elements of K in one step: DepthU.
    pub depth: u32,
    /// The waves that multiply: MIWaveGroup.
    pub waves: [u32; 2],
    /// The steps that shared memory holds: PrefetchGlobalRead.
    pub stages: u32,
    /// The blocks that share their loads: ClusterDim.
    pub cluster: [u32; 2],
}

impl Tiling {
    /// A tiling without clusters. [`Self::check`] says whether it is valid.
    pub fn new(
        schedule: Schedule,
        input: Scalar,
        [m, n, depth]: [u32; 3],
        waves: [u32; 2],
        stages: u32,
    ) -> Self {
        Self {
            schedule,
            input,
            tile: [m, n],
            depth,
            waves,
            stages,
            cluster: [1, 1],
        }
    }

    /// Threads in a block.
    pub fn threads(&self, arch: Arch) -> u32 {
        let waves = self.waves[0] * self.waves[1];
        let producers = match (self.schedule, waves) {
            (Schedule::Tiled, _) => 0,
            (Schedule::Hopper, 4) => 1,
            (Schedule::Hopper, _) => 4,
        };
        (waves + producers) * arch.wave_size()
    }

    /// Blocks in a cluster.
    pub fn cluster_size(&self) -> u32 {
        self.cluster[0] * self.cluster[1]
    }

    /// The shared memory (LDS) of a block, in bytes.
    pub fn shared_bytes(&self, arch: Arch) -> u32 {
        let [m, n] = self.tile;
        let stages = self.stages * (m + n) * self.line_bytes();
        let (waves, sum_bytes) = (self.waves[1], self.input.accumulator().size());
        match self.schedule {
            Schedule::Tiled => {
                let columns = waves * arch.instruction(self.input).n;
                stages.max(columns * (m + 4) * sum_bytes)
            }
            // The sum that `hip/hopper/layout.h` asserts: outboxes, bias and barriers follow.
            Schedule::Hopper => {
                stages + waves * 4096 + waves / 4 * m * sum_bytes + self.stages * 16
            }
        }
    }

    /// M, N and K of its matrix instruction, or `None` if it uses plain multiply-adds.
    pub fn matrix_instruction(&self, arch: Arch) -> Option<[u32; 3]> {
        let instruction = arch.instruction(self.input);
        match self.schedule {
            Schedule::Tiled => Some([instruction.m, instruction.n, instruction.k?]),
            Schedule::Hopper if self.input == Scalar::F32 => None,
            Schedule::Hopper if self.input == Scalar::F64 => Some([8, 16, 8]),
            Schedule::Hopper => Some([self.tile[0], 64, 32 / self.input.size()]),
        }
    }

    /// The blocks that fit on one compute unit at a time, by their shared memory and registers.
    pub fn blocks_per_unit(&self, arch: Arch) -> u32 {
        let reserved = if arch.is_amd() { 0 } else { 1024 };
        let by_memory = (arch.shared_bytes() + reserved) / (self.shared_bytes(arch) + reserved);
        let by_registers = match self.schedule {
            Schedule::Tiled => register_file(arch) / (self.threads(arch) * self.registers(arch)),
            Schedule::Hopper => 1 + u32::from(self.waves[1] == 4 && self.registers(arch) <= 128),
        };
        by_memory.min(by_registers).clamp(1, 4)
    }

    /// Fails, saying why, unless the kernel compiles for `arch` and is expected to fit its registers.
    pub fn check(&self, arch: Arch) -> Result<()> {
        arch.check_input(self.input)?;
        match self.fault(arch) {
            None => Ok(()),
            Some(fault) => Err(Error::Unsupported(format!("{self} on {arch}: {fault}"))),
        }
    }

    fn fault(&self, arch: Arch) -> Option<&'static str> {
        let sizes = [
            self.tile,
            self.waves,
            self.cluster,
            [self.depth, self.stages],
        ];
        let limits = [[512, 512], [16, 16], [2, 2], [1024, 16]];
        let mut bounded = sizes.as_flattened().iter().zip(limits.as_flattened());
        if bounded.any(|(size, limit)| !(1..=*limit).contains(size)) {
            return Some("a size is out of range");
        }
        let own_fault = match self.schedule {
            Schedule::Tiled => self.tiled_fault(arch),
            Schedule::Hopper => self.hopper_fault(arch),
        };
        own_fault.or_else(|| {
            let per_thread = if arch.is_cdna() { 512 } else { 256 };
            let available = match self.schedule {
                Schedule::Tiled => per_thread.min(register_file(arch) / self.threads(arch)),
                Schedule::Hopper => 232,
            };
            first_broken([
                (
                    self.shared_bytes(arch) <= arch.shared_bytes(),
                    "it needs too much shared memory",
                ),
                (
                    self.registers(arch) <= available,
                    "it needs too many registers",
                ),
            ])
        })
    }

    fn tiled_fault(&self, arch: Arch) -> Option<&'static str> {
        let instruction = arch.instruction(self.input);
        let ([m, n], [waves_m, waves_n]) = (self.tile, self.waves);
        let powers = [m, n, self.depth, waves_m, waves_n].map(u32::is_power_of_two);
        first_broken([
            (
                arch.is_amd() || !self.input.is_float8(),
                "only the Hopper kernel takes 8-bit floats",
            ),
            (
                self.cluster_size() == 1 && self.stages <= 2,
                "it has no clusters, and 1 or 2 stages",
            ),
            (powers == [true; 5], "sizes must be powers of two"),
            (self.threads(arch) <= 1024, "it has more than 1,024 threads"),
            (
                m >= 16 * waves_m && n >= 16 * waves_n,
                "each wave needs at least 16 x 16 outputs",
            ),
            (
                self.line_bytes() >= instruction.slice_bytes.max(32),
                "a step is too shallow",
            ),
            (self.line_bytes() <= 256, "a step is deeper than 256 bytes"),
            (
                self.loads(arch, m.max(n)) <= self.depth.min(16),
                "a thread has too much to load",
            ),
        ])
    }

    fn hopper_fault(&self, arch: Arch) -> Option<&'static str> {
        let ([m, n], [waves_m, waves_n]) = (self.tile, self.waves);
        first_broken([
            (arch == Arch::Sm90, "the Hopper kernel needs sm_90"),
            (
                waves_m == 1 && matches!(waves_n, 4 | 8),
                "it has 1 x 4 or 1 x 8 waves",
            ),
            (
                m % 16 == 0 && m <= 256,
                "its tile has up to 256 rows, in steps of 16",
            ),
            (
                n % (16 * waves_n) == 0 && n <= 256,
                "its tile has up to 256 columns, 16 for each wave",
            ),
            (
                self.line_bytes().is_multiple_of(128),
                "a step is a multiple of 128 bytes",
            ),
            (
                self.stages >= 2 && self.cluster_size() <= 2,
                "it needs 2 stages, and 1 or 2 blocks",
            ),
        ])
    }

    fn line_bytes(&self) -> u32 {
        self.depth * self.input.size()
    }

    /// The chunks that a thread of the tiled kernel loads of one operand in each step.
    fn loads(&self, arch: Arch, lines: u32) -> u32 {
        (lines * self.line_bytes() / 16).div_ceil(self.threads(arch))
    }

    /// An estimate of a thread's registers. `kernels build` checks the truth.
    fn registers(&self, arch: Arch) -> u32 {
        let ([m, n], [waves_m, waves_n]) = (self.tile, self.waves);
        let words = self.input.accumulator().size() / 4;
        let sums = m * n * words / (waves_m * waves_n * arch.wave_size());
        match self.schedule {
            Schedule::Tiled => {
                let instruction = arch.instruction(self.input);
                let fragments = m / waves_m / instruction.m + n / waves_n / instruction.n;
                let loads = self.loads(arch, m) + self.loads(arch, n);
                let operands = fragments * instruction.fragment_registers;
                // NVIDIA's compiler reloads fragments where AMD's would spill.
                let others = if arch.is_amd() {
                    operands + 24
                } else {
                    operands * 2 / 3 + 16
                };
                sums + loads * 6 + others
            }
            Schedule::Hopper if self.input.is_float8() => sums + m / 2 + 40,
            Schedule::Hopper if self.input.size() >= 4 => sums + 72,
            Schedule::Hopper => sums + 40,
        }
    }
}

/// The 32-bit registers that the threads of one block can draw on.
fn register_file(arch: Arch) -> u32 {
    if arch.is_amd() { 128 << 10 } else { 64 << 10 }
}

fn first_broken<const N: usize>(rules: [(bool, &'static str); N]) -> Option<&'static str> {
    rules
        .into_iter()
        .find(|(holds, _)| !holds)
        .map(|(_, fault)| fault)
}
