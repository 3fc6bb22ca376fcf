//! The letter arguments of BLAS.

/// Whether an operand is used as stored or transposed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Transpose {
    /// As stored: BLAS's `N`.
    #[default]
    No,
    /// Transposed: BLAS's `T`.
    Yes,
}

/// The side of a product on which the symmetric or triangular matrix stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// `A * B`.
    Left,
    /// `B * A`.
    Right,
}

/// The half of a square matrix that is read or written, diagonal included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// On and below the diagonal.
    Lower,
    /// On and above the diagonal.
    Upper,
}

impl Triangle {
    /// Where the same elements lie in the transposed matrix.
    #[must_use]
    pub fn transposed(self) -> Self {
        match self {
            Self::Lower => Self::Upper,
            Self::Upper => Self::Lower,
        }
    }

    /// Whether the element at `row` and `col` belongs to this half.
    #[inline]
    pub fn contains(self, row: usize, col: usize) -> bool {
        match self {
            Self::Lower => row >= col,
            Self::Upper => row <= col,
        }
    }
}

/// Whether a triangular matrix's diagonal is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// It is read from the matrix.
    NonUnit,
    /// It is all ones, and never read.
    Unit,
}
