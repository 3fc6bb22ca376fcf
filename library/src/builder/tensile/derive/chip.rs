//! What deriving asks of the chip.

use gemmsmith_target::{Matrix, Target};

/// A kernel in HIP source is derived for no chip, and so has none of these.
#[derive(Clone, Copy)]
pub(super) struct Chip {
    /// The generation of its matrix instructions, if Tensile can use them.
    pub matrix: Matrix,
    /// A 16-bit load clears the rest of its register.
    pub has_ecc_halves: bool,
    /// Cache control is spelt `glc`, not `sc0`.
    pub has_glc: bool,
    pub has_chiplets: bool,
    pub needs_coherent_stores: bool,
}

impl Chip {
    pub fn new(target: Option<&Target>) -> Self {
        let own = target.map_or(Matrix::None, |target| target.matrix);
        let holds = |test: fn(&Target) -> bool| target.is_some_and(test);
        let is_usable = own.is_cdna() || own == Matrix::Rdna3;
        Self {
            matrix: if is_usable { own } else { Matrix::None },
            has_ecc_halves: holds(Target::has_ecc_halves),
            has_glc: target.is_some() && (own <= Matrix::Cdna2 || own == Matrix::Rdna3),
            has_chiplets: holds(|target| target.kernels.is_some_and(|own| own.chiplets > 1)),
            needs_coherent_stores: holds(|target| target.needs_coherent_stores),
        }
    }

    pub fn has_mfma(self) -> bool {
        self.matrix.is_cdna()
    }

    pub fn has_wmma(self) -> bool {
        self.matrix == Matrix::Rdna3
    }
}
