//! The bias and the activation, as plain loops that the compiler vectorises.

use gemmsmith_gemm_core::Activation;

use crate::engine::View;
use crate::types::Scalar;

/// A sum to which the smooth activations apply.
pub trait Smooth: Scalar {
    fn gelu(self) -> Self;
    fn silu(self) -> Self;
}

/// Adds the bias, if any, to `sums`, and applies the activation.
///
/// # Safety
/// `sums` must be writable, with contiguous columns, and `bias` readable and of its size, with a row stride of 0 or 1.
#[inline(always)]
pub unsafe fn activate<S: Smooth>(sums: &View<S>, bias: Option<&View<S>>, activation: Activation) {
    debug_assert!(bias.is_none_or(|bias| bias.shape() == sums.shape()));
    for col in 0..sums.cols {
        // SAFETY: the contract makes each column a slice, and a bias a slice or one value.
        let column = unsafe {
            let column = std::slice::from_raw_parts_mut(sums.at(0, col), sums.rows);
            match bias {
                Some(bias) if bias.row_stride == 0 => {
                    let bias = *bias.at(0, col);
                    for sum in column.iter_mut() {
                        *sum = sum.plus(bias);
                    }
                }
                Some(bias) => {
                    for (sum, bias) in column
                        .iter_mut()
                        .zip(std::slice::from_raw_parts(bias.at(0, col), sums.rows))
                    {
                        *sum = sum.plus(*bias);
                    }
                }
                None => {}
            }
            column
        };
        match activation {
            Activation::None => {}
            Activation::Relu => {
                for sum in column {
                    *sum = if *sum < S::ZERO { S::ZERO } else { *sum };
                }
            }
            Activation::Gelu => {
                for sum in column {
                    *sum = sum.gelu();
                }
            }
            Activation::Silu => {
                for sum in column {
                    *sum = sum.silu();
                }
            }
            other => {
                for sum in column {
                    *sum = S::from_f64(other.apply(sum.to_f64()));
                }
            }
        }
    }
}

impl Smooth for f32 {
    /// `x (1 + tanh u) / 2` is `x / (1 + exp(-2u))`.
    #[inline(always)]
    fn gelu(self) -> Self {
        const TWICE_ROOT_OF_2_OVER_PI: f32 =
            std::f32::consts::FRAC_2_SQRT_PI * std::f32::consts::SQRT_2;
        self / (1.0 + exp(-TWICE_ROOT_OF_2_OVER_PI * self * (1.0 + 0.044715 * self * self)))
    }

    #[inline(always)]
    fn silu(self) -> Self {
        self / (1.0 + exp(-self))
    }
}

macro_rules! smooth_by_definition {
    ($($type:ty),*) => {$(
        impl Smooth for $type {
            fn gelu(self) -> Self {
                gemmsmith_gemm_core::Element::from_f64(Activation::Gelu.apply(self.into()))
            }

            fn silu(self) -> Self {
                gemmsmith_gemm_core::Element::from_f64(Activation::Silu.apply(self.into()))
            }
        }
    )*};
}

smooth_by_definition!(f64, i32);

/// `2^n exp(r)` with a small `r`, to about an ulp. It never gives a subnormal, and is infinite beyond 88.4.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, which lands in the lowest bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    // ln 2 in two parts; the first has so few bits that multiples of it are exact.
    const LN_2: [f32; 2] = [
        355.0 / 512.0,
        (std::f64::consts::LN_2 - 355.0 / 512.0) as f32,
    ];
    let x = x.clamp(-80.0, 88.8);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let n = shifted - ROUNDER;
    let r = x - n * LN_2[0] - n * LN_2[1];
    let mut series = 1.0 / 5040.0;
    for factorial in [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * r + 1.0 / factorial;
    }
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_activations_follow_their_definitions_everywhere() {
        let moderate = (-12_000..12_000).map(|step| step as f32 / 100.0);
        for x in moderate.chain([1e-30, -1e-30, 1e30, -1e30, f32::MAX, f32::MIN]) {
            for (fast, activation) in [(x.gelu(), Activation::Gelu), (x.silu(), Activation::Silu)] {
                let error = (f64::from(fast) - activation.apply(x.into())).abs();
                assert!(
                    error <= f64::from(2.0 * f32::EPSILON * x.abs().min(fast.abs() + 1.0)),
                    "{activation:?} of {x} is {fast}"
                );
            }
        }
        assert!(f32::NAN.gelu().is_nan() && f32::NAN.silu().is_nan());
    }
}
