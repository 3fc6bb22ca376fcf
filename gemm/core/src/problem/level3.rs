//! The level 3 routines other than GEMM.

use crate::{DataType, Diagonal, Layout, Result, Side, Transpose, Triangle};

/// A level 3 routine. A is symmetric or triangular, except in the rank updates, where C is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Routine {
    /// `C = alpha * A * B + beta * C`, or with `B * A`.
    Symm,
    /// `C = alpha * op(A) * op(A)' + beta * C`.
    Syrk,
    /// `C = alpha * (op(A) * op(B)' + op(B) * op(A)') + beta * C`.
    Syr2k,
    /// `B = alpha * op(A) * B`, or with `B * op(A)`.
    Trmm,
    /// Solves `op(A) * X = alpha * B`, or `X * op(A) = alpha * B`, into B.
    Trsm,
    /// A batch of [`Routine::Trsm`].
    TrsmBatched,
}

/// A call of a [`Routine`] on tightly stored matrices. Options that the routine lacks are ignored.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Level3Problem {
    /// What is computed.
    pub routine: Routine,
    /// The type of every matrix.
    pub data_type: DataType,
    /// BLAS's two sizes: m and n, or for the rank updates n and k.
    pub sizes: [usize; 2],
    /// Where A stands.
    pub side: Side,
    /// The stored half of the symmetric or triangular matrix.
    pub triangle: Triangle,
    /// op().
    pub transpose: Transpose,
    /// Whether A's diagonal is read.
    pub diagonal: Diagonal,
    /// The factor of the product, or of the right-hand side.
    pub alpha: f64,
    /// The factor of C.
    pub beta: f64,
    /// Systems in the batch.
    pub batch: usize,
    /// The batch strides of A and B, in matrices.
    pub stride_multipliers: [usize; 2],
}

impl Level3Problem {
    /// Left, lower, not transposed, with a stored diagonal, alpha 1 and beta 0.
    pub fn new(routine: Routine, data_type: DataType, sizes: [usize; 2]) -> Self {
        Self {
            routine,
            data_type,
            sizes,
            side: Side::Left,
            triangle: Triangle::Lower,
            transpose: Transpose::No,
            diagonal: Diagonal::NonUnit,
            alpha: 1.0,
            beta: 0.0,
            batch: 1,
            stride_multipliers: [1, 1],
        }
    }

    #[doc(hidden)]
    pub fn is_rank_update(&self) -> bool {
        matches!(self.routine, Routine::Syrk | Routine::Syr2k)
    }

    /// Whether the output replaces B.
    #[doc(hidden)]
    pub fn is_triangular(&self) -> bool {
        matches!(
            self.routine,
            Routine::Trmm | Routine::Trsm | Routine::TrsmBatched
        )
    }

    /// The length of the sums.
    fn depth(&self) -> usize {
        let [first, second] = self.sizes;
        if self.is_rank_update() || self.side == Side::Right {
            second
        } else {
            first
        }
    }

    /// A as stored, before op().
    #[doc(hidden)]
    pub fn a_layout(&self) -> Layout {
        let [n, k] = self.sizes;
        let (rows, cols) = match (self.is_rank_update(), self.transpose) {
            (true, Transpose::No) => (n, k),
            (true, Transpose::Yes) => (k, n),
            (false, _) => (self.depth(), self.depth()),
        };
        self.batch_of(rows, cols, self.stride_multipliers[0])
    }

    /// B as stored, where it is an input of its own.
    #[doc(hidden)]
    pub fn b_layout(&self) -> Layout {
        match self.routine {
            Routine::Symm => self.output_layout(),
            Routine::Syr2k => self.a_layout(),
            _ => Layout::col_major(0, 0),
        }
    }

    #[doc(hidden)]
    pub fn output_layout(&self) -> Layout {
        let [rows, cols] = self.sizes;
        let cols = if self.is_rank_update() { rows } else { cols };
        self.batch_of(rows, cols, self.stride_multipliers[1])
    }

    fn batch_of(&self, rows: usize, cols: usize, multiplier: usize) -> Layout {
        let matrix = Layout::col_major(rows, cols);
        if self.routine != Routine::TrsmBatched {
            return matrix;
        }
        matrix.batched(
            self.batch,
            rows.saturating_mul(cols).saturating_mul(multiplier),
        )
    }

    pub(super) fn validate(&self) -> Result<()> {
        super::check_scalars(self.alpha, self.beta)?;
        self.a_layout().required_len()?;
        self.output_layout().check_output(usize::MAX)
    }

    pub(super) fn flops(&self) -> f64 {
        let full = matches!(self.routine, Routine::Symm | Routine::Syr2k);
        elements(self.output_layout()) * self.depth() as f64 * if full { 2.0 } else { 1.0 }
    }

    pub(super) fn bytes(&self) -> f64 {
        let (a_share, output_share) = if self.is_rank_update() {
            (1.0, 0.5)
        } else {
            (0.5, 1.0)
        };
        let passes = if self.is_triangular() || self.beta != 0.0 {
            2.0
        } else {
            1.0
        };
        let inputs = elements(self.a_layout()) * a_share + elements(self.b_layout());
        (inputs + elements(self.output_layout()) * output_share * passes)
            * self.data_type.size() as f64
    }
}

fn elements(layout: Layout) -> f64 {
    layout.rows as f64 * layout.cols as f64 * layout.batch as f64
}
