//! Compiles the schemes of each instruction set, and finds them again.

use bytemuck::Pod;
use gemmsmith_gemm_core::{bf16, f16};

use super::pack::{self, Format, Widened};
use super::registers::{self, Sum};
use super::rows::{self, Band};
use super::{Pass, Scheme};
use crate::Isa;
use crate::engine::View;
use crate::kernels::table::{self as plain, with_features};
use crate::simd::{self, Dot, Interleave, Square, Vector, Widening};
use crate::types::Packable;

/// An input type's scheme, by instruction set.
pub trait Schemes: Packable {
    fn scheme(isa: Isa) -> &'static Scheme<Self::Lane>;
}

macro_rules! packers {
    (#[$features:meta]) => {
        with_features! { #[$features]
            pack::pack_a[T: Pod, W: Interleave, V: Square, const GROUP: usize, const WIDTH: usize][T, W, V, GROUP, WIDTH]
                (panels: *mut u8, panel_bytes: usize, steps: usize, source: &View<u8>);
            pack::pack_b[T: Pod, F: Format<W> + Format<V>, W: Vector, V: Square, const GROUP: usize][T, F, W, V, GROUP]
                (strip: *mut u8, source: &View<u8>);
        }
    };
}

macro_rules! multipliers {
    (#[$features:meta]) => {
        with_features! { #[$features]
            registers::multiply[D: Dot, const ROWS: usize, const COLS: usize][D, ROWS, COLS](pass: &Pass<Sum<D>>);
            rows::multiply_band[D: Dot, const COLS: usize][D, COLS](band: &Band<Sum<D>>);
            registers::correct[D: Dot<Sums: Vector<Scalar = i32>>][D](to: *mut i32, a: *const u8, steps: usize);
        }
    };
}

/// A kernel for each width listed.
macro_rules! passes {
    ($dot:ty, [$($cols:literal)*]) => {
        &[$(($cols, [multiply::<$dot, 1, $cols>, multiply::<$dot, 2, $cols>])),*]
    };
}

/// The kernels that read rows, where there are 32 registers.
#[cfg(any(target_arch = "x86_64", test))]
macro_rules! bands {
    ($dot:ty) => {
        &[
            multiply_band::<$dot, 1>,
            multiply_band::<$dot, 2>,
            multiply_band::<$dot, 3>,
            multiply_band::<$dot, 4>,
            multiply_band::<$dot, 5>,
            multiply_band::<$dot, 6>,
        ]
    };
}

/// The scheme that widens `$a` and `$b`, with the registers that `wide` and `square` name where it stands.
macro_rules! widening {
    ($sums:ident, $vector:ident, $bits:ty, $a:ty, $b:ty, $group:literal, $cols:tt) => {
        widening!($sums, $vector, $bits, Widening<wide::$vector, $a, $group> => $b, $group, $cols)
    };
    ($sums:ident, $vector:ident, $bits:ty, $dot:ty => $b:ty, $group:literal, $cols:tt) => {
        Scheme {
            sums: &sums::$sums,
            element_bytes: size_of::<$bits>(),
            group: $group,
            step_unit: registers::STEP_UNIT,
            lanes: wide::$vector::LANES,
            passes: passes!($dot, $cols),
            rounds: false,
            bands: &[],
            pack_a: pack_a::<$bits, Groups, square::$vector, $group, { 2 * wide::$vector::LANES }>,
            pack_b: pack_b::<$bits, Widened<$b, $group>, wide::$vector, square::$vector, $group>,
            correct: None,
            tile_unit: None,
        }
    };
}

