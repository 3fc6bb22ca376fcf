//! Which matrix instructions each generation of chips has, by input type.

use crate::Matrix::{self, Cdna1, Cdna2, Cdna3, Cdna4, Gfx125, Rdna3, Rdna4};

/// M, N, K and the number of blocks.
pub type Instruction = [i64; 4];

/// Input types that share their instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Inputs {
    F64,
    F32,
    Xf32,
    F16,
    Bf16,
    I8,
    F8,
    /// At least one side has 6 or 4 bits.
    Narrow,
    /// Both sides have 4 bits.
    F4,
}

use Inputs::{Bf16, F4, F8, F16, F32, F64, I8, Narrow, Xf32};

/// The inputs, the first and the last generation, and the instructions.
type Row = (&'static [Inputs], Matrix, Matrix, &'static [Instruction]);

const FOUR_DEEP: &[Instruction] = &[[32, 32, 4, 2], [16, 16, 4, 4], [4, 4, 4, 16]];
const SIXTEEN_DEEP: &[Instruction] = &[[32, 32, 8, 1], [16, 16, 16, 1]];
const THIRTY_TWO_DEEP: &[Instruction] = &[[32, 32, 16, 1], [16, 16, 32, 1]];
const SIXTY_FOUR_DEEP: &[Instruction] = &[[32, 32, 32, 1], [16, 16, 64, 1]];
const DEEPEST: &[Instruction] = &[[32, 32, 64, 1], [16, 16, 128, 1]];

const DENSE: &[Row] = &[
    (&[F64], Cdna2, Cdna4, &[[16, 16, 4, 1], [4, 4, 4, 4]]),
    (
        &[F32],
        Cdna1,
        Cdna4,
        &[
            [32, 32, 1, 2],
            [32, 32, 2, 1],
            [16, 16, 1, 4],
            [16, 16, 4, 1],
            [4, 4, 1, 16],
        ],
    ),
    // Besides gfx942's own two, those of bf16 on which the generator emulates xf32.
    (
        &[Xf32],
        Cdna3,
        Cdna4,
        &[[32, 32, 4, 1], [16, 16, 8, 1], [16, 16, 16, 1]],
    ),
    (&[F32, Xf32, F16, Bf16], Cdna4, Cdna4, THIRTY_TWO_DEEP),
    (&[F16, I8], Cdna1, Cdna4, FOUR_DEEP),
    (&[F16], Cdna1, Cdna4, SIXTEEN_DEEP),
    (
        &[Bf16],
        Cdna1,
        Cdna2,
        &[
            [32, 32, 2, 2],
            [32, 32, 4, 1],
            [16, 16, 2, 4],
            [16, 16, 8, 1],
            [4, 4, 2, 16],
        ],
    ),
    (&[Bf16], Cdna2, Cdna4, FOUR_DEEP),
    (&[Bf16], Cdna2, Cdna4, SIXTEEN_DEEP),
    (&[I8], Cdna1, Cdna2, SIXTEEN_DEEP),
    (&[I8, F8], Cdna3, Cdna4, THIRTY_TWO_DEEP),
    (&[I8], Cdna4, Cdna4, SIXTY_FOUR_DEEP),
    (&[F8, Narrow, F4], Cdna4, Cdna4, DEEPEST),
    (&[F16, Bf16, I8], Rdna3, Rdna4, &[[16, 16, 16, 1]]),
    (&[F8], Rdna4, Rdna4, &[[16, 16, 16, 1]]),
    (&[F64, F32, Xf32], Gfx125, Gfx125, &[[16, 16, 4, 1]]),
    (&[Xf32], Gfx125, Gfx125, &[[16, 16, 8, 1]]),
    (&[Xf32, F16, Bf16], Gfx125, Gfx125, &[[16, 16, 32, 1]]),
    (&[I8, F8], Gfx125, Gfx125, &[[16, 16, 64, 1]]),
    (&[F8, Narrow, F4], Gfx125, Gfx125, &[[16, 16, 128, 1]]),
    (&[F4], Gfx125, Gfx125, &[WIDE_F4]),
];

const SPARSE: &[Row] = &[
    (&[F16, Bf16], Cdna3, Cdna4, THIRTY_TWO_DEEP),
    (&[F16, Bf16], Cdna4, Cdna4, SIXTY_FOUR_DEEP),
    (&[I8, F8], Cdna3, Cdna4, SIXTY_FOUR_DEEP),
    (&[I8, F8], Cdna4, Cdna4, DEEPEST),
    (&[F16, Bf16, I8, F8], Rdna4, Rdna4, &[[16, 16, 32, 1]]),
    (&[F16, Bf16], Gfx125, Gfx125, &[[16, 16, 64, 1]]),
    (&[I8, F8], Gfx125, Gfx125, &[[16, 16, 128, 1]]),
];

/// The instruction that the first stepping of gfx1250 lacks.
pub const WIDE_F4: Instruction = [32, 16, 128, 1];

impl Inputs {
    /// The class of the type with these letters, multiplied as xf32 if `is_reduced`.
    pub fn of_letters(letters: &str, is_reduced: bool) -> Option<Self> {
        Some(match letters {
            "D" | "Z" => F64,
            "S" | "C" if is_reduced => Xf32,
            "S" | "C" => F32,
            "X" => Xf32,
            "H" => F16,
            "B" => Bf16,
            "I8" | "4xi8" => I8,
            "F8" | "B8" | "F8B8" | "B8F8" => F8,
            "F6" | "B6" => Narrow,
            "F4" => F4,
            _ => return None,
        })
    }

    /// The class of a product of these with `other`, if there is one.
    pub fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (a, b) if a == b => Some(a),
            (F8 | Narrow | F4, F8 | Narrow | F4) => Some(Narrow),
            _ => None,
        }
    }

    /// Its name in messages.
    pub fn name(self) -> &'static str {
        match self {
            F64 => "f64",
            F32 => "f32",
            Xf32 => "xf32",
            F16 => "f16",
            Bf16 => "bf16",
            I8 => "i8",
            F8 => "fp8",
            Narrow => "mixed 8-, 6- or 4-bit",
            F4 => "fp4",
        }
    }
}

/// The instructions for these inputs on a generation. `None` stands for any.
pub fn available(
    inputs: Option<Inputs>,
    is_sparse: bool,
    generation: Option<Matrix>,
) -> impl Iterator<Item = Instruction> {
    let fits = move |(takes, first, last, _): &&Row| {
        inputs.is_none_or(|inputs| takes.contains(&inputs))
            && generation.is_none_or(|each| (*first..=*last).contains(&each))
    };
    if is_sparse { SPARSE } else { DENSE }
        .iter()
        .filter(fits)
        .flat_map(|row| row.3.iter().copied())
}

/// Whether this is one of the bf16 instructions whose name ends in `_1k`.
pub fn is_bf16_1k(instruction: Instruction) -> bool {
    FOUR_DEEP.contains(&instruction) || SIXTEEN_DEEP.contains(&instruction)
}
