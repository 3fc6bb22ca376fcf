//! The products that the grouped kernels take: bf16 and bytes where dot products pay, and some layers.

use gemmsmith_gemm_core::{Epilogue, MatMut, MatRef, Result};

use crate::Cpu;
use crate::cpu::{Batch, check_epilogue};
use crate::engine::grouped::{Grouped, Target, Wide, prefers_transpose, reads_rows};
use crate::engine::{Engine, Finish, Product, View};
use crate::isa::{is_intel, l2_bytes};
use crate::kernels::THIN;
use crate::kernels::grouped::{Scheme, byte_scheme};
use crate::types::{Byte, Input, Output, Scalar};

/// Below this many multiplications, planning and padding cost more than any dot product saves.
const FEWEST_FOR_DOT_PRODUCTS: usize = 28 * 28 * 28;

impl Cpu {
    /// [`Cpu::gemm`] for bytes of either sign: A and B are each `i8` or `u8`. Every product is exact.
    pub fn gemm_8bit<A: Byte, B: Byte, D: Output<i32>>(
        &self,
        mut c: MatMut<D>,
        a: MatRef<A>,
        b: MatRef<B>,
        epilogue: &Epilogue<i32>,
    ) -> Result<()> {
        let layout = c.layout();
        let sizes @ [m, n, k] = [layout.rows, layout.cols, a.layout().cols];
        let a = Batch::input("A", a, [m, k], layout)?;
        let b = Batch::input("B", b, [k, n], layout)?;
        let finish = check_epilogue(epilogue, m, n)?;
        let c = Batch::output(&mut c);
        // SAFETY: the views were checked, their sizes agree, and C is borrowed uniquely.
        unsafe {
            if k == 0 || finish.alpha == 0 {
                self.multiply_nothing::<i8, D>(c, finish)
            } else if !A::IS_UNSIGNED && !B::IS_UNSIGNED {
                self.multiply::<i8, D>(c, a.cast(), b.cast(), finish)
            } else {
                let (isa, signs) = (self.isa(), [A::IS_UNSIGNED, B::IS_UNSIGNED]);
                let schemes = [signs, [signs[1], signs[0]]].map(|signs| byte_scheme(isa, signs));
                self.engine::<i8>()
                    .for_batch(sizes, c.len(), |engine, matrix| {
                        let product = Product::general(
                            c.get(matrix),
                            a.cast().get(matrix),
                            b.cast().get(matrix),
                            finish,
                        );
                        engine.multiply_grouped(&product, schemes);
                    })
            }
        }
    }

    /// The scheme for a product of `a` and `b`, if the grouped kernels are the faster ones for it.
    #[inline]
    pub(crate) fn narrow_scheme<T: Input>(
        &self,
        a: &View<T>,
        b: &View<T>,
    ) -> Option<&'static Scheme<T::Sum>> {
        let volume = (a.rows * b.cols).saturating_mul(a.cols);
        if volume < FEWEST_FOR_DOT_PRODUCTS {
            return None;
        }
        let scheme = T::scheme(self.isa());
        let (tokens, outputs) = (a.rows.min(b.cols), a.rows.max(b.cols));
        let is_layer = a.col_stride == 1 && b.row_stride == 1 && outputs.min(a.cols) >= 256;
        let pays = if size_of::<T>() < 4 {
            // Even where they widen, they spare a layer with a panel of tokens the transposing of its weights.
            scheme.is_native() || is_layer && tokens <= scheme.rows()
        } else {
            // The other kernels hold a layer's tokens in registers, of which the last may be mostly empty.
            let is_ragged = tokens > THIN
                && tokens.next_multiple_of(scheme.lanes) > tokens + tokens / 10
                && !is_intel();
            is_layer && !scheme.bands.is_empty() && (is_ragged || has_band(scheme, a, b))
        };
        pays.then_some(scheme)
    }

    /// The epilogue alone. C must be writable.
    pub(crate) unsafe fn multiply_nothing<T: Input, D: Output<T::Sum>>(
        &self,
        c: Batch<D>,
        finish: Finish<T::Sum>,
    ) -> Result<()> {
        let [m, n] = c.get(0).shape();
        let empty = |rows| View::col_major(std::ptr::dangling_mut::<T>(), rows, 0, 0);
        self.engine()
            .for_batch([m, n, 0], c.len(), |engine, matrix| {
                let product =
                    Product::general(c.get(matrix), empty(m), empty(n).transposed(), finish);
                // SAFETY: A and B have no elements.
                unsafe { engine.multiply(&product) }
            })
    }
}

/// Whether either operand is best read by rows. A single vector is left to the thin kernels.
fn has_band<T: Input>(scheme: &Scheme<T::Sum>, a: &View<T>, b: &View<T>) -> bool {
    let (a, b, l2_bytes) = (a.in_bytes(), b.transposed().in_bytes(), l2_bytes());
    a.rows.min(b.rows) > 1
        && (reads_rows(scheme, &a, &b, l2_bytes) || reads_rows(scheme, &b, &a, l2_bytes))
}

impl<T: Input> Engine<T> {
    /// Like [`Engine::multiply`], for a general product.
    pub(crate) unsafe fn multiply_narrow<D: Output<T::Sum>>(
        &self,
        product: &Product<T, D>,
        scheme: &'static Scheme<T::Sum>,
    ) {
        // Widening bf16 for a second vector already takes longer than AMX does for 16.
        let most_vectors = if scheme.tile_unit.is_some() && size_of::<T>() > 1 {
            1
        } else {
            3
        };
        let is_thin = product.c.rows.min(product.c.cols) <= most_vectors
            && self.is_thin(product)
            && !has_band(scheme, &product.a.view, &product.b.view);
        // SAFETY: the engine's contract.
        unsafe {
            if product.a.view.cols == 0 || product.finish.alpha == T::Sum::ZERO || is_thin {
                self.multiply(product);
            } else {
                self.multiply_grouped(product, [scheme; 2]);
            }
        }
    }

    /// With the first scheme, or transposed with the second. No size may be 0.
    unsafe fn multiply_grouped<D: Output<T::Sum>>(
        &self,
        product: &Product<T, D>,
        schemes: [&'static Scheme<T::Sum>; 2],
    ) {
        let Product { c, finish, .. } = *product;
        let (a, b) = (
            product.a.view.in_bytes(),
            product.b.view.transposed().in_bytes(),
        );
        let transposes = !reads_rows(schemes[0], &a, &b, self.l2_bytes)
            && (reads_rows(schemes[1], &b, &a, self.l2_bytes)
                || prefers_transpose(schemes[0], &a, &b, &c, self.threads_for(product.sizes(), 1)));
        let (scheme, a, b, c) = match transposes {
            false => (schemes[0], a, b, Target::new(c, finish)),
            true => (
                schemes[1],
                b,
                a,
                Target::new(c.transposed(), finish.transposed()),
            ),
        };
        let product = Grouped {
            scheme,
            a: Wide::Plain(a),
            b,
            c,
            threads: self.threads,
            l2_bytes: self.l2_bytes,
        };
        // SAFETY: the engine's contract.
        unsafe { product.multiply() }
    }
}