/// Every type's scheme for an instruction set without dot products. `BYTES` goes by whether A, and
/// then whether B, is unsigned.
macro_rules! without_dot_products {
    ($cols:tt, $integer_cols:tt, $unsigned:ty, $single_bands:expr) => {
        pub static F32: Scheme<f32> = Scheme {
            bands: $single_bands,
            ..widening!(SINGLE, F32, u32, f32, f32, 1, $cols)
        };
        pub static F64: Scheme<f64> = widening!(DOUBLE, F64, u64, f64, f64, 1, $cols);
        pub static F16: Scheme<f32> = widening!(SINGLE, F32, u16, f16, f16, 1, $cols);
        pub static BF16: Scheme<f32> = widening!(SINGLE, F32, u16, bf16, bf16, 1, $cols);
        pub static BYTES: [[Scheme<i32>; 2]; 2] = [
            [
                widening!(INTEGER, I32, u8, i8, i8, 2, $integer_cols),
                widening!(INTEGER, I32, u8, i8, u8, 2, $integer_cols),
            ],
            [
                widening!(INTEGER, I32, u8, u8, i8, 2, $integer_cols),
        widening!(INTEGER, I32, u8, $unsigned => u8, 2, $integer_cols),
            ],
        ];
    };
}

/// The scheme of a dot product, with the packers of the module `$base`.
#[cfg(any(target_arch = "x86_64", test))]
macro_rules! native {
    ($base:ident::$sums:ident, $bits:ty, $flip:expr, $passes:expr, $bands:expr) => {{
        const GROUP: usize = 4 / size_of::<$bits>();
        const LANES: usize = <$base::Groups>::LANES;
        Scheme {
            sums: &$base::sums::$sums,
            element_bytes: size_of::<$bits>(),
            group: GROUP,
            step_unit: registers::STEP_UNIT,
            lanes: LANES,
            passes: $passes,
            rounds: false,
            bands: $bands,
            pack_a: $base::pack_a::<$bits, $base::Groups, $base::square::I32, GROUP, { 2 * LANES }>,
            pack_b: $base::pack_b::<
                $bits,
                pack::Kept<GROUP, { $flip }>,
                $base::Groups,
                $base::square::I32,
                GROUP,
            >,
            correct: None,
            tile_unit: None,
        }
    }};
}

/// The four schemes of VNNI, from its instruction with a signed A and with an unsigned one.
#[cfg(any(target_arch = "x86_64", test))]
macro_rules! vnni {
    ($base:ident, $signed:ty, $unsigned:ty, $cols:tt, [$signed_bands:expr, $unsigned_bands:expr]) => {
        [
            [vnni!(@alike $base, $signed, $cols, $signed_bands), native!($base::INTEGER, u8, 0, passes!($signed, $cols), $signed_bands)],
            [native!($base::INTEGER, u8, 0, passes!($unsigned, $cols), $unsigned_bands), vnni!(@alike $base, $unsigned, $cols, $unsigned_bands)],
        ]
    };
    (@alike $base:ident, $dot:ty, $cols:tt, $bands:expr) => {
        Scheme {
            correct: Some(correct::<$dot>),
            ..native!($base::INTEGER, u8, registers::TOP_BITS, passes!($dot, $cols), $bands)
        }
    };
}

/// The schemes of AMX, from its instruction for bf16 and those for bytes.
#[cfg(any(target_arch = "x86_64", test))]
macro_rules! tiled {
    (#[$features:meta] $base:ident::$single:ident, $halves:ty, [$([$($bytes:ty),*]),*]) => {
        mod tiled {
            use super::*;
            use crate::kernels::grouped::tiles;

            with_features! { #[$features]
                tiles::multiply[U: simd::TileUnit, S: gemmsmith_gemm_core::Element, const ROWS: usize, const COLS: usize][U, S, ROWS, COLS](pass: &Pass<S>);
            }
        }
        pub static TILED_BF16: Scheme<f32> = tiled!(@one $base::$single, u16, $halves);
        pub static TILED_BYTES: [[Scheme<i32>; 2]; 2] = [$([$(tiled!(@one $base::INTEGER, u8, $bytes)),*]),*];
    };
    (@one $base:ident::$sums:ident, $bits:ty, $unit:ty) => {{
        use tiled::multiply;

        use crate::kernels::grouped::tiles::SIDE;
        use crate::simd::TileUnit;
        Scheme {
            step_unit: SIDE,
            pack_a: $base::pack_a::<$bits, $base::Groups, $base::square::I32, { 4 / size_of::<$bits>() }, SIDE>,
            tile_unit: Some([<$unit>::claim, <$unit>::release]),
            ..native!($base::$sums, $bits, 0, &[
                (SIDE, [multiply::<$unit, _, 1, 1>, multiply::<$unit, _, 2, 1>]),
                (2 * SIDE, [multiply::<$unit, _, 1, 2>, multiply::<$unit, _, 2, 2>]),
            ], &[])
        }
    }};
}

