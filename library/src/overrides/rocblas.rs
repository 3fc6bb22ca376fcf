//! The file that `ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH` names.

use gemmsmith_tuned::{Library, exact_type, rocblas_columns};

use super::fields::{Fields, cells};
use super::{Blame, Cause, Key, Reading, Written};
use crate::select::Factor;

pub(super) fn row(line: &Written<'_>) -> Option<Reading> {
    let cells = cells(&line.whole);
    if cells.len() < 2 || line.whole.text.contains("transA") {
        return None;
    }
    let mut layouts = [false, true].map(rocblas_columns).into_iter();
    Some(match layouts.find(|names| names.len() == cells.len()) {
        Some(names) => Fields::read(line, Library::Rocblas, names.into_iter().zip(cells), key),
        None => {
            let cause = Cause::Columns(cells.len(), "15 or 18");
            Reading::Dropped((cause, line.whole.trim().span))
        }
    })
}

fn key(fields: &mut Fields<'_>) -> Result<Key, Blame> {
    let named = |word: &str| {
        exact_type(word).filter(|each| each.bits() >= 8 && !each.is_narrow_float() && word != "i")
    };
    let transposes @ [trans_a, trans_b] = fields.transposes();
    let sizes @ [m, n, batch, k] = fields.sizes(["M", "N", "batch_count", "K"])?;
    let leading_dimensions = fields.sizes(["lda", "ldb", "ldc"])?;
    let strides = if fields.has("stride_a") {
        fields.sizes(["stride_a", "stride_b", "stride_c"])?
    } else if batch > 1 {
        let columns = [if trans_a { m } else { k }, if trans_b { k } else { n }, n];
        [0, 1, 2].map(|at| leading_dimensions[at].wrapping_mul(columns[at]))
    } else {
        [1; 3]
    };
    let beta = fields.cell("beta").text.trim().parse::<f64>();
    // Adding 0 takes the sign from a negative one.
    let beta = beta.map_err(|_| fields.bad("beta"))? + 0.0;
    if Factor::of(beta, 0.0).stand_in() != beta {
        fields.doubt("beta", Cause::Beta);
    }
    let input = fields.data_type("input_type", named)?;
    Ok(Key::Rocblas {
        transposes,
        sizes,
        input,
        output: fields.data_type("output_type", named)?,
        has_wider_sums: fields.data_type("compute_type", named)?.bits() > input.bits(),
        beta: beta.to_bits(),
        leading_dimensions,
        strides,
    })
}
