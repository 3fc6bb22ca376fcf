//! Built-in sets of shapes.

use gemmsmith_gemm::{DataType, Problem};
use gemmsmith_xtask_problems::ProblemFlags;

use super::level3::{Level3Flags, Operation};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Suite {
    /// Cubes of 64 to 4096
    Square,
    /// The linear layers of a language model that reads a prompt
    Llm,
    /// Decoding a few tokens at a time, and other shapes with a short side
    Skinny,
    /// Sizes that fit no tile, in all four transposes
    Odd,
    /// The six routines other than GEMM, at 2048
    Level3,
}

/// Whether a matrix is transposed, in the letters of BLAS.
const N: bool = false;
const T: bool = true;

/// The transposes, then m, n and k. A layer's outputs are m, and its tokens n.
type Shape = (bool, bool, [usize; 3]);

const LLM: &[Shape] = &[
    (T, N, [6144, 2048, 4096]),
    (T, N, [4096, 4096, 4096]),
    (T, N, [14336, 4096, 4096]),
    (T, N, [4096, 4096, 14336]),
];

const SKINNY: &[Shape] = &[
    (T, N, [8192, 1, 8192]),
    (T, N, [4096, 16, 4096]),
    (T, N, [14336, 16, 4096]),
    (T, N, [4096, 128, 14336]),
    (N, N, [4096, 1, 4096]),
    (N, N, [4096, 16, 4096]),
    (N, N, [16, 4096, 4096]),
    (N, T, [4096, 4096, 16]),
    (T, N, [64, 64, 16384]),
];

const ODD: &[Shape] = &[
    (N, N, [31, 33, 35]),
    (T, N, [67, 61, 71]),
    (N, T, [127, 129, 131]),
    (T, T, [257, 255, 253]),
    (N, N, [511, 513, 515]),
    (N, T, [1001, 333, 777]),
    (T, T, [1023, 1025, 1027]),
    (T, N, [4097, 4095, 4099]),
];

impl Suite {
    pub fn problems(
        self,
        flags: &ProblemFlags,
        level3: &Level3Flags,
        precision: DataType,
    ) -> anyhow::Result<Vec<Problem>> {
        let problem = |routine, (trans_a, trans_b, sizes): Shape, batch| {
            let mut flags = flags.clone();
            [flags.m, flags.n, flags.k] = sizes.map(Some);
            flags.trans_a.get_or_insert(trans_a.into());
            flags.trans_b.get_or_insert(trans_b.into());
            flags.batch_count.get_or_insert(batch);
            Level3Flags { routine, ..*level3 }.problem(&flags, precision)
        };
        let shapes = match self {
            Self::Square => (6..=12).map(|power| (N, N, [1 << power; 3])).collect(),
            Self::Llm => LLM.to_vec(),
            Self::Skinny => SKINNY.to_vec(),
            Self::Odd => ODD.to_vec(),
            Self::Level3 => {
                use Operation::{Symm, Syr2k, Syrk, Trmm, Trsm, TrsmBatched};
                let routines = [
                    (Symm, 1),
                    (Syrk, 1),
                    (Syr2k, 1),
                    (Trmm, 1),
                    (Trsm, 1),
                    (TrsmBatched, 2),
                ];
                return routines
                    .into_iter()
                    .map(|(routine, batch)| problem(Some(routine), (N, N, [2048; 3]), batch))
                    .collect();
            }
        };
        shapes
            .into_iter()
            .map(|shape| problem(level3.routine, shape, 1))
            .collect()
    }
}