mod portable {
    use plain::portable as sums;
    use simd::portable::{self as wide, self as square, I32 as Groups};

    use super::*;

    packers!(#[inline(never)]);
    multipliers!(#[inline(never)]);
    without_dot_products!([1 4], [1 4], Widening<wide::I32, u8, 2>, &[]);
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use plain::neon as sums;
    use simd::neon::{self as wide, self as square};
    use simd::portable::I32 as Groups;

    use super::*;

    packers!(#[inline(never)]);
    multipliers!(#[inline(never)]);
    without_dot_products!([1 2 4 8], [1 2 4 8], wide::UnsignedByUnsigned, &[]);
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::*;
    pub use crate::kernels::table::avx2 as sums;
    pub use crate::simd::avx2::{self as wide, self as square, I32 as Groups};

    packers!(#[target_feature(enable = "avx2,fma,f16c")]);
    multipliers!(#[target_feature(enable = "avx2,fma,f16c")]);
    without_dot_products!([1 2 4 6], [1 2 3 5], Widening<wide::I32, u8, 2>, &[]);
}

#[cfg(target_arch = "x86_64")]
mod avx_vnni {
    use simd::avx2::Vnni;

    use super::*;

    multipliers!(#[target_feature(enable = "avx2,avxvnni")]);
    pub static BYTES: [[Scheme<i32>; 2]; 2] =
        vnni!(avx2, Vnni<true>, Vnni<false>, [1 2 4 6], [&[], &[]]);
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use super::*;
    pub use crate::kernels::table::avx512 as sums;
    pub use crate::simd::avx2 as square;
    pub use crate::simd::avx512::{self as wide, I32 as Groups};

    packers!(#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]);
    multipliers!(#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]);
    without_dot_products!([1 2 4 8 12], [1 4 8], Widening<wide::I32, u8, 2>, bands!(Widening<wide::F32, f32, 1>));
}

#[cfg(target_arch = "x86_64")]
mod avx512_vnni {
    use simd::avx512::Vnni;

    use super::*;

    multipliers!(#[target_feature(enable = "avx512f,avx512vnni")]);
    pub static BYTES: [[Scheme<i32>; 2]; 2] = vnni!(avx512, Vnni<true>, Vnni<false>, [1 2 3 4 6 8 10 12], [bands!(Vnni<true>), bands!(Vnni<false>)]);
}

#[cfg(target_arch = "x86_64")]
mod avx512_bf16 {
    use simd::avx512::Halves;

    use super::*;

    multipliers!(#[target_feature(enable = "avx512f,avx512bf16")]);
    pub static BF16: Scheme<f32> = Scheme {
        rounds: Halves::ROUNDS,
        ..native!(
            avx512::BESIDE_BF16,
            u16,
            0,
            passes!(Halves, [1 2 3 4 6 8 10 12]),
            bands!(Halves)
        )
    };
}

#[cfg(target_arch = "x86_64")]
mod amx {
    use simd::amx::*;

    use super::*;

    tiled!(
        #[target_feature(enable = "avx512f,avx512bf16")]
        avx512::BESIDE_BF16,
        Halves,
        [
            [SignedBySigned, SignedByUnsigned],
            [UnsignedBySigned, UnsignedByUnsigned]
        ]
    );
}

/// The schemes of x86's dot products, on models of the instructions.
#[cfg(test)]
mod modelled {
    use simd::model::{Bytes, Halves, Registers, Tiles};

    use super::*;
    pub use crate::kernels::table::portable as sums;
    pub use crate::simd::portable as square;

    pub type Groups = square::Lanes<i32, 16>;

    packers!(#[inline(never)]);
    multipliers!(#[inline(never)]);
    pub static BYTES: [[Scheme<i32>; 2]; 2] = vnni!(modelled, Registers<Bytes<true, false>, 16>, Registers<Bytes<false, true>, 16>, [1 12], [bands!(Registers<Bytes<true, false>, 16>), bands!(Registers<Bytes<false, true>, 16>)]);
    pub static BF16: Scheme<f32> = native!(
        modelled::SINGLE,
        u16,
        0,
        passes!(Registers<Halves, 16>, [2 12]),
        bands!(Registers<Halves, 16>)
    );
    tiled!(#[inline(never)] modelled::SINGLE, Tiles<Halves>, [
        [Tiles<Bytes<true, true>>, Tiles<Bytes<true, false>>],
        [Tiles<Bytes<false, true>>, Tiles<Bytes<false, false>>]
    ]);
}

macro_rules! widened {
    ($isa:expr, $name:ident) => {
        match $isa.registers() {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => &avx2::$name,
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => &avx512::$name,
            #[cfg(target_arch = "aarch64")]
            Isa::Neon => &neon::$name,
            _ => &portable::$name,
        }
    };
}

macro_rules! always_widened {
    ($($input:ty: $name:ident),*) => {$(
        impl Schemes for $input {
            fn scheme(isa: Isa) -> &'static Scheme<Self::Lane> {
                widened!(isa, $name)
            }
        }
    )*};
}

always_widened!(f32: F32, f64: F64, f16: F16);

impl Schemes for bf16 {
    fn scheme(isa: Isa) -> &'static Scheme<f32> {
        match isa {
            #[cfg(test)]
            _ if super::model::stands_in() == Some(Isa::Amx) => &modelled::TILED_BF16,
            #[cfg(test)]
            _ if super::model::stands_in() == Some(Isa::Avx512Bf16) => &modelled::BF16,
            #[cfg(target_arch = "x86_64")]
            Isa::Amx if simd::amx::is_permitted() => &amx::TILED_BF16,
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512Bf16 => &avx512_bf16::BF16,
            _ => widened!(isa, BF16),
        }
    }
}

impl Schemes for i8 {
    fn scheme(isa: Isa) -> &'static Scheme<i32> {
        byte_scheme(isa, [false; 2])
    }
}

/// For bytes, given whether A and whether B is unsigned. A's panels do not depend on B.
pub fn byte_scheme(isa: Isa, unsigned: [bool; 2]) -> &'static Scheme<i32> {
    let schemes = match isa {
        #[cfg(test)]
        _ if super::model::stands_in() == Some(Isa::Amx) => &modelled::TILED_BYTES,
        #[cfg(test)]
        _ if super::model::stands_in() == Some(Isa::Avx512Bf16) => &modelled::BYTES,
        #[cfg(target_arch = "x86_64")]
        Isa::Amx if simd::amx::is_permitted() => &amx::TILED_BYTES,
        #[cfg(target_arch = "x86_64")]
        Isa::Amx | Isa::Avx512Bf16 | Isa::Avx512Vnni => &avx512_vnni::BYTES,
        #[cfg(target_arch = "x86_64")]
        Isa::AvxVnni => &avx_vnni::BYTES,
        _ => widened!(isa, BYTES),
    };
    &schemes[usize::from(unsigned[0])][usize::from(unsigned[1])]
}
