//! The small triangles on the diagonal of `trmm` and `trsm`.

use crate::simd::Vector;
use crate::types::Scalar;

/// Registers in a row of right-hand sides: enough independent sums to hide the latency.
pub const SUBSTITUTED_VECTORS: usize = 8;

/// For each row in turn: `row = (row * own + the other rows times their factors) * scale`.
///
/// Taken in the right order, that both solves with a triangle and multiplies by one.
pub struct Substitution<'a, S> {
    /// The square of factors, row after row; the diagonal holds `own`.
    pub factors: &'a [S],
    pub scales: &'a [S],
    /// Whether a row's sum takes the rows above it, or those below.
    pub lower: bool,
    /// Whether the first row goes first.
    pub downwards: bool,
}

/// # Safety
/// The processor must have `V`'s instructions, and `rows` must hold a row of [`SUBSTITUTED_VECTORS`] registers for each scale.
#[inline(always)]
pub unsafe fn substitute<V: Vector>(rows: *mut V::Scalar, substitution: &Substitution<V::Scalar>) {
    debug_assert!(substitution.factors.len() >= substitution.scales.len().pow(2));
    let size = substitution.scales.len();
    let width = SUBSTITUTED_VECTORS * V::LANES;
    for turn in 0..size {
        let row = if substitution.downwards {
            turn
        } else {
            size - 1 - turn
        };
        let factors = &substitution.factors[row * size..][..size];
        // SAFETY: all rows are below `size`.
        unsafe {
            let mut sums = [V::splat(V::Scalar::ZERO); SUBSTITUTED_VECTORS];
            for other in if substitution.lower {
                0..row + 1
            } else {
                row..size
            } {
                let factor = V::splat(factors[other]);
                for vector in 0..SUBSTITUTED_VECTORS {
                    sums[vector] = V::load(rows.add(other * width + vector * V::LANES))
                        .mul_add(factor, sums[vector]);
                }
            }
            for vector in 0..SUBSTITUTED_VECTORS {
                sums[vector]
                    .mul(V::splat(substitution.scales[row]))
                    .store(rows.add(row * width + vector * V::LANES));
            }
        }
    }
}
