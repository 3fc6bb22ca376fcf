//! The four 8-bit floats, as storage: they convert, and do no arithmetic.

use crate::element::sealed::Sealed;
use crate::{DataType, Element};

struct Encoding {
    fraction_bits: i32,
    bias: i32,
    /// The code of the largest finite value.
    largest: u8,
    infinity: Option<u8>,
    nan: u8,
}

const SIGN: u8 = 0x80;

impl Encoding {
    #[inline]
    fn decode(&self, bits: u8) -> f64 {
        let code = bits & !SIGN;
        let magnitude = if Some(code) == self.infinity {
            f64::INFINITY
        } else if bits == self.nan || code > self.largest {
            f64::NAN
        } else {
            let exponent = i32::from(code) >> self.fraction_bits;
            let fraction = i32::from(code) & ((1 << self.fraction_bits) - 1);
            let significand = fraction + (exponent.min(1) << self.fraction_bits);
            f64::from(significand) * power_of_two(exponent.max(1) - self.bias - self.fraction_bits)
        };
        if bits & SIGN == 0 {
            magnitude
        } else {
            -magnitude
        }
    }

    #[inline]
    fn encode(&self, value: f64) -> u8 {
        if value.is_nan() {
            return self.nan;
        }
        let magnitude = value.abs().min(self.decode(self.largest));
        let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(1 - self.bias);
        let steps = (magnitude * power_of_two(self.fraction_bits - exponent)).round_ties_even();
        // The significand's leading one carries into the exponent field.
        let code = (((exponent + self.bias - 1) << self.fraction_bits) + steps as i32) as u8;
        let signed = if value.is_sign_negative() {
            code | SIGN
        } else {
            code
        };
        // Where NaN takes the code of negative zero, zero has no sign.
        if signed == self.nan { 0 } else { signed }
    }
}

#[inline]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

macro_rules! fp8 {
    ($(#[$doc:meta])* $name:ident, $encoding:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(
            /// The bits.
            pub u8,
        );

        impl Sealed for $name {}

        impl Element for $name {
            const TYPE: DataType = DataType::$name;

            #[inline]
            fn to_f64(self) -> f64 {
                $encoding.decode(self.0)
            }

            #[inline]
            fn from_f64(value: f64) -> Self {
                Self($encoding.encode(value))
            }
        }
    };
}

fp8!(
    /// OCP's E4M3: up to 448, no infinities.
    F8E4M3,
    Encoding { fraction_bits: 3, bias: 7, largest: 0x7e, infinity: None, nan: 0x7f }
);
fp8!(
    /// OCP's E5M2: up to 57,344, with infinities.
    F8E5M2,
    Encoding { fraction_bits: 2, bias: 15, largest: 0x7b, infinity: Some(0x7c), nan: 0x7f }
);
fp8!(
    /// gfx942's E4M3: up to 240, no infinities, no negative zero.
    F8E4M3Fnuz,
    Encoding { fraction_bits: 3, bias: 8, largest: 0x7f, infinity: None, nan: 0x80 }
);
fp8!(
    /// gfx942's E5M2: up to 57,344, no infinities, no negative zero.
    F8E5M2Fnuz,
    Encoding { fraction_bits: 2, bias: 16, largest: 0x7f, infinity: None, nan: 0x80 }
);

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T: Element>(largest: f64, smallest: f64, not_finite: usize) {
        let codes = (0..=255u8).map(bytemuck::cast::<u8, T>);
        let finite: Vec<T> = codes.filter(|code| code.to_f64().is_finite()).collect();
        assert_eq!(finite.len(), 256 - not_finite);
        for &code in &finite {
            assert_eq!(T::from_f64(code.to_f64()), code);
        }
        assert_eq!(finite[1].to_f64(), smallest);
        assert_eq!(T::from_f64(1e9).to_f64(), largest);
        assert_eq!(T::from_f64(-1e-9).to_f64(), 0.0);
        assert!(T::from_f64(f64::NAN).to_f64().is_nan());
    }

    #[test]
    fn every_code_round_trips_and_the_ranges_are_the_published_ones() {
        check::<F8E4M3>(448.0, 2f64.powi(-9), 2);
        check::<F8E5M2>(57344.0, 2f64.powi(-16), 8);
        check::<F8E4M3Fnuz>(240.0, 2f64.powi(-10), 1);
        check::<F8E5M2Fnuz>(57344.0, 2f64.powi(-17), 1);
    }

    #[test]
    fn ties_round_to_even() {
        assert_eq!(F8E4M3::from_f64(1.0625).to_f64(), 1.0);
        assert_eq!(F8E4M3::from_f64(1.1875).to_f64(), 1.25);
        assert_eq!(F8E4M3::from_f64(1.97).to_f64(), 2.0);
    }
}
