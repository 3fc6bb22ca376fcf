//! What a runtime compares to tell that a row is for a call.

use gemmsmith_schema::Format;
use gemmsmith_schema::wire::DataType;
use gemmsmith_target::Family;

use crate::select::{Factor, Query};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Hipblaslt {
        transposes: [bool; 2],
        /// M, N, the batch count and K.
        sizes: [u64; 4],
        a: DataType,
        /// Only compared where rows have headers.
        b: Option<DataType>,
        c: DataType,
        compute: DataType,
    },
    Rocblas {
        transposes: [bool; 2],
        sizes: [u64; 4],
        input: DataType,
        output: DataType,
        has_wider_sums: bool,
        /// The bits of an `f64`.
        beta: u64,
        /// Of A, B and C, as are the strides.
        leading_dimensions: [u64; 3],
        strides: [u64; 3],
    },
    /// An operator and a signature.
    TunableOp(String, String),
}

impl Key {
    pub fn of(query: &Query, runtime: Format) -> Self {
        let transposes = [query.trans_a, query.trans_b];
        let [a, b, c, _] = query.types;
        if runtime.family == Family::TensileLite {
            let fast = query.fast_type.filter(|_| runtime.heads_override_rows);
            return Self::Hipblaslt {
                transposes,
                sizes: [query.m, query.n, query.batch, query.k],
                a,
                b: runtime.heads_override_rows.then_some(b),
                c,
                compute: match (fast, query.compute_type) {
                    (Some(fast), _) if !fast.is_narrow_float() => fast,
                    (_, DataType::Half) => DataType::Float,
                    (_, sums) => sums,
                },
            };
        }
        let k = if query.alpha == Factor::Zero {
            0
        } else {
            query.k
        };
        // A routine that takes no strides makes some up.
        let stride = |tensor: usize| match query.batch_strides[tensor] {
            None if query.is_typed_routine => 0,
            None if query.batch == 1 && !query.batch_of_pointers => 1,
            _ => query.stride(tensor, 2).unwrap_or_default(),
        };
        Self::Rocblas {
            transposes,
            sizes: [query.m, query.n, query.batch, k],
            input: a,
            output: c,
            has_wider_sums: query.compute_type.bits() > a.bits(),
            beta: query.beta.stand_in().to_bits(),
            leading_dimensions: [0, 1, 2].map(|tensor| query.leading_dimension(tensor)),
            strides: [0, 1, 2].map(stride),
        }
    }
}
